"""Comparing the sample and species that an export states with the lot that it is to go into."""

import re

from drivers.xray.radiograph import Radiograph
from station.core.errors import InputError
from station.core.language import tr
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.core.settings.species import SpeciesSettings
from station.core.text import fold, name_key, printable
from station.xray.records.sheets import SheetRecords

_BINOMIAL = re.compile(r"[^\W\d]{3,} [^\W\d]{3,}\b.*")
_LONGEST = 100


class OtherSampleError(InputError):
    """An export that says it is of another sample. It goes in once someone says that it is this lot's."""

    def __init__(self, statement: str) -> None:
        super().__init__(
            tr("{statement} Nothing was imported. If it is this lot's, give --same-sample.", statement=statement)
        )
        self.statement = statement


def stated_by(radiograph: Radiograph) -> str:
    return printable(", ".join(part[:_LONGEST] for part in (radiograph.sample, radiograph.species) if part))


def check(records: Transaction, lot: Lot, rules: SpeciesSettings, radiograph: Radiograph, name: str) -> str | None:
    """Refuse an export that names another of the lab's lots, or another species in full and not this lot's code.

    A single word may be a genus or anything else. If it does not fit the lot, this returns a notice.
    """
    stated = stated_by(radiograph)
    accepted_before = {sheet.stated_sample for sheet in SheetRecords(records).of_lot(lot.id)}
    if not stated or stated in accepted_before or fold(radiograph.sample) == fold(lot.code):
        return None
    statement = tr(
        "{name} says that it shows {stated}, and this lot is {code}, {species}.",
        name=printable(name),
        stated=stated,
        code=lot.code,
        species=lot.species,
    )
    if radiograph.sample and records.lots.find(printable(radiograph.sample)):
        raise OtherSampleError(statement)
    if not radiograph.species or _fits(radiograph.species, lot, rules):
        return None
    if _BINOMIAL.fullmatch(radiograph.species):
        raise OtherSampleError(statement)
    return statement


def _fits(species: str, lot: Lot, rules: SpeciesSettings) -> bool:
    """Whether it is the lot's species under any of its names, or made of the words of the lot's own details."""
    own_words = set(name_key(" ".join([lot.species, lot.cultivar, *rules.rules_for(lot.species).synonyms])).split())
    is_same_species = rules.species_key(species) == rules.species_key(lot.species)
    return is_same_species or set(name_key(species).split()[:2]) <= own_words
