"""Seed-by-seed outcomes, on a grid that mirrors the germination box."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import product

from PyQt6.QtCore import QItemSelectionModel, QModelIndex, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QKeyEvent, QPainter, QPen
from PyQt6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from station.core.language import tr
from station.germination.analysis.progress import UNGERMINATED, is_final
from station.germination.results import GerminationState
from station.ui.widgets import DataTable, button, column, label, panel, row
from station.xray.records.sheets import SeedPlace

_COLOURS = {"normal": "#bfe6cb", "abnormal": "#fbe3a8", "hard": "#d9d2ee", "fresh": "#c4e0f3", "dead": "#e6c3bf"}


def outcome_names() -> dict[str, str]:
    """Each outcome's name in the user's language."""
    return {
        "normal": tr("Normal"),
        "abnormal": tr("Abnormal"),
        "hard": tr("Hard"),
        "fresh": tr("Fresh"),
        "dead": tr("Dead"),
    }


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

    key_pressed = pyqtSignal(int)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        plain = not event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
        if plain and (event.text() or event.key() == Qt.Key.Key_Delete):
            if not event.isAutoRepeat():
                self.key_pressed.emit(event.key())
        else:
            super().keyPressEvent(event)


class BoxGrid(QWidget):
    """The grid on which outcomes are typed. The cursor moves on at once, and a cell changes once it is on disk."""

    outcome_given = pyqtSignal(list, object)
    stain_given = pyqtSignal(list, object)

    def __init__(self) -> None:
        super().__init__()
        self._names = outcome_names()
        self._test: GerminationState | None = None
        self._day = 0
        self._marked: set[int] = set()  # In this box, some perhaps still on their way to the disk.
        self._places: list[SeedPlace] = []
        self._sheets: list[int] = []

        self.boxes = DataTable([tr("Sheet"), tr("Seeds left")], stretch=0)
        self.boxes.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.boxes.itemSelectionChanged.connect(self._draw)

        self.grid = _Grid()
        self.grid.setItemDelegate(_SeedCell(self.grid))
        self.grid.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        for header, least in ((self.grid.horizontalHeader(), 72), (self.grid.verticalHeader(), 54)):
            header.setMinimumSectionSize(least)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            header.setHighlightSections(False)
        self.grid.key_pressed.connect(self._press)

        self._keys: dict[int, Callable[[], None]] = {
            Qt.Key.Key_Space: partial(self._step_on, self._is_left),
            Qt.Key.Key_Delete: partial(self._give, None),
            Qt.Key.Key_Backspace: partial(self._give, None),
        }
        buttons = []
        for outcome, name in self._names.items():
            buttons.append(self._key_button(outcome[0].upper(), name, partial(self._give, outcome)))
        buttons.append(self._key_button("V", tr("TZ viable"), partial(self._stain, True)))
        buttons.append(self._key_button("X", tr("TZ not viable"), partial(self._stain, False)))
        self.rest = button(tr("Select the seeds left"), self._select_rest)
        buttons.append(button(tr("Clear"), partial(self._give, None)))
        self._lay_out(buttons)

    def _key_button(self, key: str, name: str, action: Callable[[], None]) -> QWidget:
        """A button for an action, which its key then does too."""
        self._keys[ord(key)] = action
        return button(f"{key}  {name}", action)

    def _press(self, key: int) -> None:
        if key in self._keys:
            self._keys[key]()

    def _lay_out(self, buttons: list[QWidget]) -> None:
        for each in (*buttons, self.rest):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        hint = label(
            tr(
                "A key marks the selected seeds and moves on. Space skips a seed, and Delete clears it. TZ is "
                "tetrazolium."
            ),
            "quiet",
            wrap=True,
        )
        left = panel(column((self.boxes, 1), self.rest), width=180)
        right = column(row(*buttons, None, spacing=4), (self.grid, 1), hint)
        self.setLayout(row(left, (right, 1), spacing=12))

    def show_test(self, test: GerminationState, day: int) -> None:
        """Show a test at one count. Another count starts again at the first seed that is left."""
        same = self._test is not None and (self._test.test.id, self._day) == (test.test.id, day)
        self._test = test
        self._day = day
        if not same:
            self._places = []
        self._sheets = sorted({place.sheet_number for place in test.places})
        left = Counter(place.sheet_number for place in test.places if self._is_left(place))
        index = self.boxes.currentRow() if same and self.boxes.currentRow() < len(self._sheets) else 0
        self.boxes.fill([[sheet, left[sheet]] for sheet in self._sheets], index)
        self._draw()

    def _is_left(self, place: SeedPlace) -> bool:
        """Whether the seed has no final outcome yet."""
        assert self._test is not None
        result = self._test.outcomes.get(place.id)
        return result is None or not is_final(result.outcome, result.day, self._test.test.count_days[-1])

    def _draw(self) -> None:
        assert self._test is not None
        sheet = self._sheets[self.boxes.currentRow()] if self._sheets else None
        places = [place for place in self._test.places if place.sheet_number == sheet]
        places.sort(key=lambda place: (place.box_row, place.box_column))
        if not places or places != self._places:
            self._start_box(places)

        stains = {True: tr("TZ viable"), False: tr("TZ not viable")}
        for place in places:
            result = self._test.outcomes.get(place.id)
            lines = [str(place.number)]
            colour = "white"
            if result and result.outcome:
                lines.append(self._names[result.outcome])
                lines.append(tr("day {day}", day=result.day) if result.viable is None else stains[result.viable])
                colour = _COLOURS[result.outcome]
            self._item(place).setText("\n".join(lines))
            self._item(place).setBackground(QColor(colour))

    def _start_box(self, places: list[SeedPlace]) -> None:
        """Make an empty grid for another box, with the cursor on its first seed that is left."""
        self._places = places
        self._marked = set()
        self.grid.clear()
        self.grid.setRowCount(max((place.box_row for place in places), default=0))
        self.grid.setColumnCount(max((place.box_column for place in places), default=0))
        for cell in product(range(self.grid.rowCount()), range(self.grid.columnCount())):
            item = QTableWidgetItem()
            self.grid.setItem(*cell, item)
            item.setBackground(QColor("#e3e7e6"))
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
        if first := next(filter(self._is_left, places), None):
            self.grid.setCurrentItem(self._item(first))
        self.grid.setFocus()

    def _item(self, place: SeedPlace) -> QTableWidgetItem:
        item = self.grid.item(place.box_row - 1, place.box_column - 1)
        assert item is not None
        return item

    def _selected(self) -> list[int]:
        return [place.number for place in self._places if self._item(place).isSelected()]

    def _give(self, outcome: str | None) -> None:
        if numbers := self._selected():
            self.outcome_given.emit(numbers, outcome)
            self._marked = self._marked.union(numbers) if outcome else self._marked.difference(numbers)
            if outcome and len(numbers) == 1:
                self._step_on(self._is_left)

    def _stain(self, viable: bool) -> None:
        if numbers := self._selected():
            self.stain_given.emit(numbers, viable)
            if len(numbers) == 1:
                self._step_on(self._is_untested)

    def _is_untested(self, place: SeedPlace) -> bool:
        result = self._test.outcomes.get(place.id)
        return result is not None and result.outcome in UNGERMINATED and result.viable is None

    def _step_on(self, wanted: Callable[[SeedPlace], bool]) -> None:
        """Select the next wanted seed. Past the last one nothing is selected, so that a stray key marks none."""
        here = self.grid.currentRow() + 1, self.grid.currentColumn() + 1
        later = (place for place in self._places if (place.box_row, place.box_column) > here and wanted(place))
        self.grid.clearSelection()
        if following := next(later, None):
            self.grid.setCurrentItem(self._item(following), QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _select_rest(self) -> None:
        for place in self._places:
            self._item(place).setSelected(self._is_left(place) and place.number not in self._marked)
        self.grid.setFocus()
