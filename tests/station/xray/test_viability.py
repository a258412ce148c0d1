from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from station.core.errors import InputError
from station.xray.analysis import mixture, viability
from station.xray.analysis.mixture import Constraint
from station.xray.analysis.votes import NO_VOTE, VoteCounts

PAPER = VoteCounts.from_counts([303, 30, 13, 54])


def estimate(counts, constraint=Constraint.HALF):
    return viability.estimate(VoteCounts.from_counts(counts), constraint)


def brute_force(counts):
    """The mean and SD of λ on a plain grid."""
    middles = (np.arange(160) + 0.5) / 160
    share, p1, p2 = middles[:, None, None], middles[:, None] / 2, 0.5 + middles / 2
    n = len(counts) - 1
    log = sum(c * np.log(share * binom.pmf(y, n, p1) + (1 - share) * binom.pmf(y, n, p2)) for y, c in enumerate(counts))
    mass = np.exp(log - log.max()).sum(axis=(1, 2))
    mean = np.average(middles, weights=mass)
    return mean, np.sqrt(np.average((middles - mean) ** 2, weights=mass))


@pytest.fixture(scope="module", params=["direct", "direct, ordered", "gibbs"])
def paper(request):
    constraint = Constraint.ORDERED if "ordered" in request.param else Constraint.HALF
    gibbs = request.param == "gibbs"
    draws = mixture.sample(PAPER, constraint, np.random.default_rng(0), lambda _: None) if gibbs else None
    return viability.estimate(PAPER, constraint, draws)


def test_table_3(paper):
    published = [
        (0.8304, 0.0192, 0.7925, 0.8670),
        (0.0319, 0.0061, 0.0200, 0.0437),
        (0.9244, 0.0226, 0.8806, 0.9668),
    ]
    for ours, theirs in zip((paper.sound_share, paper.p1, paper.p2), published, strict=True):
        assert (ours.mean, ours.sd) == pytest.approx(theirs[:2], abs=0.0003)
        assert (ours.low, ours.high) == pytest.approx(theirs[2:], abs=0.15 * theirs[1])


def test_tables_4_and_5(paper):
    published = [
        (302.9615, 0.0389, 302.8895, 302.9996),
        (28.8202, 0.7737, 27.2856, 29.9001),
        (1.0255, 0.5351, 0.2006, 2.0365),
        (0.0123, 0.0077, 0.0018, 0.0274),
    ]
    for row, theirs in zip(paper.by_votes, published, strict=True):
        assert astuple(row.expected) == pytest.approx(theirs, abs=0.15 * theirs[1])
    assert [row.p_sound.mean for row in paper.by_votes] == pytest.approx([0.9999, 0.9607, 0.0789, 0.0002], abs=0.001)


def test_table_6(paper):
    moments = paper.moments
    assert (moments.sound_share, moments.p1, moments.p2) == pytest.approx((0.8325, 0.0310, 0.9305), abs=0.0003)
    assert moments.p_sound == pytest.approx([0.9999, 0.9699, 0.0716, 0.0002], abs=0.001)
    assert moments.expected == pytest.approx([302.9776, 29.0982, 0.9305, 0.0099], abs=0.02)


def test_a_nearly_perfect_lot_needs_the_default_constraint():
    good = estimate([390, 10, 0, 0])
    assert good.sound_share.mean == pytest.approx(0.996, abs=0.001)
    assert good.sound_share.high == 1
    assert good.moments is None
    loose = estimate([390, 10, 0, 0], Constraint.ORDERED).sound_share
    assert (loose.mean, loose.sd) == pytest.approx((0.79, 0.25), abs=0.04)


@pytest.mark.parametrize(
    "counts", [[50, 150, 150, 50], [3, 1, 0, 1], [0, 100, 0, 0], [10, 20, 60, 110], [40, 20, 9, 5, 11, 20]]
)
def test_awkward_posteriors_match_a_plain_grid(counts):
    share = estimate(counts).sound_share
    mean, sd = brute_force(counts)
    assert (share.mean, share.sd) == pytest.approx((mean, sd), abs=0.03 * sd + 0.0004)


@pytest.mark.parametrize("factor", [100, 10_000, 2_000_000])
def test_a_large_lot_narrows_on_the_likeliest_value(factor):
    result = estimate([count * factor for count in (303, 30, 13, 54)])
    assert result.sound_share.sd * factor**0.5 == pytest.approx(0.0191, rel=0.03)
    assert result.sound_share.mean == pytest.approx(result.moments.sound_share, abs=0.1 * result.sound_share.sd)


@pytest.mark.parametrize("truth", [0.02, 0.5, 0.83, 0.995])
def test_intervals_cover(truth):
    rng = np.random.default_rng(1)
    chances = truth * binom.pmf(range(4), 3, 0.03) + (1 - truth) * binom.pmf(range(4), 3, 0.92)
    shares = [estimate(counts).sound_share for counts in rng.multinomial(400, chances, 100).tolist()]
    assert np.mean([share.low <= truth <= share.high for share in shares]) >= 0.9


def test_gaps_and_five_evaluators():
    rng = np.random.default_rng(2)
    sound = rng.random(4000) < 0.7
    votes = (rng.random((4000, 5)) < np.where(sound, 0.1, 0.8)[:, None]).astype(int)
    votes[rng.random(votes.shape) < 0.4] = NO_VOTE
    result = viability.estimate(VoteCounts.from_votes(votes))
    assert result.seeds == (votes != NO_VOTE).any(axis=1).sum() == sum(row.seeds for row in result.by_votes)
    for ours, truth in ((result.sound_share, 0.7), (result.p1, 0.1), (result.p2, 0.8)):
        assert abs(ours.mean - truth) < 3 * ours.sd < 0.05


@pytest.mark.parametrize(("counts", "share"), [([81, 19], 0.81), ([70, 10, 20], 0.75), ([50, 0], 1)])
def test_one_or_two_evaluators_get_the_plain_share(counts, share):
    result = estimate(counts)
    assert (result.sound_share.mean, result.p1, result.p2, result.moments) == (
        pytest.approx(share),
        None,
        None,
        None,
    )
    assert result.sound_share.low < share <= result.sound_share.high


def test_the_plain_interval_is_wilsons():
    share = estimate([81, 182]).sound_share  # Newcombe (1998), Statistics in Medicine 17, first example.
    assert (share.low, share.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_a_third_evaluator_who_has_barely_begun_identifies_nothing():
    votes = np.zeros((400, 3), int)
    votes[5:, 2] = NO_VOTE
    assert viability.estimate(VoteCounts.from_votes(votes)).p1 is None


@given(st.lists(st.sampled_from([0, 0, 1, 7, 400, 10**6]), min_size=4, max_size=7).filter(sum))
def test_swapping_sound_and_unsound_mirrors_the_share(counts):
    one, other = estimate(counts).sound_share, estimate(counts[::-1]).sound_share
    assert 0 <= one.low <= one.high <= 1
    assert one.mean == pytest.approx(1 - other.mean, abs=0.3 * one.sd + 1e-6)


@pytest.mark.parametrize("counts", [[400], [0, 0, 0, 0], [5, -1, 3, 2], [10**12, 1, 1, 1]])
def test_impossible_counts_are_refused(counts):
    with pytest.raises(InputError):
        VoteCounts.from_counts(counts)
