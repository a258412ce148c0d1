"""What the record classes share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from sqlalchemy import Connection, Executable, Table, insert, update

Record = TypeVar("Record")


@dataclass(frozen=True)
class Stamp:
    recorded_at: str
    recorded_by: str


class Repository:
    def __init__(self, connection: Connection, stamp: Stamp | None) -> None:
        self._connection = connection
        self._stamp = stamp
        self.has_added = False

    def _add(self, table: Table, **values: Any) -> int:
        statement = insert(table).values(**values, **vars(self._stamp)).returning(table.c.id)
        row_id: int = self._connection.execute(statement).scalar_one()
        self.has_added = True
        return row_id

    def _add_all(self, table: Table, rows: Iterable[Mapping[str, Any]]) -> None:
        if stamped := [{**row, **vars(self._stamp)} for row in rows]:
            self._connection.execute(insert(table), stamped)
            self.has_added = True

    def _change(self, table: Table, row_id: int, **values: Any) -> None:
        self._connection.execute(update(table).where(table.c.id == row_id).values(**values))

    def _load(self, kind: type[Record], query: Executable) -> list[Record]:
        """Rows as dataclasses, whose fields are named after the query's columns."""
        names = [field.name for field in fields(kind)]  # type: ignore[arg-type]
        return [kind(**{name: row[name] for name in names}) for row in self._connection.execute(query).mappings()]
