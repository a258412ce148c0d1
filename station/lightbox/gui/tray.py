"""Counting, measuring and identifying the seeds in view, and keeping the count with a lot."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PyQt6.QtGui import QHideEvent, QImage
from PyQt6.QtWidgets import QComboBox

from station.core.lab import Lab
from station.core.language import tr
from station.core.reports.model import Table
from station.lightbox.gui.capture_bar import CaptureBar
from station.lightbox.gui.editor import TrayDialog, problem_of, tally_of
from station.lightbox.gui.feed import Feed
from station.lightbox.gui.live import LivePanel
from station.lightbox.gui.preview import Marking
from station.lightbox.records.captures import StoredModel
from station.lightbox.records.trays import TrayCount
from station.lightbox.report.cultivar import tray_table
from station.lightbox.workflow import cultivars, studies, trays
from station.lightbox.workflow.rig import Rig
from station.lightbox.workflow.trays import Tray
from station.ui.dialogs import choose_target
from station.ui.image_view import to_image
from station.ui.widgets import DataTable, button, column, label, row
from station.ui.workspace import LabPage, Workspace


@dataclass(frozen=True)
class _Measured:
    """A tray as the tab shows it, worked out off the GUI thread. One that cannot be counted has no table."""

    tray: Tray
    picture: QImage
    table: Table | None


def _measured(tray: Tray) -> _Measured:
    if tray.scene.found.uncountable:
        return _Measured(tray, to_image(tray.scene.rgb), None)
    return _Measured(tray, QImage.fromData(tray.scene.numbered()), tray_table(tray.seeds))


class TrayTab(LabPage):
    """The tab that counts and measures the seeds in view, and with a model identifies them."""

    def __init__(self, workspace: Workspace, feed: Feed, live: LivePanel) -> None:
        super().__init__(workspace)
        self._feed = feed
        self._live = live
        self._tray: Tray | None = None
        self._counts: list[TrayCount] = []

        self.model = QComboBox()
        self.model.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.count = label(role="headline", wrap=True)
        self.table = DataTable()
        self.bar = CaptureBar(feed, self._capture)
        self.resume = button(tr("Back to the preview"), partial(self._show, None))
        self.save_table = button(tr("Save table…"), self._save_table)
        self.save_picture = button(tr("Save picture…"), self._save_picture)

        self.correct = button(tr("Correct…"), self._correct)
        self.keep = button("", self._keep)
        self.withdraw = button(tr("Withdraw the last count…"), self._withdraw)
        workspace.opened.connect(self._refresh_if_shown)

        choice = row(label(tr("Identify by")), (self.model, 1))
        actions = row(self.resume, None, self.save_table, self.save_picture, spacing=6)
        self.setLayout(
            column(
                choice,
                self.bar,
                row((self.count, 1), self.correct),
                (self.table, 1),
                actions,
                row((self.keep, 1), self.withdraw),
                spacing=10,
            )
        )
        self._show(None)

    def refresh(self) -> None:
        def read(lab: Lab, code: str) -> tuple[list[StoredModel], list[TrayCount]]:
            return cultivars.kept(lab), trays.kept(lab, code) if code else []

        self.load(read, lambda found: self._list(*found))

    def hideEvent(self, event: QHideEvent | None) -> None:
        if not event.spontaneous():
            self._show(None)

    def _list(self, models: list[StoredModel], counts: list[TrayCount]) -> None:
        self._counts = counts
        self.keep.setText(tr("Keep with the lot {code}", code=self.workspace.code))
        self.keep.setVisible(bool(self.workspace.code))
        self.withdraw.setVisible(bool(counts))
        chosen = self.model.currentText()
        self.model.clear()
        self.model.addItem(tr("no model: only count and measure"), None)
        for stored in models:
            self.model.addItem(stored.name, stored)
        self.model.setCurrentIndex(max(self.model.findText(chosen), 0))

    def _capture(self) -> None:
        stored = self.model.currentData()
        ellipse = self._feed.ellipse

        def measure(rig: Rig) -> _Measured:
            model = cultivars.load(self.lab, stored) if stored else None
            return _measured(trays.of_view(rig, ellipse, model))

        self._feed.capture(measure, self._show)

    def _show(self, measured: _Measured | None) -> None:
        """Hold a tray's picture and list its seeds, or with None go back to the preview."""
        if not self.isVisible():  # The operator left the tab while it was measured.
            measured = None
        self._tray = measured.tray if measured else None
        table = measured.table if measured else None
        for action in (self.resume, self.correct):
            action.setEnabled(measured is not None)
        for action in (self.save_table, self.save_picture, self.keep):
            action.setEnabled(table is not None)
        self.table.set_columns(table.columns if table else [])
        self.table.fill(table.rows if table else [])
        if measured is None:
            self._live.hold(None)
            self.count.setText("")
            return

        self._live.hold(measured.picture, Marking.NONE)
        self.count.setText(tally_of(measured.tray))
        problem = problem_of(measured.tray)
        self.tell(problem, "caution" if problem else "")

    def _correct(self) -> None:
        def corrected(tray: Tray) -> None:
            self.tasks.run(partial(_measured, tray), self._show)

        assert self._tray is not None
        TrayDialog(self, self.workspace, self._tray, corrected)

    def _keep(self) -> None:
        tray = self._tray
        assert tray is not None
        code = self.workspace.code

        def kept(number: int) -> None:
            self.keep.setEnabled(False)
            self.tell(tr("Kept with the lot {lot} as tray count {number}.", lot=code, number=number))

        self.change(lambda lab, *_: trays.keep(lab, code, tray), kept)

    def _withdraw(self) -> None:
        last = self._counts[-1].id
        self.change(lambda lab, code, why: trays.withdraw(lab, code, last, why))

    def _save_table(self) -> None:
        seeds = self._tray.seeds
        if path := choose_target(self, tr("Save the measurements"), "tray", "csv"):
            self.tasks.run(partial(studies.save_measurements, seeds, path), partial(self._saved, path))

    def _save_picture(self) -> None:
        tray = self._tray
        if tray and (path := choose_target(self, tr("Save the numbered picture"), "tray", "png")):
            self.tasks.run(partial(tray.save_picture, path), partial(self._saved, path))

    def _saved(self, path: Path, _: None) -> None:
        self.tell(tr("Saved {path}", path=path))
