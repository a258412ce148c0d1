"""Prepares a radiograph for the seed finder: no banner, no burnt-in text, seeds bright."""

from dataclasses import dataclass

import cv2
import numpy as np

_WORKING_SIDE = 1000
_STEP = 0.012
"""The least difference between a banner and the image beside it, as a share of the range of greys."""


@dataclass(frozen=True)
class Field:
    """The exposed part of an image at working size, scaled to run from about 0 to 1."""

    pixels: np.ndarray
    box: tuple[int, int, int, int]
    """Its left, top, right and bottom in the whole image."""
    dark_seeds: bool
    """The image is a negative, and ``pixels`` has been inverted."""
    grey_step: float
    """One grey level of the image, in the units of ``pixels``."""

    def to_image(self, points: np.ndarray) -> np.ndarray:
        left, top, right, bottom = self.box
        zoom = np.array([right - left, bottom - top]) / self.pixels.shape[::-1]
        return (points + 0.5) * zoom - 0.5 + (left, top)


def exposed_field(grey: np.ndarray) -> Field | None:
    """None for an image that is one flat grey."""
    sample = grey[:: 1 + grey.shape[0] // 700, :: 1 + grey.shape[1] // 700]
    low, high = np.percentile(sample, (0.02, 99.98))
    if high <= low:
        return None
    levels = np.unique(sample)
    unit = np.clip((grey - np.float32(low)) / np.float32(high - low), 0, 1)
    height, width = unit.shape
    left = _banner_depth(unit.T)
    top = _banner_depth(unit)
    right = width - _banner_depth(unit.T[::-1])
    bottom = height - _banner_depth(unit[::-1])
    unit = unit[top:bottom, left:right]
    margin = _margin(unit)
    for strip in (unit[:margin], unit[len(unit) - margin :]):
        _erase_text(strip)

    shrink = min(1.0, _WORKING_SIDE / max(unit.shape))
    size = (max(1, round(unit.shape[1] * shrink)), max(1, round(unit.shape[0] * shrink)))
    pixels = cv2.resize(unit, size, interpolation=cv2.INTER_AREA)
    dark_seeds = _is_negative(pixels)
    step = float(np.diff(levels).min() / (high - low)) if len(levels) > 16 else 0.0
    return Field(1 - pixels if dark_seeds else pixels, (left, top, right, bottom), dark_seeds, step)


def _margin(image: np.ndarray) -> int:
    """How many rows from an edge banners and text are looked for."""
    return min(max(len(image) // 6, 130), len(image) // 3)


def _banner_depth(image: np.ndarray) -> int:
    """How many of the first rows are a flat band that ends in one straight step across the image."""
    if _margin(image) < 5:
        return 0
    band = image[: _margin(image)]
    blocks = cv2.resize(band, (40, len(band)), interpolation=cv2.INTER_AREA)
    steps = blocks[3:] - blocks[:-3]
    across = np.maximum((steps > _STEP).mean(axis=1), (steps < -_STEP).mean(axis=1))
    for row in np.flatnonzero(across >= 0.9)[::-1][:12]:
        # The step must last on both sides: a line of text or a row of seeds is no banner's edge.
        outside, inside = (np.median(part[:, ::4], axis=0) for part in (band[: row + 1], image[row + 3 : row + 40]))
        step = np.median(steps[row])
        if np.median(inside - outside) / step > 0.5 and _is_flat(band[: row + 1, ::4], outside, abs(step)):
            return int(row) + 3
    return 0


def _is_flat(band: np.ndarray, levels: np.ndarray, step: float) -> bool:
    """Whether a band is plain paper, apart from its text."""
    strays = np.median(np.abs(band - levels)), np.percentile(np.abs(np.diff(levels, prepend=levels[0])), 75)
    return bool(max(strays) < 0.1 * step)


def _erase_text(strip: np.ndarray) -> None:
    """Paint out, in place, lines of text: long chains of small marks with thin strokes and uneven widths."""
    if not strip.size:
        return
    blocks = np.array_split(strip[::4], min(16, strip.shape[1]), axis=1)
    levels = np.array([[np.median(block) for block in blocks]], np.float32)
    paper = cv2.resize(levels, strip.shape[::-1])
    ink = (np.abs(strip - paper) > 0.2).astype(np.uint8)
    _, marks, boxes, _ = cv2.connectedComponentsWithStats(ink)
    half_stroke = np.zeros(len(boxes), np.float32)
    inked = ink > 0
    np.maximum.at(half_stroke, marks[inked], cv2.distanceTransform(ink, cv2.DIST_L2, 3)[inked])
    heights = boxes[:, cv2.CC_STAT_HEIGHT]
    is_glyph = (heights >= 6) & (heights <= 60) & (half_stroke <= 1 + 0.17 * heights)
    is_glyph[0] = False
    if is_glyph.sum() < 6:
        return
    size = int(np.median(heights[is_glyph]))
    chained = cv2.dilate(is_glyph[marks].astype(np.uint8), np.ones((1, size), np.uint8))
    _, chains, chain_boxes, _ = cv2.connectedComponentsWithStats(chained)
    chain_of = np.zeros(len(boxes), int)
    chain_of[marks[inked]] = chains[inked]
    for chain in np.flatnonzero(np.bincount(chain_of[is_glyph]) >= 6):
        widths = boxes[is_glyph & (chain_of == chain), cv2.CC_STAT_WIDTH]
        x, y, width, height, _ = chain_boxes[chain]
        if widths.std() > 0.12 * widths.mean() and height < 2.2 * size and width > 4 * height:
            # The short words and signs on the same line go too; a seed that reaches into it stays.
            tops = boxes[:, cv2.CC_STAT_TOP]
            on_line = (tops >= y - size // 2) & (tops + heights <= y + height + size // 2)
            on_line &= half_stroke <= 1 + 0.25 * size
            on_line[0] = False
            rows = slice(max(0, y - size), y + height + size)
            text = cv2.dilate(on_line[marks[rows]].astype(np.uint8), np.ones((5, 5), np.uint8))
            np.copyto(strip[rows], paper[rows], where=text > 0)
            strip[y : y + height, x : x + width] = paper[y : y + height, x : x + width]


def lower_envelope(image: np.ndarray, width: float | None = None) -> np.ndarray:
    """What is left of an image without everything narrower than ``width``: by default, a quarter of it."""
    width = width or max(image.shape) / 4
    step = min(max(width / 30, 1), 8)
    small = cv2.resize(image, [max(2, round(n / step)) for n in image.shape[::-1]], interpolation=cv2.INTER_AREA)
    side = round(width / step) | 1
    padded = cv2.copyMakeBorder(small, side, side, side, side, cv2.BORDER_REPLICATE)
    envelope = cv2.morphologyEx(padded, cv2.MORPH_OPEN, np.ones((side, side), np.uint8))
    envelope = cv2.GaussianBlur(envelope, (0, 0), side / 12)[side:-side, side:-side]
    return cv2.resize(envelope, image.shape[::-1])


def _is_negative(pixels: np.ndarray) -> bool:
    """The right way up, an image's lower envelope is a smooth background that its border rests on."""
    y, x = np.mgrid[-1:1:64j, -1:1:64j].reshape(2, -1)
    border = np.maximum(np.abs(x), np.abs(y)) > 0.95
    terms = np.column_stack([x**i * y**j for i in (0, 1, 2) for j in (0, 1, 2)])

    def misfit(image: np.ndarray) -> float:
        small, envelope = (
            cv2.resize(part, (64, 64), interpolation=cv2.INTER_AREA).ravel() for part in (image, lower_envelope(image))
        )
        roughness = np.abs(envelope - terms @ np.linalg.lstsq(terms, envelope)[0]).mean()
        return float(roughness + np.abs(small - envelope)[border].mean())

    return misfit(1 - pixels) < 0.85 * misfit(pixels)
