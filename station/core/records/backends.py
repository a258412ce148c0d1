"""What differs between SQLite and PostgreSQL. With either, one change is made at a time."""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError

from station.core.errors import RecordsError, SettingsError
from station.core.language import phrase, tr

_WAIT_SECONDS = 30
"""For another's change to end."""
_ASKING_SECONDS = 10
"""For the server to answer."""
_WRITE_LOCK = 0x5EED1AB
"""The key of the PostgreSQL advisory lock that every change takes."""
_LONGEST_LOG_BYTES = 4_000_000
"""Of SQLite's write-ahead log, before it is copied into the database."""


class Sqlite:
    """A database in one file, for a lab with one PC."""

    advice = phrase("Check that the disk has room and that the folder may be written.")

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = str(path)
        self.engine = create_engine(URL.create("sqlite", database=str(path)), connect_args={"timeout": _WAIT_SECONDS})
        event.listen(self.engine, "connect", _configure)

    def begin(self, connection: Connection, *, write: bool) -> Any:
        """Begin a transaction, and return the ticket to give to ``commit``: whether it writes."""
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
        return write

    def commit(self, connection: Connection, ticket: Any) -> None:
        connection.commit()
        with suppress(OSError, sqlite3.Error):  # The change is safe in the log, and a later one will try again.
            log = self.path.with_name(f"{self.path.name}-wal")
            if ticket and log.stat().st_size > _LONGEST_LOG_BYTES:
                self._checkpoint()

    def _checkpoint(self) -> None:
        """Copy the write-ahead log into the database, under the write lock.

        Before SQLite 3.51.3, a commit during a checkpoint could lose data: the WAL-reset bug.
        """
        with closing(sqlite3.connect(self.path, timeout=0.1)) as lock, closing(sqlite3.connect(self.path)) as copier:
            _configure(lock)
            _configure(copier)
            lock.execute("BEGIN IMMEDIATE")
            copier.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def prepare(self) -> None:
        """Give a new file its write-ahead log. It retries, as SQLite does not wait for a process that does the same."""
        deadline = time.monotonic() + _WAIT_SECONDS
        while True:
            try:
                with self.engine.connect() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                return
            except DBAPIError as error:
                if "locked" not in str(error.orig) or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)


def _configure(connection: sqlite3.Connection, _record: object = None) -> None:
    # Left to itself the driver would begin late, and commit before DDL.
    connection.isolation_level = None
    for pragma in ("synchronous = FULL", "fullfsync = ON", "foreign_keys = ON", "wal_autocheckpoint = 0"):
        connection.execute(f"PRAGMA {pragma}")
    connection.execute(f"PRAGMA journal_size_limit = {_LONGEST_LOG_BYTES}")


class Postgres:
    """A database on a PostgreSQL server, which several PCs share."""

    advice = phrase("Check the network, the server and its address in the settings.")

    def __init__(self, address: str) -> None:
        try:
            url = make_url(address)
        except (ArgumentError, ValueError):
            url = None
        # Half of a password with an @ in it would be taken for the host, and so be shown in an error.
        if url is None or url.get_backend_name() not in ("postgresql", "postgres") or address.count("@") > 1:
            raise SettingsError(
                tr(
                    "The database's address is not of the form postgresql://user:password@host/database. Correct it, "
                    "and write an @ in the password as %40."
                )
            )
        self.name = tr("the database {database} on {host}", database=url.database, host=url.host or tr("this computer"))
        options = {
            "connect_timeout": _ASKING_SECONDS,
            "keepalives_idle": 10,
            "keepalives_interval": 3,
            "keepalives_count": 3,
            "tcp_user_timeout": 20_000,
            "client_encoding": "utf8",
        }
        self.engine = create_engine(url.set(drivername="postgresql+psycopg"), pool_pre_ping=True, connect_args=options)

    def begin(self, connection: Connection, *, write: bool) -> Any:
        """Begin a transaction, and return the ticket to give to ``commit``: its id, if it writes."""
        if not write:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            return None
        # A PC that vanishes in the middle of a change must not hold the others up for long.
        connection.exec_driver_sql(
            f"SET LOCAL synchronous_commit = on; SET LOCAL idle_in_transaction_session_timeout = '{_WAIT_SECONDS}s';"
            f"SET LOCAL lock_timeout = '{2 * _WAIT_SECONDS}s'; SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
        )
        return connection.scalar(text("SELECT pg_current_xact_id()::text"))

    def commit(self, connection: Connection, ticket: Any) -> None:
        """Commit. If the connection is lost just then, the server is asked what became of the change."""
        try:
            connection.commit()
        except DBAPIError as error:
            if ticket is None or not error.connection_invalidated or not self._was_committed(ticket):
                raise

    def prepare(self) -> None:
        """Check that a new database, which the server's administrator made, can hold any text and Seedlab's tables."""
        with self.engine.connect() as connection:
            encoding = connection.scalar(text("SHOW server_encoding"))
            may_create = connection.scalar(text("SELECT has_schema_privilege(current_schema(), 'CREATE')"))
        if encoding != "UTF8":
            raise RecordsError(
                tr(
                    "Seedlab cannot use {name}: its encoding is {encoding}. Have it made again with ENCODING 'UTF8'.",
                    name=self.name,
                    encoding=encoding,
                )
            )
        if not may_create:
            raise RecordsError(
                tr(
                    "Seedlab cannot use {name}: this user has no right to make tables in its schema. Have the "
                    "administrator make the user its owner, or GRANT CREATE ON SCHEMA public.",
                    name=self.name,
                )
            )

    def _was_committed(self, ticket: str) -> bool:
        deadline = time.monotonic() + _ASKING_SECONDS
        while time.monotonic() < deadline:
            with suppress(DBAPIError), self.engine.connect() as connection:
                status = connection.scalar(text("SELECT pg_xact_status(CAST(:id AS xid8))"), {"id": ticket})
                if status != "in progress":
                    return bool(status == "committed")
            time.sleep(0.1)
        raise RecordsError(
            tr(
                "The connection to {name} was lost, and it is not known whether the last entry was saved. When the "
                "connection is back, look whether it is there. A grade or rating can safely be given again.",
                name=self.name,
            )
        )
