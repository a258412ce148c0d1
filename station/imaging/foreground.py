"""What stands out from a photograph's background, before anything is called a seed."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from station.imaging import backdrop
from station.imaging.blobs import disc, outer_contours, solidity
from station.imaging.outlines import centre_of
from station.imaging.ovals import oval_misfit

_LEAST_STRENGTH = 9
"""In grey levels. What departs less from the background is never an object."""
_SOFTEST_EDGE = 0.15
"""The width of an object's edge, over the root of its area. A patch of light or shade has a wider one."""
_LEAST_EDGED = 0.6
_LONGEST_GAP = 0.2
"""The longest stretch of an object's border that may lack an edge, as a share of the picture's side."""
_LONE_SHARE = 0.9
_MOST_BESIDE_LONE = 3


@dataclass(frozen=True)
class Foreground:
    """A photograph at the working size, and how each pixel departs from its background."""

    rgb: np.ndarray
    colour: tuple[float, float, float]
    """The background's, on the whole."""
    background: np.ndarray
    strength: np.ndarray
    """In grey levels, with shadows discounted."""
    slopes: np.ndarray
    edges: np.ndarray

    @classmethod
    def of(cls, rgb: np.ndarray, on_card: np.ndarray) -> "Foreground":
        """Nothing stands out within the mask ``on_card``."""
        cells = backdrop.surface(rgb, on_card)
        red, green, blue = np.median(cells, axis=(0, 1)).tolist()
        smooth = cv2.GaussianBlur(rgb, (0, 0), 0.8)
        slopes = backdrop.steepness(rgb)

        def against(background: np.ndarray, edges: np.ndarray) -> Foreground:
            strength = backdrop.departure(smooth, background).strength * (1 - on_card)
            return cls(rgb, (red, green, blue), background, strength, slopes, edges * (1 - on_card))

        first = against(cv2.resize(cells, rgb.shape[1::-1]), np.zeros_like(on_card))
        mask = first.marked(np.ones_like(on_card))
        bodies = [outline for outline in outer_contours(mask) if first.is_body(outline)]
        bodies = [outline for outline in bodies if share_on(mask, outline) > 0.7]  # A rim is no body.
        edges = backdrop.edges_of(slopes, _usual_edge(slopes, bodies))
        first = replace(first, edges=edges * (1 - on_card))
        if carriers := [outline for outline in bodies if first.is_carrier(outline)]:
            return cls._on_carrier(rgb, on_card, max(carriers, key=cv2.contourArea))
        if 0 < len(bodies) <= _MOST_BESIDE_LONE and max(map(cv2.contourArea, bodies)) > _LONE_SHARE * mask.sum():
            return first  # One seed, and nothing to explain.

        above_floor = (first.strength > first.floor).astype(np.uint8)
        objects = on_card | first.edged(mask) | first.edged(above_floor)
        within = [outline for outline in bodies if not touches_frame(outline, rgb.shape)]
        objects |= first.edged(cv2.fillPoly(np.zeros_like(on_card), within, 1), least_share=0)
        is_plain = cv2.absdiff(smooth, cv2.convertScaleAbs(first.background)).max(axis=2) <= first.floor
        return against(backdrop.followed(smooth, edges, is_plain, objects), edges)

    @classmethod
    def _on_carrier(cls, rgb: np.ndarray, on_card: np.ndarray, carrier: np.ndarray) -> "Foreground":
        """With the table round a sheet or a plate painted over in the sheet's own colour."""
        inside = cv2.erode(cv2.fillPoly(np.zeros_like(on_card), [cv2.convexHull(carrier)], 1), disc(5))
        painted = rgb.copy()
        painted[inside == 0] = np.median(rgb[inside > 0][::7], axis=0)
        return cls.of(painted, on_card | (1 - inside))

    def is_carrier(self, outline: np.ndarray) -> bool:
        """Whether a body is a sheet or a plate: large, square or round, plain, and with things lying on it."""
        area = cv2.contourArea(outline)
        width, height = cv2.minAreaRect(outline)[1]
        is_round = area > 0.93 * np.pi * cv2.minEnclosingCircle(outline)[1] ** 2
        if area < 0.2 * self.edges.size or not (is_round or area > 0.9 * width * height):
            return False
        within = enlarged(outline[:, 0], 0.93)
        things = outer_contours(self.edges & cv2.fillPoly(np.zeros_like(self.edges), [within], 1))
        seed_like = [thing for thing in things if cv2.contourArea(thing) > 100 and oval_misfit(thing) < 0.08]
        return len(seed_like) >= 5 and share_on(self.edges, within) < 0.4

    def edged(self, mask: np.ndarray, least_share: float = _LEAST_EDGED) -> np.ndarray:
        """Those connected parts of a mask whose border runs mostly along edges, and nowhere far without one.

        A patch of glare with seeds along one side has many edges, but also a long gap.
        """
        count, components = cv2.connectedComponents(mask)
        labels = np.asarray(components, np.int32)
        is_border = (mask > 0) & (cv2.erode(mask, disc(1)) == 0)
        is_gap = is_border & (cv2.dilate(self.edges, disc(2)) == 0)
        border_px = np.bincount(labels[is_border], minlength=count)
        is_edged = border_px - np.bincount(labels[is_gap], minlength=count) >= least_share * border_px
        is_edged[0] = False

        _, gaps, boxes, _ = cv2.connectedComponentsWithStats(is_gap.astype(np.uint8))
        is_long = np.hypot(boxes[:, cv2.CC_STAT_WIDTH], boxes[:, cv2.CC_STAT_HEIGHT]) > _LONGEST_GAP * mask.size**0.5
        is_edged[labels[is_gap][is_long[np.asarray(gaps, np.int32)[is_gap]]]] = False
        return is_edged.astype(np.uint8)[labels]

    @cached_property
    def floor(self) -> float:
        """The strength that the background's own grain stays below."""
        return max(_LEAST_STRENGTH, 4 * float(np.percentile(self.strength[::3, ::3], 25)))

    def marked(self, allowed: np.ndarray) -> np.ndarray:
        """The mask of what stands out about as much as most objects within the mask ``allowed`` do."""
        floor = self.floor
        mask = (self.strength > floor).astype(np.uint8)
        for _ in range(2):  # The second round sets the threshold without the shadows that the first let in.
            levels = self.strength[cv2.erode(mask & allowed, disc(2)) > 0]
            if not levels.size:
                return np.zeros_like(mask)
            mask = (self.strength > max(floor, 0.3 * np.percentile(levels, 70))).astype(np.uint8)
        return mask

    def is_body(self, outline: np.ndarray) -> bool:
        """Whether an outline is compact, and has an object's edge."""
        return cv2.contourArea(outline) > 30 and solidity(outline) > 0.85 and self.has_edge(outline)

    def has_edge(self, outline: np.ndarray) -> bool:
        """Whether the colour changes at the outline abruptly, for the size of what it encloses."""
        points = outline.reshape(-1, 2)
        left, top = np.maximum(points.min(axis=0) - 3, 0)
        right, bottom = points.max(axis=0) + 4
        window = np.s_[top:bottom, left:right]
        polygon = points - (left, top)
        blank = np.zeros(self.strength[window].shape, np.uint8)
        inside = cv2.fillPoly(blank.copy(), [polygon], 1) > 0
        on_outline = cv2.polylines(blank, [polygon], True, 1) > 0

        differences = np.abs(self.rgb[window][inside] - self.background[window][inside]).max(axis=1)
        steepest_nearby = cv2.dilate(self.slopes[window], np.ones((5, 5), np.uint8))
        edge_px = np.median(differences) / (np.median(steepest_nearby[on_outline]) + 1e-6)
        return bool(edge_px < 4.5 + _SOFTEST_EDGE * np.sqrt(inside.sum()))


def _usual_edge(slopes: np.ndarray, bodies: list[np.ndarray]) -> float:
    """How steep the edges of these bodies are, where specks count for little."""
    if not bodies:
        return 0
    steepest = [np.percentile(slopes[outline[:, 0, 1], outline[:, 0, 0]], 75) for outline in bodies]
    return float(np.average(steepest, weights=[cv2.contourArea(outline) ** 0.5 for outline in bodies]))


def touches_frame(outline: np.ndarray, shape: tuple[int, ...], reach: float = 2) -> bool:
    points = outline.reshape(-1, 2)
    gaps = np.minimum(points.min(axis=0), np.array(shape[1::-1]) - 1 - points.max(axis=0))
    return bool(gaps.min() < reach)


def share_on(mask: np.ndarray, outline: np.ndarray) -> float:
    """The share of an outline's inside that the mask covers."""
    left, top, width, height = cv2.boundingRect(outline)
    window = mask[top : top + height, left : left + width]
    inside = cv2.fillPoly(np.zeros_like(window), [outline.reshape(-1, 2) - (left, top)], 1)
    return float(cv2.mean(window, inside)[0])


def enlarged(outline: np.ndarray, factor: float) -> np.ndarray:
    centre = centre_of(outline)
    return np.maximum(centre + factor * (outline - centre), 0).astype(np.int32)
