"""The galleries of assisted grading: seeds that the model is sure of, to confirm at a glance."""

from functools import partial

from PyQt6.QtCore import QSize, Qt, pyqtSignal
from PyQt6.QtGui import QIcon, QImage, QKeySequence, QPixmap, QShortcut
from PyQt6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from station.core.language import fill_in, tr
from station.ui.widgets import button, column, label, row
from station.ui.workspace import Workspace
from station.xray.workflow.assisting import THUMBNAIL_PX, AssistedSession


class GalleryScreen(QWidget):
    """The screen that shows one gallery after another, on which the evaluator clicks the seeds that do not belong."""

    ended = pyqtSignal()
    confirmed = pyqtSignal()
    """No gallery is left."""

    def __init__(self, workspace: Workspace, session: AssistedSession) -> None:
        super().__init__()
        self._workspace = workspace
        self._session = session
        self._page = 0
        self._open = True
        self.title = label(role="figure")
        self.seeds = QListWidget()
        self.seeds.setViewMode(QListWidget.ViewMode.IconMode)
        self.seeds.setMovement(QListWidget.Movement.Static)
        self.seeds.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.seeds.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
        self.seeds.setProperty("role", "gallery")
        self.seeds.setIconSize(QSize(96, 96))
        self.seeds.setGridSize(QSize(108, 120))
        self.confirm = button(tr("Confirm the others (Enter)"), self._confirm, "primary")
        key = QShortcut(QKeySequence(Qt.Key.Key_Return), self)
        key.setAutoRepeat(False)  # A held key must not confirm galleries that nobody looked at.
        key.activated.connect(self.confirm.click)
        hint = label(
            tr("Click each one that is not. You grade those afterwards, with the doubtful ones."),
            "quiet",
            wrap=True,
        )
        tools = row(self.title, (hint, 1), button(tr("Pause"), self.ended.emit), self.confirm, spacing=14)
        self.setLayout(column(tools, (self.seeds, 1)))
        self._show()

    def end(self) -> None:
        self._open = False
        self.deleteLater()

    def _show(self) -> None:
        galleries = self._session.galleries
        if self._page == len(galleries):
            self.confirmed.emit()
            return
        gallery = galleries[self._page]
        text = tr("All {grade}? ({page} of {pages})")
        self.title.setText(fill_in(text, grade=tr(gallery.grade), page=self._page + 1, pages=len(galleries)))
        self.seeds.clear()
        for seed in gallery.seeds:
            pixels = self._session.thumbnails[seed.id].tobytes()
            image = QImage(pixels, THUMBNAIL_PX, THUMBNAIL_PX, THUMBNAIL_PX, QImage.Format.Format_Grayscale8)
            QListWidgetItem(QIcon(QPixmap.fromImage(image.copy())), str(seed.number), self.seeds)
        self.confirm.setEnabled(True)

    def _confirm(self) -> None:
        def saved(_: None) -> None:
            if self._open:
                self._page += 1
                self._show()

        def failed(error: Exception) -> None:
            self._workspace.tasks.show_error(error)
            if self._open:
                self.confirm.setEnabled(True)

        gallery = self._session.galleries[self._page]
        rejected = [int(item.text()) for item in self.seeds.selectedItems()]
        self.confirm.setEnabled(False)
        self._workspace.notice.emit("", "")
        self._workspace.tasks.run(partial(self._session.confirm, gallery, rejected), saved, failed)
