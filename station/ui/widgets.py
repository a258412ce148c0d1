"""Small builders of widgets and layouts. Labels made here show their text as it is, never as markup.

A ``role`` is a property by which the style sheet selects a widget.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QKeyEvent, QMouseEvent
from PyQt6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QComboBox,
    QDateEdit,
    QDoubleSpinBox,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QSizePolicy,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from station.core.reports.model import Cell, shown

LayoutItem = QWidget | QLayout | None | tuple[QWidget | QLayout, int]
"""What a row or column holds. None is empty space that stretches, and a pair gives a part its stretch factor."""

_EARLIEST = date(2000, 1, 1)
_WIDEST_FITTED_COLUMN = 330
"""In pixels."""


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    if wrap:  # So that a long word cannot push the window past the screen.
        widget.setMinimumWidth(1)
    return widget


def button(text: str, action: Callable[[], object], role: str = "") -> QPushButton:
    widget = QPushButton(text.replace("&", "&&"))  # Qt takes a single one for the mark of a shortcut.
    widget.setProperty("role", role)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: action())
    return widget


def name_box(placeholder: str) -> QComboBox:
    """A box to pick a name or type a new one. It completes none, or a new "Ana" would become the known "Anabela"."""
    box = QComboBox()
    box.setEditable(True)
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    box.setCompleter(None)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.lineEdit().setPlaceholderText(placeholder)
    return box


def offer(box: QComboBox, names: Sequence[str]) -> None:
    """Replace the names to pick from, and keep what is typed."""
    offered = [box.itemText(index) for index in range(box.count())]
    if list(names) == offered:
        return
    typed = box.currentText()
    box.blockSignals(True)
    box.clear()
    box.addItems(names)
    box.setCurrentIndex(-1)
    box.setEditText(typed)
    box.blockSignals(False)


def restyle(widget: QWidget, name: str, value: str) -> None:
    """Sets a property that the style sheet selects on."""
    widget.setProperty(name, value)
    for each in (widget, *widget.findChildren(QWidget)):
        each.style().unpolish(each)
        each.style().polish(each)


def row(*parts: LayoutItem, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: LayoutItem, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def _filled(layout: QBoxLayout, parts: Sequence[LayoutItem], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QWidget):
            layout.addWidget(item, stretch)
        else:
            layout.addLayout(item, stretch)
    return layout


def panel(layout: QLayout, role: str = "", width: int | None = None) -> QFrame:
    """A widget that holds a layout."""
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    if width:
        frame.setFixedWidth(width)
    return frame


class DataTable(QTableWidget):
    """Read-only rows, of which one can be selected. The column ``stretch`` takes the width that is left."""

    def __init__(self, columns: Sequence[str] = (), stretch: int | None = None) -> None:
        super().__init__()
        self._stretch = stretch
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMaximumSectionSize(1200)
        self.set_columns(columns)

    def set_columns(self, columns: Sequence[str]) -> None:
        self.setColumnCount(len(columns))
        self.setHorizontalHeaderLabels(columns)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        if self._stretch is not None and columns:
            self.horizontalHeader().setSectionResizeMode(self._stretch, QHeaderView.ResizeMode.Stretch)

    def fill(self, rows: Sequence[Sequence[Cell]], selected: int | None = None) -> None:
        """Replace the rows and the selection, and emit no signal."""
        self.blockSignals(True)
        self.setRowCount(len(rows))
        for index in range(self.columnCount()):
            self._fill_column(index, [cells[index] for cells in rows])
        self.setCurrentCell(-1 if selected is None else selected, 0)
        self.blockSignals(False)

    def _fill_column(self, index: int, cells: Sequence[Cell]) -> None:
        is_numeric = bool(cells) and not any(isinstance(cell, str) for cell in cells)
        side = Qt.AlignmentFlag.AlignRight if is_numeric and index > 0 else Qt.AlignmentFlag.AlignLeft
        alignment = side | Qt.AlignmentFlag.AlignVCenter
        self.horizontalHeaderItem(index).setTextAlignment(alignment)
        for place, cell in enumerate(cells):
            item = QTableWidgetItem(shown(cell))
            item.setTextAlignment(alignment)
            self.setItem(place, index, item)
        if index != self._stretch:
            self.resizeColumnToContents(index)
            self.setColumnWidth(index, min(self.columnWidth(index), _WIDEST_FITTED_COLUMN))

    def fit_rows(self) -> None:
        """Takes the height of all its rows, for a page that scrolls as a whole."""
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizeAdjustPolicy(QAbstractItemView.SizeAdjustPolicy.AdjustToContents)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)


class TickList(QListWidget):
    """Names, each with a tick box."""

    def fill(self, names: Iterable[str], ticked: Iterable[str]) -> None:
        self.clear()
        ticked = set(ticked)
        for name in names:
            item = QListWidgetItem(name, self)
            item.setCheckState(Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked)

    def ticked(self) -> list[str]:
        items = map(self.item, range(self.count()))
        return [item.text() for item in items if item.checkState() is Qt.CheckState.Checked]


class DecimalField(QDoubleSpinBox):
    """A field for a number, with a decimal point or comma.

    Qt alone would drop the mark that the language does not use, and read 1.5 as 15.
    """

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event.text() in (".", ","):
            event = QKeyEvent(event.type(), event.key(), event.modifiers(), self.locale().decimalPoint())
        super().keyPressEvent(event)


class DateField(QDateEdit):
    """A field for a date, or for none if ``blank`` gives the words for that."""

    def __init__(self, value: date | None, today: date, blank: str = "") -> None:
        super().__init__()
        self.setDisplayFormat("yyyy-MM-dd")
        self.setCalendarPopup(True)
        # Qt has no empty date. It shows the special text for the minimum, which so stands for none.
        self.setMinimumDate(min(_EARLIEST, value or _EARLIEST) - timedelta(1))
        self.setSpecialValueText(blank)
        self.setDate(value or self.minimumDate())
        self._today = today

    def value(self) -> date | None:
        return None if self.date() == self.minimumDate() else self.date().toPyDate()

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        """Open an empty field's calendar at this month, and not at the minimum."""
        super().mousePressEvent(event)
        if self.value() is None:
            self.calendarWidget().setCurrentPage(self._today.year, self._today.month)
