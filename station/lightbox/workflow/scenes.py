"""A picture with its seeds found: what every job of the bench starts from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from calibration.lightbox import Lightbox
from station.imaging import features, overlay, quality, tray_prints
from station.imaging.inventory import NoSeed, Oddity
from station.imaging.outlines import centre_of, extent_of, sizes_of
from station.imaging.photo_seeds import PhotoSeeds, find_photo_seeds
from station.imaging.region import Region

_THUMBNAIL_PX = 160
_MOST_BORDER_SHARE = 0.5
"""A lone seed counts as cut once its contact with the frame is longer than this share of its width."""


@dataclass(frozen=True)
class PhotoScene:
    """A photograph and the seeds in it, which are found when first asked for and numbered from 1."""

    rgb: np.ndarray
    """Corrected, where there is a calibration."""
    lightbox: Lightbox | None = None
    corrected: PhotoSeeds | None = None
    """What the analyst says is there, in place of what would be found."""

    @cached_property
    def found(self) -> PhotoSeeds:
        return self.corrected or self.searched(None)

    def searched(self, region: Region | None) -> PhotoSeeds:
        """What is found anew in a region of the picture, or in all of it."""
        return find_photo_seeds(self.rgb, self.lightbox.covered if self.lightbox else None, region)

    def showing(self, found: PhotoSeeds) -> "PhotoScene":
        return replace(self, corrected=found)

    @cached_property
    def cut_by_frame(self) -> list[bool]:
        """For each seed, whether the frame cuts it. A seed that is alone may touch the frame."""
        outlines = self.found.outlines
        height, width = self.rgb.shape[:2]
        frame = self.found.region or Region(0, 0, width, height)
        near_edges = np.array([frame.left, frame.top]) + 0.5
        far_edges = np.minimum((frame.left + frame.width, frame.top + frame.height), (width, height)) - 1.5
        is_cut = []
        for number, outline in enumerate(outlines, start=1):
            is_on_border = ((outline <= near_edges) | (outline >= far_edges)).any(axis=1)
            if not is_on_border.any():
                is_cut.append(False)
            elif len(outlines) - len(self.found.unidentified) > 1 or number in self.found.unidentified:
                is_cut.append(True)
            else:
                is_cut.append(_border_share(outline, is_on_border) > _MOST_BORDER_SHARE)
        return is_cut

    @property
    def complete_seeds(self) -> dict[int, np.ndarray]:
        """The outlines of the seeds that the frame does not cut, by their numbers. Only these can be identified."""
        numbered = enumerate(self.found.outlines, start=1)
        return {number: outline for number, outline in numbered if not self.needs_a_look(number)}

    @property
    def unidentified(self) -> dict[int, Oddity]:
        """By their numbers, the objects that are unlike the seeds. What the frame cuts cannot be called that."""
        return {number: odd for number, odd in self.found.unidentified.items() if not self.cut_by_frame[number - 1]}

    def needs_a_look(self, number: int) -> bool:
        return self.cut_by_frame[number - 1] or number in self.found.unidentified

    def tray_print(self) -> np.ndarray:
        return tray_prints.print_of(self.found.outlines)

    def skipped(self) -> list[dict[str, Any]]:
        """The objects that were seen and not counted, as ``seedlab tray --json`` gives them."""
        objects = []
        for passed in self.found.skipped:
            is_rim = passed.why is NoSeed.EDGE  # Its middle may be the tray's.
            x, y = (passed.outline[0] if is_rim else centre_of(passed.outline)).round(1).tolist()
            objects.append({"x": x, "y": y, "why": passed.why.value})
        return objects

    def features(self, *, disturbed: bool = False) -> np.ndarray:
        """The complete seeds by conditions by features. ``disturbed`` adds conditions of a changed lamp and camera."""
        outlines = self.complete_seeds.values()
        return np.array([features.describe(self.rgb, outline, disturbed=disturbed) for outline in outlines])

    def thumbnail(self, number: int) -> bytes:
        """A small square JPEG of one seed."""
        outline = self.found.outlines[number - 1]
        side = int(1.25 * np.ptp(outline, axis=0).max()) + 4
        centre = (outline.min(axis=0) + outline.max(axis=0)) / 2
        patch = cv2.getRectSubPix(self.rgb, (side, side), centre.tolist())
        interpolation = cv2.INTER_AREA if side > _THUMBNAIL_PX else cv2.INTER_CUBIC
        patch = cv2.resize(patch, (_THUMBNAIL_PX, _THUMBNAIL_PX), interpolation=interpolation)
        _, encoded = cv2.imencode(".jpg", patch[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 90])
        return encoded.tobytes()

    def numbered(self) -> bytes:
        """The picture as a PNG, with each seed outlined and numbered."""
        marks = [
            overlay.Mark(number, outline, self.needs_a_look(number))
            for number, outline in enumerate(self.found.outlines, start=1)
        ]
        return overlay.draw(self.rgb, marks, ".png")

    def measurements(self, mm_per_pixel: float | None = None) -> list[dict[str, Any]]:
        """Each seed's place, size and colour, as ``seedlab tray --json`` gives them."""
        scale = mm_per_pixel or (self.lightbox.mm_per_pixel if self.lightbox else None)
        unidentified = self.unidentified
        seeds = []
        for number, outline in enumerate(self.found.outlines, start=1):
            x, y = centre_of(outline).round(1).tolist()
            colour = self._median_colour(outline)
            seeds.append(
                {
                    "number": number,
                    "x": x,
                    "y": y,
                    **sizes_of(outline, scale, scale),
                    "rgb": colour.round().astype(int).tolist(),
                    "lab": _cielab(colour).round(1).tolist(),
                    "cut_by_frame": self.cut_by_frame[number - 1],
                    "unidentified": unidentified.get(number),
                }
            )
        return seeds

    def _median_colour(self, outline: np.ndarray) -> np.ndarray:
        patch, outline_in_patch = quality.crop(self.rgb, outline, 0)
        is_seed = quality.mask_of([outline_in_patch], patch.shape) > 0
        return np.median(patch[is_seed], axis=0)


def _cielab(rgb: np.ndarray) -> np.ndarray:
    pixel = (rgb / 255).astype(np.float32).reshape(1, 1, 3)
    return cv2.cvtColor(pixel, cv2.COLOR_RGB2Lab).ravel().astype(float)


def _border_share(outline: np.ndarray, is_on_border: np.ndarray) -> float:
    """How long the seed's contact with the frame is, as a share of its width."""
    contact_px = np.ptp(outline[is_on_border], axis=0).max()
    return float(contact_px / max(extent_of(outline).width, 1))
