"""The learned finder beside the plain one, on the achenes heaped in packets, leaving each packet out in turn.

python -m tests.benchmarks.packets [FOLDS]
"""

import csv
import sys
import time
from collections import defaultdict

import numpy as np

from drivers.xray import exports
from station.xray.workflow import finder_learning
from station.xray.workflow.radiographs import Search, survey
from tests.benchmarks.finder import FOLDER, matched


def main(folds=12):
    marked = defaultdict(list)
    with (FOLDER / "seeds.csv").open() as file:
        for row in csv.DictReader(file):
            if row["file"].startswith("echinacea"):
                marked[row["file"]].append((float(row["x"]), float(row["y"])))
    examples = [finder_learning.Example(exports.read(FOLDER / name).grey, np.array(marked[name])) for name in marked]

    totals = {"plain": np.zeros(3), "learned": np.zeros(3)}
    learning = []
    for fold in range(folds):
        start = time.process_time()
        others = [example for index, example in enumerate(examples) if index % folds != fold]
        finder = finder_learning.learn(others, lambda _: None)
        learning.append(time.process_time() - start)
        for example in examples[fold::folds]:
            for name, search in (("plain", Search()), ("learned", Search(finder=finder))):
                start = time.process_time()
                found = np.array([(seed.x, seed.y) for seed in survey(example.read(), search).seeds])
                hits = matched(example.points, found)
                totals[name] += (hits, len(found) - hits, time.process_time() - start)

    seeds = sum(len(example.points) for example in examples)
    for name, (hits, false, seconds) in totals.items():
        print(
            f"{name:8} found {hits / seeds:.1%}, false {false / seeds:.1%}, {seconds / len(examples):.2f} CPU seconds"
        )
    print(f"Learning: {np.median(learning):.0f} CPU seconds, for seeds of {finder.seed_radius_px:.1f} pixels' radius")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
