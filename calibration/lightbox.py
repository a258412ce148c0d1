"""A lightbox's calibration: even light, true colour and scale, and the reference card that guards them.

The card stays fixed in view. Every capture is compared with how it looked at calibration: a small drift of
the lamp is corrected, and anything else is refused.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np

from calibration import archive
from calibration.errors import CalibrationError
from calibration.messages import Message

GREY = "grey"
COLOUR = "colour"
_KIND = "lightbox calibration"
_FORMAT = 1
_GREY_CARD = 118
"""The sRGB value of an 18% card."""
_COLOUR_CARD = np.frombuffer(
    bytes.fromhex(
        "735244 c29682 627a9d 576c43 8580b1 67bdaa d67e2c 505ba6 c15a63 5e3c6c 9dbc40 e0a32e"
        "383d96 469449 af363c e7c71f bb5695 0885a1 f3f3f2 c8c8c8 a0a0a0 7a7a79 555555 343434"
    ),
    np.uint8,
).reshape(4, 6, 3)
"""The nominal sRGB of the classic 24-patch card."""
_SCENE_WIDTH = 640
_LAMP_DRIFT = {True: (0.06, 0.025), False: (0.4, 0.15)}
"""Of lightness and of colour, by whether the camera is locked. If it is not, the card does its work."""


def fit_flat_field(sheet: np.ndarray) -> np.ndarray:
    """Gains on a coarse grid, from a picture of a plain sheet that fills the view."""
    cells = cv2.resize(sheet.astype(np.float32), (32, 24), interpolation=cv2.INTER_AREA)
    if np.mean(sheet[::4, ::4].max(axis=2) >= 254) > 0.01:
        raise CalibrationError(Message("The sheet is clipped to white. Lower the exposure, or use a grey sheet."))
    if cells.min() < 25:
        raise CalibrationError(Message("Part of the view is dark. Cover all of it with a plain white or grey sheet."))
    y, x = np.mgrid[-1:1:24j, -1:1:32j].reshape(2, -1)
    terms = np.polynomial.legendre.legvander2d(x, y, (4, 4))
    smooth = (terms @ np.linalg.lstsq(terms, cells.reshape(-1, 3))[0]).reshape(cells.shape)
    if np.abs(cells / smooth - 1).max() > 0.06:
        raise CalibrationError(Message("Something lies in view. Cover all of it, the card too, with a plain sheet."))
    return (np.median(smooth, axis=(0, 1)) / smooth).astype(np.float32)


def fit_colour(picture: np.ndarray, flat: np.ndarray, card: str, box: list[int]) -> np.ndarray:
    """The matrix that takes the evened picture's colours to the card's own. ``box`` is left, top, width, height."""
    left, top, width, height = box
    if (
        min(width, height) < 16
        or min(left, top) < 0
        or left + width > picture.shape[1]
        or top + height > picture.shape[0]
    ):
        raise CalibrationError(
            Message("The card's box must lie within the picture, and be 16 pixels across or more. Mark it again.")
        )
    if _scene(picture, box, 0).std() < 4:
        raise CalibrationError(
            Message("No edge of a card shows there. Mark the whole card, on a background that differs from it.")
        )
    raw = picture[top : top + height, left : left + width]
    even = raw * cv2.resize(flat, picture.shape[1::-1])[top : top + height, left : left + width]
    if card == GREY:
        middle = _middle(even).reshape(-1, 3)
        if not 25 < _middle(raw).mean(axis=(0, 1)).min() <= _middle(raw).mean(axis=(0, 1)).max() < 245:
            raise CalibrationError(Message("The card is nearly black or white in the picture. Change the exposure."))
        if (middle.std(axis=0) > 0.12 * middle.mean(axis=0)).any():
            raise CalibrationError(Message("What is marked is not one even grey. Mark the card alone, clear of glare."))
        return np.diag(_GREY_CARD / middle.mean(axis=0))

    rows, columns = (4, 6) if width > height else (6, 4)
    seen = np.array(
        [
            [np.median(_middle(cell), axis=(0, 1)) for cell in np.array_split(row, columns, axis=1)]
            for row in np.array_split(even, rows)
        ]
    ).reshape(-1, 3)
    fits = []
    for turns in (0, 2) if width > height else (1, 3):
        for layout in (np.rot90(_COLOUR_CARD, turns), np.rot90(_COLOUR_CARD, turns)[:, ::-1]):  # Some webcams mirror.
            matrix = np.linalg.lstsq(seen, layout.reshape(-1, 3))[0]
            fits.append((float(np.sqrt(np.mean((seen @ matrix - layout.reshape(-1, 3)) ** 2))), matrix.T))
    error, matrix = min(fits, key=lambda fit: fit[0])
    if error > 30:
        raise CalibrationError(
            Message("What is marked is not a 24-patch colour card. Lay it square, and mark its patches alone.")
        )
    return matrix


@dataclass(frozen=True)
class Lightbox:
    camera: str
    size: list[int]
    controls: dict[str, Any]
    """The camera's values, to be set again at each start."""
    locked: bool
    flat: np.ndarray
    matrix: np.ndarray
    card: str
    box: list[int]
    card_colour: np.ndarray
    scene: np.ndarray
    """The card and its edges, by which a moved or zoomed camera is told."""
    mm_per_pixel: float
    simulated: bool

    @classmethod
    def of(cls, picture: np.ndarray, box: list[int], **others: Any) -> Self:
        size = list(picture.shape[1::-1])
        return cls(size=size, box=box, card_colour=_card_colour(picture, box), scene=_scene(picture, box, 0), **others)

    @property
    def covered(self) -> tuple[int, int, int, int]:
        """Where no seed is looked for: the card, and its frame."""
        left, top, width, height = self.box
        margin = round(0.15 * min(width, height)) + 4
        return left - margin, top - margin, width + 2 * margin, height + 2 * margin

    def gains(self, picture: np.ndarray) -> np.ndarray:
        """What undoes the lamp's drift in this picture. Raises if the set-up is not the calibrated one."""
        if list(picture.shape[1::-1]) != self.size:
            raise CalibrationError(
                Message(
                    "The picture has {width} × {height} pixels, and the calibration {old_width} × {old_height}. Use "
                    "the same "
                    "camera and resolution, or calibrate again.",
                    width=picture.shape[1],
                    height=picture.shape[0],
                    old_width=self.size[0],
                    old_height=self.size[1],
                )
            )
        likeness = cv2.matchTemplate(_scene(picture, self.box, 2), self.scene, cv2.TM_CCOEFF_NORMED)
        if not likeness.max() > 0.93:
            raise CalibrationError(
                Message(
                    "The reference card is not where it was. It is covered, or the camera has moved, zoomed or lost "
                    "focus. Put that right, or calibrate again."
                )
            )
        drift = np.log(_card_colour(picture, self.box) / self.card_colour)
        lightness, colour = _LAMP_DRIFT[self.locked]
        if abs(drift.mean()) > lightness or np.abs(drift - drift.mean()).max() > colour:
            raise CalibrationError(
                Message(
                    "The lamp or exposure has changed: the card is {mean:+.0%} in lightness, and its colour is off by "
                    "{most:.0%}. Let the lamp warm up, or calibrate again.",
                    mean=np.expm1(drift.mean()),
                    most=np.abs(drift - drift.mean()).max(),
                )
            )
        return np.exp(-drift)

    def correct(self, picture: np.ndarray, gains: np.ndarray | None = None) -> np.ndarray:
        full_size = list(picture.shape[1::-1]) == self.size
        flat = self._full_flat if full_size else cv2.resize(self.flat, picture.shape[1::-1])
        matrix = self.matrix if gains is None else self.matrix * gains
        even = cv2.transform(cv2.multiply(picture, flat, dtype=cv2.CV_32F), matrix)
        return cv2.convertScaleAbs(cv2.max(even, 0, even) if (matrix < 0).any() else even)

    @cached_property
    def _full_flat(self) -> np.ndarray:
        return cv2.resize(self.flat, self.size)

    def difference(self, other: "Lightbox") -> str | None:
        """Why pictures under another calibration cannot be compared with this one's."""
        if other.camera != self.camera:
            return Message("the camera is {camera}, not {camera2}", camera=other.camera, camera2=self.camera)
        if abs(other.mm_per_pixel / self.mm_per_pixel - 1) > 0.02 or other.size != self.size:
            return Message(
                "the zoom or resolution differs: {mm_per_pixel:.4g} mm per pixel, not {mm_per_pixel2:.4g}",
                mm_per_pixel=other.mm_per_pixel,
                mm_per_pixel2=self.mm_per_pixel,
            )
        return (
            None
            if other.card == self.card
            else Message("the reference is a {card} card, not a {card2} one", card=other.card, card2=self.card)
        )

    def parts(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def to_bytes(self) -> bytes:
        return archive.pack(_KIND, _FORMAT, {"lightbox": self.parts()})

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> Self:
        with archive.unpacking(data, name, _KIND, _FORMAT) as parts:
            return cls(**parts["lightbox"])


def _middle(patch: np.ndarray) -> np.ndarray:
    height, width = patch.shape[:2]
    return patch[height // 4 : height - height // 4, width // 4 : width - width // 4]


def _card_colour(picture: np.ndarray, box: list[int]) -> np.ndarray:
    left, top, width, height = box
    return _middle(picture[top : top + height, left : left + width]).mean(axis=(0, 1)) + 0.5


def _scene(picture: np.ndarray, box: list[int], play: int) -> np.ndarray:
    """The card with a rim of its surroundings, small and grey. ``play`` widens it, to search in."""
    zoom = _SCENE_WIDTH / picture.shape[1]
    grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    left, top, width, height = (value * zoom for value in box)
    size = round(width) + 2 * (6 + play), round(height) + 2 * (6 + play)
    return cv2.getRectSubPix(grey, size, (left + width / 2, top + height / 2), patchType=cv2.CV_32F)
