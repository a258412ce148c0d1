"""Bringing export files into a lot, all of them or none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from calibration.suggestion import LearnedFinder
from drivers.errors import UnreadableExportError
from drivers.xray import exports
from drivers.xray.radiograph import Decoding, Radiograph
from drivers.xray.watch import ExportWatcher
from station.core.errors import InputError
from station.core.lab import Lab, Progress, unwatched
from station.core.language import phrase, plural, shown_text, tr
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.core.records.store import sha256
from station.core.text import printable
from station.imaging.finder import Why
from station.imaging.region import Region
from station.xray.records.sheets import NewSheet, SheetRecords
from station.xray.workflow import finder_learning, radiographs, sheets, stated_samples
from station.xray.workflow.changes import SheetsAdded
from station.xray.workflow.numbering import find_sheet
from station.xray.workflow.radiographs import Search, Survey
from station.xray.workflow.repeats import (
    Comparison,
    KnownSheet,
    ReadFrame,
    centres_of,
    check_new,
    is_new,
    known_sheets,
    lie_alike,
)
from station.xray.workflow.stated_samples import OtherSampleError

MAX_FILES = 500
MAX_SEEDS = 50_000
"""In one import. Other PCs wait while its rows are written, which must stay a matter of seconds."""


@dataclass(frozen=True, kw_only=True)
class SheetOptions:
    """What the operator says of an import. By default it uses the species' last region and its learned finder."""

    region: Region | None = None
    whole_image: bool = False
    finder: LearnedFinder | None = None
    same_sample: bool = False
    """The files are this lot's, whatever they say."""


_USUAL = SheetOptions()


@dataclass(frozen=True)
class ImportedSheet:
    """A sheet that an import added, with the numbers of its seeds."""

    sheet: int
    file: str
    seeds: int
    first_seed: int | None
    last_seed: int | None
    skipped: list[dict[str, float | str]]
    """What was seen on it and not counted."""


@dataclass(frozen=True)
class Imported:
    """The sheets that an import added, and what the operator should know about it."""

    sheets: list[ImportedSheet]
    notices: list[str]


def import_files(
    lab: Lab, code: str, paths: Sequence[Path], progress: Progress = unwatched, options: SheetOptions = _USUAL
) -> Imported:
    """Import each frame of the files as a sheet. Everything is read and checked before anything is stored."""
    if len(paths) > MAX_FILES:
        raise InputError(
            tr("{count} files were given. Import at most {max_files} at a time.", count=len(paths), max_files=MAX_FILES)
        )
    intake = _Intake(lab, code, options)
    frames: list[ReadFrame] = []
    for index, path in enumerate(paths):
        progress(index / len(paths))
        frames += intake.read(path)
        if sum(len(frame.seeds) for frame in frames) > MAX_SEEDS:
            raise InputError(tr("These files hold more than {most:,} seeds. Import fewer at a time.", most=MAX_SEEDS))
    progress(1)

    same_places = cache(lie_alike)  # Comparing sheets is slow, and so is done before the others must wait.
    with lab.viewing(code) as (records, lot):
        check_new(records, lot, frames, same_places)
    # The images are on disk before the rows that name them, and nobody else's change waits while they are copied.
    keys = {frame.path: frame.sheet.sha256 for frame in frames}
    for path, key in keys.items():
        if lab.images.put(exports.read_bytes(path)) != key:
            raise InputError(
                tr("{path} changed while it was being imported. Import it again when it is whole.", path=path)
            )
    with lab.changing(code) as (records, lot):
        imported = _add(records, lot, frames, same_places)
        lab.announce(SheetsAdded(records, lot, [sheet.sheet for sheet in imported.sheets], imported.notices))
    return Imported(imported.sheets, [*intake.notices, *imported.notices])


def watch(lab: Lab, folder: Path, *, take_existing: bool = False) -> ExportWatcher:
    if not folder.is_dir():
        raise InputError(
            tr("{folder} is not a folder. Choose the one that the X-ray software exports to.", folder=folder)
        )
    return ExportWatcher(folder, lab.settings.xray.settle_seconds, take_existing=take_existing)


def import_arrivals(lab: Lab, code: str, watcher: ExportWatcher, options: SheetOptions = _USUAL) -> Imported:
    """One look at a watched folder. A file that is refused becomes a notice, and the others go in."""
    result = Imported([], [])
    for arrival in watcher.poll():
        try:
            if isinstance(arrival, UnreadableExportError):
                raise arrival
            result.notices.extend(_withdraw_unfinished(lab, code, arrival, watcher.taken_unfinished(arrival)))
            imported = import_files(lab, code, [arrival], options=options)
        except OtherSampleError as error:
            imported = Imported(
                [],
                [tr("{statement} It was left out. If it is this lot's, import it by hand.", statement=error.statement)],
            )
        except (UnreadableExportError, InputError) as error:
            imported = Imported([], [shown_text(error)])
        result.sheets.extend(imported.sheets)
        result.notices.extend(imported.notices)
    return result


def _withdraw_unfinished(lab: Lab, code: str, path: Path, key: str | None) -> list[str]:
    """Withdraw the sheets of a file that was taken before it was whole, so that no seed is counted twice."""
    if not key:
        return []
    numbers = [content.sheet.number for content in sheets.of_lot(lab, code) if content.sheet.sha256 == key]
    reason = tr("{name} was still being written when it was imported.", name=printable(path.name))
    for number in numbers:
        sheets.withdraw(lab, code, number, reason)
    return [tr("Sheet {number} was withdrawn. {reason}", number=number, reason=reason) for number in numbers]


class _Intake:
    """Reads the files of one import, and searches each frame as the options and the species' earlier sheets say."""

    def __init__(self, lab: Lab, code: str, options: SheetOptions) -> None:
        self._lab = lab
        self._lot = lab.lot(code)
        self._options = options
        self._finder = options.finder or finder_learning.kept(lab, self._lot.species)
        self.notices: list[str] = []

    def read(self, path: Path) -> Iterator[ReadFrame]:
        data = exports.read_bytes(path)
        radiograph = exports.decode(data, str(path))
        if not self._options.same_sample:
            with self._lab.viewing(self._lot.code) as (records, lot):
                notice = stated_samples.check(records, lot, self._lab.rules, radiograph, path.name)
            self.notices += [notice] if notice else []

        search = Search(region=self._region_for(radiograph), finder=self._finder)
        for frame in range(radiograph.frames):
            grey = radiograph.grey(frame)
            found = radiographs.survey(grey, search)
            radiographs.check_size(found, path)
            self._note(printable(path.name), search, found)
            sheet = _new_sheet(path, sha256(data), radiograph, frame, grey)
            yield ReadFrame(path, sheet, radiographs.record_of(search, found), found.seeds)

    def _region_for(self, radiograph: Radiograph) -> Region | None:
        if self._options.region or self._options.whole_image:
            return self._options.region
        return sheets.last_region(self._lab, self._lot, [radiograph.width, radiograph.height])

    def _note(self, name: str, search: Search, found: Survey) -> None:
        outside = sum(each.why == Why.OUTSIDE for each in found.skipped)
        if outside:
            self.notices.append(
                tr(
                    "{name} was searched in the region {region}. Left outside it: {objects}.",
                    name=name,
                    region=str(search.region),
                    objects=plural(outside, "possible seed", "possible seeds"),
                )
            )
        if search.finder and not found.is_learned:
            self.notices.append(
                tr("The seeds of {name} are of another size than those learned, so it was searched plainly.", name=name)
            )


def _new_sheet(path: Path, key: str, radiograph: Radiograph, frame: int, grey: np.ndarray) -> NewSheet:
    scale = radiograph.scale
    return NewSheet(
        file_name=printable(path.name),
        sha256=key,
        frame=frame,
        reading=int(Decoding.AS_SHOWN),
        pixels_sha256=sha256(np.ascontiguousarray(grey).data),
        image_size=[radiograph.width, radiograph.height],
        stated_sample=stated_samples.stated_by(radiograph),
        row_mm=scale.row_mm if scale else None,
        column_mm=scale.column_mm if scale else None,
        scale_source=shown_text(scale.source) if scale else "",
        detector_pitch_mm=radiograph.detector_pitch_mm,
        exposure=printable(shown_text(radiograph.exposure)),
        simulated=radiograph.simulated,
    )


def _add(records: Transaction, lot: Lot, frames: list[ReadFrame], same_places: Comparison) -> Imported:
    result = Imported([], [])
    known = known_sheets(records, lot)
    last = SheetRecords(records).last_number(lot.id)
    for frame in frames:
        if not is_new(records, lot, frame, known, result.notices, same_places):
            continue
        name = frame.sheet.file_name
        count = len(frame.seeds)
        number = SheetRecords(records).add(lot.id, frame.sheet, frame.search)
        sheet = find_sheet(records, lot, number)
        SheetRecords(records).add_seeds(lot.id, sheet.id, frame.seeds, first_number=last + 1)
        records.lots.log(
            lot.id,
            phrase("Imported a sheet"),
            tr("sheet {number}, {name}, {seeds}", number=sheet.number, name=name, seeds=plural(count, "seed", "seeds")),
        )
        known.append(KnownSheet(sheet.number, name, sheet.sha256, centres_of(frame.seeds)))
        result.sheets.append(
            ImportedSheet(
                sheet=sheet.number,
                file=name,
                seeds=count,
                first_seed=last + 1 if count else None,
                last_seed=last + count if count else None,
                skipped=[each.document() for each in frame.search.skipped],
            )
        )
        last += count
        if not count:
            result.notices.append(
                tr(
                    "No seeds were found in {name}. Add them by hand, or withdraw sheet {number}.",
                    name=name,
                    number=sheet.number,
                )
            )
    return result
