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
    """The bench's page, whose tabs share one feed. The Models tab needs no picture, and takes the full width."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.feed = Feed(workspace)
        self.live = LivePanel(workspace, self.feed)
        self.camera = CameraTab(workspace, self.feed, self.live)
        self.references = ReferencesTab(workspace, self.feed)
        self.models = ModelsTab(workspace, self.feed)
        self.purity = PurityTab(workspace, self.feed)
        self.tray = TrayTab(workspace, self.feed, self.live)
        titles: dict[QWidget, str] = {
            self.camera: tr("1  Camera"),
            self.references: tr("2  References"),
            self.models: tr("3  Models"),
            self.purity: tr("4  Purity"),
            self.tray: tr("Count a tray"),
        }
        self._order = list(titles)

        self._tabs = QTabBar()
        self._tabs.setExpanding(False)
        for title in titles.values():
            self._tabs.addTab(title)
        self._tabs.currentChanged.connect(lambda index: self.show_tab(self._order[index]))

        self._side = QStackedWidget()
        self._side.setFixedWidth(470)
        for tab in (self.camera, self.references, self.purity, self.tray):
            self._side.addWidget(tab)

        body = row((self.live, 1), self._side, (self.models, 1), margin=12, spacing=14)
        self.setLayout(column(self._tabs, (body, 1), spacing=0))
        self.show_tab(self.camera)

    def show_tab(self, tab: QWidget) -> None:
        self._tabs.setCurrentIndex(self._order.index(tab))
        # Hiding comes first, so that the window never has to be wide enough for both.
        if tab is self.models:
            self.live.hide()
            self._side.hide()
            self.models.show()
        else:
            self.models.hide()
            self._side.setCurrentWidget(tab)
            self.live.show()
            self._side.show()
