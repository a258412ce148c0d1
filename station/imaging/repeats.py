"""Tells several frames of one seed from several seeds, so that no seed is ever tested against itself."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from station.core.errors import InputError
from station.core.language import tr
from station.imaging.features import STEADY

_FRAME = re.compile(r"(.+)[ _.-]frame[ _-]?\d+\.\w+", re.IGNORECASE)
_ALIKE, _ALIKE_IN_PLACE = 0.2, 0.42
"""Mean differences of shape and colour, in SDs of a cultivar, below which two sightings are one seed."""


@dataclass(frozen=True)
class Sighting:
    picture: int
    label: int
    name: str
    bounds: np.ndarray
    features: np.ndarray
    histograms: np.ndarray
    origin: str
    day: str


def one_per_seed(sightings: list[Sighting]) -> list[Sighting]:
    """Frames are known by names such as ``7_frame2.jpg``, or by their likeness. Their numbers are averaged."""
    labels = np.array([s.label for s in sightings])
    steady = np.array([s.features[0, :STEADY] for s in sightings])
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    spread = np.sqrt(sum(steady[own].var(axis=0) * len(own) for own in members) / len(labels))
    steady = steady / np.maximum(spread, 0.002)
    pictures = np.array([s.picture for s in sightings])
    bounds = np.array([s.bounds for s in sightings])
    alone = np.bincount(pictures)[pictures] == 1
    exact: dict[bytes, Sighting] = {}
    named: dict[str, int] = {}
    seed_of = np.arange(len(sightings))
    for own in members:
        for position, index in enumerate(own):
            sighting = sightings[index]
            earlier = own[:position]
            twin = exact.setdefault(sighting.features.tobytes(), sighting)
            if twin.label != sighting.label:
                raise InputError(
                    tr(
                        "{name} and {name2} show the same seed as two cultivars. Take one out.",
                        name=sighting.name,
                        name2=twin.name,
                    )
                )
            earlier = earlier[pictures[earlier] != sighting.picture]
            differences = np.abs(steady[earlier] - steady[index]).mean(axis=1)
            in_place = (
                np.abs(bounds[earlier] - sighting.bounds).max(axis=1)
                <= 1.5 + 0.025 * (sighting.bounds[2:] - sighting.bounds[:2]).max()
            )
            same = earlier[differences < np.where(in_place, _ALIKE_IN_PLACE, _ALIKE)].tolist()
            if alone[index] and (frame := _FRAME.fullmatch(sighting.name)):
                same.append(named.setdefault(frame[1], int(index)))
            if same:
                joined = seed_of[[*same, index]]
                seed_of[own[np.isin(seed_of[own], joined)]] = joined.min()

    frames: dict[int, list[Sighting]] = defaultdict(list)
    for seed, sighting in zip(seed_of.tolist(), sightings, strict=True):
        frames[seed].append(sighting)
    return [
        replace(
            some[0],
            features=np.mean([s.features for s in some], axis=0),
            histograms=np.mean([s.histograms for s in some], axis=0),
        )
        for some in frames.values()
    ]
