"""Preparing colour histograms, splitting them and looking at them, as the castor-seed paper does."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from calibration.cultivar.rules import squared_distances
from calibration.errors import CalibrationError
from calibration.messages import Message

CHANNELS = ("grey", "red", "green", "blue", "hue", "saturation", "intensity")
BINS = 256
_SHORT_NAMES = {"gray": ("grey",), "rgb": CHANNELS[1:4], "hsi": CHANNELS[4:]}

COMPARED = ("grey-rgb-hsi", "grey", "rgb", "hsi", "grey-rgb", "grey-hsi", "rgb-hsi", *CHANNELS[1:])
"""The channel subsets of the paper's comparison."""


class Scaling(StrEnum):
    RAW = "raw"
    AUTOSCALE = "autoscale"
    SNV = "snv"


def channel_columns(subset: str) -> np.ndarray:
    """The bins of channels named as in ``rgb-hue``."""
    names = {name for part in subset.lower().replace(",", "-").split("-") for name in _SHORT_NAMES.get(part, (part,))}
    if unknown := names - set(CHANNELS):
        raise CalibrationError(
            Message(
                "{name!r} is not a channel. Join any of {channels}, rgb and hsi with -.",
                name=min(unknown),
                channels=", ".join(CHANNELS),
            )
        )
    return np.flatnonzero(np.repeat([name in names for name in CHANNELS], BINS))


def bin_name(column: int) -> str:
    return f"{CHANNELS[column // BINS]} {column % BINS}"


@dataclass(frozen=True)
class Preparation:
    columns: np.ndarray
    """The chosen channels' bins, less those that were empty in every training seed."""
    divisors: np.ndarray
    snv: np.ndarray

    @classmethod
    def fit(cls, histograms: np.ndarray, subset: str, scaling: Scaling) -> Self:
        columns = channel_columns(subset)
        columns = columns[np.ptp(histograms[:, columns], axis=0) > 0]
        if len(columns) < 2:
            raise CalibrationError(
                Message("In {subset}, every seed has the same histogram. Put the ellipse on the seeds.", subset=subset)
            )
        plain = cls(columns, np.ones(len(columns)), np.array(scaling is Scaling.SNV))
        if scaling is Scaling.AUTOSCALE:
            return cls(columns, plain.apply(histograms).std(axis=0, ddof=1) + 1e-12, plain.snv)
        return plain

    def apply(self, histograms: np.ndarray) -> np.ndarray:
        """Counts become shares of the ellipse's pixels first, which for one frame size changes nothing."""
        x = histograms[:, self.columns] / histograms[:, :BINS].sum(axis=1, keepdims=True) / self.divisors
        return (x - x.mean(axis=1, keepdims=True)) / (x.std(axis=1, ddof=1, keepdims=True) + 1e-12) if self.snv else x


def kennard_stone(x: np.ndarray, labels: np.ndarray, share: float = 0.6) -> np.ndarray:
    """The training mask. Within each class: the two farthest apart, then always the farthest from those chosen."""
    training = np.zeros(len(x), bool)
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        distances = squared_distances(x[members], x[members])
        nearest = distances.max(axis=1)
        for step in range(round(share * len(members))):
            chosen = int(np.where(training[members], -1, nearest).argmax())
            training[members[chosen]] = True
            nearest = np.minimum(nearest, distances[chosen]) if step else distances[chosen]
    return training


def principal_components(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first two scores of each seed, and their shares of the variance."""
    left, values, _ = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    return left[:, :2] * values[:2], values[:2] ** 2 / (values**2).sum()
