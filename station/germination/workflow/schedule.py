"""A test's dates: checking them against each other and the lot's, and keeping when its next count is due."""

from collections.abc import Sequence
from datetime import date, timedelta

from station.core.errors import InputError
from station.core.lab import Lab
from station.core.language import tr
from station.core.records.database import Transaction
from station.core.records.lots import Lot, LotDetails
from station.core.settings.species import MAX_COUNT_DAY
from station.germination.records.counts import GerminationRecords
from station.germination.workflow import results


def update_due(records: Transaction, lot: Lot) -> None:
    """Store when the next count is due. Call it after any change to the seeds or counts of the test in force."""
    germination = GerminationRecords(records)
    tests = germination.tests(lot.id)
    for test in tests:
        due_on = results.state_of(records, lot, test).due_on if test is tests[-1] else None
        if due_on != test.next_count_on:
            germination.change_test(test, next_count_on=due_on)


def check_day(lab: Lab, sown_on: date | None, day: int) -> None:
    """Refuse a count day that is out of range or still to come."""
    if not 1 <= day <= MAX_COUNT_DAY:
        raise InputError(
            tr(
                "Day {day} is not a count day. Give the days since sowing, 1 to {max_count_day}.",
                day=day,
                max_count_day=MAX_COUNT_DAY,
            )
        )
    if sown_on and sown_on + timedelta(day) > lab.today():
        raise InputError(
            tr(
                "Day {day} after the sowing on {sown_on} is {sown_on2}, which is still to come. Correct the day or "
                "the sowing date.",
                day=day,
                sown_on=sown_on,
                sown_on2=sown_on + timedelta(day),
            )
        )


def checked_days(lab: Lab, count_days: Sequence[int]) -> list[int]:
    for day in count_days:
        check_day(lab, None, day)
    return sorted(set(count_days))


def check_sowing_date(lab: Lab, lot: Lot, sown_on: date | None) -> None:
    """Refuse a sowing in the future, or before the lab had the seeds."""
    if sown_on and sown_on > lab.today():
        raise InputError(
            tr("The sowing date, {sown_on}, is in the future. Record the sowing when it is done.", sown_on=sown_on)
        )
    _check_order(sown_on, lot.sampled_on, lot.received_on)


def check_corrected_details(records: Transaction, lot: Lot, corrected: LotDetails) -> None:
    """Refuse a date of sampling or receipt that is corrected to after a sowing. One that is not changed may stay."""
    sampled_on = corrected.sampled_on if corrected.sampled_on != lot.sampled_on else None
    received_on = corrected.received_on if corrected.received_on != lot.received_on else None
    for test in GerminationRecords(records).tests(lot.id):
        _check_order(test.sown_on, sampled_on, received_on)


def _check_order(sown_on: date | None, sampled_on: date | None, received_on: date | None) -> None:
    if sown_on and received_on and sown_on < received_on:
        raise InputError(
            tr(
                "The seeds would have been sown on {sown_on}, before the lot was received on {received_on}. Correct "
                "one of the dates.",
                sown_on=sown_on,
                received_on=received_on,
            )
        )
    if sown_on and sampled_on and sown_on < sampled_on:
        raise InputError(
            tr(
                "The seeds would have been sown on {sown_on}, before the lot was sampled on {sampled_on}. Correct "
                "one of the dates.",
                sown_on=sown_on,
                sampled_on=sampled_on,
            )
        )
