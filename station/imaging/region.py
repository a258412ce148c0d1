"""The rectangle of an image in which seeds are looked for."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from station.core.errors import InputError
from station.core.language import tr

_SMALLEST_SIDE = 16


@dataclass(frozen=True)
class Region:
    """A rectangle, in whole pixels from the image's top left corner."""

    left: int
    top: int
    width: int
    height: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """From ``X,Y,WIDTH,HEIGHT``."""
        parts = [part.strip() for part in text.split(",")]
        if len(parts) != 4 or not all(re.fullmatch(r"[0-9]{1,6}", part) for part in parts):
            raise InputError(
                tr("{text!r} is not a region. Give X,Y,WIDTH,HEIGHT in whole pixels, such as 0,480,790,650.", text=text)
            )
        return cls(*map(int, parts))

    def __str__(self) -> str:
        return f"{self.left},{self.top},{self.width},{self.height}"

    def crop(self, image: np.ndarray) -> np.ndarray:
        """The part of the image that it covers. It may run past the right and the lower edge."""
        part = image[self.top : self.top + self.height, self.left : self.left + self.width]
        if min(part.shape[:2]) < _SMALLEST_SIDE:
            raise InputError(
                tr(
                    "The region {region} covers too little of the image of {width} × {height} pixels. Choose another.",
                    region=str(self),
                    width=image.shape[1],
                    height=image.shape[0],
                )
            )
        return part

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x < self.left + self.width and self.top <= y < self.top + self.height
