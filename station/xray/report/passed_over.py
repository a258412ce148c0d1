"""What the finder saw and did not count, in words."""

from collections import Counter
from collections.abc import Iterable

from station.core.language import tr


def passed_over(reasons: Iterable[str]) -> str:
    """How many objects there were for each reason."""
    return ", ".join(f"{tr(why)} × {count}" for why, count in Counter(reasons).most_common())
