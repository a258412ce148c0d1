"""The forecasts that the X-ray bench's result page shows."""

from station.core.lab import Lab
from station.core.reports.model import Block
from station.germination.report import forecast
from station.germination.workflow import forecasting


def of_lot(lab: Lab, code: str) -> list[Block]:
    stored = forecasting.of_lot(lab, code)
    return [forecast.conclusion(stored)] if stored else []


def track_record(lab: Lab, code: str) -> list[Block]:
    """The lot's forecast, and how the species' earlier ones turned out."""
    return [*of_lot(lab, code), *forecast.track_record(forecasting.track_record(lab, code))]
