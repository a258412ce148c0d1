"""Teaching the seed finder, from a table of points or from the species' confirmed sheets."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from calibration import detector
from calibration.suggestion import LearnedFinder
from drivers.xray import exports
from station.core.lab import Lab, Progress, find_lot, part_of
from station.imaging import finder, learned
from station.imaging.outlines import contains
from station.imaging.region import Region
from station.xray.files.points import SeedPoint
from station.xray.records.learning import LearningRecords
from station.xray.records.sheets import Sheet, SheetRecords
from station.xray.workflow import sheets

MOST_SHEETS = 24
LEAST_SEEDS = 40
_TOLERATED_MISTAKES = 0.04
"""Where the plain finder misses or invents fewer than this share of the seeds, no network would do better."""
_TRIED_FIRST = 6
"""Sheets after which a plain finder that has made no mistake is trusted."""
_SEARCHING_SHARE = 0.2


@dataclass(frozen=True)
class Example:
    """A radiograph in which every seed is marked."""

    read: Callable[[], np.ndarray]
    points: np.ndarray
    region: Region | None = None
    """Outside it, seeds were not marked."""


def from_points(points: Sequence[SeedPoint], progress: Progress) -> LearnedFinder | None:
    by_file: dict[Path, list[tuple[float, float]]] = defaultdict(list)
    for point in points:
        by_file[point.file].append((point.x, point.y))
    return learn([Example(partial(_read_file, path), np.array(places)) for path, places in by_file.items()], progress)


def from_lots(lab: Lab, species: str, progress: Progress) -> LearnedFinder | None:
    """From the species' newest confirmed sheets. Simulated ones count only where there are no others."""
    rules = lab.rules
    found: dict[bool, list[Example]] = {False: [], True: []}
    with lab.database.reading() as records:
        for code, of_species in LearningRecords(records).lots_with_confirmed_sheets():
            if len(found[False]) >= MOST_SHEETS:
                break
            if rules.species_key(of_species) != rules.species_key(species):
                continue
            for sheet in SheetRecords(records).of_lot(find_lot(records, code).id):
                points = [(seed.x, seed.y) for seed in SheetRecords(records).seeds(sheet)]
                if sheet.confirmed_by and points:
                    region = Region(*sheet.region) if sheet.region else None
                    found[sheet.simulated].append(Example(partial(_read_sheet, lab, sheet), np.array(points), region))
    return learn(found[False] or found[True], progress)


def _read_file(path: Path) -> np.ndarray:
    return exports.read(path).grey()


def _read_sheet(lab: Lab, sheet: Sheet) -> np.ndarray:
    return sheets.radiograph_of(lab, sheet).grey(sheet.frame)


def learn(examples: Sequence[Example], progress: Progress) -> LearnedFinder | None:
    """Train a network, unless there are too few seeds or the plain finder finds them well enough."""
    examples = examples[:MOST_SHEETS]
    seeds = sum(len(example.points) for example in examples)
    if seeds < LEAST_SEEDS:
        return None

    searches = []
    single_seeds: list[np.ndarray] = []
    mistakes = 0
    for done, example in enumerate(examples):
        if done == _TRIED_FIRST and not mistakes:
            return None
        progress(_SEARCHING_SHARE * done / len(examples))
        plain = finder.find_seeds(example.read(), example.region)
        right = [outline for outline in plain.outlines if _count_within(outline, example.points) == 1]
        searches.append(plain)
        single_seeds += right
        mistakes += len(plain.outlines) + len(example.points) - 2 * len(right)
    if mistakes <= _TOLERATED_MISTAKES * seeds or not single_seeds:
        return None

    radius = learned.typical_radius(single_seeds)
    images = [_marked(example, plain, radius) for example, plain in zip(examples, searches, strict=True)]
    network = detector.train(images, np.random.default_rng(1), part_of(progress, _SEARCHING_SHARE, 1))
    return LearnedFinder(network, seed_radius_px=radius, sheets=len(images))


def _count_within(outline: np.ndarray, points: np.ndarray) -> int:
    in_box = ((points >= outline.min(axis=0)) & (points <= outline.max(axis=0))).all(axis=1)
    return sum(contains(outline, x, y) for x, y in points[in_box])


def _marked(example: Example, plain: finder.FoundSeeds, radius: float) -> detector.MarkedImage:
    left, top, right, bottom = plain.field_box
    grey = example.read()[top:bottom, left:right]
    return learned.marked_image(-grey if plain.dark_seeds else grey, example.points - (left, top), radius)


def keep(lab: Lab, species: str, learned_finder: LearnedFinder | None) -> None:
    """Use a finder for the species' new sheets from now on, or the plain one."""
    key = lab.models.put(learned_finder.to_bytes()) if learned_finder else ""
    with lab.database.writing(lab.stamp()) as records:
        LearningRecords(records).add_finder(lab.rules.species_key(species), key)


def kept(lab: Lab, species: str) -> LearnedFinder | None:
    with lab.database.reading() as records:
        key = LearningRecords(records).finder(lab.rules.species_key(species))
    return LearnedFinder.from_bytes(lab.models.get(key, species), species) if key else None
