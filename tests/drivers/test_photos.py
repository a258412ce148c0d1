"""``turned.heic`` is drawn, not photographed: a red quarter on black, stored a quarter turn over by libheif."""

import struct
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
from PIL import ImageCms

from drivers.camera import photos
from drivers.errors import UnreadableFileError
from tests.drivers.test_exports import picture, tiff

HEIC = Path(__file__).with_name("turned.heic")
RGB = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)


def srgb_profile():
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def display_p3_profile():
    """sRGB's curves with Display P3's primaries, adapted to D50."""
    profile = bytearray(srgb_profile())
    primaries = {
        b"rXYZ": (0.5151, 0.2412, -0.0011),
        b"gXYZ": (0.2920, 0.6922, 0.0419),
        b"bXYZ": (0.1571, 0.0666, 0.7841),
    }
    for tag, xyz in primaries.items():
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(value * 65536) for value in xyz))
    return bytes(profile)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "JPEG"])
def test_a_wide_gamut_is_converted_to_srgb(kind):
    # CSS Color 4 gives sRGB's red as color(display-p3 0.9175 0.2003 0.1386).
    red = np.full((16, 16, 3), (234, 51, 35), np.uint8)
    photo = photos.decode(picture(kind, red, icc_profile=display_p3_profile()), "a")
    assert photo.in_srgb()[8, 8].tolist() == pytest.approx([255, 0, 0], abs=5)
    assert photo.rgb[8, 8].tolist() == pytest.approx([234, 51, 35], abs=1)


@pytest.mark.parametrize("profile", [srgb_profile(), b"damaged"])
def test_srgb_stays_as_it_is(profile):
    assert np.array_equal(photos.decode(picture("PNG", RGB, icc_profile=profile), "a").in_srgb(), RGB)


def test_a_heic_is_read_upright_with_its_day_and_half_of_one_is_refused():
    photo = photos.read(HEIC)
    assert (photo.rgb.shape, photo.taken_on) == ((64, 96, 3), "2026-03-02")
    assert photo.rgb[10, 10].tolist() == pytest.approx([200, 60, 40], abs=6)
    assert photo.rgb[54, 86].max() < 6
    with pytest.raises(UnreadableFileError, match=r"half\.heic"):
        photos.decode(HEIC.read_bytes()[:-150], "half.heic")


@pytest.mark.parametrize(
    "samples",
    [RGB.astype(np.uint16) * 257, RGB.astype(np.uint16) * 16, RGB.astype(np.uint16), (RGB / 255).astype(np.float32)],
    ids=["16 bits", "12 bits in 16", "8 bits in 16", "fractions"],
)
def test_every_depth_gives_the_same_picture(samples):
    files = [tiff(samples, photometric="rgb"), tiff(np.moveaxis(samples, 2, 0), photometric="rgb", planarconfig=2)]
    if samples.dtype == np.uint16:
        files.append(imagecodecs.png_encode(samples))
    for data in files:
        assert np.array_equal(photos.decode(data, "a").rgb, RGB)
    assert np.array_equal(photos.decode(tiff(samples[..., 0]), "a").rgb[..., 1], RGB[..., 0])
