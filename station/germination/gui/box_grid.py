"""Seed-by-seed outcomes, on a grid that mirrors the germination box."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

from PyQt6.QtCore import QItemSelectionModel, QModelIndex, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QKeyEvent, QPainter, QPen
from PyQt6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QPushButton,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from station.core.language import tr
from station.germination.analysis.progress import LOST, STAINS, UNGERMINATED
from station.germination.files.seed_names import seed_name
from station.germination.report import keys
from station.germination.results import BoxProgress, BoxSeed, GerminationState
from station.ui.widgets import DataTable, button, column, label, panel, row

_COLOURS = {
    "normal": "#bfe6cb",
    "abnormal": "#fbe3a8",
    "hard": "#d9d2ee",
    "fresh": "#c4e0f3",
    "dead": "#e6c3bf",
    LOST: "#cfd4d3",
}
_KEYS_WITHOUT_TEXT: set[int] = {Qt.Key.Key_Delete, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown}
_MOST_ROWS_OF_THREE_LINES = 7


class _SeedCell(QStyledItemDelegate):
    """The painter of a seed's cell. It frames a selected one, so that its colour still shows."""

    def paint(self, painter: QPainter | None, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        selected = QStyle.StateFlag.State_Selected in option.state
        plain = QStyleOptionViewItem(option)
        plain.state &= ~(QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus)
        super().paint(painter, plain, index)
        if selected:
            painter.setPen(QPen(QColor("#16302f"), 3))
            painter.drawRect(option.rect.adjusted(1, 1, -2, -2))


class _Grid(QTableWidget):
    """A table that hands typed keys on, instead of searching by them. A held key counts once."""

    key_pressed = pyqtSignal(int, str)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        plain = not event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
        is_ours = event.text() or event.key() in _KEYS_WITHOUT_TEXT
        if plain and is_ours:
            if not event.isAutoRepeat():
                self.key_pressed.emit(event.key(), event.text())
        else:
            super().keyPressEvent(event)


class BoxGrid(QWidget):
    """The grid on which outcomes are typed. The cursor moves on at once, and a cell changes once it is on disk."""

    outcome_given = pyqtSignal(list, object)
    stain_given = pyqtSignal(list, object)
    extra_seed_found = pyqtSignal()
    box_done = pyqtSignal(bool)
    """With whether the analyst said that nothing is new in it."""
    when_saved = pyqtSignal(object)
    """Asks that a function be called once the grid shows all that has been typed."""
    warned = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__()
        self._names = keys.entry_names()
        self._test: GerminationState | None = None
        self._day = 0
        self._places: list[BoxSeed] = []
        self._progress: list[BoxProgress] = []
        self._stopped_at: BoxSeed | None = None
        """Where a wrong key stopped the typing."""
        self._is_staining_dead = False

        self.boxes = DataTable([tr("Sheet"), tr("Left"), ""], stretch=0)
        self.boxes.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.boxes.itemSelectionChanged.connect(self._draw)

        self.grid = _Grid()
        self.grid.setItemDelegate(_SeedCell(self.grid))
        self.grid.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.grid.setTabKeyNavigation(False)
        for header, least in ((self.grid.horizontalHeader(), 72), (self.grid.verticalHeader(), 36)):
            header.setMinimumSectionSize(least)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            header.setHighlightSections(False)
        self.grid.key_pressed.connect(self._press)
        self.setFocusProxy(self.grid)

        self._keys: dict[int, Callable[[], None]] = {
            Qt.Key.Key_Space: self._skip,
            Qt.Key.Key_Backspace: partial(self._give, None),
            Qt.Key.Key_Enter: partial(self.box_done.emit, False),
            Qt.Key.Key_0: partial(self.box_done.emit, True),
            Qt.Key.Key_PageUp: partial(self._turn, -1),
            Qt.Key.Key_PageDown: partial(self._turn, 1),
        }
        self._lay_out(self._entry_buttons(), self._box_buttons())

    def _entry_buttons(self) -> list[QWidget]:
        buttons: list[QWidget] = []
        for entry, letter in keys.entry_letters().items():
            action = partial(self._stain, entry == STAINS[0]) if entry in STAINS else partial(self._give, entry)
            buttons.append(self._key_button(ord(letter), f"{letter}  {self._names[entry]}", action))
        return buttons

    def _box_buttons(self) -> list[QWidget]:
        select_rest = partial(self.when_saved.emit, self._select_rest)
        select_untested = partial(self.when_saved.emit, self._select_untested)
        self.rest = self._key_button(Qt.Key.Key_R, "R  " + tr("Select the rest"), select_rest)
        return [
            self.rest,
            self._key_button(Qt.Key.Key_T, "T  " + tr("Next for TZ"), select_untested),
            self._key_button(Qt.Key.Key_Plus, "+  " + tr("Extra seed"), self.extra_seed_found.emit),
            self._key_button(Qt.Key.Key_Delete, "Del  " + tr("Clear"), partial(self._give, None)),
            self._key_button(Qt.Key.Key_Return, "Enter  " + tr("Box done"), partial(self.box_done.emit, False)),
        ]

    def _key_button(self, key: int, text: str, action: Callable[[], None]) -> QPushButton:
        """A button for an action, which its key then does too."""
        self._keys[key] = action
        widget = button(text, action, "key")
        widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return widget

    def _press(self, key: int, text: str) -> None:
        if key in self._keys:
            self._keys[key]()
        elif text.isprintable() and (selected := self._selected()):
            self.stop_at(selected[0])
            told = tr(
                "{key} is not a key here. Press Space to go on at seed {number}.",
                key=text.upper(),
                number=seed_name(selected[0]),
            )
            self.warned.emit(told)

    def _lay_out(self, entry_buttons: list[QWidget], box_buttons: list[QWidget]) -> None:
        hint = tr("Space skips a seed, and Page Down a box. 0 says that nothing is new in a box. TZ is tetrazolium.")
        left = panel(column((self.boxes, 1), *box_buttons, spacing=4), width=190)
        right = column((self.grid, 1), label(hint, "quiet", wrap=True), spacing=4)
        self.setLayout(column(row(*entry_buttons, None, spacing=4), (row(left, (right, 1), spacing=12), 1), spacing=6))

    @property
    def current_box(self) -> str | None:
        """The key of the box that is shown."""
        return self._progress[self.boxes.currentRow()].key if self._progress else None

    def show_test(self, test: GerminationState, day: int) -> None:
        """Show a test at one count. Another count starts at the first box that is not done."""
        same = self._test is not None and (self._test.test.id, self._day) == (test.test.id, day)
        shown = self.current_box if same else None
        self._test = test
        self._day = day
        if not same:
            self._places = []
        self._progress = test.progress(day)
        wanted = [box.key == shown if shown else not box.is_done for box in self._progress]
        rows = [[box.key, box.left, "✓" if box.is_done else ""] for box in self._progress]
        self.boxes.fill(rows, wanted.index(True) if any(wanted) else 0)
        self._draw()

    def go_to_box(self, key: str) -> None:
        for index, box in enumerate(self._progress):
            if box.key == key:
                self.boxes.selectRow(index)

    def go_to_seed(self, seed_id: int) -> None:
        for place in self._test.places:
            if place.id == seed_id:
                self.go_to_box(str(place.sheet_number))
                self._select(place)

    def stop_at(self, number: int) -> None:
        """Select nothing until the analyst goes on, so that the keys after a wrong one mark no wrong seeds."""
        self._stopped_at = next((place for place in self._places if place.number == number), None)
        self.grid.clearSelection()

    def step_to_untested(self) -> None:
        """Go on to the next seed for tetrazolium. After a hard or fresh seed, dead ones are passed over."""
        later = [place for place in self._later_places() if self._is_untested(place, UNGERMINATED)]
        living = [place for place in later if self._is_untested(place, ("hard", "fresh"))]
        self._select(next(iter(later if self._is_staining_dead else living), None))

    def _turn(self, step: int) -> None:
        if 0 <= self.boxes.currentRow() + step < len(self._progress):
            self.boxes.selectRow(self.boxes.currentRow() + step)

    def _draw(self) -> None:
        assert self._test is not None
        shown = self.current_box
        places = [place for place in self._test.places if str(place.sheet_number) == shown]
        places.sort(key=lambda place: (place.box_row, place.box_column))
        if not places or places != self._places:
            self._start_box(places)
        for place in places:
            result = self._test.outcomes.get(place.id)
            self._item(place).setText(self._cell_text(place))
            self._item(place).setBackground(QColor(_COLOURS[result.outcome] if result and result.outcome else "white"))

    def _cell_text(self, place: BoxSeed) -> str:
        """The seed's number, outcome, and day or stain. A box of many rows has room for only two lines."""
        number = seed_name(place.number)
        result = self._test.outcomes.get(place.id)
        if result is None or result.outcome is None:
            return number
        outcome = self._names[result.cut_test or result.outcome]
        if self.grid.rowCount() > _MOST_ROWS_OF_THREE_LINES:
            note = {True: "TZ+", False: "TZ\u2212", None: f"d{result.day}"}[result.viable]
            return f"{number} · {note}\n{outcome}"
        viable, not_viable = (self._names[stain] for stain in STAINS)
        note = {True: viable, False: not_viable, None: tr("day {day}", day=result.day)}[result.viable]
        return f"{number}\n{outcome}\n{note}"

    def _start_box(self, places: list[BoxSeed]) -> None:
        """Make an empty grid for another box, with the cursor on its first seed that is left."""
        self._places = places
        self.grid.clear()
        self.grid.setRowCount(max((place.box_row for place in places), default=0))
        self.grid.setColumnCount(max((place.box_column for place in places), default=0))
        for cell in product(range(self.grid.rowCount()), range(self.grid.columnCount())):
            item = QTableWidgetItem()
            self.grid.setItem(*cell, item)
            item.setBackground(QColor("#e3e7e6"))
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
        self._select(next(filter(self._test.is_left, places), None))

    def _item(self, place: BoxSeed) -> QTableWidgetItem:
        item = self.grid.item(place.box_row - 1, place.box_column - 1)
        assert item is not None
        return item

    def _selected(self) -> list[int]:
        return [place.number for place in self._places if self._item(place).isSelected()]

    def _select(self, place: BoxSeed | None) -> None:
        """Select one seed. Past the last one nothing is selected, so that a stray key marks none."""
        self._stopped_at = None
        self.grid.clearSelection()
        if place:
            self.grid.setCurrentItem(self._item(place), QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _to_mark(self) -> list[int]:
        """The selected seeds. If there are none, the analyst is told."""
        numbers = self._selected()
        if numbers:
            self._stopped_at = None
        elif self._stopped_at:
            number = seed_name(self._stopped_at.number)
            self.warned.emit(
                tr("Nothing was marked after a wrong key. Press Space to go on at seed {number}.", number=number)
            )
        else:
            self.warned.emit(
                tr("That key marked nothing: no seed is selected. Check the box, or press + for an extra seed.")
            )
        return numbers

    def _give(self, entry: str | None) -> None:
        if numbers := self._to_mark():
            self.outcome_given.emit(numbers, entry)
            if entry and len(numbers) == 1:
                self._step_on()

    def _stain(self, viable: bool) -> None:
        if numbers := self._to_mark():
            (first,) = (place for place in self._places if place.number == numbers[0])
            self._is_staining_dead = self._is_untested(first, ("dead",))
            self.stain_given.emit(numbers, viable)

    def _is_untested(self, place: BoxSeed, outcomes: Sequence[str]) -> bool:
        result = self._test.outcomes.get(place.id)
        return result is not None and result.outcome in outcomes and result.viable is None and not result.cut_test

    def _later_places(self) -> list[BoxSeed]:
        here = self.grid.currentRow() + 1, self.grid.currentColumn() + 1
        return [place for place in self._places if (place.box_row, place.box_column) > here]

    def _step_on(self) -> None:
        self._select(next(filter(self._test.is_left, self._later_places()), None))

    def _skip(self) -> None:
        if self._stopped_at and not self._selected():
            self._select(self._stopped_at)
            self.warned.emit("")
        else:
            self._step_on()

    def _select_rest(self) -> None:
        """Select the seeds that are left, but not those that were found hard or fresh at this very count."""
        for place in self._places:
            result = self._test.outcomes.get(place.id)
            is_counted = result is not None and result.day == self._day
            self._item(place).setSelected(self._test.is_left(place) and not is_counted)

    def _select_untested(self) -> None:
        """Go to the first hard or fresh seed with no tetrazolium result, in this box or else in any."""
        for place in (*self._places, *self._test.places):
            if self._is_untested(place, ("hard", "fresh")):
                self.go_to_seed(place.id)
                return
        self.warned.emit(tr("No hard or fresh seed lacks a tetrazolium result."))
