"""The lightbox bench: the live picture at the left, and the steps of the job beside it."""

from PyQt6.QtWidgets import QStackedWidget, QTabBar, QWidget

from station.core.language import tr
from station.lightbox.gui.camera import CameraTab
from station.lightbox.gui.feed import Feed
from station.lightbox.gui.live import LivePanel
from station.lightbox.gui.models import ModelsTab
from station.lightbox.gui.purity import PurityTab
from station.lightbox.gui.references import ReferencesTab
from station.lightbox.gui.tray import TrayTab
from station.ui.widgets import column, row
from station.ui.workspace import Workspace


class LightboxPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        feed = self.feed = Feed(workspace)
        live = self.live = LivePanel(workspace, feed)
        self.camera = CameraTab(workspace, feed, live)
        self.references = ReferencesTab(workspace, feed)
        self.models = ModelsTab(workspace, feed)
        self.purity = PurityTab(workspace, feed)
        self.tray = TrayTab(workspace, feed, live)
        self._tabs = QTabBar()
        self._side = QStackedWidget()
        self._tabs.setExpanding(False)
        self._side.setFixedWidth(470)
        self._order: list[QWidget] = [self.camera, self.references, self.models, self.purity, self.tray]
        for name in (
            tr("1  Camera"),
            tr("2  References"),
            tr("3  Models"),
            tr("4  Purity"),
            tr("Count a tray"),
        ):
            self._tabs.addTab(name)
        for tab in (self.camera, self.references, self.purity, self.tray):
            self._side.addWidget(tab)
        self._tabs.currentChanged.connect(lambda index: self.show_tab(self._order[index]))
        self.setLayout(
            column(self._tabs, (row((live, 1), self._side, (self.models, 1), margin=12, spacing=14), 1), spacing=0)
        )
        self.show_tab(self.camera)

    def show_tab(self, tab: QWidget) -> None:
        self._tabs.setCurrentIndex(self._order.index(tab))
        for each in (self.models, self.live, self._side):
            if (each is self.models) != (tab is self.models):
                each.hide()
        if tab is self.models:
            self.models.show()
        else:
            self._side.setCurrentWidget(tab)
            self.live.show()
            self._side.show()
