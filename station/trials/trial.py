"""A field trial, as its tables, its records and its analyses all know it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from station.core.errors import InputError
from station.core.language import tr
from station.core.numbers import parse_number
from station.core.text import fold, name_key, required

RATING = "rating"
BIOMASS = "biomass"
YIELD = "yield"
MOST_CATEGORIES = 101


class Plot(NamedTuple):
    genotype: str
    label: str = ""
    block: str = ""
    environment: str = ""
    location: str = ""

    @property
    def blind(self) -> str:
        """Without its genotype, unless nothing else tells it apart."""
        return str(self._replace(genotype="") if self.label else self)

    def __str__(self) -> str:
        parts = (
            self.label and tr("plot {label}", label=self.label),
            self.genotype,
            self.block and tr("block {block}", block=self.block),
            self.environment,
        )
        return ", ".join(filter(None, parts))


class Observation(NamedTuple):
    plot: Plot
    trait: str
    grader: str
    plant: str
    """Tells apart several values that one grader gives one plot."""
    value: float


@dataclass(frozen=True)
class RatingScale:
    """Ordered categories. Words count 1, 2, 3 and so on."""

    labels: tuple[str, ...]
    values: tuple[float, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        if span := re.fullmatch(r"\s*(-?\d{1,3})\s*(?:-|–|\.\.|to)\s*(-?\d{1,3})\s*", text):
            labels = list(map(str, range(int(span[1]), int(span[2]) + 1)))
        else:
            labels = [required(part, "category") for part in text.split(";" if ";" in text else ",") if part.strip()]
        numbers = [measurement(label) for label in labels]
        values = [float(n) for n in range(1, len(labels) + 1)] if None in numbers else [n or 0.0 for n in numbers]
        if not 2 <= len(labels) <= MOST_CATEGORIES or values != sorted(set(values)) or len(set(labels)) < len(labels):
            raise InputError(
                tr(
                    "{text!r} is no scale. Give 2 to {most_categories} categories in rising order, such as 1-5, or "
                    "0,1,3,5, or poor,fair,good.",
                    text=text,
                    most_categories=MOST_CATEGORIES,
                )
            )
        return cls(tuple(labels), tuple(values))

    def value_of(self, text: str) -> float | None:
        """A scale of words also takes their numbers."""
        if (number := measurement(text)) is not None:
            return number if number in self.values else None
        pairs = list(zip(self.labels, self.values, strict=True))
        exact = [value for label, value in pairs if label == text.strip()]
        loose = [value for label, value in pairs if measurement(label) is None and fold(label) == fold(text) != ""]
        return next(iter(exact or (loose if len(loose) == 1 else [])), None)

    def label_of(self, value: float) -> str:
        return self.labels[self.values.index(value)] if value in self.values else f"{value:g}"

    def __str__(self) -> str:
        first = int(self.values[0])
        last = int(self.values[-1])
        is_run = self.labels == tuple(map(str, range(first, min(last, first + MOST_CATEGORIES) + 1)))
        return f"{first}-{last}" if is_run else ("; " if "," in "".join(self.labels) else ", ").join(self.labels)


def measurement(text: str) -> float | None:
    """A typed number. A space within it is a slip, and no thousands separator."""
    return None if " " in text.strip() else parse_number(text.strip())


@dataclass(frozen=True)
class Trial:
    name: str
    plots: list[Plot]
    observations: list[Observation]
    checks: frozenset[str] = frozenset()
    scale: RatingScale | None = None
    higher_is_better: bool = True
    """Of ratings. More biomass or yield is always better."""
    simulated: bool = False
    sources: list[str] = field(default_factory=list)

    def of(self, trait: str) -> list[Observation]:
        return [observation for observation in self.observations if observation.trait == trait]


def known_genotypes(names: Iterable[str], plots: Iterable[Plot]) -> frozenset[str]:
    """As the trial spells them."""
    genotypes = {plot.genotype for plot in plots}
    spellings = {name_key(name): name for name in genotypes}
    found = {name: name if name in genotypes else spellings.get(name_key(name)) for name in names if name.strip()}
    if absent := [name for name, own in found.items() if own is None]:
        raise InputError(tr("The trial has no genotype {absent!r}. Check its spelling.", absent=absent[0]))
    return frozenset(filter(None, found.values()))
