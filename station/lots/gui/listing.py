"""The list of lots, and the form that registers or corrects one."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QComboBox, QLineEdit, QTableWidgetItem, QWidget

from station.core import registering
from station.core.language import tr
from station.core.records.lots import Lot, LotDetails
from station.lots.report import verdict
from station.lots.results import LotStatus
from station.lots.workflow import correcting
from station.lots.workflow import status as lots
from station.ui.dialogs import Form
from station.ui.widgets import DataTable, DateField, button, column, label, row, shortcut
from station.ui.workspace import LabPage, Workspace

_DUE = QColor("#9a4b00")


class LotsPage(LabPage):
    """The searchable list of lots, with those that have work due at the top. Selecting one opens it."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._listed: list[LotStatus] = []
        self._limit = lots.PAGE

        self.search = QLineEdit()
        self.search.setPlaceholderText(tr("Search by lot, species, cultivar or customer"))
        self.search.setClearButtonEnabled(True)
        self.search.setMaxLength(200)
        self.search.textChanged.connect(self.refresh)
        self.register = button(tr("Register a lot…"), lambda: LotForm(self, workspace, None), "primary")
        self.edit = button(tr("Edit details…"), lambda: LotForm(self, workspace, self._selected().lot))
        self.more = button(tr("Show more"), self._show_more)
        self.summary = label(role="quiet", wrap=True)

        self.table = DataTable(stretch=1)
        self.table.horizontalHeader().setMinimumSectionSize(90)
        self.table.itemSelectionChanged.connect(self._select)
        self.table.itemActivated.connect(lambda: workspace.step_wanted.emit(self._selected().step))

        tools = row((self.search, 1), self.edit, self.register)
        self.setLayout(column(tools, self.table, row((self.summary, 1), self.more), margin=16, spacing=12))
        self.setFocusProxy(self.search)
        self.setTabOrder(self.search, self.table)
        self.search.returnPressed.connect(self._go_to_table)
        self.register.setToolTip("Ctrl+N")
        shortcut(self, "Ctrl+N", self.register.click)
        shortcut(self, "Ctrl+E", self.edit.click)

    def refresh(self) -> None:
        words = self.search.text()
        limit = self._limit
        self.load(lambda lab, _: lots.listing(lab, words, limit), self._show)

    def _show(self, listed: list[LotStatus]) -> None:
        self._listed = listed
        selected = next((index for index, status in enumerate(listed) if status.lot.code == self.workspace.code), None)
        table = verdict.list_table(listed)
        self.table.set_columns(table.columns)
        self.table.fill(table.rows, selected)

        today = self.lab.today()
        due = [index for index, status in enumerate(listed) if (status.step.due_on or date.max) <= today]
        moved = [index for index, status in enumerate(listed) if status.assessment.moved]
        for index in due:
            due_on = listed[index].step.due_on
            item = self._stress(index, table.columns.index(tr("Due")))
            item.setText(tr("Today") if due_on == today else tr("Overdue since {date}", date=due_on))
        for index in (*due, *moved):
            self._stress(index, table.columns.index(tr("Status")))
        for place in range(2, len(table.columns)):  # Those after the lot and the species may now hold bold text.
            self.table.resizeColumnToContents(place)

        self.edit.setEnabled(selected is not None)
        self.more.setVisible(len(listed) - len(due) >= self._limit)
        self.summary.setText(self._summary(len(due)))

    def _summary(self, due: int) -> str:
        if self._listed:
            return tr("Counts due today: {due}. Double-click a lot to go to its next step.", due=due)
        if self.search.text():
            return tr("No lot matches.")
        return tr("There are no lots yet. Register the first.")

    def _stress(self, row: int, column: int) -> QTableWidgetItem:
        """Make a cell bold and coloured, and return it."""
        item = self.table.item(row, column)
        assert item is not None
        font = item.font()
        font.setBold(True)
        item.setFont(font)
        item.setForeground(_DUE)
        return item

    def _go_to_table(self) -> None:
        """Select the first lot that was found, so that Enter again goes to its next step."""
        self.table.setFocus()
        self.table.selectRow(0)

    def _selected(self) -> LotStatus:
        return self._listed[self.table.currentRow()]

    def _select(self) -> None:
        items = self.table.selectedItems()
        self.edit.setEnabled(bool(items))
        if items:
            status = self._listed[items[0].row()]
            self.workspace.open(status.lot.code)

    def _show_more(self) -> None:
        self._limit *= 4
        self.refresh()


class LotForm(Form):
    """The dialog that corrects a lot's details, or registers a lot if it is given none. It opens itself."""

    def __init__(self, parent: QWidget, workspace: Workspace, lot: Lot | None) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._lot = lot
        today = workspace.lab.today()
        known = list(workspace.lab.rules_last_seen.species)
        details = lot.details if lot else LotDetails("", received_on=today)

        self.code = QLineEdit(lot.code if lot else "")
        self.code.setEnabled(lot is None)
        self.reason = QLineEdit()
        self.species = QComboBox()
        self.species.setEditable(True)
        self.species.addItems(known)
        self.species.setCurrentIndex(-1)
        self.species.setEditText(details.species)
        self.cultivar = QLineEdit(details.cultivar)
        self.customer = QLineEdit(details.customer)
        self.sample = QLineEdit(details.sample)
        self.sampled = DateField(details.sampled_on, today, tr("not known"))
        self.received = DateField(details.received_on, today, tr("not known"))
        rules = label(role="quiet", wrap=True)

        fields: list[tuple[str, Any]] = [
            (tr("Lot code"), self.code),
            (tr("Species"), self.species),
            ("", rules),
            (tr("Cultivar"), self.cultivar),
            (tr("Customer"), self.customer),
            (tr("Sampling and condition"), self.sample),
            (tr("Sampled on"), self.sampled),
            (tr("Received on"), self.received),
        ]
        if lot:
            self.lay_out(tr("Edit the lot"), "", [*fields, (tr("Reason"), self.reason)], tr("Save"))
        else:
            self.lay_out(
                tr("Register a lot"),
                tr("Only the code and the species are needed."),
                fields,
                tr("Register"),
            )
        self.species.editTextChanged.connect(lambda name: rules.setText(self._rules(name)))
        rules.setText(self._rules(details.species))
        self.submit_to(workspace.tasks, self._read, self._stored)

    def _rules(self, species: str) -> str:
        """The hint under the species: the rules that a lot of it would get."""
        rules = self._workspace.lab.rules_last_seen.rules_for(species)
        days = ", ".join(map(str, rules.count_days))
        if rules.minimum_germination:
            return tr("Counts on days {days}. Minimum {minimum}%.", days=days, minimum=rules.minimum_germination)
        return tr("Counts on days {days}. No minimum is set.", days=days)

    def _read(self) -> Callable[[], object]:
        details = LotDetails(
            species=self.species.currentText(),
            cultivar=self.cultivar.text(),
            customer=self.customer.text(),
            sample=self.sample.text(),
            sampled_on=self.sampled.value(),
            received_on=self.received.value(),
        )
        if self._lot:
            return partial(correcting.correct, self._workspace.lab, self._lot.code, self.reason.text(), **vars(details))
        return partial(registering.register, self._workspace.lab, self.code.text(), details)

    def _stored(self, code: str | None) -> None:
        """Open a newly registered lot at its first step. A correction gives no code."""
        workspace = self._workspace
        if code:
            workspace.open(code)
            workspace.tasks.run(lambda: lots.status(workspace.lab, code).step, workspace.step_wanted.emit)
        workspace.changed.emit()
