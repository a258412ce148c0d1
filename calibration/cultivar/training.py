"""Fitting a classifier to reference seeds, and finding out honestly how good it is."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from calibration.cultivar import folds, learners, plsda, spa
from calibration.cultivar.card import CrossValidation
from calibration.cultivar.chemometrics import COMPARED, Preparation, Scaling, bin_name
from calibration.cultivar.learners import Guard
from calibration.cultivar.rules import Rule, probabilities
from calibration.messages import Message

FOLDS = 5
REPEATS = 3
_INNER_FOLDS = 5


class CultivarMethod(StrEnum):
    FEATURES = "features"
    PLS_DA = "pls-da"
    SPA_LDA = "spa-lda"


@dataclass(frozen=True)
class Recipe:
    method: CultivarMethod = CultivarMethod.FEATURES
    channels: str = COMPARED[0]
    scaling: Scaling = Scaling.RAW
    """With ``channels``, for the two methods that read histograms."""


@dataclass(frozen=True)
class Seeds:
    """One row to a seed, however many frames it had."""

    labels: np.ndarray
    groups: np.ndarray
    features: np.ndarray
    histograms: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> "Seeds":
        labels = np.unique(self.labels[chosen], return_inverse=True)[1]
        return Seeds(labels, self.groups[chosen], self.features[chosen], self.histograms[chosen])


@dataclass(frozen=True)
class Classifier:
    rule: Rule
    guard: Guard
    preparation: Preparation | None
    """None for a rule that reads features."""

    def read(self, features: np.ndarray, histograms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each seed's probability of each cultivar, given that it is one of them; and whether it is none."""
        x = self.preparation.apply(histograms) if self.preparation else features
        return probabilities(self.rule.scores(x)), self.guard.strangeness(features) > 1


def fit(seeds: Seeds, recipe: Recipe, rng: np.random.Generator, check: Callable[[], object]) -> tuple[Classifier, str]:
    """Makes every choice from these seeds alone. Also says in words what it chose. ``check`` may raise, to cancel."""
    inner = folds.held_out(seeds.labels, seeds.groups, _INNER_FOLDS, rng)
    guard = learners.fit_guard(seeds.features, seeds.labels, inner)
    if recipe.method is CultivarMethod.FEATURES:
        rule, name = learners.choose(seeds.features, seeds.labels, inner)
        return Classifier(rule, guard, None), Message("shape, colour and texture, by {name}", name=name)
    preparation = Preparation.fit(seeds.histograms, recipe.channels, recipe.scaling)
    x = preparation.apply(seeds.histograms)
    read = Message("{channels} histograms ({scaling})", channels=recipe.channels, scaling=recipe.scaling)
    if recipe.method is CultivarMethod.PLS_DA:
        pls = plsda.fit(x, seeds.labels, check)
        return Classifier(pls.rule, guard, preparation), Message(
            "{read}, by PLS-DA with {factors} factors", read=read, factors=pls.factors
        )
    chosen = spa.fit(x, seeds.labels, check)
    names = ", ".join(bin_name(column) for column in preparation.columns[chosen.variables])
    return Classifier(chosen.rule, guard, preparation), Message("{read}, by SPA-LDA on {names}", read=read, names=names)


def assess(
    seeds: Seeds, recipe: Recipe, rng: np.random.Generator, progress: Callable[[float], None]
) -> CrossValidation:
    labels = seeds.labels
    classes = seeds.labels.max() + 1
    splits = [held for _ in range(REPEATS) for held in folds.held_out(labels, seeds.groups, FOLDS, rng)]
    confusion = np.zeros((classes, classes + 1))
    right = np.zeros(len(labels))
    accepted = np.zeros(len(labels))
    for index, held in enumerate(splits):

        def check(done: float = 0.95 * index / len(splits)) -> None:
            progress(done)

        check()
        chances, unknown = fit(seeds[~held], recipe, rng, check)[0].read(
            seeds.features[held, 0], seeds.histograms[held]
        )
        nearest = chances.argmax(axis=1)
        np.add.at(confusion, (labels[held], np.where(unknown, classes, nearest)), 1 / REPEATS)
        right[held] += (nearest == labels[held]) / REPEATS
        accepted[held] += (nearest == labels[held]) * ~unknown / REPEATS
    caught = []
    for label in range(classes):
        progress(0.95 + 0.05 * label / classes)
        rest = seeds[labels != label]
        guard = learners.fit_guard(
            rest.features, rest.labels, folds.held_out(rest.labels, rest.groups, _INNER_FOLDS, rng)
        )
        caught.append(float(np.mean(guard.strangeness(seeds.features[labels == label, 0]) > 1)))

    weights = 1 / (classes * np.bincount(labels)[labels])
    unit = folds.units(labels, seeds.groups)
    effective = _information(right, weights, labels, unit) / (weights**2).sum()
    information = _information(accepted, weights, labels, unit)
    return CrossValidation(min(float(weights @ right), 1), float(effective), confusion.tolist(), information, caught)


def _information(right: np.ndarray, weights: np.ndarray, labels: np.ndarray, unit: np.ndarray) -> float:
    """Below 1 where lots or days differ by more than chance, and the more so the fewer of them there are."""
    from scipy.special import stdtrit

    count = unit.max() + 1
    mean = weights @ right
    if count == len(unit) or not 0 < mean < 1 - 1e-9:
        return 1.0
    deviations = right - (np.bincount(labels, right) / np.bincount(labels))[labels]
    independent = mean * (1 - mean) * (weights**2).sum()
    between = (np.bincount(unit, weights * deviations) ** 2).sum() * count / (count - 1)
    return float(independent / (independent + max(between - independent, 0) * (stdtrit(count - 1, 0.975) / 1.96) ** 2))
