"""Tells several frames of one seed from several seeds, so that no seed is ever tested against itself."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from station.core.errors import InputError
from station.core.language import tr
from station.imaging.features import STEADY

_FRAME = re.compile(r"(.+)[ _.-]frame[ _-]?\d+\.\w+", re.IGNORECASE)
_ALIKE = 0.2
"""The mean difference of shape and colour, in SDs of a cultivar, below which two sightings are one seed."""
_ALIKE_IN_PLACE = 0.42
"""The same, for two sightings at the same place in their pictures."""


@dataclass(frozen=True)
class Sighting:
    """One seed as one picture shows it. ``label`` is its cultivar, and ``bounds`` its two corners there."""

    picture: int
    label: int
    name: str
    bounds: np.ndarray
    features: np.ndarray
    histograms: np.ndarray
    origin: str
    day: str
    number: int | None = None
    """Its number in a picture of several seeds."""
    thumbnail: bytes = b""


def one_per_seed(sightings: list[Sighting]) -> tuple[list[Sighting], list[list[str]]]:
    """Average the frames of each seed. They are known by names such as ``7_frame2.jpg``, or by their likeness.

    Also gives the names of the pictures that were joined by their likeness alone.
    """
    frames: dict[int, list[Sighting]] = defaultdict(list)
    for seed, sighting in zip(_seed_of_each(sightings), sightings, strict=True):
        frames[seed].append(sighting)
    names = dict.fromkeys(tuple(frame.name for frame in of_one_seed) for of_one_seed in frames.values())
    look_alikes = [list(joined) for joined in names if len(set(map(_without_frame, joined))) > 1]
    return [_averaged(of_one_seed) for of_one_seed in frames.values()], look_alikes


def _without_frame(name: str) -> str:
    frame_name = _FRAME.fullmatch(name)
    return frame_name[1] if frame_name else name


def _seed_of_each(sightings: list[Sighting]) -> list[int]:
    """For each sighting, the index of the first sighting of the same seed."""
    labels = np.array([sighting.label for sighting in sightings])
    pictures = np.array([sighting.picture for sighting in sightings])
    bounds = np.array([sighting.bounds for sighting in sightings])
    cultivars = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    steady = _steady_features(sightings, cultivars)
    _check_no_seed_has_two_labels(sightings)

    is_alone = np.bincount(pictures)[pictures] == 1
    first_of_name: dict[str, int] = {}
    seed_of = np.arange(len(sightings))
    for members in cultivars:
        for position, index in enumerate(members):
            earlier = members[:position]
            earlier = earlier[pictures[earlier] != pictures[index]]
            differences = np.abs(steady[earlier] - steady[index]).mean(axis=1)
            limits = np.where(_is_in_place(bounds[earlier], bounds[index]), _ALIKE_IN_PLACE, _ALIKE)
            same_seed = earlier[differences < limits].tolist()

            frame_name = _FRAME.fullmatch(sightings[index].name)
            if is_alone[index] and frame_name:
                same_seed.append(first_of_name.setdefault(frame_name[1], int(index)))
            if same_seed:
                joined = seed_of[[*same_seed, index]]
                seed_of[members[np.isin(seed_of[members], joined)]] = joined.min()
    return seed_of.tolist()


def _steady_features(sightings: list[Sighting], cultivars: list[np.ndarray]) -> np.ndarray:
    """Each sighting's shape and colour, in pooled within-cultivar SDs."""
    steady = np.array([sighting.features[0, :STEADY] for sighting in sightings])
    sum_of_squares = sum(steady[members].var(axis=0) * len(members) for members in cultivars)
    pooled_sd = np.sqrt(sum_of_squares / len(sightings))
    return steady / np.maximum(pooled_sd, 0.002)


def _check_no_seed_has_two_labels(sightings: list[Sighting]) -> None:
    first_with_features: dict[bytes, Sighting] = {}
    for sighting in sorted(sightings, key=lambda sighting: sighting.label):
        twin = first_with_features.setdefault(sighting.features.tobytes(), sighting)
        if twin.label != sighting.label:
            raise InputError(
                tr(
                    "{name} and {name2} show the same seed as two cultivars. Take one out.",
                    name=sighting.name,
                    name2=twin.name,
                )
            )


def _is_in_place(others: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Which other bounds match these, to within a pixel and a half and a fortieth of the seed's size."""
    longest_side = (bounds[2:] - bounds[:2]).max()
    return np.abs(others - bounds).max(axis=1) <= 1.5 + 0.025 * longest_side


def _averaged(frames: list[Sighting]) -> Sighting:
    return replace(
        frames[0],
        features=np.mean([frame.features for frame in frames], axis=0),
        histograms=np.mean([frame.histograms for frame in frames], axis=0),
    )
