"""A model that suggests a seed's grade, with a probability that is as sure as it is right.

``features`` is seeds by sizes by numbers. A shrinkage LDA is fitted at each size. Those that do best on images
held out are averaged, and their scores are tempered on the same.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from calibration import archive
from calibration.cultivar.rules import probabilities
from calibration.errors import CalibrationError
from calibration.messages import Message

CONFIDENT = 0.95
LEAST_OF_A_GRADE = 3
MOST_GRADES = 20
MOST_SEEDS = 20_000
_KIND = "grade model"
_FORMAT = 1
_FOLDS = 6
_AVERAGED = 3
_STRANGE = 1.5


@dataclass(frozen=True)
class GradeCard:
    labels: list[str]
    seeds: int
    accuracy: float
    confident_share: float
    confident_error: float | None
    """With the two before it, on images that had no part in any choice."""
    seed_radius_px: float | None
    recipe: str
    source: str
    software: str
    simulated: bool


@dataclass(frozen=True)
class Rule:
    weights: np.ndarray
    offsets: np.ndarray
    centre: np.ndarray
    whitening: np.ndarray
    reach: float

    def chances(self, features: np.ndarray) -> np.ndarray:
        return probabilities(features.reshape(len(features), -1) @ self.weights + self.offsets)

    def distances(self, features: np.ndarray) -> np.ndarray:
        return np.linalg.norm((features.reshape(len(features), -1) - self.centre) @ self.whitening, axis=1)

    def is_confident(self, features: np.ndarray) -> np.ndarray:
        """Never for a seed that is unlike any learned, as after a change of exposure."""
        return (self.chances(features).max(axis=1) >= CONFIDENT) & (self.distances(features) <= self.reach)


@dataclass(frozen=True)
class GradeModel:
    card: GradeCard
    rule: Rule

    def to_bytes(self) -> bytes:
        return archive.pack(_KIND, _FORMAT, {"card": asdict(self.card), "rule": vars(self.rule)})

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> Self:
        with archive.unpacking(data, name, _KIND, _FORMAT) as parts:
            model = cls(GradeCard(**parts["card"]), Rule(**parts["rule"]))
            if model.rule.weights.shape != (len(model.rule.centre), len(model.card.labels)):
                raise ValueError(Message("its parts do not fit together"))
            return model


def learn(
    features: np.ndarray,
    labels: Sequence[str],
    groups: Sequence[str],
    progress: Callable[[float], None],
    **origin: object,
) -> GradeModel:
    """``groups`` names what is held out together. ``origin`` gives the card's last five fields."""
    names, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    if not 2 <= len(names) <= MOST_GRADES or (counts >= LEAST_OF_A_GRADE).sum() < 2:
        raise CalibrationError(
            Message(
                "Learning needs 2 to {most_grades} grades, two of them on {least_of_a_grade} seeds or more. Add "
                "graded seeds.",
                most_grades=MOST_GRADES,
                least_of_a_grade=LEAST_OF_A_GRADE,
            )
        )
    units = np.unique(groups, return_inverse=True)[1]
    chances = np.zeros((len(codes), len(names)))
    sure = np.zeros(len(codes), bool)
    for done, held in enumerate(folds := _folds(units, codes)):
        progress(done / (len(folds) + 1))
        rule = _fit(features[~held], codes[~held], units[~held], len(names))
        chances[held] = rule.chances(features[held])
        sure[held] = rule.is_confident(features[held])
    right = chances.argmax(axis=1) == codes
    error = float(1 - right[sure].mean()) if sure.any() else None
    card = GradeCard(names.tolist(), len(codes), float(right.mean()), float(sure.mean()), error, **origin)  # type: ignore[arg-type]
    return GradeModel(card, _fit(features, codes, units, len(names)))


def _folds(units: np.ndarray, codes: np.ndarray) -> list[np.ndarray]:
    """Whole units where there are three or more, and else single seeds."""
    kinds, order = np.unique(units, return_inverse=True)
    order = order if len(kinds) >= 3 else np.argsort(np.argsort(codes, kind="stable"))
    return [order % _FOLDS == fold for fold in np.unique(order % _FOLDS)]


def _covariance(deviations: np.ndarray) -> np.ndarray:
    from sklearn.covariance import ledoit_wolf

    scale = deviations.std(axis=0) + 1e-4
    shrunk = ledoit_wolf(deviations / scale, assume_centered=True)[0] + 1e-3 * np.eye(len(scale))
    return scale * shrunk * scale[:, np.newaxis]


def _lda(x: np.ndarray, codes: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """A grade that no seed has gets the mean of all, and next to no share."""
    members = np.eye(classes)[codes] + 1e-9
    means = members.T @ x / members.sum(axis=0)[:, np.newaxis]
    weights = np.linalg.solve(_covariance(x - means[codes]), means.T)
    return weights, np.log(members.mean(axis=0)) - (means * weights.T).sum(axis=1) / 2


def _tempered(scores: np.ndarray, codes: np.ndarray) -> tuple[float, float]:
    """The least log loss, and the factor that gives it. Softened, so that no mistakes cannot mean certainty."""
    truth = (np.eye(scores.shape[1])[codes] * len(codes) + 1 / scores.shape[1]) / (len(codes) + 1)
    return min(
        (float(-(truth * np.log(probabilities(by * scores) + 1e-300)).sum()), by)
        for by in np.geomspace(0.003, 2, 40).tolist()
    )


def _fit(features: np.ndarray, codes: np.ndarray, units: np.ndarray, classes: int) -> Rule:
    sizes = range(features.shape[1])
    scores = np.zeros((len(sizes), len(codes), classes))
    for held in _folds(units, codes):
        for size in sizes:
            own, offset = _lda(features[~held, size], codes[~held], classes)
            scores[size, held] = features[held, size] @ own + offset
    best = sorted(sizes, key=lambda size: _tempered(scores[size], codes))[:_AVERAGED]
    factor = _tempered(scores[best].mean(axis=0), codes)[1] / len(best)
    weights = np.zeros((*features.shape[1:], classes))
    offsets = np.zeros(classes)
    for size in best:
        weights[size], offset = _lda(features[:, size], codes, classes)
        offsets += offset
    flat = features.reshape(len(codes), -1)
    whitening = np.linalg.inv(np.linalg.cholesky(_covariance(flat - flat.mean(axis=0)))).T
    reach = _STRANGE * np.quantile(np.linalg.norm((flat - flat.mean(axis=0)) @ whitening, axis=1), 0.99)
    return Rule(
        factor * weights.reshape(-1, classes),
        factor * offsets,
        flat.mean(axis=0),
        whitening.astype(np.float32),
        float(reach),
    )
