import pytest

from calibration import scale
from calibration.errors import CalibrationError


def test_both_references_give_millimetres_per_pixel():
    assert scale.from_magnification(0.05, 2) == 0.025
    assert scale.from_known_length(length_px=400, length_mm=10) == 0.025


@pytest.mark.parametrize(("pitch", "magnification"), [(0.05, 0), (0.05, float("nan")), (50, 2), (-0.05, 2)])
def test_an_impossible_shelf_or_pitch_is_refused(pitch, magnification):
    with pytest.raises(CalibrationError):
        scale.from_magnification(pitch, magnification)


@pytest.mark.parametrize(("pixels", "millimetres"), [(3, 10), (400, 0), (400, float("inf"))])
def test_an_unusable_length_is_refused(pixels, millimetres):
    with pytest.raises(CalibrationError):
        scale.from_known_length(pixels, millimetres)
