"""The tab that shows the evaluators' agreement across lots."""

from station.ui.blocks import BlocksView, drawn
from station.ui.widgets import column
from station.ui.workspace import LabPage, Workspace
from station.xray.report import evaluators as evaluator_report
from station.xray.workflow import evaluators


class EvaluatorsTab(LabPage):
    """It uses only lots whose grading is closed, and so gives nothing away to a blind evaluator."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view = BlocksView()
        self.setLayout(column(self.view, margin=12))

    def refresh(self) -> None:
        self.load(
            lambda lab, _: drawn(evaluator_report.blocks(evaluators.agreement_record(lab))),
            self.view.show_blocks,
            slow=True,
        )
