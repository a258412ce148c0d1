"""What a webcam, a video and a folder of photographs have in common."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np


@dataclass(frozen=True)
class Shot:
    """The frames of one capture, and where they came from."""

    frames: list[np.ndarray]
    name: str = ""
    """Where in a recording it is from."""
    original: bytes | None = None
    """The file of a photograph."""
    taken_on: str | None = None
    """None for now; empty where a recording does not say."""
    profile: bytes | None = None
    """A photograph's ICC profile, unless its colours are sRGB."""


class PictureSource(Protocol):
    """Whatever gives the lightbox its pictures."""

    name: str
    is_live: bool

    def read(self) -> np.ndarray:
        """The picture to preview. Takes about as long as a frame lasts."""

    def take(self, count: int) -> Shot | None:
        """The next frames, none of them stale. None at the end of a recording."""

    def settings(self) -> dict[str, Any]:
        """What to store with a capture."""

    def close(self) -> None: ...
