"""The paper's analysis of a set of references, and tables for other programs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from calibration.cultivar import study
from calibration.cultivar.chemometrics import BINS, CHANNELS, Scaling, bin_name
from station.core.errors import InputError
from station.core.lab import Progress, part_of
from station.core.language import tr
from station.core.records.outputs import write_output
from station.core.reports import formats, spreadsheets
from station.core.reports.model import Cell, Number, Report, Table
from station.lightbox.report import cultivar
from station.lightbox.workflow import references


def paper_study(origin: references.Origin, scaling: Scaling, progress: Progress) -> Report:
    seeds = references.gather(origin, part_of(progress, 0, 0.6), single=True).seeds
    result = study.run(seeds.histograms, seeds.labels, scaling, part_of(progress, 0.6, 1))
    return cultivar.study_report(origin.name, origin.cultivars, seeds, result, scaling, simulated=origin.simulated)


def save_study(report: Report, path: Path) -> None:
    write_output(path, formats.render(report, formats.format_of(path)))


def save_histograms(origin: references.Origin, path: Path, progress: Progress) -> int:
    """A row for each picture. Returns how many."""
    _check_table_name(path)
    rows: list[list[Cell]] = []
    for index, picture in enumerate(origin.pictures):
        progress(index / len(origin.pictures))
        _, counts, day = picture.load()
        values = [
            int(count) if count.is_integer() else Number(count, 1)
            for count in counts.ravel().astype(float).round(1).tolist()
        ]
        rows.append([picture.name, picture.cultivar, picture.origin, day, *values])
    if not rows:
        raise InputError(tr("{name} holds no photographs in folders named after cultivars.", name=origin.name))
    columns = ["picture", "cultivar", "lot", "day", *map(bin_name, range(len(CHANNELS) * BINS))]
    _save_table(Table("Histograms", columns, rows), path)
    return len(rows)


def save_measurements(seeds: Sequence[dict[str, Any]], path: Path) -> None:
    _check_table_name(path)
    _save_table(cultivar.tray_table(seeds), path)


def _check_table_name(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(tr("{path} does not name a table. End the name in .csv or .xlsx.", path=path))


def _save_table(table: Table, path: Path) -> None:
    write_output(
        path, spreadsheets.table_as_csv(table) if path.suffix.lower() == ".csv" else spreadsheets.table_as_xlsx(table)
    )
