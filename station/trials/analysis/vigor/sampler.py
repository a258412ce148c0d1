"""One Markov chain of the Bayesian threshold model.

Given the latent values, the model is linear. Plain Gibbs crawls there, since thousands of latent values pin the
thresholds and thousands of effects pin the variances. So thresholds move with the latent values in tow and every
effect integrated out, and the nested variances move with the scale of everything else.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from station.trials.analysis.vigor.design import Design
from station.trials.analysis.vigor.equations import Equations, Nesting
from station.trials.analysis.vigor.options import Prior

HALF_NORMAL_SD = 2.5
_INVERSE_GAMMA = 0.001
_MOST_LOG_SD = 9


def _half_normal(log_sd: float) -> float:
    return log_sd - math.exp(2 * log_sd) / (2 * HALF_NORMAL_SD**2) if abs(log_sd) < _MOST_LOG_SD else -math.inf


def _inverse_gamma(log_sd: float) -> float:
    return -_INVERSE_GAMMA * (2 * log_sd + math.exp(-2 * log_sd)) if abs(log_sd) < _MOST_LOG_SD else -math.inf


class Chain:
    def __init__(
        self,
        design: Design,
        categories: np.ndarray,
        prior: Prior,
        variances: dict[str, float],
        thresholds: np.ndarray,
        means: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        self._design = design
        self._categories = categories
        self._rng = rng
        self._prior = _half_normal if prior is Prior.HALF_NORMAL else _inverse_gamma
        self._log_sds = {name: math.log(variance) / 2 for name, variance in variances.items()}
        self._gaps, self._means = np.diff(thresholds), means - thresholds[0]  # The first threshold is held at zero.
        self._counts = np.bincount(categories)[1:-1].tolist()
        self._ones = np.ones(design.count)
        self._totals = design.sums(self._ones)
        self._widths = dict[str, float]()
        self.adapting = True
        self.crossed = self.genotype_means = self.genotype_sds = np.zeros(1)

    @property
    def variances(self) -> dict[str, float]:
        return {name: math.exp(2 * log_sd) for name, log_sd in self._log_sds.items()}

    @property
    def thresholds(self) -> np.ndarray:
        return np.append(0, self._gaps.cumsum()) - self.crossed[0]

    def step(self) -> None:
        edges = np.concatenate([[-np.inf, 0], self._gaps.cumsum(), [np.inf]])
        latent = self._latent(edges)
        equations = Equations(self._design, self._ones, self.variances)
        latent, pull = self._move_gaps(equations, latent, edges)
        self.crossed = equations.colour(equations.whiten(pull) + self._rng.standard_normal(len(pull)))
        for name in self._design.spans:
            self._move_crossed_sd(name, equations.information, pull)
        self._move_nested(latent)

    def _latent(self, edges: np.ndarray) -> np.ndarray:
        lower = edges[self._categories] - self._means
        upper = edges[self._categories + 1] - self._means
        side = np.copysign(1, -(lower + upper))  # The lower tail keeps its digits.
        near = special.ndtr(side * lower)
        far = special.ndtr(side * upper)
        chance = np.clip(near + (far - near) * self._rng.random(len(side)), 1e-300, 1 - 1e-16)
        return self._means + np.clip(side * special.ndtri(chance), lower, upper)

    def _move_gaps(self, equations: Equations, latent: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each latent value keeps its relative place in its category, and so is linear in the gaps."""
        slopes = np.clip((latent - edges[1:-2, np.newaxis]) / self._gaps[:, np.newaxis], 0, 1)
        basis = np.vstack([slopes, latent - self._gaps @ slopes])
        reduced = list(map(equations.reduce, basis))
        white = np.array([equations.whiten(each.crossed) for each in reduced])
        products = basis @ basis.T - white @ white.T
        for index, spread in enumerate(equations.spread):
            sums = np.array([each.nested[index] for each in reduced])
            products -= sums * spread @ sums.T
        gaps = np.append(self._gaps, 1)
        for index in 2 * list(range(len(self._gaps))):
            gaps[index] = 0
            gaps[index] = self._gap(self._counts[index], products[index, index], products[index] @ gaps)
        self._gaps = gaps[:-1]
        return gaps @ basis, gaps @ [each.crossed for each in reduced]

    def _gap(self, count: int, square: float, linear: float) -> float:
        """From x^count exp(-square x²/2 - linear x), by rejection from whichever envelope fits closer."""
        mode = (math.sqrt(linear**2 + 4 * square * count) - linear) / (2 * square)
        while True:
            if count > square * mode**2:
                x = self._rng.gamma(count + 1, mode / count)
                loss = square * (x - mode) ** 2 / 2
            else:
                x = self._rng.normal(mode, square**-0.5)
                loss = count * (x / mode - 1 - math.log(x / mode)) if x > 0 else math.inf
            if loss < self._rng.exponential():
                return x

    def _move_crossed_sd(self, name: str, information: np.ndarray, pull: np.ndarray) -> None:
        """Given its effects, then given their standardised values. One of the two always moves freely."""
        span = self._design.spans[name]
        prior = self._prior
        own = self.crossed[span].copy()
        squares = float(own @ own)
        count = len(own)
        log_sd = self._slice(name, lambda x: prior(x) - count * x - squares * math.exp(-2 * x) / 2, self._log_sds[name])
        own /= math.exp(log_sd)
        self.crossed[span] = 0
        square = float(own @ information[span, span] @ own)
        linear = float(own @ (pull[span] - information[span] @ self.crossed))
        log_sd = self._slice(
            f"{name} scale", lambda x: prior(x) + math.exp(x) * (linear - square * math.exp(x) / 2), log_sd
        )
        self._log_sds[name] = log_sd
        self.crossed[span] = own * math.exp(log_sd)

    def _move_nested(self, latent: np.ndarray) -> None:
        """Their variances, with the latent scale stretched so that the residuals' weighted squares stay the same."""
        design = self._design
        rng = self._rng
        prior = self._prior
        log_sds = self._log_sds
        known = design.crossed_part(self.crossed)
        sums = design.sums(rest := latent - known)
        squares = float(rest @ rest)
        names = [level.name for level in design.levels]
        freedom = design.count + len(self._gaps) + 1

        def judge(logs: list[float]) -> tuple[Nesting, float]:
            nesting = Nesting(
                design, self._totals, {name: math.exp(2 * x) for name, x in zip(names, logs, strict=True)}
            )
            explained = sum(
                own * spread @ own for own, spread in zip(nesting.passed_up(sums), nesting.spread, strict=True)
            )
            return nesting, math.log(squares - explained)

        def stretched(log_scale: float) -> float:
            return sum(prior(log_sds[name] + log_scale) for name in design.spans)

        def density(logs: list[float]) -> float:
            if (believed := sum(map(prior, logs))) == -math.inf:
                return believed
            nesting, left = judge(logs)
            return believed - (nesting.log_determinant + freedom * left) / 2 + stretched((held - left) / 2)

        def split(total: float, odds: float) -> list[float]:
            return [total - math.log1p(math.exp(2 * sign * odds)) / 2 for sign in (-1, 1)]

        logs = [log_sds[name] for name in names]
        held = judge(logs)[1]
        if len(names) == 1:
            logs = [self._slice("nested", lambda x: density([x]), logs[0])]
        else:  # The data fix the sum of the plot and genotype variances far better than their shares.
            total = float(np.logaddexp(2 * logs[0], 2 * logs[1])) / 2
            odds = logs[0] - logs[1]
            total = self._slice("nested", lambda x: density(split(x, odds)), total)
            logs = split(total, self._slice("share", lambda x: density(split(total, x)), odds))
        nesting, left = judge(logs)
        log_scale = (held - left) / 2
        proposed = (math.log(rng.chisquare(freedom)) - left) / 2
        if stretched(log_scale) - stretched(proposed) < rng.exponential():
            log_scale = proposed
        log_sds |= dict(zip(names, logs, strict=True)) | {name: log_sds[name] + log_scale for name in design.spans}
        scale = math.exp(log_scale)
        self._gaps = scale * self._gaps
        self.crossed = scale * self.crossed
        self._means = scale * known + self._nested_effects(nesting, scale * sums)

    def _nested_effects(self, nesting: Nesting, sums: np.ndarray) -> np.ndarray:
        passed = nesting.passed_up(sums)
        above = np.zeros(1)
        self.genotype_means = nesting.spread[-1] * passed[-1]
        self.genotype_sds = np.sqrt(nesting.spread[-1])
        for index, level in reversed(list(enumerate(self._design.levels))):
            spread = nesting.spread[index]
            noise = np.sqrt(spread) * self._rng.standard_normal(level.size)
            above = (nesting.kept[index] * above + spread * passed[index] + noise)[level.group_of]
        return above

    def _slice(self, name: str, density: Callable[[float], float], x: float) -> float:
        """Neal's slice sampler, shrinking from a width that is learned while the chain warms up."""
        rng = self._rng
        width = self._widths.get(name, 1.0)
        floor = density(x) - rng.exponential()
        low = x - width * rng.random()
        high = low + width
        while density(new := rng.uniform(low, high)) < floor:
            low, high = (new, high) if new < x else (low, new)
        if self.adapting:
            self._widths[name] = min(0.9 * width + 0.9 * abs(new - x), 10)
        return new
