"""The connected cutter, on a thread of its own, and the Stop that always reaches it."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from PyQt6.QtCore import QEvent, QObject, Qt, pyqtSignal
from PyQt6.QtGui import QKeyEvent
from PyQt6.QtWidgets import QApplication

from drivers.cutter.base import Cutter, Status
from drivers.errors import DriverError
from station.gui.desk import Desk
from station.gui.tasks import Done, Tasks
from station.workflows.line import devices
from station.workflows.line.running import Line


class Machine(QObject):
    changed = pyqtSignal()
    start_pressed = pyqtSignal()
    """The machine's own start input has just closed."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._tasks = desk, Tasks()
        self._tasks.error.connect(desk.tasks.error)
        self._stop: threading.Event | None = None
        self._cutter: Cutter | None = None
        self.line: Line | None = None
        self.status: Status | None = None
        self.busy = False

    @property
    def is_on(self) -> bool:
        return self._stop is not None

    def switch_on(self, job: Callable[[Cutter], Line | None]) -> None:
        """Connects, and runs a first job, which may give the line to run."""
        if self.is_on:
            return
        stop = self._stop = threading.Event()
        QApplication.instance().installEventFilter(self)

        def connect() -> Line | None:
            self._cutter = devices.connect_cutter(self._desk.lab.settings.cutter, stop)
            return job(self._cutter)

        def connected(line: Line | None) -> None:
            self.line = line
            self._poll(stop)

        self._submit(connect, connected, fatal=True)

    def run(self, job: Callable[[Cutter], Any], done: Done[Any] = None) -> None:
        """Nothing is queued: a press while the machine is busy is dropped."""
        if self.is_on and not self.busy and (cutter := self._cutter):
            self._submit(partial(job, cutter), done, fatal=False)

    def stop(self) -> None:
        """The worker sees it within one read, and resets the controller."""
        if self._stop is not None:
            self._stop.set()
            self._stop = self.line = self.status = None
            QApplication.instance().removeEventFilter(self)
            self._tasks.run(self._release, lambda _: self._desk.changed.emit())
            self.changed.emit()

    def close(self) -> None:
        self.stop()
        self._tasks.close()

    @property
    def is_settled(self) -> bool:
        return not self.busy and (self.is_on or not self._tasks.pending)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        """Sees Escape before any dialog or field does."""
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and event.type() != QEvent.Type.KeyRelease:
            self.stop()
        return False

    def _release(self) -> None:
        if self._cutter:
            self._cutter.close()
        self._cutter = None

    def _submit(self, job: Callable[[], Any], done: Done[Any], *, fatal: bool) -> None:
        stop = self._stop

        def ended(result: Any) -> None:
            self.busy = False
            if done and stop is self._stop:
                done(result)
            self.changed.emit()
            self._desk.changed.emit()

        def failed(error: Exception) -> None:
            self.busy = False
            self._tasks.show_error(error)
            if stop is self._stop and (fatal or self._cutter is None or self._cutter.fault is not None):
                self.stop()
            self.changed.emit()
            self._desk.changed.emit()

        self.busy, self.status = True, None
        self._tasks.run(job, ended, failed)
        self.changed.emit()

    def _poll(self, stop: threading.Event) -> None:
        def read() -> Status | None:
            if stop.is_set() or self._cutter is None or self._cutter.fault is not None:
                return None
            try:
                return self._cutter.idle()
            except DriverError as error:
                if line and not stop.is_set():
                    line.note_fault(error)
                raise

        def arrived(status: Status | None) -> None:
            if status and stop is self._stop:
                before, self.status = self.status, None if self.busy else status
                self.changed.emit()
                # An input that stays closed, or closed during a job, starts nothing.
                if before and self.status and status.start_input and not before.start_input:
                    self.start_pressed.emit()
                self._poll(stop)

        def failed(error: Exception) -> None:
            if stop is self._stop:
                self._tasks.show_error(error)
                self.stop()

        line = self.line
        self._tasks.run(read, arrived, failed)
