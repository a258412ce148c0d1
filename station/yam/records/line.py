"""The yam line's records. A yam's state is the last of its events that gives one."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from sqlalchemy import func, select

from station.core.records.repository import Repository
from station.yam.records import schema


class EventKind(StrEnum):
    REFUSED = "refused"
    UNKNOWN = "outcome unknown"
    """A yam's state from before its first move, so that a crash needs no further record."""
    CUT = "cut"
    SET_ASIDE = "set aside"
    CHECKED = "found cut as planned"
    INTENT = "intent"
    STROKE = "stroke"
    FAULT = "fault"
    WEIGHED = "weighed"


_AT = " at "
STATES = (EventKind.REFUSED, EventKind.UNKNOWN, EventKind.CUT, EventKind.SET_ASIDE, EventKind.CHECKED)


@dataclass(frozen=True)
class StoredYam:
    id: int
    name: str
    measured: dict[str, Any]
    plan: dict[str, Any]
    run: dict[str, Any]
    """The model, targets, machine settings and software under which it was cut."""
    recorded_at: str
    recorded_by: str


@dataclass(frozen=True)
class YamEvent:
    id: int
    yam_id: int | None
    kind: str
    number: int | None
    """Of the cut or piece, from 1."""
    value: float | None
    detail: str
    recorded_at: str


@dataclass(frozen=True)
class GaugeCheck:
    pins: list[list[float]]
    recorded_at: str


@dataclass(frozen=True)
class TrainingYam:
    """With its latest measurements."""

    id: int
    yam: dict[str, Any]
    simulated: bool


@dataclass(frozen=True)
class TrainingCorrection:
    training_yam_id: int
    before: dict[str, Any]
    after: dict[str, Any] | None
    """None for a yam that was withdrawn."""
    reason: str
    recorded_at: str
    recorded_by: str


def at_bench(gauge: str, bench: str) -> str:
    """The name under which a gauge's checks are kept. Only a lab on a server has benches."""
    return f"{gauge}{_AT}{bench}" if bench else gauge


class LineRecords(Repository):
    def add_yam(self, lot_id: int, **values: Any) -> int:
        return self._add(schema.yams, lot_id=lot_id, **values)

    def add_event(
        self,
        lot_id: int,
        yam_id: int | None,
        kind: EventKind,
        number: int | None = None,
        value: float | None = None,
        detail: str = "",
    ) -> None:
        self._add(schema.yam_events, lot_id=lot_id, yam_id=yam_id, kind=kind, number=number, value=value, detail=detail)

    def yams(self, lot_id: int, first: int = 0, **where: Any) -> list[StoredYam]:
        query = select(schema.yams).filter_by(lot_id=lot_id, **where).where(schema.yams.c.id >= first)
        return self._load(StoredYam, query.order_by(schema.yams.c.id))

    def count_yams(self, lot_id: int) -> int:
        return self._connection.scalar(select(func.count()).where(schema.yams.c.lot_id == lot_id)) or 0

    def events(self, lot_id: int, after: int = 0) -> list[YamEvent]:
        events = schema.yam_events
        query = select(events).where(events.c.lot_id == lot_id, events.c.id > after)
        return self._load(YamEvent, query.order_by(events.c.id))

    def has_events(self, lot_id: int) -> bool:
        """Whether the lot has had a yam or a fault."""
        events = schema.yam_events
        return self._connection.scalar(select(events.c.id).where(events.c.lot_id == lot_id).limit(1)) is not None

    def last_state(self, lot_id: int) -> YamEvent | None:
        """No yam starts while another's outcome is unknown, so only the last can be."""
        events = schema.yam_events
        query = select(events).where(events.c.lot_id == lot_id, events.c.kind.in_(STATES))
        return next(iter(self._load(YamEvent, query.order_by(events.c.id.desc()).limit(1))), None)

    def add_check(self, gauge: str, pins: list[list[float]]) -> None:
        self._add(schema.gauge_checks, gauge=gauge, pins=pins)

    def last_check(self, gauge: str) -> GaugeCheck | None:
        query = select(schema.gauge_checks).filter_by(gauge=gauge).order_by(schema.gauge_checks.c.id.desc()).limit(1)
        return next(iter(self._load(GaugeCheck, query)), None)

    def move_checks(self, bench: str, new_bench: str) -> None:
        """On restoring: the checks of the PC that made the backup become those of the PC that takes it."""
        for row in self._connection.execute(select(schema.gauge_checks)).all():
            gauge, _, its_bench = row.gauge.partition(_AT)
            if its_bench == bench:
                self._change(schema.gauge_checks, row.id, gauge=at_bench(gauge, new_bench))

    def add_training(self, collection: str, yams: list[dict[str, Any]], *, simulated: bool) -> None:
        self._add_all(
            schema.training_yams, ({"collection": collection, "yam": yam, "simulated": simulated} for yam in yams)
        )

    def correct_training(self, stored: TrainingYam, after: dict[str, Any] | None, reason: str) -> None:
        self._add(schema.training_corrections, training_yam_id=stored.id, before=stored.yam, after=after, reason=reason)
        if after is None:
            self._change(schema.training_yams, stored.id, withdrawn=True)

    def training(self, collection: str) -> list[TrainingYam]:
        query = select(schema.training_yams).filter_by(collection=collection, withdrawn=False)
        stored = self._load(TrainingYam, query.order_by(schema.training_yams.c.id))
        latest = {correction.training_yam_id: correction.after for correction in self.training_corrections(collection)}
        return [replace(each, yam=latest.get(each.id) or each.yam) for each in stored]

    def training_corrections(self, collection: str) -> list[TrainingCorrection]:
        corrections = schema.training_corrections
        query = select(corrections).join(schema.training_yams).where(schema.training_yams.c.collection == collection)
        return self._load(TrainingCorrection, query.order_by(corrections.c.id))

    def collections(self) -> list[str]:
        column = schema.training_yams.c.collection
        return list(self._connection.scalars(select(column).distinct().order_by(column)))

    def add_model(self, name: str, sha256: str) -> None:
        self._add(schema.shape_models, name=name, sha256=sha256)

    def models(self) -> dict[str, str]:
        """The SHA-256 of each by its name, newest first."""
        table = schema.shape_models
        return {row.name: row.sha256 for row in self._connection.execute(select(table).order_by(table.c.id.desc()))}
