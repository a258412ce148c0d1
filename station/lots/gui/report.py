"""The report page: what the report will say, the issues so far, and the lot's history."""

from functools import partial
from pathlib import Path

from PyQt6.QtWidgets import QComboBox, QHeaderView, QLineEdit, QTabWidget

from languages import tr
from station.core.records.lots import IssuedReport
from station.core.reports import formats
from station.core.reports.model import Block, Finding, Paragraph
from station.lots.report import lot as lot_report
from station.lots.workflow import reporting
from station.lots.workflow.status import Step
from station.ui.blocks import BlocksView
from station.ui.desk import Desk, Page
from station.ui.dialogs import choose_target
from station.ui.widgets import DataTable, button, column, label, panel, row
from station.xray.workflow import grading


class ReportPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._issued: list[IssuedReport] = []
        self._is_current = False
        self.preview = BlocksView()
        self.history = DataTable([tr("When"), tr("Who"), tr("What"), tr("Details")], stretch=3)
        self.history.setWordWrap(True)
        self.history.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        tabs = QTabWidget()
        tabs.addTab(panel(column(self.preview, margin=8)), tr("Result"))
        tabs.addTab(panel(column(self.history, margin=8)), tr("History"))

        self.state = label(wrap=True)
        self.format = QComboBox()
        self.format.addItems([kind.upper() for kind in formats.RENDERERS])
        self.reason = QLineEdit()
        self.reason.setPlaceholderText(tr("Reason for the reissue"))
        self.issue = button("", self._issue, "primary")
        self.draft = button(tr("Save a draft…"), self._draft)
        self.to_grading = button(tr("Go to grading"), lambda: desk.step_wanted.emit(Step.GRADE))
        self.issues = DataTable([tr("Report"), tr("Issued")], stretch=0)
        self.copy = button(tr("Save a copy of the selected one…"), self._copy)
        actions = column(
            label(tr("Test report"), "heading"),
            self.state,
            self.to_grading,
            row(label(tr("Format")), (self.format, 1)),
            self.reason,
            self.issue,
            self.draft,
            label(tr("Issued reports"), "heading"),
            (self.issues, 1),
            self.copy,
            margin=14,
            spacing=10,
        )
        self.setLayout(row((tabs, 1), panel(actions, "card", 360), margin=16, spacing=16))

    def refresh(self) -> None:
        self.load(reporting.reports, self._show, slow=True)

    def forget(self) -> None:
        self.reason.clear()
        self.preview.show_blocks([])
        self.history.fill([])
        self.issues.fill([])

    def _show(self, state: reporting.Reports) -> None:
        dossier, self._issued, self._is_current = state.dossier, state.issued, state.is_current
        blind = bool(dossier.grades) and not dossier.lot.grading_closed
        blocks: list[Block] = list(lot_report.findings(dossier))
        history = dossier.history
        if blind:
            hidden = tr("The result appears when grading is closed, so that the evaluators stay blind.")
            blocks[-1:] = [Finding(tr("X-ray test"), tr("Grading is still open"), hidden)]
            history = [event for event in history if event.action != grading.CORRECTED]
            self.state.setText(tr("Close grading before you make the report."))
        elif state.is_current:
            self.state.setText(tr("{report} is up to date.", report=state.issued[-1].identifier))
        elif state.issued:
            self.state.setText(tr("The lot has changed. A reissue will cite the last report and list the changes."))
            blocks += [Paragraph(tr("Changed since {report}:", report=state.issued[-1].identifier))]
            blocks += [Paragraph(f"• {change}") for change in state.changes]
        else:
            self.state.setText(tr("An issued report is kept unchanged. You can reissue it as results come in."))
        if not dossier.lab.name:
            blocks.append(Paragraph(tr("The laboratory has no name yet. Enter it under Settings, to head the report.")))
        self.preview.show_blocks(blocks)
        self.history.fill(lot_report.history(history).rows)
        rows = [[report.identifier, lot_report.local_time(report.recorded_at)] for report in state.issued]
        self.issues.fill(rows, len(rows) - 1 if rows else None)
        reissue = bool(state.issued) and not state.is_current
        self.issue.setText(
            tr("Save the report…")
            if state.is_current
            else tr("Reissue and save…")
            if reissue
            else tr("Issue and save…")
        )
        self.reason.setVisible(reissue and not blind)
        self.to_grading.setVisible(blind)
        self.issue.setEnabled(not blind)
        self.draft.setEnabled(not blind and not state.is_current)
        self.copy.setEnabled(bool(rows) and not blind)

    def _target(self, stem: str) -> Path | None:
        return choose_target(self, tr("Save the report"), stem, self.format.currentText().lower())

    def _issue(self) -> None:
        number, reason = len(self._issued) + (not self._is_current), self.reason.text()
        if path := self._target(reporting.identifier(self.desk.code, number)):
            self.reason.clear()
            self.change_slowly(
                tr("Making the report"),
                lambda lab, code, progress: reporting.save(lab, code, path, reason, progress),
                partial(self._saved, path),
            )

    def _draft(self) -> None:
        if path := self._target(f"{self.desk.code}-draft"):
            title = tr("Making the draft")
            self.change_slowly(
                title, lambda lab, code, _: reporting.save_draft(lab, code, path), partial(self._saved, path)
            )

    def _copy(self) -> None:
        report = self._issued[self.issues.currentRow()]
        if path := self._target(report.identifier):
            self.change(
                lambda lab, code, _: reporting.save_issued(lab, code, report.number, path), partial(self._saved, path)
            )

    def _saved(self, path: Path, _report: object) -> None:
        self.tell(tr("Saved {path}", path=path))
