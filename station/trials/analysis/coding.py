"""Names as numbers."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

import numpy as np

Name = TypeVar("Name", bound=Hashable)


def coded(names: Iterable[Name]) -> tuple[list[Name], np.ndarray]:
    """The different names in the order of their first coming, and each one's place among those."""
    places: dict[Name, int] = {}
    codes = np.array([places.setdefault(name, len(places)) for name in names], int)
    return list(places), codes
