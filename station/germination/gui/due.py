"""The day's list: each box that is due for a count, across lots."""

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtGui import QColor, QHideEvent

from station.core.language import plural, tr
from station.germination.report import due as due_report
from station.germination.results import BoxProgress, DueCount
from station.germination.workflow import due
from station.ui.dialogs import choose_target
from station.ui.widgets import DataTable, button, column, label, row, shortcut
from station.ui.workspace import LabPage, Workspace

_OVERDUE = QColor("#9a4b00")


class DuePage(LabPage):
    """A row for each box to count. Enter opens one, and a finished count comes back here, to the next."""

    box_chosen = pyqtSignal(str, int, str)
    """With the lot's code, the count's day and the box's key."""
    undo_wanted = pyqtSignal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._rows: list[tuple[DueCount, BoxProgress]] = []
        self._lots_before: list[str] = []
        self._place = 0
        """With ``_lots_before``, each row's lot and the selected row as the list last stood."""
        self._listed_on = self.lab.today()

        self.summary = label(role="heading", wrap=True)
        self.print_sheet = button(tr("Sheet to fill in…"), self._save_sheet)
        self.print_sheet.setToolTip("Ctrl+P")
        self.count = button(tr("Count this box"), self._open_box, "primary")
        self.table = DataTable(stretch=1)
        self.table.itemActivated.connect(self._open_box)
        self.setFocusProxy(self.table)

        hint = tr(
            "Enter opens the box, and Enter again goes to the next. F2 comes back here, and Ctrl+P saves the sheet."
        )
        top = row((self.summary, 1), self.print_sheet, self.count)
        self.setLayout(column(top, self.table, label(hint, "quiet", wrap=True), margin=16, spacing=12))
        shortcut(self, "Ctrl+P", self.print_sheet.click)
        shortcut(self, "Ctrl+Z", self.undo_wanted.emit)

    def refresh(self) -> None:
        self.load(lambda lab, _: due.counts_due(lab), self._show)

    def hideEvent(self, event: QHideEvent | None) -> None:
        """Empty the list, so that on coming back no box can be opened that has been counted since."""
        if not event.spontaneous():
            self._remember_place()
            self._rows = []
            self.table.fill([])

    def _remember_place(self) -> None:
        if self._rows:
            self._place = max(self.table.currentRow(), 0)
            self._lots_before = [count.lot.code for count, _ in self._rows]

    def _show(self, counts: list[DueCount]) -> None:
        self._remember_place()
        self._rows = [(count, box) for count in counts for box in count.boxes]
        today = self.lab.today()
        if today != self._listed_on:  # A new day begins at the top.
            self._listed_on = today
            self._lots_before = []
        table = due_report.table(counts, today)
        self.table.set_columns(table.columns)
        self.table.fill(table.rows, self._row_to_select())
        for index, (count, _) in enumerate(self._rows):
            if count.due_on < today:
                self.table.item(index, table.columns.index(tr("Due"))).setForeground(_OVERDUE)

        lots = plural(len(counts), "lot", "lots")
        boxes = plural(len(self._rows), "box", "boxes")
        self.summary.setText(
            tr("To count: {boxes} of {lots}.", boxes=boxes, lots=lots) if counts else tr("No count is due.")
        )
        self.print_sheet.setEnabled(bool(counts))
        self.count.setEnabled(bool(counts))

    def _row_to_select(self) -> int | None:
        """The first box of the lot that was selected, or else of the next lot that is still due."""
        codes = [count.lot.code for count, _ in self._rows]
        for code in self._lots_before[self._place :]:
            if code in codes:
                return codes.index(code)
        return 0 if codes else None

    def _open_box(self) -> None:
        if self._rows:
            count, box = self._rows[self.table.currentRow()]
            self.box_chosen.emit(count.lot.code, count.day, box.key)

    def _save_sheet(self) -> None:
        if path := choose_target(self, tr("Save the count sheet"), f"counts-{self.lab.today()}", "pdf"):
            self.tasks.run_slow(
                tr("Making the count sheet"),
                lambda _: due.save_sheet(self.lab, path),
                lambda _: self.tell(tr("Saved {path}", path=path)),
            )
