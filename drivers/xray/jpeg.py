"""JPEG exports, and the comment in which BIOPTICS software records the exposure."""

import io
import re

import numpy as np
import simplejpeg
from PIL.JpegImagePlugin import JpegImageFile

from drivers import orientation
from drivers.messages import Message
from drivers.xray.radiograph import Decoding, PixelScale, Radiograph, UnsupportedError, check_size

_MAGNIFICATION = re.compile(r"^\s*(\d+[.,]\d+)X\s*$", re.MULTILINE)
_EXPOSURE = re.compile(r"[\d.,]+ kV, [\d.,]+ mA, [\d.,]+ mAs, [\d.,]+s")


def decode(data: bytes, reading: Decoding) -> Radiograph:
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

    # The dpi is the detector's only where the comment shows that the unit's software wrote it.
    comment = header.info.get("comment", b"").decode("latin-1")
    shelf = _MAGNIFICATION.search(comment)
    magnification = float(shelf[1].replace(",", ".")) if shelf else 0
    dpi_x, dpi_y = header.info.get("dpi", (0, 0))
    scale = pitch_mm = None
    if magnification and dpi_x and dpi_y:
        pitch_mm = 25.4 / dpi_x
        source = Message(
            "{dpi_x:g} dpi detector at {magnification:g}× magnification", dpi_x=dpi_x, magnification=magnification
        )
        scale = PixelScale.of(25.4 / dpi_y / magnification, pitch_mm / magnification, source)
    exposure = _EXPOSURE.search(comment)
    radiograph = Radiograph("JPEG", stored, stored, True, scale, pitch_mm, exposure[0] if exposure else "")
    return radiograph if reading is Decoding.AS_STORED else radiograph.upright(header.getexif().get(orientation.TAG))
