"""What every method gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from station.core.statistics.chains import Diagnosis
from station.core.statistics.estimate import Estimate, Z
from station.trials.analysis.vigor.design import GENOTYPE
from station.trials.analysis.vigor.equations import Equations

RESIDUAL = "residual"


@dataclass(frozen=True)
class Draws:
    """Draws by genotypes. Given everything else, the genotypes' effects are independent normals with these."""

    means: np.ndarray
    sds: np.ndarray


@dataclass(frozen=True)
class Fit:
    variances: dict[str, Estimate]
    repeatability: Estimate
    effects: dict[str, np.ndarray]
    sds: np.ndarray
    """Of the genotypes' effects."""
    draws: Draws
    equations: Equations
    converged: bool
    loglik: float | None = None
    tests: dict[str, float] = field(default_factory=dict)
    """Likelihood-ratio statistics."""
    intercept: float = 0.0
    residuals: np.ndarray | None = None
    thresholds: list[Estimate] = field(default_factory=list)
    chains: Mapping[str, np.ndarray] = field(default_factory=dict)
    diagnoses: Mapping[str, Diagnosis] = field(default_factory=dict)

    @property
    def max_rhat(self) -> float | None:
        values = [each.rhat for each in self.diagnoses.values()]
        return max(filter(None, values)) if values and all(values) else None

    @property
    def min_ess(self) -> float | None:
        values = [each.ess for each in self.diagnoses.values()]
        return min(filter(None, values)) if values and all(values) else None

    @property
    def latent_ratio(self) -> float:
        """The paper's repeatability."""
        if self.chains:
            return float(np.mean(self.chains[GENOTYPE] / (self.chains[GENOTYPE] + 1)))
        genetic = self.variances[GENOTYPE].mean
        return (
            genetic / (genetic + (self.variances[RESIDUAL].mean if RESIDUAL in self.variances else 1)) if genetic else 0
        )


def between(value: float, low: float, high: float) -> Estimate:
    return Estimate(float(value), (high - low) / (2 * Z), low, high)


def draws_wanted(genotypes: int) -> int:
    return int(np.clip(400_000 / genotypes, 100, 1000))


def conditional_draws(equations: Equations, effects: np.ndarray, rng: np.random.Generator, scale: float = 1) -> Draws:
    """At the fitted variances. ``scale`` turns the equations' unit into that of ``effects``."""
    spread = equations.spread[-1]
    noise = rng.standard_normal((draws_wanted(len(effects)), equations.design.width))
    means = np.array([effects - scale * spread * equations.pull(-1, equations.colour(row)) for row in noise])
    return Draws(means, np.broadcast_to(scale * np.sqrt(spread), means.shape))
