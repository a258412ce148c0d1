"""The camera's settings, the quick check, and the guided calibration."""

from enum import Enum, auto
from functools import partial

import numpy as np
from PyQt6.QtGui import QHideEvent
from PyQt6.QtWidgets import QComboBox, QFormLayout, QLabel, QSpinBox, QWidget

from calibration.lightbox import COLOUR, GREY, UnusualScaleError
from drivers.camera.webcam import Lock, Webcam
from station.core.language import fill_in, shown_text, tr
from station.lightbox.gui.feed import Feed
from station.lightbox.gui.live import LivePanel
from station.lightbox.gui.preview import Marking
from station.lightbox.workflow import rig
from station.lightbox.workflow.rig import Rig
from station.ui.dialogs import Form
from station.ui.widgets import DecimalField, button, column, label, panel, restyle, row
from station.ui.workspace import LabPage, Workspace


class _CalibrationStep(Enum):
    """The steps of the guided calibration, in order."""

    SHEET = auto()
    SCENE = auto()
    CARD = auto()
    SCALE = auto()


class CameraTab(LabPage):
    """The tab that sets the camera's controls, checks the set-up, and guides a calibration."""

    def __init__(self, workspace: Workspace, feed: Feed, live: LivePanel) -> None:
        super().__init__(workspace)
        self._feed = feed
        self._live = live
        self._step: _CalibrationStep | None = None
        self._picture = np.zeros(0)
        self._box = [0, 0, 0, 0]

        self.about = label(wrap=True)
        self.controls: dict[str, QSpinBox] = {}
        self.locks: dict[str, QLabel] = {}
        self._controls = self._make_controls()

        self.taken_with = QComboBox()
        self.taken_with.setEditable(True)
        self.taken_with.lineEdit().setPlaceholderText(tr("no calibrated camera"))
        self.taken_with.textActivated.connect(self._reopen)
        self._taken_with = panel(row(label(tr("Taken with")), (self.taken_with, 1)))

        self.state = label(wrap=True)
        self.check = button(tr("Quick check"), self._check)
        self.calibrate = button(tr("Calibrate…"), partial(self._go, _CalibrationStep.SHEET))
        self._guide = self._make_guide()
        self._actions = panel(column(self.state, row(self.check, self.calibrate, None)))

        camera = (label(tr("Camera"), "heading"), self.about, self._controls, self._taken_with)
        calibration = (label(tr("Calibration"), "heading"), self._actions, self._guide)
        self.setLayout(column(*camera, *calibration, None, spacing=10))
        feed.changed.connect(self._show)
        self._go(None)

    def _make_controls(self) -> QWidget:
        form = QFormLayout()
        form.setContentsMargins(0, 0, 0, 0)
        titles = {"exposure": tr("Exposure"), "white_balance": tr("White balance"), "focus": tr("Focus")}
        for name, title in titles.items():
            box = QSpinBox()
            box.setRange(-20, 100_000)
            box.setKeyboardTracking(False)
            box.valueChanged.connect(partial(self._adjust, name))
            self.controls[name] = box
            self.locks[name] = label(role="quiet")
            form.addRow(title, row(box, (self.locks[name], 1)))
        return panel(form)

    def _make_guide(self) -> QWidget:
        self._instruction = label(wrap=True)
        self.card = QComboBox()
        self.card.addItem(tr("An 18% grey card"), GREY)
        self.card.addItem(tr("A 24-patch colour card"), COLOUR)
        self.length = DecimalField()
        self.length.setRange(0, 1000)
        self.length.setSuffix(tr(" mm"))
        self.next = button("", self._advance, "primary")
        buttons = row(None, button(tr("Cancel"), partial(self._go, None)), self.next)
        return panel(column(self._instruction, self.card, self.length, buttons, margin=12, spacing=10), "card")

    def refresh(self) -> None:
        self.load(lambda lab, _: list(rig.calibrations(lab)), self._list)

    def hideEvent(self, event: QHideEvent | None) -> None:
        if not event.spontaneous():
            self._go(None)

    def _list(self, calibrated: list[str]) -> None:
        self.taken_with.clear()
        self.taken_with.addItems(["", *calibrated])
        self._show()

    def _show(self) -> None:
        opened = self._feed.rig
        webcam = opened.source if opened and isinstance(opened.source, Webcam) else None
        if opened is None and self._step is not None:
            self._go(None)
        self._controls.setVisible(webcam is not None)
        self._taken_with.setVisible(opened is not None and webcam is None)
        self.taken_with.setEditText(opened.camera if opened else "")
        self.calibrate.setEnabled(opened is not None and bool(opened.camera))
        self.check.setEnabled(opened is not None and opened.lightbox is not None)
        restyle(self.calibrate, "role", "primary" if webcam and not opened.lightbox else "")
        if webcam:
            self._show_controls(webcam)
            self.about.setText(self._describe(webcam))
        elif opened:
            self.about.setText(opened.source.name)
        else:
            self.about.setText(tr("None is connected."))
        self.state.setText(_calibration_state(opened))

    def _show_controls(self, webcam: Webcam) -> None:
        words = {
            Lock.LOCKED: tr("locked"),
            Lock.REFUSED: tr("not locked: the camera refused"),
            Lock.UNSUPPORTED: tr("cannot be locked here"),
        }
        locks = dict(webcam.locks)
        values = dict(webcam.values)
        for name, box in self.controls.items():
            box.blockSignals(True)
            box.setValue(round(values.get(name, 0)))
            box.blockSignals(False)
            box.setEnabled(name in values)
            self.locks[name].setText(words[locks[name]])

    def _describe(self, webcam: Webcam) -> str:
        wanted = self.lab.settings.camera
        lines = [
            tr("{name}, {width} × {height} pixels.", name=webcam.name, width=webcam.size[0], height=webcam.size[1])
        ]
        if webcam.size != (wanted.width, wanted.height):
            lines.append(
                tr("It does not give the {width} × {height} of the settings.", width=wanted.width, height=wanted.height)
            )
        if not webcam.is_locked:
            lines.append(tr("Its light is not locked, so each capture is corrected by the card in the picture."))
        return " ".join(lines)

    def _adjust(self, name: str, value: int) -> None:
        self._feed.run(lambda opened: opened.adjust(name, value), lambda _: self._show())

    def _reopen(self, camera: str) -> None:
        if self._live.recording:
            self._live.open_recording(self._live.recording, camera.strip())

    def _check(self) -> None:
        text = tr("The set-up is as calibrated. The lamp has drifted by {drift:+.1%}, which is corrected.")
        self._feed.run(Rig.check, lambda drift: self.tell(fill_in(text, drift=drift)))

    def _go(self, step: _CalibrationStep | None) -> None:
        """Show a step of the calibration, or with None leave it."""
        self._step = step
        self._feed.corrected = step is None
        self._guide.setVisible(step is not None)
        self._actions.setVisible(step is None)
        self._controls.setEnabled(step in (None, _CalibrationStep.SHEET))
        self.card.setVisible(step is _CalibrationStep.CARD)
        self.length.setVisible(step is _CalibrationStep.SCALE)

        if step is None:
            self._live.hold(None, Marking.ELLIPSE)
        elif step is _CalibrationStep.CARD:
            self._live.hold(self._picture, Marking.BOX)
        elif step is _CalibrationStep.SCALE:
            self._live.hold(self._picture, Marking.LINE)
        else:
            self._live.hold(None, Marking.NONE)

        if step is not None:
            self.tell("", "")
            instruction, button_text = _wording(step)
            self._instruction.setText(instruction)
            self.next.setText(button_text)

    def _advance(self) -> None:
        if self._feed.jobs:
            return
        if self._step is _CalibrationStep.SHEET:
            self._feed.run(Rig.measure_flat_field, lambda _: self._go(_CalibrationStep.SCENE))
        elif self._step is _CalibrationStep.SCENE:
            self._feed.run(Rig.picture, self._mark_card)
        elif self._step is _CalibrationStep.CARD:
            self._measure_card()
        else:
            self._save_calibration()

    def _mark_card(self, picture: np.ndarray) -> None:
        self._picture = picture
        self._go(_CalibrationStep.CARD)

    def _measure_card(self) -> None:
        marked = self._live.view.box.translated(0.5, 0.5)  # The view counts from a pixel's centre, not its corner.
        self._box = [round(value or 0) for value in marked.getRect()]
        measure = partial(Rig.measure_card, picture=self._picture, card=self.card.currentData(), box=self._box)
        self._feed.run(measure, lambda _: self._go(_CalibrationStep.SCALE))

    def _save_calibration(self, *, unusual_scale: bool = False) -> None:
        calibrate = partial(
            Rig.calibrate,
            picture=self._picture,
            card=self.card.currentData(),
            box=self._box,
            length_px=self._live.view.drawn.length(),
            length_mm=self.length.value(),
            unusual_scale=unusual_scale,
        )
        self._feed.run(calibrate, self._calibrated, self._not_calibrated)

    def _not_calibrated(self, error: Exception) -> None:
        if not isinstance(error, UnusualScaleError):
            self.tasks.show_error(error)
            return
        form = Form(self).lay_out(tr("An unusual scale"), shown_text(error), [], tr("The length is right"))
        form.ok.setDefault(False)
        form.then(partial(self._save_calibration, unusual_scale=True))

    def _calibrated(self, _: None) -> None:
        self._go(None)
        self._feed.changed.emit()
        self.tell(tr("The calibration is saved."))


def _calibration_state(opened: Rig | None) -> str:
    if opened is None:
        return ""
    if opened.stored:
        return tr(
            "Calibrated on {date} by {who}, at {scale:.4g} mm per pixel. Every capture is checked against the card.",
            date=opened.stored.recorded_at[:10],
            who=opened.stored.recorded_by,
            scale=opened.lightbox.mm_per_pixel,
        )
    if isinstance(opened.source, Webcam):
        return tr("Not calibrated. Set the exposure so that nothing is clipped, then calibrate.")
    return tr("Without a calibration, photographs are used as they are.")


def _wording(step: _CalibrationStep) -> tuple[str, str]:
    """A step's instruction, and the text of the button that ends it."""
    if step is _CalibrationStep.SHEET:
        instruction = tr("Step 1 of 4. Cover the whole view with a plain white or grey sheet, and close the box.")
        return instruction, tr("Take the picture")
    if step is _CalibrationStep.SCENE:
        instruction = tr(
            "Step 2 of 4. Take the sheet out. Fix the card near an edge of the view, where it will stay. Lay "
            "a ruler at the seeds' height."
        )
        return instruction, tr("Take the picture")
    if step is _CalibrationStep.CARD:
        return tr("Step 3 of 4. Drag a box over the card. For a colour card, mark the patches alone."), tr("Next")
    return tr("Step 4 of 4. Drag along the ruler, and enter that length."), tr("Save the calibration")
