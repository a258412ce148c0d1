"""Photographs from files."""

import io
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageCms, ImageOps

from drivers import orientation
from drivers.camera import colour
from drivers.errors import UnreadableFileError
from drivers.files import read_limited
from drivers.messages import Message

MAX_BYTES = 200_000_000
MAX_PIXELS = 60_000_000
_PNG_DEPTH_AT = 24
"""The place in a PNG file of the byte that gives its bits a sample."""
_BRIGHTEST_FRACTION = 4
"""Floating-point samples that all lie below this are fractions of white."""
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "HEIF")
# Those that cannot be read are listed too, so that they are refused by name and not passed over.
_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp", ".heic", ".heif", ".gif", ".avif"}

pi_heif.register_heif_opener()


@dataclass(frozen=True)
class Photo:
    """A decoded photograph: upright, with 8 bits a colour, and with anything transparent as black."""

    rgb: np.ndarray
    """In the camera's own colours."""
    taken_on: str
    """The camera's date, or empty."""
    profile: bytes | None = None
    """The ICC profile of those colours, unless they are sRGB."""

    def in_srgb(self) -> np.ndarray:
        return colour.to_srgb(self.rgb, self.profile)


def is_hidden(path: Path) -> bool:
    return path.name.startswith((".", "~", "__MACOSX"))


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and not is_hidden(path) and not path.is_dir()


def read_bytes(path: Path) -> bytes:
    return read_limited(path, MAX_BYTES, Message("Use a smaller picture."))


def read(path: Path) -> Photo:
    return decode(read_bytes(path), str(path))


def decode(data: bytes, name: str) -> Photo:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _deep_tiff(data) or _photo(data)
    except Image.DecompressionBombError:
        raise UnreadableFileError(
            Message(
                "{name} has more than {max_pixels} megapixels. Use a smaller picture.",
                name=name,
                max_pixels=MAX_PIXELS // 1_000_000,
            )
        ) from None
    except Exception as error:  # On damaged input the decoders raise nearly every built-in kind.
        raise UnreadableFileError(
            Message(
                "{name} is not a whole JPEG, PNG, TIFF, BMP, WebP or HEIC photograph. Replace it, or move it away.",
                name=name,
            )
        ) from error


def _photo(data: bytes) -> Photo:
    with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
        _check_size(image.width, image.height)
        day = _day(image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal))
        profile = _unless_srgb(image.info.get("icc_profile"))
        if image.format == "PNG" and data[_PNG_DEPTH_AT] == 16:  # Pillow would keep only the high byte of a colour.
            import imagecodecs

            image.load()
            rgb = _eight_bits(imagecodecs.png_decode(data))
            return Photo(orientation.upright(rgb, image.getexif().get(orientation.TAG)), day, profile)
        upright = ImageOps.exif_transpose(image)
        if upright.has_transparency_data:
            upright = Image.alpha_composite(Image.new("RGBA", upright.size, "black"), upright.convert("RGBA"))
        return Photo(np.array(upright.convert("RGB")), day, profile)


def _deep_tiff(data: bytes) -> Photo | None:
    """Decode a TIFF of more than 8 bits a sample, which Pillow may clip or fail to open. None for any other file."""
    if not data.startswith((b"II", b"MM")):
        return None
    import tifffile

    with tifffile.TiffFile(io.BytesIO(data)) as file:
        page = file.pages.first
        is_grey_or_rgb = page.photometric in (tifffile.PHOTOMETRIC.MINISBLACK, tifffile.PHOTOMETRIC.RGB)
        if page.bitspersample <= 8 or not is_grey_or_rgb:
            return None
        _check_size(page.imagewidth, page.imagelength)
        samples = page.asarray()
        if "S" in page.axes:
            samples = np.moveaxis(samples, page.axes.index("S"), -1)
        rgb = _eight_bits(samples, page.bitspersample)
        day = _day(page.tags.valueof("ExifTag", {}).get("DateTimeOriginal"))
        profile = _unless_srgb(page.tags.valueof("InterColorProfile"))
        return Photo(orientation.upright(rgb, page.tags.valueof(orientation.TAG)), day, profile)


def _eight_bits(samples: np.ndarray, bits: int = 16) -> np.ndarray:
    """Deep samples as 8-bit RGB, on black where they are transparent.

    A camera's 8 or 12 bits are often saved in 16, and would be all but black if they were scaled as 16.
    """
    samples = np.atleast_3d(np.nan_to_num(samples))
    colours = 3 if samples.shape[2] >= 3 else 1
    values = samples[..., :colours]
    alpha = samples[..., colours : colours + 1]
    if samples.dtype.kind == "f" and values.max() < _BRIGHTEST_FRACTION:
        scaled = np.rint(values * 255)
    else:
        bits_used = next((depth for depth in (8, 12) if values.max() < 2**depth), min(bits, 16))
        scaled = values // 2 ** (bits_used - 8)
    if alpha.size and alpha.max() > 0:
        scaled = np.rint(scaled * (alpha / alpha.max()))
    grey_or_rgb = scaled.clip(0, 255).astype(np.uint8)
    rgb = np.broadcast_to(grey_or_rgb, (*samples.shape[:2], 3))
    return np.ascontiguousarray(rgb)


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise Image.DecompressionBombError


def _day(exif_time: object) -> str:
    """The date of an Exif time in ISO form, or empty."""
    day = re.match(r"(\d{4}):(\d\d):(\d\d)", str(exif_time))
    return "-".join(day.groups()) if day else ""


def _unless_srgb(profile: bytes | None) -> bytes | None:
    """The profile, or None if it is sRGB or damaged. Viewers too take the colours of a damaged one as sRGB."""
    with suppress(OSError, ImageCms.PyCMSError):
        if profile and colour.differs_from_srgb(profile):
            return profile
    return None
