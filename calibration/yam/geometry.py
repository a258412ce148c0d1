"""A yam as circles along a line: diameters at even nodes from the thin end to the tip."""

from dataclasses import dataclass

import numpy as np

NODES = 101
GRID = np.linspace(0, 1, NODES)


@dataclass(frozen=True)
class Yam:
    name: str
    length_mm: float
    weight_g: float | None
    positions_mm: list[float]
    diameters_mm: list[float]


def interpolation(shares: np.ndarray) -> np.ndarray:
    """The weights on the nodes that give the diameter at each share of the length."""
    return np.maximum(1 - np.abs(np.clip(shares, 0, 1)[..., np.newaxis] - GRID) * (NODES - 1), 0)


def cumulative_cm3(diameters_mm: np.ndarray, length_mm: float | np.ndarray) -> np.ndarray:
    """The volume from the thin end to each node, as a run of cone frusta."""
    a, b = diameters_mm[..., :-1], diameters_mm[..., 1:]
    slices = np.pi * (a * a + a * b + b * b) / 12_000 * (np.asarray(length_mm)[..., np.newaxis] / (NODES - 1))
    return np.concatenate([np.zeros((*slices.shape[:-1], 1)), slices.cumsum(axis=-1)], axis=-1)
