"""Reading a whole file whose size is limited."""

from pathlib import Path

from drivers.errors import UnreadableFileError


def read_limited(path: Path, limit: int, remedy: str, error_type: type[Exception] = UnreadableFileError) -> bytes:
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            if size > limit:
                raise error_type(f"{path} is larger than {limit // 1_000_000} MB. {remedy}")
            return file.read(size)
    except OSError as error:
        raise error_type(f"{path} cannot be opened: {error.strerror}. Check the path.") from None
