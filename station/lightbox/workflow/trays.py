"""Counting and measuring the seeds of one picture, and keeping the count with a lot."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from calibration.cultivar.model import Model
from drivers.camera import photos
from station.core.errors import InputError, RejectedError
from station.core.lab import Lab
from station.core.language import phrase, plural, tr
from station.core.records.outputs import write_output
from station.core.text import printable, reason_for
from station.imaging import photo_edits, tray_prints
from station.imaging.histograms import Ellipse
from station.imaging.outlines import extent_of
from station.imaging.photo_seeds import PhotoSeeds
from station.lightbox.records.trays import TrayCount, TrayRecords
from station.lightbox.workflow import cultivars
from station.lightbox.workflow.correcting import Edits, OpenCapture
from station.lightbox.workflow.rig import Rig
from station.lightbox.workflow.scenes import PhotoScene


@dataclass(frozen=True, kw_only=True)
class Tray:
    """One picture whose seeds are counted and measured, and identified if there is a model."""

    scene: PhotoScene
    original: bytes
    """The picture's file. Empty for a capture that is stored already."""
    name: str
    mm_per_pixel: float | None
    simulated: bool = False
    model: Model | None = None
    histograms: np.ndarray | None = None

    def showing(self, found: PhotoSeeds) -> "Tray":
        return replace(self, scene=self.scene.showing(found))

    def check_countable(self) -> None:
        if self.scene.found.uncountable:
            raise RejectedError(tr(self.scene.found.uncountable))

    @cached_property
    def _identities(self) -> list[cultivars.Identity]:
        if self.model is None or self.histograms is None:
            return []
        return cultivars.identify(self.model, self.scene, self.histograms)

    @cached_property
    def refused(self) -> str | None:
        """Why the model that was chosen did not identify the seeds."""
        if self.model is None:
            return None
        refused = cultivars.refusal(self.model, self.scene) or cultivars.scale_refusal(self._identities)
        return tr("Not identified: {refused}.", refused=refused) if refused else None

    @cached_property
    def seeds(self) -> list[dict[str, Any]]:
        """Each counted object's measurements. With a model, each also has its ``cultivar``."""
        self.check_countable()
        seeds = self.scene.measurements(self.mm_per_pixel)
        if self.model and not self.refused:
            for seed, identity in zip(seeds, self._identities, strict=True):
                is_read = not (identity.refused or identity.unidentified)
                seed["cultivar"] = (identity.cultivar or "unknown") if is_read else ""
        return seeds

    def document(self) -> dict[str, Any]:
        """As ``seedlab tray --json`` prints it."""
        height, width = self.scene.rgb.shape[:2]
        return {
            "width": width,
            "height": height,
            "mm_per_pixel": self.mm_per_pixel,
            "seeds": self.seeds,
            "unidentified": len(self.scene.unidentified),
            "skipped": self.scene.skipped(),
        }

    def save_picture(self, path: Path) -> None:
        write_output(path, self.scene.numbered())


def of_view(rig: Rig, ellipse: Ellipse, model: Model | None) -> Tray:
    if model:
        taken = rig.capture(Ellipse(*model.card.ellipse), to_keep=False, in_srgb=cultivars.reads_srgb(model))
    else:
        taken = rig.capture(ellipse, to_keep=False)
    scene = taken.scene
    return Tray(
        scene=scene.showing(scene.found),
        original=taken.original,
        name=taken.name,
        mm_per_pixel=scene.lightbox.mm_per_pixel if scene.lightbox else None,
        simulated=taken.simulated,
        model=model,
        histograms=taken.histograms,
    )


def of_capture(capture: OpenCapture) -> Tray:
    """A stored capture, to look at."""
    lightbox = capture.scene.lightbox
    return Tray(
        scene=capture.scene,
        original=b"",
        name=capture.stored.name,
        mm_per_pixel=lightbox.mm_per_pixel if lightbox else None,
        model=capture.model,
        histograms=capture.histograms,
    )


def of_file(
    path: Path,
    overlay_path: Path | None = None,
    mm_per_pixel: float | None = None,
    edits: Edits | None = None,
    then: Callable[[Tray], object] = lambda _: None,
) -> dict[str, Any]:
    """Measure the seeds in a photograph, as its ``Tray.document``. ``then`` may keep the tray, once it is counted."""
    if mm_per_pixel is not None and not 0 < mm_per_pixel < 10:
        raise InputError(
            tr(
                "{mm_per_pixel:g} is not a scale. Give the millimetres per pixel, such as 0.08.",
                mm_per_pixel=mm_per_pixel,
            )
        )
    original = photos.read_bytes(path)
    scene = PhotoScene(photos.decode(original, str(path)).in_srgb())
    found = (edits or Edits()).applied_to(scene)
    tray = Tray(scene=scene.showing(found), original=original, name=printable(path.name), mm_per_pixel=mm_per_pixel)
    document = tray.document()
    if overlay_path:
        tray.save_picture(overlay_path)
    then(tray)
    return document


def keep(lab: Lab, code: str, tray: Tray) -> int:
    """Keep a tray's count with a lot, and give its number."""
    tray.check_countable()
    scene = tray.scene
    unidentified = len(scene.unidentified)
    seeds = len(scene.found.outlines) - unidentified
    if not scene.complete_seeds:
        raise RejectedError(tr("No whole seed is in view. Put one in, clear of the edges, on a background unlike it."))
    extents = [extent_of(outline) for outline in scene.complete_seeds.values()]
    tray_print = scene.tray_print()
    picture_key = lab.images.put(tray.original)
    seeds_key = lab.images.put(photo_edits.to_bytes(scene.found))
    with lab.changing(code) as (records, lot):
        for earlier in TrayRecords(records).counts(lot.id):
            is_tray = len(tray_print) >= tray_prints.LEAST_SEEDS or earlier.sha256 == picture_key
            if is_tray and tray_prints.is_same_tray(tray_print, np.array(earlier.tray_print)):
                raise RejectedError(tr("These seeds are those of the lot's tray count {number}.", number=earlier.id))
        count_id = TrayRecords(records).add(
            lot.id,
            name=tray.name,
            sha256=picture_key,
            seeds_sha256=seeds_key,
            tray_print=tray_print.tolist(),
            seeds=seeds,
            unidentified=unidentified,
            sizes_px=[[round(size, 1) for size in (each.length, each.width, each.area)] for each in extents],
            mm_per_pixel=tray.mm_per_pixel,
            simulated=tray.simulated,
        )
        records.lots.log(lot.id, phrase("Counted a tray"), f"{count_id}: {plural(seeds, 'seed', 'seeds')}")
    return count_id


def kept(lab: Lab, code: str) -> list[TrayCount]:
    with lab.viewing(code) as (records, lot):
        return TrayRecords(records).counts(lot.id)


def withdraw(lab: Lab, code: str, count_id: int, reason: str) -> None:
    with lab.changing(code) as (records, lot):
        if count_id not in [count.id for count in TrayRecords(records).counts(lot.id)]:
            raise InputError(
                tr("The lot {code!r} has no tray count {number}. Check the number.", code=lot.code, number=count_id)
            )
        reason = reason_for(tr("This takes tray count {number} out of the lot.", number=count_id), reason)
        TrayRecords(records).withdraw(count_id)
        records.lots.log(lot.id, phrase("Withdrew a tray count"), str(count_id), reason)
