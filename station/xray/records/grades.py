"""Evaluators and their grades."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import func, select

from station.core.language import phrase
from station.core.records.lots import LotRecords
from station.core.records.repository import Repository
from station.core.text import name_key
from station.xray.records import schema

CONFIRMED = "/suggestion confirmed"
GRADED_BY_HAND = "/graded beside suggestions"
ASSISTED = (CONFIRMED, GRADED_BY_HAND)
"""The sources of assisted grades. No file's name has a slash."""
CORRECTED = phrase("Corrected grades")
"""The one kind of event in a lot's history that names grades."""
REOPENED = phrase("Reopened grading")
"""The event in a lot's history after which no grade is blind."""


@dataclass(frozen=True)
class Evaluator:
    """A person who grades seeds."""

    id: int
    name: str


@dataclass(frozen=True)
class GivenGrade:
    """One evaluator's grade in force on one seed, whose number is ``number``."""

    seed_id: int
    number: int
    evaluator: str
    grade: str
    source: str
    """The table that it came from. Empty for a grade given on screen without suggestions."""
    result_known: bool
    """Whether it was given after the grading had been closed, and its result shown."""
    recorded_at: str


@dataclass(frozen=True)
class NewGrade:
    """A grade to record."""

    seed_id: int
    evaluator: Evaluator
    grade: str | None
    """None withdraws the grade in force."""


@dataclass(frozen=True)
class LastGrade:
    """The newest row of some grades."""

    grade: str | None
    """None where it withdrew a grade."""
    source: str
    evaluator: str


def any_assisted(grades: Iterable[GivenGrade]) -> bool:
    return any(grade.source in ASSISTED for grade in grades)


class GradeRecords(Repository):
    """The evaluators and their grades. Rows are only added, and an evaluator's newest on a seed is in force."""

    def evaluators_at_work(self) -> list[Evaluator]:
        """Those to offer by name."""
        evaluators = schema.evaluators
        return self._load(Evaluator, select(evaluators).where(~evaluators.c.mistyped).order_by(evaluators.c.name_key))

    def evaluators_of(self, lot_id: int) -> list[str]:
        query = select(schema.evaluators.c.name).join(schema.grades).where(schema.grades.c.lot_id == lot_id)
        return list(self._connection.scalars(query.distinct()))

    def find_evaluator(self, name: str) -> Evaluator | None:
        query = select(schema.evaluators).where(schema.evaluators.c.name_key == name_key(name))
        return next(iter(self._load(Evaluator, query)), None)

    def evaluator(self, name: str) -> Evaluator:
        """The one of that name in any case, who is added if there is none."""
        known = self.find_evaluator(name)
        return known or Evaluator(self._add(schema.evaluators, name=name, name_key=name_key(name)), name)

    def respell(self, evaluator: Evaluator, name: str) -> None:
        """Change only the case or the spacing of a name, in every lot."""
        self._change(schema.evaluators, evaluator.id, name=name)

    def credit(self, lot_id: int, given: Iterable[GivenGrade], evaluator: Evaluator, reason: str) -> None:
        """Record grades again under another name, as they were given."""
        common = {"lot_id": lot_id, "evaluator_id": evaluator.id, "reason": reason}
        rows = (
            common
            | {"seed_id": each.seed_id, "grade": each.grade, "source": each.source, "result_known": each.result_known}
            for each in given
        )
        self._add_all(schema.grades, rows)

    def mark_mistyped(self, evaluator: Evaluator, is_mistyped: bool) -> None:
        self._change(schema.evaluators, evaluator.id, mistyped=is_mistyped)

    def has_other_lots(self, evaluator: Evaluator, lot_id: int) -> bool:
        grades = schema.grades
        query = select(grades.c.id).where(grades.c.evaluator_id == evaluator.id, grades.c.lot_id != lot_id)
        return self._connection.scalar(query.limit(1)) is not None

    def add(self, lot_id: int, grades: Iterable[NewGrade], *, source: str = "", reason: str = "") -> None:
        result_known = LotRecords(self._access).has_event(lot_id, REOPENED)
        common = {"lot_id": lot_id, "source": source, "reason": reason, "result_known": result_known}
        rows = (
            common | {"seed_id": new.seed_id, "evaluator_id": new.evaluator.id, "grade": new.grade} for new in grades
        )
        self._add_all(schema.grades, rows)

    def last(self, lot_id: int, **where: int) -> LastGrade | None:
        """The lot's newest row, or that of one ``seed_id`` or ``evaluator_id``."""
        grades = schema.grades
        # The sum keeps PostgreSQL from walking back through all lots' grades by id.
        newest_first = (grades.c.id + 0).desc()
        query = (
            select(grades.c.grade, grades.c.source, schema.evaluators.c.name.label("evaluator"))
            .select_from(grades)
            .filter_by(lot_id=lot_id, **where)
            .join(schema.evaluators)
        )
        return next(iter(self._load(LastGrade, query.order_by(newest_first).limit(1))), None)

    def in_force(self, lot_id: int, evaluator: Evaluator | None = None) -> list[GivenGrade]:
        """The grades in force on seeds that have not been removed, in the order in which they were given."""
        grades = schema.grades
        seeds = schema.seeds
        evaluators = schema.evaluators
        latest = select(func.max(grades.c.id)).where(grades.c.lot_id == lot_id)
        if evaluator:
            latest = latest.where(grades.c.evaluator_id == evaluator.id)
        query = (
            select(grades, seeds.c.number, evaluators.c.name.label("evaluator"))
            .select_from(grades.join(seeds).join(evaluators))
            .where(grades.c.id.in_(latest.group_by(grades.c.seed_id, grades.c.evaluator_id).correlate(None)))
            .where(grades.c.grade.is_not(None), ~seeds.c.removed)
        )
        return self._load(GivenGrade, query.order_by(grades.c.id))
