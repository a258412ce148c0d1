"""Bringing export files into a lot, all of them or none."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from drivers.errors import UnreadableExportError
from drivers.xray import exports
from drivers.xray.radiograph import Decoding
from drivers.xray.watch import ExportWatcher
from station import SOFTWARE
from station.core.errors import DuplicateError, InputError
from station.core.lab import Lab, Progress, unwatched
from station.core.language import phrase, plural, shown_text, tr
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.core.records.store import sha256
from station.core.text import printable
from station.imaging.finder import RECIPE
from station.xray.records.sheets import EarlierImport, NewSheet, PlacedSeed, Seed, SheetRecords
from station.xray.workflow import sheets
from station.xray.workflow.changes import SheetsAdded
from station.xray.workflow.numbering import find_sheet
from station.xray.workflow.radiographs import MAX_SEEDS_PER_SHEET, survey

MAX_FILES = 500
MAX_SEEDS = 50_000
"""In one import. Other PCs wait while its rows are written, which must stay a matter of seconds."""

_Comparison = Callable[[bytes, bytes], bool]
"""Whether two sheets' seeds lie in the same places, from their ``_centres``."""


@dataclass(frozen=True)
class ImportedSheet:
    """A sheet that an import added, with the numbers of its seeds."""

    sheet: int
    file: str
    seeds: int
    first_seed: int | None
    last_seed: int | None


@dataclass(frozen=True)
class Imported:
    """The sheets that an import added, and what the operator should know about it."""

    sheets: list[ImportedSheet]
    notices: list[str]


@dataclass(frozen=True)
class _Frame:
    """A frame of an export that has been read but not stored."""

    path: Path
    sheet: NewSheet
    seeds: list[PlacedSeed]


@dataclass(frozen=True)
class _KnownSheet:
    """A sheet of the lot, or an earlier one of this import, that a new frame may repeat."""

    number: int
    file_name: str
    sha256: str
    centres: bytes


def import_files(lab: Lab, code: str, paths: Sequence[Path], progress: Progress = unwatched) -> Imported:
    """Import each frame of the files as a sheet. Everything is read and checked before anything is stored."""
    if len(paths) > MAX_FILES:
        raise InputError(
            tr("{count} files were given. Import at most {max_files} at a time.", count=len(paths), max_files=MAX_FILES)
        )
    with lab.viewing(code):
        pass  # An unknown lot is refused before the slow reading.
    frames: list[_Frame] = []
    for index, path in enumerate(paths):
        progress(index / len(paths))
        frames += _read(path)
        if sum(len(frame.seeds) for frame in frames) > MAX_SEEDS:
            raise InputError(tr("These files hold more than {most:,} seeds. Import fewer at a time.", most=MAX_SEEDS))
    progress(1)

    same_places = cache(_same_places)  # Comparing sheets is slow, and so is done before the others must wait.
    with lab.viewing(code) as (records, lot):
        _check_new(records, lot, frames, same_places)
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
    return imported


def watch(lab: Lab, folder: Path, *, take_existing: bool = False) -> ExportWatcher:
    if not folder.is_dir():
        raise InputError(
            tr("{folder} is not a folder. Choose the one that the X-ray software exports to.", folder=folder)
        )
    return ExportWatcher(folder, lab.settings.xray.settle_seconds, take_existing=take_existing)


def import_arrivals(lab: Lab, code: str, watcher: ExportWatcher) -> Imported:
    """One look at a watched folder. A file that is refused becomes a notice, and the others go in."""
    result = Imported([], [])
    for arrival in watcher.poll():
        try:
            if isinstance(arrival, UnreadableExportError):
                raise arrival
            result.notices.extend(_withdraw_unfinished(lab, code, arrival, watcher.taken_unfinished(arrival)))
            imported = import_files(lab, code, [arrival])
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


def _read(path: Path) -> Iterator[_Frame]:
    data = exports.read_bytes(path)
    radiograph = exports.decode(data, str(path))
    key = sha256(data)
    scale = radiograph.scale
    for frame in range(radiograph.frames):
        grey = radiograph.grey(frame)
        found = survey(grey)
        if len(found.seeds) > MAX_SEEDS_PER_SHEET:
            raise InputError(
                tr(
                    "{path} shows {count} seeds, and a sheet may hold {max_seeds_per_sheet}. Radiograph fewer at a "
                    "time.",
                    path=path,
                    count=len(found.seeds),
                    max_seeds_per_sheet=MAX_SEEDS_PER_SHEET,
                )
            )
        sheet = NewSheet(
            file_name=printable(path.name),
            sha256=key,
            frame=frame,
            reading=int(Decoding.AS_SHOWN),
            pixels_sha256=sha256(np.ascontiguousarray(grey).data),
            field_box=found.field_box,
            dark_seeds=found.dark_seeds,
            tissue_level=found.tissue_level,
            row_mm=scale.row_mm if scale else None,
            column_mm=scale.column_mm if scale else None,
            scale_source=shown_text(scale.source) if scale else "",
            detector_pitch_mm=radiograph.detector_pitch_mm,
            exposure=printable(shown_text(radiograph.exposure)),
            method=f"seed finder {RECIPE}, {SOFTWARE}",
            simulated=radiograph.simulated,
        )
        yield _Frame(path, sheet, found.seeds)


def _add(records: Transaction, lot: Lot, frames: list[_Frame], same_places: _Comparison) -> Imported:
    result = Imported([], [])
    known = _known_sheets(records, lot)
    last = SheetRecords(records).last_number(lot.id)
    for frame in frames:
        if not _is_new(records, lot, frame, known, result.notices, same_places):
            continue
        name = frame.sheet.file_name
        count = len(frame.seeds)
        number = SheetRecords(records).add(lot.id, frame.sheet)
        sheet = find_sheet(records, lot, number)
        SheetRecords(records).add_seeds(lot.id, sheet.id, frame.seeds, first_number=last + 1)
        records.lots.log(
            lot.id,
            phrase("Imported a sheet"),
            tr("sheet {number}, {name}, {seeds}", number=sheet.number, name=name, seeds=plural(count, "seed", "seeds")),
        )
        known.append(_KnownSheet(sheet.number, name, sheet.sha256, _centres(frame.seeds)))
        result.sheets.append(
            ImportedSheet(
                sheet=sheet.number,
                file=name,
                seeds=count,
                first_seed=last + 1 if count else None,
                last_seed=last + count if count else None,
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


def _check_new(records: Transaction, lot: Lot, frames: Sequence[_Frame], same_places: _Comparison) -> None:
    """Refuse duplicates as ``_add`` will, so that a file which is refused is not copied first."""
    known = _known_sheets(records, lot)
    for frame in frames:
        if _is_new(records, lot, frame, known, [], same_places):
            known.append(_KnownSheet(0, frame.sheet.file_name, frame.sheet.sha256, _centres(frame.seeds)))


def _known_sheets(records: Transaction, lot: Lot) -> list[_KnownSheet]:
    return [
        _KnownSheet(sheet.number, sheet.file_name, sheet.sha256, _centres(SheetRecords(records).seeds(sheet)))
        for sheet in SheetRecords(records).of_lot(lot.id)
    ]


def _is_new(
    records: Transaction,
    lot: Lot,
    frame: _Frame,
    known: list[_KnownSheet],
    notices: list[str],
    same_places: _Comparison,
) -> bool:
    """Whether to add a frame. It refuses a file that the lot has, and leaves out a later frame that repeats one."""
    new = frame.sheet
    name = new.file_name
    is_first_frame = new.frame == 0
    centres = _centres(frame.seeds)
    earlier = SheetRecords(records).with_pixels(new.pixels_sha256)
    alike = [sheet for sheet in known if same_places(sheet.centres, centres)]

    twins: list[EarlierImport | _KnownSheet] = [sheet for sheet in earlier if sheet.code == lot.code]
    twins += [sheet for sheet in alike if _is_same_export(sheet, new)]
    if is_first_frame:  # The same file may have been read another way before.
        twins += [sheet for sheet in known if sheet.sha256 == new.sha256]
    if twins and not is_first_frame:
        notices.append(
            tr(
                "Frame {frame} of {name} repeats sheet {twins}, and was left out.",
                frame=new.frame + 1,
                name=name,
                twins=twins[0].number,
            )
        )
        return False
    if twins:
        raise DuplicateError(
            tr(
                "{path} is the same radiograph as {twins}, so its seeds would be counted twice in the lot {code!r}. "
                "Nothing was imported. Leave it out.",
                path=frame.path,
                twins=twins[0].file_name,
                code=lot.code,
            )
        )
    if earlier:
        notices.append(
            tr(
                "{name} is also sheet {number} of the lot {code!r}. Check which lot it shows.",
                name=name,
                number=earlier[0].number,
                code=earlier[0].code,
            )
        )
    if alike:
        notices.append(
            tr(
                "The seeds of {name} lie as those of sheet {number} do. If they are the same seeds, withdraw one of "
                "the two sheets.",
                name=name,
                number=alike[0].number,
            )
        )
    return True


def _is_same_export(known: _KnownSheet, new: NewSheet) -> bool:
    """Whether it is the same file, or the same name in another format, as the unit's software can export."""
    if known.file_name == new.file_name:
        return known.sha256 == new.sha256
    return Path(known.file_name).stem == Path(new.file_name).stem


def _centres(seeds: Sequence[Seed | PlacedSeed]) -> bytes:
    """Where the seeds lie, free of the image's size and margins. Complex numbers, as bytes to be a key."""
    centres = np.array([complex(seed.x, seed.y) for seed in seeds])
    if not len(centres):
        return b""
    span = max(np.ptp(centres.real), np.ptp(centres.imag), 1)
    return bytes(((centres - centres.mean()) / span).tobytes())


def _same_places(first_centres: bytes, second_centres: bytes) -> bool:
    """Whether nine seeds in ten of one sheet have a seed of the other in their place."""
    first = np.frombuffer(first_centres, complex)
    second = np.frombuffer(second_centres, complex)
    if len(first) != len(second) or len(first) < 4:
        return False
    nearest = np.abs(first[:, np.newaxis] - second).min(axis=1)
    return bool(np.percentile(nearest, 90) < 0.004)
