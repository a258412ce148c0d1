"""The default method: a rule on seed features, chosen by cross-validation, and the guard against unknown seeds.

``features`` is seeds by conditions by features. The first condition is the seed as it was photographed. The
others disturb its lamp and camera, and a feature that they move counts for less.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from calibration.cultivar.rules import (
    KernelRule,
    LinearRule,
    class_means,
    log_loss,
    smoothed_targets,
    squared_distances,
    whitening_of,
)
from calibration.messages import Message

MOST_LANDMARKS = 700
_LEAST_SD = 0.002
"""Of any feature, so that one which never varies cannot decide alone."""
_SCORE_SPREADS = np.geomspace(0.1, 60, 40)
"""The SDs to which a seed's scores are scaled on trial, from undecided to all but certain."""
_TURNED_AWAY = 0.025
"""The share of the known cultivars' own seeds that the guard may call unknown."""
_FEW_SEEDS_MARGIN = 1.3
"""How far beyond the farthest reference the guard's limit lies, where too few are there to show that share."""


def _disturbances(features: np.ndarray) -> np.ndarray:
    """How far each disturbed condition moves each seed's features, a row to a seed and condition."""
    return (features[:, 1:] - features[:, :1]).reshape(-1, features.shape[2])


def within_class_whitening(
    features: np.ndarray, labels: np.ndarray, shrinkage: float, disturbance_weight: float
) -> np.ndarray:
    """Whiten by the pooled within-class covariance plus that of the disturbances, shrunk towards its diagonal."""
    x = features[:, 0]
    residuals = x - class_means(x, labels)[labels]
    moved = _disturbances(features)
    covariance = residuals.T @ residuals / len(residuals) + disturbance_weight * moved.T @ moved / len(moved)
    diagonal = np.diag(shrinkage * np.diag(covariance) + _LEAST_SD**2)
    return whitening_of((1 - shrinkage) * covariance + diagonal)


def fit_lda(features: np.ndarray, labels: np.ndarray, shrinkage: float = 0.3) -> LinearRule:
    """Fit a shrinkage LDA with equal priors.

    scikit-learn's is not used because its covariance leaves the disturbances out, so that it does worse under a
    changed lamp, as tests/benchmarks/learners.py measures.
    """
    whitening = within_class_whitening(features, labels, shrinkage, disturbance_weight=1)
    centres = class_means(features[:, 0], labels) @ whitening
    return LinearRule.nearest_centre(whitening, centres)


def fit_kernel_ridge(features: np.ndarray, labels: np.ndarray, narrowness: float, ridge: float) -> KernelRule:
    """Fit kernel ridge regression to the class indicators, on at most ``MOST_LANDMARKS`` seeds (Nyström's method).

    The Gaussian kernel falls to ``exp(-narrowness)`` at the median distance between seeds.

    scikit-learn is not used because ``KernelRidge`` keeps every seed as a landmark, and ``Nystroem`` with ``Ridge``
    takes at least twice as long, as tests/benchmarks/learners.py measures.
    """
    x = features[:, 0]
    classes = labels.max() + 1
    scale = _feature_scale(features, labels)
    landmarks = _spread_over_classes(labels, min(len(x), MOST_LANDMARKS))

    distances = squared_distances(x * scale, x[landmarks] * scale)
    about_100_seeds = distances[:: 1 + len(x) // 100]
    gamma = narrowness / max(np.median(about_100_seeds), 1e-9)
    kernel = np.exp(-gamma * distances)

    # Each cultivar weighs alike: how many references it has says nothing of how common it is in a lot.
    seed_weights = len(x) / classes / np.bincount(labels)[labels]
    targets = np.eye(classes)[labels] - 1 / classes
    weighted_kernel = kernel.T * seed_weights
    jitter = 1e-7 * np.eye(len(landmarks))
    normal_matrix = weighted_kernel @ kernel + ridge * kernel[landmarks] + jitter
    weights = np.linalg.solve(normal_matrix, weighted_kernel @ targets)

    kernel_scale = scale * np.sqrt(gamma)
    return KernelRule(scale=kernel_scale, landmarks=x[landmarks] * kernel_scale, weights=weights)


def _feature_scale(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Factors that standardise each feature, and weigh it the more the better it parts the cultivars."""
    x = features[:, 0]
    means = class_means(x, labels)
    noise_variance = (_disturbances(features) ** 2).mean(axis=0) + _LEAST_SD**2
    within_variance = (x - means[labels]).var(axis=0)
    fisher_ratio = means.var(axis=0) / (within_variance + noise_variance)
    # Capped, floored and flattened, so that no feature rules and none drops out.
    relevance = (np.minimum(fisher_ratio, 10) + 0.02) ** 0.4
    return relevance / np.sqrt(x.var(axis=0) + noise_variance)


def _spread_over_classes(labels: np.ndarray, count: int) -> np.ndarray:
    """The indices of ``count`` seeds, taken from each cultivar in proportion."""
    by_class = np.argsort(labels, kind="stable")
    return by_class[np.linspace(0, len(labels) - 1, count).astype(int)]


_CANDIDATES: dict[str, Callable[[np.ndarray, np.ndarray], LinearRule | KernelRule]] = {
    Message("shrinkage LDA"): fit_lda,
    Message("kernel ridge"): partial(fit_kernel_ridge, narrowness=1.3, ridge=0.1),
    Message("smooth kernel ridge"): partial(fit_kernel_ridge, narrowness=0.4, ridge=0.02),
}


def choose(features: np.ndarray, labels: np.ndarray, folds: list[np.ndarray]) -> tuple[LinearRule | KernelRule, str]:
    """Fit the candidate with the least log loss on held-out seeds, and give its name too.

    Its scores are multiplied by the factor that gave that loss (temperature scaling), so that its probabilities are
    as sure as they are right.
    """
    classes = labels.max() + 1
    targets = smoothed_targets(labels, classes)
    targets /= np.bincount(labels)[labels, np.newaxis]  # Each cultivar counts alike.

    trials = []
    for name, learn in _CANDIDATES.items():
        scores = np.zeros((len(labels), classes))
        for held in folds:
            rule = learn(features[~held], labels[~held])
            scores[held] = rule.scores(features[held, 0])
        spread = max(scores.std(axis=1).mean(), 1e-9)
        for factor in _SCORE_SPREADS / spread:
            trials.append((log_loss(factor * scores, targets), name, factor))

    _, name, factor = min(trials)
    rule = _CANDIDATES[name](features, labels)
    return rule.times(factor), name


@dataclass(frozen=True)
class Guard:
    """A novelty detector, which tells a seed unlike every cultivar by its Mahalanobis distance from the nearest."""

    whitening: np.ndarray
    centres: np.ndarray
    """The whitened mean of each cultivar under each condition."""
    reach: np.ndarray
    """For each centre, the squared distance within which a seed may be one of its own."""

    def strangeness(self, x: np.ndarray) -> np.ndarray:
        """Each seed's least squared distance from a centre, in units of its reach. Above 1, the seed is unknown."""
        return (squared_distances(x @ self.whitening, self.centres) / self.reach).min(axis=1)

    def is_unknown(self, x: np.ndarray) -> np.ndarray:
        return self.strangeness(x) > 1

    def strangeness_if_shifted(self, x: np.ndarray, columns: list[int], shifts: np.ndarray) -> np.ndarray:
        """For each seed and each shift, its strangeness with that much taken off all these features."""
        direction = self.whitening[columns].sum(axis=0)
        whitened = x @ self.whitening
        by_shift = [squared_distances(whitened - shift * direction, self.centres) / self.reach for shift in shifts]
        return np.min(by_shift, axis=2).T


def fit_guard(features: np.ndarray, labels: np.ndarray, folds: list[np.ndarray]) -> Guard:
    """Fit the guard, with its reach set by held-out seeds. The textbook's distribution would turn a quarter away."""
    classes = labels.max() + 1
    conditions = features.shape[1]
    to_every_centre = np.zeros((len(labels), classes * conditions))
    to_own_centre = np.zeros((len(labels), conditions))
    for held in folds:
        guard = _guard_of_unit_reach(features[~held], labels[~held])
        to_every_centre[held] = squared_distances(features[held, 0] @ guard.whitening, guard.centres)
        own_centres = guard.centres.reshape(classes, conditions, -1)[labels[held]]
        to_own_centre[held] = ((features[held] @ guard.whitening - own_centres) ** 2).sum(axis=2)

    medians = [np.median(to_own_centre[labels == label], axis=0) for label in range(classes)]
    usual_distance = np.concatenate(medians) + 1e-9
    limit = _conformal_limit((to_every_centre / usual_distance).min(axis=1))
    return replace(_guard_of_unit_reach(features, labels), reach=usual_distance * max(limit, 1))


def _guard_of_unit_reach(features: np.ndarray, labels: np.ndarray) -> Guard:
    whitening = within_class_whitening(features, labels, shrinkage=0.4, disturbance_weight=2)
    centres = class_means(features, labels).reshape(-1, len(whitening)) @ whitening
    return Guard(whitening=whitening, centres=centres, reach=np.ones(len(centres)))


def _conformal_limit(distances: np.ndarray) -> float:
    """The distance that a new seed exceeds with a chance of ``_TURNED_AWAY``, as in conformal prediction."""
    ranked = np.sort(distances)
    rank = int(np.ceil((len(ranked) + 1) * (1 - _TURNED_AWAY)))
    if rank > len(ranked):
        return float(_FEW_SEEDS_MARGIN * ranked[-1])
    return float(ranked[rank - 1])
