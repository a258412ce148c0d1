"""A simulated lightbox behind the interface of ``cv2.VideoCapture``, with a V4L2 webcam's bad habits.

It holds stale frames, replaces a size that it does not have while reporting success, and lets its exposure
follow the scene until that is locked. Its attributes are the faults that can be injected.
"""

import time
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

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
_TRAY_COLUMNS = 8
_STALE_FRAMES = 4
_NOISE_MARGIN_PX = 64
"""Each frame's noise is cut at random from one field, which is this much larger than the frame."""
_MANUAL_EXPOSURE = 1
_AUTO_EXPOSURE = 3
_USUAL_EXPOSURE = 156
_AUTO_MEAN_LEVEL = 208


class _Look(NamedTuple):
    """How the seeds of one kind look. Sizes are shares of the frame's width."""

    length: float
    breadth: float
    colour: tuple[int, int, int]
    mottled_share: float


class _LaidSeed(NamedTuple):
    """A seed in the box. Its place is in shares of the frame."""

    kind: str
    x: float
    y: float
    random_seed: int


_LOOKS = {
    CULTIVARS[0]: _Look(0.090, 0.058, (150, 112, 78), 0.45),
    CULTIVARS[1]: _Look(0.086, 0.061, (142, 112, 86), 0.56),
    CULTIVARS[2]: _Look(0.097, 0.056, (132, 92, 66), 0.35),
    STRANGER: _Look(0.065, 0.062, (150, 168, 84), 0.0),
}


class SimulatedLightbox:
    """A lightbox with a grey card and a ruler, and the webcam that looks into it."""

    def __init__(self, rng: np.random.Generator, frames_per_second: float | None = None) -> None:
        self._rng = rng
        self._frame_seconds = 1 / frames_per_second if frames_per_second else 0

        self.lamp = np.ones(3)
        self.zoom = 1.0
        self.blur_px = 0.0
        self.unplugged = False
        self.frozen = False

        self._seeds: list[_LaidSeed] = []
        self._is_covered = False
        self._due = 0.0
        self._rendered: tuple[object, np.ndarray] | None = None
        self._noise = np.zeros((0, 0, 3), np.int8)
        self.plug_in()

    def plug_in(self) -> "SimulatedLightbox":
        """Connect the camera anew, which makes its controls automatic again."""
        self._props: dict[int, float] = {
            cv2.CAP_PROP_FRAME_WIDTH: 640,
            cv2.CAP_PROP_AUTO_EXPOSURE: _AUTO_EXPOSURE,
            cv2.CAP_PROP_EXPOSURE: _USUAL_EXPOSURE,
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
        self._is_covered = True

    def put(self, kinds: Sequence[str] = ()) -> None:
        """Put new seeds in place of the old: none, one in the middle, or a tray of them."""
        self._seeds = []
        for index, kind in enumerate(kinds):
            row, column = divmod(index, _TRAY_COLUMNS)
            x, y = (0.5, 0.5) if len(kinds) == 1 else (0.1 + 0.115 * column, 0.38 + 0.2 * row)
            self._seeds.append(_LaidSeed(kind, x, y, random_seed=int(self._rng.integers(2**31))))
        self._is_covered = False

    def get(self, prop: int, /) -> float:
        return self._props.get(prop, -1)

    def set(self, prop: int, value: float, /) -> bool:
        if prop == cv2.CAP_PROP_EXPOSURE and self._props[cv2.CAP_PROP_AUTO_EXPOSURE] != _MANUAL_EXPOSURE:
            return False
        self._props[prop] = min(max(value, 3), 2047) if prop == cv2.CAP_PROP_EXPOSURE else int(value)
        return True

    def read(self) -> tuple[bool, np.ndarray | None]:
        time.sleep(max(self._due - time.monotonic(), 0))
        self._due = max(self._due + self._frame_seconds, time.monotonic())
        if self.unplugged:
            return False, None
        if self.frozen and self._queue:
            return True, self._queue[0]
        while len(self._queue) <= _STALE_FRAMES:
            self._queue.append(self._expose())
        return True, self._queue.popleft()

    def release(self) -> None:
        self._queue.clear()

    def _expose(self) -> np.ndarray:
        """The next frame: the scene, which is drawn again only if it has changed, with new noise."""
        width, height = min(_SIZES, key=lambda size: abs(size[0] - self._props[cv2.CAP_PROP_FRAME_WIDTH]))
        state = (
            width,
            tuple(self._seeds),
            self._is_covered,
            tuple(self.lamp),
            self.zoom,
            self.blur_px,
            tuple(self._props.items()),
        )
        if self._rendered is None or self._rendered[0] != state:
            self._rendered = state, self._render(width, height)
        _, scene = self._rendered

        noise_size = (height + _NOISE_MARGIN_PX, width + _NOISE_MARGIN_PX)
        if self._noise.shape[:2] != noise_size:
            self._noise = self._rng.normal(0, 1.6, (*noise_size, 3)).round().astype(np.int8)
        top, left = self._rng.integers(_NOISE_MARGIN_PX, size=2)
        return cv2.add(scene, self._noise[top : top + height, left : left + width], dtype=cv2.CV_8U)

    def _render(self, width: int, height: int) -> np.ndarray:
        """The scene through the lens and at the exposure, in BGR and without noise."""
        scene: np.ndarray = np.full((height, width, 3), 225, np.uint8)
        if not self._is_covered:
            _draw_card_and_ruler(scene)
        scene = scene.astype(np.float32)
        for seed in self._seeds:
            rng = np.random.default_rng(seed.random_seed)
            _draw_seed(scene, _LOOKS[seed.kind], round(seed.x * width), round(seed.y * height), rng)

        if self.zoom != 1:
            zooming = cv2.getRotationMatrix2D((width / 2, height / 2), 0, self.zoom)
            scene = cv2.warpAffine(scene, zooming, (width, height), borderMode=cv2.BORDER_REPLICATE)
        scene = cv2.GaussianBlur(scene, (0, 0), 0.6 + self.blur_px) * self._light(width, height)

        if self._props[cv2.CAP_PROP_AUTO_EXPOSURE] == _MANUAL_EXPOSURE:
            gain = (self._props[cv2.CAP_PROP_EXPOSURE] / _USUAL_EXPOSURE) ** 0.45  # The camera's gamma.
        else:
            gain = _AUTO_MEAN_LEVEL / scene.mean()
        return cv2.cvtColor(cv2.convertScaleAbs(scene, alpha=gain), cv2.COLOR_RGB2BGR)

    def _light(self, width: int, height: int) -> np.ndarray:
        """The lamp's light at each pixel: a little warm, and falling off toward the edges."""
        y, x = np.mgrid[-1:1:18j, -1.1:0.9:32j]
        vignetting = 1 - 0.1 * (x * x + 0.5 * y * y)
        light = vignetting[..., np.newaxis] * self.lamp * (1.02, 1, 0.95)
        return cv2.resize(light.astype(np.float32), (width, height))


def _draw_card_and_ruler(scene: np.ndarray) -> None:
    height, width = scene.shape[:2]
    card_px = np.multiply(CARD, (width, height, width, height)).round().astype(int)
    cv2.rectangle(scene, card_px.tolist(), (118, 118, 118), cv2.FILLED)
    for share in np.linspace(RULER[0], RULER[1], 6):
        x = round(share * width)
        cv2.line(scene, (x, round(0.06 * height)), (x, round(0.1 * height)), (60, 60, 60))
    text_at = (round(0.73 * width), round(0.09 * height))
    cv2.putText(scene, "SIMULATED  50 mm", text_at, cv2.FONT_HERSHEY_SIMPLEX, width / 1600, (150, 150, 150))


def _draw_seed(scene: np.ndarray, look: _Look, x: int, y: int, rng: np.random.Generator) -> None:
    """Draw a mottled egg shape at a random angle, centred on this pixel."""
    reach = round(0.056 * scene.shape[1])
    down, right = np.mgrid[-reach:reach, -reach:reach] / scene.shape[1]
    angle = rng.uniform(0, 2 * np.pi)
    size = rng.normal(1, 0.035)
    half_length = look.length * size / 2
    half_breadth = look.breadth * size * rng.normal(1, 0.03) / 2
    along = (right * np.cos(angle) + down * np.sin(angle)) / half_length
    across = (down * np.cos(angle) - right * np.sin(angle)) / (half_breadth * (1 + 0.1 * along))
    radius = np.hypot(along, across)

    pattern = cv2.resize(rng.normal(size=(22, 22)), radius.shape, interpolation=cv2.INTER_CUBIC)
    mottled_share = np.clip(look.mottled_share + rng.normal(0, 0.04), 0, 1)
    spots = np.clip(3 * (np.quantile(pattern, mottled_share) - pattern), 0, 1)
    shading = (1 - 0.55 * spots) * (1 - 0.25 * radius**2)
    brightness = rng.normal(1, 0.04)
    tint = rng.normal(1, 0.015, 3)
    surface = shading[..., np.newaxis] * look.colour * brightness * tint

    opacity = np.clip((1 - radius) * reach / 1.6 + 0.5, 0, 1)[..., np.newaxis]
    window = scene[y - reach : y + reach, x - reach : x + reach]
    window += opacity * (surface - window)
