"""A trained cultivar model, with what it may be used on and how good it is, and its file."""

from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from calibration import archive
from calibration.cultivar.card import ModelCard
from calibration.cultivar.chemometrics import BINS, CHANNELS, Preparation
from calibration.cultivar.learners import Guard
from calibration.cultivar.rules import KernelRule, LinearRule, PlsRule
from calibration.cultivar.training import Classifier
from calibration.lightbox import Lightbox
from calibration.messages import Message

_KIND = "cultivar model"
_FORMAT = 1
_RULES = {rule.__name__: rule for rule in (LinearRule, PlsRule, KernelRule)}
_BACKGROUND_SLACK = (0.25, 0.07)
"""Beyond the range seen in training: of the background's lightness, and of its colour."""


@dataclass(frozen=True)
class Model:
    card: ModelCard
    classifier: Classifier
    backgrounds: np.ndarray
    """The least and greatest ``background_tone`` of the references."""
    lightbox: Lightbox | None
    """None if the references were plain photographs."""

    def mismatch(self, background: tuple[float, float, float], lightbox: Lightbox | None) -> str | None:
        """Why the model cannot be trusted on a photograph."""
        if (lightbox is None) != (self.lightbox is None):
            if self.lightbox:
                return Message("the model was trained in a calibrated lightbox")
            return Message("the model was trained on uncalibrated photographs")
        if self.lightbox and lightbox and (difference := self.lightbox.difference(lightbox)):
            return difference
        tone = background_tone(np.array(background))
        slack = np.array(_BACKGROUND_SLACK)[[0, 1, 1]]
        if ((tone < self.backgrounds[0] - slack) | (tone > self.backgrounds[1] + slack)).any():
            return Message("its background or light differs from the references'")
        return None

    def to_bytes(self) -> bytes:
        rule = self.classifier.rule
        preparation = self.classifier.preparation
        parts = {
            "model": {"card": asdict(self.card), "rule": type(rule).__name__, "backgrounds": self.backgrounds},
            "rule": vars(rule),
            "guard": vars(self.classifier.guard),
            "preparation": vars(preparation) if preparation else {},
            "lightbox": self.lightbox.parts() if self.lightbox else {},
        }
        return archive.pack(_KIND, _FORMAT, parts)

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> Self:
        with archive.unpacking(data, name, _KIND, _FORMAT) as parts:
            own = parts["model"]
            guard = Guard(**parts["guard"])
            preparation = Preparation(**parts["preparation"]) if parts["preparation"] else None
            classifier = Classifier(_RULES[own["rule"]](**parts["rule"]), guard, preparation)
            lightbox = Lightbox(**parts["lightbox"]) if parts["lightbox"] else None
            card = ModelCard.of(own["card"])
            trial, _ = classifier.read(np.zeros((1, len(guard.whitening))), np.ones((1, len(CHANNELS) * BINS)))
            classes = len(card.cultivars)
            if trial.shape != (1, classes) or np.shape(card.assessment.confusion) != (classes, classes + 1):
                raise ValueError(Message("its parts do not fit together"))
            return cls(card, classifier, own["backgrounds"].reshape(2, 3), lightbox)


def background_tone(rgb: np.ndarray) -> np.ndarray:
    """Lightness, redness and blueness, in logarithms that are flattened near black."""
    red, green, blue = np.moveaxis(np.log(rgb + 50), -1, 0)
    return np.stack([(red + green + blue) / 3, red - green, blue - green], axis=-1)
