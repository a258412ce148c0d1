"""A fitted shape model: where to measure, what it then predicts, which yams it refuses, and its file."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from calibration import archive
from calibration.errors import CalibrationError
from calibration.messages import Message
from calibration.yam.geometry import NODES, Yam, cumulative_cm3
from calibration.yam.process import Process

_KIND = "yam shape model"
_FORMAT = 1
_FAR_SD = 4.5
_FAR_DISTANCE = 30
_USUAL_DISTANCE = 14
_REVERSED_LOG_ODDS = 3


class ShapeMethod(StrEnum):
    PROCESS = "gp"
    WA = "wa"
    S_RM = "s-rm"
    M_RM = "m-rm"


class UnfitYamError(CalibrationError):
    """A yam that must be set aside. The message is the reason."""


@dataclass(frozen=True)
class ShapeCard:
    method: str
    weighed: bool
    key_positions_mm: list[float]
    key_ranges_mm: list[list[float]]
    """The least and greatest training diameter at each key position."""
    mse: float
    mse_cv: float
    piece_error_cv: float
    """The relative error of an eighth of a yam's weight, leaving one yam out at a time."""
    yams: int
    neck_mm: float
    density_g_cm3: float
    density_measured: bool
    sigma2: float
    tau2_median: float
    loglik: float
    log_length: list[float]
    log_girth: list[float]
    """With ``log_length``, a mean and an SD."""
    source: str
    software: str
    simulated: bool


@dataclass(frozen=True)
class Shape:
    length_mm: float
    diameters_mm: np.ndarray
    sd_mm: np.ndarray
    cumulative_g: np.ndarray


@dataclass(frozen=True)
class ShapeModel:
    card: ShapeCard
    unweighed: Process
    weighed: Process
    coefficients: np.ndarray
    """For the paper's methods, the intercept and slopes at each node. For the default, the mean's."""
    residual_sd: np.ndarray
    candidates: np.ndarray
    errors: np.ndarray
    """At each candidate or pair of them, and 0 where there is no such pair."""
    examples: np.ndarray
    """Of a few training yams: positions, readings (0 for none), smoothed and predicted diameters."""

    def at_keys(self, name: str, length_mm: float, weight_g: float | None, diameters_mm: Sequence[float]) -> Yam:
        keys = self.card.key_positions_mm
        return Yam(name, length_mm, weight_g, keys, list(diameters_mm[: len(keys)]))

    def shape_of(self, yam: Yam) -> Shape:
        """Raises ``UnfitYamError``. The default method takes diameters at any positions, and as many as there are."""
        card = self.card
        positions = np.array(yam.positions_mm)
        readings = np.array(yam.diameters_mm)
        volume = yam.weight_g / card.density_g_cm3 if card.weighed and yam.weight_g else None
        self._check(yam, volume)
        if card.method == ShapeMethod.PROCESS:
            diameters, sd = (self.weighed if volume else self.unweighed).predict(
                yam.length_mm, volume, positions, readings
            )
        else:
            keys = np.interp(card.key_positions_mm, positions, readings)
            diameters = np.maximum(np.append(1, keys) @ self.coefficients, 0.5)
            sd = self.residual_sd
        return Shape(yam.length_mm, diameters, sd, card.density_g_cm3 * cumulative_cm3(diameters, yam.length_mm))

    def _check(self, yam: Yam, volume: float | None) -> None:
        card = self.card
        length = yam.length_mm
        if length < (farthest := max(card.key_positions_mm)):
            raise UnfitYamError(
                Message(
                    "At {length:g} mm it is shorter than the key position at {farthest:g} mm.",
                    length=length,
                    farthest=farthest,
                )
            )
        if abs(np.log(length) - card.log_length[0]) > _FAR_SD * card.log_length[1]:
            raise UnfitYamError(
                Message("Its length of {length:g} mm is far outside the training yams'.", length=length)
            )
        if volume and abs(np.log(volume / length) / 2 - card.log_girth[0]) > _FAR_SD * card.log_girth[1]:
            raise UnfitYamError(
                Message(
                    "Its weight of {weight_g:g} g is far outside the training yams' for its length.",
                    weight_g=yam.weight_g,
                )
            )
        process = self.weighed if volume else self.unweighed
        positions, readings = yam.outline_readings()
        distance, likelihood = process.surprise(length, volume, positions, readings)
        for other in (length - positions, positions[::-1]):
            turned, its_likelihood = process.surprise(length, volume, other, readings)
            if turned < _USUAL_DISTANCE and its_likelihood - likelihood > _REVERSED_LOG_ODDS:
                raise UnfitYamError(Message("It looks reversed. Lay the thin end at zero, and measure from there."))
        if card.yams * np.log1p(distance / card.yams) > _FAR_DISTANCE:  # Few training yams make for long tails.
            raise UnfitYamError(
                Message("Its diameters are far outside the training yams' for its size, or it lies reversed.")
            )

    def to_bytes(self) -> bytes:
        arrays = {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        parts = {
            "card": asdict(self.card),
            "unweighed": vars(self.unweighed),
            "weighed": vars(self.weighed),
            "model": arrays,
        }
        return archive.pack(_KIND, _FORMAT, parts)

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> Self:
        with archive.unpacking(data, name, _KIND, _FORMAT) as parts:
            model = cls(
                ShapeCard(**parts["card"]), Process(**parts["unweighed"]), Process(**parts["weighed"]), **parts["model"]
            )
            if {model.weighed.covariance.shape, model.unweighed.covariance.shape} != {(NODES, NODES)}:
                raise ValueError(Message("its parts do not fit together"))
            return model
