"""The totals on the operator's screen. They are carried forward, so a yam costs no more late in a lot than early."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from station.core.lab import Lab
from station.yam.records.line import STATES, EventKind, LineRecords, StoredYam, YamEvent
from station.yam.workflow import tally

_BREAK_SECONDS = 300


@dataclass(frozen=True)
class Pace:
    """From one finished yam to the next, leaving breaks out."""

    gaps: int = 0
    seconds: float = 0
    last: datetime | None = None

    @property
    def per_hour(self) -> float:
        return 3600 * self.gaps / self.seconds if self.gaps else 0

    def after(self, finished: datetime) -> "Pace":
        if self.last and 0 < (gap := (finished - self.last).total_seconds()) < _BREAK_SECONDS:
            return Pace(self.gaps + 1, self.seconds + gap, finished)
        return replace(self, last=finished)


@dataclass(frozen=True)
class Totals:
    read_to: int = 0
    """The id of the last event that is counted."""
    cut: int = 0
    pieces: int = 0
    not_cut: frozenset[str] = frozenset()
    """By name, since a refused yam may be measured anew."""
    unknown: str | None = None
    """The name of the yam whose outcome is."""
    pace: Pace = Pace()
    run: dict[str, Any] = field(default_factory=dict)
    """The latest yam's."""
    drifted: bool = False


def brought_up_to_date(lab: Lab, code: str, before: Totals) -> Totals:
    with lab.viewing(code) as (records, lot):
        if not (events := LineRecords(records).events(lot.id, after=before.read_to)):
            return before
        now = replace(before, read_to=events[-1].id)
        if states := [(event.yam_id, event) for event in events if event.yam_id and event.kind in STATES]:
            yams = {yam.id: yam for yam in LineRecords(records).yams(lot.id, first=min(yam_id for yam_id, _ in states))}
            for yam_id, event in states:
                now = _counting(now, yams[yam_id], event)
        other_model = now.run.get("model_sha256") != before.run.get("model_sha256")
        if other_model or any(event.kind == EventKind.WEIGHED for event in events):
            chart = tally.of(records, lot).chart
            now = replace(now, drifted=chart is not None and chart.drifted)
    return now


def _counting(before: Totals, yam: StoredYam, event: YamEvent) -> Totals:
    now = replace(before, run=yam.run, unknown=None, not_cut=before.not_cut - {yam.name})
    if event.kind == EventKind.UNKNOWN:
        return replace(now, unknown=yam.name)
    if event.kind in (EventKind.REFUSED, EventKind.SET_ASIDE):
        return replace(now, not_cut=now.not_cut | {yam.name})
    pace = now.pace.after(datetime.fromisoformat(event.recorded_at)) if event.kind == EventKind.CUT else now.pace
    return replace(now, cut=now.cut + 1, pieces=now.pieces + len(yam.plan["pieces_g"]), pace=pace)
