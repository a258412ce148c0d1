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
_LEAST_CARD_PX = 16
_MOST_COLOUR_ERROR = 30
"""The RMS error over the corrected patches, in sRGB levels, beyond which they are not those of the card."""
_FLAT_COLUMNS = 32
_FLAT_ROWS = 24
_MOST_SHEET_UNEVENNESS = 0.06
"""How far a cell may differ from the smooth flat field, as a share of it."""
_SCENE_WIDTH = 640
"""Pictures are brought to this width to look for the card."""
_SCENE_RIM_PX = 6
_SCENE_SEARCH_PX = 2
_LEAST_SCENE_CORRELATION = 0.93
_MOST_DRIFT_LOCKED = (0.06, 0.025)
"""Of the card's lightness and of its colour, as logarithms of ratios."""
_MOST_DRIFT_UNLOCKED = (0.4, 0.15)
"""A camera that cannot be locked drifts by itself, and the card is what corrects it."""
_MOST_SCALE_DIFFERENCE = 0.02
_LEAST_CARD_CONTRAST = 0.06
_LIGHTEST_GREY_CARD = 200
_MOST_OVER_SHEET = 0.3
_MOST_CARD_TINT = 0.18
"""Like the last, a logarithm of the card's colour over the sheet's."""
_USUAL_VIEW_MM = (50, 500)
"""The widths differ tenfold, so that a length which is ten times out leaves them."""


class UnusualScaleError(CalibrationError):
    """A scale that is likelier a slip than true. The operator may insist on it."""


def fit_flat_field(sheet: np.ndarray) -> np.ndarray:
    """Fit the gains that even out the light, on a coarse grid, to a picture of a plain sheet that fills the view."""
    cells = cv2.resize(sheet.astype(np.float32), (_FLAT_COLUMNS, _FLAT_ROWS), interpolation=cv2.INTER_AREA)
    clipped_share = np.mean(sheet[::4, ::4].max(axis=2) >= 254)
    if clipped_share > 0.01:
        raise CalibrationError(Message("The sheet is clipped to white. Lower the exposure, or use a grey sheet."))
    if cells.min() < 25:
        raise CalibrationError(Message("Part of the view is dark. Cover all of it with a plain white or grey sheet."))
    smooth = _polynomial_surface(cells)
    if np.abs(cells / smooth - 1).max() > _MOST_SHEET_UNEVENNESS:
        raise CalibrationError(Message("Something lies in view. Cover all of it, the card too, with a plain sheet."))
    return (np.median(smooth, axis=(0, 1)) / smooth).astype(np.float32)


def _polynomial_surface(cells: np.ndarray) -> np.ndarray:
    """The least-squares surface of degree 4 in x and y through each colour of the cells."""
    x, y = np.meshgrid(np.linspace(-1, 1, _FLAT_COLUMNS), np.linspace(-1, 1, _FLAT_ROWS))
    terms = np.polynomial.legendre.legvander2d(x.ravel(), y.ravel(), (4, 4))
    coefficients = np.linalg.lstsq(terms, cells.reshape(-1, 3))[0]
    return (terms @ coefficients).reshape(cells.shape)


def fit_colour(
    picture: np.ndarray, flat: np.ndarray, card: str, box: list[int], sheet_colour: np.ndarray | None = None
) -> np.ndarray:
    """The matrix that takes the evened picture's colours to the card's own.

    ``box`` is left, top, width and height. ``sheet_colour`` is that of the sheet which gave the flat field.
    """
    _check_box(picture, box)
    even = picture * cv2.resize(flat, _size_of(picture))
    if card != GREY:
        return _fit_colour_card(_crop(even, box))
    matrix = _fit_grey_card(_crop(picture, box), _crop(even, box))
    _check_has_edges(even, box)
    if sheet_colour is not None:
        _check_is_grey(_middle(_crop(even, box)).mean(axis=(0, 1)), sheet_colour)
    return matrix


def _check_has_edges(even: np.ndarray, box: list[int]) -> None:
    """Refuse a box unless the colour changes just beyond each of its sides, but for those at the picture's border."""
    left, top, width, height = box
    colour = np.median(_middle(_crop(even, box)), axis=(0, 1))
    reach = max(min(width, height) // 3, 6)
    inset = reach // 2
    across = np.s_[left + inset : left + width - inset]
    down = np.s_[top + inset : top + height - inset]
    sides = [  # Each has a row for each step outward.
        even[max(top - reach, 0) : top, across],
        even[top + height : top + height + reach, across],
        even[down, max(left - reach, 0) : left].swapaxes(0, 1),
        even[down, left + width : left + width + reach].swapaxes(0, 1),
    ]
    contrasts = [np.abs(np.median(side, axis=1) - colour).max() for side in sides if len(side) == reach]
    if min(contrasts, default=0) < _LEAST_CARD_CONTRAST * colour.mean():
        raise CalibrationError(
            Message("No edge of a card shows there. Mark the whole card, on a background that differs from it.")
        )


def _check_is_grey(colour: np.ndarray, sheet_colour: np.ndarray) -> None:
    """Refuse what has another hue than the white or grey sheet had, or is too light for an 18% card."""
    ratios = np.log(colour / sheet_colour)
    is_too_light = colour.mean() > _LIGHTEST_GREY_CARD or ratios.mean() > _MOST_OVER_SHEET
    if np.ptp(ratios) > _MOST_CARD_TINT or is_too_light:
        raise CalibrationError(
            Message("What is marked is too light or too coloured for a grey card. Uncover it, or lower the exposure.")
        )


def check_view_width(width_px: int, mm_per_pixel: float) -> None:
    """Refuse a scale at which the camera would see less or more than a lightbox holds."""
    width_mm = width_px * mm_per_pixel
    least, most = _USUAL_VIEW_MM
    if not least <= width_mm <= most:
        raise UnusualScaleError(
            Message(
                "That length makes the view {width_mm:.0f} mm wide. Check that it is in millimetres.", width_mm=width_mm
            )
        )


def _check_box(picture: np.ndarray, box: list[int]) -> None:
    left, top, width, height = box
    picture_width, picture_height = _size_of(picture)
    is_inside = min(left, top) >= 0 and left + width <= picture_width and top + height <= picture_height
    if min(width, height) < _LEAST_CARD_PX or not is_inside:
        raise CalibrationError(
            Message("The card's box must lie within the picture, and be 16 pixels across or more. Mark it again.")
        )
    if _scene(picture, box).std() < 4:
        raise CalibrationError(
            Message("No edge of a card shows there. Mark the whole card, on a background that differs from it.")
        )


def _fit_grey_card(raw: np.ndarray, even: np.ndarray) -> np.ndarray:
    """A white balance: one gain for each colour, on the diagonal."""
    raw_colour = _middle(raw).mean(axis=(0, 1))
    if not (raw_colour.min() > 25 and raw_colour.max() < 245):
        raise CalibrationError(Message("The card is nearly black or white in the picture. Change the exposure."))
    colour = _middle(even).mean(axis=(0, 1))
    height, width = even.shape[:2]
    nearly_all = even[height // 7 : height - height // 7, width // 7 : width - width // 7]
    if any((part.std(axis=(0, 1)) > 0.12 * colour).any() for part in (_middle(even), nearly_all)):
        raise CalibrationError(Message("What is marked is not one even grey. Mark the card alone, clear of glare."))
    return np.diag(_GREY_CARD / colour)


def _fit_colour_card(even: np.ndarray) -> np.ndarray:
    """A colour correction matrix by least squares, for the way round that the card fits best."""
    height, width = even.shape[:2]
    is_landscape = width > height
    rows, columns = (4, 6) if is_landscape else (6, 4)
    quarter_turns = (0, 2) if is_landscape else (1, 3)
    seen = _patch_colours(even, rows, columns)

    fits = []
    for turns in quarter_turns:
        turned = np.rot90(_COLOUR_CARD, turns)
        for layout in (turned, turned[:, ::-1]):  # Some webcams mirror.
            nominal = layout.reshape(-1, 3)
            matrix = np.linalg.lstsq(seen, nominal)[0]
            rms_error = float(np.sqrt(np.mean((seen @ matrix - nominal) ** 2)))
            fits.append((rms_error, matrix.T))
    rms_error, matrix = min(fits, key=lambda fit: fit[0])
    if rms_error > _MOST_COLOUR_ERROR:
        raise CalibrationError(
            Message("What is marked is not a 24-patch colour card. Lay it square, and mark its patches alone.")
        )
    return matrix


def _patch_colours(card: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """The median colour of the middle of each patch, row by row."""
    colours = []
    for row in np.array_split(card, rows):
        for patch in np.array_split(row, columns, axis=1):
            colours.append(np.median(_middle(patch), axis=(0, 1)))
    return np.array(colours)


@dataclass(frozen=True)
class Lightbox:
    """The calibration of one camera in its lightbox. Its file holds the names of these fields."""

    camera: str
    size: list[int]
    """The width and height of its pictures."""
    controls: dict[str, float]
    """The camera's exposure, white balance and focus, to be set again at each start."""
    locked: bool
    """Whether the camera holds its exposure and white balance."""
    flat: np.ndarray
    """From ``fit_flat_field``."""
    matrix: np.ndarray
    """From ``fit_colour``."""
    card: str
    """``GREY`` or ``COLOUR``."""
    box: list[int]
    """The card's left, top, width and height."""
    card_colour: np.ndarray
    """Its mean colour, uncorrected."""
    scene: np.ndarray
    """The card and its edges, by which a moved or zoomed camera is told."""
    mm_per_pixel: float
    simulated: bool

    @classmethod
    def of(cls, picture: np.ndarray, box: list[int], **others: Any) -> Self:
        """Make a calibration, with the size and the card's look taken from the picture."""
        return cls(
            size=_size_of(picture),
            box=box,
            card_colour=_card_colour(picture, box),
            scene=_scene(picture, box),
            **others,
        )

    @property
    def covered(self) -> tuple[int, int, int, int]:
        """Where no seed is looked for: the card, and its frame."""
        left, top, width, height = self.box
        margin = round(0.15 * min(width, height)) + 4
        return left - margin, top - margin, width + 2 * margin, height + 2 * margin

    def gains(self, picture: np.ndarray) -> np.ndarray:
        """The gain for each colour that undoes the lamp's drift. Raises if the set-up is not the calibrated one."""
        self._check_size(picture)
        self._check_card_in_place(picture)
        drift = np.log(_card_colour(picture, self.box) / self.card_colour)
        self._check_drift(drift)
        return np.exp(-drift)

    def _check_size(self, picture: np.ndarray) -> None:
        if _size_of(picture) != self.size:
            raise CalibrationError(
                Message(
                    "The picture has {width} × {height} pixels, and the calibration {old_width} × {old_height}. Use "
                    "the same camera and resolution, or calibrate again.",
                    width=picture.shape[1],
                    height=picture.shape[0],
                    old_width=self.size[0],
                    old_height=self.size[1],
                )
            )

    def _check_card_in_place(self, picture: np.ndarray) -> None:
        searched = _scene(picture, self.box, _SCENE_SEARCH_PX)
        correlations = cv2.matchTemplate(searched, self.scene, cv2.TM_CCOEFF_NORMED)
        if not correlations.max() > _LEAST_SCENE_CORRELATION:
            raise CalibrationError(
                Message(
                    "The reference card is not where it was. It is covered, or the camera has moved, zoomed or lost "
                    "focus. Put that right, or calibrate again."
                )
            )

    def _check_drift(self, drift: np.ndarray) -> None:
        lightness_drift = drift.mean()
        colour_drift = np.abs(drift - lightness_drift).max()
        most_lightness, most_colour = _MOST_DRIFT_LOCKED if self.locked else _MOST_DRIFT_UNLOCKED
        if abs(lightness_drift) > most_lightness or colour_drift > most_colour:
            raise CalibrationError(
                Message(
                    "The lamp or exposure has changed: the card is {mean:+.0%} in lightness, and its colour is off by "
                    "{most:.0%}. Let the lamp warm up, or calibrate again.",
                    mean=np.expm1(lightness_drift),
                    most=colour_drift,
                )
            )

    def correct(self, picture: np.ndarray, gains: np.ndarray | None = None) -> np.ndarray:
        """Even out a picture's light and correct its colours. It may be a scaled copy, as in the preview."""
        size = _size_of(picture)
        flat = self._full_flat if size == self.size else cv2.resize(self.flat, size)
        matrix = self.matrix if gains is None else self.matrix * gains
        even = cv2.multiply(picture, flat, dtype=cv2.CV_32F)
        corrected = cv2.transform(even, matrix)
        if (matrix < 0).any():  # The conversion to bytes would turn a negative value positive.
            corrected = cv2.max(corrected, 0, corrected)
        return cv2.convertScaleAbs(corrected)

    @cached_property
    def _full_flat(self) -> np.ndarray:
        return cv2.resize(self.flat, self.size)

    def difference(self, other: "Lightbox") -> str | None:
        """Why pictures under another calibration cannot be compared with this one's, or None if they can."""
        if other.camera != self.camera:
            return Message("the camera is {camera}, not {camera2}", camera=other.camera, camera2=self.camera)
        if abs(other.mm_per_pixel / self.mm_per_pixel - 1) > _MOST_SCALE_DIFFERENCE or other.size != self.size:
            return Message(
                "the zoom or resolution differs: {mm_per_pixel:.4g} mm per pixel, not {mm_per_pixel2:.4g}",
                mm_per_pixel=other.mm_per_pixel,
                mm_per_pixel2=self.mm_per_pixel,
            )
        if other.card != self.card:
            return Message("the reference is a {card} card, not a {card2} one", card=other.card, card2=self.card)
        return None

    def parts(self) -> dict[str, Any]:
        """The fields, as ``archive`` packs them."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def to_bytes(self) -> bytes:
        return archive.pack(_KIND, _FORMAT, {"lightbox": self.parts()})

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> Self:
        with archive.unpacking(data, name, _KIND, _FORMAT) as parts:
            return cls(**parts["lightbox"])


def _size_of(picture: np.ndarray) -> list[int]:
    height, width = picture.shape[:2]
    return [width, height]


def _crop(picture: np.ndarray, box: list[int]) -> np.ndarray:
    left, top, width, height = box
    return picture[top : top + height, left : left + width]


def _middle(patch: np.ndarray) -> np.ndarray:
    """The patch without the outer quarter on each side."""
    height, width = patch.shape[:2]
    return patch[height // 4 : height - height // 4, width // 4 : width - width // 4]


def _card_colour(picture: np.ndarray, box: list[int]) -> np.ndarray:
    """The mean colour of the card's middle, raised by half a level so that it has a logarithm."""
    return _middle(_crop(picture, box)).mean(axis=(0, 1)) + 0.5


def _scene(picture: np.ndarray, box: list[int], search_px: int = 0) -> np.ndarray:
    """The card with a rim of its surroundings, small and grey. ``search_px`` widens the rim, to search in."""
    zoom = _SCENE_WIDTH / picture.shape[1]
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    small = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    left, top, width, height = (value * zoom for value in box)
    rim = _SCENE_RIM_PX + search_px
    size = round(width) + 2 * rim, round(height) + 2 * rim
    centre = left + width / 2, top + height / 2
    return cv2.getRectSubPix(small, size, centre, patchType=cv2.CV_32F)
