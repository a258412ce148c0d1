"""A yam as circles along a line: diameters at even nodes from the thin end to the tip."""

from dataclasses import dataclass, replace

import numpy as np

NODES = 101
GRID = np.linspace(0, 1, NODES)


@dataclass(frozen=True)
class Yam:
    """A yam as it was measured. Positions are from the thin end, and rise."""

    name: str
    length_mm: float
    weight_g: float | None
    positions_mm: list[float]
    diameters_mm: list[float]

    def outline_readings(self) -> tuple[np.ndarray, np.ndarray]:
        """Positions and diameters, at most three. The fine detail of a long profile is no sign of a stranger."""
        positions = np.array(self.positions_mm)
        if len(positions) > 3:
            positions = np.clip(self.length_mm * np.array([0.2, 0.5, 0.8]), positions[0], positions[-1])
        return positions, np.interp(positions, self.positions_mm, self.diameters_mm)

    def with_diameter(self, position_mm: float, diameter_mm: float | None) -> "Yam":
        """The same yam with one reading set, or with None taken out."""
        readings = dict(zip(self.positions_mm, self.diameters_mm, strict=True))
        readings.pop(position_mm, None)
        if diameter_mm is not None:
            readings[position_mm] = diameter_mm
        positions = sorted(readings)
        return replace(self, positions_mm=positions, diameters_mm=[readings[at] for at in positions])


def interpolation(shares: np.ndarray) -> np.ndarray:
    """The weights on the nodes that give the diameter at each share of the length."""
    return np.maximum(1 - np.abs(np.clip(shares, 0, 1)[..., np.newaxis] - GRID) * (NODES - 1), 0)


def cumulative_cm3(diameters_mm: np.ndarray, length_mm: float | np.ndarray) -> np.ndarray:
    """The volume from the thin end to each node, as a run of cone frusta."""
    a = diameters_mm[..., :-1]
    b = diameters_mm[..., 1:]
    slices = np.pi * (a * a + a * b + b * b) / 12_000 * (np.asarray(length_mm)[..., np.newaxis] / (NODES - 1))
    return np.concatenate([np.zeros((*slices.shape[:-1], 1)), slices.cumsum(axis=-1)], axis=-1)
