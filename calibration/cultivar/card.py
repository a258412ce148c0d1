"""What is said of a model. The records keep a copy, so that a report needs none of its arrays."""

from dataclasses import dataclass, replace
from typing import Any, Self


@dataclass(frozen=True)
class CrossValidation:
    accuracy: float
    """How often the nearest cultivar is the right one, with each cultivar counting alike."""
    effective_seeds: float
    """As many independent seeds would tell the accuracy as well."""
    confusion: list[list[float]]
    """Seeds of each cultivar by what they were read as, with unknown last: the mean of the repeats."""
    information: float
    """The share of an independent seed's evidence that each seed of ``confusion`` carries."""
    left_out_caught: list[float]
    """The share of each cultivar that is called unknown when it is left out of training."""


@dataclass(frozen=True)
class ModelCard:
    cultivars: list[str]
    seeds: list[int]
    method: str
    description: str
    assessment: CrossValidation
    held_out: str
    """What was held out together in the assessment: seeds, days, lots, or lots and days."""
    not_held_out: list[str]
    """The cultivars that have references from only one of those."""
    references: str
    trained_at: str
    software: str
    feature_recipe: str
    ellipse: list[float]
    simulated: bool

    @classmethod
    def of(cls, values: dict[str, Any]) -> Self:
        return replace(cls(**values), assessment=CrossValidation(**values["assessment"]))
