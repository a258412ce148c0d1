"""The words for where a lot stands."""

from PyQt6.QtCore import QObject

from station.engines.follow_up import Verdict
from station.engines.purity import PurityVerdict
from station.workflows.lots import Status, Step


class StepWords(QObject):
    def state(self, status: Status) -> str:
        return {
            Step.IMPORT: self.tr("Registered"),
            Step.CONFIRM: self.tr("Sheets to confirm"),
            Step.GRADE: self.tr("Being graded"),
            Step.SOW: self.tr("Ready to sow"),
            Step.WAIT: self.tr("Germinating"),
            Step.COUNT: self.tr("Count due"),
            Step.RETEST: self.tr("Retest needed"),
            Step.PHOTOGRAPH: self.tr("Purity undecided"),
            Step.SETTLE: self.tr("A yam is unfinished"),
            Step.REPORT: self.tr("Ready to report"),
            Step.REISSUE: self.tr("Changed since its report"),
            Step.DONE: self.tr("Reported"),
        }[status.step]

    def action(self, status: Status) -> str:
        return {
            Step.IMPORT: self.tr("Next: import radiographs"),
            Step.CONFIRM: self.tr("Next: check and confirm the sheets"),
            Step.GRADE: self.tr("Next: grade, then close grading"),
            Step.SOW: self.tr("Next: sow the seeds"),
            Step.WAIT: self.tr("Next: count on {date}")
            if status.next_count_on
            else self.tr("Next: complete the counts"),
            Step.COUNT: self.tr("Next: enter the count that is due"),
            Step.RETEST: self.tr("Next: repeat the germination test"),
            Step.PHOTOGRAPH: self.tr("Next: photograph more seeds"),
            Step.SETTLE: self.tr("Next: see to the unfinished yam"),
            Step.REPORT: self.tr("Next: issue the report"),
            Step.REISSUE: self.tr("Next: reissue the report"),
            Step.DONE: self.tr("Finished: see the report"),
        }[status.step].format(date=status.next_count_on)

    def purity(self, status: Status) -> str:
        words = {
            PurityVerdict.PASS: self.tr("passes"),
            PurityVerdict.FAIL: self.tr("fails"),
            PurityVerdict.MORE_SEEDS: self.tr("undecided"),
        }
        return words[status.purity] if status.purity else ""

    def germination(self, status: Status) -> str:
        words = {
            Verdict.PASS: self.tr("{percent}%, passes"),
            Verdict.FAIL: self.tr("{percent}%, fails"),
            Verdict.NO_MINIMUM: self.tr("{percent}%"),
            Verdict.RETEST: self.tr("out of tolerance"),
        }
        return words.get(status.verdict or Verdict.IN_PROGRESS, "").format(percent=status.germination_percent)
