"""Photographs from files."""

import io
import re
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from drivers.errors import UnreadableFileError
from drivers.files import read_limited
from languages import tr

MAX_BYTES = 200_000_000
MAX_PIXELS = 60_000_000
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP")
# Those that cannot be read are listed too, so that they are refused by name and not passed over.
_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp", ".heic", ".gif", ".avif"}


@dataclass(frozen=True)
class Photo:
    rgb: np.ndarray
    taken_on: str
    """The camera's date, or empty."""


def is_hidden(path: Path) -> bool:
    return path.name.startswith((".", "~", "__MACOSX"))


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and not is_hidden(path) and not path.is_dir()


def read_bytes(path: Path) -> bytes:
    return read_limited(path, MAX_BYTES, tr("Use a smaller picture."))


def read(path: Path) -> Photo:
    return decode(read_bytes(path), str(path))


def decode(data: bytes, name: str) -> Photo:
    """Upright, and with anything transparent as black."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            day = re.match(
                r"(\d{4}):(\d\d):(\d\d)",
                str(image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)),
            )
            return Photo(_rgb(ImageOps.exif_transpose(image)), "-".join(day.groups()) if day else "")
    except Image.DecompressionBombError:
        raise UnreadableFileError(
            tr(
                "{name} has more than {max_pixels} megapixels. Use a smaller picture.",
                name=name,
                max_pixels=MAX_PIXELS // 1000000,
            )
        ) from None
    except Exception as error:  # On damaged input the decoders raise nearly every built-in kind.
        raise UnreadableFileError(
            tr("{name} is not a whole JPEG, PNG, TIFF, BMP or WebP photograph. Replace it, or move it away.", name=name)
        ) from error


def _rgb(image: Image.Image) -> np.ndarray:
    if image.mode.startswith("I"):  # Pillow would clip 16 bits to 8, not scale them.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return np.array(image.convert("RGB"))
