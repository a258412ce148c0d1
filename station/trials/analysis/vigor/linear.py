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

_EXPONENTS = (-5, 10)
_LEAST_RESIDUAL_SD = 1e-4
_MOST_SD = 100


class Reml:
    """In units of the observations' SD. The parameters are each term's SD, then the residual's."""

    def __init__(self, design: Design, values: np.ndarray, tick: Callable[[], None] = lambda: None) -> None:
        self.design = design
        self.mean = float(values.mean())
        self.scale = float(values.std())
        self._tick = tick
        self.values = (values - self.mean) / self.scale

    def equations(self, x: np.ndarray) -> Equations:
        variances = dict(zip(self.design.terms, x[:-1] ** 2 + LEAST_SD**2, strict=True))
        return Equations(self.design, np.full(self.design.count, 1 / (x[-1] ** 2 + _LEAST_RESIDUAL_SD**2)), variances)

    def __call__(self, x: np.ndarray) -> LikelihoodPoint:
        self._tick()
        try:
            equations = self.equations(x)
        except np.linalg.LinAlgError:
            return LikelihoodPoint(x, math.inf, 0 * x, 0)
        weight = equations.weights[0]
        count = self.design.count
        effects = equations.solve(weight * self.values)
        errors = equations.errors
        squares = weight * float(((self.values - effects.fitted) ** 2).sum())
        slopes = []
        last = (count - squares - weight * errors.fitted.sum()) * weight
        for name, variance in equations.variances.items():
            squares += (own := effects.by_term[name] @ effects.by_term[name] / variance)
            slopes.append((self.design.sizes[name] - own - errors.by_term[name].sum() / variance) / variance)
        constant = (count - 1) * math.log(2 * math.pi * self.scale**2) - count * math.log(weight)
        cost = (squares + equations.log_determinant + constant) / 2
        return LikelihoodPoint(x, cost, x * [*slopes, last], equations.repeatability())

    def best(self, start: np.ndarray | None = None, tolerance: float = 1e-11) -> tuple[LikelihoodPoint, bool]:
        count = len(self.design.terms) + 1
        start = np.full(count, count**-0.5) if start is None else np.maximum(start, 0.05)
        return likelihood.maximise(self, self(start), count, tolerance)


def fit(design: Design, values: np.ndarray, rng: np.random.Generator, tick: Callable[[], None] = lambda: None) -> Fit:
    reml = Reml(design, values, tick)
    (best, converged) = reml.best()
    scale = reml.scale
    profile = Profile(reml, best, _MOST_SD)
    equations = reml.equations(best.x)
    solved = equations.solve(equations.weights * reml.values)
    present = dict(zip(design.terms, best.x > 0, strict=False))
    effects = {name: scale * present[name] * own for name, own in solved.by_term.items()}
    variances = {
        name: between(*((scale * sd) ** 2 for sd in (best.x[index], *profile.interval(index))))
        for index, name in enumerate([*design.terms, RESIDUAL])
    }
    return Fit(
        variances,
        between(best.repeatability * present[GENOTYPE], *profile.repeatability()),
        effects,
        scale * present[GENOTYPE] * np.sqrt(equations.errors.by_term[GENOTYPE]),
        conditional_draws(equations, effects[GENOTYPE], rng, scale),
        equations,
        converged,
        -best.cost,
        {name: profile.statistic(index, 1e-6) for index, name in enumerate(design.terms)},
        reml.mean + scale * float(solved.crossed[0]),
        scale * (reml.values - solved.fitted),
    )


@dataclass(frozen=True)
class BoxCox:
    exponent: float
    all_fixed: float | None
    """The paper's exponent."""
    shift: float

    def apply(self, values: np.ndarray) -> np.ndarray:
        return special.boxcox(values + self.shift, self.exponent)

    def undo(self, values: np.ndarray) -> np.ndarray:
        return special.inv_boxcox(values, self.exponent) - self.shift


def box_cox(design: Design, values: np.ndarray, tick: Callable[[], None] = lambda: None) -> BoxCox:
    """Values that are not all positive are first shifted to start at 1."""
    from scipy.optimize import minimize_scalar

    shift = 0.0 if values.min() > 1e-6 * values.max() else 1 - float(values.min())
    relative = (values + shift) / np.exp(np.log(values + shift).mean())  # Which makes the Jacobian 1.
    fixed = Equations(design, np.ones(design.count), dict.fromkeys(design.terms, 1e7), intercept=False)
    start = Reml(design, values).best()[0].x

    def mixed_cost(exponent: float) -> float:
        return Reml(design, special.boxcox(relative, exponent), tick).best(start, 1e-6)[0].cost

    def fixed_cost(exponent: float) -> float:
        changed = special.boxcox(relative, exponent)
        return float(((changed - fixed.solve(changed).fitted) ** 2).sum())

    def least(cost: Callable[[float], float], step: float) -> float:
        near = min(np.arange(_EXPONENTS[0], _EXPONENTS[1] + step, step), key=cost)
        bounds = np.clip([near - step, near + step], *_EXPONENTS)
        return float(minimize_scalar(cost, bounds=bounds, options={"xatol": 1e-4}).x)

    has_residual = design.count - fixed.errors.fitted.sum() > 0.5
    return BoxCox(least(mixed_cost, 1.5), least(fixed_cost, 0.5) if has_residual else None, shift)
