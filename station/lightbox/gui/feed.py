"""The open camera or recording, read on a thread of its own."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np
from PyQt6.QtCore import QObject, QTimer, pyqtSignal
from PyQt6.QtGui import QImage

from drivers.errors import CameraLostError
from station.core.errors import InputError
from station.core.lab import Progress
from station.core.language import tr
from station.imaging.histograms import Ellipse
from station.lightbox.workflow import captures
from station.lightbox.workflow.rig import Rig
from station.ui.image_view import to_image
from station.ui.tasks import Done, Failed, Tasks
from station.ui.workspace import Workspace

Result = TypeVar("Result")
_RETRY_MS = 1000
_REJECTIONS_SHOWN = 3


class Feed(QObject):
    """The window's link to the open rig, which runs the preview and every job on it in turn, off the GUI thread.

    It asks for a frame only when the last has arrived, so that frames never pile up.
    """

    frame = pyqtSignal(QImage, np.ndarray, int)
    """The picture, its histograms and the full picture's width."""
    lost = pyqtSignal(str)
    changed = pyqtSignal()
    """The source, its settings or its calibration."""
    captured = pyqtSignal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.tasks = Tasks()
        self.tasks.error.connect(workspace.tasks.error)
        self.rig: Rig | None = None
        self.ellipse = Ellipse(*workspace.lab.settings.camera.ellipse)
        self.corrected = True
        self.jobs = 0  # Submitted and not yet ended. The preview does not count.

        # The worker's own reference. ``rig`` is the GUI thread's, and follows it once it has opened.
        self._worker_rig: Rig | None = None
        self._access = threading.Lock()

        self._active = False
        self._reading = False
        self._was_lost = False
        self._retry = QTimer(self)
        self._retry.setSingleShot(True)
        self._retry.timeout.connect(self._request_frame)

    def open(self, opener: Callable[[], Rig]) -> None:
        """Close what is open, and open what ``opener`` gives."""

        def replace() -> Rig:
            self._release()  # First, since it may be the same camera.
            self._worker_rig = opener()
            return self._worker_rig

        def opened(rig: Rig | None) -> None:
            self.rig = rig
            self.changed.emit()
            self._request_frame()

        opened(None)
        self._submit(replace, opened, None)

    def set_active(self, active: bool) -> None:
        """Start or pause the preview."""
        self._active = active
        self._request_frame()

    def run(self, job: Callable[[Rig], Result], done: Done[Result] = None, failed: Failed = None) -> None:
        self._submit(lambda: job(self._open_rig()), done, failed)

    def capture(self, job: Callable[[Rig], Result], done: Callable[[Result], object]) -> None:
        """Run a job that takes a capture. One that is asked for while another job runs is dropped."""

        def kept(result: Result) -> None:
            done(result)
            self.captured.emit()
            self._workspace.changed.emit()

        if not self.jobs:
            self.run(job, kept)

    def capture_all(self, prepare: Callable[[], Callable[[Rig], object]]) -> None:
        """Capture every picture of the recording, by the job that ``prepare`` gives off the GUI thread."""

        def work(progress: Progress) -> captures.CaptureTally:
            with self._access:
                rig = self._open_rig()
                return captures.take_all(rig, partial(prepare(), rig), progress)

        def told(taken: captures.CaptureTally) -> None:
            text = tr("Captures kept: {kept}. Rejected: {rejected}.", kept=taken.captures, rejected=len(taken.rejected))
            tone = "caution" if taken.rejected else "good"
            self._workspace.notice.emit(" ".join([text, *taken.rejected[:_REJECTIONS_SHOWN]]), tone)
            self._workspace.changed.emit()

        def stopped(error: Exception) -> None:
            self._workspace.tasks.show_error(error)
            self._workspace.changed.emit()

        self._workspace.tasks.run_slow(tr("Capturing"), work, told, stopped)

    def forget(self) -> None:
        """Lets the seeds in view be captured again."""
        if self.rig:
            self.run(Rig.forget)

    def close(self) -> None:
        self.tasks.close()
        self._release()

    def _release(self) -> None:
        if self._worker_rig:
            self._worker_rig.close()
        self._worker_rig = None

    def _open_rig(self) -> Rig:
        if self._worker_rig is None:
            raise InputError(tr("No camera is connected. Connect one, or open photographs."))
        return self._worker_rig

    def _submit(self, job: Callable[[], Any], done: Done[Any], failed: Failed) -> None:
        def guarded() -> Any:
            with self._access:
                return job()

        def ended(then: Callable[[Any], object] | None, value: Any) -> None:
            self.jobs -= 1
            if then:
                then(value)

        self.jobs += 1
        self.tasks.run(guarded, partial(ended, done), partial(ended, failed or self.tasks.show_error))

    def _request_frame(self) -> None:
        def read() -> tuple[QImage, np.ndarray, int] | None:
            with self._access:
                if self._worker_rig is None:
                    return None
                picture, counts, width = self._worker_rig.preview(self.ellipse, corrected=self.corrected)
            return to_image(picture), counts, width

        if self._active and self.rig and not self._reading:
            self._reading = True
            self.tasks.run(read, self._arrived, self._failed)

    def _arrived(self, frame: tuple[QImage, np.ndarray, int] | None) -> None:
        self._reading = False
        self._request_frame()  # Before drawing, so that the next frame is read meanwhile.
        if frame and self.rig:
            self.frame.emit(*frame)
        if self._was_lost:
            self._was_lost = False
            self._workspace.notice.emit(tr("The camera is back."), "good")
            self.changed.emit()

    def _failed(self, error: Exception) -> None:
        self._reading = False
        if not self._was_lost:
            self.tasks.show_error(error)
        self._was_lost = isinstance(error, CameraLostError)
        self.lost.emit(tr("No picture. Trying again…"))
        self._retry.start(_RETRY_MS)
