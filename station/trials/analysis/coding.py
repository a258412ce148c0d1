"""Names as numbers."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

import numpy as np

Name = TypeVar("Name", bound=Hashable)


def coded(names: Iterable[Name]) -> tuple[list[Name], np.ndarray]:
    """The distinct names in order of first appearance, and for each of ``names`` its index among those."""
    places: dict[Name, int] = {}
    codes = np.array([places.setdefault(name, len(places)) for name in names], int)
    return list(places), codes
