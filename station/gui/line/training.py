"""Recording training yams, one reading at a time."""

import numpy as np

from calibration.yam.geometry import Yam
from drivers.simulators.gauges import SimulatedYam
from languages import fill_in, tr
from station.gui.desk import Desk, LabPage
from station.gui.dialogs import Form, choose_table
from station.gui.line.measuring import Gauges, Reading
from station.gui.line.yam_view import YamView
from station.gui.widgets import DataTable, button, column, label, name_box, offer, panel, row
from station.records.line import TrainingYam
from station.reports.model import number
from station.workflows.line import shapes

_NECK_MM = 25


class TrainingTab(LabPage):
    def __init__(self, desk: Desk, gauges: Gauges) -> None:
        super().__init__(desk)
        self._gauges = gauges
        self._stored: list[TrainingYam] = []
        self._values: list[float | None] = []
        self._rng = np.random.default_rng()
        self._sample = SimulatedYam(self._rng)
        self.collection = name_box(tr("Name of the training set"))
        self.collection.editTextChanged.connect(self.refresh)
        self.table = DataTable([tr("Yam"), tr("Length, mm"), tr("Weight, g"), tr("Diameters")], stretch=0)
        self.import_table, self.withdraw = (
            button(tr("Import a table…"), self._import),
            button(tr("Withdraw…"), self._withdraw),
        )
        self.instruction, self.view, self.reading = (
            label(role="figure", wrap=True),
            YamView(),
            Reading(gauges, "length"),
        )
        self.reading.taken.connect(self._take)
        self.reading.staged = self._staged
        self.skip, self.back = button(tr("Skip"), lambda: self._take(None)), button(tr("Back"), self._back)
        self.save = button(tr("Save this yam"), self._save, "primary")
        left = panel(column(self.collection, (self.table, 1), row(self.import_table, self.withdraw)), width=390)
        right = column(
            self.instruction, self.reading, (self.view, 1), row(self.back, self.skip, None, self.save), spacing=10
        )
        self.setLayout(row(left, (right, 1), margin=12, spacing=16))
        self._prompt()

    def refresh(self) -> None:
        name = self.collection.currentText()
        self.load(
            lambda lab, _: (shapes.collections(lab), shapes.training(lab, name)), lambda found: self._show(*found)
        )

    def _show(self, names: list[str], stored: list[TrainingYam]) -> None:
        is_first, self._stored = not self.collection.count(), stored
        offer(self.collection, names)
        if is_first and names and not self.collection.currentText():
            self.collection.setEditText(names[0])
        yams = [Yam(**each.yam) for each in stored]
        self.table.fill(
            [[y.name, number(y.length_mm, 0), number(y.weight_g, 0), len(y.diameters_mm)] for y in yams],
            len(yams) - 1 if yams else None,
        )
        self.withdraw.setEnabled(bool(stored))

    @property
    def _positions(self) -> list[float]:
        length = self._values[0] if self._values else None
        return shapes.training_positions(length, 25 if length >= 200 else 10) if length else []

    def _prompt(self) -> None:
        step, positions = len(self._values), self._positions
        at = positions[step - 2 : step - 1] if step >= 2 else []
        if step < 2:
            text = (tr("Trim the neck, and measure the length."), tr("Weigh the yam, or skip."))[step]
        else:
            text = tr("Diameter at {mm:g} mm ({step} of {steps}).") if at else tr("All measured. Save it.")
        self.instruction.setText(fill_in(text, mm=at[0] if at else 0, step=step - 1, steps=len(positions)))
        self.reading.role = ("length", "balance", "diameter")[min(step, 2)]
        self.reading.title.setText(tr("F5 reads the gauge, or type and press Enter"))
        self.reading.clear()
        self.reading.setEnabled(step < 2 or bool(at))
        self.reading.setFocus()
        self.view.show_guide(at, (self._values[0] if self._values else None) or 400, _NECK_MM)
        self.back.setEnabled(step > 0)
        self.skip.setEnabled(step == 1 or bool(at))
        self.save.setEnabled(step > 2 and not at)

    def _staged(self) -> float:
        step = len(self._values)
        return (
            (self._sample.length_mm, self._sample.weight_g)[step]
            if step < 2
            else self._sample.diameter_at(self._positions[step - 2])
        )

    def _take(self, value: float | None) -> None:
        self._values.append(value)
        self._prompt()

    def _back(self) -> None:
        self._values.pop()
        self._prompt()

    def _save(self) -> None:
        length, weight, *diameters = self._values
        read = {at: value for at, value in zip(self._positions, diameters, strict=True) if value is not None}
        yam = Yam(
            str(self._stored[-1].id + 1 if self._stored else 1), length or 0, weight, list(read), list(read.values())
        )
        name, simulated = self.collection.currentText(), self._gauges.is_simulated()

        def saved(_: int) -> None:
            self._values, self._sample = [], SimulatedYam(self._rng)
            self._prompt()

        self.change(lambda lab, *_: shapes.add_training(lab, name, [yam], simulated=simulated), saved)

    def _import(self) -> None:
        if path := choose_table(self, tr("Import training yams")):
            name = self.collection.currentText() or path.stem
            self.change(
                lambda lab, *_: shapes.import_training(lab, name, path), lambda _: self.collection.setEditText(name)
            )

    def _withdraw(self) -> None:
        chosen = self._stored[self.table.currentRow()]
        form = Form(self).lay_out(
            tr("Withdraw a yam"),
            tr("Take yam {name} out of the set?", name=chosen.yam["name"]),
            [],
            tr("Withdraw"),
        )
        form.then(lambda: self.change(lambda lab, *_: shapes.withdraw_training(lab, chosen.id)))
