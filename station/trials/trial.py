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
    """A piece of the field that is sown with one genotype. What the table did not give is empty."""

    genotype: str
    label: str = ""
    block: str = ""
    environment: str = ""
    location: str = ""

    @property
    def blind(self) -> str:
        """The plot's name without its genotype, unless nothing else tells it apart."""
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
    """One value of one trait on a plot."""

    plot: Plot
    trait: str
    grader: str
    plant: str
    """Tells apart several values that one grader gives one plot."""
    value: float


@dataclass(frozen=True)
class RatingScale:
    """The ordered categories that a rating can take. Words count 1, 2, 3 and so on."""

    labels: tuple[str, ...]
    values: tuple[float, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a range such as ``1-5``, or a list of numbers or words."""
        if span := re.fullmatch(r"\s*(-?\d{1,3})\s*(?:-|–|\.\.|to)\s*(-?\d{1,3})\s*", text):
            labels = [str(number) for number in range(int(span[1]), int(span[2]) + 1)]
        else:
            separator = ";" if ";" in text else ","
            labels = [required(part, "category") for part in text.split(separator) if part.strip()]
        numbers = [measurement(label) for label in labels]
        if None in numbers:
            values = [float(place) for place in range(1, len(labels) + 1)]
        else:
            values = [number or 0.0 for number in numbers]
        is_rising = values == sorted(set(values))
        has_repeats = len(set(labels)) < len(labels)
        if not 2 <= len(labels) <= MOST_CATEGORIES or not is_rising or has_repeats:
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
        """The value of a typed rating, or None if it is not on the scale. A scale of words also takes their numbers."""
        if (number := measurement(text)) is not None:
            return number if number in self.values else None
        value_by_label = dict(zip(self.labels, self.values, strict=True))
        if text.strip() in value_by_label:
            return value_by_label[text.strip()]
        words = [label for label in self.labels if measurement(label) is None]
        alike = [word for word in words if fold(word) == fold(text) != ""]
        return value_by_label[alike[0]] if len(alike) == 1 else None

    def label_of(self, value: float) -> str:
        return self.labels[self.values.index(value)] if value in self.values else f"{value:g}"

    def __str__(self) -> str:
        first = int(self.values[0])
        last = int(self.values[-1])
        run = range(first, min(last, first + MOST_CATEGORIES) + 1)
        if self.labels == tuple(map(str, run)):
            return f"{first}-{last}"
        separator = "; " if any("," in label for label in self.labels) else ", "
        return separator.join(self.labels)


def measurement(text: str) -> float | None:
    """The number that was typed, or None. A space within it is a slip, and no thousands separator."""
    return None if " " in text.strip() else parse_number(text.strip())


@dataclass(frozen=True)
class Trial:
    """A field trial: its plots, what was observed on them, and how that is to be read."""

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
    """These genotypes' names as the trial spells them. Refuses one that it does not have."""
    genotypes = {plot.genotype for plot in plots}
    spellings = {name_key(name): name for name in genotypes}
    found = set()
    for name in names:
        if not name.strip():
            continue
        spelled = name if name in genotypes else spellings.get(name_key(name))
        if spelled is None:
            raise InputError(tr("The trial has no genotype {absent!r}. Check its spelling.", absent=name))
        if spelled:
            found.add(spelled)
    return frozenset(found)
