"""The tray counts that are kept with a lot."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from station.core.records.repository import Repository
from station.lightbox.records import schema


@dataclass(frozen=True)
class TrayCount:
    """One counted tray of a lot's seeds."""

    id: int
    name: str
    sha256: str
    tray_print: list[list[float]]
    seeds: int
    unidentified: int
    """Objects beside the seeds."""
    sizes_px: list[list[float]]
    """The length, width and area of each seed that the frame does not cut."""
    mm_per_pixel: float | None
    simulated: bool
    recorded_at: str
    recorded_by: str


class TrayRecords(Repository):
    """The table of tray counts."""

    def add(self, lot_id: int, **values: Any) -> int:
        return self._add(schema.tray_counts, lot_id=lot_id, **values)

    def withdraw(self, count_id: int) -> None:
        self._change(schema.tray_counts, count_id, withdrawn=True)

    def counts(self, lot_id: int) -> list[TrayCount]:
        """Those not withdrawn, oldest first."""
        query = select(schema.tray_counts).filter_by(lot_id=lot_id, withdrawn=False)
        return self._load(TrayCount, query.order_by(schema.tray_counts.c.id))
