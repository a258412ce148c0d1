"""The paper's cross-validation: cells are removed, and each model predicts their means."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from station.core.errors import InputError
from station.core.language import phrase, tr
from station.trials.analysis.ranks import pearson, spearman
from station.trials.analysis.stability import classic
from station.trials.analysis.stability.anova import joint_anova
from station.trials.analysis.stability.bayes import SamplerRun
from station.trials.analysis.stability.yields import Yields

SHARES = (0.1, 0.2)
MODELS = (phrase("Bayesian AMMI"), phrase("EM-AMMI"), phrase("additive"))


@dataclass(frozen=True)
class PredictionAccuracy:
    """How well a model predicted the cells that were removed, at one share of them: means over the folds."""

    removed: float
    model: str
    pearson: float | None
    spearman: float | None
    press: float
    """The mean squared error of a removed cell."""


def check(
    yields: Yields, rng: np.random.Generator, progress: Callable[[float], None], rounds: int = 1
) -> list[PredictionAccuracy]:
    """Cross-validate each model at each share of cells removed."""
    found = []
    for index, share in enumerate(SHARES):
        folds = _folds(yields, share, rounds, rng)
        scores = []
        for fold, cells in enumerate(folds):
            done = (index + fold / len(folds)) / len(SHARES)
            scores.append(_score_fold(yields, cells, rng, tick=partial(progress, done)))
        mean_scores = np.array(scores, float).mean(axis=0).tolist()  # A correlation of None becomes NaN.
        for model, (linear, ranked, press) in zip(MODELS, mean_scores, strict=True):
            found.append(
                PredictionAccuracy(
                    removed=share,
                    model=model,
                    pearson=None if np.isnan(linear) else linear,
                    spearman=None if np.isnan(ranked) else ranked,
                    press=press,
                )
            )
    return found


def _score_fold(
    yields: Yields, cells: np.ndarray, rng: np.random.Generator, tick: Callable[[], None]
) -> list[list[float | None]]:
    """Each model's two correlations and mean squared error. It chooses its axes anew, without the removed cells."""
    training = yields.without(cells)
    truth = yields.means.ravel()[cells]
    _, kept = classic.cornelius(training, joint_anova(training).residual, tick)
    bayesian = SamplerRun(training, None, rng, tick, count=4).mean_table(steps=150)
    em_ammi = classic.fit(training.means, kept, classic.NEAR, tick).fitted
    additive = classic.fit(training.means, 0, classic.NEAR, tick).fitted
    scores = []
    for table in (bayesian, em_ammi, additive):
        predicted = np.maximum(table.ravel()[cells], yields.floor)
        scores.append([pearson(predicted, truth), spearman(predicted, truth), np.mean((predicted - truth) ** 2)])
    return scores


def _folds(yields: Yields, share: float, rounds: int, rng: np.random.Generator) -> list[np.ndarray]:
    """The cells that each fold removes. A round removes every cell once, unless that breaks the design apart."""
    is_tested_elsewhere = yields.environments_tested[:, np.newaxis] > 1
    removable = np.flatnonzero((yields.counts > 0) & is_tested_elsewhere)
    folds = []
    for _ in range(rounds):
        for cells in np.array_split(rng.permutation(removable), round(1 / share)):
            training = yields.without(cells)
            is_connected = training.components().max() == 0
            fewest_genotypes = (training.counts > 0).sum(axis=0).min()
            if len(cells) and is_connected and fewest_genotypes > 1:
                folds.append(cells)
    if not folds:
        raise InputError(
            tr("The trial is too sparse to lose {share:.0%} of its cells. Leave the prediction check out.", share=share)
        )
    return folds
