"""The lab's way of reading tables."""

from pathlib import Path

from station.core import settings
from station.core.tables.account import Reader


def reader_for(folder: Path) -> Reader:
    """A reader with the code page of the PC whose data folder this is, and what its lab has said of columns."""
    own = settings.load(folder)
    return Reader(own.tables.code_page, settings.headings(folder, own))
