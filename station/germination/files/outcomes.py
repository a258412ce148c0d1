"""Tables of germination results: a row for each seed, or counts for each replicate and day."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from station.core.errors import TableError
from station.core.language import tr
from station.core.tables.account import Reader
from station.core.tables.cells import Row
from station.core.tables.sorting import RowRules
from station.core.tables.table import InputTable, Subject
from station.core.text import fold
from station.germination.files.count_days import CountDays
from station.germination.files.seed_names import extra_number, seed_name
from station.xray.files.grades import SEED_HEADINGS

_OUTCOMES = {
    "normal": ("normal seedling", "normal seedlings", "normais", "plântula normal", "plântulas normais"),
    "abnormal": (
        "abnormal seedling",
        "abnormal seedlings",
        "anormal",
        "anormais",
        "plântula anormal",
        "plântulas anormais",
    ),
    "hard": ("hard seeds", "dura", "duras", "sementes duras"),
    "fresh": ("fresh seeds", "dormant", "dormente", "dormentes", "sementes dormentes"),
    "dead": ("dead seeds", "morta", "mortas", "sementes mortas"),
}
_TETRAZOLIUM_COUNTS = {
    "tetrazolium_viable": ("tz viable", "viable", "viáveis"),
    "tetrazolium_not_viable": ("tz not viable", "not viable", "inviáveis"),
}
_CUT_TEST_COUNTS = {
    "empty": ("empty seeds", "vazia", "vazias", "sementes vazias", "chocha", "chochas"),
    "infested": ("infested seeds", "insect damaged", "infestada", "infestadas", "sementes infestadas"),
}
_ASTRAY_COUNTS = {
    "lost": ("lost seeds", "missing", "perdida", "perdidas", "sementes perdidas"),
    "extra": ("extra seeds", "extras", "a mais", "sementes a mais"),
}
_SEED_RESULTS = _OUTCOMES | _CUT_TEST_COUNTS | {"lost": _ASTRAY_COUNTS["lost"]}
_COUNTS = (*_OUTCOMES, *_TETRAZOLIUM_COUNTS, *_CUT_TEST_COUNTS)
_COLUMNS = {
    "seed": [heading for heading in SEED_HEADINGS if heading != "seeds"],
    "outcome": ("result", "resultado"),
    "tetrazolium": ("tz", "tetrazólio"),
    "cut test": ("cut", "teste de corte", "corte"),
    "sheet": ("placa",),
    "day": ("days", "count day", "dia", "dias", "days after sowing", "dias após a semeadura"),
    "date": ("count date", "date counted", "date of count", "counted", "counted on", "data", "data da contagem"),
    "replicate": ("rep", "repetição"),
    "seeds": ("sown", "sementes", "semeadas"),
    "lot": ("lote",),
    **_OUTCOMES,
    **_TETRAZOLIUM_COUNTS,
    **_CUT_TEST_COUNTS,
    **_ASTRAY_COUNTS,
}
_SUBJECT = Subject("outcomes", _COLUMNS, ["seed", "replicate"])
_VIABLE_WORDS = ("viable", "viavel", "yes", "sim")
_NOT_VIABLE_WORDS = ("notviable", "nonviable", "unviable", "inviavel", "naoviavel", "no", "nao")
_VIABLE_SPELLINGS = dict.fromkeys(_VIABLE_WORDS, True) | dict.fromkeys(_NOT_VIABLE_WORDS, False)
_OUTCOME_SPELLINGS = {fold(word): name for name, others in _SEED_RESULTS.items() for word in (name, *others)}
_FILLED_WORDS = ("full", "filled", "cheia")


@dataclass(frozen=True)
class SeedEntry:
    """What a table says of one seed, by its number."""

    seed: int
    day: int | None
    outcome: str | None
    viable: bool | None
    """By tetrazolium."""
    sheet: int | None
    """That of an extra seed's box."""
    row: Row


@dataclass(frozen=True)
class CountEntry:
    """What a table says was new in one replicate at one count."""

    replicate: str
    day: int
    sown: int | None
    counts: dict[str, int]
    lost: int
    extra: int
    row: Row


@dataclass(frozen=True)
class Outcomes:
    """The entries of a table, which is either by seed or by replicate. The other list is empty."""

    seeds: list[SeedEntry]
    counts: list[CountEntry]


def read_outcomes(
    path: Path, reader: Reader, lot: str, day: int | None = None, sown_on: date | None = None
) -> Outcomes:
    """Read a table of either kind. ``day`` serves rows with neither day nor date. Dates count from ``sown_on``."""
    table = InputTable(path, _SUBJECT, reader)
    is_by_seed = "seed" in table.columns and bool({"outcome", "tetrazolium"} & set(table.columns))
    if is_by_seed:
        name = "seed"
        results = ["outcome", "tetrazolium", "cut test"]
        has_extra_seeds = any(extra_number(row.cells.get(name, "")) for row in table.rows)
        numbered = [] if has_extra_seeds else [name]
        table.sort_rows(RowRules([name], results, numbered, is_value=_is_result))
        used = [*results, "sheet"] if has_extra_seeds else results
    else:
        name = "replicate"
        results = [*_COUNTS, *_ASTRAY_COUNTS]
        used = ["seeds", *results]
        table.sort_rows(RowRules([name], used, [name], groups=["day", "date"]))
    if not (is_by_seed or {"replicate", "normal"} <= set(table.columns)):
        problem = tr(
            "{path} needs the columns seed, day and outcome; or replicate, day, normal, abnormal, hard, fresh and "
            "dead.",
            path=path,
        )
        table.refuse(problem, "outcome" if "seed" in table.columns else "normal")
    table.use("lot", name, *used)
    table.ask_about_likely([*used, "day"])
    table.pass_over_unfilled(results)
    days = CountDays(table, reader, day, sown_on)
    table.close()
    table.check_lot(lot)
    if not table.rows:
        raise TableError(tr("{path} holds no outcomes.", path=path))
    if is_by_seed:
        return Outcomes(seeds=_one_per_seed(_seed_entries(table, days)), counts=[])
    return Outcomes(seeds=[], counts=_count_entries(table, days))


def _is_result(cell: str) -> bool:
    return fold(cell) in _OUTCOME_SPELLINGS or fold(cell) in _VIABLE_SPELLINGS


def _seed_entries(table: InputTable, days: CountDays) -> list[SeedEntry]:
    entries = []
    for row in table.rows:
        outcome = row.text("outcome")
        stain = row.text("tetrazolium")
        if outcome and fold(outcome) not in _OUTCOME_SPELLINGS:
            raise row.error(
                tr(
                    "{outcome!r} is not an outcome. Use one of: {outcomes}.",
                    outcome=outcome,
                    outcomes=", ".join(_SEED_RESULTS),
                )
            )
        if stain and fold(stain) not in _VIABLE_SPELLINGS:
            raise row.error(tr("tetrazolium is {stain!r}. Use viable or not viable.", stain=stain))
        result = _with_cut_test(row, _OUTCOME_SPELLINGS.get(fold(outcome)))
        if result or stain:
            extra = extra_number(row.text("seed"))
            entries.append(
                SeedEntry(
                    seed=extra or row.whole_number("seed"),
                    day=days.of(row) if result else None,
                    outcome=result,
                    viable=_VIABLE_SPELLINGS.get(fold(stain)),
                    sheet=row.optional_number("sheet") if extra else None,
                    row=row,
                )
            )
    return entries


def _with_cut_test(row: Row, outcome: str | None) -> str | None:
    """The row's outcome, or else what its cut test found."""
    text = row.text("cut test")
    if not fold(text) or fold(text) in _FILLED_WORDS:
        return outcome
    found = _OUTCOME_SPELLINGS.get(fold(text))
    if found not in _CUT_TEST_COUNTS:
        raise row.error(tr("the cut test is {text!r}. Use empty, infested or full.", text=text))
    if outcome not in (None, "hard", "fresh", "dead", found):
        raise row.error(tr("a seed that is {outcome} cannot be {found}.", outcome=tr(outcome), found=tr(found)))
    return found


def _one_per_seed(entries: list[SeedEntry]) -> list[SeedEntry]:
    """Merge the rows of a seed that is listed at several counts. Its result dates from the first that settled it."""
    merged: dict[int, SeedEntry] = {}
    for entry in sorted(entries, key=lambda entry: (entry.day is None, entry.day)):
        earlier = merged.setdefault(entry.seed, entry)
        was_waiting = earlier.outcome in ("hard", "fresh") and entry.day not in (None, earlier.day)
        was_cut_open = earlier.outcome == "dead" and entry.outcome in _CUT_TEST_COUNTS
        differs = entry.outcome not in (None, earlier.outcome) and not (was_waiting or was_cut_open)
        if differs or {entry.viable, earlier.viable} == {True, False}:
            raise entry.row.error(
                tr(
                    "seed {seed} has another result in row {number}. Keep one.",
                    seed=seed_name(entry.seed),
                    number=earlier.row.number,
                )
            )
        kept = entry if was_waiting else earlier
        if was_cut_open:
            kept = replace(earlier, outcome=entry.outcome)
        viable = earlier.viable if entry.viable is None else entry.viable
        merged[entry.seed] = replace(kept, viable=viable)
    return list(merged.values())


def _count_entries(table: InputTable, days: CountDays) -> list[CountEntry]:
    entries: dict[tuple[str, int], CountEntry] = {}
    for row in table.rows:
        counts = {name: row.optional_number(name) or 0 for name in _COUNTS}
        entry = CountEntry(
            replicate=row.label("replicate"),
            day=days.of(row),
            sown=row.optional_number("seeds"),
            counts=counts,
            lost=row.optional_number("lost") or 0,
            extra=row.optional_number("extra") or 0,
            row=row,
        )
        first = entries.setdefault((entry.replicate, entry.day), entry)
        if first.counts != entry.counts:
            raise row.error(
                tr("row {number} has other counts for this replicate and day. Keep one.", number=first.row.number)
            )
    return list(entries.values())
