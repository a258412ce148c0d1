"""The linear mixed model by REML, and the Box-Cox transformation."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from station.trials.analysis.vigor import likelihood
from station.trials.analysis.vigor.design import GENOTYPE, Design
from station.trials.analysis.vigor.equations import Equations
from station.trials.analysis.vigor.likelihood import LEAST_SD, LikelihoodPoint, Profile
from station.trials.analysis.vigor.result import RESIDUAL, Fit, between, conditional_draws

_LEAST_EXPONENT = -5
_MOST_EXPONENT = 10
_AS_IF_FIXED = 1e7
"""A variance so great that a random term acts as a fixed one."""
_LEAST_RESIDUAL_SD = 1e-4
_MOST_SD = 100


class Reml:
    """The restricted likelihood of a linear mixed model, with its exact gradient.

    The parameters are each term's SD and then the residual's, in units of the observations' SD.
    """

    def __init__(self, design: Design, values: np.ndarray, tick: Callable[[], None] = lambda: None) -> None:
        self.design = design
        self.mean = float(values.mean())
        self.scale = float(values.std())
        self._tick = tick
        self.values = (values - self.mean) / self.scale

    def equations(self, x: np.ndarray) -> Equations:
        variances = dict(zip(self.design.terms, x[:-1] ** 2 + LEAST_SD**2, strict=True))
        residual_variance = x[-1] ** 2 + _LEAST_RESIDUAL_SD**2
        return Equations(self.design, np.full(self.design.count, 1 / residual_variance), variances)

    def __call__(self, x: np.ndarray) -> LikelihoodPoint:
        """Evaluate -2 log L = y'Py + log|C| + log|G| + log|R| + a constant, where y'Py = e'R⁻¹e + u'G⁻¹u."""
        self._tick()
        try:
            equations = self.equations(x)
        except np.linalg.LinAlgError:
            return LikelihoodPoint.impossible(x)
        weight = equations.weights[0]
        count = self.design.count
        effects = equations.solve(weight * self.values)
        errors = equations.errors

        # The slopes are those of -2 log L by each variance. Times the SD, they are those of the cost by the SD.
        residual_squares = weight * float(((self.values - effects.fitted) ** 2).sum())
        residual_slope = (count - residual_squares - weight * errors.fitted.sum()) * weight
        penalised_squares = residual_squares
        slopes = []
        for name, variance in equations.variances.items():
            penalty = effects.by_term[name] @ effects.by_term[name] / variance
            penalised_squares += penalty
            slopes.append((self.design.sizes[name] - penalty - errors.by_term[name].sum() / variance) / variance)

        normalising = (count - 1) * math.log(2 * math.pi * self.scale**2) - count * math.log(weight)
        return LikelihoodPoint(
            x,
            cost=(penalised_squares + equations.log_determinant + normalising) / 2,
            gradient=x * [*slopes, residual_slope],
            repeatability=equations.repeatability(),
        )

    def best(self, start: np.ndarray | None = None, tolerance: float = 1e-11) -> tuple[LikelihoodPoint, bool]:
        """The REML estimates, and whether they converged. By default it starts from equal shares of the variance."""
        count = len(self.design.terms) + 1
        start = np.full(count, count**-0.5) if start is None else np.maximum(start, 0.05)
        return likelihood.maximise(self, self(start), count, tolerance)


def fit(design: Design, values: np.ndarray, rng: np.random.Generator, tick: Callable[[], None] = lambda: None) -> Fit:
    """Fit by REML, with profile-likelihood intervals and a likelihood-ratio test of each term."""
    reml = Reml(design, values, tick)
    best, converged = reml.best()
    scale = reml.scale
    profile = Profile(reml, best, _MOST_SD)
    equations = reml.equations(best.x)
    solved = equations.solve(equations.weights * reml.values)

    # The equations give each variance a tiny floor. A term whose estimate is zero gets effects of exactly zero.
    present = {name: 1.0 if sd > 0 else 0.0 for name, sd in zip(design.terms, best.x, strict=False)}
    effects = {name: scale * present[name] * blups for name, blups in solved.by_term.items()}
    variances = {}
    for index, name in enumerate([*design.terms, RESIDUAL]):
        low, high = profile.interval(index)
        variances[name] = between((scale * best.x[index]) ** 2, (scale * low) ** 2, (scale * high) ** 2)
    return Fit(
        variances=variances,
        repeatability=between(best.repeatability * present[GENOTYPE], *profile.repeatability()),
        effects=effects,
        sds=scale * present[GENOTYPE] * np.sqrt(equations.errors.by_term[GENOTYPE]),
        draws=conditional_draws(equations, effects[GENOTYPE], rng, scale),
        equations=equations,
        converged=converged,
        loglik=-best.cost,
        tests={name: profile.likelihood_ratio(index, tolerance=1e-6) for index, name in enumerate(design.terms)},
        intercept=reml.mean + scale * float(solved.crossed[0]),
        residuals=scale * (reml.values - solved.fitted),
    )


@dataclass(frozen=True)
class BoxCox:
    """A Box-Cox transformation of the values plus ``shift``."""

    exponent: float
    """The likeliest under the mixed model, and the one that is applied."""
    all_fixed: float | None
    """The paper's exponent: the likeliest with all effects fixed. None if that model leaves no residual."""
    shift: float

    def apply(self, values: np.ndarray) -> np.ndarray:
        return special.boxcox(values + self.shift, self.exponent)

    def undo(self, values: np.ndarray) -> np.ndarray:
        return special.inv_boxcox(values, self.exponent) - self.shift


def box_cox(design: Design, values: np.ndarray, tick: Callable[[], None] = lambda: None) -> BoxCox:
    """Choose the exponent by profile likelihood. Values that are not all positive are shifted to start at 1."""
    from scipy.optimize import minimize_scalar

    shift = 0.0 if values.min() > 1e-6 * values.max() else 1 - float(values.min())
    geometric_mean = np.exp(np.log(values + shift).mean())
    relative = (values + shift) / geometric_mean  # Which makes the Jacobian 1.
    fixed = Equations(design, np.ones(design.count), dict.fromkeys(design.terms, _AS_IF_FIXED), intercept=False)
    untransformed, _ = Reml(design, values).best()

    def mixed_cost(exponent: float) -> float:
        best, _ = Reml(design, special.boxcox(relative, exponent), tick).best(untransformed.x, tolerance=1e-6)
        return best.cost

    def fixed_cost(exponent: float) -> float:
        transformed = special.boxcox(relative, exponent)
        return float(((transformed - fixed.solve(transformed).fitted) ** 2).sum())

    def best_exponent(cost: Callable[[float], float], step: float) -> float:
        """Search a grid, and refine its best point by Brent's method."""
        near = min(np.arange(_LEAST_EXPONENT, _MOST_EXPONENT + step, step), key=cost)
        bounds = np.clip([near - step, near + step], _LEAST_EXPONENT, _MOST_EXPONENT)
        return float(minimize_scalar(cost, bounds=bounds, options={"xatol": 1e-4}).x)

    residual_df = design.count - fixed.errors.fitted.sum()  # That sum is the trace of the hat matrix.
    return BoxCox(
        exponent=best_exponent(mixed_cost, step=1.5),
        all_fixed=best_exponent(fixed_cost, step=0.5) if residual_df > 0.5 else None,
        shift=shift,
    )
