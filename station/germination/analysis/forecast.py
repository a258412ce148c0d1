"""A lot's germination, forecast from how its seeds look and how earlier lots of the species turned out.

Seeds look sound to all evaluators, to some, or to none. The logit of the first's germination varies normally
between lots. The others lie below it by a handicap each, which is the same in every lot. Posteriors are on grids.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit, softmax

from station.core.statistics.estimate import Estimate

LEAST_LOTS = 5
TEST_SEEDS = 400
_DRAWS = 20_000
_LOGITS = np.linspace(-7, 7, 201)
_SPREADS = np.geomspace(0.04, 4, 24)
_SPREAD_PRIOR_SD = 1.5
_HANDICAPS, _HANDICAP_PRIORS = np.linspace(-10, 2, 121), ((-1.3, 1.2), (-5.0, 1.5))
"""Mean and SD, in logits, for seeds that some and that none called sound."""


@dataclass(frozen=True)
class PastLot:
    looks: Sequence[int]
    """The seeds that all, some and none of the evaluators called sound."""
    sown: int
    normal: int
    normal_by_look: Sequence[int] | None = None
    """If those very seeds were sown."""


@dataclass(frozen=True)
class Forecast:
    germination: Estimate
    minimum_percent: int | None
    chance_of_minimum: float | None


def forecast(
    looks: Sequence[int], history: Sequence[PastLot], minimum_percent: int | None, rng: np.random.Generator
) -> Forecast | None:
    """Of a test of 400 seeds. None with too few earlier lots."""
    history = [lot for lot in history if lot.looks[0]]
    if len(history) < LEAST_LOTS:
        return None
    beliefs = [_handicap(history, look) for look in (1, 2)]
    rates = expit(_LOGITS[:, np.newaxis] + [0, *(belief @ _HANDICAPS for belief in beliefs)])
    fits = np.column_stack([softmax(_log_likelihood(lot, rates)) for lot in history])
    prior = np.log(_SPREADS) - (_SPREADS / _SPREAD_PRIOR_SD) ** 2 / 2
    posterior = softmax(np.log(_populations() @ fits + 1e-300).sum(axis=2) + prior)
    logits = rng.choice(_LOGITS, _DRAWS, p=np.tensordot(posterior, _populations(), 2))
    handicaps = [np.zeros(_DRAWS), *(rng.choice(_HANDICAPS, _DRAWS, p=belief) for belief in beliefs)]
    chances = (rng.dirichlet(np.add(looks, 0.2), _DRAWS).T * expit(logits + handicaps)).sum(axis=0)
    results = rng.binomial(TEST_SEEDS, chances) / TEST_SEEDS
    low, high = np.quantile(results, [0.025, 0.975]).tolist()
    chance = None if minimum_percent is None else float(np.mean(np.floor(100 * results + 0.5001) >= minimum_percent))
    return Forecast(Estimate(float(results.mean()), float(results.std()), low, high), minimum_percent, chance)


@cache
def _populations() -> np.ndarray:
    """By the species' mean and spread, the distribution of a lot's logit."""
    distances = (_LOGITS - _LOGITS[:, np.newaxis, np.newaxis]) / _SPREADS[:, np.newaxis]
    return softmax(-np.minimum(distances**2 / 2, 300), axis=2)


def _handicap(history: Sequence[PastLot], look: int) -> np.ndarray:
    """Only lots whose very seeds were sown tell of it."""
    mean, sd = _HANDICAP_PRIORS[look - 1]
    belief = -(((_HANDICAPS - mean) / sd) ** 2) / 2
    for lot in history:
        if normal := lot.normal_by_look:
            logit = np.log((normal[0] + 0.5) / (lot.looks[0] - normal[0] + 0.5))
            belief += _binomial(normal[look], lot.looks[look], expit(logit + _HANDICAPS))
    return softmax(belief)


def _log_likelihood(lot: PastLot, rates: np.ndarray) -> np.ndarray:
    """``rates`` are by the lot's logit and by look."""
    if lot.normal_by_look:
        return _binomial(lot.normal_by_look[0], lot.looks[0], rates[:, 0])
    shares = np.divide(lot.looks, sum(lot.looks))
    expected = rates @ shares
    # Other seeds were sown than were X-rayed, so the shares are uncertain too, and the test tells less.
    unsure = (rates**2 @ shares - expected**2) / sum(lot.looks)
    spread = 1 + unsure * lot.sown / (expected * (1 - expected))
    own = (lot.normal + 0.5) / (lot.sown + 1)
    return (_binomial(lot.normal, lot.sown, expected) - _binomial(lot.normal, lot.sown, np.array(own))) / spread


def _binomial(good: int, total: int, rate: np.ndarray) -> np.ndarray:
    return good * np.log(rate) + (total - good) * np.log1p(-rate)
