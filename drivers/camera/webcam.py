"""A webcam through OpenCV, which reports success for much that did not happen. So everything is read back."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Any, Protocol

import cv2
import numpy as np

from drivers.camera.backends import CONTROLS, Backend
from drivers.camera.source import Shot
from drivers.errors import CameraLostError
from drivers.messages import Message

_STALE_FRAMES = 5
_SETTLING_FRAMES = 20
_FROZEN_FRAMES = 30
"""A live picture has noise. This many that are all the same mean that the camera has gone."""
_SAMPLE_STEP_PX = 7
_BLANK_RANGE = 8
"""A picture with less range than this, as under a cover, may have no noise."""
_READ_BACK_TOLERANCE = 0.02


class VideoDevice(Protocol):
    """The part of ``cv2.VideoCapture`` that is used."""

    def read(self) -> tuple[bool, Any]: ...
    def get(self, prop: int, /) -> float: ...
    def set(self, prop: int, value: float, /) -> bool: ...
    def release(self) -> None: ...


class Lock(StrEnum):
    """Whether a control's automatic was turned off, and its value held."""

    LOCKED = "locked"
    REFUSED = "refused by the camera"
    UNSUPPORTED = "not possible on this system"


class Webcam:
    """A live camera, with its exposure, white balance and focus locked as far as it allows."""

    is_live = True

    def __init__(
        self,
        name: str,
        connect: Callable[[], VideoDevice],
        backend: Backend,
        size: tuple[int, int],
        values: Mapping[str, float],
    ) -> None:
        """Open the camera. Controls with no value are locked where its automatics have brought them."""
        self.name = name
        self._connect = connect
        self._backend = backend
        self._wanted_size = size
        self._wanted = dict(values)
        self._capture: VideoDevice | None = None
        self._last: np.ndarray | None = None
        self._accepted: set[str] = set()
        self.size = size
        self.locks: dict[str, Lock] = {}
        self.values: dict[str, float] = {}
        self._open()

    @property
    def is_locked(self) -> bool:
        """Whether exposure and white balance are locked. Many cameras have no focus to lock."""
        return self.locks["exposure"] is self.locks["white_balance"] is Lock.LOCKED

    def read(self) -> np.ndarray:
        if self._capture is None:
            self._open()
        return cv2.cvtColor(self._frame(), cv2.COLOR_BGR2RGB)

    def take(self, count: int) -> Shot:
        for _ in range(_STALE_FRAMES):
            self.read()
        return Shot([self.read() for _ in range(count)])

    def adjust(self, values: Mapping[str, float]) -> None:
        self._wanted |= values
        self.read()
        self._lock()

    def settings(self) -> dict[str, Any]:
        """The settings as the camera reports them now."""
        self._read_back()
        return {
            "source": "webcam",
            "name": self.name,
            "backend": self._backend.name,
            "size": list(self.size),
            "size_asked": list(self._wanted_size),
            "locks": dict(self.locks),
            "values": dict(self.values),
        }

    def close(self) -> None:
        if self._capture is not None:
            self._capture.release()
        self._capture = None
        self._last = None

    def _open(self) -> None:
        capture = self._capture = self._connect()
        width, height = self._wanted_size
        size = [(cv2.CAP_PROP_FRAME_WIDTH, width), (cv2.CAP_PROP_FRAME_HEIGHT, height)]
        compression = [(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))]
        in_order = size + compression if self._backend.format_last else compression + size
        for prop, value in in_order:
            capture.set(prop, value)
        for _ in range(_SETTLING_FRAMES):
            self._frame()
        self._lock()

    def _lock(self) -> None:
        assert self._capture is not None
        self._accepted = set()
        for name, control in self._backend.controls.items():
            value = self._wanted.setdefault(name, self._capture.get(control.value))
            took_switch = self._capture.set(control.switch, control.manual)
            took_value = self._capture.set(control.value, value)
            if took_switch and took_value:
                self._accepted.add(name)
        self._read_back()

    def _read_back(self) -> None:
        if self._capture is None:
            return
        self.locks = dict.fromkeys(CONTROLS, Lock.UNSUPPORTED)
        self.values = {}
        for name, control in self._backend.controls.items():
            value = self._capture.get(control.value)
            wanted = self._wanted[name]
            manual = not control.switch_reads_back or self._capture.get(control.switch) == control.manual
            held = name in self._accepted and manual and abs(value - wanted) <= _READ_BACK_TOLERANCE * abs(wanted)
            self.locks[name] = Lock.LOCKED if held else Lock.REFUSED
            self.values[name] = value

    def _frame(self) -> np.ndarray:
        """The next picture that is new. A capture that says it is open may be long gone."""
        assert self._capture is not None
        for _ in range(_FROZEN_FRAMES):
            try:
                received, frame = self._capture.read()
            except cv2.error:
                break
            if not received or frame is None:
                break
            sample = frame[::_SAMPLE_STEP_PX, ::_SAMPLE_STEP_PX]
            is_new = self._last is None or not np.array_equal(sample, self._last)
            if is_new or np.ptp(sample) < _BLANK_RANGE:
                self._last = sample.copy()
                self.size = (frame.shape[1], frame.shape[0])
                return frame
        self.close()
        raise CameraLostError(
            Message(
                "The camera {name!r} sends no pictures. Check its cable, and that no other program is using it.",
                name=self.name,
            )
        )
