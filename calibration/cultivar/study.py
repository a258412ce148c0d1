"""The castor-seed paper's analysis: one Kennard-Stone split, and both classifiers on each subset of channels."""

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
    """How one classifier did on one subset of channels."""

    channels: str
    training_rate: float
    """By leave-one-out for PLS-DA, and on the training seeds themselves for SPA-LDA."""
    size: int
    """The number of its factors or variables."""
    confusion: np.ndarray
    """Of the test seeds."""

    @property
    def test_rate(self) -> float:
        return float(np.trace(self.confusion) / self.confusion.sum())


@dataclass(frozen=True)
class Study:
    """The comparison of PLS-DA and SPA-LDA over the subsets, with the details of the best model of each."""

    training: np.ndarray
    """The mask of the training seeds."""
    pls: list[StudyRow]
    spa: list[StudyRow]
    thresholds: np.ndarray
    """Of the best PLS-DA."""
    variables: list[int]
    """The histogram columns that the best SPA-LDA reads."""
    discriminant_scores: np.ndarray
    """Of every seed under that SPA-LDA, centred."""
    pca_scores: np.ndarray
    pca_shares: np.ndarray


def best(rows: list[StudyRow]) -> StudyRow:
    """The row with the best training rate, and among equals the smallest model. The test seeds have no say."""
    return max(rows, key=lambda row: (row.training_rate, -row.size))


def run(
    histograms: np.ndarray,
    labels: np.ndarray,
    scaling: Scaling,
    progress: Callable[[float], None],
    subsets: Sequence[str] = COMPARED,
) -> Study:
    """Compare the classifiers. The split and the PCA are made on the first subset."""
    all_variables = Preparation.fit(histograms, subsets[0], scaling).apply(histograms)
    training = chemometrics.kennard_stone(all_variables, labels)

    def confusion(rule: Rule, x: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        classes = labels.max() + 1
        counts = np.zeros((classes, classes), int)
        read_as = rule.scores(x[chosen]).argmax(axis=1)
        np.add.at(counts, (labels[chosen], read_as), 1)
        return counts

    pls_rows = []
    spa_rows = []
    thresholds = {}
    variables = {}
    discriminant_scores = {}
    for index, subset in enumerate(subsets):
        check = partial(progress, index / len(subsets))
        try:
            preparation = Preparation.fit(histograms[training], subset, scaling)
        except CalibrationError:  # Grey photographs have no hue.
            continue
        x = preparation.apply(histograms)

        pls = plsda.fit(x[training], labels[training], check)
        pls_rows.append(
            StudyRow(
                channels=subset,
                training_rate=pls.held_out_accuracy,
                size=pls.factors,
                confusion=confusion(pls.rule, x, ~training),
            )
        )
        thresholds[subset] = pls.rule.thresholds

        lda = spa.fit(x[training], labels[training], check)
        right_in_training = np.trace(confusion(lda.rule, x, training))
        spa_rows.append(
            StudyRow(
                channels=subset,
                training_rate=float(right_in_training / training.sum()),
                size=len(lda.variables),
                confusion=confusion(lda.rule, x, ~training),
            )
        )
        variables[subset] = preparation.columns[lda.variables].tolist()
        scores = x @ lda.discriminants
        discriminant_scores[subset] = scores - scores.mean(axis=0)

    best_for_pls = best(pls_rows).channels
    best_for_spa = best(spa_rows).channels
    pca_scores, pca_shares = chemometrics.principal_components(all_variables)
    return Study(
        training=training,
        pls=pls_rows,
        spa=spa_rows,
        thresholds=thresholds[best_for_pls],
        variables=variables[best_for_spa],
        discriminant_scores=discriminant_scores[best_for_spa],
        pca_scores=pca_scores,
        pca_shares=pca_shares,
    )
