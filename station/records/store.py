"""Files kept byte for byte under their SHA-256: original images, models and issued reports."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from languages import tr
from station.errors import DamageError, InputError, RecordsError


def sha256(data: bytes | memoryview) -> str:
    return hashlib.sha256(data).hexdigest()


def write_whole(path: Path, data: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(data)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write. The file is whole and on disk when the block ends, and after a failure as it was."""
    temporary = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            with temporary.open("r+b") as file:
                os.fsync(file.fileno())
            temporary.replace(path)
        finally:
            with suppress(OSError):
                temporary.unlink()
        if os.name == "posix":  # Windows cannot open a folder, and journals the rename itself.
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
    except OSError as error:
        raise RecordsError(
            tr(
                "{path} cannot be written: {strerror}. Check that the disk has room, that the folder may be written "
                "and that no other program has the file open.",
                path=path,
                strerror=error.strerror,
            )
        ) from None


def check_apart(output: Path | None, source: Path) -> None:
    if output and output.exists() and source.exists() and output.samefile(source):
        raise InputError(tr("The output would overwrite {source}. Give it another name.", source=source))


class FileStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, data: bytes) -> str:
        key = sha256(data)
        with suppress(DamageError):  # Windows cannot replace a file that another bench is reading.
            self.get(key, "")
            return key
        write_whole(self._path(key), data)
        return key

    def get(self, key: str, name: str) -> bytes:
        path = self._path(key)
        try:
            data = path.read_bytes()
        except OSError as error:
            raise DamageError(
                tr(
                    "The stored copy of {name}, {path}, cannot be read: {strerror}. Restore it from a backup.",
                    name=name,
                    path=path,
                    strerror=error.strerror,
                )
            ) from None
        if sha256(data) != key:
            raise DamageError(
                tr(
                    "The stored copy of {name}, {path}, has been altered. Restore it from a backup.",
                    name=name,
                    path=path,
                )
            )
        return data

    def _path(self, key: str) -> Path:
        return self._folder / key[:2] / key
