"""Calibrations, captures and cultivar models. Their arrays and pictures are in the file store."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import select, update

from station.core.records.repository import Repository
from station.core.text import name_key
from station.lightbox.records import schema


@dataclass(frozen=True)
class StoredCalibration:
    camera: str
    sha256: str
    recorded_at: str
    recorded_by: str


@dataclass(frozen=True)
class StoredCapture:
    """Of a lot's seeds, or of reference seeds in a collection."""

    id: int
    collection: str | None
    cultivar: str
    origin: str
    """The lot that reference seeds came from."""
    name: str
    taken_on: str
    sha256: str
    histograms_sha256: str
    ellipse: list[float]
    calibration_sha256: str | None
    gains: list[float]
    device: dict[str, Any]
    seeds: int
    simulated: bool
    recorded_at: str
    recorded_by: str


@dataclass(frozen=True)
class StoredModel:
    id: int
    name: str
    sha256: str
    card: dict[str, Any]


@dataclass(frozen=True)
class Withdrawal:
    """Of a reference capture."""

    capture_id: int
    reason: str
    recorded_at: str
    recorded_by: str


class LightboxRecords(Repository):
    def add_calibration(self, camera: str, sha256: str, bench: str) -> None:
        self._add(schema.calibrations, camera=camera, sha256=sha256, bench=bench)

    def calibrations(self, bench: str) -> dict[str, StoredCalibration]:
        """The one in force for each of that PC's cameras. Those of release 0.1.0 name no PC, and serve any."""
        table = schema.calibrations
        query = select(table).where(table.c.bench.is_(None) | (table.c.bench == bench)).order_by(table.c.id)
        rows = self._load(StoredCalibration, query)
        return {row.camera: row for row in rows}

    def move_calibrations(self, bench: str, to_bench: str) -> None:
        """For a PC that takes another's place."""
        table = schema.calibrations
        self._connection.execute(update(table).where(table.c.bench == bench).values(bench=to_bench))

    def add_capture(self, **values: Any) -> int:
        return self._add(schema.captures, **values)

    def withdraw_capture(self, capture_id: int) -> None:
        self._change(schema.captures, capture_id, withdrawn=True)

    def withdraw_reference(self, capture_id: int, reason: str) -> None:
        self.withdraw_capture(capture_id)
        self._add(schema.capture_withdrawals, capture_id=capture_id, reason=reason)

    def withdrawals(self, collection: str) -> list[Withdrawal]:
        table = schema.capture_withdrawals
        query = select(table).join(schema.captures).where(schema.captures.c.collection == collection)
        return self._load(Withdrawal, query.order_by(table.c.id))

    def captures(self, **where: Any) -> list[StoredCapture]:
        """Such as those of a ``lot_id`` or a ``collection``, oldest first."""
        query = select(schema.captures).filter_by(withdrawn=False, **where)
        return self._load(StoredCapture, query.order_by(schema.captures.c.id))

    def collections(self) -> list[str]:
        column = schema.captures.c.collection
        query = select(column).where(column.is_not(None), ~schema.captures.c.withdrawn)
        return list(self._connection.scalars(query.distinct().order_by(column)))

    def add_model(self, name: str, sha256: str, card: dict[str, Any]) -> StoredModel:
        row_id = self._add(schema.cultivar_models, name=name, name_key=name_key(name), sha256=sha256, card=card)
        return StoredModel(row_id, name, sha256, card)

    def models(self, **where: Any) -> list[StoredModel]:
        """Newest first."""
        query = select(schema.cultivar_models).filter_by(**where)
        return self._load(StoredModel, query.order_by(schema.cultivar_models.c.id.desc()))
