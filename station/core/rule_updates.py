"""Packaged rules that are new or have changed. They are offered, and never slipped under a lab's lots."""

import json
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import tomlkit

from station.core import settings
from station.core.errors import InputError
from station.core.lab import Lab
from station.core.language import tr
from station.core.records.store import write_whole
from station.core.settings import packaged
from station.core.settings.packaged import FIRST_SPECIES_FILE, SPECIES_FILE
from station.core.settings.species import SpeciesSettings
from station.core.text import name_key


@dataclass(frozen=True)
class Offer:
    """A packaged rule that the lab does not have: one value of a species or of the default, or a whole grade scheme."""

    path: tuple[str, ...]
    in_force: Any
    packaged: Any
    is_own: bool
    """Whether the value in force is the lab's choice, and not just the one that it was given."""

    @property
    def key(self) -> str:
        """The text under which it is declined. It holds the value, so a later value is offered again."""
        return f"{'.'.join(self.path)} = {_written(self.packaged)}"

    def describe(self) -> str:
        now = tr("not set") if self.in_force is None else _written(self.in_force)
        shown_path = self.path[1:] if self.path[0] == "species" else self.path
        return f"{', '.join(shown_path)}: {now} → {_written(self.packaged)}"


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _values(rules: dict[str, Any]) -> dict[tuple[str, ...], Any]:
    """Each value of a species file that can be offered, by its path."""
    values: dict[tuple[str, ...], Any] = {("schemes", name): scheme for name, scheme in rules["schemes"].items()}
    values |= {("default", key): value for key, value in rules["default"].items()}
    for name, entry in rules["species"].items():
        values |= {("species", name, key): value for key, value in entry.items()}
    return values


def offers(lab: Lab) -> list[Offer]:
    """The packaged values that have changed since the first release, and that the lab neither has nor has declined."""
    first = _values(tomllib.loads(packaged.default_text(FIRST_SPECIES_FILE)))
    newest = _values(tomllib.loads(packaged.default_text(SPECIES_FILE)))
    labs_file = settings.check(lab.settings_path(SPECIES_FILE), lab.species_text())
    in_force = _values(labs_file)
    found = [
        Offer(path, in_force.get(path), value, is_own=in_force.get(path) != first.get(path))
        for path, value in newest.items()
        if value not in (first.get(path), in_force.get(path))
    ]
    return [offer for offer in found if offer.key not in labs_file.get("declined", ())]


def take_harmless(lab: Lab) -> None:
    """Accept the offers that change nothing for any lot, and take the place of no choice of the lab's."""
    candidates = [offer for offer in offers(lab) if not offer.is_own]
    if not candidates:
        return
    with lab.database.reading() as records:
        lots_species = records.lots.species()
    harmless = list(_harmless(candidates, lots_species, lab.rules))
    if harmless:
        answer(lab, accepted=harmless)


def _harmless(candidates: Sequence[Offer], lots_species: Sequence[str], rules: SpeciesSettings) -> Iterator[Offer]:
    newest = tomllib.loads(packaged.default_text(SPECIES_FILE))["species"]
    for offer in candidates:
        section, entry = offer.path[:2]
        if section == "species":
            is_harmless = not _is_in_use(entry, newest[entry].get("synonyms", ()), lots_species, rules)
        else:
            is_new_scheme = section == "schemes" and offer.in_force is None
            is_harmless = is_new_scheme or not lots_species
        if is_harmless:
            yield offer


def _is_in_use(
    entry: str, packaged_synonyms: Sequence[str], lots_species: Sequence[str], rules: SpeciesSettings
) -> bool:
    """Whether the lab has a lot of a packaged species, or an entry of its own for it under another name."""
    labs_synonyms = rules.species[entry].synonyms if entry in rules.species else []
    # With a space after each, names match only in whole words.
    names = tuple(name_key(name) + " " for name in (entry, *labs_synonyms, *packaged_synonyms))
    has_lots = any((name_key(species) + " ").startswith(names) for species in lots_species)
    has_own_entry = any(name != entry and name_key(name) + " " in names for name in rules.species)
    return has_lots or has_own_entry


def answer(lab: Lab, accepted: Sequence[Offer] = (), declined: Sequence[Offer] = ()) -> None:
    """Write the accepted values, and the keys of the declined ones, into the lab's own file."""
    path = lab.settings_path(SPECIES_FILE)
    with lab.database.writing(lab.stamp()):  # So that no other PC saves the file meanwhile.
        standing = offers(lab)
        if any(offer not in standing for offer in (*accepted, *declined)):
            raise InputError(tr("The rules have been changed meanwhile. Look at them again."))
        document = tomlkit.parse(lab.species_text())
        for offer in accepted:
            section: Any = document
            for part in offer.path[:-1]:
                section = section.setdefault(part, tomlkit.table())
            section[offer.path[-1]] = offer.packaged
        if declined:
            document["declined"] = [*document.get("declined", ()), *(offer.key for offer in declined)]
        text = tomlkit.dumps(document)
        settings.check(path, text)
        write_whole(path, text.encode())
