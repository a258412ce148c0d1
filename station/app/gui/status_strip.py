"""The strip at the foot of the window. It is always there, so that a message does not shift the page."""

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtWidgets import QFrame, QProgressBar

from station.core.language import tr
from station.ui.tasks import Tasks
from station.ui.widgets import button, label, panel, restyle, row

_GOOD_NEWS_MS = 8000


class StatusStrip(QFrame):
    """The latest message, and the progress of the slow job with its Cancel button."""

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks = tasks
        self.setProperty("role", "strip")
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text.setMaximumHeight(6 * self.fontMetrics().lineSpacing())
        self._dismiss = button(tr("Dismiss"), self.clear, "small")

        self._job = label()
        self._bar = QProgressBar()
        self._bar.setTextVisible(False)
        self._bar.setFixedWidth(260)
        self.cancel = button(tr("Cancel"), tasks.cancel, "small")
        self._progress = panel(row(self._job, self._bar, self.cancel, spacing=12))
        self._progress.hide()

        self.setLayout(row((self.text, 1), self._dismiss, self._progress, spacing=12))
        self.layout().setContentsMargins(12, 3, 12, 3)
        self.layout().addStrut(self.fontMetrics().height() + 12)

        self._fade = QTimer(self)
        self._fade.setSingleShot(True)
        self._fade.timeout.connect(self.clear)
        tasks.error.connect(lambda message: self.show_notice(message, "bad"))
        tasks.succeeded.connect(self._clear_if_outdated)
        tasks.progress.connect(self._show_progress)
        self.clear()

    def show_notice(self, message: str, tone: str) -> None:
        """Show a message. Good news fades, and anything else stays until it is dismissed, replaced or outdated."""
        self._tasks.messages_shown += bool(message)
        self.text.setText(message)
        self._dismiss.setVisible(bool(message))
        if self.property("tone") != tone:
            restyle(self, "tone", tone)
        if tone == "good":
            self._fade.start(_GOOD_NEWS_MS)
        else:
            self._fade.stop()

    def clear(self) -> None:
        self.show_notice("", "")

    def clear_problem(self) -> None:
        """Drop an error or a caution, as when another lot is opened. Good news fades by itself."""
        if self.property("tone") != "good":
            self.clear()

    def _clear_if_outdated(self, messages_before: int) -> None:
        if messages_before == self._tasks.messages_shown:
            self.clear()

    def _show_progress(self, title: str, share: float) -> None:
        self._job.setText(title)
        self._bar.setRange(0, 100 if share else 0)  # With no range, the bar only shows that work goes on.
        self._bar.setValue(round(100 * share))
        self._progress.setVisible(bool(title))
