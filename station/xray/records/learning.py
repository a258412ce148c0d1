"""What the station has learned from the lab's own records: grade models and germination forecasts."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import func, select

from station.core.records import schema
from station.core.records.repository import Repository


@dataclass(frozen=True)
class StoredForecast:
    code: str
    earlier_lots: list[str]
    forecast: dict[str, Any] | None
    """None where there were too few earlier lots."""
    software: str
    recorded_at: str


class LearningRecords(Repository):
    def closed_lots(self) -> list[tuple[str, str]]:
        """The code and species of each, newest first."""
        lots = schema.lots
        query = select(lots.c.code, lots.c.species).where(lots.c.grading_closed).order_by(lots.c.id.desc())
        return [(code, species) for code, species in self._connection.execute(query)]

    def add_model(self, species_key: str, sha256: str) -> None:
        self._add(schema.grade_models, species_key=species_key, sha256=sha256)

    def model(self, species_key: str) -> str | None:
        table = schema.grade_models
        query = select(table.c.sha256).filter_by(species_key=species_key).order_by(table.c.id.desc()).limit(1)
        return self._connection.scalar(query)

    def add_forecast(self, lot_id: int, species_key: str, **values: Any) -> None:
        self._add(schema.forecasts, lot_id=lot_id, species_key=species_key, **values)

    def forecasts(self, limit: int = 1, **where: Any) -> list[StoredForecast]:
        """The last of each lot, newest first."""
        table = schema.forecasts
        latest = select(func.max(table.c.id)).filter_by(**where).group_by(table.c.lot_id).correlate(None)
        query = select(table, schema.lots.c.code).join(schema.lots).where(table.c.id.in_(latest))
        return self._load(StoredForecast, query.order_by(table.c.id.desc()).limit(limit))
