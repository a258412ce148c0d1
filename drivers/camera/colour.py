"""Bringing a photograph's colours to sRGB, by the ICC profile that its camera gave it."""

import io

import numpy as np
from PIL import Image, ImageCms

_PROBE = np.stack(np.meshgrid(*[np.linspace(32, 224, 4)] * 3), axis=-1).reshape(8, 8, 3).astype(np.uint8)


def differs_from_srgb(profile: bytes) -> bool:
    """sRGB comes under many names, so the profile is tried. Raises for one that cannot be used."""
    if ImageCms.ImageCmsProfile(io.BytesIO(profile)).profile.xcolor_space.strip() != "RGB":
        return False
    return bool(np.abs(to_srgb(_PROBE, profile).astype(int) - _PROBE).max() > 2)


def to_srgb(rgb: np.ndarray, profile: bytes | None) -> np.ndarray:
    if profile is None:
        return rgb
    converted = ImageCms.profileToProfile(
        Image.fromarray(rgb),
        io.BytesIO(profile),
        ImageCms.createProfile("sRGB"),
        renderingIntent=ImageCms.Intent.RELATIVE_COLORIMETRIC,
    )
    return np.array(converted)
