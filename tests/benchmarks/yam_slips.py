"""How often a slip in measuring is caught, how often an honest yam is questioned, and what screening saves.

python -m tests.benchmarks.yam_slips
"""

from dataclasses import replace

import numpy as np

from calibration.errors import CalibrationError
from calibration.yam import screening
from calibration.yam.fitting import ShapeOptions
from calibration.yam.geometry import Yam
from drivers.simulators.gauges import SimulatedYam
from station.yam.analysis.cut_plan import Order
from station.yam.workflow import planning, shapes, training
from tests.benchmarks.yam_pieces import load, trial

CALIPER_SD_MM = 0.7


def repeated(yam, rng, error_mm=0):
    kept = rng.integers(2)
    diameters = [yam.diameters_mm[kept]] * 2
    diameters[1 - kept] = round(diameters[kept] + rng.normal(0, np.sqrt(2) * error_mm), 1)
    return replace(yam, diameters_mm=diameters)


ON_THE_LINE = {
    "none": lambda yam, last, rng: yam,
    "one diameter entered twice": lambda yam, last, rng: repeated(yam, rng),
    "one place measured twice": lambda yam, last, rng: repeated(yam, rng, CALIPER_SD_MM),
    "the last yam's weight": lambda yam, last, rng: replace(yam, weight_g=last.weight_g),
    "100 mm too long": lambda yam, last, rng: replace(yam, length_mm=yam.length_mm + 100),
    "100 mm too short": lambda yam, last, rng: replace(yam, length_mm=yam.length_mm - 100),
}


def one_diameter(change):
    def slip(yam, last, rng):
        reading = rng.integers(len(yam.positions_mm))
        return yam.with_diameter(yam.positions_mm[reading], change(yam.diameters_mm[reading]))

    return slip


def turned(yam, last, rng):
    from_the_tip = yam.length_mm - np.array(yam.positions_mm)
    return replace(yam, diameters_mm=np.interp(from_the_tip, yam.positions_mm, yam.diameters_mm).tolist())


IN_TRAINING = {
    "a diameter ten times too great": one_diameter(lambda diameter: 10 * diameter),
    "a diameter ten times too small": one_diameter(lambda diameter: diameter / 10),
    "a diameter 20 mm too great": one_diameter(lambda diameter: diameter + 20),
    "the last yam's weight": ON_THE_LINE["the last yam's weight"],
    "100 mm too long": ON_THE_LINE["100 mm too long"],
    "from the wrong end": turned,
    "diameters in cm": lambda yam, last, rng: replace(yam, diameters_mm=[each / 10 for each in yam.diameters_mm]),
}


def refused(model, profiles, slip, *, weighed=True):
    """The share of yams that a table refuses, each with this slip and following an honest one."""
    rng = np.random.default_rng(0)
    keys = model.card.key_positions_mm
    yams = [
        model.at_keys(
            yam.name,
            yam.length_mm,
            yam.weight_g if weighed else None,
            np.interp(keys, yam.positions_mm, yam.diameters_mm).round(1).tolist(),
        )
        for yam in profiles
    ]
    pairs = [[last, slip(yam, last, rng)] for last, yam in zip([yams[-1], *yams], yams, strict=False)]
    return float(np.mean([planning.plan_table(model, pair, Order(100))[1].plan is None for pair in pairs]))


def with_slip(yams, index, slip):
    slipped = list(yams)
    slipped[index] = slip(yams[index], yams[index - 1], np.random.default_rng(index))
    return slipped


def own_yams(count, spacing_mm, rng):
    """From Seedlab's own simulator, on which no threshold was chosen."""
    yams = []
    for number in range(count):
        yam = SimulatedYam(rng)
        positions = training.positions(yam.length_mm, spacing_mm)
        yams.append(Yam(str(number), yam.length_mm, yam.weight_g, positions, list(map(yam.diameter_at, positions))))
    return yams


def main():
    rng = np.random.default_rng(2026)
    train = load("sim_club_train")
    sets = {
        "300 reference yams": (train, load("sim_club_caliper"), True),
        "the same, no balance": (train, load("sim_club_caliper"), False),
        "2,000 of Seedlab's own": (own_yams(100, 25, rng), own_yams(2000, 5, rng), True),
        "carrots": (load("carrot_train"), load("carrot_truth"), False),
        "cucumbers": (load("cucumber_train"), load("cucumber_truth"), False),
    }
    for title, (taught, tried, weighed) in sets.items():
        model = shapes.fit(taught, ShapeOptions(weighed=weighed), title)
        shares = (f"{name} {refused(model, tried, slip, weighed=weighed):.1%}" for name, slip in ON_THE_LINE.items())
        print(f"{title}: {'; '.join(shares)}. Named in training: {len(screening.screen(taught))}")

    print("One slip among 111 training yams: the share named, and the worst error of pieces as is and screened")
    for name, slip in IN_TRAINING.items():
        named = []
        errors = []
        for index in range(0, len(train), 5):
            yams = with_slip(train, index, slip)
            suspects = screening.screen(yams)
            named.append(any(suspect.index == index for suspect in suspects))
            errors.append([piece_error(yams), piece_error(screening.leave_out(yams, suspects))])
        as_is, screened = np.fmax.reduce(errors, axis=0)
        print(f"{name}: {np.mean(named):.0%}; {as_is:.1f} g and {screened:.1f} g")


def piece_error(yams):
    """NaN where the fit itself refuses."""
    try:
        return trial(shapes.fit(yams, ShapeOptions(), ""), "sim_club")[0]
    except CalibrationError:
        return np.nan


if __name__ == "__main__":
    main()
