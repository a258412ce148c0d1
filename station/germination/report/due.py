"""The day's list of counts: as a table, as JSON, and as a sheet to fill in at the bench."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import date
from typing import Any

from station.core.language import plural, tr
from station.core.reports.model import SIMULATED, Block, Cell, Paragraph, Report, Section, Signatures, Table
from station.germination.analysis.percentages import OUTCOMES
from station.germination.analysis.progress import CUT_TEST, STAINS
from station.germination.files.seed_names import seed_name
from station.germination.report import conditions, keys, sowing_map
from station.germination.results import BoxProgress, DueCount

_BLANK = "\n_____"
"""A cell to write in, two lines high."""
_PAGE_MM = 245
_TITLE_MM = 50
_HEADING_MM = 22


def table(counts: Sequence[DueCount], today: date) -> Table:
    """A row for each box."""
    rows: list[list[Cell]] = []
    for count in counts:
        when = tr("Today") if count.due_on == today else str(count.due_on)
        if count.due_on < today:
            when = tr("Overdue since {date}", date=count.due_on)
        for box in count.boxes:
            rows.append([count.lot.code, count.lot.species, box.name, _count_name(count), when, box.left, _state(box)])
    columns = [tr("Lot"), tr("Species"), tr("Box"), tr("Count"), tr("Due"), tr("Seeds left"), tr("Status")]
    return Table(tr("Counts due"), columns, rows)


def _count_name(count: DueCount) -> str:
    if count.day >= count.state.final_day:
        return tr("Day {day}, final", day=count.day)
    return tr("Day {day}", day=count.day)


def _state(box: BoxProgress) -> str:
    if box.is_done:
        return tr("To finish")
    return tr("Begun") if box.has_entries else tr("To count")


def document(counts: Sequence[DueCount], by: date) -> dict[str, Any]:
    return {"date": by, "counts": [_count_document(count) for count in counts]}


def _count_document(count: DueCount) -> dict[str, Any]:
    return {
        "lot": count.lot.code,
        "species": count.lot.species,
        "simulated": count.lot.simulated,
        "day": count.day,
        "due_on": count.due_on,
        "final": count.day >= count.state.final_day,
        "conditions": asdict(count.state.test.conditions),
        "boxes": [{"box": box.key, "seeds": box.seeds, "left": box.left} for box in count.boxes],
    }


def sheet(lab_name: str, counts: Sequence[DueCount], by: date) -> Report:
    """The list on paper: a line of blanks for each replicate, and a grid for each box of X-rayed seeds."""
    if counts:
        advice = tr("Write only what is new at this count. In a grid, grey places need no count.")
        head: list[Block] = [Paragraph(f"{advice} {keys.legend()}."), Signatures([tr("Counted by")])]
    else:
        head = [Paragraph(tr("No count is due."))]
    sections = [Section(tr("Counts due by {date}", date=by), head)]

    used_mm = _TITLE_MM + _HEADING_MM
    for count in counts:
        for title, blocks, height_mm in _parts(count):
            is_on_new_page = used_mm + height_mm > _PAGE_MM
            used_mm = height_mm if is_on_new_page else used_mm + height_mm
            sections.append(Section(title, blocks, new_page=is_on_new_page))
    marks = [tr(SIMULATED)] if any(count.lot.simulated for count in counts) else []
    return Report(
        title=tr("Count sheet"), identifier=str(by), lab_name=lab_name, lab_address="", marks=marks, sections=sections
    )


def _parts(count: DueCount) -> list[tuple[str, list[Block], int]]:
    """What should each stay on one page, with its title and about its height in millimetres."""
    test = count.state.test
    title = f"{count.lot.code} · {_count_name(count)}"
    about = tr(
        "{species}. Sown on {sown_on}, due on {due_on}.",
        species=count.lot.species,
        sown_on=test.sown_on,
        due_on=count.due_on,
    )
    head = Paragraph(f"{about} {conditions.in_one_line(test.conditions)}")
    if not test.sheets:
        return [(title, [head, _replicate_lines(count)], _HEADING_MM + 22 + 10 * len(count.boxes))]
    parts: list[tuple[str, list[Block], int]] = []
    for box in count.boxes:
        seeds = [seed for seed in count.state.places if str(seed.sheet_number) == box.key]
        labels = {
            (seed.box_row, seed.box_column): seed_name(seed.number) if count.state.is_left(seed) else None
            for seed in seeds
        }
        height_mm = _HEADING_MM + sowing_map.height_mm(labels)
        parts.append((f"{title} · {box.name}", [head, *sowing_map.grids(labels)], height_mm))
    return parts


def _replicate_lines(count: DueCount) -> Table:
    names = keys.entry_names()
    is_final = count.day >= count.state.final_day
    entries = (*OUTCOMES, *CUT_TEST, *STAINS) if is_final else ("normal", "abnormal", "dead")
    rows: list[list[Cell]] = [
        [f"\n{box.key}", f"\n{box.left}/{box.seeds}", *[_BLANK] * (len(entries) + 1)] for box in count.boxes
    ]
    columns = [tr("Box"), tr("Left"), *(names[entry] for entry in entries), tr("Lost or extra")]
    return Table(plural(len(rows), "replicate", "replicates"), columns, rows)
