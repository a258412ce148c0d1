"""Long, straight steps in an image's brightness, found by a Hough transform of its gradients."""

from dataclasses import dataclass

import cv2
import numpy as np

_DIRECTIONS = 360
_MOST_EDGES = 8
_REACH = 5
"""How many pixels to either side of an edge its step is measured."""
_LEAST_COVER = 0.6
"""The share of an edge's length along which its step must be seen."""


@dataclass(frozen=True, eq=False)
class LongEdge:
    """A straight step from one level to a higher one."""

    ends: np.ndarray
    """Two points, as x and y."""
    normal: np.ndarray
    """The unit vector toward the brighter side."""
    step: float

    def distance_to(self, other: "LongEdge") -> float:
        """How far the other's middle lies on the brighter side."""
        return float((other.ends.mean(axis=0) - self.ends.mean(axis=0)) @ self.normal)

    def faces(self, other: "LongEdge") -> bool:
        """Whether the two could be the sides of one bright strip."""
        is_opposite = self.normal @ other.normal < -np.cos(np.radians(3))
        is_as_high = 0.6 < self.step / other.step < 1 / 0.6
        along = np.array([-self.normal[1], self.normal[0]])
        own = np.sort(self.ends @ along)
        others = np.sort(other.ends @ along)
        overlap = min(own[1], others[1]) - max(own[0], others[0])
        is_beside = overlap > 0.6 * max(np.ptp(own), np.ptp(others))
        return bool(is_opposite and is_as_high and is_beside and self.distance_to(other) > 2 * _REACH)

    def corners_with(self, other: "LongEdge") -> np.ndarray:
        """The strip between the two, as far as either reaches."""
        along = np.array([-self.normal[1], self.normal[0]])
        reach = np.vstack([self.ends, other.ends]) @ along

        def point(edge: LongEdge, position: float) -> np.ndarray:
            start, end = edge.ends
            return np.asarray(start + (end - start) * (position - start @ along) / ((end - start) @ along))

        first = reach.min()
        last = reach.max()
        return np.rint([point(self, first), point(self, last), point(other, last), point(other, first)]).astype(
            np.int32
        )


def long_edges(smooth: np.ndarray, least_step: float, least_length: float) -> list[LongEdge]:
    """The plainest few of an image, the plainest first."""
    gradient = np.stack([cv2.Sobel(smooth, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1))], axis=-1)
    steepness = np.hypot(gradient[..., 0], gradient[..., 1])
    rows, columns = np.nonzero(steepness > least_step / 5)
    points = np.column_stack([columns, rows]).astype(np.float32)
    normals = gradient[rows, columns] / steepness[rows, columns, np.newaxis]

    edges = []
    for _ in range(_MOST_EDGES):
        on_line = _most_voted_line(points, normals, least_votes=least_length)
        if on_line is None:
            break
        edge = _measured(smooth, points[on_line], normals[on_line].mean(axis=0))
        if edge and edge.step >= least_step and np.hypot(*np.ptp(edge.ends, axis=0)) >= least_length:
            edges.append(edge)
        points = points[~on_line]
        normals = normals[~on_line]
    return edges


def _most_voted_line(points: np.ndarray, normals: np.ndarray, least_votes: float) -> np.ndarray | None:
    """Which steep points lie on the line that most of them vote for. Each votes only near its own direction."""
    if len(points) < least_votes:
        return None
    reach = int(np.abs(points).sum(axis=1).max()) + 1
    own = np.rint(np.arctan2(normals[:, 1], normals[:, 0]) * _DIRECTIONS / (2 * np.pi)).astype(int)
    directions = (own[:, np.newaxis] + np.arange(-3, 4)) % _DIRECTIONS
    angles = np.arange(_DIRECTIONS) * 2 * np.pi / _DIRECTIONS
    offsets = points[:, :1] * np.cos(angles)[directions] + points[:, 1:] * np.sin(angles)[directions]
    cells = directions * reach + ((offsets + reach) / 4).astype(int)
    votes = np.bincount(cells.ravel())
    if votes.max() < least_votes:
        return None
    direction, cell = divmod(int(votes.argmax()), reach)
    normal = np.array([np.cos(angles[direction]), np.sin(angles[direction])])
    is_near = np.abs(points @ normal - (4 * cell + 2 - reach)) < 8
    return np.asarray(is_near & (normals @ normal > np.cos(np.radians(12))))


def _measured(smooth: np.ndarray, points: np.ndarray, toward_bright: np.ndarray) -> LongEdge | None:
    """Fit a line to the points, and find the stretch of it that has one even step. None if no stretch has."""
    fitted = cv2.fitLine(points, cv2.DIST_HUBER, 0, 0.01, 0.001).ravel()
    along = fitted[:2]
    normal = np.array([-along[1], along[0]])
    normal *= np.sign(normal @ toward_bright)
    positions = (points - fitted[2:]) @ along
    line = fitted[2:] + np.outer(np.arange(*np.percentile(positions, (0.2, 99.8))), along)
    if len(line) < 2:
        return None

    def levels(offset: float) -> np.ndarray:
        x, y = (line + offset * normal).astype(np.float32).T[:, np.newaxis].copy()
        return cv2.remap(smooth, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]

    steps = levels(_REACH) - levels(-_REACH)
    step = float(np.median(steps))
    if step <= 0 or np.mean(np.abs(steps - step) < 0.4 * step) < _LEAST_COVER:
        return None
    ends = line[[0, -1]]
    is_at_frame = ((ends < 4 * _REACH) | (ends > np.array(smooth.shape[::-1]) - 4 * _REACH)).any(axis=1)
    ends += np.outer([-1, 1] * is_at_frame, along) * 12 * _REACH  # What runs out of the image is taken right out.
    return LongEdge(ends, normal, step)
