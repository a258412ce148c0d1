import json

import numpy as np
import pytest

from calibration.errors import CalibrationError
from calibration.yam.fitting import ShapeOptions, fit
from calibration.yam.model import ShapeMethod, ShapeModel, UnfitYamError
from calibration.yam.smoothing import Smoother
from tests.benchmarks.yam_pieces import TARGETS, load, trial


@pytest.fixture(params=TARGETS)
def reference(request, shared):
    return load(f"{request.param}_train"), json.loads((shared / f"yam/{request.param}_expected.json").read_text())


@pytest.fixture(scope="module")
def model(shared):
    return fit(load("sim_club_train"), ShapeOptions(), "", "")


def test_smoothing_matches_the_state_space_smoother(reference):
    yams, expected = reference
    smoother, names = Smoother(yams), [yam.name for yam in yams]
    smoothed = smoother.smooth(1.0, 0.05)
    for name, own in expected["fixed_variances"]["smoothed"].items():
        index = names.index(name)
        assert smoothed.diameters[index] == pytest.approx(own["diameter_mm"], abs=1e-5)
        assert np.sqrt(smoothed.variances[index]) == pytest.approx(own["sd_mm"], abs=1e-5)
        assert smoothed.loglik[index] == pytest.approx(own["loglik"], abs=1e-5)
    pooled = smoother.likeliest(pooled=True)
    assert (pooled.sigma2, pooled.tau2[0]) == pytest.approx(
        [expected["ml_pooled"][k] for k in ("sigma2", "tau2")], 0.005
    )
    assert smoother.likeliest().loglik.sum() == pytest.approx(expected["ml_per_yam"]["loglik"], abs=0.02)


@pytest.mark.parametrize("method", [ShapeMethod.WA, ShapeMethod.S_RM, ShapeMethod.M_RM])
def test_the_papers_methods_find_the_published_positions_and_errors(reference, method):
    yams, expected = reference
    card, best = fit(yams, ShapeOptions(method), "", "").card, expected["ml_per_yam"]["best"][method.upper()]
    assert card.key_positions_mm == best["positions_mm"]
    assert (card.mse, card.mse_cv) == pytest.approx([best["mse_in_sample"], best["mse_leave_one_yam_out"]], 0.005)


def test_the_default_cuts_more_evenly_than_the_baselines(model):
    error, refused = trial(model, "sim_club")
    assert error < 9.34 and refused < 0.01
    assert trial(model, "sim_club", whole=True)[0] < 3.86 + 1
    error, refused = trial(fit(load("sim_club_train"), ShapeOptions(weighed=False), "", ""), "sim_club")
    assert error < 11.75 + 0.1 and refused < 0.01


@pytest.mark.parametrize(
    ("length", "weight", "diameters", "reason"),
    [
        (150, 300, [30, 40], "shorter than the key position"),
        (1200, 2500, [30, 40], "length of 1200"),
        (400, 78, [30, 40], "weight of 78"),
        (400, 780, [66, 54], "reversed"),
        (400, 780, [10, 95], "far outside"),
    ],
)
def test_an_unfit_yam_is_refused_with_the_reason(model, length, weight, diameters, reason):
    with pytest.raises(UnfitYamError, match=reason):
        model.shape_of(model.at_keys("", length, weight, diameters))


def test_a_saved_model_predicts_the_same_and_a_damaged_one_is_refused(model):
    yam, data = model.at_keys("", 400, 780, [30, 42]), model.to_bytes()
    assert ShapeModel.from_bytes(data, "m").shape_of(yam).cumulative_g == pytest.approx(
        model.shape_of(yam).cumulative_g
    )
    with pytest.raises(CalibrationError, match="the file"):
        ShapeModel.from_bytes(data[:-100], "the file")
