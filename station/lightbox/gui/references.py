"""Capturing the reference seeds of each cultivar."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtWidgets import QComboBox, QFormLayout, QLineEdit

from station.core.lab import Lab
from station.core.language import fill_in, tr
from station.core.reports.model import Cell
from station.lightbox.gui.capture_bar import CaptureBar
from station.lightbox.gui.editor import CaptureDialog
from station.lightbox.gui.feed import Feed
from station.lightbox.records.captures import StoredCapture, Withdrawal
from station.lightbox.workflow import correcting, references
from station.lightbox.workflow.rig import Rig
from station.ui.dialogs import ask_reason
from station.ui.widgets import DataTable, button, column, label, name_box, offer, row
from station.ui.workspace import LabPage, Workspace


class ReferencesTab(LabPage):
    """The tab that captures reference seeds into a set, and shows how many each cultivar has."""

    def __init__(self, workspace: Workspace, feed: Feed) -> None:
        super().__init__(workspace)
        self._feed = feed
        self._captures: list[StoredCapture] = []

        self.collection: QComboBox = name_box(tr("such as the species' name"))
        self.cultivar = name_box("")
        self.origin = QLineEdit()
        self.origin.setPlaceholderText(tr("where the seeds came from"))
        self.collection.editTextChanged.connect(self.refresh)

        self.bar = CaptureBar(feed, self._capture, self._capture_all)
        self.table = DataTable([tr("Cultivar"), tr("Seeds"), tr("Lots"), tr("Days")], stretch=0)
        self.table.itemClicked.connect(lambda item: self.cultivar.setEditText(self.table.item(item.row(), 0).text()))
        self.undo = button(tr("Withdraw the last capture…"), self._withdraw)
        self.review = button(tr("See and correct…"), self._review)
        self.withdrawn = DataTable([tr("Withdrawn"), tr("When"), tr("Who"), tr("Reason")], stretch=3)
        self.withdrawn.setMaximumHeight(110)
        self._lay_out()

    def _lay_out(self) -> None:
        form = QFormLayout()
        form.addRow(tr("Reference set"), self.collection)
        form.addRow(tr("Cultivar"), self.cultivar)
        form.addRow(tr("From lot"), self.origin)
        advice = tr(
            "Capture about 100 seeds of each cultivar, from several lots and on several days. Then train a model "
            "under Models."
        )
        self.setLayout(
            column(
                form,
                self.bar,
                (self.table, 1),
                self.withdrawn,
                row((self.review, 1), (self.undo, 1)),
                label(advice, "quiet", wrap=True),
                spacing=10,
            )
        )

    def refresh(self) -> None:
        name = self.collection.currentText()

        def read(lab: Lab, _code: str) -> tuple[list[str], list[StoredCapture], list[Withdrawal]]:
            return references.collections(lab), references.captured(lab, name), references.withdrawals(lab, name)

        self.load(read, lambda found: self._show(*found))

    def _show(self, names: list[str], captures: list[StoredCapture], withdrawals: list[Withdrawal]) -> None:
        self.withdrawn.fill(
            [[each.capture_id, each.recorded_at[:10], each.recorded_by, each.reason] for each in withdrawals]
        )
        self.withdrawn.setVisible(bool(withdrawals))

        self._captures = captures
        cultivars = sorted({capture.cultivar for capture in captures})
        is_first_listing = not self.collection.count()
        offer(self.collection, names)
        offer(self.cultivar, cultivars)
        if is_first_listing and names and not self.collection.currentText():
            self.collection.setEditText(names[0])
        self.table.fill([_cultivar_row(cultivar, captures) for cultivar in cultivars])
        self.undo.setEnabled(bool(captures))
        self.review.setEnabled(bool(captures))

    def _review(self) -> None:
        opener = partial(correcting.of_set, self.lab, str(self._captures[-1].collection))
        CaptureDialog(self, self.workspace, self._captures, opener)

    def _job(self) -> Callable[[Rig], int]:
        """The job that takes one capture, under the names that the fields hold now."""
        collection = self.collection.currentText()
        cultivar = self.cultivar.currentText()
        origin = self.origin.text()
        return lambda rig: references.capture(self.lab, rig, self._feed.ellipse, collection, cultivar, origin)

    def _capture(self) -> None:
        text = tr("Seeds kept as {cultivar}: {count}.")
        cultivar = self.cultivar.currentText()
        self._feed.capture(self._job(), lambda count: self.tell(fill_in(text, cultivar=cultivar, count=count)))

    def _capture_all(self) -> None:
        job = self._job()
        self._feed.capture_all(lambda: job)

    def _withdraw(self) -> None:
        last = self._captures[-1]
        text = tr("Take capture {number}, of {cultivar}, out of the set?", number=last.id, cultivar=last.cultivar)

        def withdraw(reason: str) -> None:
            self.change(
                lambda lab, *_: references.withdraw(lab, str(last.collection), last.id, reason),
                lambda _: self._feed.forget(),
            )

        ask_reason(self, text, withdraw)


def _cultivar_row(cultivar: str, captures: list[StoredCapture]) -> list[Cell]:
    own = [capture for capture in captures if capture.cultivar == cultivar]
    seeds = sum(capture.seeds for capture in own)
    lots = {capture.origin for capture in own}
    days = {capture.taken_on for capture in own}
    return [cultivar, seeds, len(lots), len(days)]
