"""Telling whether a frame repeats a sheet that the lab has, so that no seed is counted twice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from station.core.errors import DuplicateError
from station.core.language import tr
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.xray.records.sheets import EarlierImport, NewSheet, PlacedSeed, Seed, SheetRecords, SheetSearch

Comparison = Callable[[bytes, bytes], bool]
"""Whether two sheets' seeds lie in the same places, from their ``centres_of``."""


@dataclass(frozen=True)
class ReadFrame:
    """A frame of an export that has been read but not stored."""

    path: Path
    sheet: NewSheet
    search: SheetSearch
    seeds: list[PlacedSeed]


@dataclass(frozen=True)
class KnownSheet:
    """A sheet of the lot, or an earlier one of this import, that a new frame may repeat."""

    number: int
    file_name: str
    sha256: str
    centres: bytes


def check_new(records: Transaction, lot: Lot, frames: Sequence[ReadFrame], same_places: Comparison) -> None:
    """Refuse duplicates as the import will, so that a file which is refused is not copied first."""
    known = known_sheets(records, lot)
    for frame in frames:
        if is_new(records, lot, frame, known, [], same_places):
            known.append(KnownSheet(0, frame.sheet.file_name, frame.sheet.sha256, centres_of(frame.seeds)))


def known_sheets(records: Transaction, lot: Lot) -> list[KnownSheet]:
    return [
        KnownSheet(sheet.number, sheet.file_name, sheet.sha256, centres_of(SheetRecords(records).seeds(sheet)))
        for sheet in SheetRecords(records).of_lot(lot.id)
    ]


def is_new(
    records: Transaction,
    lot: Lot,
    frame: ReadFrame,
    known: list[KnownSheet],
    notices: list[str],
    same_places: Comparison,
) -> bool:
    """Whether to add a frame. It refuses a file that the lot has, and leaves out a later frame that repeats one."""
    new = frame.sheet
    name = new.file_name
    is_first_frame = new.frame == 0
    centres = centres_of(frame.seeds)
    earlier = SheetRecords(records).with_pixels(new.pixels_sha256)
    alike = [sheet for sheet in known if same_places(sheet.centres, centres)]

    twins: list[EarlierImport | KnownSheet] = [sheet for sheet in earlier if sheet.code == lot.code]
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


def _is_same_export(known: KnownSheet, new: NewSheet) -> bool:
    """Whether it is the same file, or the same name in another format, as the unit's software can export."""
    if known.file_name == new.file_name:
        return known.sha256 == new.sha256
    return Path(known.file_name).stem == Path(new.file_name).stem


def centres_of(seeds: Sequence[Seed | PlacedSeed]) -> bytes:
    """Where the seeds lie, free of the image's size and margins. Complex numbers, as bytes to be a key."""
    centres = np.array([complex(seed.x, seed.y) for seed in seeds])
    if not len(centres):
        return b""
    span = max(np.ptp(centres.real), np.ptp(centres.imag), 1)
    return bytes(((centres - centres.mean()) / span).tobytes())


def lie_alike(first_centres: bytes, second_centres: bytes) -> bool:
    """Whether nine seeds in ten of one sheet have a seed of the other in their place."""
    first = np.frombuffer(first_centres, complex)
    second = np.frombuffer(second_centres, complex)
    if len(first) != len(second) or len(first) < 4:
        return False
    nearest = np.abs(first[:, np.newaxis] - second).min(axis=1)
    return bool(np.percentile(nearest, 90) < 0.004)
