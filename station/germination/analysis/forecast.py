"""A lot's germination, forecast from how its seeds look and how earlier lots of the species turned out.

The model is a hierarchical logit-normal one. A seed has one of three looks: sound to all evaluators, to some, or to
none. The logit of the germination of seeds that look sound to all varies normally between lots. The two other looks
lie below it by an offset each, which is the same in every lot. Posteriors are computed on grids.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit, softmax

from station.core.statistics.estimate import Estimate

SOUND_TO_ALL = 0
SOUND_TO_SOME = 1
SOUND_TO_NONE = 2
LOOKS = (SOUND_TO_ALL, SOUND_TO_SOME, SOUND_TO_NONE)
"""The order of all that is listed by look."""

LEAST_LOTS = 5
TEST_SEEDS = 400
_DRAWS = 20_000

_LOGITS = np.linspace(-7, 7, 201)
"""The grid of a lot's logit, and of the species' mean logit."""
_SPREADS = np.geomspace(0.04, 4, 24)
"""The grid of the SD of that logit between lots."""
_OFFSETS = np.linspace(-10, 2, 121)

_SPREAD_PRIOR_SD = 1.5
"""Of a half-normal prior."""
_OFFSET_PRIORS = {SOUND_TO_SOME: (-1.3, 1.2), SOUND_TO_NONE: (-5.0, 1.5)}
"""The mean and SD of each normal prior, in logits."""
_LOOK_PRIOR_SEEDS = 0.2
"""Of each look, in the Dirichlet prior of a lot's shares."""


@dataclass(frozen=True)
class PastLot:
    """An earlier lot of the species: how its seeds looked, and how many germinated."""

    looks: Sequence[int]
    """The seeds that all, some and none of the evaluators called sound."""
    sown: int
    normal: int
    normal_by_look: Sequence[int] | None = None
    """If those very seeds were sown."""


@dataclass(frozen=True)
class Forecast:
    """The share of normal seedlings that a test is expected to give, and its chance of reaching the minimum."""

    germination: Estimate
    minimum_percent: int | None
    chance_of_minimum: float | None


def forecast(
    looks: Sequence[int], history: Sequence[PastLot], minimum_percent: int | None, rng: np.random.Generator
) -> Forecast | None:
    """Forecast a test of 400 seeds from its posterior predictive distribution. None with too few earlier lots."""
    history = [lot for lot in history if lot.looks[SOUND_TO_ALL]]
    if len(history) < LEAST_LOTS:
        return None
    offset_posteriors = [_offset_posterior(history, look) for look in (SOUND_TO_SOME, SOUND_TO_NONE)]
    mean_offsets = [posterior @ _OFFSETS for posterior in offset_posteriors]
    logit_chances = _new_lot_logit(history, [0, *mean_offsets])

    logits = rng.choice(_LOGITS, _DRAWS, p=logit_chances)
    offsets = [rng.choice(_OFFSETS, _DRAWS, p=posterior) for posterior in offset_posteriors]
    rates_by_look = expit(logits + np.array([np.zeros(_DRAWS), *offsets]))
    shares_by_look = rng.dirichlet(np.add(looks, _LOOK_PRIOR_SEEDS), _DRAWS).T
    lot_rates = (shares_by_look * rates_by_look).sum(axis=0)
    results = rng.binomial(TEST_SEEDS, lot_rates) / TEST_SEEDS

    low, high = np.quantile(results, [0.025, 0.975]).tolist()
    germination = Estimate(float(results.mean()), float(results.std()), low, high)
    chance_of_minimum = None
    if minimum_percent is not None:
        whole_percents = np.floor(100 * results + 0.5001)  # Halves go upward, as in a real test.
        chance_of_minimum = float(np.mean(whole_percents >= minimum_percent))
    return Forecast(germination, minimum_percent, chance_of_minimum)


def _new_lot_logit(history: Sequence[PastLot], offsets: Sequence[float]) -> np.ndarray:
    """The predictive distribution of a new lot's logit, with the species' mean and spread integrated out."""
    rates = expit(_LOGITS[:, np.newaxis] + offsets)
    likelihoods = np.column_stack([softmax(_log_likelihood(lot, rates)) for lot in history])
    # By the species' mean and spread, with each earlier lot's own logit integrated out.
    log_likelihood = np.log(_populations() @ likelihoods + 1e-300).sum(axis=2)
    # The first term is the width of a step of the geometric grid. The mean's prior is flat.
    log_prior = np.log(_SPREADS) - (_SPREADS / _SPREAD_PRIOR_SD) ** 2 / 2
    posterior = softmax(log_likelihood + log_prior)
    return np.tensordot(posterior, _populations(), 2)


@cache
def _populations() -> np.ndarray:
    """By the species' mean and spread, the distribution of a lot's logit."""
    z_scores = (_LOGITS - _LOGITS[:, np.newaxis, np.newaxis]) / _SPREADS[:, np.newaxis]
    return softmax(-np.minimum(z_scores**2 / 2, 300), axis=2)


def _offset_posterior(history: Sequence[PastLot], look: int) -> np.ndarray:
    """The posterior of one look's offset. Only lots whose very seeds were sown tell of it."""
    mean, sd = _OFFSET_PRIORS[look]
    log_density = -(((_OFFSETS - mean) / sd) ** 2) / 2
    for lot in history:
        if not lot.normal_by_look:
            continue
        germinated = lot.normal_by_look[SOUND_TO_ALL]
        failed = lot.looks[SOUND_TO_ALL] - germinated
        empirical_logit = np.log((germinated + 0.5) / (failed + 0.5))
        log_density += _log_binomial(lot.normal_by_look[look], lot.looks[look], expit(empirical_logit + _OFFSETS))
    return softmax(log_density)


def _log_likelihood(lot: PastLot, rates: np.ndarray) -> np.ndarray:
    """The log-likelihood of each logit on the grid. ``rates`` are of germination, by logit and by look."""
    if lot.normal_by_look:
        return _log_binomial(lot.normal_by_look[SOUND_TO_ALL], lot.looks[SOUND_TO_ALL], rates[:, SOUND_TO_ALL])

    # Other seeds were sown than were X-rayed, so the shares are uncertain too, and the test tells less.
    # That is allowed for as overdispersion, in a quasi-likelihood.
    xrayed = sum(lot.looks)
    shares = np.divide(lot.looks, xrayed)
    expected = rates @ shares
    variance_of_expected = (rates**2 @ shares - expected**2) / xrayed
    dispersion = 1 + variance_of_expected * lot.sown / (expected * (1 - expected))
    observed = np.array((lot.normal + 0.5) / (lot.sown + 1))
    log_ratio = _log_binomial(lot.normal, lot.sown, expected) - _log_binomial(lot.normal, lot.sown, observed)
    return log_ratio / dispersion


def _log_binomial(successes: int, trials: int, rate: np.ndarray) -> np.ndarray:
    """The binomial log-likelihood, without its constant."""
    return successes * np.log(rate) + (trials - successes) * np.log1p(-rate)
