"""Storing captures, reading them back, and capturing every picture of a recording."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from drivers.camera import photos
from drivers.camera.recorded import Album, Video
from drivers.errors import UnreadableFileError
from station.core.errors import EndOfRecordingError, RejectedError
from station.core.lab import Lab, Progress
from station.core.language import shown_text, tr
from station.core.records.database import Transaction
from station.core.records.store import sha256
from station.imaging import photo_edits, quality, tray_prints
from station.imaging.histograms import Ellipse, histograms
from station.imaging.photo_seeds import PhotoSeeds
from station.lightbox.records.captures import CaptureCorrection, LightboxRecords, StoredCapture
from station.lightbox.workflow.rig import Capture, Rig, load_calibration
from station.lightbox.workflow.scenes import PhotoScene


def store(lab: Lab, records: Transaction, capture: Capture, cultivar: str = "", origin: str = "", **owner: Any) -> int:
    """Store a capture for its ``owner``, a ``lot_id`` or a ``collection``, and give its id.

    The files are on disk before the row that names them.
    """
    if LightboxRecords(records).captures(sha256=sha256(capture.original), **owner):
        raise RejectedError(
            tr(
                "{name} has been captured here already, and is not counted twice.",
                name=capture.name or tr("This picture"),
            )
        )
    _check_is_new_tray(lab, LightboxRecords(records), capture, owner)
    histogram_file = io.BytesIO()
    np.savez_compressed(histogram_file, capture.histograms.astype(np.float32))
    lightbox = capture.scene.lightbox
    return LightboxRecords(records).add_capture(
        **owner,
        cultivar=cultivar,
        origin=origin,
        name=capture.name,
        taken_on=capture.taken_on,
        sha256=lab.images.put(capture.original),
        histograms_sha256=lab.images.put(histogram_file.getvalue()),
        ellipse=list(capture.ellipse),
        calibration_sha256=sha256(lightbox.to_bytes()) if lightbox else None,
        gains=capture.gains,
        device=capture.device,
        seeds=len(capture.scene.complete_seeds),
        simulated=capture.simulated,
        tray_print=capture.scene.tray_print().tolist(),
    )


def _check_is_new_tray(lab: Lab, records: LightboxRecords, capture: Capture, owner: dict[str, Any]) -> None:
    """Refuse seeds that lie as those of any earlier capture do. Where they are few, the pictures must agree too."""
    scene = capture.scene
    tray_print = scene.tray_print()
    for capture_id, earlier_print in records.tray_prints(**owner).items():
        if not tray_prints.is_same_tray(tray_print, np.array(earlier_print)):
            continue
        (earlier,) = records.captures(id=capture_id)
        if len(tray_print) < tray_prints.LEAST_SEEDS:
            mask = quality.mask_of(scene.found.outlines, scene.rgb.shape)
            if quality.has_changed(CaptureReader(lab).scene(earlier).rgb, scene.rgb, mask):
                continue
        raise RejectedError(
            tr(
                "{name} shows the seeds of {capture}, which are not counted twice. Put the next ones in.",
                name=capture.name or tr("This picture"),
                capture=title_of(earlier),
            )
        )


def title_of(stored: StoredCapture) -> str:
    title = tr("capture {id}", id=stored.id)
    return f"{title} ({stored.name})" if stored.name else title


class CaptureReader:
    """A reader of stored captures, which remembers the calibrations that it loaded last."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._calibration = lru_cache(2)(partial(load_calibration, lab))

    def scene(self, stored: StoredCapture, *, in_srgb: bool = True) -> PhotoScene:
        """The corrected picture, with its seeds as the analyst left them."""
        return self._scene_of(stored, self._photo(stored), in_srgb)

    def seeds(self, correction: CaptureCorrection) -> PhotoSeeds:
        name = tr("capture {id}", id=correction.capture_id)
        return photo_edits.from_bytes(self._lab.images.get(correction.seeds_sha256, name))

    def _photo(self, stored: StoredCapture) -> photos.Photo:
        title = title_of(stored)
        return photos.decode(self._lab.images.get(stored.sha256, title), title)

    def _scene_of(self, stored: StoredCapture, photo: photos.Photo, in_srgb: bool) -> PhotoScene:
        corrected = self.seeds(stored.correction) if stored.correction else None
        lightbox = self._calibration(stored.calibration_sha256) if stored.calibration_sha256 else None
        if lightbox:
            return PhotoScene(lightbox.correct(photo.rgb, np.array(stored.gains)), lightbox, corrected)
        return PhotoScene(photo.in_srgb() if in_srgb else photo.rgb, None, corrected)

    def read(self, stored: StoredCapture, ellipse: Ellipse, *, in_srgb: bool = True) -> tuple[PhotoScene, np.ndarray]:
        """The scene, with the histograms of its frames, or for another ellipse those of their mean."""
        photo = self._photo(stored)
        scene = self._scene_of(stored, photo, in_srgb)
        if Ellipse(*stored.ellipse) != ellipse or photo.profile:  # Those on file may be in another colour space.
            return scene, histograms(scene.rgb, ellipse)
        histogram_file = io.BytesIO(self._lab.images.get(stored.histograms_sha256, title_of(stored)))
        return scene, np.load(histogram_file)["arr_0"]


@dataclass(frozen=True)
class CaptureTally:
    """How many captures of a recording were kept, and why each of the others was not."""

    captures: int
    rejected: list[str]


def take_all(rig: Rig, take: Callable[[], object], progress: Progress) -> CaptureTally:
    """Calls ``take`` until the recording ends. Each capture that passes is kept, whatever happens to the rest."""
    assert isinstance(rig.source, Album | Video)
    if isinstance(rig.source, Video):
        rig.source.rewind()
    kept = 0
    rejected: list[str] = []
    while True:
        progress(rig.source.share_done)
        try:
            take()
        except EndOfRecordingError:
            return CaptureTally(kept, rejected)
        except (RejectedError, UnreadableFileError) as error:
            rejected.append(shown_text(error))
        else:
            kept += 1
