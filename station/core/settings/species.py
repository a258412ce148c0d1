"""The lab's rules for each species, and its grade schemes, in species.toml."""

import tomllib
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from station.core.language import tr
from station.core.settings import packaged
from station.core.settings.packaged import FIRST_SPECIES_FILE, SPECIES_FILE
from station.core.settings.section import SettingsSection, overlay
from station.core.text import fold, name_key

MAX_COUNT_DAY = 730


class Grade(SettingsSection):
    """One X-ray grade: its key on the keyboard, whether it counts as sound, and its other spellings."""

    key: str = Field(pattern=r"^[A-Za-z0-9]$")
    sound: bool
    aliases: list[str] = []


Scheme = Mapping[str, Grade]
"""Grades by name, in the order of the grading screen."""


def spellings(scheme: Scheme) -> dict[str, str]:
    """Every accepted spelling, folded, with the grade that it means."""
    return {fold(spelling): name for name, grade in scheme.items() for spelling in (name, *grade.aliases)}


def _check_scheme(name: str, scheme: Scheme) -> None:
    if {grade.sound for grade in scheme.values()} != {True, False}:
        raise ValueError(tr("the scheme {name!r} needs a sound grade and an unsound grade", name=name))
    if len({grade.key.casefold() for grade in scheme.values()}) < len(scheme):
        raise ValueError(tr("two grades of the scheme {name!r} have the same key", name=name))
    meant = spellings(scheme)
    for grade_name, grade in scheme.items():
        for spelling in (grade_name, *grade.aliases):
            if meant[fold(spelling)] != grade_name:
                raise ValueError(
                    tr("{spelling!r} names two grades of the scheme {name!r}", spelling=spelling, name=name)
                )


class SpeciesRules(SettingsSection):
    """How lots of one species are tested, and the limits that they must meet."""

    scheme: str
    count_days: list[Annotated[int, Field(ge=1, le=MAX_COUNT_DAY)]] = Field(min_length=1)
    minimum_germination: int | None = Field(default=None, ge=1, le=100)
    specification: str = ""
    seeds_required: int = Field(default=400, ge=1, le=100_000)
    """For a germination test to pass or fail a lot."""
    also_requires: list[str] = []
    """Further tests that the specification names, by their keys."""
    minimum_purity: float | None = Field(default=None, gt=0, lt=100)
    sound_share_model: Literal["pooled", "paper"] = "pooled"
    synonyms: list[str] = []

    @field_validator("count_days")
    @classmethod
    def _ascending(cls, days: list[int]) -> list[int]:
        if days != sorted(set(days)):
            raise ValueError(tr("the days must rise, each listed once"))
        return days


class SpeciesSettings(SettingsSection):
    """All of species.toml. What a species leaves out comes from ``default``."""

    default: SpeciesRules
    species: dict[str, SpeciesRules]
    schemes: dict[str, dict[str, Grade]]
    declined: list[str] = []
    """Packaged values that were offered to the lab."""

    @model_validator(mode="before")
    @classmethod
    def _inherit_default(cls, values: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(values["species"], dict):
            return values
        species = _with_own_values_first(values["species"])
        entries = {name: overlay(values["default"], entry) for name, entry in species.items()}
        return values | {"species": entries}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name, rules in {"default": self.default, **self.species}.items():
            if rules.scheme not in self.schemes:
                raise ValueError(
                    tr("{name} uses the scheme {scheme!r}, which is not defined", name=name, scheme=rules.scheme)
                )
        for name, scheme in self.schemes.items():
            _check_scheme(name, scheme)
        return self

    def rules_for(self, species: str) -> SpeciesRules:
        """The rules for a species as a lot states it, or the default where no entry matches."""
        matches = self._entries_for(species)
        if not matches:
            return self.default
        if named_so := [entry for entry, name in matches if name == entry]:  # A name beats a synonym.
            return self.species[named_so[-1]]
        entry, _ = matches[0]
        return self.species[entry]

    def species_key(self, species: str) -> str:
        """What the lots of one species share, whichever of its names and authors they give."""
        entry = next((entry for entry, _ in self._entries_for(species)), species)
        return " ".join(name_key(entry).split()[:2])

    def _entries_for(self, species: str) -> list[tuple[str, str]]:
        """The entries with the longest name or synonym that the species begins with, each with that name."""
        words = name_key(species) + " "
        matches = [
            (entry, name)
            for entry, rules in self.species.items()
            for name in (entry, *rules.synonyms)
            if words.startswith(name_key(name) + " ")
        ]
        longest = max((len(name_key(name)) for _, name in matches), default=0)
        return [(entry, name) for entry, name in matches if len(name_key(name)) == longest]


def _with_own_values_first(species: dict[str, Any]) -> dict[str, Any]:
    """The species' entries, where a lab's own entry for a packaged species is merged with the packaged one.

    The lab may have written it under another of the species' names. Both entries then get the lab's values.
    """
    first = tomllib.loads(packaged.default_text(FIRST_SPECIES_FILE))["species"]
    newest = tomllib.loads(packaged.default_text(SPECIES_FILE))["species"]
    entries = {name: entry for name, entry in species.items() if isinstance(entry, dict)}
    names = {name: _names_of(name, entry) for name, entry in entries.items()}
    merged = dict(species)
    for packaged_name in [name for name in entries if name in newest or name in first]:
        entry = entries[packaged_name]
        as_packaged = (first.get(packaged_name, {}), newest.get(packaged_name, {}))
        changed_by_lab = {key for key, value in entry.items() if all(value != each.get(key) for each in as_packaged)}
        for own_name in [name for name in entries if name not in newest and names[name] & names[packaged_name]]:
            own = entries[own_name]
            merged[own_name] = entry | {"synonyms": []} | own
            taken_over = {key: value for key, value in own.items() if key != "synonyms" and key not in changed_by_lab}
            merged[packaged_name] = merged[packaged_name] | taken_over
    return merged


def _names_of(name: str, entry: dict[str, Any]) -> set[str]:
    synonyms = entry.get("synonyms")
    return {name_key(str(each)) for each in (name, *(synonyms if isinstance(synonyms, list) else ()))}
