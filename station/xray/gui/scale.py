"""The form that sets a sheet's scale."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtWidgets import QCheckBox, QComboBox, QWidget

from calibration.scale import SHELF_MAGNIFICATIONS
from station.core.language import fill_in, tr
from station.ui.dialogs import Form
from station.ui.widgets import DecimalField
from station.ui.workspace import Workspace
from station.xray.records.sheets import Sheet
from station.xray.workflow import sheets


class ScaleForm(Form):
    """The form that sets the scale from a line drawn over a known length, or without one from the shelf."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, sheet: Sheet, unscaled: list[int], length_px: float | None
    ) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._sheet = sheet
        self._unscaled = unscaled
        self._length_px = length_px
        self.millimetres = DecimalField()
        self.shelf = QComboBox()
        self.millimetres.setSuffix(tr(" mm"))
        self.others = QCheckBox(tr("Also the other sheets whose scale is unknown"))
        fields: list[tuple[str, QWidget]]
        if length_px is None:
            self.millimetres.setDecimals(4)
            self.millimetres.setSingleStep(0.005)
            self.millimetres.setValue(sheets.detector_pitch_mm(workspace.lab, sheet) or 0)
            self.shelf.addItems(
                [fill_in("{magnification:g}×", magnification=magnification) for magnification in SHELF_MAGNIFICATIONS]
            )
            text = tr("Choose the shelf that the seeds lay on. The pixel pitch is in the unit's manual.")
            fields = [(tr("Shelf"), self.shelf), (tr("Detector's pixel pitch"), self.millimetres)]
        else:
            self.millimetres.setRange(0, 1000)
            text = tr("The line is {pixels:.1f} pixels long.", pixels=length_px)
            fields = [(tr("Real length"), self.millimetres)]
        if set(unscaled) - {sheet.number}:
            fields.append(("", self.others))
        self.lay_out(tr("Scale of sheet {number}", number=sheet.number), text, fields, tr("Set the scale"))
        self.millimetres.selectAll()
        self.submit_to(workspace.tasks, self._read, lambda _: workspace.changed.emit())

    def _read(self) -> Callable[[], None]:
        lab = self._workspace.lab
        code = self._workspace.code
        numbers = {self._sheet.number}
        if self.others.isChecked():
            numbers.update(self._unscaled)
        millimetres = self.millimetres.value()
        if self._length_px is None:
            magnification = SHELF_MAGNIFICATIONS[self.shelf.currentIndex()]
            return partial(sheets.scale_from_shelf, lab, code, sorted(numbers), magnification, millimetres)
        return partial(sheets.scale_from_length, lab, code, sorted(numbers), self._length_px, millimetres)
