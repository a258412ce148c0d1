"""Whether a tray can be counted at all. One that is too crowded or glaring gets no count, in place of a wrong one."""

from enum import StrEnum

import cv2
import numpy as np

from station.core.language import phrase
from station.imaging import ovals
from station.imaging.blobs import Size, disc, solidity
from station.imaging.clumps import Parts
from station.imaging.foreground import Foreground
from station.imaging.outlines import centre_of

_MOST_GUESSED = 0.28
"""The share of a tray's seeds that may lie where nothing shows their borders."""
_MOST_MISSHAPEN = 0.22
"""The share of the seeds' area that may be heaps, or parts of clumps that are no seed's shape."""
_MOST_IN_DOUBT = 0.33
"""The two together, with the parts that have room for two seeds."""
_MOST_STACKED = 0.028
"""The share of a crowd's objects that may be one seed lying on another. Each stands for about two that go uncounted."""
_LEAST_IN_CROWD = 6
"""Less than so many seeds' room is no crowd. The analyst can see and correct it."""
_HEAP_NOTCHES = 14
_BURNT_OUT = 250
_MOST_WASHED = 0.7
"""The share of the way to pale seeds' own lightness that glare may raise the background."""
_LEAST_RISE = 20
"""In grey levels."""


class Uncountable(StrEnum):
    """Why a tray gets no count, with what to do about it."""

    CROWDED = phrase("The seeds are too crowded to count. Spread them out, or put fewer on the tray.")
    GLARE = phrase("Glare would hide seeds on this tray. Shade it, or move the lamp.")


def why_uncountable(
    foreground: Foreground, mask: np.ndarray, outlines: list[np.ndarray], parts: Parts
) -> Uncountable | None:
    """``outlines`` are of the objects that were counted, and ``mask`` is what they were parted from."""
    if len(outlines) >= 3 and _is_glaring(foreground, outlines, parts.size):
        return Uncountable.GLARE
    if outlines and _is_crowded(mask, outlines, parts):
        return Uncountable.CROWDED
    return None


def hides_in_glare(foreground: Foreground, fixtures: np.ndarray) -> bool:
    """Whether much of what was taken for cards and packets is a burnt-out patch, which fades out as no card does."""
    burnt = (_lightness(foreground) >= _BURNT_OUT).astype(np.uint8) & fixtures
    if np.count_nonzero(burnt) <= max(0.3 * np.count_nonzero(fixtures), 0.02 * burnt.size):
        return False
    border = cv2.dilate(burnt, disc(1)) > burnt
    return bool(np.mean(cv2.dilate(foreground.edges, disc(2))[border] == 0) > 0.25)


def _lightness(foreground: Foreground) -> np.ndarray:
    """Each pixel's darkest channel, which is high only where the pixel is pale."""
    darkest: np.ndarray = np.minimum.reduce(cv2.split(foreground.rgb))
    return darkest


def _is_crowded(mask: np.ndarray, outlines: list[np.ndarray], parts: Parts) -> bool:
    if parts.guessed > max(_MOST_GUESSED * len(outlines), _LEAST_IN_CROWD):
        return True
    areas = np.array([cv2.contourArea(outline) for outline in outlines])
    is_heap = np.array([_is_heap(outline, mask.size) for outline in outlines])
    if areas[is_heap].sum() > _MOST_MISSHAPEN * areas.sum():
        return True

    # A seed that touches no other may have any shape.
    _, labels = cv2.connectedComponents(cv2.fillPoly(mask.copy(), outlines, 1))
    clumps = np.array([labels[outline[0, 1], outline[0, 0]] for outline in outlines])
    is_in_clump = np.bincount(clumps)[clumps] > 1
    is_misshapen = np.array([ovals.oval_misfit(outline) > 0.13 or solidity(outline) < 0.85 for outline in outlines])
    doubtful = areas[is_in_clump & is_misshapen].sum()
    if doubtful > max(_MOST_MISSHAPEN * areas.sum(), _LEAST_IN_CROWD * np.median(areas)):
        return True

    # One seed on another is no oval, and larger than the rest. In a crowd, a few of them stop the count.
    is_oval = np.array([ovals.is_oval(outline) for outline in outlines])
    relative_areas = areas / np.median(areas)
    stacked = np.count_nonzero(~is_oval & (relative_areas > 1.5) & (relative_areas < 3))
    if is_in_clump.mean() > 0.4 and stacked > max(_MOST_STACKED * len(outlines), 2):
        return True

    # Where seeds lie on each other, each sign may be slight, but they add up.
    is_double = ~is_oval & (relative_areas > 1.45)
    in_doubt = parts.guessed + areas[is_in_clump & (is_misshapen | is_double)].sum() / areas.mean()
    return bool(in_doubt > max(_MOST_IN_DOUBT * len(outlines), 2 * _LEAST_IN_CROWD))


def _is_heap(outline: np.ndarray, picture_area: int) -> bool:
    """Whether an outline is scalloped all round by the seeds that stick out of it."""
    size = np.sqrt(cv2.contourArea(outline))
    if size < 0.1 * np.sqrt(picture_area):
        return False
    corners = cv2.approxPolyDP(outline, max(0.012 * size, 2), True)[:, 0] @ (1, 1j)
    sides = np.roll(corners, -1) - corners
    turns = np.angle(sides / np.roll(sides, 1))
    return bool(np.count_nonzero(turns * np.sign(turns.sum()) < -0.6) >= _HEAP_NOTCHES)


def _is_glaring(foreground: Foreground, outlines: list[np.ndarray], size: Size) -> bool:
    """Whether, among the seeds, a patch of light without an edge is burnt out or nearly as pale as they are."""
    lightness = _lightness(foreground)
    reach = 2 * round(1.5 * size.half_width) + 1
    square = np.ones((reach, reach), np.uint8)
    usual = min(foreground.colour)
    x, y = np.array([centre_of(outline) for outline in outlines], int).T
    of_seeds = cv2.blur(lightness, (5, 5))[y, x]
    are_pale = np.median(of_seeds) > usual

    if are_pale:
        light = cv2.morphologyEx(lightness, cv2.MORPH_OPEN, square)
        limit = usual + max(_MOST_WASHED * (np.median(of_seeds) - usual), _LEAST_RISE)
    else:
        light = cv2.morphologyEx(lightness, cv2.MORPH_CLOSE, square)
        limit = _BURNT_OUT
    washed = (light >= limit).astype(np.uint8)
    among_seeds = cv2.fillPoly(np.zeros_like(washed), [ovals.hull_of(outlines)], 1)
    washed[cv2.dilate(among_seeds, square) == 0] = 0
    if np.count_nonzero(washed) < 2 * size.area:
        return False

    near = cv2.dilate(washed, square)
    if are_pale:  # A heap of them, or a white card, ends abruptly.
        around = lightness[(near > washed) & (foreground.edges == 0)]
        return bool(around.size and np.percentile(around, 25) > usual + 0.3 * (limit - usual))
    # Dark seeds show well on a burnt-out background, unless the light lies on them too.
    is_near = near[y, x] > 0
    if not is_near.any() or is_near.all():
        return False
    return bool(np.percentile(of_seeds[is_near], 75) > np.percentile(of_seeds[~is_near], 75) + 2 * _LEAST_RISE)
