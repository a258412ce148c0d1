"""The size of a radiograph's pixel at the seeds, from what the operator knows."""

import math

from calibration.errors import CalibrationError
from calibration.messages import Message

SHELF_MAGNIFICATIONS = (1.0, 1.5, 2.0, 3.0, 4.0, 5.0)
"""The shelves of a Faxitron MX-20."""

_SHORTEST_REFERENCE_PX = 20
_PLAUSIBLE_MM = (0.0005, 2.0)


def from_magnification(detector_pitch_mm: float, magnification: float) -> float:
    """Millimetres per pixel on a shelf that enlarges the seeds by ``magnification``."""
    if not 1 <= magnification <= 50:
        raise CalibrationError(
            Message(
                "A shelf magnifies 1 to 50 times, not {magnification:g}. Check the shelf.", magnification=magnification
            )
        )
    return _plausible(detector_pitch_mm / magnification)


def from_known_length(length_px: float, length_mm: float) -> float:
    """Millimetres per pixel from an object of known length on the same shelf as the seeds."""
    if not length_px >= _SHORTEST_REFERENCE_PX:
        raise CalibrationError(
            Message(
                "The known length covers {length_px:.0f} pixels, too few to measure by. Use one that covers at least "
                "{shortest_reference_px}.",
                length_px=length_px,
                shortest_reference_px=_SHORTEST_REFERENCE_PX,
            )
        )
    return _plausible(length_mm / length_px)


def _plausible(mm_per_pixel: float) -> float:
    low, high = _PLAUSIBLE_MM
    if not (math.isfinite(mm_per_pixel) and low <= mm_per_pixel <= high):
        raise CalibrationError(
            Message(
                "That gives {mm_per_pixel:g} mm per pixel, outside {low:g} to {high:g}. Check that the figures are in "
                "millimetres.",
                mm_per_pixel=mm_per_pixel,
                low=low,
                high=high,
            )
        )
    return mm_per_pixel
