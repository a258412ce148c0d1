"""The coverage of the sound share's interval, and the time of direct integration against the Gibbs sampler.

python -m tests.benchmarks.viability
"""

import time

import numpy as np
from scipy.stats import binom

from station.xray.analysis import mixture, viability
from station.xray.analysis.mixture import Constraint
from station.xray.analysis.votes import VoteCounts

LOTS = 500
SEEDS = 400
SHARES = (0.01, 0.05, 0.3, 0.6, 0.83, 0.95, 0.99)


def coverage(share, p1, p2, constraint, rng):
    """The share of simulated lots, each graded by three evaluators, whose interval holds the true share."""
    chances = share * binom.pmf(range(4), 3, p1) + (1 - share) * binom.pmf(range(4), 3, p2)
    lots = rng.multinomial(SEEDS, chances, LOTS).tolist()
    estimates = [viability.estimate(VoteCounts.from_counts(counts), constraint).sound_share for counts in lots]
    return np.mean([estimate.low <= share <= estimate.high for estimate in estimates])


def seconds(job, *arguments):
    start = time.process_time()
    job(*arguments)
    return time.process_time() - start


def main():
    rng = np.random.default_rng(1)
    for times in (1, 1000, 1_000_000):
        tally = VoteCounts.from_counts([count * times for count in (303, 30, 13, 54)])
        direct = np.median([seconds(viability.estimate, tally) for _ in range(7)])
        sampled = seconds(mixture.sample, tally, Constraint.HALF, rng, lambda _: None)
        print(f"{tally.total:>11,} seeds: {direct:.3f} CPU seconds, {sampled / direct:.0f} times faster than sampling")
    print("True share:      ", *(f"{share:5}" for share in SHARES))
    for p1, p2 in ((0.03, 0.92), (0.15, 0.8)):
        print(
            f"p1 {p1:<4}, p2 {p2:<4}:", *(f"{coverage(share, p1, p2, Constraint.HALF, rng):5.1%}" for share in SHARES)
        )


if __name__ == "__main__":
    main()
