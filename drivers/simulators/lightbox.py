"""A simulated lightbox behind the interface of ``cv2.VideoCapture``, with a V4L2 webcam's bad habits.

It holds stale frames, replaces a size that it does not have while reporting success, and lets its exposure
follow the scene until that is locked. Its attributes are the faults that can be injected.
"""

import time
from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

NAME = "Simulated lightbox"
CULTIVARS = ("Cultivar A", "Cultivar B", "Cultivar C")
STRANGER = "Another species"
CARD = (0.03, 0.05, 0.12, 0.16)
"""The grey card: left, top, width and height, as shares of the frame."""
RULER = (0.3, 0.7, 50.0)
"""From and to, as shares of the frame's width, and its length in millimetres."""
TRAY_SEEDS = 24

_SIZES = ((640, 360), (1280, 720))
# Length and width as shares of the frame's width, ground colour, and how much of it is mottled.
_LOOKS = {
    CULTIVARS[0]: (0.090, 0.058, (150, 112, 78), 0.45),
    CULTIVARS[1]: (0.086, 0.061, (142, 112, 86), 0.56),
    CULTIVARS[2]: (0.097, 0.056, (132, 92, 66), 0.35),
    STRANGER: (0.065, 0.062, (150, 168, 84), 0.0),
}


class SimulatedLightbox:
    def __init__(self, rng: np.random.Generator, frames_per_second: float | None = None) -> None:
        self._rng = rng
        self._seconds = 1 / frames_per_second if frames_per_second else 0
        self.lamp = np.ones(3)
        self.zoom = 1.0
        self.blur_px = 0.0
        self.unplugged = self.frozen = False
        self._seeds: list[tuple[str, float, float, int]] = []
        self._sheet = False
        self._due = 0.0
        self._rendered: tuple[object, np.ndarray] | None = None
        self._noise = np.zeros((0, 0, 3), np.int8)
        self.plug_in()

    def plug_in(self) -> "SimulatedLightbox":
        """As on connecting: the controls are automatic again."""
        self._props: dict[int, float] = {
            cv2.CAP_PROP_FRAME_WIDTH: 640,
            cv2.CAP_PROP_AUTO_EXPOSURE: 3,
            cv2.CAP_PROP_EXPOSURE: 156,
            cv2.CAP_PROP_AUTO_WB: 1,
            cv2.CAP_PROP_WB_TEMPERATURE: 4000,
            cv2.CAP_PROP_AUTOFOCUS: 1,
            cv2.CAP_PROP_FOCUS: 30,
        }
        self._queue: deque[np.ndarray] = deque()
        return self

    def cover(self) -> None:
        """Lays a plain sheet over everything."""
        self._seeds = []
        self._sheet = True

    def put(self, kinds: Sequence[str] = ()) -> None:
        """New seeds in place of the old: none, one in the middle, or a tray of them."""
        places = (
            [(0.5, 0.5)]
            if len(kinds) == 1
            else [(0.1 + 0.115 * (i % 8), 0.38 + 0.2 * (i // 8)) for i in range(len(kinds))]
        )
        self._seeds = [
            (kind, *place, int(self._rng.integers(2**31))) for kind, place in zip(kinds, places, strict=True)
        ]
        self._sheet = False

    def get(self, prop: int, /) -> float:
        return self._props.get(prop, -1)

    def set(self, prop: int, value: float, /) -> bool:
        if prop == cv2.CAP_PROP_EXPOSURE and self._props[cv2.CAP_PROP_AUTO_EXPOSURE] != 1:
            return False
        self._props[prop] = min(max(value, 3), 2047) if prop == cv2.CAP_PROP_EXPOSURE else int(value)
        return True

    def read(self) -> tuple[bool, np.ndarray | None]:
        time.sleep(max(self._due - time.monotonic(), 0))
        self._due = max(self._due + self._seconds, time.monotonic())
        if self.unplugged:
            return False, None
        if self.frozen and self._queue:
            return True, self._queue[0]
        while len(self._queue) <= 4:
            self._queue.append(self._expose())
        return True, self._queue.popleft()

    def release(self) -> None:
        self._queue.clear()

    def _expose(self) -> np.ndarray:
        width, height = min(_SIZES, key=lambda size: abs(size[0] - self._props[cv2.CAP_PROP_FRAME_WIDTH]))
        state = (
            width,
            tuple(self._seeds),
            self._sheet,
            tuple(self.lamp),
            self.zoom,
            self.blur_px,
            tuple(self._props.items()),
        )
        if self._rendered is None or self._rendered[0] != state:
            self._rendered = state, self._render(width, height)
        if self._noise.shape[:2] != (height + 64, width + 64):
            self._noise = self._rng.normal(0, 1.6, (height + 64, width + 64, 3)).round().astype(np.int8)
        top, left = self._rng.integers(64, size=2)
        return cv2.add(self._rendered[1], self._noise[top : top + height, left : left + width], dtype=cv2.CV_8U)

    def _render(self, width: int, height: int) -> np.ndarray:
        scene: np.ndarray = np.full((height, width, 3), 225, np.uint8)
        if not self._sheet:
            cv2.rectangle(
                scene, np.multiply(CARD, (width, height) * 2).round().astype(int).tolist(), (118,) * 3, cv2.FILLED
            )
            for x in np.linspace(RULER[0], RULER[1], 6):
                cv2.line(
                    scene, (round(x * width), round(0.06 * height)), (round(x * width), round(0.1 * height)), (60,) * 3
                )
            cv2.putText(
                scene, "SIMULATED  50 mm", (round(0.73 * width), round(0.09 * height)), 0, width / 1600, (150,) * 3
            )
        scene = scene.astype(np.float32)
        for kind, x, y, seed in self._seeds:
            _draw_seed(scene, kind, round(x * width), round(y * height), np.random.default_rng(seed))
        if self.zoom != 1:
            scene = cv2.warpAffine(
                scene,
                cv2.getRotationMatrix2D((width / 2, height / 2), 0, self.zoom),
                (width, height),
                borderMode=cv2.BORDER_REPLICATE,
            )
        y, x = np.mgrid[-1:1:18j, -1.1:0.9:32j]
        light = (1 - 0.1 * (x * x + 0.5 * y * y))[..., np.newaxis] * self.lamp * (1.02, 1, 0.95)
        scene = cv2.GaussianBlur(scene, (0, 0), 0.6 + self.blur_px) * cv2.resize(
            light.astype(np.float32), (width, height)
        )
        manual = self._props[cv2.CAP_PROP_AUTO_EXPOSURE] == 1
        gain = (self._props[cv2.CAP_PROP_EXPOSURE] / 156) ** 0.45 if manual else 208 / scene.mean()
        return cv2.cvtColor(cv2.convertScaleAbs(scene, alpha=gain), cv2.COLOR_RGB2BGR)


def _draw_seed(scene: np.ndarray, kind: str, x: int, y: int, rng: np.random.Generator) -> None:
    length, breadth, colour, mottled = _LOOKS[kind]
    reach = round(0.056 * scene.shape[1])
    down, right = np.mgrid[-reach:reach, -reach:reach] / scene.shape[1]
    angle = rng.uniform(0, 2 * np.pi)
    size = rng.normal(1, 0.035)
    along = (right * np.cos(angle) + down * np.sin(angle)) / (length * size / 2)
    across = (down * np.cos(angle) - right * np.sin(angle)) / (
        breadth * size * rng.normal(1, 0.03) / 2 * (1 + 0.1 * along)
    )
    radius = np.hypot(along, across)
    pattern = cv2.resize(rng.normal(size=(22, 22)), radius.shape, interpolation=cv2.INTER_CUBIC)
    spots = np.clip(3 * (np.quantile(pattern, np.clip(mottled + rng.normal(0, 0.04), 0, 1)) - pattern), 0, 1)
    surface = (
        ((1 - 0.55 * spots) * (1 - 0.25 * radius**2))[..., np.newaxis]
        * colour
        * rng.normal(1, 0.04)
        * rng.normal(1, 0.015, 3)
    )
    cover = np.clip((1 - radius) * reach / 1.6 + 0.5, 0, 1)[..., np.newaxis]
    window = scene[y - reach : y + reach, x - reach : x + reach]
    window += cover * (surface - window)
