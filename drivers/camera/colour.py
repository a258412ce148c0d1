"""Bringing a photograph's colours to sRGB, by the ICC profile that its camera gave it."""

import io

import numpy as np
from PIL import Image, ImageCms

_LEVELS = np.linspace(32, 224, 4)
_PROBE = np.stack(np.meshgrid(_LEVELS, _LEVELS, _LEVELS), axis=-1).reshape(8, 8, 3).astype(np.uint8)
"""A picture of 64 colours, spread through the RGB cube."""
_ROUNDING_LEVELS = 2


def differs_from_srgb(profile: bytes) -> bool:
    """Whether an RGB profile changes colours, which is tried since sRGB has many names. Raises for an unusable one."""
    if ImageCms.ImageCmsProfile(io.BytesIO(profile)).profile.xcolor_space.strip() != "RGB":
        return False
    changes = to_srgb(_PROBE, profile).astype(int) - _PROBE
    return bool(np.abs(changes).max() > _ROUNDING_LEVELS)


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
