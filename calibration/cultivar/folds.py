"""Folds for cross-validation that hold whole lots or days out."""

from collections.abc import Sequence

import numpy as np

NO_GROUP = -1
_LEAST_LEFT = 3
"""Seeds of each cultivar that every fold must leave for training, if the cultivar has more."""


def can_hold_out(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each cultivar, whether enough of it is left without its largest group."""
    able = []
    for label in range(labels.max() + 1):
        own = groups[labels == label]
        sizes = np.bincount(own[own != NO_GROUP])
        able.append(bool(sizes.any()) and len(own) - sizes.max() >= _LEAST_LEFT)
    return np.array(able)


def units(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """What is held out together, numbered from 0: a group, or a seed where its cultivar cannot spare one."""
    grouped = can_hold_out(labels, groups)[labels] & (groups != NO_GROUP)
    return np.unique(np.where(grouped, groups, -1 - np.arange(len(labels))), return_inverse=True)[1]


def held_out(labels: np.ndarray, groups: np.ndarray, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """A mask for each fold. The folds share out each cultivar as evenly as its groups allow."""
    unit = units(labels, groups)
    content = np.zeros((unit.max() + 1, labels.max() + 1))
    np.add.at(content, (unit, labels), 1)
    totals = content.sum(axis=0)
    spare = totals - np.minimum(_LEAST_LEFT, totals - 1)
    filled = np.zeros((count, len(totals)))
    fold_of = np.zeros(len(content), int)
    order = rng.permutation(len(content))
    for index in order[np.argsort(-content[order].sum(axis=1).round(-1), kind="stable")]:
        fits = (filled + content[index] <= spare).all(axis=1)
        if not fits.any():
            filled = np.vstack([filled, np.zeros(len(totals))])
            fits = np.append(fits, True)
        crowding = filled @ (content[index] / totals**2) + 1e-9 * filled.sum(axis=1)
        fold_of[index] = np.where(fits, crowding, np.inf).argmin()
        filled[fold_of[index]] += content[index]
    return [fold_of[unit] == fold for fold in np.unique(fold_of)]


def choose_groups(labels: np.ndarray, lots: Sequence[str], days: Sequence[str]) -> tuple[np.ndarray, str]:
    """The strictest grouping under which the most cultivars can spare a group, and its name. Empty is unknown."""
    by_lot, by_day = (
        np.where(np.array(names) == "", NO_GROUP, np.unique(names, return_inverse=True)[1]) for names in (lots, days)
    )
    options = {"days": by_day, "lots": by_lot}
    if min(by_lot.min(), by_day.min()) > NO_GROUP:
        linked = by_lot.copy()
        for day in range(by_day.max() + 1):
            joined = linked[by_day == day]
            linked[np.isin(linked, joined)] = joined.min()
        options = {"lots and days": linked} | options
    name = max(options, key=lambda name: can_hold_out(labels, options[name]).sum())
    return (
        (options[name], name)
        if can_hold_out(labels, options[name]).any()
        else (np.full(len(labels), NO_GROUP), "seeds")
    )
