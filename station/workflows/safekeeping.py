"""Verifying a lab, backing it up, restoring it, and moving it to a server."""

import json
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from languages import tr
from station import __version__, settings
from station.errors import DamageError, InputError
from station.records import commissioning, whole
from station.records.database import Database
from station.records.store import FileStore, replacing, write_whole
from station.text import first_few
from station.workflows import configuration
from station.workflows.lab import BACKUPS, DATABASE, STORES, Lab, Progress, part_of, unwatched

_INDEX, _FORMAT = "seedlab-backup.json", 1
_OWN_ENTRIES = (DATABASE, BACKUPS, *STORES, *settings.FILES, commissioning.FILE, "window.ini", ".")


@dataclass(frozen=True)
class Findings:
    files: int
    damage: list[str]


def _files(
    database: Database, stores: dict[str, FileStore], damage: list[str], progress: Progress
) -> Iterator[tuple[str, str, bytes]]:
    """Each sound file that the records name, with its store and key. The others are told in ``damage``."""
    with database.connected(write=False) as connection:
        damage += [tr("The database is damaged: {problem}", problem=problem) for problem in whole.problems(connection)]
        files = whole.named_files(connection)
    for done, ((store, key), name) in enumerate(files.items()):
        progress(done / len(files))
        try:
            yield store, key, stores[store].get(key, name)
        except DamageError as error:
            damage.append(str(error))


def verify(lab: Lab, progress: Progress = unwatched) -> Findings:
    damage: list[str] = []
    return Findings(sum(1 for _ in _files(lab.database, lab.stores, damage, progress)), damage)


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """On the disk that the result goes to, since the system's own may be small."""
    with tempfile.TemporaryDirectory(prefix=".seedlab-", dir=folder, ignore_cleanup_errors=True) as name:
        yield Path(name)


def back_up(lab: Lab, path: Path, progress: Progress = unwatched) -> Findings:
    """Safe while others work: files are stored before the rows that name them, and never removed.

    A damaged file is left out and told, since the rest is still worth having.
    """
    if path.exists() and not _is_backup(path):
        raise InputError(tr("{path} exists, and is no backup. Choose another name.", path=path))
    damage, count = list[str](), 0
    with (
        replacing(path) as temporary,
        _scratch(path.parent) as scratch,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        lab.database.snapshot(scratch / DATABASE)
        archive.write(scratch / DATABASE, DATABASE)
        for name in settings.FILES:
            archive.writestr(name, _without_server(settings.read_text(lab.settings_path(name))))
        with closing(Database(scratch / DATABASE)) as copy:
            for store, key, data in _files(copy, lab.stores, damage, progress):
                archive.writestr(f"{store}/{key[:2]}/{key}", data)
                count += 1
        index = {"format": _FORMAT, "software": __version__, "made_at": lab.stamp().recorded_at, "damage": damage}
        archive.writestr(_INDEX, json.dumps(index))
    return Findings(count, damage)


def _is_backup(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, _INDEX).exists()


def _without_server(text: str) -> str:
    """Nor with a password that was left in a comment."""
    document = tomlkit.parse(text)
    if document.get("records", {}).get("url"):
        document["records"] = {"url": "", "shared_folder": ""}
    return re.sub(r"(postgres\S*://)(?!user:password@host/)\S+", r"\1", tomlkit.dumps(document))


def restore(path: Path, folder: Path, progress: Progress = unwatched) -> Findings:
    """Into an empty folder, or one whose lab has no records yet. All of it or none."""
    if strangers := [entry.name for entry in folder.glob("*") if not entry.name.startswith(_OWN_ENTRIES)]:
        raise InputError(
            tr(
                "{folder} is not empty: it has {strangers}. Restore into an empty folder.",
                folder=folder,
                strangers=first_few(sorted(strangers), 3),
            )
        )
    folder.mkdir(parents=True, exist_ok=True)
    with _scratch(folder) as scratch:
        known = _unpack(path, scratch, part_of(progress, 0, 0.3))
        with closing(Lab(scratch)) as source:
            found = verify(source, part_of(progress, 0.3, 0.4))
            if len(found.damage) > len(known):
                raise InputError(tr("The backup {path} is damaged, and nothing was restored. Use another.", path=path))
            with closing(Lab(folder)) as lab:
                _check_empty(lab.database)
                _restore_settings(source, lab)
                _copy_files(source, lab.stores, part_of(progress, 0.4, 0.7))
                with source.database.connected(write=False) as rows, lab.database.connected(write=True) as target:
                    _check_empty(lab.database)
                    whole.copy_rows(rows, target, part_of(progress, 0.7, 1))
    return Findings(found.files, known)


def _unpack(path: Path, folder: Path, progress: Progress) -> list[str]:
    """Returns the damage that the lab had when the backup was made."""
    try:
        with zipfile.ZipFile(path) as archive:
            index, entries = json.loads(archive.read(_INDEX)), archive.infolist()
            if index["format"] > _FORMAT:
                raise InputError(
                    tr("{path} was made by a newer Seedlab. Install that release to restore it.", path=path)
                )
            if 2 * sum(entry.file_size for entry in entries) > shutil.disk_usage(folder).free:
                raise InputError(
                    tr("The disk has too little room to restore {path}. Make room for twice its contents.", path=path)
                )
            archive.getinfo(DATABASE)
            for done, entry in enumerate(entries):
                progress(done / len(entries))
                if entry.filename in settings.FILES:
                    (folder / entry.filename).write_bytes(_without_server(archive.read(entry).decode()).encode())
                else:
                    archive.extract(entry, folder)
            return list(index["damage"])
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, NotImplementedError):
        raise InputError(
            tr("{path} is not a whole Seedlab backup, and nothing was restored. Use another.", path=path)
        ) from None


def has_records(database: Database) -> bool:
    with database.connected(write=False) as connection:
        return not whole.is_empty(connection)


def _check_empty(database: Database) -> None:
    if has_records(database):
        raise InputError(
            tr(
                "There are records in {name} already, so it is not empty. Choose an empty place.",
                name=database.backend.name,
            )
        )


def _restore_settings(source: Lab, lab: Lab) -> None:
    """The lab keeps its own server."""
    for name in settings.FILES:
        document = tomlkit.parse(settings.read_text(source.settings_path(name)))
        if name == settings.STATION_FILE and lab.settings.records.url:
            document["records"] = lab.settings.records.model_dump(exclude_none=True)
        write_whole(lab.settings_path(name), tomlkit.dumps(document).encode())


def _copy_files(source: Lab, stores: dict[str, FileStore], progress: Progress) -> list[str]:
    damage: list[str] = []
    for store, _, data in _files(source.database, source.stores, damage, progress):
        stores[store].put(data)
    return damage


def move_to_server(lab: Lab, url: str, shared: Path, progress: Progress = unwatched) -> None:
    """Afterwards the lab must be opened again. Its old files stay where they are, and take no more records."""
    if lab.settings.records.url:
        raise InputError(tr("The lab is on a server already. To change servers, back it up and restore it there."))
    if not shared.is_dir():
        raise InputError(tr("The shared folder {shared} cannot be reached. Make it first.", shared=shared))
    with closing(Database(url)) as server, lab.database.connected(write=True) as source:
        _check_empty(server)
        if damage := _copy_files(lab, {name: FileStore(shared / name) for name in STORES}, part_of(progress, 0, 0.5)):
            raise DamageError(tr("Nothing was moved. {damage}", damage=damage[0]))
        species = settings.read_text(lab.settings_path(settings.SPECIES_FILE))
        write_whole(shared / settings.SPECIES_FILE, species.encode())
        with server.connected(write=True) as target:
            _check_empty(server)
            whole.copy_rows(source, target, part_of(progress, 0.5, 1))
        whole.retire(source)
        configuration.save(lab, {"records": {"url": url, "shared_folder": str(shared.resolve()), "bench": ""}})
