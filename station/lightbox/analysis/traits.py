"""The few of a seed's features that have plain names, by which a report says in what a lot differs."""

from dataclasses import dataclass

from station.core.language import phrase

SIZE = phrase("size")
SHAPE = phrase("shape")
COLOUR = phrase("colour")
TEXTURE = phrase("texture")

SIZE_COLUMNS = [0, 1, 2]
"""The features that a nearer camera raises, all by the logarithm of its zoom."""


@dataclass(frozen=True)
class Trait:
    """A column of ``station.imaging.features.describe``."""

    name: str
    aspect: str
    column: int
    is_logarithm: bool


TRAITS = (
    Trait(phrase("length"), SIZE, 1, is_logarithm=True),
    Trait(phrase("width"), SIZE, 2, is_logarithm=True),
    Trait(phrase("length over width"), SHAPE, 3, is_logarithm=True),
    Trait(phrase("departure from an oval"), SHAPE, 7, is_logarithm=True),
    Trait(phrase("lightness, L*"), COLOUR, 52, is_logarithm=False),
    Trait(phrase("redness, a*"), COLOUR, 53, is_logarithm=False),
    Trait(phrase("yellowness, b*"), COLOUR, 54, is_logarithm=False),
    Trait(phrase("mottling"), TEXTURE, 85, is_logarithm=True),
)
TRAIT_COLUMNS = [trait.column for trait in TRAITS]
