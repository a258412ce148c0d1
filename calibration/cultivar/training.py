"""Fitting a classifier to reference seeds, and assessing it by nested cross-validation."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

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
    """The kind of classifier: one on shape, colour and texture, or one of the paper's two on histograms."""

    FEATURES = "features"
    PLS_DA = "pls-da"
    SPA_LDA = "spa-lda"


@dataclass(frozen=True)
class Recipe:
    """What the operator chooses about a model's training."""

    method: CultivarMethod = CultivarMethod.FEATURES
    channels: str = COMPARED[0]
    scaling: Scaling = Scaling.RAW
    """With ``channels``, for the two methods that read histograms."""


@dataclass(frozen=True)
class Seeds:
    """The table of reference seeds, with one row to a seed however many frames it had."""

    labels: np.ndarray
    groups: np.ndarray
    """The lot or day that each is held out with."""
    features: np.ndarray
    """Seeds by conditions by features, as ``learners`` takes them."""
    histograms: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> "Seeds":
        """The chosen seeds, with their cultivars numbered anew from 0."""
        _, labels = np.unique(self.labels[chosen], return_inverse=True)
        return Seeds(labels, self.groups[chosen], self.features[chosen], self.histograms[chosen])


@dataclass(frozen=True)
class Classifier:
    """A rule that names the nearest cultivar, and a guard that tells when a seed is of none."""

    rule: Rule
    guard: Guard
    preparation: Preparation | None
    """None for a rule that reads features."""

    def read(self, features: np.ndarray, histograms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each seed's probability of each cultivar, given that it is one of them; and whether it is none."""
        x = self.preparation.apply(histograms) if self.preparation else features
        return probabilities(self.rule.scores(x)), self.guard.is_unknown(features)


def fit(seeds: Seeds, recipe: Recipe, rng: np.random.Generator, check: Callable[[], object]) -> tuple[Classifier, str]:
    """Fit a classifier, and say in words what it is.

    Every choice is made from these seeds alone. ``check`` may raise, to cancel.
    """
    inner_folds = folds.held_out(seeds.labels, seeds.groups, _INNER_FOLDS, rng)
    guard = learners.fit_guard(seeds.features, seeds.labels, inner_folds)
    if recipe.method is CultivarMethod.FEATURES:
        rule, name = learners.choose(seeds.features, seeds.labels, inner_folds)
        return Classifier(rule, guard, None), Message("shape, colour and texture, by {name}", name=name)

    preparation = Preparation.fit(seeds.histograms, recipe.channels, recipe.scaling)
    x = preparation.apply(seeds.histograms)
    read = Message("{channels} histograms ({scaling})", channels=recipe.channels, scaling=recipe.scaling)
    if recipe.method is CultivarMethod.PLS_DA:
        pls = plsda.fit(x, seeds.labels, check)
        description = Message("{read}, by PLS-DA with {factors} factors", read=read, factors=pls.factors)
        return Classifier(pls.rule, guard, preparation), description

    lda = spa.fit(x, seeds.labels, check)
    names = ", ".join(bin_name(column) for column in preparation.columns[lda.variables])
    description = Message("{read}, by SPA-LDA on {names}", read=read, names=names)
    return Classifier(lda.rule, guard, preparation), description


def assess(
    seeds: Seeds, recipe: Recipe, rng: np.random.Generator, progress: Callable[[float], None]
) -> CrossValidation:
    """Assess a recipe by repeated, nested cross-validation: all of ``fit`` is done anew without each fold."""
    labels = seeds.labels
    classes = labels.max() + 1
    unknown_column = classes
    outer_folds = []
    for _ in range(REPEATS):
        outer_folds += folds.held_out(labels, seeds.groups, FOLDS, rng)

    # Each is a mean over the repeats.
    confusion = np.zeros((classes, classes + 1))
    right = np.zeros(len(labels))
    right_and_accepted = np.zeros(len(labels))
    for index, held in enumerate(outer_folds):
        check = partial(progress, 0.95 * index / len(outer_folds))
        check()
        classifier, _description = fit(seeds[~held], recipe, rng, check)
        chances, is_unknown = classifier.read(seeds.features[held, 0], seeds.histograms[held])
        nearest = chances.argmax(axis=1)
        is_right = nearest == labels[held]
        read_as = np.where(is_unknown, unknown_column, nearest)
        np.add.at(confusion, (labels[held], read_as), 1 / REPEATS)
        right[held] += is_right / REPEATS
        right_and_accepted[held] += (is_right & ~is_unknown) / REPEATS

    left_out_caught = []
    for label in range(classes):
        progress(0.95 + 0.05 * label / classes)
        left_out_caught.append(_caught_when_left_out(seeds, label, rng))

    weights = 1 / (classes * np.bincount(labels)[labels])  # Each cultivar counts alike: the balanced accuracy.
    unit_of_seed = folds.units(labels, seeds.groups)
    # Kish's effective sample size for these weights, reduced for seeds that come in lots or days.
    effective_seeds = _information(right, weights, labels, unit_of_seed) / (weights**2).sum()
    return CrossValidation(
        accuracy=min(float(weights @ right), 1),
        effective_seeds=float(effective_seeds),
        confusion=confusion.tolist(),
        information=_information(right_and_accepted, weights, labels, unit_of_seed),
        left_out_caught=left_out_caught,
    )


def _caught_when_left_out(seeds: Seeds, label: int, rng: np.random.Generator) -> float:
    """The share of a cultivar that is called unknown by a guard fitted to the other cultivars."""
    others = seeds[seeds.labels != label]
    inner_folds = folds.held_out(others.labels, others.groups, _INNER_FOLDS, rng)
    guard = learners.fit_guard(others.features, others.labels, inner_folds)
    return float(np.mean(guard.is_unknown(seeds.features[seeds.labels == label, 0])))


def _information(right: np.ndarray, weights: np.ndarray, labels: np.ndarray, unit_of_seed: np.ndarray) -> float:
    """The share of an independent seed's evidence that each seed carries: the inverse of the design effect.

    It is below 1 where lots or days differ by more than chance, and the more so the fewer of them there are.
    """
    from scipy.special import stdtrit

    units = unit_of_seed.max() + 1
    accuracy = weights @ right
    is_ungrouped = units == len(unit_of_seed)
    if is_ungrouped or not 0 < accuracy < 1 - 1e-9:
        return 1.0

    # The variance of the accuracy if seeds were independent, and its cluster-robust estimate.
    independent_variance = accuracy * (1 - accuracy) * (weights**2).sum()
    class_accuracies = np.bincount(labels, right) / np.bincount(labels)
    unit_residuals = np.bincount(unit_of_seed, weights * (right - class_accuracies[labels]))
    clustered_variance = (unit_residuals**2).sum() * units / (units - 1)

    # The excess is known only from these few units, so it is widened from a normal interval to Student's.
    excess = max(clustered_variance - independent_variance, 0)
    widening = (stdtrit(units - 1, 0.975) / 1.96) ** 2
    return float(independent_variance / (independent_variance + excess * widening))
