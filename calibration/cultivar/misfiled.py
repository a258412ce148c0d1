"""Finds reference seeds that look like another cultivar than the one that they are filed under.

Left in, they would teach the model that such seeds are its own mistakes, and a lot's off-types would be excused.
"""

from dataclasses import dataclass

import numpy as np

from calibration.cultivar import folds, learners
from calibration.cultivar.rules import class_means, squared_distances

_SHRINKAGES = (1, 0.9, 0.7, 0.5)
"""Of the covariance in each round. It starts as a diagonal, which misfiled seeds cannot bend to excuse themselves."""
_DOUBTFUL_SDS = 3
_SURE_SDS = 5
_SURE_WAY = 0.7
_LEAST_LEFT = 5


@dataclass(frozen=True)
class Likeness:
    """For each reference seed, the other cultivar that it is most like, and how far it lies toward that one."""

    other: np.ndarray
    way: np.ndarray
    """0 at its own cultivar's mean, and 1 at the other's."""
    sds: np.ndarray
    """The same, in SDs of its own cultivar's seeds."""
    is_misfiled: np.ndarray
    """Whether it is among the other's seeds, and far beyond any of its own."""

    @property
    def is_doubtful(self) -> np.ndarray:
        return self.is_misfiled | ((self.way > 0.75) & (self.sds > _DOUBTFUL_SDS))


def likeness(features: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> Likeness:
    """Judge each seed by the others. Each round leaves out those that the last found nearer another cultivar."""
    held_out = folds.held_out(labels, np.full(len(labels), folds.NO_GROUP), 5, rng)
    is_trusted = np.ones(len(labels), bool)
    for shrinkage in _SHRINKAGES:
        other, way, gap = _toward_nearest_other(features, labels, held_out, is_trusted, shrinkage)
        is_trusted = _sparing(way < 0.45, labels)

    offsets = way * gap
    sds = np.zeros(len(labels))
    is_apart = np.zeros(len(labels), bool)
    for label in np.unique(labels):
        is_own = labels == label
        spread = np.sqrt(np.mean(offsets[is_own & _sparing(way < _SURE_WAY, labels)] ** 2))
        sds[is_own] = offsets[is_own] / max(spread, 1)
        # Where a cultivar shades into another by degrees, its farthest seeds are its own.
        between = np.count_nonzero(is_own & (way > 0.45) & (way < _SURE_WAY))
        is_apart[is_own] = between < np.count_nonzero(is_own & (way >= _SURE_WAY)) / 2
    is_misfiled = ~_sparing(~(is_apart & (way >= _SURE_WAY) & (sds > _SURE_SDS)), labels)
    return Likeness(other=other, way=way, sds=sds, is_misfiled=is_misfiled)


def _sparing(is_kept: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mask, with all of any cultivar that would keep too few seeds, or less than half."""
    kept = np.bincount(labels, is_kept)
    return is_kept | (kept < np.maximum(_LEAST_LEFT, np.bincount(labels) / 2))[labels]


def _toward_nearest_other(
    features: np.ndarray, labels: np.ndarray, held_out: list[np.ndarray], is_trusted: np.ndarray, shrinkage: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each seed: the nearest other cultivar, its share of the way there, and the length of that way."""
    other = np.zeros(len(labels), int)
    way = np.zeros(len(labels))
    gap = np.zeros(len(labels))
    for held in held_out:
        taught = ~held & is_trusted
        if len(np.unique(labels[taught])) <= labels.max():
            taught = ~held
        whitening = learners.within_class_whitening(features[taught], labels[taught], shrinkage, disturbance_weight=1)
        centres = class_means(features[taught, 0], labels[taught]) @ whitening
        x = features[held, 0] @ whitening
        distances = squared_distances(x, centres)
        distances[np.arange(len(x)), labels[held]] = np.inf
        other[held] = distances.argmin(axis=1)
        own_centres = centres[labels[held]]
        axes = centres[other[held]] - own_centres
        gap[held] = np.linalg.norm(axes, axis=1) + 1e-9
        way[held] = ((x - own_centres) * axes).sum(axis=1) / gap[held] ** 2
    return other, way, gap
