"""A lot's cultivar shares, corrected for how the model misreads seeds, and the verdict on its purity.

What the model reads is the true shares times its confusion matrix. The inverse undoes that. Intervals come from
drawing both the lot's reads and the confusion, since the references are a sample too.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from station.core.statistics.estimate import Estimate

MOST_SEEDS = 10_000
_DRAWS = 4000


class PurityVerdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    MORE_SEEDS = "more seeds"
    UNKNOWN_LABEL = "label not in the model"


@dataclass(frozen=True)
class Purity:
    reads: list[int]
    shares: list[Estimate]
    """With ``reads``, for each cultivar and last for seeds of none of them."""
    verdict: PurityVerdict
    more_seeds: int | None
    """About how many would decide. None also where ``MOST_SEEDS`` would not."""


def assess(reads: np.ndarray, confusion: np.ndarray, label: int, limit: float, rng: np.random.Generator) -> Purity:
    """``confusion`` counts each cultivar's references by their read, unknown last. ``limit`` is a share."""
    own = purity_of(label, reads, confusion, rng)  # First, so that it is the same when it is asked for alone.
    shares = [own if index == label else share_of(index, reads, confusion, rng) for index in range(len(reads))]
    # Each share was held at zero or more, so the others are scaled to what the label leaves.
    others = sum(share.mean for index, share in enumerate(shares) if index != label)
    factor = (1 - shares[label].mean) / others if others else 0
    for index, share in enumerate(shares):
        mean = share.mean if index == label else share.mean * factor
        shares[index] = Estimate(mean, share.sd, min(share.low, mean), max(share.high, mean))
    verdict = verdict_on(shares[label], limit)
    more = _seeds_needed(reads, confusion, label, limit, rng) if verdict is PurityVerdict.MORE_SEEDS else None
    return Purity(reads.tolist(), shares, verdict, more)


def verdict_on(share: Estimate, limit: float) -> PurityVerdict:
    if share.low >= limit:
        return PurityVerdict.PASS
    return PurityVerdict.FAIL if share.high < limit else PurityVerdict.MORE_SEEDS


def purity_of(label: int, reads: np.ndarray, confusion: np.ndarray, rng: np.random.Generator) -> Estimate:
    """The label's share, held below what the off-types leave.

    The inverse alone lets a share below zero, where the lot has fewer of some mistake than the references had,
    make up for off-types that are plainly there.
    """
    limits = [share_of(label, reads, confusion, rng)]
    accepted = confusion[:, :-1].sum(axis=1)
    if reads[:-1].any() and accepted.all():
        known = np.append(np.ones(len(confusion)), 0)
        among = share_of(label, reads * known, confusion * known, rng)
        rate = accepted / confusion.sum(axis=1)
        odds = float(np.delete(rate, label).mean() / rate[label])
        mean, low, high = (share * odds / (share * odds + (1 - share)) for share in (among.mean, among.low, among.high))
        limits.append(Estimate(mean, among.sd, low, high))
    others = [index for index in np.flatnonzero(reads).tolist() if index != label]
    plain = [
        share_of(i, reads, confusion, rng)
        for i in others
        if share_of(i, reads, confusion, rng, 0.02 / len(reads)).low > 0
    ]
    if plain:
        left = 1 - sum(share.mean for share in plain)
        sd, down, up = np.linalg.norm([(s.sd, s.high - s.mean, s.mean - s.low) for s in plain], axis=0).tolist()
        limits.append(Estimate(max(left, 0), sd, max(left - down, 0), min(max(left + up, 0), 1)))
    least = min(limits, key=lambda limit: limit.mean)
    # Among limits that are about alike the least is so by chance, and its own interval would end too low.
    high = max(limit.high for limit in limits if limit.mean <= least.mean + least.sd)
    return Estimate(least.mean, least.sd, min(limit.low for limit in limits), high)


def share_of(
    target: int, reads: np.ndarray, confusion: np.ndarray, rng: np.random.Generator, tail: float = 0.025
) -> Estimate:
    classes = len(reads)
    seeds = reads.sum()
    # A seed of no known cultivar is taken to be read as unknown.
    rates = np.vstack([confusion / confusion.sum(axis=1, keepdims=True), np.eye(classes)[-1]])
    if np.linalg.cond(rates) > 1e6:
        return Estimate(float(reads[target] / seeds), 0.29, 0, 1)
    inverse = np.linalg.inv(rates)
    shares = reads / seeds @ inverse
    contrast = inverse[:, target]
    # Half a seed for the target and half for the rest: Jeffreys' prior for this one share.
    prior = np.where(np.arange(classes) == target, 0.5, 0.5 / (classes - 1))

    def drawn(counts: np.ndarray) -> np.ndarray:
        return rng.dirichlet(counts + prior, _DRAWS) @ contrast

    own = drawn(confusion[target]) if target < classes - 1 else np.ones(_DRAWS)
    seen = drawn(reads)
    others = np.where(np.arange(classes) == target, 0, np.maximum(shares, 0))
    others = others if others.any() else (np.arange(classes) != target) * 1.0
    rest = sum((others[i] / others.sum() * drawn(confusion[i]) for i in np.flatnonzero(others[:-1])), np.zeros(_DRAWS))
    separated = own > rest
    draws = np.clip(
        np.where(separated, (seen - rest) / np.where(separated, own - rest, 1), rng.integers(0, 2, _DRAWS)), 0, 1
    )
    mean = float(np.clip(shares[target], 0, 1))
    # No correction makes a sample surer than a faultless reading of it would be.
    surest = float(0.025 ** (1 / seeds))
    low, high = np.quantile(draws, (tail, 1 - tail)).tolist()
    return Estimate(mean, float(draws.std()), min(low, mean, surest), max(high, mean, 1 - surest))


def _seeds_needed(
    reads: np.ndarray, confusion: np.ndarray, label: int, limit: float, rng: np.random.Generator
) -> int | None:
    """If further seeds are read in the same shares as these."""
    seeds = total = int(reads.sum())
    while total < MOST_SEEDS:
        total = min(-(-(total * 6 // 5 + 1) // 10) * 10, MOST_SEEDS)
        if verdict_on(purity_of(label, reads * (total / seeds), confusion, rng), limit) is not PurityVerdict.MORE_SEEDS:
            return total - seeds
    return None
