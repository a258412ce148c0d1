"""A picture with its seeds found: what every job of the bench starts from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from calibration.lightbox import Lightbox
from station.imaging import features, overlay, quality
from station.imaging.outlines import centre_of, extent_of, sizes_of
from station.imaging.photo_seeds import PhotoSeeds, find_photo_seeds

_THUMBNAIL = 160


@dataclass(frozen=True)
class PhotoScene:
    rgb: np.ndarray
    """Corrected, where there is a calibration."""
    lightbox: Lightbox | None = None

    @cached_property
    def found(self) -> PhotoSeeds:
        return find_photo_seeds(self.rgb, self.lightbox.covered if self.lightbox else None)

    @cached_property
    def cut(self) -> list[bool]:
        """Which seeds the frame cuts. A seed that is alone may touch it."""
        outlines = self.found.outlines
        far = np.array(self.rgb.shape[1::-1]) - 1.5
        touching = [(outline <= 0.5) | (outline >= far) for outline in outlines]
        if len(outlines) > 1:
            return [bool(sides.any()) for sides in touching]
        return [bool(sides.any()) and _border_share(outlines[0], sides) > 0.5 for sides in touching]

    @property
    def whole(self) -> dict[int, np.ndarray]:
        """The outlines of the seeds that can be identified, by their numbers."""
        return {index + 1: outline for index, outline in enumerate(self.found.outlines) if not self.cut[index]}

    def features(self, *, disturbed: bool = False) -> np.ndarray:
        return np.array([features.describe(self.rgb, outline, disturbed=disturbed) for outline in self.whole.values()])

    def thumbnail(self, number: int) -> bytes:
        outline = self.found.outlines[number - 1]
        side = int(1.25 * np.ptp(outline, axis=0).max()) + 4
        patch = cv2.getRectSubPix(self.rgb, (side, side), ((outline.min(axis=0) + outline.max(axis=0)) / 2).tolist())
        patch = cv2.resize(
            patch, (_THUMBNAIL, _THUMBNAIL), interpolation=cv2.INTER_AREA if side > _THUMBNAIL else cv2.INTER_CUBIC
        )
        return cv2.imencode(".jpg", patch[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()

    def numbered(self) -> bytes:
        outlines = self.found.outlines
        marks = [overlay.Mark(n, outline, self.cut[n - 1]) for n, outline in enumerate(outlines, 1)]
        return overlay.draw(self.rgb, marks, ".png")

    def measurements(self, mm_per_pixel: float | None = None) -> list[dict[str, Any]]:
        scale = mm_per_pixel or (self.lightbox.mm_per_pixel if self.lightbox else None)
        seeds = []
        for number, outline in enumerate(self.found.outlines, start=1):
            x, y = centre_of(outline).round(1).tolist()
            patch, inner = quality.crop(self.rgb, outline, 0)
            colour = np.median(patch[quality.mask_of([inner], patch.shape) > 0], axis=0)
            lab = cv2.cvtColor((colour / 255).astype(np.float32).reshape(1, 1, 3), cv2.COLOR_RGB2Lab).ravel()
            seeds.append(
                {"number": number, "x": x, "y": y, **sizes_of(outline, scale, scale)}
                | {
                    "rgb": colour.round().astype(int).tolist(),
                    "lab": lab.astype(float).round(1).tolist(),
                    "cut_by_frame": self.cut[number - 1],
                }
            )
        return seeds


def _border_share(outline: np.ndarray, sides: np.ndarray) -> float:
    """How long the seed's contact with the frame is, as a share of its width."""
    return float(np.ptp(outline[sides.any(axis=1)], axis=0).max() / max(extent_of(outline).width, 1))
