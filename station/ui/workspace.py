"""What the pages share: the lab, the workers and the lot that is open."""

from collections.abc import Callable
from typing import Any, TypeVar

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import QWidget

from station.core.errors import ReasonNeededError
from station.core.lab import Lab, Progress
from station.core.lot_test import Step
from station.ui.dialogs import ask_reason
from station.ui.tasks import Done, Tasks

Result = TypeVar("Result")


class Workspace(QObject):
    """The lab, its workers and the lot that is open, with the signals by which pages hear of one another."""

    opened = pyqtSignal()
    """Another lot is open."""
    changed = pyqtSignal()
    """What the pages show may be out of date."""
    notice = pyqtSignal(str, str)
    """A message and its tone."""
    noticed = pyqtSignal(str)
    """Something that stops no work, and must stay in sight."""
    step_wanted = pyqtSignal(Step)
    """The window should show the page on which this step is taken."""

    def __init__(self, lab: Lab, *, simulators: bool = False) -> None:
        super().__init__()
        self.lab = lab
        self.simulators = simulators
        self.tasks = Tasks()
        self.code = ""
        lab.notify = self.noticed.emit

    def open(self, code: str) -> None:
        if code != self.code:
            self.code = code
            self.opened.emit()


class Page(QWidget):
    """A page about the open lot.

    It reloads whenever it comes into view or the lot changes, and never acts on stale content.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.lab = workspace.lab
        self.tasks = workspace.tasks
        self._loads = 0
        workspace.opened.connect(self._lot_opened)
        workspace.changed.connect(self._refresh_if_shown)

    def refresh(self) -> None:
        """Load what the page shows."""
        raise NotImplementedError

    def forget(self) -> None:
        """Drops what belongs to the lot that was open before."""

    def load(self, job: Callable[[Lab, str], Result], show: Callable[[Result], object], *, slow: bool = False) -> None:
        """Run ``job(lab, code)`` on a worker, and show its result unless a later load has been asked for."""
        self._loads += 1
        ticket = self._loads
        code = self.workspace.code

        def read() -> Result | None:
            return job(self.lab, code) if ticket == self._loads else None

        def arrived(result: Any) -> None:
            if ticket == self._loads:
                self.setEnabled(True)
                show(result)

        run = self.tasks.run_behind if slow else self.tasks.run
        run(read, arrived)

    def change(
        self,
        job: Callable[[Lab, str, str], Result],
        done: Done[Result] = None,
        reason: str = "",
        refused: Callable[[Exception], bool] | None = None,
    ) -> None:
        """Runs ``job(lab, code, reason)``. If it needs a reason, asks for one and runs it again.

        ``refused`` hears of any error first, and says whether it has dealt with it.
        """
        code = self.workspace.code

        def attempt(why: str) -> None:
            self.tasks.run(lambda: job(self.lab, code, why), self._then(done), failed)

        def failed(error: Exception) -> None:
            if refused and refused(error):
                return
            if isinstance(error, ReasonNeededError):
                ask_reason(self, str(error), attempt)
            else:
                self.tasks.show_error(error)
                self.workspace.changed.emit()

        attempt(reason)

    def change_slowly(self, title: str, job: Callable[[Lab, str, Progress], Result], done: Done[Result] = None) -> None:
        """Run ``job(lab, code, progress)`` with a progress bar, and then have the pages reload."""
        code = self.workspace.code
        self.tasks.run_slow(title, lambda progress: job(self.lab, code, progress), self._then(done))

    def tell(self, message: str, tone: str = "good") -> None:
        """Show a message at the foot of the window."""
        self.workspace.notice.emit(message, tone)

    def showEvent(self, event: QShowEvent | None) -> None:
        if not event.spontaneous():
            self.refresh()

    def _then(self, done: Done[Result]) -> Callable[[Result], None]:
        messages_before = self.tasks.messages_shown

        def finished(result: Result) -> None:
            self.tasks.succeeded.emit(messages_before)
            if done:
                done(result)
            self.workspace.changed.emit()

        return finished

    def _lot_opened(self) -> None:
        self._loads += 1
        self.setEnabled(False)
        self.forget()
        self._refresh_if_shown()

    def _refresh_if_shown(self) -> None:
        if self.isVisible():
            self.refresh()


class LabPage(Page):
    """A page about what belongs to no lot. It stays as it is when another lot is opened."""

    def _lot_opened(self) -> None:
        pass
