"""The operator's screen: measure a yam, see its plan, and give the one signal that cuts it."""

from functools import partial

import numpy as np
from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QKeySequence, QShortcut
from PyQt6.QtWidgets import QApplication

from drivers.simulators.gauges import SimulatedYam
from languages import fill_in, tr
from station.gui.desk import Desk, Page
from station.gui.dialogs import Form
from station.gui.line.machine import Machine
from station.gui.line.measuring import Gauges, Reading
from station.gui.line.start_form import StartForm
from station.gui.line.yam_view import YamView
from station.gui.widgets import button, column, label, panel, restyle, row
from station.workflows.line import shapes, tally
from station.workflows.line.running import Line
from station.workflows.line.shapes import Planned
from station.workflows.line.totals import Totals, brought_up_to_date


class RunTab(Page):
    _cuts_done = pyqtSignal(int)

    def __init__(self, desk: Desk, machine: Machine, gauges: Gauges) -> None:
        super().__init__(desk)
        self._machine, self._gauges = machine, gauges
        self._totals: Totals | None = None
        self._models: list[str] = []
        self._line: Line | None = None
        self._planned: Planned | None = None
        self._rng = np.random.default_rng()
        self.sample = self.last_sample = SimulatedYam(self._rng)
        self.state, self.counts, self.view = (
            label(role="figure", wrap=True),
            label(role="headline", wrap=True),
            YamView(),
        )
        self.readings = [Reading(gauges, role) for role in ("length", "balance", "diameter", "diameter")]
        for index, reading in enumerate(self.readings):
            reading.staged = partial(self._staged, index)
            reading.taken.connect(self._measured)
            reading.edited.connect(self._show_guide)
        self.start, self.pause = (
            button(tr("Start the line…"), self._start, "primary"),
            button(tr("Pause"), self._toggle_pause),
        )
        self.pause.setCheckable(True)
        self.cut, self.again = button("", self._act, "big"), button(tr("Measure again"), self._next_yam)
        self.set_aside = button(tr("It is set aside"), partial(self._resolve, cut=False), "primary")
        self.found_cut = button(tr("Every cut was made"), partial(self._resolve, cut=True))
        for each in (self.cut, self.pause, self.again):  # So that neither Enter nor Space can reach them.
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        key = QShortcut(QKeySequence(Qt.Key.Key_F9), self)
        key.setAutoRepeat(False)
        key.activated.connect(self.cut.click)
        self._card = panel(row((self.state, 1), self.found_cut, self.set_aside, self.start, margin=12), "finding")
        self._entry = panel(row(*((reading, 1) for reading in self.readings), spacing=14))
        actions = row((self.counts, 1), self.again, self.pause, self.cut, spacing=10)
        self.setLayout(column(self._card, self._entry, (self.view, 1), actions, margin=12, spacing=10))
        machine.changed.connect(self._show_state)
        machine.start_pressed.connect(
            lambda: self.cut.click() if self.isVisible() and not QApplication.activeModalWidget() else None
        )
        self._cuts_done.connect(self.view.show_progress)
        self._next_yam()

    def refresh(self) -> None:
        if self.desk.code:
            before = self._totals or Totals()
            self.load(
                lambda lab, code: (brought_up_to_date(lab, code, before), shapes.kept(lab)),
                lambda found: self._show(*found),
            )

    def forget(self) -> None:
        """A yam must not be cut into a lot that is no longer on screen."""
        self._totals = None
        if self._machine.line:
            self._machine.stop()

    def _show(self, totals: Totals, models: list[str]) -> None:
        self._totals, self._models = totals, models
        text = tr("Yams {yams}  ·  pieces {pieces}  ·  not cut {others}  ·  {rate:.0f} an hour")
        self.counts.setText(
            fill_in(
                text,
                yams=totals.cut,
                pieces=totals.pieces,
                others=len(totals.not_cut),
                rate=totals.pace.per_hour,
            )
        )
        self._show_state()

    def _show_state(self) -> None:
        machine, totals, planned = self._machine, self._totals, self._planned
        if machine.line is not self._line:
            self._line = machine.line
            self.pause.setChecked(False)
            self._next_yam()
            return
        unknown = totals.unknown if totals and not machine.is_on else None
        guard_open = bool(machine.status and machine.status.guard_open)
        text, tone = self._words(unknown, guard_open)
        self.state.setText(text)
        if self._card.property("tone") != tone:
            restyle(self._card, "tone", tone)
        for each in (self.set_aside, self.found_cut):
            each.setVisible(unknown is not None)
        self.start.setVisible(bool(totals and self._models and not machine.is_on and not unknown))
        ready = self._line is not None and not machine.busy
        if ready and not self._entry.isEnabled():
            self._entry.setEnabled(True)
            self._focus_next()
        self._entry.setEnabled(ready)
        self.again.setEnabled(ready)
        self.pause.setEnabled(self._line is not None)
        self.pause.setText(tr("Resume") if self.pause.isChecked() else tr("Pause"))
        self.cut.setText(tr("Set aside (F9)") if planned and planned.refused else tr("Cut (F9)"))
        self.cut.setEnabled(
            ready and planned is not None and (bool(planned.refused) or not (guard_open or self.pause.isChecked()))
        )

    def _words(self, unknown: str | None, guard_open: bool) -> tuple[str, str]:
        machine, planned = self._machine, self._planned
        if unknown:
            return tr(
                "The outcome of yam {name} is unknown. Make sure that the blade is off, and take it out.", name=unknown
            ), "bad"
        if self._line is None:
            if machine.is_on:
                return tr("Homing…") if machine.busy else tr("The cutter is in use under Cutter set-up."), "caution"
            if not self.desk.code:
                return tr("Choose or register a lot under Lots."), ""
            return tr("The line is stopped.") if self._models else tr(
                "Set the gauges and cutter up, record training yams, and fit a model first."
            ), ""
        if self.pause.isChecked():
            return tr("Paused. A stroke that has begun is finished first."), "caution"
        if machine.busy:
            return tr("Cutting. Keep clear."), "caution"
        if planned and planned.refused:
            return tr("Refused. {reason}", reason=planned.refused), "bad"
        if planned and guard_open:
            return tr("The guard is open."), "caution"
        if planned and planned.plan:
            return tr(
                "Pieces: {count}. Load the yam, close the guard, and cut.", count=len(planned.plan.pieces_g)
            ), "good"
        if self._totals and self._totals.drifted:
            return tr("The weighed pieces have drifted. Check the gauges before the next yam."), "caution"
        return tr("Measure the next yam: F5 reads the gauge, or type and press Enter."), ""

    def _start(self) -> None:
        StartForm(self, self.desk, self._machine, self._models, self._totals.run or None)

    def _wanted(self) -> list[Reading]:
        card = self._line.model.card if self._line else None
        return (
            [self.readings[0], *self.readings[1 : 1 + card.weighed], *self.readings[2 : 2 + len(card.key_positions_mm)]]
            if card
            else self.readings
        )

    def _staged(self, index: int) -> float:
        keys = self._line.model.card.key_positions_mm
        return (
            (self.sample.length_mm, self.sample.weight_g)[index]
            if index < 2
            else self.sample.diameter_at(keys[index - 2])
        )

    def _next_yam(self) -> None:
        keys = self._line.model.card.key_positions_mm if self._line else []
        titles = [
            tr("Length, mm"),
            tr("Weight, g"),
            *(tr("Diameter at {mm:g} mm", mm=at) for at in keys),
            *[tr("Diameter")] * 2,
        ]
        for reading, title in zip(self.readings, titles, strict=False):
            reading.title.setText(title)
            reading.setVisible(reading in self._wanted())
            reading.clear()
        self._focus_next()

    def _show_guide(self) -> None:
        self._planned, card = None, self._line.model.card if self._line else None
        self.view.show_guide(
            card.key_positions_mm, float(np.exp(card.log_length[0])), card.neck_mm
        ) if card else self.view.show_guide([], 400, 25)
        self._show_state()

    def _focus_next(self) -> None:
        if waiting := [reading for reading in self._wanted() if reading.value is None]:
            waiting[0].setFocus()

    def _measured(self) -> None:
        line, (length, weight, *diameters) = self._line, (reading.value for reading in self.readings)
        if line is None or self._totals is None or self._machine.busy:
            return
        too_short = length is not None and length < max(line.model.card.key_positions_mm)
        if length and (too_short or all(reading.value is not None for reading in self._wanted())):
            self._planned = line.plan(line.model.at_keys("", length, weight, [value or 0 for value in diameters]))
            self.view.show_plan(self._planned)
            self.setFocus()  # A stray reading from a caliper must not alter the plan on screen.
        self._focus_next() if self._planned is None else self._show_state()

    def _act(self) -> None:
        line, planned, simulated = self._line, self._planned, self._gauges.is_simulated()
        if line is None or planned is None:
            return

        def work(_cutter: object) -> None:
            named = line.named(planned)
            line.cut(named, self._cuts_done.emit, simulated=simulated) if named.plan else line.refuse(
                named, simulated=simulated
            )

        def finished(_: None) -> None:
            self.last_sample, self.sample = self.sample, SimulatedYam(self._rng)
            self._next_yam()

        self.tell("", "")
        self._machine.run(work, finished)

    def _toggle_pause(self) -> None:
        if self._line:
            self._line.pause.set() if self.pause.isChecked() else self._line.pause.clear()
        self._show_state()

    def _resolve(self, *, cut: bool) -> None:
        text = (
            tr("Its pieces will count as made.")
            if cut
            else tr("Its pieces will not be counted, and it is not cut again.")
        )
        form = Form(self).lay_out(tr("Settle the yam"), text, [], tr("Record"))
        form.then(
            lambda: self.change(lambda lab, code, _: tally.resolve(lab, code, cut=cut), lambda _: self.tell("", ""))
        )
