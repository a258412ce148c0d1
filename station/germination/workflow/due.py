"""The day's list: every count that is due, across lots."""

from datetime import date
from pathlib import Path

from station.core.errors import InputError
from station.core.lab import Lab
from station.core.language import tr
from station.core.records.outputs import write_output
from station.core.reports import formats
from station.germination.records.counts import GerminationRecords
from station.germination.report import due as due_report
from station.germination.results import DueCount
from station.germination.workflow import results, sowing


def counts_due(lab: Lab, by: date | None = None) -> list[DueCount]:
    """The counts that are due by a date, or today. The longest overdue comes first, and then the oldest lot."""
    by = by or lab.today()
    due = []
    with lab.database.reading() as records:
        lot_ids = GerminationRecords(records).lots_due(by)
        for lot in records.lots.search("", None, among=lot_ids):
            state = results.state_of(records, lot, sowing.in_force(records, lot))
            day = state.day_in_hand
            if state.due_on is None or day is None:
                continue
            boxes = state.progress(day)
            to_count = [box for box in boxes if not box.is_done]
            due.append(DueCount(lot, state, state.due_on, day, to_count or boxes[-1:]))
    return sorted(due, key=lambda count: (count.due_on, count.lot.id))


def save_sheet(lab: Lab, path: Path, by: date | None = None) -> None:
    """Write the list as a PDF, with room to fill each count in."""
    if path.suffix.lower() != ".pdf":
        raise InputError(tr("A count sheet is a PDF. End the name {path} in .pdf.", path=path))
    formats.check_target(path)
    by = by or lab.today()
    sheet = due_report.sheet(lab.settings.lab.name, counts_due(lab, by), by)
    write_output(path, formats.render(sheet, "pdf"))
