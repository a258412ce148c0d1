"""Plain counts for each replicate."""

from functools import partial
from typing import NamedTuple

from PyQt6.QtCore import QObject, Qt, pyqtSignal
from PyQt6.QtWidgets import QGridLayout, QLabel, QScrollArea, QWidget

from station.core.language import tr
from station.germination.analysis.percentages import OUTCOMES
from station.germination.analysis.progress import CUT_TEST, STAINS, Box, with_cut_test_as_dead
from station.germination.report import keys
from station.germination.results import GerminationState
from station.germination.workflow.sowing import MAX_REPLICATE_SEEDS
from station.ui.widgets import CountField, button, column, label, panel, restyle, row

_COUNTS = (*OUTCOMES, *CUT_TEST, *STAINS)
_SEEDS = "seeds"
_COLUMNS = (*_COUNTS, _SEEDS)


class _Cell(NamedTuple):
    """One figure of one count."""

    test_id: int
    day: int
    replicate: str
    name: str


class ReplicateCounts(QWidget):
    """A row of fields for each replicate. Empty and infested seeds are typed apart from the other dead ones."""

    row_entered = pyqtSignal(str)
    save_wanted = pyqtSignal()

    def __init__(self, key_filter: QObject) -> None:
        super().__init__()
        self.fields: dict[str, dict[str, CountField]] = {}
        self._key_filter = key_filter
        self._test: GerminationState | None = None
        self._day = 0
        self._left: dict[str, QLabel] = {}
        self._states: dict[str, QLabel] = {}
        self._drafts: dict[_Cell, int] = {}
        """What is typed and not saved, the last typed last. It stays while another count or lot is shown."""

        self._area = QScrollArea()
        self._area.setWidgetResizable(True)
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.save = button(tr("Save what is typed"), self.save_wanted.emit)
        hint = tr(
            "Enter only what is new at this count. Enter saves a replicate and goes to the next. Hard and fresh seeds "
            "count at the final count. If seeds are lost or extra, correct the number in the box. TZ is tetrazolium."
        )
        self.setLayout(column(label(hint, "quiet", wrap=True), (self._area, 1), row(None, self.save)))

    def show_count(self, test: GerminationState, day: int) -> None:
        """Show one count, with whatever was typed of it and is not saved yet."""
        is_other = self._test is None or (self._test.test.id, self._day) != (test.test.id, day)
        had_focus = self.isAncestorOf(self.window().focusWidget())
        self._test = test
        self._day = day
        if is_other:
            self._build()
        for replicate in self.fields:
            self._show_row(replicate)
        if is_other and had_focus:
            self.take_focus()

    def take_focus(self) -> None:
        """Put the cursor in the first replicate that is not done."""
        boxes = self._test.progress(self._day)
        self.go_to_box(next((box for box in boxes if not box.is_done), boxes[0]).key)

    def go_to_box(self, replicate: str, name: str = _COLUMNS[0]) -> None:
        if replicate in self.fields:
            field = self.fields[replicate][name]
            field.setFocus()
            field.selectAll()
            self._area.ensureWidgetVisible(field)

    def unsaved(self) -> list[str]:
        """The replicates of this count in which something is typed."""
        return list(dict.fromkeys(cell.replicate for cell in self._drafts_shown()))

    def counts_of(self, replicate: str) -> dict[str, int]:
        """A row as it is stored, with its empty and infested seeds among the dead."""
        typed = {name: self.fields[replicate][name].value() for name in _COUNTS}
        return with_cut_test_as_dead(typed, all_counted=False)

    def seeds_of(self, replicate: str) -> int:
        return self.fields[replicate][_SEEDS].value()

    def forget_typed(self, test_id: int, day: int, replicates: list[str]) -> None:
        """Drop what was typed of these replicates, now that it is saved."""
        for replicate in replicates:
            for name in _COLUMNS:
                self._drafts.pop(_Cell(test_id, day, replicate, name), None)

    def undo_typing(self) -> bool:
        """Take back the last figure that is typed and not saved, and say whether there was one."""
        cells = self._drafts_shown()
        if cells:
            last = cells[-1]
            del self._drafts[last]
            self._show_row(last.replicate)
            self.go_to_box(last.replicate, last.name)
        return bool(cells)

    def _drafts_shown(self) -> list[_Cell]:
        return [cell for cell in self._drafts if (cell.test_id, cell.day) == (self._test.test.id, self._day)]

    def _build(self) -> None:
        names = keys.entry_names()
        grid = QGridLayout()
        grid.setSpacing(8)
        headings = [tr("Replicate"), *(names[name] for name in _COUNTS), tr("In the box"), tr("Left")]
        for place, heading in enumerate(headings):
            grid.addWidget(label(heading, "quiet"), 0, place)
            grid.setColumnStretch(place, 1)
        grid.setColumnMinimumWidth(len(headings), 110)

        self.fields = {}
        for line, box in enumerate(self._test.boxes, start=1):
            self.fields[box.name] = {name: self._field(box.name, name) for name in _COLUMNS}
            self._left[box.name] = label(role="heading")
            self._states[box.name] = label(role="quiet")
            widgets = [label(box.name, "heading"), *self.fields[box.name].values()]
            for place, widget in enumerate([*widgets, self._left[box.name], self._states[box.name]]):
                grid.addWidget(widget, line, place)
        self._area.setWidget(panel(column(panel(column(grid, margin=14), "card"), None)))

    def _field(self, replicate: str, name: str) -> CountField:
        field = CountField(MAX_REPLICATE_SEEDS)
        field.installEventFilter(self._key_filter)
        field.typed.connect(partial(self._typed, replicate, name))
        field.move_wanted.connect(partial(self._move, replicate, name))
        field.entered.connect(partial(self.row_entered.emit, replicate))
        return field

    def _cell(self, replicate: str, name: str) -> _Cell:
        return _Cell(self._test.test.id, self._day, replicate, name)

    def _box(self, replicate: str) -> Box:
        return next(box for box in self._test.boxes if box.name == replicate)

    def _typed(self, replicate: str, name: str) -> None:
        cell = self._cell(replicate, name)
        self._drafts.pop(cell, None)
        self._drafts[cell] = self.fields[replicate][name].value()
        self._show_row(replicate)

    def _move(self, replicate: str, name: str, rows: int, columns: int) -> None:
        replicates = list(self.fields)
        line = replicates.index(replicate) + rows
        place = _COLUMNS.index(name) + columns
        if 0 <= line < len(replicates) and 0 <= place < len(_COLUMNS):
            self.go_to_box(replicates[line], _COLUMNS[place])

    def _show_row(self, replicate: str) -> None:
        box = self._box(replicate)
        stored = {name: box.days.get(self._day, {}).get(name, 0) for name in _COUNTS}
        stored["dead"] -= sum(stored[name] for name in CUT_TEST)
        stored[_SEEDS] = box.sown
        for name, field in self.fields[replicate].items():
            cell = self._cell(replicate, name)
            _show_figure(field, self._drafts.get(cell, stored[name]), is_draft=cell in self._drafts)

        as_typed = Box(replicate, self.seeds_of(replicate), {**box.days, self._day: self.counts_of(replicate)})
        left = as_typed.waiting(self._test.final_day)
        self._left[replicate].setText(str(left))
        restyle(self._left[replicate], "role", "problem" if left < 0 else "heading")
        unsaved = self.unsaved()
        saved = "✓ " + tr("Saved") if self._day in box.days else ""
        self._states[replicate].setText(tr("Not saved yet") if replicate in unsaved else saved)
        self.save.setEnabled(bool(unsaved))


def _show_figure(field: CountField, value: int, *, is_draft: bool) -> None:
    if field.value() != value:
        field.blockSignals(True)
        field.setValue(value)
        field.blockSignals(False)
        if field.hasFocus():
            field.selectAll()
    mark = "yes" if is_draft else None
    if (field.property("draft") or None) != mark:
        restyle(field, "draft", mark or "")
