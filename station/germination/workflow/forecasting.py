"""A forecast for each lot as its grading is closed, and how the earlier ones turned out."""

from collections import Counter, defaultdict
from dataclasses import asdict

import numpy as np

from station import SOFTWARE
from station.core.lab import Lab, find_lot
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.germination.analysis.forecast import PastLot, forecast
from station.germination.records.counts import GerminationRecords
from station.germination.records.forecasts import ForecastRecords, StoredForecast
from station.germination.results import GerminationState
from station.germination.workflow import results
from station.xray.records.grades import GradeRecords
from station.xray.workflow import earlier_lots, grading

_MOST_LOTS = 40
_MOST_SHOWN = 50


def _looks(lab: Lab, records: Transaction, lot: Lot) -> dict[int, int]:
    """By seed id: 0 if all called it sound, 2 if none did, and else 1."""
    scheme = grading.scheme_of(lab, lot)
    said = defaultdict(set)
    for grade in GradeRecords(records).in_force(lot.id):
        if grade.grade in scheme:
            said[grade.seed_id].add(scheme[grade.grade].sound)
    return {seed: 1 if len(own) > 1 else 2 * (False in own) for seed, own in said.items()}


def _finished(records: Transaction, lot: Lot) -> GerminationState | None:
    """The lot's germination test, if it has a valid result."""
    tests = GerminationRecords(records).tests(lot.id)
    state = results.state_of(records, lot, tests[-1]) if tests else None
    return state if state and state.has_result else None


def _outcome(looks: dict[int, int], test: GerminationState) -> PastLot:
    sown = {place.id: looks[place.id] for place in test.places if place.id in looks}
    seen = Counter((sown or looks).values())
    normal = Counter(look for seed, look in sown.items() if test.outcomes[seed].outcome == "normal")
    by_look = [normal[look] for look in range(3)] if sown else None
    return PastLot([seen[look] for look in range(3)], test.summary.sown, test.summary.so_far["normal"], by_look)


def make(lab: Lab, code: str) -> None:
    """Not once the lot's own result is known, so that the record of forecasts stays fair."""
    with lab.viewing(code) as (records, lot):
        if not lot.grading_closed or _finished(records, lot):
            return
        seen = Counter(_looks(lab, records, lot).values())
        history = dict[str, PastLot]()
        for earlier in earlier_lots.closed_lots(lab, lot.species, simulated=lot.simulated):
            if len(history) < _MOST_LOTS and earlier.scheme == lot.scheme and (test := _finished(records, earlier)):
                history[earlier.code] = _outcome(_looks(lab, records, earlier), test)
    minimum = lab.rules.rules_for(lot.species).minimum_germination
    made = forecast([seen[look] for look in range(3)], list(history.values()), minimum, np.random.default_rng(0))
    with lab.changing(code) as (records, lot):
        values = {
            "earlier_lots": list(history),
            "forecast": made and asdict(made),
            "software": SOFTWARE,
        }
        ForecastRecords(records).add_forecast(lot.id, lab.rules.species_key(lot.species), **values)


def of_lot(lab: Lab, code: str) -> StoredForecast | None:
    with lab.viewing(code) as (records, lot):
        return in_force(records, lot)


def in_force(records: Transaction, lot: Lot) -> StoredForecast | None:
    """The lot's last forecast. None while the grading is open, since it would give the grades away."""
    if not lot.grading_closed:
        return None
    return next(iter(ForecastRecords(records).forecasts(lot_id=lot.id)), None)


def track_record(lab: Lab, code: str) -> list[tuple[StoredForecast, int]]:
    """The newest forecasts for the lot's species that have an outcome, with that germination in per cent."""
    found = []
    with lab.viewing(code) as (records, lot):
        for stored in ForecastRecords(records).forecasts(_MOST_SHOWN, species_key=lab.rules.species_key(lot.species)):
            other = find_lot(records, stored.code)
            test = _finished(records, other) if stored.forecast and other.simulated == lot.simulated else None
            if test and test.summary.result:
                found.append((stored, test.summary.result.percentages["normal"]))
    return found
