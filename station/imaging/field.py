"""Prepares a radiograph for the seed finder: no banner, no burnt-in text, seeds bright."""

from dataclasses import dataclass

import cv2
import numpy as np

_WORKING_SIDE = 1000
_STEP = 0.012
"""The least difference between a banner and the image beside it, as a share of the range of greys."""
_STEP_ROWS = 3
"""The rows over which a banner's edge is measured."""
_LEAST_GLYPHS = 6
"""In a line of text."""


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
        """Points of ``pixels``, in the whole image's coordinates."""
        left, top, right, bottom = self.box
        zoom = np.array([right - left, bottom - top]) / self.pixels.shape[::-1]
        return (points + 0.5) * zoom - 0.5 + (left, top)


def exposed_field(grey: np.ndarray) -> Field | None:
    """The part of a radiograph that the seed finder works on. None for an image that is one flat grey."""
    sample = grey[:: 1 + grey.shape[0] // 700, :: 1 + grey.shape[1] // 700]
    low, high = np.percentile(sample, (0.02, 99.98))
    if high <= low:
        return None
    scaled = np.clip((grey - np.float32(low)) / np.float32(high - low), 0, 1)

    height, width = scaled.shape
    left = _banner_depth(scaled.T)
    top = _banner_depth(scaled)
    right = width - _banner_depth(scaled.T[::-1])
    bottom = height - _banner_depth(scaled[::-1])
    exposed = scaled[top:bottom, left:right]
    margin = _margin(exposed)
    _erase_text(exposed[:margin])
    _erase_text(exposed[len(exposed) - margin :])

    shrink = min(1.0, _WORKING_SIDE / max(exposed.shape))
    size = [max(1, round(side * shrink)) for side in exposed.shape[::-1]]
    pixels = cv2.resize(exposed, size, interpolation=cv2.INTER_AREA)
    dark_seeds = _is_negative(pixels)
    if dark_seeds:
        pixels = 1 - pixels

    levels = np.unique(sample)
    grey_step = float(np.diff(levels).min() / (high - low)) if len(levels) > 16 else 0.0
    return Field(pixels=pixels, box=(left, top, right, bottom), dark_seeds=dark_seeds, grey_step=grey_step)


def _margin(image: np.ndarray) -> int:
    """How many rows from an edge banners and text are looked for."""
    return min(max(len(image) // 6, 130), len(image) // 3)


def _banner_depth(image: np.ndarray) -> int:
    """How many of the first rows are a flat band that ends in one straight step across the image."""
    if _margin(image) < 5:
        return 0
    band = image[: _margin(image)]
    blocks = cv2.resize(band, (40, len(band)), interpolation=cv2.INTER_AREA)
    steps = blocks[_STEP_ROWS:] - blocks[:-_STEP_ROWS]
    share_stepping = np.maximum((steps > _STEP).mean(axis=1), (steps < -_STEP).mean(axis=1))
    innermost_first = np.flatnonzero(share_stepping >= 0.9)[::-1]
    for row in innermost_first[:12]:
        # The step must last on both sides: a line of text or a row of seeds is no banner's edge.
        banner = band[: row + 1, ::4]
        outside = np.median(banner, axis=0)
        inside = np.median(image[row + _STEP_ROWS : row + 40, ::4], axis=0)
        step = np.median(steps[row])
        lasts = np.median(inside - outside) / step > 0.5
        if lasts and _is_flat(banner, outside, abs(step)):
            return int(row) + _STEP_ROWS
    return 0


def _is_flat(band: np.ndarray, levels: np.ndarray, step: float) -> bool:
    """Whether a band is plain paper, apart from its text."""
    within_columns = np.median(np.abs(band - levels))
    between_columns = np.percentile(np.abs(np.diff(levels, prepend=levels[0])), 75)
    return bool(max(within_columns, between_columns) < 0.1 * step)


class _InkMarks:
    """The connected marks on a strip of image, which may be letters. Mark 0 is the paper."""

    def __init__(self, ink: np.ndarray) -> None:
        self._inked = ink > 0
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(ink)
        self.labels = np.asarray(labels, np.int32)
        self.tops = boxes[:, cv2.CC_STAT_TOP]
        self.widths = boxes[:, cv2.CC_STAT_WIDTH]
        self.heights = boxes[:, cv2.CC_STAT_HEIGHT]
        depth = cv2.distanceTransform(ink, cv2.DIST_L2, 3)
        self.half_strokes = np.zeros(len(boxes), np.float32)
        np.maximum.at(self.half_strokes, self.labels[self._inked], depth[self._inked])

    def glyphs(self) -> np.ndarray:
        """Which marks have a letter's height and thin strokes."""
        is_glyph = (self.heights >= 6) & (self.heights <= 60) & (self.half_strokes <= 1 + 0.17 * self.heights)
        is_glyph[0] = False
        return is_glyph

    def text_lines(self, is_glyph: np.ndarray, text_height: int) -> list[np.ndarray]:
        """The left, top, width and height of each long, low chain of glyphs whose widths are uneven."""
        chained = cv2.dilate(is_glyph[self.labels].astype(np.uint8), np.ones((1, text_height), np.uint8))
        _, chains, chain_boxes, _ = cv2.connectedComponentsWithStats(chained)
        chain_of_mark = np.zeros(len(is_glyph), int)
        chain_of_mark[self.labels[self._inked]] = chains[self._inked]
        lines = []
        for chain in np.flatnonzero(np.bincount(chain_of_mark[is_glyph]) >= _LEAST_GLYPHS):
            glyph_widths = self.widths[is_glyph & (chain_of_mark == chain)]
            is_uneven = glyph_widths.std() > 0.12 * glyph_widths.mean()
            _, _, width, height, _ = chain_boxes[chain]
            if is_uneven and height < 2.2 * text_height and width > 4 * height:
                lines.append(chain_boxes[chain, :4])
        return lines

    def on_line(self, top: int, bottom: int, text_height: int) -> np.ndarray:
        """Which thin marks lie on a line of text, short words and signs too. A seed that reaches into it does not."""
        slack = text_height // 2
        on_line = (self.tops >= top - slack) & (self.tops + self.heights <= bottom + slack)
        on_line &= self.half_strokes <= 1 + 0.25 * text_height
        on_line[0] = False
        return on_line


def _erase_text(strip: np.ndarray) -> None:
    """Paint out, in place, lines of text: long chains of small marks with thin strokes and uneven widths."""
    if not strip.size:
        return
    blocks = np.array_split(strip[::4], min(16, strip.shape[1]), axis=1)
    levels = np.array([[np.median(block) for block in blocks]], np.float32)
    paper = cv2.resize(levels, strip.shape[::-1])
    marks = _InkMarks((np.abs(strip - paper) > 0.2).astype(np.uint8))
    is_glyph = marks.glyphs()
    if is_glyph.sum() < _LEAST_GLYPHS:
        return
    text_height = int(np.median(marks.heights[is_glyph]))
    for left, top, width, height in marks.text_lines(is_glyph, text_height):
        on_line = marks.on_line(top, top + height, text_height)
        rows = slice(max(0, top - text_height), top + height + text_height)
        text = cv2.dilate(on_line[marks.labels[rows]].astype(np.uint8), np.ones((5, 5), np.uint8))
        np.copyto(strip[rows], paper[rows], where=text > 0)
        line = np.s_[top : top + height, left : left + width]
        strip[line] = paper[line]


def lower_envelope(image: np.ndarray, width: float | None = None) -> np.ndarray:
    """What is left of an image without everything narrower than ``width``: by default, a quarter of it.

    This is a smoothed morphological opening, made on a smaller copy for speed.
    """
    width = width or max(image.shape) / 4
    step = min(max(width / 30, 1), 8)
    small_size = [max(2, round(length / step)) for length in image.shape[::-1]]
    small = cv2.resize(image, small_size, interpolation=cv2.INTER_AREA)
    side = round(width / step) | 1
    padded = cv2.copyMakeBorder(small, side, side, side, side, cv2.BORDER_REPLICATE)
    envelope = cv2.morphologyEx(padded, cv2.MORPH_OPEN, np.ones((side, side), np.uint8))
    envelope = cv2.GaussianBlur(envelope, (0, 0), side / 12)[side:-side, side:-side]
    return cv2.resize(envelope, image.shape[::-1])


def _is_negative(pixels: np.ndarray) -> bool:
    """Whether the seeds are dark. When they are bright, the lower envelope is smooth and the border rests on it."""
    y, x = np.mgrid[-1:1:64j, -1:1:64j].reshape(2, -1)
    border = np.maximum(np.abs(x), np.abs(y)) > 0.95
    terms = np.column_stack([x**i * y**j for i in (0, 1, 2) for j in (0, 1, 2)])

    def misfit(image: np.ndarray) -> float:
        small = cv2.resize(image, (64, 64), interpolation=cv2.INTER_AREA).ravel()
        envelope = cv2.resize(lower_envelope(image), (64, 64), interpolation=cv2.INTER_AREA).ravel()
        smooth = terms @ np.linalg.lstsq(terms, envelope)[0]
        roughness = np.abs(envelope - smooth).mean()
        gap_at_border = np.abs(small - envelope)[border].mean()
        return float(roughness + gap_at_border)

    return misfit(1 - pixels) < 0.85 * misfit(pixels)
