"""The form that starts the line."""

from typing import Any

from PyQt6.QtWidgets import QComboBox, QWidget

from drivers.cutter.base import Cutter
from languages import tr
from station.gui.desk import Desk
from station.gui.dialogs import Form
from station.gui.line.machine import Machine
from station.gui.widgets import DecimalField
from station.workflows.line import shapes
from station.workflows.line.devices import Instrument
from station.workflows.line.running import Line


class StartForm(Form):
    def __init__(
        self, parent: QWidget, desk: Desk, machine: Machine, models: list[str], last: dict[str, Any] | None
    ) -> None:
        super().__init__(parent)
        self._desk, self._machine = desk, machine
        self.model, self.mode, self.target, self.neck = QComboBox(), QComboBox(), DecimalField(), DecimalField()
        self.model.addItems(models)
        self.mode.addItems([tr("Even pieces, with no remnant"), tr("Fixed weight, with an offcut")])
        order: dict[str, Any] = last["order"] if last else {"target_g": 100, "neck_target_g": None, "fixed": False}
        for box, least, value in ((self.target, 1, order["target_g"]), (self.neck, 0, order["neck_target_g"] or 0)):
            box.setRange(least, 5000)
            box.setDecimals(0)
            box.setSuffix(tr(" g"))
            box.setValue(value)
        self.neck.setSpecialValueText(tr("as the others"))
        self.mode.setCurrentIndex(order["fixed"])
        self.model.setCurrentText(last["model"] if last else models[0])
        fields = [
            (tr("Model"), self.model),
            (tr("Piece weight"), self.target),
            (tr("Neck piece"), self.neck),
            (tr("Plan"), self.mode),
        ]
        self.lay_out(
            tr("Start the line"),
            tr("The cutter homes first. Empty it, close the guard and stand clear."),
            fields,
            tr("Home and start"),
        )
        self.ok.setDefault(False)  # A caliper's Enter must not move the machine.
        self.then(self._start)

    def _start(self) -> None:
        lab, code, name, settings = (
            self._desk.lab,
            self._desk.code,
            self.model.currentText(),
            self._desk.lab.settings.cutter,
        )
        order = shapes.order_for(
            settings, self.target.value(), self.neck.value() or None, fixed=bool(self.mode.currentIndex())
        )

        def start(cutter: Cutter) -> Line:
            model = shapes.load(lab, name)
            Instrument(lab, "diameter").check_range(model.card)
            line = Line(lab, code, model, order, cutter, settings)
            line.start()
            return line

        self._desk.notice.emit("", "")
        self._machine.switch_on(start)
