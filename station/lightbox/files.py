"""A folder of reference photographs: a folder for each cultivar, and within it perhaps one for each lot or day."""

from dataclasses import dataclass
from pathlib import Path

from drivers.camera.photos import is_hidden, is_photo
from station.core.errors import InputError
from station.core.language import tr
from station.core.text import natural_order, printable, required

MAX_PHOTOGRAPHS = 20_000


@dataclass(frozen=True)
class ReferenceFile:
    path: Path
    origin: str
    """Its folder within the cultivar's, or empty."""


def photographs_in(folder: Path) -> list[Path]:
    return sorted(filter(is_photo, folder.iterdir()), key=lambda path: natural_order(path.name))


def list_references(folder: Path) -> dict[str, list[ReferenceFile]]:
    if not folder.is_dir():
        raise InputError(
            tr(
                "{folder} is not a folder. Choose one that holds a folder of photographs for each cultivar.",
                folder=folder,
            )
        )
    found: dict[str, list[ReferenceFile]] = {}
    count = 0
    for cultivar in sorted(path for path in folder.iterdir() if path.is_dir() and not is_hidden(path)):
        files = found.setdefault(required(printable(cultivar.name), tr("cultivar's name")), [])
        for path in cultivar.rglob("*"):
            parts = path.relative_to(cultivar).parts
            if is_photo(path) and not any(is_hidden(Path(part)) for part in parts):
                files.append(ReferenceFile(path, printable(parts[0]) if len(parts) > 1 else ""))
                if (count := count + 1) > MAX_PHOTOGRAPHS:
                    raise InputError(
                        tr(
                            "{folder} holds more than {max_photographs:,} photographs. Train on fewer.",
                            folder=folder,
                            max_photographs=MAX_PHOTOGRAPHS,
                        )
                    )
        files.sort(key=lambda file: (natural_order(str(file.path)), file.path))
    return found
