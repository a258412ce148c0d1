"""Bayesian AMMI: its speed against ammiBayes' stated rates, its predictions, and its choice of axes on noise.

python -m tests.benchmarks.stability
"""

import tempfile
from dataclasses import replace
from pathlib import Path

from tests.benchmarks.vigor_speed import seedlab  # isort: skip
import numpy as np

from station.trials import demo
from station.trials.analysis.stability import criteria, prediction
from station.trials.analysis.stability.yields import gather
from tests.benchmarks.trial_data import DATA, load

BASELINES = {"met_sorghum": 4.5, "met_maize": 1.4}


def main():
    rng = np.random.default_rng(0)
    for name, baseline in BASELINES.items():
        found, seconds, _ = seedlab("stability", DATA / name / "data.csv")
        print(
            f"{name}: {seconds:.1f} s, {found['min_ess']:.0f} draws, {found['min_ess'] / seconds / baseline:.0f} times "
            "the baseline"
        )
    with tempfile.TemporaryDirectory() as folder:
        found, seconds, megabytes = seedlab(
            "stability", demo.write_rows(Path(folder) / "t.csv", demo.yield_rows(rng, 500, 10, 3))
        )
    print(f"500 x 30 x 3: {seconds:.0f} s, {megabytes:.0f} MB, {found['axes']} axes, converged: {found['converged']}")
    layout = gather(load("met_sorghum"))
    nulls = [
        criteria.compare(replace(layout, values=rng.normal(size=432)), 1, lambda: None, separate=False)
        for _ in range(500)
    ]
    for name in ("aic", "aicc"):
        print(
            f"{name} finds an axis in {np.mean([np.argmin([getattr(c, name) for c in own]) > 0 for own in nulls]):.0%} "
            "of trials with none"
        )
    for name in ("met_sorghum", "met_sorghum_missing", "met_maize", "met_wheat_missing"):
        for own in prediction.check(gather(load(name)), rng, lambda _: None, rounds=3):
            print(f"{name} {own.removed:.0%} {own.model}: {own.pearson:.3f} {own.spearman:.3f} {own.press:.4g}")


if __name__ == "__main__":
    main()
