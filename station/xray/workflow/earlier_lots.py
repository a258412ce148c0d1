"""A species' earlier lots, from which the station learns."""

from itertools import islice

from station.core.lab import Lab, find_lot
from station.core.records.lots import Lot
from station.xray.records.learning import LearningRecords

_NEWEST = 80


def closed_lots(lab: Lab, species: str, *, simulated: bool) -> list[Lot]:
    """The species' newest lots whose grading is closed. Simulated lots and real ones never teach each other."""
    rules = lab.rules
    key = rules.species_key(species)
    with lab.database.reading() as records:
        closed = LearningRecords(records).closed_lots()
        spellings = {name for _, name in closed}
        of_this_species = {name for name in spellings if rules.species_key(name) == key}
        lots = (find_lot(records, code) for code, name in closed if name in of_this_species)
        return list(islice((lot for lot in lots if lot.simulated == simulated), _NEWEST))
