"""Gathering a lot's germination results."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from station.core.lab import Lab
from station.core.language import tr
from station.core.premises import StandingPremises
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.core.settings.species import SpeciesSettings
from station.germination.analysis import progress
from station.germination.analysis.progress import STAINS, Box
from station.germination.records.counts import GerminationRecords, GerminationTest, SeedOutcome
from station.germination.results import GerminationPremises, GerminationResults, GerminationState
from station.xray.records.sheets import SeedPlace, SheetRecords
from station.xray.workflow import results as xray_results

_LARGEST_BOX = 150
"""A sheet with more seeds is divided into boxes of about a hundred."""


def present_premises(records: Transaction, lot: Lot, rules: SpeciesSettings) -> GerminationPremises:
    species_rules = rules.rules_for(lot.species)
    return GerminationPremises(
        species=lot.species,
        run=len(GerminationRecords(records).tests(lot.id)),
        minimum_percent=species_rules.minimum_germination,
        seeds_required=species_rules.seeds_required,
        specification=species_rules.specification,
    )


def premises_in_force(lab: Lab, records: Transaction, lot: Lot) -> GerminationPremises:
    return StandingPremises(lab, records, lot).in_force(present_premises(records, lot, lab.rules))


def of_lot(lab: Lab, code: str) -> GerminationResults:
    with lab.viewing(code) as (records, lot):
        return gather(lab, records, lot, premises_in_force(lab, records, lot))


def gather(lab: Lab, records: Transaction, lot: Lot, premises: GerminationPremises) -> GerminationResults:
    tests = [state_of(records, lot, test, premises) for test in GerminationRecords(records).tests(lot.id)]
    votes = xray_results.votes(lab, records, lot)
    return GerminationResults(tests=tests, specification=premises.specification, votes=votes)


def current(lab: Lab, records: Transaction, lot: Lot) -> GerminationState | None:
    """The test in force, with its verdict."""
    tests = GerminationRecords(records).tests(lot.id)
    return state_of(records, lot, tests[-1], premises_in_force(lab, records, lot)) if tests else None


def state_of(
    records: Transaction, lot: Lot, test: GerminationTest, premises: GerminationPremises | None = None
) -> GerminationState:
    """The test with its counts. Without premises it gets no pass or fail."""
    germination = GerminationRecords(records)
    places = [place for place in SheetRecords(records).places(lot.id) if place.sheet_number in test.sheets]
    outcomes = germination.outcomes(test)
    finished_days = germination.finished_days(test)
    if test.sheets:
        boxes = _boxes_of_seeds(places, outcomes)
    else:
        boxes = _boxes_of_replicates(test.replicates, germination.counts(test))
    summary = progress.summarise(
        boxes,
        finished_days,
        final_day=test.count_days[-1],
        minimum_percent=premises.minimum_percent if premises else None,
        seeds_required=premises.seeds_required if premises else 0,
    )
    return GerminationState(
        test=test, places=places, outcomes=outcomes, boxes=boxes, finished_days=finished_days, summary=summary
    )


def _boxes_of_replicates(sown: Mapping[str, int], counts: Mapping[tuple[str, int], Mapping[str, int]]) -> list[Box]:
    days: dict[str, dict[int, Mapping[str, int]]] = defaultdict(dict)
    for (replicate, day), counted in counts.items():
        days[replicate][day] = counted
    return [Box(replicate, seeds, days[replicate]) for replicate, seeds in sown.items()]


def _boxes_of_seeds(places: Sequence[SeedPlace], outcomes: Mapping[int, SeedOutcome]) -> list[Box]:
    """A box for each sheet. A large sheet is divided into hundreds, so that it has replicates to compare."""
    sheets: dict[int, list[SeedPlace]] = defaultdict(list)
    for place in places:
        sheets[place.sheet_number].append(place)
    boxes = []
    for number, seeds in sorted(sheets.items()):
        parts = round(len(seeds) / 100) if len(seeds) > _LARGEST_BOX else 1
        for part in range(parts):
            name = tr("Sheet {number}", number=number)
            if parts > 1:
                name += tr(", part {part}", part=part + 1)
            start = part * len(seeds) // parts
            end = (part + 1) * len(seeds) // parts
            counted = [outcomes[place.id] for place in seeds[start:end] if place.id in outcomes]
            boxes.append(Box(name, end - start, _counts_by_day(counted)))
    return boxes


def _counts_by_day(outcomes: Sequence[SeedOutcome]) -> dict[int, Counter[str]]:
    viable, not_viable = STAINS
    days: dict[int, Counter[str]] = defaultdict(Counter)
    for seed in outcomes:
        if seed.day and seed.outcome:
            days[seed.day][seed.outcome] += 1
            if seed.viable is not None:
                days[seed.day][viable if seed.viable else not_viable] += 1
    return days
