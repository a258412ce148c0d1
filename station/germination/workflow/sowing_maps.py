"""Writing a lot's sowing map."""

from functools import partial
from pathlib import Path

from station.core.errors import InputError
from station.core.lab import Lab
from station.core.language import tr
from station.core.records.outputs import write_output
from station.core.reports import formats
from station.germination.report import sowing_map
from station.xray.records.sheets import SheetRecords
from station.xray.workflow import numbering, results


def save(lab: Lab, code: str, path: Path) -> None:
    """Write the map as a PDF. This fixes the seed numbers, since they are about to go onto paper."""
    if formats.check_target(path) != "pdf":
        raise InputError(tr("A sowing map is a PDF. End the name {path} in .pdf.", path=path))
    with lab.changing(code) as (records, lot):
        if not SheetRecords(records).count_seeds(lot.id):
            raise InputError(tr("The lot {code!r} has no seeds to map. Import its radiographs first.", code=lot.code))
        numbering.fix_all(records, lot)
        sheets = results.sheets_of(records, lot)
    report = sowing_map.build(lab.settings.lab.name, lot, sheets, partial(results.numbered_picture, lab))
    write_output(path, formats.render(report, "pdf"))
