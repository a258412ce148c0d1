"""The form that starts the line."""

from typing import Any

from PyQt6.QtWidgets import QComboBox

from drivers.cutter.base import Cutter
from station.core.language import tr
from station.ui.dialogs import Form
from station.ui.widgets import DecimalField
from station.ui.workspace import Page
from station.yam.gui.machine import Machine
from station.yam.gui.measuring import Gauges
from station.yam.workflow import planning, shapes
from station.yam.workflow.commissioned import CommissionedCutter
from station.yam.workflow.gauges import Instruments
from station.yam.workflow.journal import Journal
from station.yam.workflow.rules import StartBy
from station.yam.workflow.running import Line


class StartForm(Form):
    def __init__(
        self, page: Page, machine: Machine, gauges: Gauges, models: list[str], last: dict[str, Any] | None
    ) -> None:
        super().__init__(page)
        self._page = page
        self._machine = machine
        self._gauges = gauges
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
        lab = self._page.lab
        code = self._page.workspace.code
        machine = self._machine
        gauges = self._gauges
        name = self.model.currentText()
        settings = lab.settings.cutter
        is_fixed = bool(self.mode.currentIndex())
        order = planning.order_for(settings, self.target.value(), self.neck.value() or None, fixed=is_fixed)

        def run(cutter: Cutter) -> None:
            model = shapes.load(lab, name)
            Instruments(lab)["diameter"].check_range(model.card)
            commissioned = CommissionedCutter(lab, cutter, settings)
            journal = Journal(lab, code, model, order, commissioned, gauges.is_simulated)
            machine.run_line(Line(commissioned, journal, StartBy.KEY | StartBy.INPUT))

        self._page.tell("", "")
        machine.switch_on(self._page, run)
