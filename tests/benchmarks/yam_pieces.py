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


def trial(model, name, *, whole=False, turned=False):
    """The RMSE of the pieces about the target, and the share of yams refused."""
    truths, errors, refused = load(f"{name}_truth"), [], 0
    for truth, read in zip(truths, load(f"{name}_caliper") if name == "sim_club" else truths, strict=True):
        x, d = np.array(truth.positions_mm), np.array(truth.diameters_mm)
        volume = np.append(0, np.cumsum(np.pi * np.diff(x) * (d[1:] ** 2 + d[1:] * d[:-1] + d[:-1] ** 2) / 12_000))
        weight, at = truth.weight_g or volume[-1], np.array(read.positions_mm if whole else model.card.key_positions_mm)
        diameters = np.interp(truth.length_mm - at if turned else at, read.positions_mm, read.diameters_mm)
        plan = planning.plan(model, Yam("", truth.length_mm, weight, at, diameters), Order(TARGETS[name])).plan
        refused += plan is None
        if plan:
            errors += list(np.diff(np.interp([0, *plan.cuts_mm, x[-1]], x, volume)) * weight / volume[-1])
    return float(np.sqrt(np.mean((np.array(errors or [np.nan]) - TARGETS[name]) ** 2))), refused / len(truths)


def main():
    for name in TARGETS:
        yams = load(f"{name}_train")
        for title, options in (
            ("M-RM", ShapeOptions(ShapeMethod.M_RM)),
            ("no balance", ShapeOptions(weighed=False)),
            ("default", ShapeOptions()),
        ):
            model = shapes.fit(yams, options, name)
            (error, refused), caught = trial(model, name), trial(model, name, turned=True)[1]
            print(
                f"{name:9}{title:11}{model.card.key_positions_mm} {error:.2f} g, refused {refused:.1%}, reversed "
                f"{caught:.0%}"
            )
        print(f"{name:9}whole profile {trial(model, name, whole=True)[0]:.2f} g")


if __name__ == "__main__":
    main()
