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


def paper_study(source: references.ReferenceSource, scaling: Scaling, progress: Progress) -> Report:
    seeds = references.gather(source, part_of(progress, 0, 0.6), single=True).seeds
    result = study.run(seeds.histograms, seeds.labels, scaling, part_of(progress, 0.6, 1))
    return cultivar.study_report(source.name, source.cultivars, seeds, result, scaling, simulated=source.simulated)


def save_study(report: Report, path: Path) -> None:
    write_output(path, formats.render(report, formats.format_of(path)))


def save_histograms(source: references.ReferenceSource, path: Path, progress: Progress) -> int:
    """Write a table with a row of histogram counts for each picture, and give the number of rows."""
    _check_table_name(path)
    rows: list[list[Cell]] = []
    for index, picture in enumerate(source.pictures):
        progress(index / len(source.pictures))
        _, counts, day = picture.load()
        values = [_count_cell(count) for count in counts.ravel().astype(float).round(1).tolist()]
        rows.append([picture.name, picture.cultivar, picture.origin, day, *values])
    if not rows:
        raise InputError(tr("{name} holds no photographs in folders named after cultivars.", name=source.name))
    columns = ["picture", "cultivar", "lot", "day", *map(bin_name, range(len(CHANNELS) * BINS))]
    _save_table(Table("Histograms", columns, rows), path)
    return len(rows)


def _count_cell(count: float) -> Cell:
    """A count is not whole where it is the mean of several frames."""
    return int(count) if count.is_integer() else Number(count, 1)


def save_measurements(seeds: Sequence[dict[str, Any]], path: Path) -> None:
    _check_table_name(path)
    _save_table(cultivar.tray_table(seeds), path)


def _check_table_name(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(tr("{path} does not name a table. End the name in .csv or .xlsx.", path=path))


def _save_table(table: Table, path: Path) -> None:
    if path.suffix.lower() == ".csv":
        write_output(path, spreadsheets.table_as_csv(table))
    else:
        write_output(path, spreadsheets.table_as_xlsx(table))
