"""Evaluators and their grades."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import func, select

from station.core.language import phrase
from station.core.records.lots import LotRecords
from station.core.records.repository import Repository
from station.core.text import name_key
from station.xray.records import schema

CONFIRMED, GRADED_BY_HAND = ASSISTED = "/suggestion confirmed", "/graded beside suggestions"
"""The sources of assisted grades. No file's name has a slash."""
CORRECTED = phrase("Corrected grades")
"""The one kind of event in a lot's history that names grades."""
REOPENED = phrase("Reopened grading")
"""The event in a lot's history after which no grade is blind."""


@dataclass(frozen=True)
class Evaluator:
    id: int
    name: str


@dataclass(frozen=True)
class GivenGrade:
    seed_id: int
    number: int
    evaluator: str
    grade: str
    source: str
    """The table that it came from. Empty for a grade given on screen without suggestions."""
    result_known: bool
    """Whether it was given after the grading had been closed, and its result shown."""
    recorded_at: str


def any_assisted(grades: Iterable[GivenGrade]) -> bool:
    return any(grade.source in ASSISTED for grade in grades)


class GradeRecords(Repository):
    def evaluators(self) -> list[Evaluator]:
        return self._load(Evaluator, select(schema.evaluators).order_by(schema.evaluators.c.name_key))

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

    def add(
        self,
        lot_id: int,
        grades: Iterable[tuple[int, Evaluator, str | None]],
        *,
        source: str = "",
        reason: str = "",
    ) -> None:
        """Each is a seed's id, its evaluator and the grade. None withdraws the grade in force."""
        result_known = LotRecords(self._access).has_event(lot_id, REOPENED)
        common = {"lot_id": lot_id, "source": source, "reason": reason, "result_known": result_known}
        rows = (common | {"seed_id": seed, "evaluator_id": who.id, "grade": grade} for seed, who, grade in grades)
        self._add_all(schema.grades, rows)

    def last(self, lot_id: int, **where: int) -> tuple[str | None, str, str] | None:
        """The grade, source and evaluator of the newest row."""
        grades = schema.grades
        query = select(grades.c.grade, grades.c.source, schema.evaluators.c.name).select_from(grades)
        # The sum keeps PostgreSQL from walking back through all lots' grades by id.
        query = (
            query.filter_by(lot_id=lot_id, **where).join(schema.evaluators).order_by((grades.c.id + 0).desc()).limit(1)
        )
        row = self._connection.execute(query).first()
        return row and (row[0], row[1], row[2])

    def in_force(self, lot_id: int, evaluator: Evaluator | None = None) -> list[GivenGrade]:
        """On seeds that have not been removed, in the order in which they were given."""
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
