"""Starting a germination test, and keeping its dates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from station.core.errors import InputError
from station.core.lab import Lab
from station.core.language import phrase, plural, tr
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.core.text import number_ranges, reason_for, tidy
from station.germination.records.counts import Conditions, GerminationRecords, GerminationTest
from station.germination.results import GerminationState
from station.germination.workflow import conditions as test_conditions
from station.germination.workflow import results, schedule, undoing
from station.xray.records.sheets import SeedPlace, SheetRecords
from station.xray.workflow import numbering

MAX_REPLICATES = 64
MAX_REPLICATE_SEEDS = 10_000
_NOT_RECORDED = Conditions()


def sow(
    lab: Lab,
    code: str,
    sown_on: date | None = None,
    replicates: Sequence[int] = (),
    count_days: Sequence[int] = (),
    reason: str = "",
    conditions: Conditions = _NOT_RECORDED,
) -> GerminationTest:
    """Starts a test of plain replicates of the given sizes, or else of the X-rayed seeds not yet sown.

    A second test is a retest, and takes the place of the first in the lot's result.
    """
    named = {str(number): seeds for number, seeds in enumerate(replicates, start=1)}
    with lab.changing(code) as (records, lot), undoing.undoable(records, lot, tr("the sowing")):
        return start(lab, records, lot, sown_on or lab.today(), named, count_days, reason, conditions)


def start(
    lab: Lab,
    records: Transaction,
    lot: Lot,
    sown_on: date | None,
    replicates: Mapping[str, int],
    count_days: Sequence[int] = (),
    reason: str = "",
    conditions: Conditions = _NOT_RECORDED,
) -> GerminationTest:
    """Start a test within a transaction, as ``sow`` describes. ``replicates`` are the seeds sown, by name."""
    schedule.check_sowing_date(lab, lot, sown_on)
    conditions = test_conditions.checked(conditions)
    days = schedule.checked_days(lab, count_days or lab.rules.rules_for(lot.species).count_days)
    sizes_are_allowed = all(0 < seeds <= MAX_REPLICATE_SEEDS for seeds in replicates.values())
    if len(replicates) > MAX_REPLICATES or not sizes_are_allowed:
        raise InputError(
            tr(
                "A test may have {max_replicates} replicates of 1 to {max_replicate_seeds:,} seeds. Check the numbers.",
                max_replicates=MAX_REPLICATES,
                max_replicate_seeds=MAX_REPLICATE_SEEDS,
            )
        )
    places = [] if replicates else unsown(records, lot)
    if not (replicates or places):
        raise InputError(
            tr("The lot {code!r} has no X-rayed seeds left to sow. Sow plain replicates instead.", code=lot.code)
        )
    earlier = GerminationRecords(records).tests(lot.id)
    if earlier:
        reason_for(
            tr("The lot {code!r} has a germination test, and a retest takes its place in the result.", code=lot.code),
            reason,
        )

    if places:
        numbering.fix_all(records, lot)
    reason = tidy(reason, tr("reason"))
    sheets = sorted({place.sheet_number for place in places})
    GerminationRecords(records).add_test(
        lot.id,
        sown_on=sown_on,
        count_days=days,
        sheets=sheets,
        replicates=dict(replicates),
        reason=reason,
        conditions=conditions,
    )

    if sheets:
        what = tr("sheets {sheets}", sheets=number_ranges(sheets))
    else:
        what = plural(len(replicates), "replicate", "replicates")
    detail = tr(
        "{seeds}, {what}, sown {sown_on}",
        seeds=plural(len(places) or sum(replicates.values()), "seed", "seeds"),
        what=what,
        sown_on=sown_on or tr("on a date not recorded"),
    )
    action = phrase("Started a retest") if earlier else phrase("Started the germination test")
    records.lots.log(lot.id, action, detail, reason)
    schedule.update_due(records, lot)
    return in_force(records, lot)


def reschedule(
    lab: Lab,
    code: str,
    sown_on: date | None,
    count_days: Sequence[int] = (),
    reason: str = "",
    conditions: Conditions = _NOT_RECORDED,
) -> None:
    """Correct the sowing date, the count days or the conditions of the test in force. What is not given stays."""
    with lab.changing(code) as (records, lot):
        test = in_force(records, lot)
        with undoing.undoable(records, lot, tr("the dates or conditions")):
            _change_dates(lab, records, lot, sown_on or test.sown_on, count_days or test.count_days, reason)
            test_conditions.change(records, lot, test, conditions, reason)


def _change_dates(
    lab: Lab, records: Transaction, lot: Lot, sown_on: date | None, count_days: Sequence[int], reason: str
) -> None:
    test = in_force(records, lot)
    days = schedule.checked_days(lab, count_days)
    if (sown_on, days) == (test.sown_on, test.count_days):
        return
    if sown_on != test.sown_on:
        schedule.check_sowing_date(lab, lot, sown_on)
    state = results.state_of(records, lot, test)
    if state.summary.by_day:
        schedule.check_day(lab, sown_on, max(state.summary.by_day))
        reason_for(tr("The test has counts already."), reason)
    if any(box.waiting(days[-1]) < 0 for box in state.boxes):
        raise InputError(
            tr(
                "With the final count on day {day}, hard or fresh seeds would be counted twice. Correct their counts "
                "first.",
                day=days[-1],
            )
        )
    GerminationRecords(records).change_test(test, sown_on=sown_on, count_days=days)
    detail = tr(
        "sown {sown_on} → {sown_on2}; count days {count_days} → {days}",
        sown_on=test.sown_on or tr("unknown"),
        sown_on2=sown_on or tr("unknown"),
        count_days=test.count_days,
        days=days,
    )
    records.lots.log(lot.id, phrase("Changed the test's dates"), detail, tidy(reason, tr("reason")))
    schedule.update_due(records, lot)


@dataclass(frozen=True)
class Bench:
    """What the germination page needs of a lot: its test in force, and what could be sown."""

    current: GerminationState | None
    unsown: int
    count_days: list[int]
    """With ``unsown``, what a new test would have."""


def bench(lab: Lab, code: str) -> Bench:
    with lab.viewing(code) as (records, lot):
        current = results.current(lab, records, lot)
        return Bench(current, len(unsown(records, lot)), lab.rules.rules_for(lot.species).count_days)


def unsown(records: Transaction, lot: Lot) -> list[SeedPlace]:
    """The seeds of sheets that are in no test, or in one that was given up before its first count."""
    germination = GerminationRecords(records)
    sown_sheets = set()
    for test in germination.tests(lot.id):
        if any(seed.outcome for seed in germination.outcomes(test).values()):
            sown_sheets.update(test.sheets)
    return [place for place in SheetRecords(records).places(lot.id) if place.sheet_number not in sown_sheets]


def in_force(records: Transaction, lot: Lot) -> GerminationTest:
    tests = GerminationRecords(records).tests(lot.id)
    if not tests:
        raise InputError(tr("The lot {code!r} has no germination test. Sow it first.", code=lot.code))
    return tests[-1]


def add_new_sheets(lab: Lab, records: Transaction, lot: Lot, sheets: Sequence[int], notices: list[str]) -> None:
    """Add sheets to a seed-by-seed test, if they are imported on the day of sowing. Later ones were not sown."""
    tests = GerminationRecords(records).tests(lot.id)
    if not (tests and tests[-1].sheets and sheets):
        return
    if tests[-1].sown_on == lab.today():
        GerminationRecords(records).change_test(tests[-1], sheets=[*tests[-1].sheets, *sheets])
        numbering.fix_all(records, lot)
        schedule.update_due(records, lot)
    else:
        notices.append(
            tr("The lot was sown before these seeds were imported, so they are not in its germination test.")
        )
