"""What each lot needs next."""

from datetime import date

from station.core.lab import Lab
from station.core.language import phrase
from station.core.lot_test import Step, Urgency
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.core.settings.species import SpeciesSettings
from station.lots.results import Assessment, LotStatus
from station.lots.workflow import judging

PAGE = 50
"""How many of the newest lots are listed at first."""

REPORT = Step("issue the report", phrase("Ready to report"), phrase("Next: issue the report"), Urgency.WANTED)
REISSUE = Step(
    "changed since its report", phrase("Changed since its report"), phrase("Next: reissue the report"), Urgency.WANTED
)
DONE = Step("reported", phrase("Reported"), phrase("Finished: see the report"), Urgency.OPTIONAL)


def status(lab: Lab, code: str) -> LotStatus:
    with lab.viewing(code) as (records, lot):
        return _status(lab, records, lot, lab.rules)


def listing(lab: Lab, words: str = "", newest: int = PAGE) -> list[LotStatus]:
    """Every matching lot with work due, the longest overdue first; then the newest of the others."""
    rules = lab.rules
    with lab.database.reading() as records:
        due_ids = {lot_id for test in lab.lot_tests for lot_id in test.lots_due(records, lab.today())}
        due = [_status(lab, records, lot, rules) for lot in records.lots.search(words, None, among=due_ids)]
        due.sort(key=lambda entry: entry.step.due_on or date.max)
        others = [lot for lot in records.lots.search(words, newest + len(due)) if lot.id not in due_ids]
        return due + [_status(lab, records, lot, rules) for lot in others[:newest]]


def _status(lab: Lab, records: Transaction, lot: Lot, rules: SpeciesSettings) -> LotStatus:
    assessment = judging.assess(lab, records, lot, rules)
    is_begun = any(assessment.findings.values())
    steps = []
    invitations = []
    for test, finding in assessment.findings.items():
        step = test.next_step(records, lot, finding, lab.today())
        if step and is_begun and finding is None and step.urgency is Urgency.OPTIONAL:
            invitations.append(step)  # To begin another test, which gives way to the work in hand.
        elif step:
            steps.append(step)
    steps.sort(key=lambda step: step.urgency)
    steps += invitations
    return LotStatus(assessment, _next_step(assessment, steps))


def _next_step(assessment: Assessment, steps: list[Step]) -> Step:
    """Choose among the steps that the tests ask for, the most urgent first, and the steps of the report."""
    lot = assessment.lot
    is_held_up = any(step.urgency in (Urgency.UNDER_WAY, Urgency.WANTED) for step in steps)
    is_ready = assessment.has_result and not is_held_up
    if steps and (steps[0].urgency is Urgency.AT_ONCE or not is_ready):
        return steps[0]
    if lot.is_reported:
        return DONE
    if steps and steps[0].urgency in (Urgency.UNFINISHED, Urgency.UNDECIDED):
        return steps[0]
    return REPORT if lot.reported_revision is None else REISSUE
