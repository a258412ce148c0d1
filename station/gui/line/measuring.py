"""The gauges, read off the window's thread, and the fields that they or the keyboard fill."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PyQt6.QtCore import QObject, Qt, pyqtSignal
from PyQt6.QtGui import QKeySequence, QShortcut
from PyQt6.QtWidgets import QLineEdit, QWidget

from languages import figure, tr
from station.gui.desk import Desk
from station.gui.tasks import Done, Failed, Tasks
from station.gui.widgets import button, column, label, row
from station.workflows.line.devices import ROLES, Instrument


class Gauges(QObject):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self.tasks = desk, Tasks()
        self.tasks.error.connect(desk.tasks.error)
        self._open: dict[str, Instrument] = {}

    def is_simulated(self) -> bool:
        return any(getattr(self._desk.lab.settings.gauges, role).port == "simulator" for role in ROLES)

    def use(self, role: str, job: Callable[[Instrument], Any], done: Done[Any] = None, failed: Failed = None) -> None:
        def work() -> Any:
            known = self._open.get(role)
            if known is None or known.settings != getattr(self._desk.lab.settings.gauges, role):
                if known:
                    known.close()
                known = self._open[role] = Instrument(self._desk.lab, role)
            return job(known)

        self.tasks.run(work, done, failed)

    def close(self) -> None:
        self.tasks.close()
        for instrument in self._open.values():
            instrument.close()


class Reading(QWidget):
    """One value. Enter takes what was typed, and Read or F5 asks the gauge."""

    taken = pyqtSignal(float)
    edited = pyqtSignal()

    def __init__(self, gauges: Gauges, role: str, *, corrected: bool = True) -> None:
        super().__init__()
        self._gauges, self.role, self._corrected = gauges, role, corrected
        self.value: float | None = None
        self.staged: Callable[[], float] | None = None
        """What to put in a simulated gauge."""
        self._ticket = 0
        self.title, self.field = label(role="quiet"), QLineEdit()
        self.field.setProperty("role", "reading")
        self.field.returnPressed.connect(self._enter)
        self.field.textEdited.connect(self._forget)
        self.read = button(tr("Read"), self._read, "small")
        self.read.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        key = QShortcut(QKeySequence(Qt.Key.Key_F5), self.field)
        key.setContext(Qt.ShortcutContext.WidgetShortcut)
        key.setAutoRepeat(False)
        key.activated.connect(self._read)
        self.setFocusProxy(self.field)
        self.setLayout(column(row((self.title, 1), self.read), self.field, spacing=2))

    def clear(self) -> None:
        self.field.clear()
        self._forget()

    def _forget(self) -> None:
        self.value, self._ticket = None, self._ticket + 1
        self.edited.emit()

    def _enter(self) -> None:
        if self.value is not None:
            self.taken.emit(self.value)
        elif text := self.field.text():
            self._ask(lambda instrument: instrument.typed(text, corrected=self._corrected))
        else:
            self._read()

    def _read(self) -> None:
        staged = self.staged() if self.staged else None

        def measure(instrument: Instrument) -> float:
            if instrument.simulator and staged is not None:
                instrument.simulator.value = staged
            return instrument.measure(corrected=self._corrected)

        self.field.clear()
        self._ask(measure)

    def _ask(self, job: Callable[[Instrument], float]) -> None:
        self._forget()
        self.field.selectAll()  # A caliper's next reading replaces a refused one, and is not added to it.
        self._gauges.use(self.role, job, partial(self._arrived, self._ticket))

    def _arrived(self, ticket: int, value: float) -> None:
        if ticket == self._ticket:
            self.value = value
            self.field.setText(figure(value))
            self.field.selectAll()
            self.taken.emit(value)
