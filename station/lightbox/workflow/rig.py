"""A camera or a recording, with its calibration: preview, check, calibrate and capture."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from calibration import lightbox as fitting
from calibration import scale
from calibration.errors import CalibrationError
from calibration.lightbox import Lightbox
from drivers.camera import backends, colour, photos
from drivers.camera.recorded import Album, Video
from drivers.camera.source import PictureSource, Shot
from drivers.camera.webcam import Webcam
from drivers.errors import CameraLostError
from drivers.simulators import lightbox as simulator
from station.core.errors import EndOfRecordingError, InputError, RejectedError
from station.core.lab import Lab
from station.core.language import shown_text, tr
from station.core.records.outputs import write_output
from station.core.text import printable, required
from station.imaging import quality
from station.imaging.histograms import Ellipse, histograms, mean_histograms
from station.lightbox.files import photographs_in
from station.lightbox.records.captures import LightboxRecords, StoredCalibration
from station.lightbox.workflow.scenes import PhotoScene

FRAMES = 5
_PREVIEW_WIDTH = 1280


@dataclass(frozen=True)
class Capture:
    scene: PhotoScene
    original: bytes
    """The photograph's file, or the mean of the frames before any correction."""
    name: str
    taken_on: str
    histograms: np.ndarray
    ellipse: Ellipse
    gains: list[float]
    device: dict[str, Any]
    simulated: bool


class Rig:
    """For one thread at a time. ``camera`` names the set-up whose calibration applies, if any does."""

    def __init__(
        self, lab: Lab, source: PictureSource, camera: str, simulated: simulator.SimulatedLightbox | None = None
    ) -> None:
        self._lab = lab
        self.source = source
        self.camera = camera
        self.simulator = simulated
        self.stored, self.lightbox = calibration_of(lab, camera)
        self._flat: np.ndarray | None = None
        self._previous: np.ndarray | None = None

    def close(self) -> None:
        self.source.close()

    def preview(self, ellipse: Ellipse, *, corrected: bool = True) -> tuple[np.ndarray, np.ndarray, int]:
        """The picture, small enough to draw; its histograms; and the full picture's width."""
        picture = self.source.read()
        height, width = picture.shape[:2]
        if width > _PREVIEW_WIDTH:
            picture = cv2.resize(picture, (_PREVIEW_WIDTH, max(1, round(height * _PREVIEW_WIDTH / width))))
        if corrected and self.lightbox:
            picture = self.lightbox.correct(picture)
        return picture, histograms(picture, ellipse), width

    def check(self) -> float:
        """Returns the lamp's drift since the calibration, or raises what has changed."""
        if self.lightbox is None:
            raise InputError(
                tr(
                    "{camera} has no calibration to check against. Calibrate it first.",
                    camera=self.camera or self.source.name,
                )
            )
        return float(1 / self.lightbox.gains(_mean(self._shot())).mean() - 1)

    def measure_flat_field(self) -> None:
        """The first step of a calibration. Nothing changes until the last."""
        self._flat = fitting.fit_flat_field(self.picture())

    def picture(self) -> np.ndarray:
        return _mean(self._shot())

    def save_snapshot(self, path: Path) -> None:
        write_output(path, _png(self.picture()))

    def measure_card(self, picture: np.ndarray, card: str, box: list[int]) -> np.ndarray:
        if self._flat is None:
            raise InputError(tr("The flat field is missing. Take the picture of the plain sheet first."))
        return fitting.fit_colour(picture, self._flat, card, box)

    def calibrate(self, picture: np.ndarray, card: str, box: list[int], length_px: float, length_mm: float) -> None:
        """``picture`` shows the card in its place and something of known length."""
        matrix = self.measure_card(picture, card, box)
        webcam = self.source if isinstance(self.source, Webcam) else None
        fitted = Lightbox.of(
            picture,
            box,
            camera=required(self.camera, tr("camera's name")),
            controls=webcam.values if webcam else {},
            locked=webcam.is_locked if webcam else False,
            flat=self._flat,
            matrix=matrix,
            card=card,
            mm_per_pixel=scale.from_known_length(length_px, length_mm),
            simulated=self.simulator is not None,
        )
        key = self._lab.models.put(fitted.to_bytes())
        with self._lab.database.writing(self._lab.stamp()) as records:
            LightboxRecords(records).add_calibration(fitted.camera, key, self._lab.bench)
        self.stored, self.lightbox = calibration_of(self._lab, self.camera)

    def capture(self, ellipse: Ellipse, *, to_keep: bool = True, in_srgb: bool = True) -> Capture:
        """Raises ``RejectedError`` for a picture unfit to keep, and ``EndOfRecordingError`` after the last.

        A calibration corrects the camera's own colours. Without one, ``in_srgb`` converts a photograph by its profile.
        """
        if self.source.is_live and self.lightbox is None and to_keep:
            raise InputError(tr("The camera {camera!r} is not calibrated. Calibrate it first.", camera=self.camera))
        shot = self._shot() if to_keep else self.source.take(FRAMES) or Shot([self.source.read()])
        if in_srgb and self.lightbox is None:
            shot = replace(shot, frames=[colour.to_srgb(frame, shot.profile) for frame in shot.frames])
        raw = _mean(shot)
        frames = shot.frames
        gains = np.ones(3)
        try:
            if self.lightbox:
                gains = self.lightbox.gains(raw)
                frames = [self.lightbox.correct(frame, gains) for frame in frames]
            scene = PhotoScene(self.lightbox.correct(raw, gains) if self.lightbox else raw, self.lightbox)
            if to_keep:
                self._judge(scene, shot, raw)
        except (CalibrationError, RejectedError) as error:
            raise RejectedError(
                f"{printable(shot.name)}: {shown_text(error)}" if shot.name else shown_text(error)
            ) from None
        original = shot.original or _png(raw)
        taken_on = str(self._lab.today()) if shot.taken_on is None else shot.taken_on
        simulated = self.simulator is not None or (self.lightbox is not None and self.lightbox.simulated)
        counts = mean_histograms(frames, ellipse)
        device = self.source.settings()
        return Capture(
            scene,
            original,
            printable(shown_text(shot.name)),
            taken_on,
            counts,
            ellipse,
            gains.tolist(),
            device,
            simulated,
        )

    def kept(self, capture: Capture) -> None:
        """Notes that a capture was stored, so that the same seeds are not taken again."""
        self._previous = capture.scene.rgb

    def forget(self) -> None:
        self._previous = None

    def adjust(self, control: str, value: float) -> None:
        if isinstance(self.source, Webcam):
            self.source.adjust({control: value})

    def _shot(self) -> Shot:
        shot = self.source.take(FRAMES)
        if shot is None:
            raise EndOfRecordingError(
                tr("{name} has no more pictures. Choose another source.", name=printable(self.source.name))
            )
        return shot

    def _judge(self, scene: PhotoScene, shot: Shot, raw: np.ndarray) -> None:
        outlines = list(scene.whole.values())
        if not outlines:
            raise RejectedError(
                tr("No whole seed is in view. Put one in, clear of the edges, on a background unlike it.")
            )
        mask = quality.mask_of(outlines, raw.shape)
        if any(quality.has_changed(shot.frames[0], frame, mask) for frame in shot.frames[1:]):
            raise RejectedError(tr("Something moved during the capture. Take it again."))
        if max(quality.clipped_share(picture, mask) for picture in (raw, scene.rgb)) > quality.MOST_CLIPPED:
            raise RejectedError(tr("The seed is clipped to white or black. Change the exposure or the lamp."))
        if (
            np.median([quality.blur(scene.rgb, outline) for outline in outlines[:: 1 + len(outlines) // 9]])
            > quality.MOST_BLUR
        ):
            raise RejectedError(tr("The picture is blurred. Check the focus, and take it again."))
        if self._previous is not None and not quality.has_changed(self._previous, scene.rgb, mask):
            raise RejectedError(tr("These seeds have just been captured. Put the next ones in."))


def calibration_of(lab: Lab, camera: str) -> tuple[StoredCalibration | None, Lightbox | None]:
    stored = calibrations(lab).get(camera)
    return stored, load_calibration(lab, stored.sha256) if stored else None


def calibrations(lab: Lab) -> dict[str, StoredCalibration]:
    with lab.database.reading() as records:
        return LightboxRecords(records).calibrations(lab.bench)


def load_calibration(lab: Lab, key: str) -> Lightbox:
    return Lightbox.from_bytes(lab.models.get(key, "a calibration"), tr("A stored calibration"))


def cameras() -> list[str]:
    return list(backends.cameras())


def open_camera(
    lab: Lab,
    name: str = "",
    controls: Mapping[str, float] | None = None,
    frames_per_second: float | None = 30,
    rng: np.random.Generator | None = None,
) -> Rig:
    """With the controls of its calibration, unless others are given. The simulator opens under its own name."""
    name = name or lab.settings.camera.name or _only_camera()
    calibrated = calibration_of(lab, name)[1]
    values = (calibrated.controls if calibrated else {}) | dict(controls or {})
    size = lab.settings.camera.width, lab.settings.camera.height
    if name == simulator.NAME:
        box = simulator.SimulatedLightbox(rng or np.random.default_rng(), frames_per_second)
        return Rig(lab, Webcam(name, box.plug_in, backends.V4L2, size, values), name, box)
    return Rig(lab, Webcam(name, lambda: backends.connect(name), backends.native(), size, values), name)


def open_recording(lab: Lab, path: Path, camera: str = "") -> Rig:
    """A folder, a photograph or a video. ``camera`` names the calibrated camera that it was taken with."""
    if not path.exists():
        raise InputError(tr("{path} does not exist. Check the path.", path=path))
    if not (path.is_dir() or photos.is_photo(path)):
        return Rig(lab, Video(path), camera)
    paths = photographs_in(path) if path.is_dir() else [path]
    if not paths:
        raise InputError(tr("{path} holds no photographs. Choose the folder that they are in.", path=path))
    return Rig(lab, Album(printable(path.name), paths), camera)


def _only_camera() -> str:
    found = cameras()
    if not found:
        raise CameraLostError(tr("No camera is connected. Plug one in, or use photographs."))
    if len(found) > 1:
        raise InputError(tr("Several cameras are connected: {found}. Choose one.", found=", ".join(found)))
    return found[0]


def _png(rgb: np.ndarray) -> bytes:
    return cv2.imencode(".png", rgb[..., ::-1])[1].tobytes()


def _mean(shot: Shot) -> np.ndarray:
    total = np.zeros(shot.frames[0].shape, np.float32)
    for frame in shot.frames:
        cv2.accumulate(frame, total)
    return cv2.convertScaleAbs(total, alpha=1 / len(shot.frames))
