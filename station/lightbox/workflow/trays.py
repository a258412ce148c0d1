"""Counting and measuring the seeds of one picture. Nothing here changes a record."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from calibration.cultivar.model import Model
from drivers.camera import photos
from station.core.errors import InputError
from station.core.language import tr
from station.core.records.outputs import write_output
from station.imaging.histograms import Ellipse
from station.lightbox.workflow import cultivars
from station.lightbox.workflow.rig import Rig
from station.lightbox.workflow.scenes import PhotoScene


@dataclass(frozen=True)
class Tray:
    """The seeds of one picture, counted and measured."""

    seeds: list[dict[str, Any]]
    picture: bytes
    """A PNG with the seeds numbered."""
    refused: str | None
    """Why the model that was chosen did not identify them."""

    def save_picture(self, path: Path) -> None:
        write_output(path, self.picture)


def of_view(rig: Rig, ellipse: Ellipse, model: Model | None) -> Tray:
    """Measure the seeds in view. With a model, each seed also has its ``cultivar``."""
    if model is None:
        scene = rig.capture(ellipse, to_keep=False).scene
        return Tray(seeds=scene.measurements(), picture=scene.numbered(), refused=None)

    taken = rig.capture(Ellipse(*model.card.ellipse), to_keep=False, in_srgb=cultivars.reads_srgb(model))
    seeds = taken.scene.measurements()
    if refused := cultivars.refusal(model, taken.scene):
        return Tray(
            seeds=seeds, picture=taken.scene.numbered(), refused=tr("Not identified: {refused}.", refused=refused)
        )
    for seed, identity in zip(seeds, cultivars.identify(model, taken.scene, taken.histograms), strict=True):
        if identity.refused:
            seed["cultivar"] = ""
        else:
            seed["cultivar"] = identity.cultivar or "unknown"
    return Tray(seeds=seeds, picture=taken.scene.numbered(), refused=None)


def of_file(path: Path, overlay_path: Path | None = None, mm_per_pixel: float | None = None) -> dict[str, Any]:
    """Measure the seeds in a photograph, as the document that ``seedlab tray --json`` prints."""
    if mm_per_pixel is not None and not 0 < mm_per_pixel < 10:
        raise InputError(
            tr(
                "{mm_per_pixel:g} is not a scale. Give the millimetres per pixel, such as 0.08.",
                mm_per_pixel=mm_per_pixel,
            )
        )
    scene = PhotoScene(photos.read(path).in_srgb())
    if overlay_path:
        write_output(overlay_path, scene.numbered())
    height, width = scene.rgb.shape[:2]
    return {"width": width, "height": height, "mm_per_pixel": mm_per_pixel, "seeds": scene.measurements(mm_per_pixel)}
