"""Keeping typed keys in order while the page waits for the disk."""

from collections import deque
from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import QEvent, QObject
from PyQt6.QtGui import QKeyEvent
from PyQt6.QtWidgets import QApplication, QWidget


class KeyQueue(QObject):
    """Holds keys back while it is not yet known where the cursor will be, as after an undo, and then plays them.

    Install it as an event filter on each widget that takes such keys.
    """

    def __init__(self, page: QWidget) -> None:
        super().__init__(page)
        self._page = page
        self._is_holding = False
        self._waiting: deque[Callable[[], object]] = deque()

    def hold(self) -> None:
        self._is_holding = True

    def release(self) -> None:
        self._is_holding = False
        while self._waiting and not self._is_holding:
            self._waiting.popleft()()

    def drop(self) -> None:
        """Forget the keys, since what they were to follow did not happen."""
        self._is_holding = False
        self._waiting.clear()

    def in_turn(self, action: Callable[[], object]) -> None:
        """Call ``action`` after the keys that were typed before it."""
        if self._is_holding:
            self._waiting.append(action)
        else:
            action()

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if self._is_holding and isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            copy = QKeyEvent(event.type(), event.key(), event.modifiers(), event.text(), event.isAutoRepeat())
            self._waiting.append(partial(self._play, copy))
            return True
        return False

    def _play(self, event: QKeyEvent) -> None:
        target = self._page.focusWidget()
        if target and target.isVisible():
            QApplication.sendEvent(target, event)
