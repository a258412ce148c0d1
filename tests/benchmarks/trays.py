"""The count error on the real trays, and on altered copies of them.

python -m tests.benchmarks.trays
"""

import csv
from pathlib import Path

import cv2
import numpy as np

from drivers.camera import photos
from station.imaging.photo_seeds import find_photo_seeds

FOLDER = Path(__file__).resolve().parents[3] / "shared/data/photos/trays"
CHANGES = {
    "as taken": lambda rgb: rgb,
    "turned": lambda rgb: np.ascontiguousarray(np.rot90(rgb)),
    "60% size": lambda rgb: cv2.resize(rgb, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA),
    "60% brightness": lambda rgb: cv2.multiply(rgb, (0.6,) * 3),
    "a colour cast": lambda rgb: cv2.multiply(rgb, (1.08, 1, 0.85)),
    "noise of SD 5": lambda rgb: cv2.add(rgb, np.random.default_rng(0).normal(0, 5, rgb.shape), dtype=cv2.CV_8U),
}


def main():
    with (FOLDER / "counts.csv").open() as file:
        trays = [(photos.read(FOLDER / row["file"]).rgb, int(row["count"])) for row in csv.DictReader(file)]
    print(f"{'true':16}", *(f"{count:4}" for _, count in trays))
    for title, change in CHANGES.items():
        found = np.array([len(find_photo_seeds(change(rgb)).outlines) for rgb, _ in trays])
        errors = np.abs(found / [count for _, count in trays] - 1)
        print(
            f"{title:16}",
            *(f"{count:4}" for count in found),
            f" median {np.median(errors):.1%}, worst {errors.max():.1%}",
        )


if __name__ == "__main__":
    main()
