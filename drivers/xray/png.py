"""PNG exports. Their dpi describes a printout, so the scale stays unknown."""

import io

import imagecodecs
import numpy as np
from PIL.PngImagePlugin import PngImageFile

from drivers import orientation
from drivers.xray.radiograph import Decoding, Radiograph, check_size


def decode(data: bytes, decoding: Decoding) -> Radiograph:
    header = PngImageFile(io.BytesIO(data))
    check_size(1, header.height, header.width)
    header.verify()
    # Pillow checks every chunk, but would cut 16-bit colour to 8 bits.
    pixels = imagecodecs.png_decode(data)
    if pixels.ndim == 3:  # Any alpha is dropped.
        pixels = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., 0]
    stored = pixels[np.newaxis]
    radiograph = Radiograph(format="PNG", stored=stored, values=stored, higher_is_brighter=True)
    if decoding is Decoding.AS_STORED or b"eXIf" not in data:
        return radiograph
    return radiograph.upright(PngImageFile(io.BytesIO(data)).getexif().get(orientation.TAG))
