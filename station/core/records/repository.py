"""What the record classes share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from sqlalchemy import Connection, Executable, Table, insert, update

Record = TypeVar("Record")


@dataclass(frozen=True)
class Stamp:
    """When a row was recorded, and by whom."""

    recorded_at: str
    recorded_by: str


@dataclass
class Access:
    """A connection within one transaction, which all repositories of that transaction share."""

    connection: Connection
    stamp: Stamp | None
    """For each row that is added. None where the transaction only reads."""
    has_added: bool = False
    """Every real change adds a row, if only to the lot's history."""


class Repository:
    """The base of the classes that read and write one group of tables."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self._connection = access.connection

    def _add(self, table: Table, **values: Any) -> int:
        statement = insert(table).values(**values, **vars(self._access.stamp)).returning(table.c.id)
        row_id: int = self._connection.execute(statement).scalar_one()
        self._access.has_added = True
        return row_id

    def _add_all(self, table: Table, rows: Iterable[Mapping[str, Any]]) -> None:
        if stamped := [{**row, **vars(self._access.stamp)} for row in rows]:
            self._connection.execute(insert(table), stamped)
            self._access.has_added = True

    def _change(self, table: Table, row_id: int, **values: Any) -> None:
        self._connection.execute(update(table).where(table.c.id == row_id).values(**values))

    def _load(self, kind: type[Record], query: Executable) -> list[Record]:
        """Rows as dataclasses, whose fields are named after the query's columns."""
        names = [field.name for field in fields(kind)]  # type: ignore[arg-type]
        return [kind(**{name: row[name] for name in names}) for row in self._connection.execute(query).mappings()]
