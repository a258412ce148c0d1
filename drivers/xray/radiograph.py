"""What every export format is read into."""

import math
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from drivers import orientation
from drivers.messages import Message

MAX_FILE_BYTES = 500_000_000
MAX_PIXELS = 100_000_000
MAX_FRAMES = 100

MM_PER_INCH = 25.4

SIMULATED_MARK = "SEEDLAB SIMULATED"
"""In a file's description, says that no X-ray unit made it."""


class Decoding(IntEnum):
    """The ways of reading a file. A stored sheet names its own, so that its seeds keep their places."""

    AS_STORED = 1
    """With no regard to orientation, padding, the high bit or mask pages."""
    AS_SHOWN = 2


class UnsupportedError(ValueError):
    """A file may well be whole, but is of a kind that is not read. The message names the kind."""


class OverLimitError(ValueError):
    """A header announces more than the station decodes."""


def check_size(frames: int, rows: int, columns: int) -> None:
    """Refuse an image that is too large. A decoder calls this on the header, before it touches the pixels."""
    if frames > MAX_FRAMES or frames * rows * columns > MAX_PIXELS:
        raise OverLimitError(
            Message("{frames} frame(s) of {columns} x {rows} pixels", frames=frames, columns=columns, rows=rows)
        )


@dataclass(frozen=True)
class PixelScale:
    """The size of a pixel at the seeds, and what in the file says so."""

    row_mm: float
    """From one row to the next."""
    column_mm: float
    source: str

    @staticmethod
    def of(row_mm: float, column_mm: float, source: str) -> "PixelScale | None":
        """The scale, or None for the zero or negative spacing with which some writers say that they do not know."""
        usable = all(math.isfinite(mm) and mm > 0 for mm in (row_mm, column_mm))
        return PixelScale(row_mm, column_mm, source) if usable else None


@dataclass(frozen=True)
class Radiograph:
    """The frames of one export file, and what it says of them."""

    format: str
    stored: np.ndarray
    """The file's own values: frames, rows, columns and, for colour, three samples."""
    values: np.ndarray
    """``stored`` after the file's rescaling or look-up table. NaN where there is no image."""
    higher_is_brighter: bool | None
    """None where the file does not say."""
    scale: PixelScale | None = None
    detector_pitch_mm: float | None = None
    exposure: str = ""
    simulated: bool = False
    sample: str = ""
    species: str = ""
    """With ``sample``, as the unit's operator entered them, for the patient's ID and name."""

    @property
    def frames(self) -> int:
        return self.stored.shape[0]

    @property
    def height(self) -> int:
        return self.stored.shape[1]

    @property
    def width(self) -> int:
        return self.stored.shape[2]

    def upright(self, tag: object) -> "Radiograph":
        """The radiograph as a viewer shows it, given its TIFF or Exif orientation."""
        if tag not in range(2, 9):  # 1 is upright already.
            return self
        scale = self.scale
        if scale and orientation.swaps_sides(tag):
            scale = PixelScale(scale.column_mm, scale.row_mm, scale.source)
        stored = orientation.upright(self.stored, tag, rows_axis=1)
        values = stored if self.values is self.stored else orientation.upright(self.values, tag, rows_axis=1)
        return replace(self, stored=stored, values=values, scale=scale)

    def grey(self, frame: int = 0) -> np.ndarray:
        """One frame at full depth, as it is meant to be seen: a higher value is brighter."""
        pixels = self.values[frame]
        grey = pixels.mean(axis=2, dtype=np.float32) if pixels.ndim == 3 else pixels.astype(np.float32)
        finite = np.isfinite(grey)
        if not finite.all():
            grey[~finite] = np.median(grey[finite])
        return grey.max() - grey if self.higher_is_brighter is False else grey
