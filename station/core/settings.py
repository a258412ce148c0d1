"""The settings: the packaged defaults, overlaid by the lab's copies in its data folder, checked on load."""

import os
import platform
import re
import tomllib
from collections.abc import Mapping
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from station.core.errors import RecordsError, SettingsError
from station.core.language import ENGLISH, tr
from station.core.text import fold, name_key

STATION_FILE = "station.toml"
SPECIES_FILE = "species.toml"
FIRST_SPECIES_FILE = "first_species.toml"
"""What a lab's species.toml leaves out comes from here, so that no later release changes it unasked."""
DEVICES_FILE = "devices.toml"
COMMISSIONING_FILE = "commissioning.json"
MAX_COUNT_DAY = 730


def data_folder() -> Path:
    return Path(os.environ.get("SEEDLAB_DATA") or platformdirs.user_data_dir("seedlab", appauthor=False))


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class LabIdentity(_Section):
    name: str = Field(max_length=200)
    address: str = Field(max_length=500)


class TableSettings(_Section):
    code_page: str
    headings: dict[str, dict[str, str]] = {}
    """What the lab has said of columns, by the kind of table and the heading."""

    @field_validator("code_page")
    @classmethod
    def _is_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError(tr("{name!r} is not a known code page", name=name)) from None
        return name


class XraySettings(_Section):
    export_folder: str
    settle_seconds: float = Field(gt=0, le=600)
    detector_pitch_mm: float | None = Field(default=None, gt=0, le=1)


class CameraSettings(_Section):
    name: str
    width: int = Field(ge=160, le=8192)
    height: int = Field(ge=120, le=8192)
    ellipse: list[float] = Field(min_length=4, max_length=4)


class RecordsSettings(_Section):
    url: str = Field(repr=False)
    shared_folder: str
    bench: str | None = None

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if bool(self.url) != bool(self.shared_folder):
            raise ValueError(tr("a server needs both its url and a shared_folder"))
        return self

    @property
    def bench_name(self) -> str:
        """What tells this PC from the others on its server. Empty where there is no server."""
        if not self.url:
            return ""
        return platform.node() if self.bench is None else self.bench


class BackupSettings(_Section):
    folder: str
    keep: int = Field(ge=2, le=365)


class StationSettings(_Section):
    language: Literal["en", "pt_BR"]
    records: RecordsSettings
    backup: BackupSettings
    lab: LabIdentity
    tables: TableSettings
    xray: XraySettings
    camera: CameraSettings


class Grade(_Section):
    key: str = Field(pattern=r"^[A-Za-z0-9]$")
    sound: bool
    aliases: list[str] = []


Scheme = Mapping[str, Grade]
"""Grades by name, in the order of the grading screen."""


def spellings(scheme: Scheme) -> dict[str, str]:
    """Every accepted spelling, folded, with the grade that it means."""
    return {fold(spelling): name for name, grade in scheme.items() for spelling in (name, *grade.aliases)}


class SpeciesRules(_Section):
    scheme: str
    count_days: list[Annotated[int, Field(ge=1, le=MAX_COUNT_DAY)]] = Field(min_length=1)
    minimum_germination: int | None = Field(default=None, ge=1, le=100)
    specification: str = ""
    seeds_required: int = Field(default=400, ge=1, le=100_000)
    """For a germination test to pass or fail a lot."""
    also_requires: list[str] = []
    """Further tests that the specification names, by their keys."""
    minimum_purity: float | None = Field(default=None, gt=0, lt=100)
    synonyms: list[str] = []

    @field_validator("count_days")
    @classmethod
    def _ascending(cls, days: list[int]) -> list[int]:
        if days != sorted(set(days)):
            raise ValueError(tr("the days must rise, each listed once"))
        return days


class SpeciesSettings(_Section):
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
        entries = {name: _overlay(values["default"], entry) for name, entry in species.items()}
        return values | {"species": entries}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name, rules in {"default": self.default, **self.species}.items():
            if rules.scheme not in self.schemes:
                raise ValueError(
                    tr("{name} uses the scheme {scheme!r}, which is not defined", name=name, scheme=rules.scheme)
                )
        for name, scheme in self.schemes.items():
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
        return self

    def rules_for(self, species: str) -> SpeciesRules:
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
        """Those with the longest name or synonym that the species begins with, word for word; each with that name."""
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
    """A lab may have its own entry for a packaged species, under another of its names. Both then get its values."""
    given = [tomllib.loads(default_text(name))["species"] for name in (FIRST_SPECIES_FILE, SPECIES_FILE)]
    entries = {name: entry for name, entry in species.items() if isinstance(entry, dict)}
    names = {name: _names_of(name, entry) for name, entry in entries.items()}
    merged = dict(species)
    for packaged in [name for name in entries if name in given[-1] or name in given[0]]:
        entry = entries[packaged]
        untouched = [key for key in entry if any(entry[key] == each.get(packaged, {}).get(key) for each in given)]
        for name in [name for name in entries if name not in given[-1] and names[name] & names[packaged]]:
            own = {key: value for key, value in entries[name].items() if key != "synonyms"}
            merged[name] = entry | {"synonyms": []} | entries[name]
            merged[packaged] = merged[packaged] | {key: own[key] for key in own if key in untouched or key not in entry}
    return merged


def _names_of(name: str, entry: dict[str, Any]) -> set[str]:
    synonyms = entry.get("synonyms")
    return {name_key(str(each)) for each in (name, *(synonyms if isinstance(synonyms, list) else ()))}


class PortSettings(_Section):
    port: str = ""
    baud: int | None = Field(default=None, ge=300, le=1_000_000)
    format: str | None = Field(default=None, pattern=r"^[78][NEO][12]$")


class RegisterSettings(_Section):
    unit: int = Field(default=1, ge=1, le=247)
    function: Literal[3, 4] = 3
    address: int = Field(default=0, ge=0, le=65_530)
    type: Literal["uint16", "int16", "uint32", "int32", "float32"] = "float32"
    low_word_first: bool = False
    scale: float = 1


class GaugeSettings(PortSettings):
    protocol: Literal["typed", "digimatic", "opto-rs", "opto-rs-simplex", "keyence", "modbus"]
    least: float = Field(gt=0)
    most: float = Field(gt=0)
    pause_seconds: float = Field(default=0, ge=0, le=5)
    channel: int = Field(default=1, ge=1, le=9)
    heads: Literal[1, 2] = 1
    head_sign: Literal[1, -1] = 1
    offset: float = 0
    registers: RegisterSettings = RegisterSettings()


class BalanceSettings(GaugeSettings):
    protocol: Literal["typed", "mt-sics", "sartorius-sbi", "a-and-d", "ohaus", "modbus"]  # type: ignore[assignment]


class LineGauges(_Section):
    length: GaugeSettings
    diameter: GaugeSettings
    balance: BalanceSettings


class CutterSettings(PortSettings):
    protocol: Literal["grbl", "modbus"]
    unit: int = Field(default=1, ge=1, le=247)
    feed_mm_min: float = Field(ge=10, le=60_000)
    stroke_seconds: float = Field(ge=0.05, le=10)
    return_seconds: float = Field(ge=0, le=10)
    homing_seconds: float = Field(ge=1, le=600)
    tolerance_mm: float = Field(gt=0, le=1)
    blade_clear_wired: bool
    yam_present_wired: bool
    blade_offset_mm: float | None = None
    """Found in older files, and not used: commissioning finds the zero."""
    travel_mm: float = Field(gt=0, le=5000)
    kerf_mm: float = Field(ge=0, le=10)
    shortest_piece_mm: float = Field(ge=1, le=500)


class DeviceSettings(_Section):
    gauges: LineGauges
    cutter: CutterSettings


class Settings(StationSettings, DeviceSettings):
    """One PC's own. The species may be on a share, and are read apart."""


_MODELS: dict[str, type[BaseModel]] = {
    STATION_FILE: StationSettings,
    SPECIES_FILE: SpeciesSettings,
    DEVICES_FILE: DeviceSettings,
}
FILES = tuple(_MODELS)


def default_text(name: str) -> str:
    return files("station.config").joinpath(name).read_text(encoding="utf-8")


def read_text(path: Path) -> str:
    """The lab's copy of a settings file, or the default where it has none."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return default_text(path.name)
    except UnicodeDecodeError:
        raise SettingsError(tr("{path} is not UTF-8 text. Save it again with the encoding UTF-8.", path=path)) from None


def check(path: Path, text: str) -> dict[str, Any]:
    """The values that ``text`` would give as the settings file ``path``."""
    try:
        base = default_text(FIRST_SPECIES_FILE if path.name == SPECIES_FILE else path.name)
        values = _overlay(tomllib.loads(base), tomllib.loads(text))
        _MODELS[path.name].model_validate(values)
        _check_text(path, values)
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(_unparsed(path, text, error)) from None
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        problem = tr("there is no such setting") if first["type"] == "extra_forbidden" else first["msg"]
        problem = problem.removeprefix("Value error, ")
        raise SettingsError(
            tr("{path}: {where}{problem}. Correct it.", path=path, where=where + ": " if where else "", problem=problem)
        ) from None
    return values


def _unparsed(path: Path, text: str, error: tomllib.TOMLDecodeError) -> str:
    at = re.search(r"line (\d+)", str(error))
    line = "".join(text.split("\n")[int(at[1]) - 1 : int(at[1])]) if at else text.rstrip().rpartition("\n")[2]
    if "\\" not in line:
        return tr("{path}: {error}. Correct that line.", path=path, error=error)
    return tr(
        "{path}: {error}. Put a Windows path in single quotes, as in {example}, or write each backslash twice.",
        path=path,
        error=error,
        example=r"'C:\Exports'",
    )


def _check_text(path: Path, value: Any, key: str = "a name") -> None:
    """No report format can hold a control character."""
    if isinstance(value, dict | list):
        for part in value:
            _check_text(path, part, key)
            if isinstance(value, dict):
                _check_text(path, value[part], part)
    elif isinstance(value, str) and re.search(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", value):
        raise SettingsError(
            tr(
                "{path}: {key} holds a control character. Write a backslash twice, or use 'single quotes'.",
                path=path,
                key=key,
            )
        )


def load(folder: Path) -> Settings:
    """Read the settings without creating or changing anything in the folder."""
    values = check(folder / STATION_FILE, read_text(folder / STATION_FILE))
    values |= check(folder / DEVICES_FILE, read_text(folder / DEVICES_FILE))
    return Settings.model_validate(values)


def species_text(folder: Path, records: RecordsSettings) -> str:
    """A share that is not mounted may look like an empty folder. The packaged rules must not stand in for it."""
    path = Path(records.shared_folder or folder) / SPECIES_FILE
    if records.shared_folder and not path.is_file():
        raise RecordsError(
            tr(
                "The shared folder {shared} cannot be reached, or has lost the lab's {file}. Check the network and "
                "that the share is mounted. If the file is lost, put it back from a backup.",
                shared=path.parent,
                file=SPECIES_FILE,
            )
        )
    return read_text(path)


@lru_cache(4)
def parse_rules(path: Path, text: str) -> SpeciesSettings:
    return SpeciesSettings.model_validate(check(path, text))


def load_rules(folder: Path) -> SpeciesSettings:
    records = load(folder).records
    return parse_rules(Path(records.shared_folder or folder) / SPECIES_FILE, species_text(folder, records))


def language(folder: Path) -> str:
    """English while the settings cannot be read. Whatever needs them will then say why."""
    try:
        return str(check(folder / STATION_FILE, read_text(folder / STATION_FILE))["language"])
    except (SettingsError, OSError):
        return ENGLISH


def _overlay(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _overlay(base.get(key), value) for key, value in changes.items()}
