"""A gauge's correction, from its readings of reference pins."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.errors import CalibrationError
from calibration.messages import Message

_MOST_ERROR_MM = 2.0
_MOST_SCATTER_MM = 0.15
_MOST_SLOPE_ERROR = 0.05
_LEAST_SPAN_MM = 10


@dataclass(frozen=True)
class Correction:
    """The straight line that takes a gauge's reading to the true size."""

    slope: float = 1.0
    offset_mm: float = 0.0

    def apply(self, reading_mm: float) -> float:
        return round(self.slope * reading_mm + self.offset_mm, 3)


def fit_pins(pins: Sequence[Sequence[float]]) -> Correction:
    """Fit the line by least squares to each pin's true size and reading. Pins close in size give an offset only."""
    if not pins:
        raise CalibrationError(Message("No pin was measured. Measure one, or better a thin and a thick one."))
    true, read = np.array(pins, float).T
    if not np.abs(true - read).max() <= _MOST_ERROR_MM:
        raise CalibrationError(
            Message(
                "A reading is more than {most_error_mm:g} mm from its pin. Check the pin's size, and the gauge's zero "
                "and unit.",
                most_error_mm=_MOST_ERROR_MM,
            )
        )
    slope = float(np.polyfit(read, true, 1)[0]) if np.ptp(true) >= _LEAST_SPAN_MM else 1.0
    offset = float(np.mean(true - slope * read))
    residuals = slope * read + offset - true
    if np.abs(residuals).max() > _MOST_SCATTER_MM or abs(slope - 1) > _MOST_SLOPE_ERROR:
        raise CalibrationError(
            Message("The readings do not lie on a line through the pins. Clean the gauge, and measure again.")
        )
    return Correction(slope, offset)
