"""Counting, measuring and identifying the seeds in view, outside any lot."""

from functools import partial
from pathlib import Path

from PyQt6.QtGui import QHideEvent, QImage
from PyQt6.QtWidgets import QComboBox

from station.core.language import tr
from station.lightbox.gui.capture_bar import CaptureBar
from station.lightbox.gui.feed import Feed
from station.lightbox.gui.live import LivePanel
from station.lightbox.gui.preview import Marking
from station.lightbox.records.captures import StoredModel
from station.lightbox.report.cultivar import tray_table
from station.lightbox.workflow import cultivars, studies, trays
from station.lightbox.workflow.rig import Rig
from station.lightbox.workflow.trays import Tray
from station.ui.dialogs import choose_target
from station.ui.widgets import DataTable, button, column, label, row
from station.ui.workspace import LabPage, Workspace


class TrayTab(LabPage):
    """The tab that counts and measures the seeds in view, and with a model identifies them. It stores nothing."""

    def __init__(self, workspace: Workspace, feed: Feed, live: LivePanel) -> None:
        super().__init__(workspace)
        self._feed = feed
        self._live = live
        self._tray: Tray | None = None

        self.model = QComboBox()
        self.model.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.count = label(role="headline")
        self.table = DataTable()
        self.bar = CaptureBar(feed, self._capture)
        self.resume = button(tr("Back to the preview"), partial(self._show, None))
        self.save_table = button(tr("Save table…"), self._save_table)
        self.save_picture = button(tr("Save picture…"), self._save_picture)

        choice = row(label(tr("Identify by")), (self.model, 1))
        actions = row(self.resume, None, self.save_table, self.save_picture, spacing=6)
        self.setLayout(column(choice, self.bar, self.count, (self.table, 1), actions, spacing=10))
        self._show(None)

    def refresh(self) -> None:
        self.load(lambda lab, _: cultivars.kept(lab), self._list)

    def hideEvent(self, event: QHideEvent | None) -> None:
        if not event.spontaneous():
            self._show(None)

    def _list(self, models: list[StoredModel]) -> None:
        chosen = self.model.currentText()
        self.model.clear()
        self.model.addItem(tr("no model: only count and measure"), None)
        for stored in models:
            self.model.addItem(stored.name, stored)
        self.model.setCurrentIndex(max(self.model.findText(chosen), 0))

    def _capture(self) -> None:
        stored = self.model.currentData()
        ellipse = self._feed.ellipse

        def measure(rig: Rig) -> Tray:
            model = cultivars.load(self.lab, stored) if stored else None
            return trays.of_view(rig, ellipse, model)

        self._feed.capture(measure, self._show)

    def _show(self, tray: Tray | None) -> None:
        """Hold a tray's picture and list its seeds, or with None go back to the preview."""
        if not self.isVisible():  # The operator left the tab while it was measured.
            tray = None
        self._tray = tray
        for action in (self.resume, self.save_table, self.save_picture):
            action.setEnabled(tray is not None)
        if tray is None:
            self._live.hold(None)
            self.count.setText("")
            self.table.set_columns([])
            self.table.fill([])
            return

        self._live.hold(QImage.fromData(tray.picture), Marking.NONE)
        self.count.setText(tr("Seeds: {count}", count=len(tray.seeds)))
        table = tray_table(tray.seeds)
        self.table.set_columns(table.columns)
        self.table.fill(table.rows)
        self.tell(tray.refused or "", "caution" if tray.refused else "")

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
