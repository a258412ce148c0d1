"""What can be chosen for an analysis. The commands read this at start-up, so it imports nothing heavy."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum


class VigorMethod(StrEnum):
    LMM = "lmm"
    BOXCOX = "boxcox"
    GLMM = "glmm"
    BAYES = "bayes"

    @property
    def is_linear(self) -> bool:
        return self in (VigorMethod.LMM, VigorMethod.BOXCOX)


class Prior(StrEnum):
    HALF_NORMAL = "half-normal"
    INVERSE_GAMMA = "inverse-gamma"


@dataclass(frozen=True)
class VigorOptions:
    """What is None follows from the trial."""

    method: VigorMethod | None = None
    trait: str | None = None
    graders: Sequence[str] | None = None
    terms: Sequence[str] | None = None
    prior: Prior = Prior.HALF_NORMAL
    higher_is_better: bool | None = None
    top_share: float = 0.05
    seed: int = 1
