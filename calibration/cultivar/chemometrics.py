"""Preparing colour histograms, splitting them and looking at them, as the castor-seed paper does."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import numpy as np

from calibration.cultivar.rules import squared_distances
from calibration.errors import CalibrationError
from calibration.messages import Message

CHANNELS = ("grey", "red", "green", "blue", "hue", "saturation", "intensity")
BINS = 256
"""Of each channel. A seed's row of histograms holds the channels one after another."""
_SHORT_NAMES = {"gray": ("grey",), "rgb": CHANNELS[1:4], "hsi": CHANNELS[4:]}

COMPARED = ("grey-rgb-hsi", "grey", "rgb", "hsi", "grey-rgb", "grey-hsi", "rgb-hsi", *CHANNELS[1:])
"""The channel subsets of the paper's comparison."""


class Scaling(StrEnum):
    """How histograms are scaled before a model reads them."""

    RAW = "raw"
    AUTOSCALE = "autoscale"
    """Each bin is divided by its SD over the training seeds."""
    SNV = "snv"
    """Standard normal variate: each seed's row is given a mean of 0 and an SD of 1."""


def channel_columns(subset: str) -> np.ndarray:
    """The columns of the channels in a subset, which is named as in ``rgb-hue``."""
    names: set[str] = set()
    for part in subset.lower().replace(",", "-").split("-"):
        names.update(_SHORT_NAMES.get(part, (part,)))
    if unknown := names - set(CHANNELS):
        raise CalibrationError(
            Message(
                "{name!r} is not a channel. Join any of {channels}, rgb and hsi with -.",
                name=min(unknown),
                channels=", ".join(CHANNELS),
            )
        )
    is_chosen = [name in names for name in CHANNELS]
    return np.flatnonzero(np.repeat(is_chosen, BINS))


def bin_name(column: int) -> str:
    return f"{CHANNELS[column // BINS]} {column % BINS}"


@dataclass(frozen=True)
class Preparation:
    """The choice of bins and the scaling that turn histograms into a model's variables."""

    columns: np.ndarray
    """The chosen channels' bins, less those that were the same in every training seed."""
    divisors: np.ndarray
    snv: np.ndarray
    """A single truth value: whether each row is standardised too."""

    @classmethod
    def fit(cls, histograms: np.ndarray, subset: str, scaling: Scaling) -> Self:
        columns = channel_columns(subset)
        columns = columns[np.ptp(histograms[:, columns], axis=0) > 0]
        if len(columns) < 2:
            raise CalibrationError(
                Message("In {subset}, every seed has the same histogram. Put the ellipse on the seeds.", subset=subset)
            )
        undivided = cls(columns=columns, divisors=np.ones(len(columns)), snv=np.array(scaling is Scaling.SNV))
        if scaling is not Scaling.AUTOSCALE:
            return undivided
        sds = undivided.apply(histograms).std(axis=0, ddof=1)
        return replace(undivided, divisors=sds + 1e-12)

    def apply(self, histograms: np.ndarray) -> np.ndarray:
        """Give each seed's variables. Counts become shares of the ellipse first, so that frame sizes may differ."""
        pixels = histograms[:, :BINS].sum(axis=1, keepdims=True)
        x = histograms[:, self.columns] / pixels / self.divisors
        if not self.snv:
            return x
        return (x - x.mean(axis=1, keepdims=True)) / (x.std(axis=1, ddof=1, keepdims=True) + 1e-12)


def kennard_stone(x: np.ndarray, labels: np.ndarray, share: float = 0.6) -> np.ndarray:
    """Choose a share of each class for training by the Kennard-Stone algorithm, and give their mask.

    It takes the two seeds farthest apart, and then always the seed farthest from those taken.
    """
    training = np.zeros(len(x), bool)
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        distances = squared_distances(x[members], x[members])
        remoteness = distances.max(axis=1)  # At first from the farthest seed, and then from the nearest one taken.
        for step in range(round(share * len(members))):
            chosen = int(np.where(training[members], -1, remoteness).argmax())
            training[members[chosen]] = True
            remoteness = distances[chosen] if step == 0 else np.minimum(remoteness, distances[chosen])
    return training


def principal_components(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each seed's scores on the first two principal components, and those components' shares of the variance."""
    from sklearn.decomposition import PCA

    pca = PCA(n_components=2, svd_solver="full")  # The default solver is a random approximation at this size.
    scores = pca.fit_transform(x)
    return scores, pca.explained_variance_ratio_
