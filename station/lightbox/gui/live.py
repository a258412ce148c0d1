"""Choosing the camera or recording, and watching it."""

from functools import partial
from pathlib import Path

import numpy as np
from PyQt6.QtGui import QHideEvent, QImage, QShowEvent
from PyQt6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QWidget

from drivers.simulators import lightbox as simulator
from station.core import configuration
from station.core.language import tr
from station.imaging.histograms import Ellipse
from station.lightbox import demo
from station.lightbox.gui.feed import Feed
from station.lightbox.gui.preview import HistogramView, Marking, Preview
from station.lightbox.workflow import rig
from station.ui.image_view import to_image
from station.ui.widgets import button, column, label, row
from station.ui.workspace import Workspace


class LivePanel(QWidget):
    """The choice of camera or recording, above its live picture and histograms."""

    def __init__(self, workspace: Workspace, feed: Feed) -> None:
        super().__init__()
        self._workspace = workspace
        self._feed = feed
        self.recording: Path | None = None
        self._still = False

        self.cameras = QComboBox()
        self.cameras.setPlaceholderText(tr("No camera found"))
        self.cameras.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.connect_camera = button(tr("Connect"), self._connect)
        self.folder = button(tr("Folder…"), self._choose_folder)
        self.file = button(tr("Photograph or video…"), self._choose_file)

        self.view = Preview(feed.ellipse)
        self.histograms = HistogramView()
        self.stage = SimulatorStage(feed)
        self.hint = label(
            tr("The histograms are of the ellipse. Drag it, or drag beside it to draw a new one."),
            "quiet",
            wrap=True,
        )

        sources = row((self.cameras, 1), self.connect_camera, self.folder, self.file, spacing=6)
        self.setLayout(column(sources, (self.view, 1), self.histograms, self.hint, self.stage, spacing=6))

        self.view.ellipse_moved.connect(self._move_ellipse)
        self.view.marked.connect(self._save_ellipse)
        feed.frame.connect(self._show_frame)
        feed.lost.connect(self._show_nothing)
        feed.changed.connect(self._source_changed)
        self._source_changed()

    def hold(self, picture: np.ndarray | QImage | None, marking: Marking = Marking.ELLIPSE) -> None:
        """Shows a still picture in the preview's place, until this is called with None."""
        self._still = picture is not None
        self.view.start_marking(marking)
        self.histograms.setVisible(not self._still)
        self.hint.setVisible(marking is Marking.ELLIPSE)
        if picture is not None:
            self.view.show_picture(picture if isinstance(picture, QImage) else to_image(picture))

    def open_recording(self, path: Path, camera: str = "") -> None:
        self.recording = path
        self.cameras.setPlaceholderText(path.name)
        self.cameras.setCurrentIndex(-1)
        self._feed.open(partial(rig.open_recording, self._workspace.lab, path, camera))

    def showEvent(self, event: QShowEvent | None) -> None:
        self._feed.set_active(True)
        self._workspace.tasks.run_behind(rig.cameras, self._list_cameras)

    def hideEvent(self, event: QHideEvent | None) -> None:
        self._feed.set_active(False)

    def _list_cameras(self, names: list[str]) -> None:
        if self._workspace.simulators:
            names = [*names, simulator.NAME]
        wanted = self.cameras.currentText() or self._workspace.lab.settings.camera.name
        self.cameras.clear()
        self.cameras.addItems(names)
        if self.recording:
            self.cameras.setCurrentIndex(-1)  # The placeholder names the recording.
        else:
            self.cameras.setCurrentIndex(names.index(wanted) if wanted in names else 0)
        if self._workspace.simulators and self._feed.rig is None and not self._feed.jobs:
            self._connect()

    def _connect(self) -> None:
        self.recording = None
        self.cameras.setPlaceholderText(tr("No camera found"))
        self.cameras.setCurrentIndex(max(self.cameras.currentIndex(), 0))
        self._feed.open(partial(rig.open_camera, self._workspace.lab, self.cameras.currentText()))
        if not self.cameras.count():
            self._workspace.tasks.run_behind(rig.cameras, self._list_cameras)

    def _choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, tr("A folder of photographs")):
            self.open_recording(Path(name))

    def _choose_file(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, tr("A photograph or video"))
        if name:
            self.open_recording(Path(name))

    def _source_changed(self) -> None:
        if self._feed.rig is None:
            self.hold(None)
            self._show_nothing(tr("Connect a camera, or open photographs in its place."))

    def _show_frame(self, image: QImage, counts: np.ndarray, _width: int) -> None:
        if not self._still:
            self.view.show_picture(image)
            self.histograms.show_counts(counts)

    def _show_nothing(self, message: str) -> None:
        if not self._still:
            self.view.placeholder = message
            self.view.set_image(None)
            self.histograms.show_counts(None)

    def _move_ellipse(self, ellipse: Ellipse) -> None:
        self._feed.ellipse = ellipse

    def _save_ellipse(self) -> None:
        if self.view.marking is Marking.ELLIPSE:
            change = {"camera": {"ellipse": list(self._feed.ellipse)}}
            self._workspace.tasks.run(partial(configuration.save, self._workspace.lab, change))


class SimulatorStage(QWidget):
    """The controls that stand in for the operator's hands in the simulated lightbox.

    After each capture it puts new seeds in.
    """

    def __init__(self, feed: Feed) -> None:
        super().__init__()
        self._feed = feed
        self._rng = np.random.default_rng()

        # An item's data is a list of seeds, a number of seeds to draw from the lot, or None for the sheet.
        self.content = QComboBox()
        for kind in (*simulator.CULTIVARS, simulator.STRANGER):
            self.content.addItem(tr("One seed: {kind}", kind=kind), [kind])
        self.content.addItem(tr("A tray of the sample lot"), simulator.TRAY_SEEDS)
        self.content.addItem(tr("Only the card and ruler"), [])
        self.content.addItem(tr("A plain sheet"), None)

        self.dim = QCheckBox(tr("Dim lamp"))
        self.unplug = QCheckBox(tr("Unplug"))
        for signal in (
            self.content.currentIndexChanged,
            self.dim.toggled,
            self.unplug.toggled,
            feed.captured,
            feed.changed,
        ):
            signal.connect(self._apply)
        self.setLayout(row(label(tr("SIMULATED"), "badge"), (self.content, 1), self.dim, self.unplug))
        self.hide()

    def _apply(self) -> None:
        box = self._feed.rig.simulator if self._feed.rig else None
        content = self.content.currentData()
        self.setVisible(box is not None)
        if box is None:
            return
        box.lamp = np.full(3, 0.85 if self.dim.isChecked() else 1)
        box.unplugged = self.unplug.isChecked()
        if content is None:
            box.cover()
        elif isinstance(content, int):
            box.put(demo.sample_of_lot(self._rng, content))
        else:
            box.put(content)
