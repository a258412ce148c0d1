"""Whether Markov chains have converged.

The rank-normalised split R-hat and the bulk effective sample size decide (Vehtari et al. 2021, computed by ArviZ).
Raftery-Lewis and Heidelberger-Welch are given as the papers report them, but each passes some chains that have
plainly not converged.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

MAX_RHAT = 1.01
MIN_ESS = 400

_QUANTILE_ACCURACY = 0.005
_BURN_IN_TOLERANCE = 0.001
"""How near its stationary distribution the two-state chain must be after Raftery-Lewis's burn-in."""
_STATIONARITY_LEVEL = 0.05
_MAX_RELATIVE_HALFWIDTH = 0.1


@dataclass(frozen=True)
class RafteryLewis:
    """The length of run that Raftery and Lewis's (1992) diagnostic asks for, in draws."""

    burn_in: int
    total: int
    n_min: int
    """What independent draws would need."""
    dependence_factor: float
    """``total`` over ``n_min``."""


@dataclass(frozen=True)
class HeidelbergerWelch:
    """The outcome of Heidelberger and Welch's (1983) tests of stationarity and of the mean's halfwidth."""

    stationary: bool
    p: float
    start: int | None = None
    """The first draw, from 1, of the part that passed."""
    halfwidth_passed: bool | None = None
    mean: float | None = None
    halfwidth: float | None = None


@dataclass(frozen=True)
class Diagnosis:
    """All the diagnostics of one parameter. They are None where its chains do not allow them."""

    rhat: float | None
    ess: float | None
    converged: bool
    raftery_lewis: RafteryLewis | None
    heidelberger_welch: HeidelbergerWelch | None
    """Like ``raftery_lewis``, of the first chain."""


def diagnose(chains: np.ndarray) -> Diagnosis:
    """Diagnose one parameter, given as an array of chains by draws."""
    from arviz_stats.base import array_stats

    with np.errstate(all="ignore"):
        rhat = float(array_stats.rhat(chains))
        ess = float(array_stats.ess(chains))
    if not (math.isfinite(rhat) and math.isfinite(ess)):
        return Diagnosis(rhat=None, ess=None, converged=False, raftery_lewis=None, heidelberger_welch=None)
    return Diagnosis(
        rhat=rhat,
        ess=ess,
        converged=is_enough(rhat, ess),
        raftery_lewis=raftery_lewis(chains[0]),
        heidelberger_welch=heidelberger_welch(chains[0]),
    )


def is_enough(rhat: float | None, ess: float | None) -> bool:
    """Whether chains with this R-hat and effective sample size count as converged."""
    return rhat is not None and ess is not None and rhat <= MAX_RHAT and ess >= MIN_ESS


def may_have_converged(draws: np.ndarray) -> bool:
    """A quick look by the plain split R-hat, which spares ``worst`` while the answer is clearly no."""
    chains, length, parameters = draws.shape
    even_length = length // 2 * 2
    halves = draws[:, :even_length].reshape(2 * chains, -1, parameters)
    between = halves.mean(axis=1).var(axis=0, ddof=1)
    within = halves.var(axis=1).mean(axis=0)
    return bool(np.all(between <= (MAX_RHAT**2 - 1) * within))


def worst(draws: np.ndarray) -> tuple[float | None, float | None]:
    """The greatest R-hat and least effective sample size, of chains by draws by parameters."""
    from arviz_stats.base import array_stats

    with np.errstate(all="ignore"):
        rhat = float(np.max(array_stats.rhat(draws, chain_axis=0, draw_axis=1)))
        ess = float(np.min(array_stats.ess(draws, chain_axis=0, draw_axis=1)))
    return (rhat, ess) if math.isfinite(rhat) and math.isfinite(ess) else (None, None)


def raftery_lewis(draws: np.ndarray, quantile: float = 0.025) -> RafteryLewis | None:
    """The run that finds a quantile to ±0.005 with probability 0.95. None if the chain is too short to say.

    Whether each draw is below the quantile is a series of 0 and 1. Thinned enough, that is a two-state Markov chain,
    whose two transition probabilities give the burn-in and the length in closed form.
    """
    precision = (special.ndtri(0.975) / _QUANTILE_ACCURACY) ** 2
    n_min = math.ceil(quantile * (1 - quantile) * precision)
    if len(draws) < n_min:
        return None

    below = (draws <= np.quantile(draws, quantile)).astype(int)
    thinning = next((step for step in range(1, len(draws) // 4) if _is_first_order(below[::step])), None)
    if thinning is None:
        return None

    thinned = below[::thinning]
    transitions = np.bincount(2 * thinned[:-1] + thinned[1:], minlength=4).reshape(2, 2)  # From, to.
    if not (transitions[0, 1] and transitions[1, 0]):
        return None
    alpha = transitions[0, 1] / transitions[0].sum()
    beta = transitions[1, 0] / transitions[1].sum()

    second_eigenvalue = min(max(abs(1 - alpha - beta), 1e-12), 1 - 1e-12)  # Its logarithm must be finite, and not 0.
    steps_to_settle = math.log(_BURN_IN_TOLERANCE * (alpha + beta) / max(alpha, beta)) / math.log(second_eigenvalue)
    steps_to_keep = (2 - alpha - beta) * alpha * beta / (alpha + beta) ** 3 * precision
    burn_in = thinning * math.ceil(steps_to_settle)
    total = burn_in + thinning * math.ceil(steps_to_keep)
    return RafteryLewis(burn_in=burn_in, total=total, n_min=n_min, dependence_factor=total / n_min)


def _is_first_order(states: np.ndarray) -> bool:
    """Whether BIC prefers a first-order Markov chain to a second-order one for a series of 0 and 1."""
    triples = np.bincount(4 * states[:-2] + 2 * states[1:-1] + states[2:], minlength=8).reshape(2, 2, 2)
    middle = np.maximum(triples.sum(axis=(0, 2), keepdims=True), 1)
    fitted = triples.sum(axis=2, keepdims=True) * triples.sum(axis=0, keepdims=True) / middle
    g_squared = 2 * special.rel_entr(triples, fitted).sum()
    penalty = 2 * math.log(len(states) - 2)  # The second order has two more parameters.
    return bool(g_squared < penalty)


def heidelberger_welch(draws: np.ndarray) -> HeidelbergerWelch | None:
    """Test a chain for stationarity by the Cramér-von Mises statistic. None if its second half is constant.

    A tenth of the chain is dropped at a time, up to four, until what is left passes at the 5% level.
    """
    count = len(draws)
    second_half = draws[math.ceil(count / 2) - 1 :]
    spectrum = spectrum_at_zero(second_half)
    if not spectrum:
        return None
    for tenths in range(5):
        start = math.ceil(tenths * count / 10)
        rest = draws[start:]
        bridge = np.cumsum(rest - rest.mean())
        statistic = float(bridge @ bridge) / (len(rest) ** 2 * spectrum)
        p = 1 - _cramer_von_mises(statistic)
        if p > _STATIONARITY_LEVEL:
            mean = float(rest.mean())
            halfwidth = 1.96 * math.sqrt(spectrum_at_zero(rest) / len(rest))
            return HeidelbergerWelch(
                stationary=True,
                p=p,
                start=start + 1,
                halfwidth_passed=halfwidth <= _MAX_RELATIVE_HALFWIDTH * abs(mean),
                mean=mean,
                halfwidth=halfwidth,
            )
    return HeidelbergerWelch(stationary=False, p=p)


def spectrum_at_zero(draws: np.ndarray) -> float:
    """The spectral density at frequency zero, which is the variance of the chain's mean times its length.

    It is that of the autoregression that AIC prefers, fitted by the Levinson-Durbin recursion.
    """
    if np.ptp(draws) == 0:
        return 0.0
    count = len(draws)
    centred = draws - draws.mean()
    max_order = min(count - 2, int(10 * math.log10(count)))
    covariances = np.array([centred[lag:] @ centred[: count - lag] for lag in range(max_order + 1)]) / count

    # Order 0 is white noise.
    coefficients = np.zeros(0)
    variance = covariances[0]
    aic = count * math.log(variance)
    spectrum = variance * count / (count - 1)
    fits = [(aic, spectrum)]
    for order in range(1, max_order + 1):
        reflection = (covariances[order] - coefficients @ covariances[order - 1 : 0 : -1]) / variance
        coefficients = np.append(coefficients - reflection * coefficients[::-1], reflection)
        variance *= 1 - reflection**2
        aic = count * math.log(variance) + 2 * order
        spectrum = variance * count / (count - order - 1) / (1 - coefficients.sum()) ** 2
        fits.append((aic, spectrum))
    _, best_spectrum = min(fits)
    return float(best_spectrum)


def _cramer_von_mises(statistic: float) -> float:
    """The statistic's limiting distribution function, by Anderson and Darling's series."""
    if statistic > 5:
        return 1.0
    k = np.arange(12)
    u = (4 * k + 1) ** 2 / (16 * statistic)
    terms = special.gamma(k + 0.5) / special.gamma(k + 1) * np.sqrt(4 * k + 1) * np.exp(-u) * special.kv(0.25, u)
    return min(float(terms.sum()) / (math.pi**1.5 * math.sqrt(statistic)), 1.0)
