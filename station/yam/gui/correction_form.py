"""The form that shows a training yam's readings, and corrects them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PyQt6.QtWidgets import QComboBox, QLayout, QLineEdit, QWidget

from calibration.yam.geometry import Yam
from station.core.language import shown_text, tr
from station.core.text import MAX_TEXT
from station.ui.dialogs import Form
from station.ui.widgets import DecimalField, row
from station.ui.workspace import Page
from station.yam.gui.profile_view import ProfileView
from station.yam.report.training_yams import describe, doubted_positions
from station.yam.workflow import training
from station.yam.workflow.training import TrainingSet

_CORRECTIONS_SHOWN = 4


class CorrectionForm(Form):
    """The form for one training yam. Its profile follows what is typed, and nothing is stored without a reason."""

    def __init__(self, page: Page, chosen: TrainingSet, index: int) -> None:
        super().__init__(page)
        self._page = page
        self._chosen = chosen
        self._stored = chosen.stored[index]
        self._yam = self._stored.yam
        self._doubted_mm = doubted_positions(chosen.suspects, index)

        self.profile = ProfileView()
        self.profile.setMinimumSize(720, 230)
        self.length = _field(self._yam.length_mm, 5000, "")
        self.weight = _field(self._yam.weight_g or 0, 100_000, tr("not weighed"))
        self.diameter = _field(0, 1000, tr("left out"))
        self.position = QComboBox()
        for position_mm in self._yam.positions_mm:
            self.position.addItem(tr("at {mm:g} mm", mm=position_mm), position_mm)
        self.reason = QLineEdit()
        self.reason.setMaxLength(MAX_TEXT)

        if self._doubted_mm:
            self.position.setCurrentIndex(self._yam.positions_mm.index(self._doubted_mm[0]))
        self._show_diameter()
        self.position.currentIndexChanged.connect(self._show_diameter)
        self.length.valueChanged.connect(lambda value: self._change(replace(self._yam, length_mm=value)))
        self.weight.valueChanged.connect(lambda value: self._change(replace(self._yam, weight_g=value or None)))
        self.diameter.valueChanged.connect(self._set_diameter)

        fields: list[tuple[str, QWidget | QLayout]] = [
            (tr("Diameter, mm"), row(self.position, (self.diameter, 1))),
            (tr("Length, mm"), self.length),
            (tr("Weight, g"), self.weight),
            (tr("Reason"), self.reason),
        ]
        self.lay_out(tr("Yam {name}", name=self._yam.name), self._remarks(index), fields, tr("Record the correction"))
        self.layout().insertWidget(0, self.profile, 1)
        self.diameter.setFocus()
        self._change(self._yam)
        self.submit_to(page.tasks, self._job, lambda _: page.workspace.changed.emit())

    def _remarks(self, index: int) -> str:
        """What is out of line in this yam, and its latest corrections."""
        corrections = [each for each in self._chosen.corrections if each.training_yam_id == self._stored.id]
        lines = [shown_text(suspect.reason) for suspect in self._chosen.suspects if suspect.index == index]
        lines += [
            f"{each.recorded_at[:10]}, {each.recorded_by}: {describe(each)} ({each.reason})"
            for each in corrections[-_CORRECTIONS_SHOWN:]
        ]
        return "\n".join(lines)

    def _show_diameter(self) -> None:
        readings = dict(zip(self._yam.positions_mm, self._yam.diameters_mm, strict=True))
        self.diameter.blockSignals(True)
        self.diameter.setValue(readings.get(self.position.currentData(), 0))
        self.diameter.blockSignals(False)

    def _set_diameter(self, diameter_mm: float) -> None:
        self._change(self._yam.with_diameter(self.position.currentData(), diameter_mm or None))

    def _change(self, yam: Yam) -> None:
        self._yam = yam
        if yam.length_mm > 0:
            self.profile.show_yam(yam, self._doubted_mm)

    def _job(self) -> Callable[[], None]:
        return partial(training.correct, self._page.lab, self._chosen.name, self._stored, self._yam, self.reason.text())


def _field(value: float, most: float, when_zero: str) -> DecimalField:
    field = DecimalField()
    field.setRange(0, most)
    field.setSpecialValueText(when_zero)
    field.setValue(value)
    return field
