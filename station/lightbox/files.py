"""A folder of reference photographs: a folder for each cultivar, and within it perhaps one for each lot or day."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from drivers.camera.photos import is_hidden, is_photo
from station.core.errors import InputError
from station.core.language import tr
from station.core.text import natural_order, printable, required

MAX_PHOTOGRAPHS = 20_000


@dataclass(frozen=True)
class ReferenceFile:
    """A photograph of reference seeds, with the lot or day that it is from."""

    path: Path
    origin: str
    """Its folder within the cultivar's, or empty."""


def photographs_in(folder: Path) -> list[Path]:
    return sorted(filter(is_photo, folder.iterdir()), key=lambda path: natural_order(path.name))


def list_references(folder: Path) -> dict[str, list[ReferenceFile]]:
    """The photographs in each cultivar's folder, by the cultivar's name."""
    if not folder.is_dir():
        raise InputError(
            tr(
                "{folder} is not a folder. Choose one that holds a folder of photographs for each cultivar.",
                folder=folder,
            )
        )
    found: dict[str, list[ReferenceFile]] = {}
    count = 0
    cultivar_folders = sorted(path for path in folder.iterdir() if path.is_dir() and not is_hidden(path))
    for cultivar_folder in cultivar_folders:
        cultivar = required(printable(cultivar_folder.name), tr("cultivar's name"))
        files = found.setdefault(cultivar, [])
        for file in _files_of_cultivar(cultivar_folder):
            files.append(file)
            count += 1
            if count > MAX_PHOTOGRAPHS:
                raise InputError(
                    tr(
                        "{folder} holds more than {max_photographs:,} photographs. Train on fewer.",
                        folder=folder,
                        max_photographs=MAX_PHOTOGRAPHS,
                    )
                )
        files.sort(key=lambda file: (natural_order(str(file.path)), file.path))
    return found


def _files_of_cultivar(folder: Path) -> Iterator[ReferenceFile]:
    for path in folder.rglob("*"):
        parts = path.relative_to(folder).parts
        if is_photo(path) and not any(is_hidden(Path(part)) for part in parts):
            origin = printable(parts[0]) if len(parts) > 1 else ""
            yield ReferenceFile(path, origin)
