"""The forecasts of germination that were made from X-ray grades."""

from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import func, select

from station.core.records.repository import Repository
from station.core.records.schema import lots
from station.core.statistics.estimate import Estimate
from station.germination.records import schema


@dataclass(frozen=True)
class ForecastFigures:
    """The figures of a forecast, as they are stored in JSON."""

    germination: Estimate
    """The share of normal seedlings, from 0 to 1."""
    minimum_percent: int | None
    chance_of_minimum: float | None
    """None where the species has no minimum."""


@dataclass(frozen=True)
class StoredForecast:
    """A lot's forecast, with the codes of the earlier lots that it was made from."""

    code: str
    earlier_lots: list[str]
    forecast: ForecastFigures | None
    """None where there were too few earlier lots."""
    software: str
    recorded_at: str


class ForecastRecords(Repository):
    """The forecasts. A lot's last one is in force."""

    def add_forecast(
        self, lot_id: int, species_key: str, *, earlier_lots: list[str], forecast: ForecastFigures | None, software: str
    ) -> None:
        self._add(
            schema.forecasts,
            lot_id=lot_id,
            species_key=species_key,
            earlier_lots=earlier_lots,
            forecast=asdict(forecast) if forecast else None,
            software=software,
        )

    def forecasts(self, limit: int = 1, **where: int | str) -> list[StoredForecast]:
        """The last forecast of each lot, newest first, for a ``lot_id`` or a ``species_key``."""
        table = schema.forecasts
        latest = select(func.max(table.c.id)).filter_by(**where).group_by(table.c.lot_id).correlate(None)
        query = select(table, lots.c.code).join(lots).where(table.c.id.in_(latest))
        rows = self._connection.execute(query.order_by(table.c.id.desc()).limit(limit))
        return [
            StoredForecast(
                code=row.code,
                earlier_lots=row.earlier_lots,
                forecast=_read_figures(row.forecast) if row.forecast else None,
                software=row.software,
                recorded_at=row.recorded_at,
            )
            for row in rows
        ]


def _read_figures(stored: dict[str, Any]) -> ForecastFigures:
    return ForecastFigures(
        germination=Estimate(**stored["germination"]),
        minimum_percent=stored["minimum_percent"],
        chance_of_minimum=stored["chance_of_minimum"],
    )
