"""OpenCV's camera backends, which each spell the same controls in their own way."""

import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import cv2

from drivers.errors import CameraLostError
from drivers.messages import Message


@dataclass(frozen=True)
class Control:
    """One of a camera's controls, as the OpenCV properties of its automatic and of its value."""

    switch: int
    manual: float
    """The value of ``switch`` that turns the automatic off."""
    value: int
    switch_reads_back: bool = True


@dataclass(frozen=True)
class Backend:
    """One system's camera interface, with its controls by name."""

    name: str
    api: int
    controls: Mapping[str, Control]
    format_last: bool = False
    """The compression must be set after the size."""


CONTROLS = ("exposure", "white_balance", "focus")

V4L2 = Backend(
    "V4L2",
    cv2.CAP_V4L2,
    {
        "exposure": Control(cv2.CAP_PROP_AUTO_EXPOSURE, 1, cv2.CAP_PROP_EXPOSURE),
        "white_balance": Control(cv2.CAP_PROP_AUTO_WB, 0, cv2.CAP_PROP_WB_TEMPERATURE),
        "focus": Control(cv2.CAP_PROP_AUTOFOCUS, 0, cv2.CAP_PROP_FOCUS),
    },
)
# Chosen over Media Foundation, whose values cannot be read back.
DIRECTSHOW = Backend(
    "DirectShow",
    cv2.CAP_DSHOW,
    {
        "exposure": Control(cv2.CAP_PROP_AUTO_EXPOSURE, 0, cv2.CAP_PROP_EXPOSURE, switch_reads_back=False),
        "white_balance": Control(cv2.CAP_PROP_AUTO_WB, 0, cv2.CAP_PROP_WHITE_BALANCE_BLUE_U, switch_reads_back=False),
        "focus": Control(cv2.CAP_PROP_AUTOFOCUS, 0, cv2.CAP_PROP_FOCUS, switch_reads_back=False),
    },
    format_last=True,
)
AVFOUNDATION = Backend("AVFoundation", cv2.CAP_AVFOUNDATION, {})


def native() -> Backend:
    return {"win32": DIRECTSHOW, "darwin": AVFOUNDATION}.get(sys.platform, V4L2)


def cameras() -> dict[str, int]:
    """Each camera's name, with the index that it has now. A second of the same name gets a number."""
    from cv2_enumerate_cameras import enumerate_cameras

    found = {}
    seen = Counter[str]()
    for camera in sorted(enumerate_cameras(native().api), key=lambda camera: str(camera.path)):
        seen[camera.name] += 1
        number = seen[camera.name]
        name = camera.name if number == 1 else f"{camera.name} ({number})"
        found[name] = camera.index
    return found


def connect(name: str) -> cv2.VideoCapture:
    """Open a camera. Its name is looked up each time, since one that is plugged in again may get another index."""
    found = cameras()
    if name not in found:
        others = Message(" Connected are: {found}.", found=", ".join(found)) if found else ""
        raise CameraLostError(
            Message("The camera {name!r} is not connected. Plug it in.{others}", name=name, others=others)
        )
    return cv2.VideoCapture(found[name], native().api)
