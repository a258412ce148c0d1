"""Cultivar models on the real rice and coffee: ten stratified 60/40 splits, lamp changes and other species.

python -m tests.benchmarks.cultivars
"""

from pathlib import Path

import cv2
import numpy as np
from sklearn.model_selection import StratifiedShuffleSplit

from calibration.cultivar import training
from calibration.cultivar.training import CultivarMethod, Recipe
from drivers.camera import photos
from station.imaging.histograms import Ellipse, histograms
from station.lightbox.workflow import references
from station.lightbox.workflow.scenes import PhotoScene

FOLDER = Path(__file__).resolve().parents[3] / "shared/data/photos"
LAMPS = ((0.9, 0.9, 0.9), (1.1, 1.1, 1.1), (1.03, 1, 0.97), (0.97, 1, 1.03))


def measured(pictures):
    """From the pixels on, so that the outline too is found under the changed lamp."""
    rows = [(PhotoScene(rgb).features()[0, 0], histograms(rgb, Ellipse()).ravel()) for rgb in pictures]
    return tuple(np.array(part, float) for part in zip(*rows, strict=True))


def strangers(background, size):
    """Seeds of five other species from the trays, on the set's own background and enlarged to its seeds' size."""
    for path in sorted((FOLDER / "trays").glob("*.jpg")):
        scene = PhotoScene(photos.read(path).rgb)
        for outline in list(scene.whole.values())[:20] if "rice" not in path.name else ():
            zoom, centre = size / np.sqrt(cv2.contourArea(outline.astype("f"))), outline.mean(axis=0)
            moved = cv2.warpAffine(scene.rgb, np.column_stack([zoom * np.eye(2), 128 - zoom * centre]), (256, 256))
            cover = cv2.fillPoly(np.zeros((256, 256), "f"), [np.int32((outline - centre) * zoom + 128)], 1)
            cover = cv2.GaussianBlur(cover, (0, 0), 0.8)[..., np.newaxis]
            pasted = (moved * cover + (1 - cover) * background).astype(np.uint8)
            if PhotoScene(pasted).whole:  # Any other is refused, and never reaches the model.
                yield pasted


def run(name):
    gathered = references.gather(references.in_folder(FOLDER / name, Ellipse()), lambda _: None, single=True)
    seeds, rng = gathered.seeds, np.random.default_rng(0)
    lit = [measured(cv2.multiply(photos.read(Path(path)).rgb, lamp) for path in gathered.names) for lamp in LAMPS]
    background = PhotoScene(photos.read(Path(gathered.names[-1])).rgb).found.background
    others = measured(strangers(np.array(background), np.exp(np.median(seeds.features[:, 0, 0]))))
    for method in CultivarMethod:
        scores = []
        for train, test in StratifiedShuffleSplit(10, test_size=0.4, random_state=0).split(seeds.labels, seeds.labels):
            classifier = training.fit(seeds[train], Recipe(method), rng, lambda: None)[0]
            reads = [classifier.read(f[test], h[test]) for f, h in [(seeds.features[:, 0], seeds.histograms), *lit]]
            right = [np.mean(chances.argmax(axis=1) == seeds.labels[test]) for chances, _ in reads]
            scores.append([*right, *(unknown.mean() for _, unknown in reads), classifier.read(*others)[1].mean()])
        mean, sd = 100 * np.mean(scores, axis=0), 100 * np.std(scores, axis=0, ddof=1)
        print(
            f"{name} ({len(seeds.labels)}), {method}: {mean[0]:.1f} ± {sd[0]:.1f}%; worst lamp {mean[1:5].min():.1f}%"
        )
        if method is CultivarMethod.FEATURES:
            print(
                f"  own turned away {mean[5]:.1f}%, worst lamp {mean[6:10].max():.1f}%; strangers caught "
                f"{mean[10]:.1f}%"
            )
            print(
                "  left out and caught:",
                np.round(training.assess(seeds, Recipe(), rng, lambda _: None).left_out_caught, 2),
            )


if __name__ == "__main__":
    run("rice")
    run("coffee")
