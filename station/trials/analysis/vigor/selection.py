"""Which genotypes to keep, how sure that is, and what it gains."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from station.core.errors import InputError
from station.core.language import tr
from station.trials.analysis.vigor.design import GENOTYPE
from station.trials.analysis.vigor.result import Fit


@dataclass(frozen=True)
class Selection:
    order: np.ndarray
    """Of all genotypes, best first."""
    candidates: np.ndarray
    selected: np.ndarray
    chance_top: np.ndarray
    chance_over_checks: np.ndarray | None

    def gain(self, values: np.ndarray) -> float:
        return float(values[self.selected].mean() - values[self.candidates].mean())


def select(fit: Fit, is_check: np.ndarray, higher_is_better: bool, share: float, rng: np.random.Generator) -> Selection:
    sign = 1 if higher_is_better else -1
    candidates = np.flatnonzero(~is_check)
    if len(candidates) < 2:
        raise InputError(tr("Fewer than two genotypes are not checks, so there is nothing to select. Unmark some."))
    count = int(np.clip(share * len(candidates) + 0.5, 1, len(candidates) - 1))
    order = np.argsort(-sign * fit.effects[GENOTYPE], kind="stable")
    top, over = np.zeros((2, len(is_check)))
    for means, sds in zip(sign * fit.draws.means, fit.draws.sds, strict=True):
        drawn = means + sds * rng.standard_normal(len(means))
        first_out, last_in = np.partition(drawn[candidates], [-count - 1, -count])[[-count - 1, -count]]
        # Its chance of passing the bar that the others set is far steadier than a count of its wins.
        top += special.ndtr((means - np.where(drawn >= last_in, first_out, last_in)) / sds)
        if is_check.any():
            over += special.ndtr((means - drawn[is_check].max()) / sds)
    draws = len(fit.draws.means)
    return Selection(
        order, candidates, order[~is_check[order]][:count], top / draws, over / draws if is_check.any() else None
    )


def category_chances(fit: Fit) -> np.ndarray:
    """Genotypes by categories: how a new plot of each would be rated, in any block and by any grader."""
    noise = 1 + sum(own.mean for name, own in fit.variances.items() if name != GENOTYPE)
    return _shares(fit, fit.effects[GENOTYPE][:, np.newaxis], np.sqrt(noise + fit.sds**2)[:, np.newaxis])


def average_genotype_chances(fit: Fit, genotypes: np.ndarray) -> np.ndarray:
    """The paper's, which leave out the spread between genotypes, plots, blocks and graders."""
    return _shares(fit, fit.effects[GENOTYPE][genotypes].mean(), 1)


def _shares(fit: Fit, mean: np.ndarray, sd: np.ndarray | float) -> np.ndarray:
    edges = np.array([-np.inf, *(threshold.mean for threshold in fit.thresholds), np.inf])
    return np.diff(special.ndtr((edges - mean) / sd))
