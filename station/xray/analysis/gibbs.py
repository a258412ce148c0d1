"""The sound share by the paper's Gibbs sampler, with the diagnostics of its chains."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from station.core.errors import InputError
from station.core.language import tr
from station.core.statistics.chains import Diagnosis, diagnose
from station.xray.analysis import mixture, viability
from station.xray.analysis.mixture import Constraint
from station.xray.analysis.viability import Viability
from station.xray.analysis.votes import VoteCounts


@dataclass(frozen=True)
class GibbsRun:
    """One run of the sampler: its estimates, its chains, and whether they converged."""

    viability: Viability
    chains: dict[str, np.ndarray]
    """For ``sound_share``, ``p1`` and ``p2``: chains by draws."""
    diagnoses: dict[str, Diagnosis]

    @property
    def converged(self) -> bool:
        return all(diagnosis.converged for diagnosis in self.diagnoses.values())

    def document(self) -> dict[str, Any]:
        diagnostics = {name: asdict(diagnosis) for name, diagnosis in self.diagnoses.items()}
        return self.viability.document() | {"converged": self.converged, "diagnostics": diagnostics}


def run(
    tally: VoteCounts, constraint: Constraint, rng: np.random.Generator, progress: Callable[[float], None]
) -> GibbsRun:
    """Sample the mixture's posterior and diagnose the chains. Votes that do not identify it are refused."""
    if not viability.is_identified(tally):
        raise InputError(
            tr(
                "With fewer than three evaluators to a seed the mixture is not identified, so there is nothing to "
                "sample. Use the plain share."
            )
        )
    posterior = mixture.sample(tally, constraint, rng, progress)
    chains = {"sound_share": posterior.share, "p1": posterior.p1, "p2": posterior.p2}
    diagnoses = {name: diagnose(draws) for name, draws in chains.items()}
    return GibbsRun(viability.estimate(tally, constraint, posterior), chains, diagnoses)
