"""The paper's cross-validation: cells are removed, and each model predicts their means."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from station.core.errors import InputError
from station.core.language import phrase, tr
from station.trials.analysis.ranks import pearson, spearman
from station.trials.analysis.stability import classic
from station.trials.analysis.stability.bayes import SamplerRun
from station.trials.analysis.stability.yields import Yields

SHARES = (0.1, 0.2)
MODELS = (phrase("Bayesian AMMI"), phrase("EM-AMMI"), phrase("additive"))


@dataclass(frozen=True)
class PredictionAccuracy:
    removed: float
    model: str
    pearson: float | None
    spearman: float | None
    press: float
    """The mean squared error of a removed cell."""


def check(
    yields: Yields, rng: np.random.Generator, progress: Callable[[float], None], rounds: int = 1
) -> list[PredictionAccuracy]:
    """Means over the folds. Each model chooses its axes anew, without the removed cells."""
    found = []
    for index, share in enumerate(SHARES):
        scores = []
        folds = _folds(yields, share, rounds, rng)
        for fold, cells in enumerate(folds):

            def tick(done: float = (index + fold / len(folds)) / len(SHARES)) -> None:
                progress(done)

            rest = yields.without(cells)
            truth = yields.means.ravel()[cells]
            kept = classic.cornelius(rest, classic.anova(rest)[-1], tick)[1]
            tables = (
                SamplerRun(rest, None, rng, tick, count=4).mean(150),
                classic.steady(rest.means, kept, classic.NEAR, tick).fitted,
                classic.steady(rest.means, 0, classic.NEAR, tick).fitted,
            )
            guesses = [np.maximum(table.ravel()[cells], yields.floor) for table in tables]
            scores.append([[pearson(own, truth), spearman(own, truth), np.mean((own - truth) ** 2)] for own in guesses])
        for model, means in zip(MODELS, np.array(scores, float).mean(axis=0).tolist(), strict=True):
            linear, ranked = (None if np.isnan(value) else value for value in means[:2])
            found.append(PredictionAccuracy(share, model, linear, ranked, means[2]))
    return found


def _folds(yields: Yields, share: float, rounds: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Each round removes every cell once, except where that would break the design apart."""
    seen = yields.counts > 0
    folds = []
    spare = np.flatnonzero(seen & (seen.sum(axis=1, keepdims=True) > 1))
    for cells in (fold for _ in range(rounds) for fold in np.array_split(rng.permutation(spare), round(1 / share))):
        rest = yields.without(cells)
        if len(cells) and not rest.groups().max() and (rest.counts > 0).sum(axis=0).min() > 1:
            folds.append(cells)
    if not folds:
        raise InputError(
            tr("The trial is too sparse to lose {share:.0%} of its cells. Leave the prediction check out.", share=share)
        )
    return folds
