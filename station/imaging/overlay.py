"""A radiograph or photograph with its seeds outlined and numbered, for people to look at."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from station.imaging.outlines import centre_of

_FONT = cv2.FONT_HERSHEY_SIMPLEX

# Colours, as blue, green and red.
_OUTLINE = (150, 220, 60)
_FLAGGED = (40, 160, 255)
_PASSED_OVER = (200, 120, 255)
_NUMBER = (120, 245, 255)


@dataclass(frozen=True)
class Mark:
    """One seed to draw. A flagged one needs a second look, and gets another colour."""

    number: int
    outline: np.ndarray
    flagged: bool


def default_window(grey: np.ndarray) -> tuple[float, float]:
    """The values to show as black and as white, so that even a dim sheet uses the whole range."""
    sample = grey[:: 1 + len(grey) // 400, :: 1 + grey.shape[1] // 400]
    low, high = np.percentile(sample, (0.5, 99.99))
    return float(low), float(high if high > low else low + 1)


def windowed(grey: np.ndarray, low: float, high: float) -> np.ndarray:
    """Eight-bit greys, with ``low`` as black and ``high`` as white."""
    return np.clip((grey - np.float32(low)) * np.float32(255 / (high - low)), 0, 255).astype(np.uint8)


def draw(
    image: np.ndarray,
    marks: Sequence[Mark],
    suffix: str,
    longest_side: int | None = None,
    passed_over: Sequence[np.ndarray] = (),
) -> bytes:
    """The encoded picture, ``.png`` or ``.jpg``, at the image's own size unless that exceeds the limit."""
    zoom = min(1.0, longest_side / max(image.shape)) if longest_side else 1.0
    size = [max(1, round(side * zoom)) for side in image.shape[1::-1]]
    shown = image if image.ndim == 3 else windowed(image, *default_window(image))
    shown = cv2.resize(shown, size, interpolation=cv2.INTER_AREA)
    picture = cv2.cvtColor(shown, cv2.COLOR_RGB2BGR if image.ndim == 3 else cv2.COLOR_GRAY2BGR)
    for outline in passed_over:
        cv2.polylines(picture, [np.rint(outline * zoom).astype(np.int32)], True, _PASSED_OVER, 1, cv2.LINE_AA)
    if marks:
        _draw_marks(picture, marks, zoom)
    options = [cv2.IMWRITE_JPEG_QUALITY, 85] if suffix == ".jpg" else []
    _, encoded = cv2.imencode(suffix, picture, options)
    return encoded.tobytes()


def _draw_marks(picture: np.ndarray, marks: Sequence[Mark], zoom: float) -> None:
    """Draw all the outlines, and then the numbers over them in a size that suits the seeds."""
    seed_size = zoom * float(np.median([np.ptp(mark.outline, axis=0).mean() for mark in marks]))
    largest_font = max(0.35, max(picture.shape[:2]) / 900)
    font_scale = float(np.clip(seed_size / 110, 0.35, largest_font))
    stroke = max(1, round(2 * font_scale))
    for mark in marks:
        polygon = np.rint(mark.outline * zoom).astype(np.int32)
        cv2.polylines(picture, [polygon], True, _FLAGGED if mark.flagged else _OUTLINE, stroke, cv2.LINE_AA)
    for mark in marks:
        _draw_number(picture, mark, zoom, font_scale, stroke)


def _draw_number(picture: np.ndarray, mark: Mark, zoom: float, font_scale: float, stroke: int) -> None:
    """Write it just inside the seed's upper edge, where it cannot be taken for a neighbour's, or above a small seed."""
    text = str(mark.number)
    (width, height), _ = cv2.getTextSize(text, _FONT, font_scale, stroke)
    centre_x, _ = centre_of(mark.outline) * zoom
    top = mark.outline[:, 1].min() * zoom
    is_small = np.ptp(mark.outline[:, 1]) * zoom < 2.5 * height
    rightmost = max(2, picture.shape[1] - width - 2)
    x = int(np.clip(centre_x - width / 2, 2, rightmost))
    y = int(max(top - 5, height + 1) if is_small else top + height + 3)
    cv2.rectangle(picture, (x - 3, y - height - 1), (x + width + 3, y + 4), (0, 0, 0), cv2.FILLED)
    cv2.putText(picture, text, (x, y), _FONT, font_scale, _NUMBER, stroke, cv2.LINE_AA)
