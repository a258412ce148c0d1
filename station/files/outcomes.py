"""Tables of germination results: a row for each seed, or counts for each replicate and day."""

from dataclasses import dataclass
from pathlib import Path

from languages import tr
from station.errors import TableError
from station.files.grades import SEED_HEADINGS
from station.files.tables import Row, Table, read_table
from station.text import fold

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
_COLUMNS = {
    "seed": [heading for heading in SEED_HEADINGS if heading != "seeds"],
    "outcome": ("result", "resultado"),
    "tetrazolium": ("tz", "tetrazólio"),
    "day": ("days", "count day", "dia", "dias"),
    "replicate": ("rep", "repetição"),
    "seeds": ("sown", "sementes", "semeadas"),
    "lot": ("lote",),
    **_OUTCOMES,
    **_TETRAZOLIUM_COUNTS,
}
_OUTCOME_SPELLINGS = {fold(word): name for name, others in _OUTCOMES.items() for word in (name, *others)}
_VIABLE_SPELLINGS = dict.fromkeys(("viable", "viavel", "yes", "sim"), True) | dict.fromkeys(
    ("notviable", "nonviable", "unviable", "inviavel", "naoviavel", "no", "nao"), False
)


@dataclass(frozen=True)
class SeedEntry:
    seed: int
    day: int | None
    outcome: str | None
    viable: bool | None
    """By tetrazolium."""
    row: Row


@dataclass(frozen=True)
class CountEntry:
    replicate: str
    day: int
    sown: int | None
    counts: dict[str, int]
    row: Row


@dataclass(frozen=True)
class Outcomes:
    """One of the two lists is empty."""

    seeds: list[SeedEntry]
    counts: list[CountEntry]


def read_outcomes(path: Path, code_page: str, lot: str, day: int | None = None) -> Outcomes:
    """``day`` serves the rows that give none."""
    table = read_table(path, _COLUMNS, ["seed", "replicate"], code_page)
    table.check_lot(lot)
    if "seed" in table.columns and {"outcome", "tetrazolium"} & set(table.columns):
        outcomes = Outcomes(_seed_entries(table, day), [])
    elif {"replicate", "normal"} <= set(table.columns):
        outcomes = Outcomes([], _count_entries(table, day))
    else:
        raise TableError(
            tr(
                "{path} needs the columns seed, day and outcome; or replicate, day, normal, abnormal, hard, fresh and "
                "dead.",
                path=path,
            )
        )
    if not (outcomes.seeds or outcomes.counts):
        raise TableError(tr("{path} holds no outcomes.", path=path))
    return outcomes


def _day(row: Row, default: int | None) -> int:
    day = row.optional_number("day")
    day = default if day is None else day
    if day is None:
        raise row.error(tr("the count day is missing. Give the days since sowing in a column named day."))
    return day


def _seed_entries(table: Table, default_day: int | None) -> list[SeedEntry]:
    entries = []
    for row in table.rows:
        outcome, stain = row.text("outcome"), row.text("tetrazolium")
        if outcome and fold(outcome) not in _OUTCOME_SPELLINGS:
            raise row.error(
                tr(
                    "{outcome!r} is not an outcome. Use one of: {outcomes}.",
                    outcome=outcome,
                    outcomes=", ".join(_OUTCOMES),
                )
            )
        if stain and fold(stain) not in _VIABLE_SPELLINGS:
            raise row.error(tr("tetrazolium is {stain!r}. Use viable or not viable.", stain=stain))
        if outcome or stain:
            day = _day(row, default_day) if outcome else None
            meant = _OUTCOME_SPELLINGS.get(fold(outcome)), _VIABLE_SPELLINGS.get(fold(stain))
            entries.append(SeedEntry(row.whole_number("seed"), day, *meant, row))

    # A seed may be listed at every count. Its result dates from the first count that settled it.
    merged: dict[int, SeedEntry] = {}
    for entry in sorted(entries, key=lambda entry: (entry.day is None, entry.day)):
        earlier = merged.setdefault(entry.seed, entry)
        was_waiting = earlier.outcome in ("hard", "fresh") and entry.day not in (None, earlier.day)
        differs = entry.outcome not in (None, earlier.outcome) and not was_waiting
        if differs or {entry.viable, earlier.viable} == {True, False}:
            raise entry.row.error(
                tr(
                    "seed {seed} has another result in row {number}. Keep one.",
                    seed=entry.seed,
                    number=earlier.row.number,
                )
            )
        kept = entry if was_waiting else earlier
        viable = earlier.viable if entry.viable is None else entry.viable
        merged[entry.seed] = SeedEntry(kept.seed, kept.day, kept.outcome, viable, kept.row)
    return list(merged.values())


def _count_entries(table: Table, default_day: int | None) -> list[CountEntry]:
    entries: dict[tuple[str, int], CountEntry] = {}
    for row in table.rows:
        numbers = {name: row.optional_number(name) for name in (*_OUTCOMES, *_TETRAZOLIUM_COUNTS)}
        if all(number is None for number in numbers.values()):  # A line of the form for a count still to come.
            continue
        counts = {name: number or 0 for name, number in numbers.items()}
        entry = CountEntry(row.label("replicate"), _day(row, default_day), row.optional_number("seeds"), counts, row)
        first = entries.setdefault((entry.replicate, entry.day), entry)
        if first.counts != entry.counts:
            raise row.error(
                tr("row {number} has other counts for this replicate and day. Keep one.", number=first.row.number)
            )
    return list(entries.values())
