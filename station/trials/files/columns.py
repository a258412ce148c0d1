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
"""Each with its other usual headings, the likeliest first."""
SUBJECT = "trials"
PLACES = ("genotype", "plot", "block", "replicate", "environment", "location", "year")
_NO_GRADERS = (
    "row column col range id date timestamp notes note comments remarks pedigree family trial tray x y data obs"
)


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
    """Also with a unit after it, as in ``yield_kg_ha``."""
    words = {role: (role, *ROLES[role].split()) for role in (RATING, BIOMASS, YIELD)}
    return next((role for role, own in words.items() if fold(name).startswith(own)), None)


@dataclass(frozen=True)
class TrialTable:
    table: InputTable
    columns: dict[str, str]
    graders: list[str]
    traits: list[str]
    """Of a Field Book export, and otherwise empty."""


def open_sheet(path: Path, reader: Reader, choice: Choice, scale: RatingScale | None = None) -> TrialTable:
    """Its account stays open until the trial is read."""
    keys = [choice.columns.get("genotype") or "genotype", "plot", *ROLES["genotype"].split(), *ROLES["plot"].split()]
    table = InputTable(path, Subject(SUBJECT, {}, keys, has_panel=True), reader)
    headings = {fold(heading) or heading: heading for heading in table.columns}

    def named(name: str) -> str:
        if name in table.columns or (fold(name) or name) in headings:
            return name if name in table.columns else headings[fold(name) or name]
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
    columns = {role: name and named(name) for role, name in choice.columns.items()}
    for heading in table.columns:
        if (said := table.said_of(heading)) in ROLES and heading not in (*columns.values(), *(choice.graders or ())):
            columns.setdefault(said, heading)
    is_field_book = {"trait", "value"} <= set(headings)
    own = table.columns
    if is_field_book:  # Its own location is the phone's.
        own = own[: own.index(headings["trait"])]
        columns = {
            role: headings[name] for role, name in (("grader", "person"), ("plant", "number")) if name in headings
        } | columns
    elif choice.trait and choice.trait not in (RATING, BIOMASS, YIELD):
        columns[RATING] = named(choice.trait)
    for role, others in ROLES.items():
        free = {
            fold(heading): heading
            for heading in own
            if heading not in columns.values() and table.said_of(heading) != USE
        }
        found = [free[name] for name in (role, *others.split()) if name in free]
        with_unit = [heading for heading in free.values() if role_of_trait(heading) == role]
        columns.setdefault(role, next(iter(found or (with_unit if len(with_unit) == 1 else [])), ""))
    columns = {role: heading for role, heading in columns.items() if heading}
    if is_field_book:
        columns |= {"trait": headings["trait"], "value": headings["value"]}
    is_wide = not (is_field_book or RATING in columns or "grader" in columns)
    chosen = list(map(named, choice.graders)) if is_wide and choice.graders is not None else None
    graders = _sort(table, columns, chosen, scale, is_wide=is_wide)
    traits = dict.fromkeys(row.cells.get(columns["trait"], "") for row in table.rows) if is_field_book else ()
    return TrialTable(table, columns, graders, list(filter(None, traits)))


def _sort(
    table: InputTable, columns: Mapping[str, str], chosen: list[str] | None, scale: RatingScale | None, *, is_wide: bool
) -> list[str]:
    """Says which rows and columns are used. Returns the graders' columns."""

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
