"""Settling a move to a server that was cut short, so that exactly one database takes records.

A move first writes the settings that it will end with to ``PENDING``, and closes the old database. Those settings take
effect if the server turns out to have every record. Otherwise the old database is opened again.
"""

from contextlib import closing, suppress
from pathlib import Path

from station.core import settings
from station.core.records import all_tables
from station.core.records.database import Database
from station.core.records.outputs import DATABASE
from station.core.settings.packaged import STATION_FILE

PENDING = f"{STATION_FILE}.moving"


def settle(folder: Path, *, ask_server: bool = True) -> None:
    """Finish or undo a move that was cut short. One that is still running holds the old database, so this waits for it.

    ``ask_server`` is False for a move that is known to have committed nothing there.
    """
    pending = folder / PENDING
    if not pending.exists():
        return
    with closing(Database(folder / DATABASE)) as old:
        with old.connected(write=True) as source:
            if not pending.exists():  # The move that was waited for has ended.
                return
            has_arrived = False
            if ask_server:
                url = settings.check(folder / STATION_FILE, settings.read_text(pending))["records"]["url"]
                with closing(Database(url)) as server, server.connected(write=True) as target:
                    has_arrived = not all_tables.is_empty(target) and all_tables.count_lacking(source, target) == 0
            if not has_arrived:
                all_tables.reinstate(source)
        if has_arrived:
            finish(folder)
        else:
            pending.unlink(missing_ok=True)


def finish(folder: Path) -> None:
    """Put the pending settings into effect."""
    with suppress(FileNotFoundError):  # Another program has just settled it.
        (folder / PENDING).replace(folder / STATION_FILE)
