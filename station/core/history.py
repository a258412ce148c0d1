"""Summing up routine work for a history."""

from collections import defaultdict
from collections.abc import Iterable

from station.core.records.lots import Event
from station.core.text import plural


def daily(action: str, work: Iterable[tuple[str, str, int]], noun: str = "seed") -> list[Event]:
    """From who, when and how many: one event for each person and day."""
    days: dict[tuple[str, str], list[tuple[str, int]]] = defaultdict(list)
    for who, when, count in work:
        days[who, when[:10]].append((when, count))
    return [Event(done[-1][0], who, action, plural(sum(n for _, n in done), noun)) for (who, _), done in days.items()]
