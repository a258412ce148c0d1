import cv2
import numpy as np
import pytest

from calibration import lightbox
from calibration.errors import CalibrationError
from drivers.camera import photos

FLAT = np.ones((24, 32, 3), np.float32)


def test_the_flat_field_evens_a_vignette_and_refuses_a_bad_sheet():
    y, x = np.mgrid[-1:1:240j, -1:1:320j]
    sheet = np.dstack([220 - 50 * x * x - 20 * y] * 3).astype(np.uint8)
    assert np.ptp((sheet * cv2.resize(lightbox.fit_flat_field(sheet), (320, 240)))[8:-8, 8:-8]) < 3
    spotted = cv2.circle(sheet.copy(), (100, 100), 20, (90, 90, 90), -1)
    for picture, cause in ((cv2.add(sheet, 60), "clipped"), (sheet // 20, "dark"), (spotted, "lies in view")):
        with pytest.raises(CalibrationError, match=cause):
            lightbox.fit_flat_field(picture)


def test_a_real_colour_card_undoes_a_colour_cast(shared):
    picture = cv2.resize(
        photos.read(shared / "photos/trays/beans_colour_card.jpg").rgb, (756, 1008), interpolation=cv2.INTER_AREA
    )
    box = [200, 28, 288, 198]
    tinted = (picture * (0.8, 0.95, 1)).astype(np.uint8)
    plain, cast = (
        each[500, 100] @ lightbox.fit_colour(each, FLAT, lightbox.COLOUR, box).T for each in (picture, tinted)
    )
    assert cast == pytest.approx(plain, abs=3)
    with pytest.raises(CalibrationError, match="not a 24-patch"):
        lightbox.fit_colour(picture, FLAT, lightbox.COLOUR, [150, 400, 300, 200])
    with pytest.raises(CalibrationError, match="not one even grey"):
        lightbox.fit_colour(picture, FLAT, lightbox.GREY, box)
