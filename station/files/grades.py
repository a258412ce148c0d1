"""Tables of grades: long, or with one column for each evaluator."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from languages import tr
from station.errors import InputError, TableError
from station.files.tables import Row, Table, read_table
from station.text import fold, name_key, required

SEED_HEADINGS = ("seed number", "seed no", "seed id", "seeds", "semente", "nº semente", "número da semente")
_COLUMNS = {
    "seed": SEED_HEADINGS,
    "evaluator": ("rater", "grader", "avaliador", "avaliadora"),
    "grade": ("class", "category", "classe", "classificação", "categoria", "nota"),
    "lot": ("lote",),
}
_NOT_EVALUATORS = {
    *("seed", "lot", "sheet", "row", "column", "note", "notes", "comment", "comments", "remark", "remarks", "date"),
    *("folha", "linha", "coluna", "obs", "observacao", "observacoes", "data"),
}


@dataclass(frozen=True)
class GradeEntry:
    seed: str
    evaluator: str
    grade: str
    row: Row


def read_grades(path: Path, spellings: Mapping[str, str], code_page: str, lot: str | None = None) -> list[GradeEntry]:
    """One entry for each seed and evaluator; a blank grade is a gap. ``spellings`` maps folded text to grades."""
    table = read_table(path, _COLUMNS, ["seed"], code_page)
    table.check_lot(lot or next(filter(None, (row.text("lot") for row in table.rows)), ""))
    entries: dict[tuple[str, str], GradeEntry] = {}
    names: dict[str, str] = {}
    for row, evaluator, text in _cells(table):
        if not text:
            continue
        grade = spellings.get(fold(text))
        if grade is None:
            known = ", ".join(dict.fromkeys(spellings.values()))
            other = "" if "grade" in table.columns else tr(". If that column is no evaluator's, head it Notes")
            raise row.error(
                tr(
                    "{text!r}, given by {evaluator!r}, is not a grade. Use one of: {known}{other}.",
                    text=text,
                    evaluator=evaluator,
                    known=known,
                    other=other,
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


def _cells(table: Table) -> Iterator[tuple[Row, str, str]]:
    absent = [column for column in ("evaluator", "grade") if column not in table.columns]
    if len(absent) == 1:
        raise TableError(
            tr(
                "{path} has no column {absent!r}. Use the columns seed, evaluator and grade, or seed and one column "
                "named after each evaluator.",
                path=table.path,
                absent=absent[0],
            )
        )
    evaluators = [column for column in table.columns if fold(column) not in _NOT_EVALUATORS]
    for row in table.rows:
        if absent:
            yield from ((row, evaluator, row.text(evaluator)) for evaluator in evaluators)
        else:
            yield row, row.cells.get("evaluator", ""), row.text("grade")
