"""The records as a whole: copying them, checking them, and the files that they name."""

from collections.abc import Callable

from sqlalchemy import Column, Connection, MetaData, func, insert, select, text

from station.core.records import schema

_BATCH = 5000


def copy_rows(source: Connection, target: Connection, progress: Callable[[float], None] = lambda _share: None) -> None:
    """Into empty tables of the same revision, with the same ids."""
    (found := MetaData()).reflect(source, only=lambda name, _: name in schema.metadata.tables, resolve_fks=False)
    tables = [table for table in schema.metadata.sorted_tables if table.name in found.tables]
    total = sum(source.scalar(select(func.count()).select_from(table)) or 0 for table in tables)
    done = 0
    for table in tables:
        columns, last = [table.c[name] for name in found.tables[table.name].c.keys()], 0  # noqa: SIM118
        while rows := source.execute(
            select(*columns).where(table.c.id > last).order_by(table.c.id).limit(_BATCH)
        ).all():
            target.execute(insert(table), [row._asdict() for row in rows])
            last = rows[-1].id
            done = done + len(rows)
            progress(done / total)
        if last and target.dialect.name == "postgresql":
            target.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "id"), last)))


def is_empty(connection: Connection) -> bool:
    return not any(connection.scalar(select(table.c.id).limit(1)) for table in schema.metadata.sorted_tables)


def count_lacking(earlier: Connection, later: Connection) -> int:
    """How many of one database's rows another lacks. No row is ever removed, and each keeps its id and its stamp."""
    count = 0
    for table in schema.metadata.sorted_tables:
        query = select(table.c.id, table.c.recorded_at, table.c.recorded_by).order_by(table.c.id)
        last = 0
        while rows := earlier.execute(query.where(table.c.id > last).limit(_BATCH)).all():
            others = later.execute(query.where(table.c.id > last, table.c.id <= rows[-1].id)).all()
            count += len(set(rows) - set(others))
            last = rows[-1].id
    return count


def retire(connection: Connection) -> None:
    """After a move, a window that is still open on the old SQLite file must not add to it."""
    for name in schema.metadata.tables:
        connection.exec_driver_sql(
            f"CREATE TRIGGER IF NOT EXISTS moved_{name} BEFORE INSERT ON {name} "
            "BEGIN SELECT RAISE(ABORT, 'the lab has moved to a server, so start Seedlab again'); END"
        )


def is_retired(connection: Connection) -> bool:
    return bool(connection.scalar(text("SELECT count(*) FROM sqlite_master WHERE name = 'moved_lots'")))


def reinstate(connection: Connection) -> None:
    """After a move that did not come about."""
    for name in schema.metadata.tables:
        connection.exec_driver_sql(f"DROP TRIGGER IF EXISTS moved_{name}")


def problems(connection: Connection) -> list[str]:
    """PostgreSQL holds its constraints itself, and leaves checking its pages to its administrator."""
    if connection.dialect.name != "sqlite":
        return []
    found = [line for line in connection.scalars(text("PRAGMA integrity_check(20)")) if line != "ok"]
    return found + [
        f"{row[0]} → {row[2]}" for row in connection.execute(text("PRAGMA foreign_key_check")).fetchmany(20)
    ]


def named_files(connection: Connection) -> dict[tuple[str, str], str]:
    """Every stored file that the records name: by its store and SHA-256, what to call it."""
    files: dict[tuple[str, str], str] = {}
    for table in schema.metadata.sorted_tables:
        for column in table.c:
            if stored := column.info.get("stored_file"):
                files |= {(stored.store, key): name for key, name in _files_in(connection, column, stored)}
    for identifier, keys in connection.execute(select(schema.reports.c.identifier, schema.reports.c.files)):
        files |= {("reports", key): f"{identifier}.{kind}" for kind, key in keys.items()}
    return files


def _files_in(connection: Connection, column: Column[str], stored: schema.StoredFile) -> list[tuple[str, str]]:
    """The SHA-256 and the name of each. One that has no name is called after its table."""
    table = column.table
    if stored.named_by is None:
        return [(key, table.name) for key in connection.scalars(select(column)) if key]
    query = select(column, table.c[stored.named_by], schema.lots.c.code).join(schema.lots)
    return [(key, f"{name} ({code})") for key, name, code in connection.execute(query)]
