"""The lab's way of reading tables."""

from station.core.settings import StationSettings
from station.core.tables.account import Reader


def reader_for(settings: StationSettings) -> Reader:
    return Reader(settings.tables.code_page, settings.tables.headings)
