"""The forecasts of germination that were made from X-ray grades."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import func, select

from station.core.records.repository import Repository
from station.core.records.schema import lots
from station.germination.records import schema


@dataclass(frozen=True)
class StoredForecast:
    """A lot's forecast, with the codes of the earlier lots that it was made from."""

    code: str
    earlier_lots: list[str]
    forecast: dict[str, Any] | None
    """None where there were too few earlier lots."""
    software: str
    recorded_at: str


class ForecastRecords(Repository):
    """The forecasts. A lot's last one is in force."""

    def add_forecast(self, lot_id: int, species_key: str, **values: Any) -> None:
        self._add(schema.forecasts, lot_id=lot_id, species_key=species_key, **values)

    def forecasts(self, limit: int = 1, **where: Any) -> list[StoredForecast]:
        """The last of each lot, newest first."""
        table = schema.forecasts
        latest = select(func.max(table.c.id)).filter_by(**where).group_by(table.c.lot_id).correlate(None)
        query = select(table, lots.c.code).join(lots).where(table.c.id.in_(latest))
        return self._load(StoredForecast, query.order_by(table.c.id.desc()).limit(limit))
