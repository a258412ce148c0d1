"""The X-ray bench: sheets, grading and the result, in the order of the job."""

from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QDragEnterEvent, QDropEvent
from PyQt6.QtWidgets import QTabWidget, QWidget

from station.core.language import tr
from station.ui.widgets import column
from station.ui.workspace import Workspace
from station.xray.gui.evaluators import EvaluatorsTab
from station.xray.gui.grading import GradingTab
from station.xray.gui.result import Forecasts, ResultTab
from station.xray.gui.sheets import SheetsTab


class XrayPage(QWidget):
    """The bench's three tabs. Files that are dropped anywhere on it are imported."""

    def __init__(self, workspace: Workspace, forecasts: Forecasts) -> None:
        super().__init__()
        self.sheets = SheetsTab(workspace)
        self.grading = GradingTab(workspace)
        self.result = ResultTab(workspace, forecasts)
        self.evaluators = EvaluatorsTab(workspace)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.sheets, tr("1  Sheets"))
        self.tabs.addTab(self.grading, tr("2  Grading"))
        self.tabs.addTab(self.result, tr("3  Result"))
        self.tabs.addTab(self.evaluators, tr("Evaluators"))
        self.grading.closed.connect(lambda: self.tabs.setCurrentWidget(self.result))
        self.setLayout(column(self.tabs))
        self.setAcceptDrops(True)

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # A move would let the file manager delete the export.
            event.accept()

    def dropEvent(self, event: QDropEvent | None) -> None:
        self.tabs.setCurrentWidget(self.sheets)
        self.sheets.intake.import_files(
            [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        )
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
