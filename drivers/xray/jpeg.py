"""JPEG exports, and the comment in which BIOPTICS software records the exposure."""

import io
import re

import numpy as np
import simplejpeg
from PIL.JpegImagePlugin import JpegImageFile

from drivers import orientation
from drivers.messages import Message
from drivers.xray.radiograph import MM_PER_INCH, Decoding, PixelScale, Radiograph, UnsupportedError, check_size

_MAGNIFICATION = re.compile(r"^\s*(\d+[.,]\d+)X\s*$", re.MULTILINE)
_EXPOSURE = re.compile(r"[\d.,]+ kV, [\d.,]+ mA, [\d.,]+ mAs, [\d.,]+s")


def decode(data: bytes, decoding: Decoding) -> Radiograph:
    try:
        header = JpegImageFile(io.BytesIO(data))
    except SyntaxError as error:
        if depth := re.search(r"cannot handle (\d+)-bit", str(error)):
            raise UnsupportedError(Message("{bits} bits a sample", bits=depth[1])) from None
        raise
    check_size(1, header.height, header.width)
    is_grey = header.mode == "L"
    # Other decoders fill the missing half of a file with grey and return it.
    pixels = simplejpeg.decode_jpeg(data, colorspace="GRAY" if is_grey else "RGB", strict=True)
    stored = (pixels[..., 0] if is_grey else pixels)[np.newaxis]

    comment = header.info.get("comment", b"").decode("latin-1")
    scale, pitch_mm = _scale_and_pitch(comment, *header.info.get("dpi", (0, 0)))
    exposure = _EXPOSURE.search(comment)
    sample, genus = _sample_and_genus(comment)
    radiograph = Radiograph(
        format="JPEG",
        stored=stored,
        values=stored,
        higher_is_brighter=True,
        scale=scale,
        detector_pitch_mm=pitch_mm,
        exposure=exposure[0] if exposure else "",
        sample=sample,
        species=genus,
    )
    if decoding is Decoding.AS_STORED:
        return radiograph
    return radiograph.upright(header.getexif().get(orientation.TAG))


def _sample_and_genus(comment: str) -> tuple[str, str]:
    """The first line of a BIOPTICS comment is the ID, and the fourth the given name, where Kew puts the genus."""
    lines = comment.splitlines()
    return (lines[0].strip(), lines[3].strip()) if _EXPOSURE.search(comment) and len(lines) > 3 else ("", "")


def _scale_and_pitch(comment: str, dpi_x: float, dpi_y: float) -> tuple[PixelScale | None, float | None]:
    """The scale and the detector's pitch. The dpi is the detector's only if the unit's software wrote the comment."""
    shelf = _MAGNIFICATION.search(comment)
    magnification = float(shelf[1].replace(",", ".")) if shelf else 0
    if not (magnification and dpi_x and dpi_y):
        return None, None
    pitch_mm = MM_PER_INCH / dpi_x
    source = Message(
        "{dpi_x:g} dpi detector at {magnification:g}× magnification", dpi_x=dpi_x, magnification=magnification
    )
    return PixelScale.of(MM_PER_INCH / dpi_y / magnification, pitch_mm / magnification, source), pitch_mm
