"""The camera's settings, the quick check, and the guided calibration."""

from functools import partial

import numpy as np
from PyQt6.QtGui import QHideEvent
from PyQt6.QtWidgets import QComboBox, QFormLayout, QSpinBox

from calibration.lightbox import COLOUR, GREY
from drivers.camera.webcam import Lock, Webcam
from station.core.language import fill_in, tr
from station.lightbox.gui.feed import Feed
from station.lightbox.gui.live import LivePanel
from station.lightbox.gui.preview import Marking
from station.lightbox.workflow import rig
from station.lightbox.workflow.rig import Rig
from station.ui.widgets import DecimalField, button, column, label, panel, restyle, row
from station.ui.workspace import LabPage, Workspace

_SHEET, _SCENE, _CARD, _SCALE = range(4)
_MARKINGS = {None: Marking.ELLIPSE, _CARD: Marking.BOX, _SCALE: Marking.LINE}


class CameraTab(LabPage):
    def __init__(self, workspace: Workspace, feed: Feed, live: LivePanel) -> None:
        super().__init__(workspace)
        self._feed = feed
        self._live = live
        self._step: int | None = None
        self._picture = np.zeros(0)
        self._box = [0] * 4
        self.about = label(wrap=True)
        self.state = label(wrap=True)
        self.controls = {}
        self.locks = {}
        form = QFormLayout()
        form.setContentsMargins(0, 0, 0, 0)
        for name, title in {
            "exposure": tr("Exposure"),
            "white_balance": tr("White balance"),
            "focus": tr("Focus"),
        }.items():
            box = self.controls[name] = QSpinBox()
            box.setRange(-20, 100_000)
            box.setKeyboardTracking(False)
            box.valueChanged.connect(partial(self._adjust, name))
            self.locks[name] = label(role="quiet")
            form.addRow(title, row(box, (self.locks[name], 1)))
        self._controls = panel(form)
        self.taken_with = QComboBox()
        self.taken_with.setEditable(True)
        self.taken_with.lineEdit().setPlaceholderText(tr("no calibrated camera"))
        self.taken_with.textActivated.connect(self._reopen)
        self._taken_with = panel(row(label(tr("Taken with")), (self.taken_with, 1)))
        self.check = button(tr("Quick check"), self._check)
        self.calibrate = button(tr("Calibrate…"), partial(self._go, _SHEET))

        self._instruction = label(wrap=True)
        self.card = QComboBox()
        self.length = DecimalField()
        self.card.addItem(tr("An 18% grey card"), GREY)
        self.card.addItem(tr("A 24-patch colour card"), COLOUR)
        self.length.setRange(0, 1000)
        self.length.setSuffix(tr(" mm"))
        self.next = button("", self._advance, "primary")
        buttons = row(None, button(tr("Cancel"), partial(self._go, None)), self.next)
        self._guide = panel(column(self._instruction, self.card, self.length, buttons, margin=12, spacing=10), "card")
        self._actions = panel(column(self.state, row(self.check, self.calibrate, None)))
        parts = (
            label(tr("Camera"), "heading"),
            self.about,
            self._controls,
            self._taken_with,
            label(tr("Calibration"), "heading"),
        )
        self.setLayout(column(*parts, self._actions, self._guide, None, spacing=10))
        feed.changed.connect(self._show)
        self._go(None)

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
        self.about.setText(
            self._describe(webcam) if webcam else opened.source.name if opened else tr("None is connected.")
        )
        if opened and opened.stored:
            text = tr(
                "Calibrated on {date} by {who}, at {scale:.4g} mm per pixel. Every capture is checked against the card."
            )
            self.state.setText(
                fill_in(
                    text,
                    date=opened.stored.recorded_at[:10],
                    who=opened.stored.recorded_by,
                    scale=opened.lightbox.mm_per_pixel,
                )
            )
        elif webcam:
            self.state.setText(tr("Not calibrated. Set the exposure so that nothing is clipped, then calibrate."))
        else:
            self.state.setText(tr("Without a calibration, photographs are used as they are.") if opened else "")

    def _describe(self, webcam: Webcam) -> str:
        words = {
            Lock.LOCKED: tr("locked"),
            Lock.REFUSED: tr("not locked: the camera refused"),
            Lock.UNSUPPORTED: tr("cannot be locked here"),
        }
        locks = dict(webcam.locks)
        values = dict(webcam.values)
        wanted = self.lab.settings.camera
        for name, box in self.controls.items():
            box.blockSignals(True)
            box.setValue(round(values.get(name, 0)))
            box.blockSignals(False)
            box.setEnabled(name in values)
            self.locks[name].setText(words[locks[name]])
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

    def _go(self, step: int | None) -> None:
        self._step = step
        self._feed.corrected = step is None
        self._guide.setVisible(step is not None)
        self._actions.setVisible(step is None)
        self._controls.setEnabled(step in (None, _SHEET))
        self.card.setVisible(step == _CARD)
        self.length.setVisible(step == _SCALE)
        self._live.hold(self._picture if step in (_CARD, _SCALE) else None, _MARKINGS.get(step, Marking.NONE))
        if step is not None:
            self.tell("", "")
            instructions = (
                tr("Step 1 of 4. Cover the whole view with a plain white or grey sheet, and close the box."),
                tr(
                    "Step 2 of 4. Take the sheet out. Fix the card near an edge of the view, where it will stay. Lay "
                    "a ruler at the seeds' height."
                ),
                tr("Step 3 of 4. Drag a box over the card. For a colour card, mark the patches alone."),
                tr("Step 4 of 4. Drag along the ruler, and enter that length."),
            )
            self._instruction.setText(instructions[step])
            self.next.setText(
                tr("Take the picture") if step < _CARD else tr("Next") if step == _CARD else tr("Save the calibration")
            )

    def _advance(self) -> None:
        if self._feed.jobs:
            return
        if self._step == _SHEET:
            self._feed.run(Rig.measure_flat_field, lambda _: self._go(_SCENE))
        elif self._step == _SCENE:
            self._feed.run(Rig.picture, self._mark_card)
        elif self._step == _CARD:
            self._box = [round(value or 0) for value in self._live.view.box.translated(0.5, 0.5).getRect()]
            self._feed.run(
                partial(Rig.measure_card, picture=self._picture, card=self.card.currentData(), box=self._box),
                lambda _: self._go(_SCALE),
            )
        else:
            pixels = self._live.view.drawn.length()
            millimetres = self.length.value()
            card = self.card.currentData()
            self._feed.run(
                lambda opened: opened.calibrate(self._picture, card, self._box, pixels, millimetres), self._calibrated
            )

    def _mark_card(self, picture: np.ndarray) -> None:
        self._picture = picture
        self._go(_CARD)

    def _calibrated(self, _: None) -> None:
        self._go(None)
        self._feed.changed.emit()
        self.tell(tr("The calibration is saved."))
