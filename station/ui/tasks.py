"""Runs work off the window's thread, with progress, cancelling and visible errors."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from PyQt6.QtCore import QObject, Qt, pyqtSignal

from station.core.failures import explain
from station.core.lab import Progress
from station.core.language import tr

Result = TypeVar("Result")
Done = Callable[[Result], object] | None
Failed = Callable[[Exception], object] | None


class _CancelledError(Exception):
    pass


class Tasks(QObject):
    """Quick jobs run one at a time in the order given, and never wait behind a slow one.

    A job must not touch a widget. Its ``done`` or ``failed`` is called on the window's thread.
    """

    error = pyqtSignal(str)
    progress = pyqtSignal(str, float)
    """The title of the slow job and its share done. An empty title says that none is running."""
    _deliver = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        self._quick, self._slow, self._background = (ThreadPoolExecutor(1) for _ in range(3))
        self._cancelled = threading.Event()
        self._closed = False
        self.pending = 0
        self._deliver.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def run(self, job: Callable[[], Result], done: Done[Result] = None, failed: Failed = None) -> None:
        self._submit(self._quick, job, done, failed)

    def run_behind(self, job: Callable[[], Result], done: Done[Result] = None, failed: Failed = None) -> None:
        """For reading that may take a moment, such as decoding a picture."""
        self._submit(self._background, job, done, failed)

    def run_slow(
        self, title: str, job: Callable[[Progress], Result], done: Done[Result] = None, failed: Failed = None
    ) -> None:
        def report(share: float) -> None:
            if self._cancelled.is_set() or self._closed:
                raise _CancelledError
            self.progress.emit(title, share)

        def watched() -> Result:
            self._cancelled.clear()
            try:
                report(0)
                return job(report)
            finally:
                self.progress.emit("", 1)

        self._submit(self._slow, watched, done, failed)

    def cancel(self) -> None:
        self._cancelled.set()

    def close(self) -> None:
        """Cancels the slow job, and waits until every entry that the operator made is on disk."""
        self._closed = True
        self._background.shutdown(cancel_futures=True)
        self._slow.shutdown()
        self._quick.shutdown()

    def message_for(self, error: BaseException) -> str:
        if isinstance(error, _CancelledError):
            return tr("Cancelled.")
        if failure := explain(error):
            return failure.message
        logging.getLogger("seedlab").error("Unexpected failure", exc_info=error)
        return tr("Seedlab failed unexpectedly: {error}", error=repr(error))

    def show_error(self, error: BaseException) -> None:
        self.error.emit(self.message_for(error))

    def _submit(self, lane: ThreadPoolExecutor, job: Callable[[], Any], done: Done[Any], failed: Failed) -> None:
        def work() -> None:
            try:
                result = job()
            except Exception as error:
                self._deliver.emit(partial(failed or self.show_error, error))
            else:
                self._deliver.emit(done and partial(done, result))

        if not self._closed:
            self.pending += 1
            lane.submit(work)

    def _call(self, callback: Callable[[], object] | None) -> None:
        try:
            if callback and not self._closed:
                callback()
        finally:
            self.pending -= 1
