"""A cultivar model's description. The records keep a copy, so that a report needs none of its arrays."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

TYPICAL_PICTURES = 4
"""How many references of each cultivar a model keeps a picture of."""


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
class LookAlike:
    """What a model of the other cultivars makes of one that is left out, under one label. Both are indices."""

    cultivar: int
    label: int
    share: float
    """Of its seeds, that pass as the label."""
    distance: float
    """Of those seeds as a whole from the label's references."""


@dataclass(frozen=True)
class LotLimits:
    """What a lot as a whole is compared with. All its lists but ``look_alikes`` have an entry for each cultivar."""

    limit: float
    """How far a genuine lot's mean may lie from its references', in SDs of single seeds."""
    groups: int
    """How many lots or days of the references showed how much genuine lots vary."""
    reference_variances: list[float]
    """Of the references' mean."""
    scatter: list[float]
    """The SD of one seed's squared distance."""
    look_alikes: list[LookAlike]
    trait_means: list[list[float]] = field(default_factory=list)
    trait_sds: list[list[float]] = field(default_factory=list)


@dataclass(frozen=True)
class Suspect:
    """A reference seed that looks like another cultivar than the one that it is filed under."""

    name: str
    filed_as: str
    looks_like: str
    left_out: bool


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
    lot_limits: LotLimits | None = None
    """None for a model of a release that did not judge a lot as a whole. Such a one lacks the next two as well."""
    suspects: list[Suspect] = field(default_factory=list)
    merged: list[list[str]] = field(default_factory=list)
    """The pictures that were taken for frames of one seed by their likeness."""

    @classmethod
    def of(cls, values: dict[str, Any]) -> Self:
        """Rebuild a card from its stored JSON."""
        parts: dict[str, Any] = {"assessment": CrossValidation(**values["assessment"])}
        if limits := values.get("lot_limits"):
            look_alikes = [LookAlike(**each) for each in limits["look_alikes"]]
            parts["lot_limits"] = LotLimits(**{**limits, "look_alikes": look_alikes})
            parts["suspects"] = [Suspect(**each) for each in values["suspects"]]
        return cls(**{**values, **parts})

    def as_json(self) -> dict[str, Any]:
        """As it is stored. An earlier release's card gets no new fields, so that its model's file keeps its SHA-256."""
        values = asdict(self)
        if self.lot_limits is None:
            for name in ("lot_limits", "suspects", "merged"):
                del values[name]
        return values
