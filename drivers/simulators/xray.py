"""A simulated X-ray unit: draws a sheet of grass seeds and exports it as DICOM, marked as simulated."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from drivers.xray.radiograph import SIMULATED_MARK

Interior = Literal["full", "partially full", "damaged", "empty"]

# In pixels.
_SEED_REACH = 70
_PITCH_X = 110
_PITCH_Y = 170
_MARGIN = 40
_BANNER = 60

# In grey levels.
_BACKGROUND = 2000
_TISSUE = 8000
_NOISE = 90
_FULL_SCALE = 2**14 - 1


@dataclass(frozen=True)
class SimulatedSheet:
    """A drawn radiograph, and where its seeds are."""

    pixels: np.ndarray
    centres: np.ndarray
    """Each seed's x and y, row by row."""


def draw_sheet(
    interiors: Sequence[Interior], rng: np.random.Generator, *, columns: int = 10, coat: float = 0.2
) -> SimulatedSheet:
    """Seeds in wandering rows on an uneven background. ``coat`` is an empty seed's share of full contrast."""
    rows = math.ceil(len(interiors) / columns)
    height = _BANNER + rows * _PITCH_Y + 2 * _MARGIN
    width = columns * _PITCH_X + 2 * _MARGIN
    row, column = np.divmod(np.arange(len(interiors)), columns)
    centres = np.column_stack([(column + 0.5) * _PITCH_X, _BANNER + (row + 0.5) * _PITCH_Y]) + _MARGIN
    centres = np.rint(centres + rng.uniform(-14, 14, centres.shape)).astype(int)

    thickness = np.zeros((height, width), np.float32)
    for (x, y), interior in zip(centres, interiors, strict=True):
        window = thickness[y - _SEED_REACH : y + _SEED_REACH, x - _SEED_REACH : x + _SEED_REACH]
        window += _seed(interior, coat, rng)
    unevenness = cv2.resize(rng.normal(0, 150, (3, 4)), (width, height), interpolation=cv2.INTER_CUBIC)
    image = _BACKGROUND + unevenness + _TISSUE * cv2.GaussianBlur(thickness, (0, 0), 1.1)
    image += rng.normal(0, _NOISE, image.shape)

    text = np.zeros((_BANNER, width), np.uint8)
    cv2.putText(text, "SIMULATED - NOT A RADIOGRAPH", (20, 40), cv2.FONT_HERSHEY_SIMPLEX, 0.9, 255, 2)
    image[:_BANNER] = text * (_TISSUE / 255)
    return SimulatedSheet(np.clip(image, 0, _FULL_SCALE).astype(np.uint16), centres)


def _seed(interior: Interior, coat: float, rng: np.random.Generator) -> np.ndarray:
    """One seed's thickness, as a share of full contrast: a husk around a kernel that fits its interior."""
    y, x = np.mgrid[-_SEED_REACH:_SEED_REACH, -_SEED_REACH:_SEED_REACH]
    angle = rng.normal(0, 0.14)
    size = rng.uniform(0.9, 1.08)
    along = (y * np.cos(angle) + x * np.sin(angle)) / (60 * size)
    across = (x * np.cos(angle) - y * np.sin(angle)) / (27 * size * (1 + 0.12 * along))
    radius = np.hypot(along, across)
    husk = coat * np.where(radius > 0.88, 1, 0.45) * (radius < 1)

    length, breadth, centre = (0.5, 0.66, 0.26) if interior == "partially full" else (0.8, 0.8, 0.03)
    kernel = np.clip(1 - ((along - centre) / length) ** 2 - (across / breadth) ** 2, 0, 1) ** 0.4
    kernel *= 1 - 0.2 * np.exp(-(((along - 0.5) / 0.2) ** 2) - (across / 0.3) ** 2)  # The embryo.
    if interior == "damaged":
        crack = along - rng.uniform(-0.3, 0.3) - rng.uniform(-0.3, 0.3) * across + 0.04 * np.sin(9 * across)
        cavity = np.hypot(along - rng.uniform(-0.4, 0.4), 0.5 * across - rng.uniform(-0.15, 0.15))
        left_by_crack = 1 - 0.85 * np.exp(-((crack / 0.05) ** 2))
        left_by_cavity = np.where(cavity < 0.17, 0.25, 1)
        kernel *= left_by_crack * left_by_cavity
    strength = {"full": 0.9, "partially full": 0.6, "damaged": 0.8, "empty": 0}[interior]
    return husk + strength * rng.uniform(0.9, 1.1) * kernel


def export_dicom(pixels: np.ndarray) -> bytes:
    """A 14-bit secondary capture from a 0.1 mm detector with the seeds on the 2× shelf."""
    import pydicom

    dataset = pydicom.Dataset()
    dataset.SOPClassUID = pydicom.uid.SecondaryCaptureImageStorage
    dataset.Modality = "DX"
    dataset.ImageComments = SIMULATED_MARK
    dataset.ImagerPixelSpacing = [0.1, 0.1]
    dataset.EstimatedRadiographicMagnificationFactor = 2
    dataset.set_pixel_data(pixels, "MONOCHROME2", bits_stored=14)
    output = io.BytesIO()
    dataset.save_as(output, enforce_file_format=True)
    return output.getvalue()
