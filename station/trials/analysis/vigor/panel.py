"""The graders: how severe each is, how well they agree, and what their number is worth."""

from dataclasses import dataclass

import numpy as np

from station.trials.analysis.ranks import spearman
from station.trials.analysis.vigor.design import GRADER, PLOT
from station.trials.analysis.vigor.equations import Equations
from station.trials.analysis.vigor.layout import Data


@dataclass(frozen=True)
class Grader:
    name: str
    ratings: int
    mean: float
    effect: float | None
    """On the model's scale. A grader with a negative one gives lower ratings than the others."""
    agreement: float | None
    """Spearman's correlation with the mean of the others, over the plots that they share."""


@dataclass(frozen=True)
class PanelSize:
    graders: int
    repeatability: float
    gain_ratio: float


def graders_of(data: Data, effects: np.ndarray | None) -> list[Grader]:
    plots = data.codes[PLOT]
    graders = data.codes[GRADER]
    found = []
    means = np.bincount(graders, data.values) / np.bincount(graders)
    centred = data.values - means[graders]
    for index, name in enumerate(data.graders):
        own = graders == index
        counts = np.bincount(plots, ~own)[plots[own]]
        others = np.bincount(plots, centred * ~own)[plots[own]][counts > 0] / counts[counts > 0]
        effect = None if effects is None else float(effects[index])
        found.append(
            Grader(name, int(own.sum()), float(means[index]), effect, spearman(centred[own][counts > 0], others))
        )
    return found


def other_sizes(data: Data, equations: Equations) -> list[PanelSize]:
    """With the same variances, and the information from each plot scaled by the number of its graders."""
    pairs = len(np.unique(data.codes[PLOT] * len(data.graders) + data.codes[GRADER]))
    usual = round(pairs / data.size(PLOT))
    values = {
        size: Equations(equations.design, equations.weights * size / usual, equations.variances).repeatability()
        for size in ((usual - 1, usual, usual + 1) if usual > 1 else ())
    }
    return [
        PanelSize(size, value, (value / values[usual]) ** 0.5) for size, value in values.items() if values[usual] > 1e-3
    ]
