"""The count error on the real trays, on altered copies of them, and on trays pasted together from single seeds.

A refused tray shows as a dash.

python -m tests.benchmarks.trays
"""

import csv
import time
from pathlib import Path

import cv2
import numpy as np

from drivers.camera import photos
from station.imaging.photo_seeds import find_photo_seeds
from tests.pasted_trays import cut_out, strewn, with_glare

FOLDER = Path(__file__).resolve().parents[3] / "shared/data/photos/trays"
CHANGES = {
    "as taken": lambda rgb: rgb,
    "turned": lambda rgb: np.ascontiguousarray(np.rot90(rgb)),
    "60% size": lambda rgb: cv2.resize(rgb, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA),
    "60% brightness": lambda rgb: cv2.multiply(rgb, (0.6,) * 3),
    "a colour cast": lambda rgb: cv2.multiply(rgb, (1.08, 1, 0.85)),
    "noise of SD 5": lambda rgb: cv2.add(rgb, np.random.default_rng(0).normal(0, 5, rgb.shape), dtype=cv2.CV_8U),
}


def real(trays):
    print(f"{'true':16}", *(f"{count:4}" for _, count in trays))
    for title, change in CHANGES.items():
        pictures = [change(rgb) for rgb, _ in trays]
        start = time.process_time()
        found = [find_photo_seeds(rgb) for rgb in pictures]
        seconds = (time.process_time() - start) / len(trays)
        counts = [None if each.uncountable else len(each.outlines) for each in found]
        errors = [abs(count / true - 1) for count, (_, true) in zip(counts, trays, strict=True) if count is not None]
        summary = f" median {np.median(errors):.1%}, worst {max(errors):.1%}, {seconds:.1f} s a tray"
        print(f"{title:16}", *(f"{count or '-':>4}" for count in counts), summary)


def pasted(trays_of_each=30):
    """Seeds that lie more and more on each other, a third of the trays under glare."""
    rng = np.random.default_rng(100)
    errors = []
    refused = 0
    kinds = {"rice/Arborio": (15, 15, 15), "rice/Basmati": (30, 70, 50), "coffee/longberry": (200, 200, 205)}
    for kind, background in kinds.items():
        seeds = cut_out(sorted((FOLDER.parent / kind).iterdir())[:20], 0.25)
        for index in range(trays_of_each):
            tray, count = strewn(seeds, 120, rng.integers(330, 600), rng.uniform(0, 0.7), rng, background)
            if index % 3 == 0:
                tray = with_glare(tray, *rng.uniform(100, 600, 2), rng.uniform(40, 150), rng.uniform(30, 300))
            found = find_photo_seeds(tray)
            if found.uncountable:
                refused += 1
            else:
                errors.append(abs(len(found.outlines) / count - 1))
    within = np.count_nonzero(np.array(errors) <= 0.03)
    print(f"Pasted: {refused} refused; of {len(errors)} counted, {within} within 3%, worst {max(errors):.1%}")


def main():
    with (FOLDER / "counts.csv").open() as file:
        real([(photos.read(FOLDER / row["file"]).rgb, int(row["count"])) for row in csv.DictReader(file)])
    hard = sorted(FOLDER.parents[1].glob("trays_hard/**/*_[0-9]*.jpg"))
    real([(photos.read(path).rgb, int(path.stem.split("_")[-1])) for path in hard])
    pasted()


if __name__ == "__main__":
    main()
