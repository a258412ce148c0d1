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
    """The pictures' features and histograms, with each outline too found anew under the changed lamp."""
    rows = [(PhotoScene(rgb).features()[0, 0], histograms(rgb, Ellipse()).ravel()) for rgb in pictures]
    return tuple(np.array(part, float) for part in zip(*rows, strict=True))


def strangers(background, size):
    """Seeds of five other species from the trays, on the set's own background and enlarged to its seeds' size."""
    for path in sorted((FOLDER / "trays").glob("*.jpg")):
        if "rice" in path.name:
            continue
        scene = PhotoScene(photos.read(path).rgb)
        for outline in list(scene.complete_seeds.values())[:20]:
            zoom = size / np.sqrt(cv2.contourArea(outline.astype("f")))
            centre = outline.mean(axis=0)
            moved = cv2.warpAffine(scene.rgb, np.column_stack([zoom * np.eye(2), 128 - zoom * centre]), (256, 256))
            cover = cv2.fillPoly(np.zeros((256, 256), "f"), [np.int32((outline - centre) * zoom + 128)], 1)
            cover = cv2.GaussianBlur(cover, (0, 0), 0.8)[..., np.newaxis]
            pasted = (moved * cover + (1 - cover) * background).astype(np.uint8)
            if PhotoScene(pasted).complete_seeds:  # Any other is refused, and never reaches the model.
                yield pasted


def run(name):
    gathered = references.gather(references.in_folder(FOLDER / name, Ellipse()), lambda _: None, single=True)
    seeds = gathered.seeds
    rng = np.random.default_rng(0)
    lightings = [(seeds.features[:, 0], seeds.histograms)]  # As photographed, and then under each lamp.
    for lamp in LAMPS:
        lightings.append(measured(cv2.multiply(photos.read(Path(path)).rgb, lamp) for path in gathered.names))
    background = PhotoScene(photos.read(Path(gathered.names[-1])).rgb).found.background
    usual_size = np.exp(np.median(seeds.features[:, 0, 0]))
    other_species = measured(strangers(np.array(background), usual_size))

    for method in CultivarMethod:
        right = []
        turned_away = []
        caught = []
        for train, test in StratifiedShuffleSplit(10, test_size=0.4, random_state=0).split(seeds.labels, seeds.labels):
            classifier, _ = training.fit(seeds[train], Recipe(method), rng, lambda: None)
            reads = [classifier.read(features[test], counts[test]) for features, counts in lightings]
            right.append([np.mean(chances.argmax(axis=1) == seeds.labels[test]) for chances, _ in reads])
            turned_away.append([unknown.mean() for _, unknown in reads])
            _, strangers_unknown = classifier.read(*other_species)
            caught.append(strangers_unknown.mean())

        accuracy, *under_lamps = 100 * np.mean(right, axis=0)
        sd = 100 * np.std(right, axis=0, ddof=1)[0]
        print(f"{name} ({len(seeds.labels)}), {method}: {accuracy:.1f} ± {sd:.1f}%; worst lamp {min(under_lamps):.1f}%")
        if method is CultivarMethod.FEATURES:
            own, *under_lamps = np.mean(turned_away, axis=0)
            print(
                f"  own turned away {own:.1%}, worst lamp {max(under_lamps):.1%}; "
                f"strangers caught {np.mean(caught):.1%}"
            )
            assessment = training.assess(seeds, Recipe(), rng, lambda _: None)
            print(f"  nested five-fold cross-validation: {assessment.accuracy:.1%}")
            print("  left out and caught:", np.round(assessment.left_out_caught, 2))


if __name__ == "__main__":
    run("rice")
    run("coffee")
