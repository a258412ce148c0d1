"""Reading a whole file whose size is limited."""

from pathlib import Path

from drivers.errors import UnreadableFileError
from drivers.messages import Message


def read_limited(path: Path, limit: int, remedy: str, error_type: type[Exception] = UnreadableFileError) -> bytes:
    """A file's bytes. One of more than ``limit`` bytes is refused, with ``remedy`` as the advice."""
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            if size > limit:
                raise error_type(
                    Message(
                        "{path} is larger than {limit} MB. {remedy}", path=path, limit=limit // 1_000_000, remedy=remedy
                    )
                )
            return file.read(size)
    except OSError as error:
        raise error_type(
            Message("{path} cannot be opened: {strerror}. Check the path.", path=path, strerror=error.strerror)
        ) from None
