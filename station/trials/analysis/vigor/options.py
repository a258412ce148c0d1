"""What can be chosen for an analysis. The commands read this at start-up, so it imports nothing heavy."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum


class VigorMethod(StrEnum):
    """The model: linear, linear after Box-Cox, or the threshold model by maximum likelihood or by MCMC."""

    LMM = "lmm"
    BOXCOX = "boxcox"
    GLMM = "glmm"
    BAYES = "bayes"

    @property
    def is_linear(self) -> bool:
        return self in (VigorMethod.LMM, VigorMethod.BOXCOX)


class Prior(StrEnum):
    """The Bayesian threshold model's prior: half-normal on each SD, or inverse-gamma on each variance."""

    HALF_NORMAL = "half-normal"
    INVERSE_GAMMA = "inverse-gamma"


@dataclass(frozen=True)
class VigorOptions:
    """The choices for one analysis of a trial. What is None follows from the trial."""

    method: VigorMethod | None = None
    trait: str | None = None
    graders: Sequence[str] | None = None
    terms: Sequence[str] | None = None
    prior: Prior = Prior.HALF_NORMAL
    higher_is_better: bool | None = None
    top_share: float = 0.05
    seed: int = 1
