"""Slips among the training yams, found by comparing each with the rest. One is enough to spoil a model.

Every yardstick is a median, or a median absolute deviation, so that the slips do not hide themselves.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from calibration.messages import Message
from calibration.yam.fitting import LEAST_READINGS, LEAST_YAMS, MOST_YAMS
from calibration.yam.geometry import GRID, Yam, cumulative_cm3
from calibration.yam.slips import same_weight

_ZONES = 8
"""The parts of a yam's length, each of which has its own SD of readings."""
_MOST_SLIPS_A_YAM = 5
_MAD_TO_SD = 1.4826

# A value is suspect when it is out by so many robust SDs, and also by a share or a factor that matters.
_READING_SDS = 8
_READING_SHARE = 0.15
_DENSITY_SDS = 5
_DENSITY_SHARE = 0.12
_SIZE_SDS = 6
_SIZE_TIMES = 2

_REPEATED_WEIGHT_SDS = 2
"""Enough for a weight that is also the previous yam's."""
_REVERSED_TIMES = 3


class YamPart(StrEnum):
    """What of a training yam is doubted."""

    DIAMETER = "diameter"
    WEIGHT = "weight"
    LENGTH = "length"
    DIRECTION = "direction"
    SIZE = "size"


@dataclass(frozen=True)
class Suspect:
    """A training value that is out of line."""

    yam: str
    part: YamPart
    position_mm: float | None
    """Of a diameter."""
    reason: str
    index: int
    """The yam's place among those that were screened."""


def screen(yams: Sequence[Yam]) -> list[Suspect]:
    """The suspect values of a set, in the order of its yams. A set too small or too large for a model has none."""
    usable = {index: yam for index, yam in enumerate(yams) if len(yam.positions_mm) >= LEAST_READINGS}
    if not LEAST_YAMS <= len(usable) <= MOST_YAMS:
        return []
    suspects: list[Suspect] = []
    for find in (_wrong_lengths, _wrong_sizes, _reversed_yams, _wrong_diameters, _wrong_weights):
        found = list(find(usable))
        suspects += found
        usable = _without(usable, found)
    return sorted(suspects, key=lambda suspect: suspect.index)


def leave_out(yams: Sequence[Yam], suspects: Sequence[Suspect]) -> list[Yam]:
    """The yams without their suspects. A diameter or a weight goes alone, and any other takes its yam with it."""
    return list(_without(dict(enumerate(yams)), suspects).values())


def _without(yams: dict[int, Yam], suspects: Sequence[Suspect]) -> dict[int, Yam]:
    kept = dict(yams)
    for suspect in suspects:
        yam = kept.pop(suspect.index)
        if suspect.part is YamPart.WEIGHT:
            kept[suspect.index] = replace(yam, weight_g=None)
        elif suspect.part is YamPart.DIAMETER:
            kept[suspect.index] = yam.with_diameter(suspect.position_mm or 0, None)
    return dict(sorted(kept.items()))


def _wrong_lengths(yams: dict[int, Yam]) -> Iterator[Suspect]:
    """The yams whose readings stop much farther short of the tip than those of the others do."""
    unmeasured = {index: yam.length_mm - max(yam.positions_mm) for index, yam in yams.items()}
    usual_mm = np.median(list(unmeasured.values()))
    for index, yam in yams.items():
        spacing_mm = np.median(np.diff(yam.positions_mm))
        if unmeasured[index] > usual_mm + max(1.5 * spacing_mm, 0.1 * yam.length_mm):
            reason = Message(
                "Its length is {length:g} mm, but its diameters end at {last:g} mm.",
                length=yam.length_mm,
                last=max(yam.positions_mm),
            )
            yield Suspect(yam.name, YamPart.LENGTH, None, reason, index)


def _wrong_sizes(yams: dict[int, Yam]) -> Iterator[Suspect]:
    """The yams that are several times longer, shorter, thicker or thinner than the rest, as in another unit."""
    sizes = np.log([[yam.length_mm, max(np.median(yam.diameters_mm), 1e-3)] for yam in yams.values()])
    departures = np.abs(sizes - np.median(sizes, axis=0))
    limits = np.maximum([_SIZE_SDS * _robust_sd(column) for column in departures.T], np.log(_SIZE_TIMES))
    for (index, yam), is_far in zip(yams.items(), (departures > limits).any(axis=1), strict=True):
        if is_far:
            reason = Message(
                "At {length:g} mm long and about {thickness:.3g} mm thick, it is unlike the others. Check its units.",
                length=yam.length_mm,
                thickness=np.median(yam.diameters_mm),
            )
            yield Suspect(yam.name, YamPart.SIZE, None, reason, index)


def _reversed_yams(yams: dict[int, Yam]) -> Iterator[Suspect]:
    """The yams that are far from the usual shape, and near it when they are turned round."""
    usual = _usual_shape(yams)
    misfits = {index: np.median(np.abs(_departures(yam, usual))) for index, yam in yams.items()}
    usual_misfit = np.median(list(misfits.values()))
    for index, yam in yams.items():
        turned_misfit = np.median(np.abs(_departures(yam, usual[::-1])))
        if misfits[index] > _REVERSED_TIMES * max(turned_misfit, usual_misfit):
            yield Suspect(yam.name, YamPart.DIRECTION, None, Message("It looks measured from the thick end."), index)


def _wrong_diameters(yams: dict[int, Yam]) -> Iterator[Suspect]:
    """The readings that stand out from their neighbours, by far more than others do at that part of a yam."""
    usual = _usual_shape(yams)
    sds = _jump_sds(yams, usual)
    for index, yam in yams.items():
        for _ in range(_MOST_SLIPS_A_YAM):
            found = _worst_reading(yam, usual, sds)
            if found is None:
                break
            position_mm, reading_mm, expected_mm = found
            reason = Message(
                "Its diameter at {position:g} mm is {reading:g} mm, where its neighbours suggest {expected:.0f} mm.",
                position=position_mm,
                reading=reading_mm,
                expected=expected_mm,
            )
            yield Suspect(yam.name, YamPart.DIAMETER, position_mm, reason, index)
            yam = yam.with_diameter(position_mm, None)


def _jump_sds(yams: dict[int, Yam], usual: np.ndarray) -> np.ndarray:
    """The robust SD of the jumps in each zone. None is less than that of all zones together."""
    jumps = np.concatenate([_jumps(yam, usual) for yam in yams.values()])
    zones = np.concatenate([_zones(yam) for yam in yams.values()])
    sds = np.full(_ZONES + 2, _robust_sd(jumps))
    for zone in np.unique(zones):
        sds[zone] = max(sds[zone], _robust_sd(jumps[zones == zone]))
    return np.maximum(sds, 0.01)


def _worst_reading(yam: Yam, usual: np.ndarray, sds: np.ndarray) -> tuple[float, float, float] | None:
    """The position, value and expected value of the reading that is most out of line, if any is.

    A slip makes its neighbours jump too, so the worst is the one without which the yam is smoothest.
    """
    if len(yam.positions_mm) <= LEAST_READINGS:
        return None
    jumps = _jumps(yam, usual)
    limits = np.maximum(_READING_SDS * sds[_zones(yam)], _READING_SHARE * np.median(yam.diameters_mm))
    is_far = np.abs(jumps) > limits
    if not is_far.any():
        return None

    def roughness_without(reading: int) -> float:
        rest = yam.with_diameter(yam.positions_mm[reading], None)
        return float(np.sum((_jumps(rest, usual) / sds[_zones(rest)]) ** 2))

    count = min(is_far.sum(), _MOST_SLIPS_A_YAM)
    farthest = np.argsort(-np.abs(jumps) * is_far)[:count]
    worst = min(farthest.tolist(), key=roughness_without)
    return yam.positions_mm[worst], yam.diameters_mm[worst], yam.diameters_mm[worst] - jumps[worst]


def _wrong_weights(yams: dict[int, Yam]) -> Iterator[Suspect]:
    """The weights that give their yam a density unlike the others'."""
    usual = _usual_shape(yams)
    densities = {index: yam.weight_g / _volume_cm3(yam, usual) for index, yam in yams.items() if yam.weight_g}
    if len(densities) < LEAST_YAMS:
        return
    usual_density = float(np.median(list(densities.values())))
    departures = {index: abs(np.log(density / usual_density)) for index, density in densities.items()}
    sd = _robust_sd(np.array(list(departures.values())))
    for index, departure in departures.items():
        yam = yams[index]
        is_repeat = index - 1 in yams and same_weight(yam.weight_g, yams[index - 1].weight_g)
        limit = _REPEATED_WEIGHT_SDS * sd if is_repeat else max(_DENSITY_SDS * sd, _DENSITY_SHARE)
        if departure > limit:
            reason = Message(
                "Its weight is {weight:g} g, where its shape suggests {expected:.0f} g.",
                weight=yam.weight_g,
                expected=(yam.weight_g or 0) * usual_density / densities[index],
            )
            yield Suspect(yam.name, YamPart.WEIGHT, None, reason, index)


def _shares(yam: Yam) -> np.ndarray:
    """Each reading's position as a share of the length."""
    return np.array(yam.positions_mm) / yam.length_mm


def _usual_shape(yams: dict[int, Yam]) -> np.ndarray:
    """The median diameter at each node."""
    shapes = [np.interp(GRID, _shares(yam), yam.diameters_mm) for yam in yams.values()]
    return np.maximum(np.median(shapes, axis=0), 0.1)


def _girth(yam: Yam, usual: np.ndarray) -> float:
    """How many times thicker than the usual shape the yam is."""
    return float(np.median(yam.diameters_mm / np.interp(_shares(yam), GRID, usual)))


def _departures(yam: Yam, usual: np.ndarray) -> np.ndarray:
    """Each reading's departure from the usual shape, once that is brought to this yam's girth."""
    return np.array(yam.diameters_mm) - _girth(yam, usual) * np.interp(_shares(yam), GRID, usual)


def _jumps(yam: Yam, usual: np.ndarray) -> np.ndarray:
    """Each reading's departure, less what its neighbours' departures would make it."""
    departures = _departures(yam, usual)
    gaps = np.diff(yam.positions_mm)
    between = (gaps[1:] * departures[:-2] + gaps[:-1] * departures[2:]) / (gaps[1:] + gaps[:-1])
    return departures - np.concatenate([departures[1:2], between, departures[-2:-1]])


def _zones(yam: Yam) -> np.ndarray:
    """The part of the yam at which each reading lies. The first and the last, with one neighbour each, are apart."""
    zones = np.minimum(_shares(yam) * _ZONES, _ZONES - 1).astype(int)
    zones[0] = _ZONES
    zones[-1] = _ZONES + 1
    return zones


def _volume_cm3(yam: Yam, usual: np.ndarray) -> float:
    """The yam's volume, with the usual shape filling in between its readings."""
    diameters = _girth(yam, usual) * usual + np.interp(GRID, _shares(yam), _departures(yam, usual))
    return max(float(cumulative_cm3(np.maximum(diameters, 0), yam.length_mm)[-1]), 1e-6)


def _robust_sd(departures: np.ndarray) -> float:
    """The SD of normal departures from zero, estimated from their median absolute value."""
    return _MAD_TO_SD * float(np.median(np.abs(departures)))
