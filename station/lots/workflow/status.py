"""Registering lots, and telling what each needs next."""

from dataclasses import asdict, dataclass, replace
from datetime import date
from enum import StrEnum

from languages import fill_in, phrase, tr
from station.core import rule_updates
from station.core.errors import InputError
from station.core.lab import Lab
from station.core.records.database import Transaction
from station.core.records.lots import Lot, LotDetails
from station.core.text import required, tidy
from station.germination.analysis.progress import Verdict
from station.germination.workflow import sowing
from station.lightbox.analysis import PurityVerdict
from station.lightbox.workflow import results
from station.yam.records.line import Kind

PAGE = 50


class Step(StrEnum):
    IMPORT = "import radiographs"
    CONFIRM = "confirm the sheets"
    GRADE = "grade the seeds"
    SOW = "sow"
    WAIT = "germinating"
    COUNT = "count due"
    RETEST = "retest"
    PHOTOGRAPH = "photograph more seeds"
    SETTLE = "a yam is unfinished"
    REPORT = "issue the report"
    REISSUE = "changed since its report"
    DONE = "reported"


@dataclass(frozen=True)
class Status:
    lot: Lot
    step: Step
    seeds: int
    next_count_on: date | None
    germination_percent: int | None
    verdict: Verdict | None
    purity: PurityVerdict | None


def register(lab: Lab, code: str, details: LotDetails, *, simulated: bool = False) -> str:
    """Returns the code as it was stored."""
    code, details = required(code, tr("lot code")), _checked(details, lab.today())
    rule_updates.take_harmless(lab)
    with lab.database.writing(lab.stamp()) as records:
        if known := records.lots.find(code):
            raise InputError(
                tr("The lot {code!r} is already registered. Open it, or use another code.", code=known.code)
            )
        records.lots.log(records.lots.add(code, details, simulated=simulated), phrase("Registered the lot"))
    return code


def correct(lab: Lab, code: str, reason: str = "", **changes: str | date | None) -> None:
    """``changes`` are fields of ``LotDetails``."""
    with lab.changing(code) as (records, lot):
        details = _checked(replace(lot.details, **changes), lab.today())  # type: ignore[arg-type]
        records.lots.set_details(lot, details)
        told = [
            fill_in(
                "{detail}: {old} → {new}",
                detail=tr(name.replace("_", " ")),
                old=getattr(lot, name) or tr("none"),
                new=value or tr("none"),
            )
            for name, value in asdict(details).items()
            if value != getattr(lot, name)
        ]
        if told:
            records.lots.log(lot.id, phrase("Corrected the details"), "; ".join(told), tidy(reason, tr("reason")))


def status(lab: Lab, code: str) -> Status:
    with lab.viewing(code) as (records, lot):
        return _status(lab, records, lot)


def listing(lab: Lab, words: str = "", newest: int = PAGE) -> list[Status]:
    """Every matching lot with a count due, the longest overdue first; then the newest of the others."""
    with lab.database.reading() as records:
        due = [_status(lab, records, lot) for lot in records.lots.search(words, None, due_by=lab.today())]
        listed = {entry.lot.id for entry in due}
        others = [lot for lot in records.lots.search(words, newest + len(due)) if lot.id not in listed]
        due.sort(key=lambda entry: entry.next_count_on or date.max)
        return due + [_status(lab, records, lot) for lot in others[:newest]]


def _status(lab: Lab, records: Transaction, lot: Lot) -> Status:
    sheets, tests = records.sheets.of_lot(lot.id), records.germination.tests(lot.id)
    standing = sowing.findings(lab, records, lot, tests[-1]).standing if tests else None
    due_on = tests[-1].next_count_on if tests else None
    reported, purity = lot.reported_revision == lot.revision, results.verdict(records, lot)
    last_yam = records.line.last_state(lot.id)
    other_bench_only = (purity is not None or last_yam is not None) and not sheets and not tests
    has_result = other_bench_only or bool(standing and standing.result and standing.verdict is not Verdict.RETEST)
    if last_yam and last_yam.kind == Kind.UNKNOWN:
        step = Step.SETTLE
    elif due_on and due_on <= lab.today():
        step = Step.COUNT
    elif has_result and reported:
        step = Step.DONE
    elif any(sheet.confirmed_by is None for sheet in sheets):
        step = Step.CONFIRM
    elif sheets and not lot.grading_closed and (lot.scheme or not tests):
        step = Step.GRADE
    elif purity is PurityVerdict.MORE_SEEDS and not reported:
        step = Step.PHOTOGRAPH
    elif has_result:
        step = Step.REPORT if lot.reported_revision is None else Step.REISSUE
    elif standing is None:
        step = Step.SOW if sheets else Step.IMPORT
    else:
        step = Step.WAIT if standing.verdict is Verdict.IN_PROGRESS else Step.RETEST
    percent = standing.result.percentages["normal"] if standing and standing.result else None
    seeds = records.sheets.count_seeds(lot.id)
    return Status(lot, step, seeds, due_on, percent, standing.verdict if standing else None, purity)


def _checked(details: LotDetails, today: date) -> LotDetails:
    for what, day in ((tr("sampling"), details.sampled_on), (tr("receipt"), details.received_on)):
        if day and day > today:
            raise InputError(tr("The date of {what}, {day}, is in the future. Correct it.", what=what, day=day))
    if details.sampled_on and details.received_on and details.sampled_on > details.received_on:
        raise InputError(tr("The sample would have been received before it was taken. Correct one of the dates."))
    return replace(
        details,
        species=required(details.species, tr("species"), 200),
        cultivar=tidy(details.cultivar, tr("cultivar"), 200),
        customer=tidy(details.customer, tr("customer")),
        sample=tidy(details.sample, tr("description of the sample")),
    )
