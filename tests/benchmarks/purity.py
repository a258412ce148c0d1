"""How often the purity interval holds the truth: lots of 400 seeds, models with 100 references to a cultivar.

python -m tests.benchmarks.purity
"""

import numpy as np

from station.lightbox.analysis.shares import purity_of

LOTS = 1000
CULTIVARS = 4
TURNED_AWAY = 0.025
PURITIES = (1, 0.99, 0.97, 0.95, 0.8, 0.5)


def main():
    rng = np.random.default_rng(0)
    print("True purity:", *(f"{purity:14.0%}" for purity in PURITIES))
    for accuracy in (0.995, 0.95, 0.8):
        read = np.where(np.eye(CULTIVARS), accuracy, (1 - accuracy) / (CULTIVARS - 1)) * (1 - TURNED_AWAY)
        rates = np.column_stack([read, np.full(CULTIVARS, TURNED_AWAY)])
        cells = []
        for purity in PURITIES:
            # Three quarters of the off-types are another cultivar, and the rest another species.
            chances = purity * rates[0] + (1 - purity) * (0.75 * rates[1] + 0.25 * np.eye(CULTIVARS + 1)[-1])
            shares = [
                purity_of(0, rng.multinomial(400, chances), rng.multinomial(100, rates), rng) for _ in range(LOTS)
            ]
            covered = np.mean([share.low <= purity <= share.high for share in shares])
            cells.append(f"{covered:.1%} ({np.mean([share.mean for share in shares]):.1%})")
        print(f"Model {accuracy:5.1%}:", *(f"{cell:>14}" for cell in cells))


if __name__ == "__main__":
    main()
