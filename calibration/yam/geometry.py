"""A yam as circles along a line: diameters at even nodes from the thin end to the tip."""

from dataclasses import dataclass, replace

import numpy as np

NODES = 101
GRID = np.linspace(0, 1, NODES)
"""Each node's share of the length."""
THINNEST_MM = 0.5
"""The floor under a predicted diameter."""
_OUTLINE_SHARES = (0.2, 0.5, 0.8)
_MM3_PER_CM3 = 1000


@dataclass(frozen=True)
class Yam:
    """A yam as it was measured. Positions are from the thin end, and rise."""

    name: str
    length_mm: float
    weight_g: float | None
    positions_mm: list[float]
    diameters_mm: list[float]

    def outline_readings(self) -> tuple[np.ndarray, np.ndarray]:
        """At most three positions and their diameters, by which to judge whether the yam is a usual one.

        A long profile is thinned out, since its fine detail says nothing of that.
        """
        positions = np.array(self.positions_mm)
        if len(positions) > len(_OUTLINE_SHARES):
            positions = np.clip(self.length_mm * np.array(_OUTLINE_SHARES), positions[0], positions[-1])
        return positions, np.interp(positions, self.positions_mm, self.diameters_mm)

    def with_diameter(self, position_mm: float, diameter_mm: float | None) -> "Yam":
        """The same yam with one reading set. A diameter of None takes the reading out."""
        readings = dict(zip(self.positions_mm, self.diameters_mm, strict=True))
        readings.pop(position_mm, None)
        if diameter_mm is not None:
            readings[position_mm] = diameter_mm
        positions = sorted(readings)
        return replace(self, positions_mm=positions, diameters_mm=[readings[at] for at in positions])


def interpolation(shares: np.ndarray) -> np.ndarray:
    """The weights on the nodes that interpolate linearly at each share of the length."""
    nodes_away = np.abs(np.clip(shares, 0, 1)[..., np.newaxis] - GRID) * (NODES - 1)
    return np.maximum(1 - nodes_away, 0)


def cumulative_cm3(diameters_mm: np.ndarray, length_mm: float | np.ndarray) -> np.ndarray:
    """The volume from the thin end to each node, as a run of cone frusta of π h (a² + ab + b²) / 12 each."""
    a = diameters_mm[..., :-1]
    b = diameters_mm[..., 1:]
    height_mm = np.asarray(length_mm)[..., np.newaxis] / (NODES - 1)
    frusta_cm3 = np.pi * (a * a + a * b + b * b) / (12 * _MM3_PER_CM3) * height_mm
    at_thin_end = np.zeros((*frusta_cm3.shape[:-1], 1))
    return np.concatenate([at_thin_end, frusta_cm3.cumsum(axis=-1)], axis=-1)
