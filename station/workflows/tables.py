"""The lab's way of reading tables."""

from station.files.tables.account import Reader
from station.settings import StationSettings


def reader_for(settings: StationSettings) -> Reader:
    return Reader(settings.tables.code_page, settings.tables.headings)
