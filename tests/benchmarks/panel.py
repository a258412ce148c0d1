"""The pooled sound share beside the paper's, for panels of three that are equal, unequal, or have one out of line.

python -m tests.benchmarks.panel
"""

import time

import numpy as np

from station.xray.analysis import panel, viability
from station.xray.analysis.votes import VoteCounts

SEEDS = 400
LOTS = 400


def panel_of(kind, rng):
    """A lot's true share, that of its sample, and the votes. Each lot has a share and error rates of its own."""
    share = rng.uniform(0.4, 0.95)
    each = 3 if kind == "unequal" else 1
    false_alarms = rng.uniform(0.01, 0.15 if kind == "unequal" else 0.07, each)
    misses = rng.uniform(0.02, 0.25 if kind == "unequal" else 0.12, each)
    is_sound = rng.random(SEEDS) < share
    luck = rng.random((SEEDS, 3))
    votes = np.where(is_sound[:, np.newaxis], luck < false_alarms, luck >= misses).astype(int)
    if kind == "one slips a row":
        start = rng.integers(SEEDS // 2)
        votes[start:, 2] = np.roll(votes[start:, 2], rng.choice([-1, 1]))
    elif kind == "one at random":
        votes[:, 2] = rng.random(SEEDS) < rng.uniform(0.1, 0.5)
    return share, is_sound.mean(), votes


def main():
    rng = np.random.default_rng(14)
    for kind in ("equal", "unequal", "one slips a row", "one at random"):
        covered = []
        errors = []
        paper_errors = []
        named = []
        seconds = np.zeros(2)
        for _ in range(LOTS if "equal" in kind else LOTS // 2):
            share, in_sample, votes = panel_of(kind, rng)
            start = time.process_time()
            result = panel.assess(votes, rng)
            middle = time.process_time()
            paper = viability.estimate(VoteCounts.from_votes(votes))
            seconds += (middle - start, time.process_time() - middle)
            covered.append(result.sound_share.low <= share <= result.sound_share.high)
            errors.append(abs(result.sound_share.mean - in_sample))
            paper_errors.append(abs(paper.sound_share.mean - in_sample))
            named.append(list(result.out_of_line) == [2] if "one" in kind else bool(result.out_of_line))
        print(
            f"{kind:16} covers {np.mean(covered):.1%}; "
            f"within 2.5 points of the sample {np.mean(np.less(errors, 0.025)):.1%}, "
            f"the paper's {np.mean(np.less(paper_errors, 0.025)):.1%}; someone named {np.mean(named):.1%}; "
            f"{seconds[0] / len(errors):.2f} CPU seconds, {seconds[0] / seconds[1]:.1f} times the paper's"
        )


if __name__ == "__main__":
    main()
