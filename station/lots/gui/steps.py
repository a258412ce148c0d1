"""The words for where a lot stands."""

from languages import fill_in, tr
from station.germination.analysis.progress import Verdict
from station.lightbox.analysis import PurityVerdict
from station.lots.workflow.status import Status, Step


def state(status: Status) -> str:
    return {
        Step.IMPORT: tr("Registered"),
        Step.CONFIRM: tr("Sheets to confirm"),
        Step.GRADE: tr("Being graded"),
        Step.SOW: tr("Ready to sow"),
        Step.WAIT: tr("Germinating"),
        Step.COUNT: tr("Count due"),
        Step.RETEST: tr("Retest needed"),
        Step.PHOTOGRAPH: tr("Purity undecided"),
        Step.SETTLE: tr("A yam is unfinished"),
        Step.REPORT: tr("Ready to report"),
        Step.REISSUE: tr("Changed since its report"),
        Step.DONE: tr("Reported"),
    }[status.step]


def action(status: Status) -> str:
    return {
        Step.IMPORT: tr("Next: import radiographs"),
        Step.CONFIRM: tr("Next: check and confirm the sheets"),
        Step.GRADE: tr("Next: grade, then close grading"),
        Step.SOW: tr("Next: sow the seeds"),
        Step.WAIT: tr("Next: count on {date}", date=status.next_count_on)
        if status.next_count_on
        else tr("Next: complete the counts"),
        Step.COUNT: tr("Next: enter the count that is due"),
        Step.RETEST: tr("Next: repeat the germination test"),
        Step.PHOTOGRAPH: tr("Next: photograph more seeds"),
        Step.SETTLE: tr("Next: see to the unfinished yam"),
        Step.REPORT: tr("Next: issue the report"),
        Step.REISSUE: tr("Next: reissue the report"),
        Step.DONE: tr("Finished: see the report"),
    }[status.step]


def purity(status: Status) -> str:
    words = {
        PurityVerdict.PASS: tr("passes"),
        PurityVerdict.FAIL: tr("fails"),
        PurityVerdict.MORE_SEEDS: tr("undecided"),
    }
    return words[status.purity] if status.purity else ""


def germination(status: Status) -> str:
    words = {
        Verdict.PASS: tr("{percent}%, passes"),
        Verdict.FAIL: tr("{percent}%, fails"),
        Verdict.NO_MINIMUM: tr("{percent}%"),
        Verdict.RETEST: tr("out of tolerance"),
    }
    return fill_in(words.get(status.verdict or Verdict.IN_PROGRESS, ""), percent=status.germination_percent)
