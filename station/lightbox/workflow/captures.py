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
from station.imaging.histograms import Ellipse, histograms
from station.lightbox.records.captures import LightboxRecords, StoredCapture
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
    )


def title_of(stored: StoredCapture) -> str:
    title = tr("capture {id}", id=stored.id)
    return f"{title} ({stored.name})" if stored.name else title


class CaptureReader:
    """A reader of stored captures, which remembers the calibrations that it loaded last."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._calibration = lru_cache(2)(partial(load_calibration, lab))

    def read(self, stored: StoredCapture, ellipse: Ellipse, *, in_srgb: bool = True) -> tuple[PhotoScene, np.ndarray]:
        """The corrected scene, with the histograms of its frames, or for another ellipse those of their mean."""
        title = title_of(stored)
        photo = photos.decode(self._lab.images.get(stored.sha256, title), title)
        lightbox = self._calibration(stored.calibration_sha256) if stored.calibration_sha256 else None
        if lightbox:
            scene = PhotoScene(lightbox.correct(photo.rgb, np.array(stored.gains)), lightbox)
        else:
            scene = PhotoScene(photo.in_srgb() if in_srgb else photo.rgb)
        if Ellipse(*stored.ellipse) != ellipse or photo.profile:  # Those on file may be in another colour space.
            return scene, histograms(scene.rgb, ellipse)
        histogram_file = io.BytesIO(self._lab.images.get(stored.histograms_sha256, title))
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
