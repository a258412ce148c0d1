"""A lab's data folder, open for work."""

import getpass
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path

from station import settings
from station.errors import InputError
from station.records.database import Database, Transaction
from station.records.lots import Lot
from station.records.repository import Stamp
from station.records.store import FileStore, write_whole
from station.text import required

Progress = Callable[[float], None]
"""Told the share of a job that is done. It may raise to cancel the job, which then changes nothing."""


def unwatched(_share: float) -> None:
    """The progress of a job that nobody watches."""


class Lab:
    def __init__(self, folder: Path, operator: str | None = None, clock: Callable[[], datetime] = datetime.now) -> None:
        self.folder = folder
        self.operator = required(operator or _login_name(), "operator's name")
        self.clock = clock
        self.settings = settings.load(folder)
        for name in settings.FILES:
            if not (folder / name).exists():
                write_whole(folder / name, settings.default_text(name).encode())
        self.images = FileStore(folder / "images")
        self.reports = FileStore(folder / "reports")
        self.models = FileStore(folder / "models")
        self.database = Database(folder / "seedlab.sqlite")

    def close(self) -> None:
        self.database.close()

    def today(self) -> date:
        return self.clock().date()

    def stamp(self, by: str | None = None) -> Stamp:
        return Stamp(self.clock().astimezone().isoformat(timespec="milliseconds"), by or self.operator)

    @contextmanager
    def viewing(self, code: str) -> Iterator[tuple[Transaction, Lot]]:
        with self.database.reading() as records:
            yield records, find_lot(records, code)

    @contextmanager
    def changing(self, code: str, by: str | None = None) -> Iterator[tuple[Transaction, Lot]]:
        """One change to a lot. It is on disk when the block ends, and undone if the block raises."""
        with self.database.writing(self.stamp(by)) as records:
            lot = find_lot(records, code)
            yield records, lot
            if records.has_added:
                records.lots.change(lot, revision=lot.revision + 1)


def find_lot(records: Transaction, code: str) -> Lot:
    lot = records.lots.find(required(code, "lot code"))
    if lot is None:
        raise InputError(f"There is no lot {code!r}. Check its code, or register it first.")
    return lot


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # An account with no name, as in a container.
        return "operator"
