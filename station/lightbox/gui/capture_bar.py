"""The key and buttons that take captures."""

from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QKeySequence, QShortcut
from PyQt6.QtWidgets import QWidget

from station.core.language import tr
from station.lightbox.gui.feed import Feed
from station.ui.widgets import button, row


class CaptureBar(QWidget):
    """A button and key that call ``one``, and for a recording a button that calls ``every``, if it is given."""

    def __init__(self, feed: Feed, one: Callable[[], object], every: Callable[[], object] | None = None) -> None:
        super().__init__()
        self._feed = feed
        self._offers_all = every is not None
        self.one = button(tr("Capture (F5)"), one, "primary")
        self.every = button(tr("Capture all"), every or one)
        key = QShortcut(QKeySequence(Qt.Key.Key_F5), self)
        key.setAutoRepeat(False)
        key.activated.connect(self.one.click)
        self.setLayout(row((self.one, 1), self.every))
        feed.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        rig = self._feed.rig
        self.one.setEnabled(rig is not None)
        self.every.setVisible(self._offers_all and rig is not None and not rig.source.is_live)
