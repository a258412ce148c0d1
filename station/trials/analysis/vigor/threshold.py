"""The probit threshold model by the Laplace approximation, with an exact gradient."""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from station.core.statistics.estimate import Z
from station.trials.analysis.vigor import likelihood
from station.trials.analysis.vigor.design import GENOTYPE, Design
from station.trials.analysis.vigor.equations import Effects, Equations, Variances
from station.trials.analysis.vigor.likelihood import LEAST_SD, LikelihoodPoint, Profile
from station.trials.analysis.vigor.result import Fit, between, conditional_draws

MOST_SD = 30
_FAR = 1e3
_LAST_STEP = 3e-4


class Ratings:
    """Each rating's log-probability at a latent mean, and its derivatives."""

    def __init__(self, upper: np.ndarray, lower: np.ndarray, latent: np.ndarray) -> None:
        self.latent = latent
        self.a, self.b = a, b = np.maximum(upper - latent, -30), np.minimum(lower - latent, 30)
        side = np.copysign(1, -(a + b))  # The lower tail keeps its digits.
        chance = np.maximum(np.abs(special.ndtr(side * a) - special.ndtr(side * b)), 1e-300)
        self.loglik = float(np.log(chance).sum())
        divisor = math.sqrt(2 * math.pi) * chance
        self.at_a, self.at_b = (np.exp(-np.minimum(edge * edge, 1200) / 2) / divisor for edge in (a, b))
        self.score = self.at_b - self.at_a
        self.score_a = self.at_a * (a - self.score)
        self.score_b = self.at_b * (self.score - b)
        self.weight = np.clip(self.score_a + self.score_b, 1e-12, 1)

    def weight_slopes(self) -> tuple[np.ndarray, np.ndarray]:
        """By the upper and the lower threshold."""
        common = 1 - self.a * self.at_a + self.b * self.at_b
        twice = 2 * self.score
        return (
            self.at_a * (common - self.a**2) + twice * self.score_a,
            twice * self.score_b - self.at_b * (common - self.b**2),
        )


class Laplace:
    """The parameters are each term's SD, the first threshold, and the logarithms of the gaps to the next ones.

    Thresholds are in units of the total SD. The data fix those well, whatever the variances turn out to be.
    """

    def __init__(self, design: Design, categories: np.ndarray, tick: Callable[[], None] = lambda: None) -> None:
        """``categories`` count from 0, and each is used."""
        self.design = design
        self.categories = categories
        self._tick = tick
        self._sds = len(design.terms)
        self._standard = np.zeros(design.count)

    def start(self) -> np.ndarray:
        marginal = special.ndtri(np.bincount(self.categories).cumsum()[:-1] / self.design.count)
        sds = [1 if name == GENOTYPE else 0.6 for name in self.design.terms]
        return np.array([*sds, marginal[0], *np.log(np.diff(marginal))])

    def unpack(self, x: np.ndarray) -> tuple[dict[str, float], np.ndarray]:
        sds = x[: self._sds]
        steps = np.append(x[self._sds], np.exp(x[self._sds + 1 :]))
        return dict(zip(self.design.terms, sds**2 + LEAST_SD**2, strict=True)), steps.cumsum() * math.sqrt(
            1 + sds @ sds
        )

    def mode(
        self, variances: Variances, thresholds: np.ndarray, tolerance: float = 1e-5
    ) -> tuple[Ratings, Equations, Effects]:
        """Newton's method, from the last mode."""
        design = self.design
        edges = np.concatenate([[-_FAR], thresholds, [_FAR]])
        upper = edges[self.categories + 1]
        lower = edges[self.categories]
        total = math.sqrt(1 + sum(variances.values()))
        latent = self._standard * total
        for attempt in range(60):
            ratings = Ratings(upper, lower, latent)
            equations = Equations(design, ratings.weight, variances, intercept=False)
            effects = equations.solve(ratings.weight * latent + ratings.score)
            if (change := float(np.abs(effects.fitted - latent).max())) < tolerance:
                self._standard = effects.fitted / total
                return ratings, equations, effects
            latent = latent + (effects.fitted - latent) * (1 if attempt < 8 else min(1, 1 / change))
        raise np.linalg.LinAlgError

    def __call__(self, x: np.ndarray) -> LikelihoodPoint:
        self._tick()
        sds = x[: self._sds]
        if np.abs(sds).max() > 1.01 * MOST_SD or np.abs(x[self._sds :]).max() > 20:
            return LikelihoodPoint(x, math.inf, 0 * x, 0)
        variances, thresholds = self.unpack(x)
        try:
            ratings, equations, effects = self.mode(variances, thresholds, _LAST_STEP)
        except np.linalg.LinAlgError:
            return LikelihoodPoint(x, math.inf, 0 * x, 0)
        errors = equations.errors
        (by_upper, by_lower) = ratings.weight_slopes()
        # The mode moves with the parameters, and the weights with it. One more solve covers all of that.
        half = errors.fitted / 2
        moved = equations.solve(lean := half * (by_upper + by_lower))
        step = effects.fitted - ratings.latent  # The ratings were taken this far from the mode.
        shift = moved.fitted + step
        uppers = np.bincount(self.categories, ratings.at_a - half * by_upper + shift * ratings.score_a)
        lowers = np.bincount(self.categories, shift * ratings.score_b - ratings.at_b - half * by_lower)
        by_threshold = uppers[:-1] + lowers[1:]
        by_variance = []
        loglik = ratings.loglik + (ratings.score + lean - ratings.weight * step / 2) @ step
        loglik -= equations.log_determinant / 2
        for name, variance in variances.items():
            own = effects.by_term[name]
            loglik -= own @ own / variance / 2
            squares = own @ (own + 2 * moved.by_term[name]) + errors.by_term[name].sum()
            by_variance.append((squares / variance - len(own)) / variance)
        total = 1 + sds @ sds
        by_step = by_threshold[::-1].cumsum()[::-1] * math.sqrt(total) * np.append(1, np.exp(x[self._sds + 1 :]))
        gradient = np.append(sds * (np.array(by_variance) + by_threshold @ thresholds / total), by_step)
        return LikelihoodPoint(x, -float(loglik), -gradient, equations.repeatability())

    def best(self, tolerance: float = 1e-7) -> tuple[LikelihoodPoint, bool]:
        best, converged = likelihood.maximise(self, self(self.start()), self._sds, tolerance)
        return best, converged and best.x[: self._sds].max() < 0.9 * MOST_SD


def fit(
    design: Design, categories: np.ndarray, rng: np.random.Generator, tick: Callable[[], None] = lambda: None
) -> Fit:
    laplace = Laplace(design, categories, tick)
    best, converged = laplace.best()
    variances, thresholds = laplace.unpack(best.x)
    ratings, _, solved = laplace.mode(variances, thresholds)
    equations = Equations(design, ratings.weight, variances)  # Its intercept stands for the thresholds' common error.
    profile = Profile(laplace, best, MOST_SD)
    present = dict(zip(design.terms, best.x > 0, strict=False))
    effects = {name: present[name] * own for name, own in solved.by_term.items()}
    slopes = np.array([laplace.unpack(best.x + step)[1] - thresholds for step in 1e-6 * np.eye(len(best.x))]) / 1e-6
    reach = Z * np.sqrt(np.einsum("ik,ij,jk->k", slopes, profile.inverse, slopes))
    intervals = {
        name: between(*(sd**2 for sd in (best.x[index], *profile.interval(index))))
        for index, name in enumerate(design.terms)
    }
    return Fit(
        intervals,
        between(best.repeatability * present[GENOTYPE], *profile.repeatability()),
        effects,
        present[GENOTYPE] * np.sqrt(equations.errors.by_term[GENOTYPE]),
        conditional_draws(equations, effects[GENOTYPE], rng),
        equations,
        converged,
        -best.cost,
        thresholds=[between(at, at - by, at + by) for at, by in zip(thresholds, reach.tolist(), strict=True)],
    )
