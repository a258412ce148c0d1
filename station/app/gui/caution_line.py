"""A line under the header that stops no work, and stays in sight until it is dealt with."""

from collections.abc import Callable

from PyQt6.QtWidgets import QFrame

from station.core.language import tr
from station.ui.widgets import button, label, row
from station.ui.workspace import Workspace


class CautionLine(QFrame):
    """A text with one button. It is hidden while it has nothing to say."""

    def __init__(self, action: str, act: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("tone", "caution")
        self.text = label(wrap=True)
        self.button = button(action, act, "small")
        self.setLayout(row((self.text, 1), self.button))
        self.layout().setContentsMargins(16, 4, 16, 4)
        self.hide()

    def say(self, text: str) -> None:
        self.text.setText(text)
        self.setVisible(bool(text))


class NoticeLine(CautionLine):
    """Shows what a workflow has noticed, until it is dismissed."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(tr("Go on"), lambda: self.say(""))
        workspace.noticed.connect(self.say)
