"""Changing the lab's settings from the window."""

from collections.abc import Mapping
from typing import Any

import tomlkit

from station import settings
from station.records.store import write_whole
from station.workflows.lab import Lab


def species_text(lab: Lab) -> str:
    return settings.read_text(lab.folder, settings.SPECIES_FILE)


def save(lab: Lab, station: Mapping[str, Mapping[str, Any]], species: str | None = None) -> None:
    """``station`` holds values by section, where None removes one. Comments stay, and a bad value changes nothing."""
    settings.load(lab.folder)
    document: Any = tomlkit.parse(settings.read_text(lab.folder, settings.STATION_FILE))
    for section, values in station.items():
        for name, value in values.items():
            if value is None:
                document.get(section, {}).pop(name, None)
            else:
                document.setdefault(section, tomlkit.table())[name] = value
    texts = {settings.STATION_FILE: tomlkit.dumps(document)} | (
        {} if species is None else {settings.SPECIES_FILE: species}
    )
    for name, text in texts.items():
        settings.check(lab.folder / name, text)
    for name, text in texts.items():
        write_whole(lab.folder / name, text.encode())
    lab.settings = settings.load(lab.folder)
