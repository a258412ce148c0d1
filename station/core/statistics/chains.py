"""Whether Markov chains have converged.

R-hat and effective sample size decide. Raftery-Lewis and Heidelberger-Welch are given as the papers
report them, but each passes some chains that have plainly not converged.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

MAX_RHAT = 1.01
MIN_ESS = 400


@dataclass(frozen=True)
class RafteryLewis:
    burn_in: int
    total: int
    n_min: int
    dependence_factor: float


@dataclass(frozen=True)
class HeidelbergerWelch:
    stationary: bool
    p: float
    start: int | None = None
    """The first draw, from 1, of the part that passed."""
    halfwidth_passed: bool | None = None
    mean: float | None = None
    halfwidth: float | None = None


@dataclass(frozen=True)
class Diagnosis:
    rhat: float | None
    ess: float | None
    converged: bool
    raftery_lewis: RafteryLewis | None
    heidelberger_welch: HeidelbergerWelch | None
    """Like ``raftery_lewis``, of the first chain."""


def diagnose(chains: np.ndarray) -> Diagnosis:
    """Of one parameter, given as chains by draws."""
    from arviz_stats.base import array_stats

    with np.errstate(all="ignore"):
        rhat = float(array_stats.rhat(chains))
        ess = float(array_stats.ess(chains))
    if not (math.isfinite(rhat) and math.isfinite(ess)):
        return Diagnosis(None, None, False, None, None)
    converged = is_enough(rhat, ess)
    return Diagnosis(rhat, ess, converged, raftery_lewis(chains[0]), heidelberger_welch(chains[0]))


def is_enough(rhat: float | None, ess: float | None) -> bool:
    return rhat is not None and ess is not None and rhat <= MAX_RHAT and ess >= MIN_ESS


def may_have_converged(draws: np.ndarray) -> bool:
    """A quick look by the plain split R-hat, which spares ``worst`` while the answer is clearly no."""
    halves = draws[:, : draws.shape[1] // 2 * 2].reshape(2 * len(draws), -1, draws.shape[2])
    return bool(np.all(halves.mean(axis=1).var(axis=0, ddof=1) <= (MAX_RHAT**2 - 1) * halves.var(axis=1).mean(axis=0)))


def worst(draws: np.ndarray) -> tuple[float | None, float | None]:
    """The greatest R-hat and least effective sample size, of chains by draws by parameters."""
    from arviz_stats.base import array_stats

    with np.errstate(all="ignore"):
        rhat = float(np.max(array_stats.rhat(draws, chain_axis=0, draw_axis=1)))
        ess = float(np.min(array_stats.ess(draws, chain_axis=0, draw_axis=1)))
    return (rhat, ess) if math.isfinite(rhat) and math.isfinite(ess) else (None, None)


def raftery_lewis(draws: np.ndarray, quantile: float = 0.025) -> RafteryLewis | None:
    """The run that finds a quantile to ±0.005 with probability 0.95. None if the chain is too short to say."""
    precision = (special.ndtri(0.975) / 0.005) ** 2
    n_min = math.ceil(quantile * (1 - quantile) * precision)
    if len(draws) < n_min:
        return None
    below = (draws <= np.quantile(draws, quantile)).astype(int)
    thinning = next((k for k in range(1, len(draws) // 4) if _is_first_order(below[::k])), None)
    if thinning is None:
        return None
    thinned = below[::thinning]
    moves = np.bincount(2 * thinned[:-1] + thinned[1:], minlength=4).reshape(2, 2)
    if not (moves[0, 1] and moves[1, 0]):
        return None
    down = moves[0, 1] / moves[0].sum()
    up = moves[1, 0] / moves[1].sum()
    memory = min(max(abs(1 - down - up), 1e-12), 1 - 1e-12)
    burn_in = thinning * math.ceil(math.log(0.001 * (down + up) / max(down, up)) / math.log(memory))
    total = burn_in + thinning * math.ceil((2 - down - up) * down * up / (down + up) ** 3 * precision)
    return RafteryLewis(burn_in, total, n_min, total / n_min)


def _is_first_order(states: np.ndarray) -> bool:
    """Whether BIC prefers a first-order Markov chain to a second-order one for a series of 0 and 1."""
    triples = np.bincount(4 * states[:-2] + 2 * states[1:-1] + states[2:], minlength=8).reshape(2, 2, 2)
    middle = np.maximum(triples.sum(axis=(0, 2), keepdims=True), 1)
    fitted = triples.sum(axis=2, keepdims=True) * triples.sum(axis=0, keepdims=True) / middle
    return bool(2 * special.rel_entr(triples, fitted).sum() < 2 * math.log(len(states) - 2))


def heidelberger_welch(draws: np.ndarray) -> HeidelbergerWelch | None:
    """Drops a tenth of the chain at a time, until what is left passes as stationary at the 5% level."""
    count = len(draws)
    spectrum = spectrum_at_zero(draws[math.ceil(count / 2) - 1 :])
    if not spectrum:
        return None
    for tenths in range(5):
        start = math.ceil(tenths * count / 10)
        rest = draws[start:]
        bridge = np.cumsum(rest - rest.mean())
        p = 1 - _cramer_von_mises(float(bridge @ bridge) / (len(rest) ** 2 * spectrum))
        if p > 0.05:
            mean = float(rest.mean())
            halfwidth = 1.96 * math.sqrt(spectrum_at_zero(rest) / len(rest))
            return HeidelbergerWelch(True, p, start + 1, halfwidth <= 0.1 * abs(mean), mean, halfwidth)
    return HeidelbergerWelch(False, p)


def spectrum_at_zero(draws: np.ndarray) -> float:
    """From the autoregression that AIC prefers, fitted by the Levinson-Durbin recursion."""
    if np.ptp(draws) == 0:
        return 0.0
    count = len(draws)
    centred = draws - draws.mean()
    lags = min(count - 2, int(10 * math.log10(count)))
    covariances = np.array([centred[lag:] @ centred[: count - lag] for lag in range(lags + 1)]) / count
    coefficients = np.zeros(0)
    variance = covariances[0]
    fits = [(count * math.log(variance), variance * count / (count - 1))]
    for order in range(1, lags + 1):
        reflection = (covariances[order] - coefficients @ covariances[order - 1 : 0 : -1]) / variance
        coefficients = np.append(coefficients - reflection * coefficients[::-1], reflection)
        variance *= 1 - reflection**2
        spectrum = variance * count / (count - order - 1) / (1 - coefficients.sum()) ** 2
        fits.append((count * math.log(variance) + 2 * order, spectrum))
    return float(min(fits)[1])


def _cramer_von_mises(statistic: float) -> float:
    """The limiting distribution function, by Anderson and Darling's series."""
    if statistic > 5:
        return 1.0
    k = np.arange(12)
    u = (4 * k + 1) ** 2 / (16 * statistic)
    terms = special.gamma(k + 0.5) / special.gamma(k + 1) * np.sqrt(4 * k + 1) * np.exp(-u) * special.kv(0.25, u)
    return min(float(terms.sum()) / (math.pi**1.5 * math.sqrt(statistic)), 1.0)
