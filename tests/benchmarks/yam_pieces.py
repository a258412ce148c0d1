"""The weights of even pieces from yams that the model never saw, and how often a yam is refused.

python -m tests.benchmarks.yam_pieces
"""

from pathlib import Path

import numpy as np

from calibration.yam.fitting import ShapeOptions
from calibration.yam.geometry import Yam
from calibration.yam.model import ShapeMethod
from station.core.tables.account import Reader
from station.yam.analysis.cut_plan import Order
from station.yam.files import read_profiles
from station.yam.workflow import planning, shapes

DATA = Path(__file__).resolve().parents[3] / "shared/data/yam"
TARGETS = {"sim_club": 100, "carrot": 10, "cucumber": 20}


def load(name):
    return read_profiles(DATA / f"{name}.csv", Reader("cp1252"))


def cumulative_cm3(truth):
    """The true volume up to each position of a finely measured yam, as cone frusta."""
    left = np.array(truth.diameters_mm[:-1])
    right = np.array(truth.diameters_mm[1:])
    frusta = np.pi * np.diff(truth.positions_mm) * (right**2 + right * left + left**2) / 12_000
    return np.append(0, np.cumsum(frusta))


def trial(model, name, *, whole=False, turned=False):
    """The RMSE of the pieces about the target, and the share of yams refused."""
    truths = load(f"{name}_truth")
    as_read = load(f"{name}_caliper") if name == "sim_club" else truths
    pieces_g = []
    refused = 0
    for truth, read in zip(truths, as_read, strict=True):
        volume = cumulative_cm3(truth)
        weight_g = truth.weight_g or volume[-1]
        positions = np.array(read.positions_mm if whole else model.card.key_positions_mm)
        measured_at = truth.length_mm - positions if turned else positions
        diameters = np.interp(measured_at, read.positions_mm, read.diameters_mm)
        yam = Yam("", truth.length_mm, weight_g, positions, diameters)
        plan = planning.plan(model, yam, Order(TARGETS[name])).plan
        if plan is None:
            refused += 1
            continue
        bounds_mm = [0, *plan.cuts_mm, truth.positions_mm[-1]]
        pieces_cm3 = np.diff(np.interp(bounds_mm, truth.positions_mm, volume))
        pieces_g += list(pieces_cm3 * weight_g / volume[-1])
    errors = np.array(pieces_g or [np.nan]) - TARGETS[name]
    return float(np.sqrt(np.mean(errors**2))), refused / len(truths)


def main():
    for name in TARGETS:
        yams = load(f"{name}_train")
        for title, options in (
            ("M-RM", ShapeOptions(ShapeMethod.M_RM)),
            ("no balance", ShapeOptions(weighed=False)),
            ("default", ShapeOptions()),
        ):
            model = shapes.fit(yams, options, name)
            error, refused = trial(model, name)
            _, caught = trial(model, name, turned=True)
            print(
                f"{name:9}{title:11}{model.card.key_positions_mm} {error:.2f} g, refused {refused:.1%}, reversed "
                f"{caught:.0%}"
            )
        print(f"{name:9}whole profile {trial(model, name, whole=True)[0]:.2f} g")


if __name__ == "__main__":
    main()
