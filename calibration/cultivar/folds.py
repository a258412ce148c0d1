"""Folds for cross-validation that hold whole lots or days out.

``labels`` numbers each seed's cultivar, and ``groups`` its lot or day.
"""

from collections.abc import Sequence

import numpy as np

NO_GROUP = -1
_LEAST_LEFT = 3
"""Seeds of each cultivar that every fold must leave for training, if the cultivar has more."""


def can_hold_out(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each cultivar, whether enough of it is left without its largest group."""
    able = []
    for label in range(labels.max() + 1):
        own_groups = groups[labels == label]
        sizes = np.bincount(own_groups[own_groups != NO_GROUP])
        able.append(bool(sizes.any()) and len(own_groups) - sizes.max() >= _LEAST_LEFT)
    return np.array(able)


def units(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Number from 0 what is held out together: a group, or a single seed where its cultivar cannot spare a group."""
    is_grouped = can_hold_out(labels, groups)[labels] & (groups != NO_GROUP)
    groups_of_one = -1 - np.arange(len(labels))
    _, unit_of_seed = np.unique(np.where(is_grouped, groups, groups_of_one), return_inverse=True)
    return unit_of_seed


def held_out(labels: np.ndarray, groups: np.ndarray, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Split the seeds into about ``count`` stratified folds of whole groups, and give the mask of each.

    scikit-learn's ``StratifiedGroupKFold`` is not used because it gives other folds, with no promise to leave some of
    each cultivar for training, and takes several times as long, as tests/benchmarks/learners.py measures.
    """
    unit_of_seed = units(labels, groups)
    classes = labels.max() + 1
    unit_counts = np.zeros((unit_of_seed.max() + 1, classes))
    np.add.at(unit_counts, (unit_of_seed, labels), 1)
    totals = unit_counts.sum(axis=0)
    most_held = totals - np.minimum(_LEAST_LEFT, totals - 1)

    # Each unit goes to the fold that has least of its cultivars so far, or to a new one if none has room.
    fold_counts = np.zeros((count, classes))
    fold_of_unit = np.zeros(len(unit_counts), int)
    for unit in _largest_first(unit_counts.sum(axis=1), rng):
        has_room = (fold_counts + unit_counts[unit] <= most_held).all(axis=1)
        if not has_room.any():
            fold_counts = np.vstack([fold_counts, np.zeros(classes)])
            has_room = np.append(has_room, True)
        crowding = fold_counts @ (unit_counts[unit] / totals**2)
        crowding += 1e-9 * fold_counts.sum(axis=1)  # A tie goes to the smaller fold.
        fold = np.where(has_room, crowding, np.inf).argmin()
        fold_of_unit[unit] = fold
        fold_counts[fold] += unit_counts[unit]
    return [fold_of_unit[unit_of_seed] == fold for fold in np.unique(fold_of_unit)]


def _largest_first(sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Order by size to the nearest ten, and at random among equals, so that repeats give different folds."""
    shuffled = rng.permutation(len(sizes))
    return shuffled[np.argsort(-sizes[shuffled].round(-1), kind="stable")]


def rank_by_class(labels: np.ndarray) -> np.ndarray:
    """Each seed's place when they are sorted by class. Modulo a number of folds, it gives stratified folds."""
    return np.argsort(np.argsort(labels, kind="stable"))


def choose_groups(labels: np.ndarray, lots: Sequence[str], days: Sequence[str]) -> tuple[np.ndarray, str]:
    """The strictest grouping under which the most cultivars can spare a group, and its name.

    An empty lot or day is an unknown one.
    """
    by_lot = _numbered(lots)
    by_day = _numbered(days)
    groupings = {}  # The strictest comes first, and so wins a tie.
    if NO_GROUP not in by_lot and NO_GROUP not in by_day:
        groupings["lots and days"] = _join_lots_that_share_a_day(by_lot, by_day)
    groupings["days"] = by_day
    groupings["lots"] = by_lot

    best = max(groupings, key=lambda name: can_hold_out(labels, groupings[name]).sum())
    if can_hold_out(labels, groupings[best]).any():
        return groupings[best], best
    return np.full(len(labels), NO_GROUP), "seeds"


def _numbered(names: Sequence[str]) -> np.ndarray:
    _, numbers = np.unique(names, return_inverse=True)
    return np.where(np.array(names) == "", NO_GROUP, numbers)


def _join_lots_that_share_a_day(by_lot: np.ndarray, by_day: np.ndarray) -> np.ndarray:
    groups = by_lot.copy()
    for day in range(by_day.max() + 1):
        of_that_day = groups[by_day == day]
        groups[np.isin(groups, of_that_day)] = of_that_day.min()
    return groups
