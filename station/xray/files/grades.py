"""Tables of grades: long, or with one column for each evaluator."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from station.core.errors import InputError, TableError
from station.core.language import tr
from station.core.tables.account import Reader
from station.core.tables.cells import Row
from station.core.tables.panel import find_panel
from station.core.tables.sorting import RowRules
from station.core.tables.table import InputTable, Subject
from station.core.text import fold, name_key, required

SEED_HEADINGS = ("seed number", "seed no", "seed id", "seeds", "semente", "nº semente", "número da semente")
_COLUMNS = {
    "seed": SEED_HEADINGS,
    "evaluator": ("rater", "grader", "avaliador", "avaliadora"),
    "grade": ("class", "category", "classe", "classificação", "categoria", "nota"),
    "lot": ("lote",),
}
_SUBJECT = Subject("grades", _COLUMNS, ["seed"], has_panel=True)


@dataclass(frozen=True)
class GradeEntry:
    """One evaluator's grade of one seed, and the row that gives it."""

    seed: str
    evaluator: str
    grade: str
    row: Row


def read_grades(path: Path, spellings: Mapping[str, str], reader: Reader, lot: str | None = None) -> list[GradeEntry]:
    """One entry for each seed and evaluator; a blank grade is a gap. ``spellings`` maps folded text to grades."""
    table = InputTable(path, _SUBJECT, reader)
    evaluators = _settle_columns(table, spellings)
    lots_named = (row.text("lot") for row in table.rows if row.text("lot"))
    table.check_lot(lot or next(lots_named, ""))
    entries: dict[tuple[str, str], GradeEntry] = {}
    names: dict[str, str] = {}
    for row, evaluator, text in _cells(table, evaluators):
        if not text:
            continue
        grade = spellings.get(fold(text))
        if grade is None:
            known = ", ".join(dict.fromkeys(spellings.values()))
            raise row.error(
                tr(
                    "{text!r}, given by {evaluator!r}, is not a grade. Use one of: {known}.",
                    text=text,
                    evaluator=evaluator,
                    known=known,
                )
            )
        try:
            evaluator = names.setdefault(name_key(evaluator), required(evaluator, tr("evaluator's name")))
        except InputError as error:
            raise row.error(str(error)) from None
        seed = row.label("seed")
        first = entries.setdefault((seed, evaluator), GradeEntry(seed, evaluator, grade, row))
        if first.grade != grade:
            raise row.error(
                tr(
                    "{evaluator} grades seed {seed} as {grade}, but as {grade2} in row {number}. Keep one.",
                    evaluator=evaluator,
                    seed=seed,
                    grade=grade,
                    grade2=first.grade,
                    number=first.row.number,
                )
            )
    if not entries:
        raise TableError(tr("{path} holds no grades.", path=path))
    return list(entries.values())


def _settle_columns(table: InputTable, spellings: Mapping[str, str]) -> list[str]:
    """Say what each of the table's columns is for. Returns those of evaluators, which a long table does not have."""
    grades = list(dict.fromkeys(spellings.values()))

    @cache
    def score(cell: str) -> float | None:
        return grades.index(spellings[fold(cell)]) if fold(cell) in spellings else None

    absent = [column for column in ("evaluator", "grade") if column not in table.columns]
    candidates = [column for column in table.columns if column not in _COLUMNS] if absent else []
    names = ["seed"] if absent else ["seed", "evaluator"]
    grade_columns = candidates or ["grade"]
    table.sort_rows(RowRules(names, grade_columns, ["seed"], is_value=lambda cell: score(cell) is not None))
    if len(absent) == 1:
        problem = tr(
            "{path} has no column {absent!r}. Use the columns seed, evaluator and grade, or seed and one column "
            "named after each evaluator.",
            path=table.path,
            absent=absent[0],
        )
        table.refuse(problem, absent[0])
    table.use(*_COLUMNS)
    evaluators = find_panel(table, candidates, score, are_ratings=False)
    table.pass_over_unfilled(grade_columns)
    table.close()
    return evaluators


def _cells(table: InputTable, evaluators: Sequence[str]) -> Iterator[tuple[Row, str, str]]:
    """The row, the evaluator and the text of each cell that may hold a grade."""
    for row in table.rows:
        if "grade" in table.columns:
            yield row, row.cells.get("evaluator", ""), row.text("grade")
        else:
            yield from ((row, evaluator, row.text(evaluator)) for evaluator in evaluators)
