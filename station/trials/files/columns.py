"""Which column of a trial's table holds what."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from station.core.errors import TableError
from station.core.language import tr
from station.core.tables.account import USE, Reader
from station.core.tables.arithmetic import written
from station.core.tables.panel import find_panel
from station.core.tables.sorting import RowRules
from station.core.tables.table import InputTable, Subject
from station.core.text import first_few, fold
from station.trials.trial import BIOMASS, RATING, YIELD, RatingScale

ROLES = {
    "genotype": "gen geno genotipo germplasm germplasmname accession accessionname cultivar variety line entry",
    "plot": "plotid plotname parcela observationunitname uniqueid plotnumber",
    "block": "bloco blk blocknumber",
    "replicate": "rep replication repeticao repnumber",
    "environment": "env ambiente",
    "location": "loc site local locationname",
    "year": "ano season",
    "grader": "person evaluator rater judge avaliador",
    "plant": "planta",
    RATING: "vigor vigour vigorrating score nota",
    BIOMASS: "biomassa",
    YIELD: "grainyield produtividade rendimento",
    "check": "ischeck isacontrol testemunha",
}
"""What a column can hold, each with its other usual headings, the likeliest first."""
SUBJECT = "trials"
PLACES = ("genotype", "plot", "block", "replicate", "environment", "location", "year")
"""The roles that together say which plot a row is about."""
_NO_GRADERS = (
    "row column col range id date timestamp notes note comments remarks pedigree family trial tray x y data obs"
)
"""Headings that are not taken for a grader's name."""
_FIELD_BOOK_HEADINGS = {"grader": "person", "plant": "number"}


@dataclass(frozen=True)
class Choice:
    """What the user says of a table. The rest is guessed from its headings."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """A heading for each role, or "" for none."""
    graders: Sequence[str] | None = None
    """The headings, in a table with a column for each."""
    trait: str = ""
    """The ratings' column, or their name in a Field Book export."""


def role_of_trait(name: str) -> str | None:
    """The trait that a heading names, also with a unit after it, as in ``yield_kg_ha``."""
    for role in (RATING, BIOMASS, YIELD):
        if fold(name).startswith(_usual_headings(role)):
            return role
    return None


def _usual_headings(role: str) -> tuple[str, ...]:
    return (role, *ROLES[role].split())


@dataclass(frozen=True)
class TrialTable:
    """A table, and what each of its columns holds."""

    table: InputTable
    columns: dict[str, str]
    """The heading of each role that it has. A Field Book export also has ``trait`` and ``value``."""
    graders: list[str]
    """The headings, if it has a column for each grader."""
    traits: list[str]
    """Of a Field Book export, and otherwise empty."""


def open_sheet(path: Path, reader: Reader, choice: Choice, scale: RatingScale | None = None) -> TrialTable:
    """Open a table and find its columns' roles. The account of its reading stays open until the trial is read."""
    keys = [choice.columns.get("genotype") or "genotype", "plot", *ROLES["genotype"].split(), *ROLES["plot"].split()]
    table = InputTable(path, Subject(SUBJECT, {}, keys, has_panel=True), reader)
    headings = {fold(heading) or heading: heading for heading in table.columns}

    def heading_named(name: str) -> str:
        if name in table.columns:
            return name
        folded = fold(name) or name
        if folded in headings:
            return headings[folded]
        raise TableError(
            tr(
                "{path} has no column {name!r}. Its columns are: {columns}.",
                path=path,
                name=name,
                columns=first_few(table.columns),
            )
        )

    if unknown := set(choice.columns) - set(ROLES):
        raise TableError(
            tr(
                "{name!r} is not a role of a column. The roles are {roles}.",
                name=min(unknown),
                roles=", ".join(ROLES),
            )
        )

    # What the user chose comes first, then what was said of these headings before, and then the guesses.
    columns = {role: heading_named(name) if name else "" for role, name in choice.columns.items()}
    for heading in table.columns:
        said = table.said_of(heading)
        is_taken = heading in columns.values() or heading in (choice.graders or ())
        if said in ROLES and not is_taken:
            columns.setdefault(said, heading)

    is_field_book = "trait" in headings and "value" in headings
    guessable = table.columns
    if is_field_book:
        # The columns after the trait are Field Book's own. Its location is the phone's.
        guessable = guessable[: guessable.index(headings["trait"])]
        built_in = {role: headings[name] for role, name in _FIELD_BOOK_HEADINGS.items() if name in headings}
        columns = built_in | columns
    elif choice.trait and choice.trait not in (RATING, BIOMASS, YIELD):
        columns[RATING] = heading_named(choice.trait)
    for role in ROLES:
        if role not in columns:
            free = [each for each in guessable if each not in columns.values() and table.said_of(each) != USE]
            columns[role] = _guess_heading(role, free)
    columns = {role: heading for role, heading in columns.items() if heading}

    if is_field_book:
        columns |= {"trait": headings["trait"], "value": headings["value"]}
    is_wide = not (is_field_book or RATING in columns or "grader" in columns)
    chosen_graders = None
    if is_wide and choice.graders is not None:
        chosen_graders = [heading_named(name) for name in choice.graders]
    graders = _mark_used(table, columns, chosen_graders, scale, is_wide=is_wide)

    traits = []
    if is_field_book:
        names = dict.fromkeys(row.cells.get(columns["trait"], "") for row in table.rows)
        traits = [name for name in names if name]
    return TrialTable(table=table, columns=columns, graders=graders, traits=traits)


def _guess_heading(role: str, free: list[str]) -> str:
    """The likeliest of the free headings for a role, or "" for none."""
    by_folded = {fold(heading): heading for heading in free}
    for name in _usual_headings(role):
        if name in by_folded:
            return by_folded[name]
    with_unit = [heading for heading in by_folded.values() if role_of_trait(heading) == role]
    return with_unit[0] if len(with_unit) == 1 else ""


def _mark_used(
    table: InputTable, columns: Mapping[str, str], chosen: list[str] | None, scale: RatingScale | None, *, is_wide: bool
) -> list[str]:
    """Tell the table which rows and columns are used, and give the graders' columns: those ``chosen``, or else found.

    A wide table is one with a column for each grader.
    """

    @cache
    def score(cell: str) -> float | None:
        number = written(cell)
        on_scale = scale.value_of(cell) if scale else None
        return number.value if number else on_scale

    known = {*_NO_GRADERS.split(), *ROLES, *" ".join(ROLES.values()).split()}
    free = [heading for heading in table.columns if is_wide and heading not in columns.values()]
    candidates = [
        heading for heading in free if table.said_of(heading) == USE or not (fold(heading) in known or YIELD in columns)
    ]

    def headings_of(*roles: str) -> list[str]:
        return [columns[role] for role in roles if role in columns]

    table.sort_rows(
        RowRules(
            names=headings_of(*PLACES),
            values=headings_of(RATING, BIOMASS, YIELD, "value") + (candidates if chosen is None else chosen),
            numbered=headings_of("plot", "block", "replicate", "year"),
            groups=headings_of("trait"),
            is_value=lambda cell: score(cell) is not None,
        )
    )
    for role, heading in columns.items():
        table.use(heading, role=role)
    if chosen is None:
        return find_panel(table, candidates, score, are_ratings=True)
    table.use(*chosen, role=USE)
    return chosen
