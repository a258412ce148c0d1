"""Who did what: summing up routine work, and showing a history."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from station.core.language import plural, tr
from station.core.records.lots import Event
from station.core.reports.model import Cell, Table
from station.core.text import first_few


def _seeds(count: int) -> str:
    return plural(count, "seed", "seeds")


def daily(action: str, work: Iterable[tuple[str, str, int]], counted: Callable[[int], str] = _seeds) -> list[Event]:
    """Sum up work, given as who, when and how many, into one event for each person and day."""
    days: dict[tuple[str, str], list[tuple[str, int]]] = defaultdict(list)
    for who, when, count in work:
        days[who, _day_of(when)].append((when, count))
    events = []
    for (who, _), done in days.items():
        last_time, _ = done[-1]
        total = sum(count for _, count in done)
        events.append(Event(last_time, who, action, counted(total)))
    return events


def history_table(events: Sequence[Event]) -> Table:
    """The events in order. One person's run of the same action on one day is one row."""
    rows: list[list[Cell]] = []
    for (_, who, action, reason), run in groupby(events, _run_of):
        alike = list(run)
        details = first_few([event.detail for event in alike if event.detail], 40)
        why = tr("(reason: {reason})", reason=reason) if reason else ""
        rows.append([local_time(alike[-1].recorded_at), who, tr(action), f"{details} {why}".strip()])
    return Table(tr("History"), [tr("When"), tr("Who"), tr("What"), tr("Details")], rows)


def _run_of(event: Event) -> tuple[str, str, str, str]:
    return _day_of(event.recorded_at), event.recorded_by, event.action, event.reason


def _day_of(stamp: str) -> str:
    return stamp[: len("YYYY-MM-DD")]


def local_time(stamp: str) -> str:
    """A record's time, to the minute, on the clock of the PC that recorded it."""
    return stamp[: len("YYYY-MM-DDThh:mm")].replace("T", " ")
