"""The sound share of a panel in which an evaluator may be out of line, and who that is."""

from dataclasses import dataclass

import numpy as np

from station.core.statistics.estimate import Estimate, from_draws
from station.xray.analysis import pooled
from station.xray.analysis.votes import NO_VOTE, SOUND, UNSOUND

_OFFSETS = (1, -1, 2, -2)
_LEAST_GAIN = 8
"""Disagreements that a shift must clear up."""
_EXCESS_ERROR = 0.12
"""How far an evaluator's mean error rate may lie above the others' before they are out of line."""
_CERTAINTY = 0.95


@dataclass(frozen=True)
class RowSlip:
    """A run of an evaluator's votes that fits the others' votes some rows away."""

    first: int
    last: int
    """With ``first``, the rows whose votes were written in the wrong place."""
    offset: int
    """How many rows further down each was written."""


@dataclass(frozen=True)
class PanelResult:
    """The share, and the evaluators who are out of line."""

    sound_share: Estimate
    out_of_line: dict[int, RowSlip | None]
    """By column, with the slip that explains it, if one does."""
    rests_on_two: bool
    """Whether only two evaluators are left, so that the ratio of their two kinds of error is assumed."""


def assess(votes: np.ndarray, rng: np.random.Generator) -> PanelResult:
    """From a row of votes for each seed, in their order, and a column for each of three or more evaluators."""
    slips = {}
    aligned = votes.copy()
    # The worst first, since one evaluator's slip also blurs what the others are compared with.
    for column in sorted(range(votes.shape[1]), key=lambda each: -_disagreement_rate(votes, each)):
        if slip := _find_slip(aligned, column):
            slips[column] = slip
            aligned[:, column] = _realigned(votes[:, column], slip)
    aligned = aligned[(aligned != NO_VOTE).any(axis=1)]

    draws = pooled.sample(aligned, rng)
    erring = _erring(draws.errors)
    rests_on_two = bool(erring) and votes.shape[1] - len(erring) < 3
    if rests_on_two:
        draws = pooled.sample(aligned, rng, set_aside=erring)
    return PanelResult(
        sound_share=from_draws(draws.sound_share, bounds=(0, 1)),
        out_of_line=dict.fromkeys(erring) | slips,
        rests_on_two=rests_on_two,
    )


def _erring(errors: np.ndarray) -> list[int]:
    """The evaluators who almost surely err far more than the middle one of the others."""
    mean_errors = errors.mean(axis=1)
    columns = []
    for column in range(mean_errors.shape[1]):
        others = np.median(np.delete(mean_errors, column, axis=1), axis=1)
        if np.mean(mean_errors[:, column] > others + _EXCESS_ERROR) > _CERTAINTY:
            columns.append(column)
    return columns


def majority_of_others(votes: np.ndarray, column: int) -> np.ndarray:
    """For each seed, the vote of most of the other evaluators. ``NO_VOTE`` where they are tied."""
    others = np.delete(votes, column, axis=1)
    lead = (others == UNSOUND).sum(axis=1) - (others == SOUND).sum(axis=1)
    return np.select([lead > 0, lead < 0], [UNSOUND, SOUND], NO_VOTE)


def _disagrees(own: np.ndarray, majority: np.ndarray) -> np.ndarray:
    return np.asarray((own != majority) & (own != NO_VOTE) & (majority != NO_VOTE), int)


def _find_slip(votes: np.ndarray, column: int) -> RowSlip | None:
    """The shift of a run of rows that clears up most of an evaluator's disagreement, if there is one."""
    own = votes[:, column]
    majority = majority_of_others(votes, column)
    before = _disagrees(own, majority)

    best = None
    best_gain = _LEAST_GAIN - 1
    for offset in _OFFSETS:
        shifted = _shifted(own, offset)
        gains = (before - _disagrees(shifted, majority)) * (shifted != NO_VOTE)
        first, last, gain = _best_run(gains)
        if gain > best_gain:
            best = RowSlip(first, last, offset)
            best_gain = gain
    if best is None:
        return None

    # Random votes also fit better somewhere by chance, but they go on disagreeing far more than the others do.
    realigned = votes.copy()
    realigned[:, column] = _realigned(own, best)
    rates = [_disagreement_rate(realigned, each) for each in range(votes.shape[1])]
    own_rate = rates.pop(column)
    is_cleared_up = best_gain >= 0.4 * before[best.first : best.last + 1].sum()
    return best if is_cleared_up and own_rate <= 2 * np.median(rates) + 0.03 else None


def _disagreement_rate(votes: np.ndarray, column: int) -> float:
    own = votes[:, column]
    majority = majority_of_others(votes, column)
    compared = np.sum((own != NO_VOTE) & (majority != NO_VOTE))
    return float(_disagrees(own, majority).sum() / max(compared, 1))


def _shifted(own: np.ndarray, offset: int) -> np.ndarray:
    """In each row, the vote that stands ``offset`` rows further down."""
    margin = abs(offset)
    padded = np.pad(own, margin, constant_values=NO_VOTE)
    return padded[margin + offset : margin + offset + len(own)]


def _realigned(own: np.ndarray, slip: RowSlip) -> np.ndarray:
    run = slice(slip.first, slip.last + 1)
    realigned = own.copy()
    realigned[run] = _shifted(own, slip.offset)[run]
    return realigned


def _best_run(gains: np.ndarray) -> tuple[int, int, int]:
    """The first and last row of the run with the greatest sum, and that sum: the maximum-subarray problem."""
    totals = np.concatenate([[0], np.cumsum(gains)])
    end = int(np.argmax(totals - np.minimum.accumulate(totals)))
    start = end - int(np.argmin(totals[end::-1]))
    return start, end - 1, int(totals[end] - totals[start])


def agreement_with_others(votes: np.ndarray, column: int) -> tuple[int, float, float | None]:
    """On how many seeds the others have a majority, the share of them on which an evaluator agrees, and Cohen's kappa.

    Kappa is None where either side gave only one kind of vote.
    """
    majority = majority_of_others(votes, column)
    compared = (votes[:, column] != NO_VOTE) & (majority != NO_VOTE)
    if not compared.any():
        return 0, 0.0, None
    own = votes[compared, column] == UNSOUND
    others = majority[compared] == UNSOUND
    observed = float(np.mean(own == others))
    by_chance = float(own.mean() * others.mean() + (1 - own.mean()) * (1 - others.mean()))
    has_both_kinds = 0 < own.mean() < 1 and 0 < others.mean() < 1
    return len(own), observed, (observed - by_chance) / (1 - by_chance) if has_both_kinds else None
