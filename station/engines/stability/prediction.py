"""The paper's cross-validation: cells are removed, and each model predicts their means."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from station.engines.ranks import pearson, spearman
from station.engines.stability import classic
from station.engines.stability.bayes import Run
from station.engines.stability.yields import Yields
from station.errors import InputError

SHARES, MODELS = (0.1, 0.2), ("Bayesian AMMI", "EM-AMMI", "additive")


@dataclass(frozen=True)
class Accuracy:
    removed: float
    model: str
    pearson: float | None
    spearman: float | None
    press: float
    """The mean squared error of a removed cell."""


def check(
    yields: Yields, rng: np.random.Generator, progress: Callable[[float], None], repeats: int = 10
) -> list[Accuracy]:
    """Means over the repeats. Each model chooses its axes anew, without the removed cells."""
    found = []
    for index, share in enumerate(SHARES):
        scores = []
        for repeat in range(repeats):

            def tick(done: float = (index + repeat / repeats) / len(SHARES)) -> None:
                progress(done)

            cells = _removable(yields, share, rng)
            rest, truth = yields.without(cells), yields.means.ravel()[cells]
            kept = classic.cornelius(rest, classic.anova(rest)[-1], tick)[1]
            tables = (
                Run(rest, None, rng, tick, count=4).mean(150),
                classic.steady(rest.means, kept, classic.NEAR, tick).fitted,
                classic.steady(rest.means, 0, classic.NEAR, tick).fitted,
            )
            guesses = [np.maximum(table.ravel()[cells], yields.floor) for table in tables]
            scores.append([[pearson(own, truth), spearman(own, truth), np.mean((own - truth) ** 2)] for own in guesses])
        for model, means in zip(MODELS, np.array(scores, float).mean(axis=0).tolist(), strict=True):
            linear, ranked = (None if np.isnan(value) else value for value in means[:2])
            found.append(Accuracy(share, model, linear, ranked, means[2]))
    return found


def _removable(yields: Yields, share: float, rng: np.random.Generator) -> np.ndarray:
    """Cells without which the design is still connected, and no environment has a single genotype."""
    present = np.flatnonzero(yields.counts)
    for _ in range(500):
        cells = rng.choice(present, max(round(share * len(present)), 1), replace=False)
        rest = yields.without(cells)
        if not rest.groups().max() and (rest.counts > 0).sum(axis=0).min() > 1:
            return cells
    raise InputError(
        f"The trial is too sparse to lose {share:.0%} of its cells. Analyse it without the prediction check."
    )
