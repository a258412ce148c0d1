"""A trial's layout and observations from a table: long, with a column for each grader, or from Field Book."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from station.core.errors import InputError, TableError
from station.core.language import tr
from station.core.tables.cells import Row, numbers
from station.core.text import KnownNames, first_few, fold, required, spelling_key
from station.trials.files.columns import PLACES, TrialTable, role_of_trait
from station.trials.trial import BIOMASS, RATING, YIELD, Observation, Plot, RatingScale, Trial

_NOT_A_CHECK = ("", "0", "00", "no", "n", "false", "f", "nao", "falso", "test", "new", "entry", "line")


class _Cell(NamedTuple):
    row: Row
    column: str
    plot: Plot
    grader: str


def read_trial(sheet: TrialTable, scale: RatingScale | None, trait: str = "", known: Sequence[Plot] = ()) -> Trial:
    """Rows may name ``known`` plots by any columns that tell those apart."""
    table = sheet.table
    columns = sheet.columns
    if "genotype" not in columns and not (known and "plot" in columns):
        raise TableError(
            tr(
                "{path} has no column 'genotype'. Its columns are: {columns}. Choose the one that holds the "
                "genotypes, as with --column genotype=NAME.",
                path=table.path,
                columns=first_few(table.columns),
            )
        )
    roles = _field_book_roles(sheet, trait) if sheet.traits else {}
    if others := [name for name in sheet.traits if name not in roles]:
        table.remark(tr("Rows of these traits give only their plots: {traits}.", traits=first_few(others)))
    table.close()
    plots = _plots(sheet, known)
    observations = []
    for name, cells in _cells(sheet, plots, roles).items():
        values = _ratings(cells, scale, sheet.graders) if name == RATING else numbers([cell[:2] for cell in cells])
        observations += _without_duplicates(name, cells, values, sheet)
    marks = zip(table.rows, plots, strict=True) if "check" in columns else ()
    checks = frozenset(plot.genotype for row, plot in marks if fold(row.text(columns["check"])) not in _NOT_A_CHECK)
    return Trial(table.path.name, list(dict.fromkeys(plots)), observations, checks, scale, sources=[table.path.name])


def _name(row: Row, heading: str, role: str) -> str:
    """A genotype may well be called NA, 007 or 3003.10."""
    if role in ("plot", "block", "replicate", "year"):
        return row.label(heading)
    try:
        if re.fullmatch(r"#[A-Z/0]+[!?]|#N/A", text := row.cells.get(heading, "")):
            raise InputError(tr("{heading} is {text!r}. Fill it in.", heading=heading, text=text))
        return required(text, role)
    except InputError as error:
        raise row.error(str(error)) from None


def _plots(sheet: TrialTable, known: Sequence[Plot]) -> list[Plot]:
    headings = {role: sheet.columns[role] for role in PLACES if role in sheet.columns}
    in_table = [
        any(role in headings for role in roles)
        for roles in (["genotype"], ["plot"], ["block", "replicate"], ["environment", "location", "year"], [])
    ]
    given = [index for index in range(4) if in_table[index] and any(plot[index] for plot in known)]
    matches = defaultdict(list)
    for plot in known:
        matches[tuple(plot[index] for index in given)].append(plot)
    owners = {plot[1:4]: plot.genotype for plot in known}
    known_names = [KnownNames(sorted({plot[index] for plot in known})) for index in range(len(Plot._fields))]
    seen: dict[tuple[str | None, ...], Plot] = {}

    def identify(row: Row) -> Plot:
        names = defaultdict(str, {role: _name(row, heading, role) for role, heading in headings.items()})
        site = names["environment"] or names["location"]
        year = "" if names["year"] and names["year"] in site else names["year"]
        block = "/".join(filter(None, (names["replicate"], names["block"])))
        plot = Plot(
            names["genotype"],
            names["plot"],
            block,
            f"{site} {year}".strip(),
            names["location"] or (site if year else ""),
        )
        plot = Plot(*(on_record.spell(name) for name, on_record in zip(plot, known_names, strict=True)))
        same = matches.get(tuple(plot[index] for index in given), [])
        if len(same) > 1 or not (same or plot.genotype):
            raise row.error(
                tr(
                    "{count} of the trial's plots fit {plot}. Check its plot and block.",
                    count=len(same) or "none",
                    plot=plot,
                )
            )
        if same and not (plot.environment and not same[0].environment):
            return same[0]
        if plot.label and (owner := owners.setdefault(plot[1:4], plot.genotype)) != plot.genotype:
            raise row.error(
                tr(
                    "the plot {label} has the genotype {genotype!r} here, and {owner!r} before. Correct one.",
                    label=plot.label,
                    genotype=plot.genotype,
                    owner=owner,
                )
            )
        return plot

    keys = (tuple(map(row.cells.get, headings.values())) for row in sheet.table.rows)
    return [
        seen.get(key) or seen.setdefault(key, identify(row)) for key, row in zip(keys, sheet.table.rows, strict=True)
    ]


def _field_book_roles(sheet: TrialTable, trait: str) -> dict[str, str]:
    roles = {name: role_of_trait(name) for name in sheet.traits}
    if trait and trait not in (RATING, BIOMASS, YIELD):
        rated = [name for name in sheet.traits if fold(name) == fold(trait)]
    else:
        rated = [name for name in roles if roles[name] == RATING] or [name for name in roles if roles[name] is None]
    if len(rated) != 1 and trait not in (BIOMASS, YIELD) and (rated or trait):
        raise TableError(
            tr(
                "{path} has the traits {traits}. Choose one, as with --trait NAME.",
                path=sheet.table.path,
                traits=first_few(sheet.traits),
            )
        )
    counts = Counter(roles.values())
    measured = {name: role for name, role in roles.items() if role and role != RATING and counts[role] == 1}
    return measured | dict.fromkeys(rated if len(rated) == 1 else [], RATING)


def _cells(sheet: TrialTable, plots: list[Plot], roles: dict[str, str]) -> dict[str, list[_Cell]]:
    """``roles`` are those of a Field Book export's traits."""
    columns = sheet.columns
    cells = defaultdict(list)
    sources = [(name, columns[name], "") for name in (RATING, BIOMASS, YIELD) if name in columns and not sheet.traits]
    sources += [(RATING, heading, required(heading, "grader")) for heading in sheet.graders]
    spellings: dict[str, str] = {}
    graders: dict[str, str] = {}

    def grader_of(row: Row) -> str:
        if (text := row.cells.get(columns["grader"], "")) not in graders:
            name = "Unnamed" if sheet.traits and not text else _name(row, columns["grader"], "grader")
            graders[text] = spellings.setdefault(spelling_key(name), name)
        return graders[text]

    for row, plot in zip(sheet.table.rows, plots, strict=True):
        role = roles.get(row.cells.get(columns["trait"], "")) if sheet.traits else None
        for name, heading, grader in [(role, columns["value"], "")] if role else sources:
            if row.text(heading) not in ("", "."):
                cells[name].append(
                    _Cell(row, heading, plot, grader_of(row) if name == RATING and "grader" in columns else grader)
                )
    return cells


def _ratings(cells: list[_Cell], scale: RatingScale | None, graders: list[str]) -> list[float]:
    first = {cell.row.cells[cell.column]: cell for cell in reversed(cells)}
    if scale:
        read = {text: scale.value_of(text) for text in first}
        if off := [first[text] for text, value in read.items() if value is None]:
            row, column = min(off, key=lambda cell: cell.row.number)[:2]
            raise row.error(
                tr(
                    "{column} is {cells!r}, which is not on the scale {scale}. Correct it.",
                    column=column,
                    cells=row.cells[column],
                    scale=scale,
                )
            )
        return [read[cell.row.cells[cell.column]] or 0.0 for cell in cells]
    values = numbers([cell[:2] for cell in cells], tr(" For ratings in words, give the scale."))
    used = {
        name: len({value for cell, value in zip(cells, values, strict=True) if cell.grader == name}) for name in graders
    }
    if used and max(used.values()) > 2 * statistics.median_low(used.values()) + 4:
        raise TableError(
            tr(
                "{path}: the column {most!r} does not look like a grader's ratings. Name the graders' columns, as "
                "with --graders.",
                path=cells[0].row.path,
                most=max(used, key=used.__getitem__),
            )
        )
    for stray in _strays(Counter(values)):
        row, column = cells[values.index(stray)][:2]
        raise row.error(
            tr(
                "{column} is {cells!r}, far off the other ratings. Correct it, or give a scale that has it.",
                column=column,
                cells=row.cells[column],
            )
        )
    return values


def _strays(counts: Counter[float]) -> Iterator[float]:
    """With no scale given: a rare value at either end that lies far from the rest."""
    levels = sorted(counts)
    for end, rest in ((levels[-1], levels[:-1]), (levels[0], levels[1:])) if len(levels) > 3 else ():
        gap = min(abs(end - rest[0]), abs(end - rest[-1]))
        span = rest[-1] - rest[0]
        is_run = span == len(rest) - 1
        if counts[end] <= max(1, counts.total() / 100) and (
            gap > span or (is_run and gap > (1 if counts.total() > 200 else 2))
        ):
            yield end


def _without_duplicates(trait: str, cells: list[_Cell], values: list[float], sheet: TrialTable) -> list[Observation]:
    """Several values for a plot and grader are its plants where that is the table's rule, and else a mistake."""
    groups: dict[tuple[Plot, str, str], list[int]] = defaultdict(list)
    plant = sheet.columns.get("plant")
    for index, cell in enumerate(cells):
        groups[cell.plot, cell.grader, cell.row.text(plant) if plant else ""].append(index)
    differing = [own for own in groups.values() if len(own) > 1 and any(values[i] != values[own[0]] for i in own)]
    unnamed = not ({"plot", "grader"} & set(sheet.columns) or sheet.graders)
    are_plants = 4 * len(differing) > len(groups) > 4 and not plant
    are_plants |= unnamed and not (trait == YIELD and cells[0].plot.block and cells[0].plot.environment)
    if differing and not are_plants:
        first, *others = differing[0]
        second = next(index for index in others if values[index] != values[first])
        raise cells[second].row.error(
            tr(
                "{plot} has the {trait} {values:g} here and {values2:g} in row {number}{grader}. Remove one, or tell "
                "them apart in a column 'plot' or 'plant'.",
                plot=cells[first].plot,
                trait=trait,
                values=values[second],
                values2=values[first],
                number=cells[first].row.number,
                grader=cells[first].grader and tr(", both from {grader}", grader=cells[first].grader),
            )
        )
    return [
        Observation(
            plot, trait, grader, f"{name} #{place + 1}" if place else "" if name == "1" else name, values[index]
        )
        for (plot, grader, name), own in groups.items()
        for place, index in enumerate(own if are_plants else own[:1])
    ]
