"""A folder of photographs or a video file in the camera's place."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from drivers.camera import photos
from drivers.camera.source import Shot
from drivers.errors import UnreadableFileError
from drivers.messages import Message

_PAUSE_SECONDS = 0.1
_LEAST_FPS = 5
_MOST_FPS = 60


class Album:
    """Photographs as a source of pictures. It shows one until that is taken, then the next."""

    is_live = False

    def __init__(self, name: str, paths: Sequence[Path]) -> None:
        self.name = name
        self._paths = paths
        self._next = 0
        self._shown_index = -1
        self._shown = np.zeros((240, 320, 3), np.uint8)

    @property
    def share_done(self) -> float:
        return self._next / len(self._paths)

    def read(self) -> np.ndarray:
        if self._shown_index == self._next or self._next == len(self._paths):
            time.sleep(_PAUSE_SECONDS)
        else:
            self._shown_index = self._next
            self._shown = np.zeros_like(self._shown)  # So that a bad file is told only once.
            self._shown = photos.read(self._paths[self._next]).rgb
        return self._shown

    def take(self, count: int) -> Shot | None:
        if self._next == len(self._paths):
            return None
        path = self._paths[self._next]
        self._next += 1
        data = photos.read_bytes(path)
        photo = photos.decode(data, str(path))
        return Shot([photo.rgb], name=path.name, original=data, taken_on=photo.taken_on, profile=photo.profile)

    def settings(self) -> dict[str, Any]:
        return {"source": "photographs", "name": self.name}

    def close(self) -> None:
        """No file is held open."""


class Video:
    """A video file as a source of pictures. Its preview plays at the video's own speed."""

    is_live = False

    def __init__(self, path: Path) -> None:
        self.name = path.name
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        # Resolved, so that FFmpeg cannot take the name for a URL.
        self._capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
        self._position = 0
        pixels = self._capture.get(cv2.CAP_PROP_FRAME_WIDTH) * self._capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        first = self._frame() if 0 < pixels <= photos.MAX_PIXELS else None
        if first is None:
            raise UnreadableFileError(
                Message("{path} is not a video or photograph that can be read. Choose another.", path=path)
            )
        self._last = first
        self._waiting = [first]
        stated_fps = self._capture.get(cv2.CAP_PROP_FPS)
        self._frame_seconds = 1 / min(max(stated_fps, _LEAST_FPS), _MOST_FPS)
        self._due = 0.0

    @property
    def share_done(self) -> float:
        return min(self._position / max(self._capture.get(cv2.CAP_PROP_FRAME_COUNT), 1), 1)

    def read(self) -> np.ndarray:
        time.sleep(max(self._due - time.monotonic(), 0))
        self._due = time.monotonic() + self._frame_seconds
        shot = self.take(1)
        return shot.frames[0] if shot else self._last

    def take(self, count: int) -> Shot | None:
        frames = self._waiting
        self._waiting = []
        while len(frames) < count and (frame := self._frame()) is not None:
            frames.append(frame)
        if len(frames) < count:
            return None
        self._last = frames[-1]
        name = Message("{name}, frame {position}", name=self.name, position=self._position - count + 1)
        return Shot(frames, name=name, taken_on="")

    def rewind(self) -> None:
        self._capture.set(cv2.CAP_PROP_POS_FRAMES, 0)
        self._position = 0
        self._waiting = []

    def settings(self) -> dict[str, Any]:
        return {"source": "video", "name": self.name}

    def close(self) -> None:
        self._capture.release()

    def _frame(self) -> np.ndarray | None:
        received, frame = self._capture.read()
        if not received:
            return None
        self._position += 1
        return cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)
