"""Plain counts for each replicate."""

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QGridLayout, QScrollArea, QSpinBox, QWidget

from station.core.language import tr
from station.germination.analysis.percentages import OUTCOMES
from station.germination.analysis.progress import STAINS, Box
from station.germination.gui.box_grid import outcome_names
from station.germination.results import GerminationState
from station.ui.widgets import button, column, label, panel, row


class ReplicateCounts(QWidget):
    """A row of fields for each replicate, in which one count is typed and then saved as a whole."""

    counts_given = pyqtSignal(dict)

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, dict[str, QSpinBox]] = {}
        self._shown: object = None
        self._area = QScrollArea()
        self._area.setWidgetResizable(True)
        self._unsaved = label(tr("Not saved yet"), "problem")
        self.save = button(tr("Save this count"), self._save, "primary")
        hint = tr(
            "Enter only what is new at this count. Hard and fresh seeds count at the final one. TZ is tetrazolium."
        )
        self.setLayout(
            column(label(hint, "quiet", wrap=True), (self._area, 1), row(None, self._unsaved, self.save, spacing=14))
        )

    def show_count(self, test: GerminationState, day: int) -> None:
        """Show one count. What has been typed stays, unless the count or its stored values differ."""
        shown = (test.test.id, test.test.count_days, test.boxes, day)
        if shown == self._shown:
            return
        self._shown = shown
        self.fields = {}
        names = outcome_names() | dict(zip(STAINS, (tr("TZ viable"), tr("TZ not viable")), strict=True))
        grid = QGridLayout()
        grid.setSpacing(10)
        for place, heading in enumerate([tr("Replicate"), tr("Sown"), *names.values(), tr("Left")]):
            grid.addWidget(label(heading, "quiet"), 0, place)
        for line, box in enumerate(test.boxes, start=1):
            self._add_row(grid, line, box, day, test.test.count_days[-1])
        self._area.setWidget(panel(column(panel(column(grid, margin=14), "card"), None)))
        self._unsaved.hide()

    def _add_row(self, grid: QGridLayout, line: int, box: Box, day: int, final_day: int) -> None:
        fields = {name: QSpinBox() for name in (*OUTCOMES, *STAINS)}
        self.fields[box.name] = fields
        left = label(role="heading")

        def count_left() -> None:
            typed = {name: field.value() for name, field in fields.items()}
            totals = Box(box.name, box.sown, {**box.days, day: typed}).totals(final_day)
            left.setText(str(box.sown - sum(totals[outcome] for outcome in OUTCOMES)))
            self._unsaved.show()

        for name, field in fields.items():
            field.setRange(0, 99_999)
            field.setAlignment(Qt.AlignmentFlag.AlignRight)
            field.setValue(box.days.get(day, {}).get(name, 0))
            field.valueChanged.connect(count_left)
        count_left()
        for place, widget in enumerate([label(box.name, "heading"), label(str(box.sown)), *fields.values(), left]):
            grid.addWidget(widget, line, place)

    def _save(self) -> None:
        counts = {}
        for replicate, fields in self.fields.items():
            counts[replicate] = {name: field.value() for name, field in fields.items()}
        self.counts_given.emit(counts)
