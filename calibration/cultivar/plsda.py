"""PLS-DA, with its number of factors chosen by leave-one-out.

PLS needs only the seeds' inner products. Every fold is a mask over the same ones, so all folds advance
together, one matrix product to a factor.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from calibration.cultivar.rules import PlsRule, log_odds_within

MAX_FACTORS = 20
_MOST_FOLDS = 400
"""Beyond this many seeds, each fold holds several out."""
_LEAST_SD = 0.02


@dataclass(frozen=True)
class PlsFit:
    rule: PlsRule
    factors: int
    held_out_accuracy: float


def _factors(
    x: np.ndarray, y: np.ndarray, training: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]]:
    """For each factor and fold: all seeds' scores, the factor's pull on each training seed, and its y loadings.

    Also the part of the scores that earlier factors explain, which only the final model needs.
    """
    x = x - x.mean(axis=0)
    gram = x @ x.T if len(x) < 2 * x.shape[1] else None
    share = training / training.sum(axis=1, keepdims=True)

    def products(v: np.ndarray) -> np.ndarray:
        """With x centred on each fold's training seeds. ``v`` sums to zero over those, and is zero elsewhere."""
        raw = v @ x @ x.T if gram is None else v @ gram
        return raw - (raw * share).sum(axis=-1, keepdims=True)

    left = (y.T[:, np.newaxis] - (share @ y).T[..., np.newaxis]) * training  # classes, folds, seeds
    reached = products(left)
    count = min(MAX_FACTORS, x.shape[1], int(training.sum(axis=1).min()) - 1)
    earlier = np.zeros((len(training), count, len(x)))
    for factor in range(count):
        direction = np.linalg.eigh(left.transpose(1, 0, 2) @ reached.transpose(1, 2, 0))[1][..., -1]
        scores = np.einsum("cfn,fc->fn", reached, direction)
        overlap = earlier[:, :factor] @ (scores * training)[..., np.newaxis]
        scores -= (overlap.transpose(0, 2, 1) @ earlier[:, :factor])[:, 0]
        length = np.sqrt((scores**2 * training).sum(axis=1, keepdims=True))
        if factor == 0:
            negligible = 1e-11 * length + 1e-300
        length = np.where(length > negligible, length, np.inf)  # The data has no further direction.
        earlier[:, factor] = scores = scores / length
        loadings = np.einsum("cfn,fn->cf", left, scores)
        yield scores, np.einsum("cfn,fc->fn", left, direction) / length, loadings.T, overlap[..., 0] / length
        left -= loadings[..., np.newaxis] * (scores * training)
        reached -= loadings[..., np.newaxis] * products(scores * training)


def responses(x: np.ndarray, y: np.ndarray, training: np.ndarray) -> Iterator[np.ndarray]:
    """Folds by seeds by classes, for one factor, then two, and so on. The array is reused."""
    fitted = np.repeat((training @ y / training.sum(axis=1, keepdims=True))[:, np.newaxis], len(x), axis=1)
    for scores, _, loadings, _ in _factors(x, y, training):
        fitted += scores[..., np.newaxis] * loadings[:, np.newaxis]
        yield fitted


def _gaussians(fitted: np.ndarray, y: np.ndarray, training: np.ndarray) -> np.ndarray:
    """For each fold and class, the mean and SD of the fitted responses inside the class, then outside it."""
    moments = []
    for members in (y, 1 - y):
        count = training @ members
        mean, square = ((training[:, np.newaxis] @ (values * members))[:, 0] / count for values in (fitted, fitted**2))
        moments += [mean, np.sqrt(np.maximum((square - mean**2) * count / np.maximum(count - 1, 1), _LEAST_SD**2))]
    return np.array(moments)


def fit(x: np.ndarray, labels: np.ndarray, check: Callable[[], object] = lambda: None) -> PlsFit:
    y = np.eye(labels.max() + 1)[labels]
    folds = len(x) if len(x) <= _MOST_FOLDS else max(10, _MOST_FOLDS**2 // len(x))
    fold_of = np.argsort(np.argsort(labels, kind="stable")) % folds
    training = (fold_of != np.arange(folds)[:, np.newaxis]).astype(float)
    right = []
    for fitted in responses(x, y, training):
        check()
        odds = log_odds_within(fitted[fold_of, np.arange(len(x))], _gaussians(fitted, y, training)[:, fold_of])
        right.append(float(np.mean(odds.argmax(axis=1) == labels)))
    factors = int(np.argmax(right)) + 1

    everyone = np.ones((1, len(x)))
    duals = np.zeros((factors, len(x)))
    coefficients = np.zeros(y.shape)
    for factor, (_, pull, loadings, overlap) in zip(range(factors), _factors(x, y, everyone), strict=False):
        duals[factor] = pull[0] - overlap[0] @ duals[:factor]
        coefficients += np.outer(duals[factor], loadings[0])
    weights = (x - x.mean(axis=0)).T @ coefficients
    offsets = y.mean(axis=0) - x.mean(axis=0) @ weights
    gaussians = _gaussians((x @ weights + offsets)[np.newaxis], y, everyone)[:, 0]
    return PlsFit(PlsRule(weights, offsets, gaussians), factors, max(right))
