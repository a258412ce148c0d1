"""The paper's own analysis: one Kennard-Stone split, and both classifiers on each subset of channels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from calibration.cultivar import chemometrics, plsda, spa
from calibration.cultivar.chemometrics import COMPARED, Preparation, Scaling
from calibration.cultivar.rules import Rule
from calibration.errors import CalibrationError


@dataclass(frozen=True)
class StudyRow:
    channels: str
    training_rate: float
    """By leave-one-out for PLS-DA, and on the training seeds themselves for SPA-LDA."""
    size: int
    """Its factors or variables."""
    confusion: np.ndarray
    """Of the test seeds."""

    @property
    def test_rate(self) -> float:
        return float(np.trace(self.confusion) / self.confusion.sum())


@dataclass(frozen=True)
class Study:
    training: np.ndarray
    pls: list[StudyRow]
    spa: list[StudyRow]
    thresholds: np.ndarray
    variables: list[int]
    discriminant_scores: np.ndarray
    """With ``thresholds`` and ``variables``, of the best trial of its kind."""
    pca_scores: np.ndarray
    pca_shares: np.ndarray


def best(trials: list[StudyRow]) -> StudyRow:
    """By the training seeds alone."""
    return max(trials, key=lambda trial: (trial.training_rate, -trial.size))


def run(
    histograms: np.ndarray,
    labels: np.ndarray,
    scaling: Scaling,
    progress: Callable[[float], None],
    subsets: Sequence[str] = COMPARED,
) -> Study:
    everything = Preparation.fit(histograms, subsets[0], scaling).apply(histograms)
    training = chemometrics.kennard_stone(everything, labels)
    classes = labels.max() + 1
    by_pls = []
    by_spa = []
    details = {}

    def confusion(rule: Rule, x: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        cells = labels[chosen] * classes + rule.scores(x[chosen]).argmax(axis=1)
        return np.bincount(cells, minlength=classes**2).reshape(classes, classes)

    for index, subset in enumerate(subsets):
        check = partial(progress, index / len(subsets))
        try:
            preparation = Preparation.fit(histograms[training], subset, scaling)
        except CalibrationError:  # Grey photographs have no hue.
            continue
        x = preparation.apply(histograms)
        pls = plsda.fit(x[training], labels[training], check)
        lda = spa.fit(x[training], labels[training], check)
        rate = float(np.trace(confusion(lda.rule, x, training)) / training.sum())
        by_pls.append(StudyRow(subset, pls.held_out_accuracy, pls.factors, confusion(pls.rule, x, ~training)))
        by_spa.append(StudyRow(subset, rate, len(lda.variables), confusion(lda.rule, x, ~training)))
        details[subset] = pls.rule.thresholds, preparation.columns[lda.variables].tolist(), x @ lda.discriminants
    thresholds = details[best(by_pls).channels][0]
    (_, variables, scores) = details[best(by_spa).channels]
    return Study(
        training,
        by_pls,
        by_spa,
        thresholds,
        variables,
        scores - scores.mean(axis=0),
        *chemometrics.principal_components(everything),
    )
