"""A notice that stops no work, and stays in sight until it is dismissed."""

from PyQt6.QtWidgets import QFrame

from station.core.language import tr
from station.ui.widgets import button, label, row
from station.ui.workspace import Workspace


class NoticeLine(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("tone", "caution")
        self.text = label(wrap=True)
        self.setLayout(row((self.text, 1), button(tr("Go on"), self.hide, "small")))
        self.layout().setContentsMargins(16, 4, 16, 4)
        self.hide()
        workspace.noticed.connect(self.text.setText)
        workspace.noticed.connect(self.show)
