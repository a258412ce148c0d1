"""The database: opened, brought up to date, and used one transaction at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event, inspect, text
from sqlalchemy.exc import DBAPIError

from station.errors import RecordsError
from station.records.germination import GerminationRecords
from station.records.grades import GradeRecords
from station.records.lightbox import LightboxRecords
from station.records.line import LineRecords
from station.records.lots import LotRecords
from station.records.purity import PurityRecords
from station.records.repository import Stamp
from station.records.sheets import SheetRecords
from station.records.trials import TrialRecords

_MIGRATIONS = Path(__file__).parent / "migrations"


class Transaction:
    def __init__(self, connection: Connection, stamp: Stamp | None) -> None:
        self.lots = LotRecords(connection, stamp)
        self.sheets = SheetRecords(connection, stamp)
        self.grades = GradeRecords(connection, stamp)
        self.germination = GerminationRecords(connection, stamp)
        self.lightbox = LightboxRecords(connection, stamp)
        self.line = LineRecords(connection, stamp)
        self.trials = TrialRecords(connection, stamp)
        self.purity = PurityRecords(connection, stamp)

    @property
    def has_added(self) -> bool:
        """Every real change adds a row, if only to the lot's history."""
        return any(repository.has_added for repository in vars(self).values())


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._engine = create_engine(URL.create("sqlite", database=str(path)), connect_args={"timeout": 30})
        event.listen(self._engine, "connect", _configure)
        self._migrate()

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """One consistent view, whatever is written meanwhile."""
        with self._begin("BEGIN") as connection:
            yield Transaction(connection, None)

    @contextmanager
    def writing(self, stamp: Stamp) -> Iterator[Transaction]:
        """All of it is on disk when the block ends, or none of it."""
        with self._begin("BEGIN IMMEDIATE") as connection:
            yield Transaction(connection, stamp)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _begin(self, statement: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(statement)
                yield connection
        except DBAPIError as error:
            raise RecordsError(
                f"The records in {self._path} cannot be used: {error.orig}. Nothing was changed. "
                "Check that the disk has room and that the folder may be written."
            ) from error

    def _migrate(self) -> None:
        """Migrations are named ``v<revision>_<subject>.py``, so that most starts need not load Alembic."""
        known = sorted(path.name[1:].partition("_")[0] for path in (_MIGRATIONS / "versions").glob("v*.py"))
        with self._begin("BEGIN") as connection:
            versioned = inspect(connection).has_table("alembic_version")
            current = connection.scalar(text("SELECT version_num FROM alembic_version")) if versioned else None
        if current == known[-1]:
            return
        if current is not None and current not in known:
            raise RecordsError(f"{self._path} was written by a newer Seedlab. Install that release to open it.")

        from alembic import command
        from alembic.config import Config

        with self._begin("BEGIN IMMEDIATE") as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    # Left to itself the driver would begin late, and commit before DDL.
    connection.isolation_level = None
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "fullfsync = ON", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")
