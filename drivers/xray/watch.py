"""Notices new files in the export folder, and waits until their writer has finished."""

import hashlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from drivers.errors import DriverError, UnreadableExportError
from drivers.messages import Message
from drivers.xray import exports

_PATIENCE = 10
"""After this many settling times without a change, a file is as whole as it will be."""
_BLANK_END = bytes(256)
"""A writer that gives a file its full size first leaves this at its end, until it has filled it."""
_UNFINISHED_SUFFIXES = (".tmp", ".part", ".partial", ".crdownload")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "dicomdir")


class _FileState(NamedTuple):
    """What changes while a file is being written."""

    modified_ns: int
    size: int


@dataclass
class _Sighting:
    """A file as it was last seen, and since when it has been so."""

    state: _FileState
    since: float
    handled: bool = False


@dataclass(frozen=True)
class _BlankEnded:
    """A file that was taken although it ended blank, as a whole one with a black margin also does."""

    sha256: str
    written: int
    """How many bytes come before the blank."""


class ExportWatcher:
    """The watcher of one export folder.

    It polls, since a change notification comes when writing starts and may never come from a network share.
    """

    def __init__(
        self,
        folder: Path,
        settle_seconds: float,
        *,
        take_existing: bool = False,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.folder = folder
        self._settle_seconds = settle_seconds
        self._clock = clock
        self._seen = {
            path: _Sighting(state, clock(), handled=not take_existing) for path, state in self._list().items()
        }
        self._blank_ended: dict[Path, _BlankEnded] = {}
        self._finished_since: dict[Path, str] = {}
        self.left_alone = 0 if take_existing else len(self._seen)

    def poll(self) -> Iterator[Path | UnreadableExportError]:
        """Each file that has become whole, oldest first, and the error of each that never did."""
        now = self._clock()
        states = self._list()
        for path in sorted(states, key=lambda path: (states[path], path)):
            state = states[path]
            sighting = self._seen.get(path)
            if sighting is None or sighting.state != state:
                self._seen[path] = _Sighting(state, now)
                continue
            still_for = now - sighting.since
            if sighting.handled or still_for < self._settle_seconds:
                continue
            has_waited_long = still_for >= _PATIENCE * self._settle_seconds
            try:
                data = exports.read_bytes(path)
                if data.endswith(_BLANK_END) and not has_waited_long:
                    continue
                exports.decode(data, str(path))
            except UnreadableExportError as error:
                if has_waited_long:
                    sighting.handled = True
                    yield error
            else:
                sighting.handled = True
                self._note_taken(path, data)
                yield path

    def taken_unfinished(self, path: Path) -> str | None:
        """The SHA-256 under which a file just given was given before, if that was only its start."""
        return self._finished_since.pop(path, None)

    def _note_taken(self, path: Path, data: bytes) -> None:
        """Remember a file that ends blank, and notice if this one is such a file now filled in."""
        earlier = self._blank_ended.pop(path, None)
        key = hashlib.sha256(data).hexdigest()
        if earlier and earlier.sha256 != key:
            as_it_was = data[: earlier.written].ljust(len(data), b"\0")
            if hashlib.sha256(as_it_was).hexdigest() == earlier.sha256:
                self._finished_since[path] = earlier.sha256
        if data.endswith(_BLANK_END):
            self._blank_ended[path] = _BlankEnded(key, len(data.rstrip(b"\0")))

    def _list(self) -> dict[Path, _FileState]:
        try:
            paths = [path for path in self.folder.iterdir() if _may_be_export(path)]
        except OSError as error:
            raise DriverError(
                Message(
                    "The export folder {folder} cannot be read: {strerror}. Check its connection.",
                    folder=self.folder,
                    strerror=error.strerror,
                )
            ) from None
        states = {}
        for path in paths:
            try:
                status = path.stat()
            except OSError:  # Renamed or deleted by its writer a moment ago.
                continue
            states[path] = _FileState(status.st_mtime_ns, status.st_size)
        return states


def _may_be_export(path: Path) -> bool:
    name = path.name.casefold()
    hidden = name.startswith((".", "~")) or name.endswith(_UNFINISHED_SUFFIXES) or name in _SYSTEM_FILES
    return not hidden and path.is_file()
