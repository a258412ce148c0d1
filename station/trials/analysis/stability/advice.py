"""What the posterior says of each genotype and environment."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from station.core.statistics.estimate import Estimate, from_draws
from station.trials.analysis.stability.bayes import AmmiPosterior
from station.trials.analysis.stability.yields import Yields

REGION = 5.991
"""The squared Mahalanobis radius that holds 95% in two dimensions."""
_WIDE = 1.5


class GenotypeAdvice(StrEnum):
    STABLE = "stable"
    SPECIFIC = "specific"
    UNCERTAIN = "uncertain"


@dataclass(frozen=True)
class Advice:
    effects: list[Estimate]
    above_average: np.ndarray
    standings: list[GenotypeAdvice]
    over_checks: dict[str, np.ndarray]
    """For each check, each genotype's chance of a greater mean yield."""
    groups: list[list[int]]
    """Of specific genotypes whose regions all overlap."""
    idle_environments: list[int]


def advise(yields: Yields, posterior: AmmiPosterior, checks: frozenset[str]) -> Advice:
    count = len(yields.genotypes)
    draws = posterior.effects.reshape(-1, len(yields.genotypes))
    centres, spreads = plane(posterior)
    covers = _distance(centres, spreads) <= REGION
    tested = (yields.counts > 0).sum(axis=1)
    width = np.sqrt(np.trace(spreads[:count], axis1=1, axis2=2))
    plots = yields.counts.sum(axis=1)
    # A wide region covers the origin because little is known, which is no sign of stability.
    is_vague = (tested < min(3, yields.shape[1])) | (2 * tested <= tested.max()) | (2 * plots < np.median(plots))
    is_vague |= width > _WIDE * np.median(width[tested >= np.quantile(tested, 0.75)])
    standings = [
        GenotypeAdvice.SPECIFIC if not inside else GenotypeAdvice.UNCERTAIN if vague else GenotypeAdvice.STABLE
        for inside, vague in zip(covers, is_vague, strict=False)
    ]
    effects = [from_draws(own) for own in draws.T]
    return Advice(
        effects,
        np.array([effect.low > 0 for effect in effects]),
        standings,
        {name: (draws > draws[:, [at]]).mean(axis=0) for at, name in enumerate(yields.genotypes) if name in checks},
        _groups(np.flatnonzero(~covers[:count]), centres, spreads),
        np.flatnonzero(covers[count:]).tolist(),
    )


def plane(posterior: AmmiPosterior) -> tuple[np.ndarray, np.ndarray]:
    """The regions' centres and covariances. With one axis, the second is flat."""
    missing = 2 - posterior.spreads.shape[1]
    spreads = np.pad(posterior.spreads, [(0, 0), (0, missing), (0, missing)])
    return np.pad(posterior.scores[:, :2], [(0, 0), (0, missing)]), spreads + 1e-9 * (spreads.max() or 1) * np.eye(2)


def _distance(offsets: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    return (offsets * np.linalg.solve(spreads, offsets[..., np.newaxis])[..., 0]).sum(axis=-1)


def _groups(members: np.ndarray, centres: np.ndarray, spreads: np.ndarray) -> list[list[int]]:
    """Around the biplot. Two ellipses meet when no blend of their covariances keeps their centres apart."""
    blends = np.linspace(0.05, 0.95, 10).reshape(-1, 1, 1, 1)
    groups = list[list[int]]()
    for new in sorted(members.tolist(), key=lambda index: np.arctan2(*centres[index])):
        for group in groups:
            if (
                _distance(centres[group] - centres[new], spreads[group] / blends + spreads[new] / (1 - blends)).max()
                <= REGION
            ):
                group.append(new)
                break
        else:
            groups.append([new])
    return [group for group in groups if len(group) > 1]
