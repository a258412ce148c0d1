"""PLS-DA: partial least squares regression on class indicators, with its number of factors chosen by leave-one-out.

This is PLS2 in its kernel form, which needs only the seeds' inner products. Every fold is a mask over the same
ones, so all folds advance together, one matrix product to a factor.

scikit-learn's ``PLSRegression`` gives the same model, but is not used because refitting it for each fold takes about
a hundred times as long, and even its final fit can outlast all the folds here (tests/benchmarks/learners.py).

``x`` is seeds by variables, ``y`` is seeds by classes, and ``training`` is folds by seeds: 1 where a fold trains on
a seed, and 0 where it holds it out. In ``einsum``, ``c`` is a class, ``f`` a fold and ``n`` a seed.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from calibration.cultivar.folds import rank_by_class
from calibration.cultivar.rules import PlsRule, membership_log_odds

MAX_FACTORS = 20
_MOST_FOLDS = 400
"""Beyond this many seeds, each fold holds several out."""
_LEAST_FOLDS = 10
_LEAST_SD = 0.02
"""Of a class's responses, so that a perfect fit does not make the rule certain."""


@dataclass(frozen=True)
class PlsFit:
    """A PLS-DA model, with the number of factors that was chosen and the accuracy that chose it."""

    rule: PlsRule
    factors: int
    held_out_accuracy: float


@dataclass(frozen=True)
class _PlsFactor:
    """One latent variable in every fold. Each array has a row for each fold."""

    scores: np.ndarray
    """Of all seeds, scaled to unit length over the training seeds."""
    y_loadings: np.ndarray
    dual_weights: np.ndarray
    """The x weights, as a combination of the centred training seeds."""
    overlaps: np.ndarray
    """How much of each earlier factor's scores was taken off to make these orthogonal to them."""


def fit(x: np.ndarray, labels: np.ndarray, check: Callable[[], object] = lambda: None) -> PlsFit:
    """Fit with the fewest factors that give the best held-out accuracy. ``check`` may raise, to cancel."""
    y = np.eye(labels.max() + 1)[labels]
    accuracies = _held_out_accuracies(x, y, labels, check)
    factors = int(np.argmax(accuracies)) + 1
    return PlsFit(rule=fit_rule(x, y, factors), factors=factors, held_out_accuracy=max(accuracies))


def _held_out_accuracies(x: np.ndarray, y: np.ndarray, labels: np.ndarray, check: Callable[[], object]) -> list[float]:
    """The accuracy with one factor, then two, and so on."""
    seeds = len(x)
    folds = seeds if seeds <= _MOST_FOLDS else max(_LEAST_FOLDS, _MOST_FOLDS**2 // seeds)
    fold_of_seed = rank_by_class(labels) % folds
    training = (fold_of_seed != np.arange(folds)[:, np.newaxis]).astype(float)

    accuracies = []
    for fitted in responses(x, y, training):
        check()
        # Each seed is judged by the fold that held it out.
        held_out_responses = fitted[fold_of_seed, np.arange(seeds)]
        gaussians = _gaussians(fitted, y, training)[:, fold_of_seed]
        read_as = membership_log_odds(held_out_responses, gaussians).argmax(axis=1)
        accuracies.append(float(np.mean(read_as == labels)))
    return accuracies


def fit_rule(x: np.ndarray, y: np.ndarray, factors: int) -> PlsRule:
    """Fit to all seeds, as a single fold that holds none out, and express the model in the variables of ``x``."""
    every_seed = np.ones((1, len(x)))
    dual_rotations = np.zeros((factors, len(x)))  # The combinations of seeds that give each factor's scores.
    dual_coefficients = np.zeros(y.shape)
    for index, factor in enumerate(islice(_factors(x, y, every_seed), factors)):
        dual_rotations[index] = factor.dual_weights[0] - factor.overlaps[0] @ dual_rotations[:index]
        dual_coefficients += np.outer(dual_rotations[index], factor.y_loadings[0])

    weights = (x - x.mean(axis=0)).T @ dual_coefficients
    offsets = y.mean(axis=0) - x.mean(axis=0) @ weights
    fitted = x @ weights + offsets
    gaussians = _gaussians(fitted[np.newaxis], y, every_seed)[:, 0]
    return PlsRule(weights=weights, offsets=offsets, gaussians=gaussians)


def responses(x: np.ndarray, y: np.ndarray, training: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the fitted ``y``, folds by seeds by classes, for one factor, then two, and so on. The array is reused."""
    y_means = training @ y / training.sum(axis=1, keepdims=True)
    fitted = np.repeat(y_means[:, np.newaxis], len(x), axis=1)
    for factor in _factors(x, y, training):
        fitted += factor.scores[..., np.newaxis] * factor.y_loadings[:, np.newaxis]
        yield fitted


def _factors(x: np.ndarray, y: np.ndarray, training: np.ndarray) -> Iterator[_PlsFactor]:
    """Yield the factors in turn. Only ``y`` is deflated, and each factor's scores are orthogonalised instead."""
    seeds, variables = x.shape
    x = x - x.mean(axis=0)
    gram = x @ x.T if seeds < 2 * variables else None  # With more seeds, two products with x cost less.
    averaging = training / training.sum(axis=1, keepdims=True)

    def times_gram(vectors: np.ndarray) -> np.ndarray:
        """Multiply by X Xᵀ, with X centred on each fold's training seeds.

        Each vector must sum to zero over those, and be zero elsewhere.
        """
        product = vectors @ x @ x.T if gram is None else vectors @ gram
        return product - (product * averaging).sum(axis=-1, keepdims=True)

    y_means = (averaging @ y).T
    y_residuals = (y.T[:, np.newaxis] - y_means[..., np.newaxis]) * training  # classes, folds, seeds
    gram_residuals = times_gram(y_residuals)
    fewest_training_seeds = int(training.sum(axis=1).min())
    count = min(MAX_FACTORS, variables, fewest_training_seeds - 1)
    all_scores = np.zeros((len(training), count, seeds))

    for index in range(count):
        # The y weights are the leading eigenvector of Yᵀ X Xᵀ Y.
        _, eigenvectors = np.linalg.eigh(y_residuals.transpose(1, 0, 2) @ gram_residuals.transpose(1, 2, 0))
        y_weights = eigenvectors[..., -1]
        y_scores = np.einsum("cfn,fc->fn", y_residuals, y_weights)
        scores = np.einsum("cfn,fc->fn", gram_residuals, y_weights)

        # Gram-Schmidt against the earlier factors, over the training seeds.
        earlier = all_scores[:, :index]
        overlaps = earlier @ (scores * training)[..., np.newaxis]
        scores -= (overlaps.transpose(0, 2, 1) @ earlier)[:, 0]
        length = np.sqrt((scores**2 * training).sum(axis=1, keepdims=True))
        if index == 0:
            negligible = 1e-11 * length + 1e-300
        length = np.where(length > negligible, length, np.inf)  # A fold with no further direction gets scores of 0.
        scores = scores / length
        all_scores[:, index] = scores

        y_loadings = np.einsum("cfn,fn->cf", y_residuals, scores)
        yield _PlsFactor(
            scores=scores, y_loadings=y_loadings.T, dual_weights=y_scores / length, overlaps=overlaps[..., 0] / length
        )

        training_scores = scores * training
        y_residuals -= y_loadings[..., np.newaxis] * training_scores
        gram_residuals -= y_loadings[..., np.newaxis] * times_gram(training_scores)


def _gaussians(fitted: np.ndarray, y: np.ndarray, training: np.ndarray) -> np.ndarray:
    """For each fold and class, the mean and SD of the training seeds' responses inside the class, then outside it."""

    def sum_over_training(values: np.ndarray) -> np.ndarray:
        return (training[:, np.newaxis] @ values)[:, 0]

    moments = []
    for members in (y, 1 - y):
        count = training @ members
        mean = sum_over_training(fitted * members) / count
        mean_square = sum_over_training(fitted**2 * members) / count
        variance = (mean_square - mean**2) * count / np.maximum(count - 1, 1)
        moments += [mean, np.sqrt(np.maximum(variance, _LEAST_SD**2))]
    return np.array(moments)
