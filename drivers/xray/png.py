"""PNG exports. Their dpi describes a printout, so the scale stays unknown."""

import io

import imagecodecs
import numpy as np
from PIL.PngImagePlugin import PngImageFile

from drivers.xray.radiograph import Radiograph, check_size


def decode(data: bytes) -> Radiograph:
    header = PngImageFile(io.BytesIO(data))
    check_size(1, header.height, header.width)
    header.verify()
    # Pillow checks every chunk, but would cut 16-bit colour to 8 bits.
    pixels = imagecodecs.png_decode(data)
    if pixels.ndim == 3:
        pixels = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., 0]
    stored = pixels[np.newaxis]
    return Radiograph("PNG", stored, stored, higher_is_brighter=True)
