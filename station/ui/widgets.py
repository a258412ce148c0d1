"""Small builders. Labels made here show their text as it is, never as markup."""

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

Part = QWidget | QLayout | None | tuple[QWidget | QLayout, int]
"""None is a spring, and a pair gives the part its stretch."""

_EARLIEST = date(2000, 1, 1)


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
    widget = QPushButton(text.replace("&", "&&"))
    widget.setProperty("role", role)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: action())
    return widget


def name_box(placeholder: str) -> QComboBox:
    """To pick a name or type a new one. It completes none, or a new "Ana" would become the known "Anabela"."""
    box = QComboBox()
    box.setEditable(True)
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    box.setCompleter(None)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.lineEdit().setPlaceholderText(placeholder)
    return box


def offer(box: QComboBox, names: Sequence[str]) -> None:
    """Replaces the names to pick from, and keeps what is typed."""
    if list(names) != [box.itemText(index) for index in range(box.count())]:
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


def row(*parts: Part, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def _filled(layout: QBoxLayout, parts: Sequence[Part], margin: int, spacing: int) -> QBoxLayout:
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
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    if width:
        frame.setFixedWidth(width)
    return frame


class DataTable(QTableWidget):
    """Read-only rows, of which one can be selected."""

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
        """Emits no signal."""
        self.blockSignals(True)
        self.setRowCount(len(rows))
        for index in range(self.columnCount()):
            numeric = bool(rows) and not any(isinstance(cells[index], str) for cells in rows)
            side = Qt.AlignmentFlag.AlignRight if numeric and index else Qt.AlignmentFlag.AlignLeft
            self.horizontalHeaderItem(index).setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
            for place, cells in enumerate(rows):
                item = QTableWidgetItem(shown(cells[index]))
                item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
                self.setItem(place, index, item)
            if index != self._stretch:
                self.resizeColumnToContents(index)
                self.setColumnWidth(index, min(self.columnWidth(index), 330))
        self.setCurrentCell(-1 if selected is None else selected, 0)
        self.blockSignals(False)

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
            QListWidgetItem(name, self).setCheckState(
                Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked
            )

    def ticked(self) -> list[str]:
        items = map(self.item, range(self.count()))
        return [item.text() for item in items if item.checkState() is Qt.CheckState.Checked]


class DecimalField(QDoubleSpinBox):
    """Takes a point or a comma. Qt would drop the one that the language does not use, and read 1.5 as 15."""

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event.text() in (".", ","):
            event = QKeyEvent(event.type(), event.key(), event.modifiers(), self.locale().decimalPoint())
        super().keyPressEvent(event)


class DateField(QDateEdit):
    """A date, or none if ``blank`` gives the words for that."""

    def __init__(self, value: date | None, today: date, blank: str = "") -> None:
        super().__init__()
        self.setDisplayFormat("yyyy-MM-dd")
        self.setCalendarPopup(True)
        self.setMinimumDate(min(_EARLIEST, value or _EARLIEST) - timedelta(1))
        self.setSpecialValueText(blank)
        self.setDate(value or self.minimumDate())
        self._today = today

    def value(self) -> date | None:
        return None if self.date() == self.minimumDate() else self.date().toPyDate()

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        super().mousePressEvent(event)
        if self.value() is None:
            self.calendarWidget().setCurrentPage(self._today.year, self._today.month)
