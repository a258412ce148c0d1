"""A cultivar model's description. The records keep a copy, so that a report needs none of its arrays."""

from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class CrossValidation:
    """How well a model reads reference seeds that it was not trained on."""

    accuracy: float
    """How often the nearest cultivar is the right one, with each cultivar counting alike."""
    effective_seeds: float
    """The effective sample size: as many independent seeds would tell the accuracy as well."""
    confusion: list[list[float]]
    """Seeds of each cultivar by what they were read as, with unknown last: the mean of the repeats."""
    information: float
    """The share of an independent seed's evidence that each seed of ``confusion`` carries."""
    left_out_caught: list[float]
    """The share of each cultivar that is called unknown when it is left out of training."""


@dataclass(frozen=True)
class ModelCard:
    """What a cultivar model knows, how it was trained, and how good it is."""

    cultivars: list[str]
    seeds: list[int]
    """How many references each cultivar had."""
    method: str
    description: str
    assessment: CrossValidation
    held_out: str
    """What was held out together in the assessment: seeds, days, lots, or lots and days."""
    not_held_out: list[str]
    """The cultivars that have references from only one of those."""
    references: str
    """The name of their folder or set."""
    trained_at: str
    software: str
    feature_recipe: str
    ellipse: list[float]
    simulated: bool

    @classmethod
    def of(cls, values: dict[str, Any]) -> Self:
        """Rebuild a card from its stored JSON."""
        assessment = CrossValidation(**values["assessment"])
        return cls(**{**values, "assessment": assessment})
