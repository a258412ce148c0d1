"""The default method: a rule on seed features, chosen by cross-validation, and the guard against strangers.

``features`` is seeds by conditions by numbers. The first condition is the seed as it was photographed. The
others disturb its lamp and camera, and what they move counts for less.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from calibration.cultivar.rules import KernelRule, LinearRule, class_means, probabilities, squared_distances
from calibration.messages import Message

_LANDMARKS = 700
_TURNED_AWAY = 0.025
_LEAST_SD = 0.002


def _disturbances(features: np.ndarray) -> np.ndarray:
    return (features[:, 1:] - features[:, :1]).reshape(-1, features.shape[2])


def _whitening(
    features: np.ndarray, labels: np.ndarray, shrinkage: float, caution: float
) -> tuple[np.ndarray, np.ndarray]:
    """The cultivars' means, and the matrix under which seeds scatter about them alike in every direction."""
    means = class_means(features[:, 0], labels)
    moved = _disturbances(features)
    residuals = features[:, 0] - means[labels]
    covariance = residuals.T @ residuals / len(residuals) + caution * moved.T @ moved / len(moved)
    covariance = (1 - shrinkage) * covariance + np.diag(shrinkage * np.diag(covariance) + _LEAST_SD**2)
    return means, np.linalg.inv(np.linalg.cholesky(covariance)).T


def _linear(features: np.ndarray, labels: np.ndarray) -> LinearRule:
    means, whitening = _whitening(features, labels, shrinkage=0.3, caution=1)
    centres = means @ whitening
    return LinearRule(whitening @ centres.T, -(centres**2).sum(axis=1) / 2)


def _kernel(narrowness: float, ridge: float, features: np.ndarray, labels: np.ndarray) -> KernelRule:
    """Kernel ridge regression, in which a number weighs the more the better it parts the cultivars."""
    x = features[:, 0]
    classes = labels.max() + 1
    means = class_means(x, labels)
    moved = (_disturbances(features) ** 2).mean(axis=0) + _LEAST_SD**2
    parting = means.var(axis=0) / ((x - means[labels]).var(axis=0) + moved)
    scale = (np.minimum(parting, 10) + 0.02) ** 0.4 / np.sqrt(x.var(axis=0) + moved)
    chosen = np.argsort(labels, kind="stable")[np.linspace(0, len(x) - 1, min(len(x), _LANDMARKS)).astype(int)]
    distances = squared_distances(x * scale, x[chosen] * scale)
    sharpness = narrowness / max(np.median(distances[:: 1 + len(x) // 100]), 1e-9)
    kernel = np.exp(-sharpness * distances)
    scale = scale * np.sqrt(sharpness)
    # How many references a cultivar has says nothing of how common it is in a lot.
    weighted = kernel.T * (len(x) / classes / np.bincount(labels)[labels])
    system = weighted @ kernel + ridge * kernel[chosen] + 1e-7 * np.eye(len(chosen))
    return KernelRule(
        scale, x[chosen] * scale, np.linalg.solve(system, weighted @ (np.eye(classes)[labels] - 1 / classes))
    )


_CANDIDATES: dict[str, Callable[[np.ndarray, np.ndarray], LinearRule | KernelRule]] = {
    Message("shrinkage LDA"): _linear,
    Message("kernel ridge"): partial(_kernel, 1.3, 0.1),
    Message("smooth kernel ridge"): partial(_kernel, 0.4, 0.02),
}


def choose(features: np.ndarray, labels: np.ndarray, folds: list[np.ndarray]) -> tuple[LinearRule | KernelRule, str]:
    """The candidate whose held-out probabilities are best, scaled so that they are as sure as they are right."""
    classes = labels.max() + 1
    trials = []
    # Softened, so that a run with no mistake cannot make the rule certain. Each cultivar counts alike.
    truth = (np.eye(classes)[labels] * len(labels) + 1 / classes) / (len(labels) + 1)
    truth /= np.bincount(labels)[labels, np.newaxis]
    for name, learn in _CANDIDATES.items():
        scores = np.zeros((len(labels), classes))
        for held in folds:
            scores[held] = learn(features[~held], labels[~held]).scores(features[held, 0])
        for sharpness in np.geomspace(0.1, 60, 40) / max(scores.std(axis=1).mean(), 1e-9):
            loss = -(truth * np.log(probabilities(sharpness * scores) + 1e-300)).sum()
            trials.append((loss, name, sharpness))
    _, name, sharpness = min(trials)
    rule = _CANDIDATES[name](features, labels)
    if isinstance(rule, LinearRule):
        return LinearRule(rule.weights * sharpness, rule.offsets * sharpness), name
    return replace(rule, weights=rule.weights * sharpness), name


@dataclass(frozen=True)
class Guard:
    """Tells a seed that is unlike every cultivar, by its Mahalanobis distance from the nearest."""

    whitening: np.ndarray
    centres: np.ndarray
    reach: np.ndarray
    """For each cultivar under each condition, the squared distance within which a seed may be one of its own."""

    def strangeness(self, x: np.ndarray) -> np.ndarray:
        """Above 1, the seed is unknown."""
        return (squared_distances(x @ self.whitening, self.centres) / self.reach).min(axis=1)


def fit_guard(features: np.ndarray, labels: np.ndarray, folds: list[np.ndarray]) -> Guard:
    """The limit comes from held-out seeds. One from the textbook's distribution would turn a quarter away."""

    def unlimited(chosen: np.ndarray) -> Guard:
        whitening = _whitening(features[chosen], labels[chosen], shrinkage=0.4, caution=2)[1]
        centres = class_means(features[chosen], labels[chosen]).reshape(-1, len(whitening)) @ whitening
        return Guard(whitening, centres, np.ones(len(centres)))

    classes = labels.max() + 1
    conditions = features.shape[1]
    distances = np.zeros((len(labels), classes * conditions))
    own = np.zeros((len(labels), conditions))
    for held in folds:
        guard = unlimited(~held)
        distances[held] = squared_distances(features[held, 0] @ guard.whitening, guard.centres)
        own[held] = (
            (features[held] @ guard.whitening - guard.centres.reshape(classes, conditions, -1)[labels[held]]) ** 2
        ).sum(axis=2)
    usual = np.concatenate([np.median(own[labels == label], axis=0) for label in range(classes)]) + 1e-9
    ranked = np.sort((distances / usual).min(axis=1))
    rank = int(np.ceil((len(ranked) + 1) * (1 - _TURNED_AWAY)))
    limit = ranked[rank - 1] if rank <= len(ranked) else 1.3 * ranked[-1]
    return replace(unlimited(np.ones(len(labels), bool)), reach=usual * max(limit, 1))
