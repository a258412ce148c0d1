import pytest

from calibration.errors import CalibrationError
from calibration.gauge import fit_pins


def test_two_pins_give_slope_and_offset_and_one_an_offset():
    assert fit_pins([[20, 20.3], [60, 60.7]]).apply(40.5) == pytest.approx(40)
    assert fit_pins([[25, 25.2]]).apply(70) == pytest.approx(69.8)


@pytest.mark.parametrize("pins", [[], [[25.4, 1.0]], [[20, 20], [40, 41], [60, 60]]])
def test_readings_that_cannot_be_right_give_no_correction(pins):
    with pytest.raises(CalibrationError):
        fit_pins(pins)
