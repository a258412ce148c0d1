"""How often a forecast's 95% interval holds the result, in simulated labs.

python -m tests.benchmarks.forecasts
"""

from itertools import product

import numpy as np
from scipy.special import expit

from station.germination.analysis.forecast import PastLot, forecast


def lot(rng, between, same_seeds, as_assumed):
    """A lot of about the paper's rates. Unless `as_assumed`, luck has long tails and doubtful seeds a fixed share."""
    shares = rng.dirichlet([15, 2, 3])
    rates = expit(np.array([1, -0.3, -5]) + rng.normal(0, between))
    if not as_assumed:
        rates = expit(1 + between * rng.standard_t(5) * 0.6**0.5) * np.array([1, 0.6, 0])
    looks = rng.multinomial(400, shares)
    sown = looks if same_seeds else rng.multinomial(400, shares)
    normal = rng.binomial(sown, rates)
    normal_by_look = normal.tolist() if same_seeds else None
    return PastLot(looks=looks.tolist(), sown=400, normal=int(normal.sum()), normal_by_look=normal_by_look)


def coverage(rng, earlier, between, same_seeds, as_assumed, labs):
    """The share of intervals that hold, their mean width, the mean chance given of 60%, and the share reaching it."""
    found = []
    for _ in range(labs):
        new, *history = (lot(rng, between, same_seeds, as_assumed) for _ in range(earlier + 1))
        made = forecast(new.looks, history, 60, rng)
        result = new.normal / 400
        low = made.germination.low
        high = made.germination.high
        found.append([low <= result <= high, high - low, made.chance_of_minimum, result >= 0.595])
    return np.mean(found, axis=0)


def main():
    rng = np.random.default_rng(0)
    for as_assumed, same_seeds, earlier in product((True, False), (True, False), (5, 40)):
        cells = [coverage(rng, earlier, between, same_seeds, as_assumed, 600) for between in (0.1, 0.4, 1.0)]
        print(
            f"as assumed {as_assumed}, same seeds {same_seeds}, {earlier} lots:",
            *(f"{held:.1%} ({width:.0%}; {chance:.0%}/{reached:.0%})" for held, width, chance, reached in cells),
        )


if __name__ == "__main__":
    main()
