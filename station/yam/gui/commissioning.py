"""The guided page that commissions a cutter."""

from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QComboBox, QLayout

from drivers.cutter.base import Cutter
from drivers.cutter.terms import Remark
from station.core.language import tr
from station.ui.widgets import button, column, label, panel, restyle, row
from station.ui.workspace import LabPage, Workspace
from station.yam.gui.jog_pad import JogPad, describe, may_move
from station.yam.gui.machine import Machine
from station.yam.records.commissioning import Commissioning
from station.yam.workflow import commissioning
from station.yam.workflow.commissioning import Stage


class CommissioningTab(LabPage):
    """The Commissioning tab: the stages on the left, and what the present one asks of the technician on the right."""

    def __init__(self, workspace: Workspace, machine: Machine) -> None:
        super().__init__(workspace)
        self._machine = machine
        self._technician: _Technician | None = None
        self._stage: Stage | None = None

        left = self._make_stages_column()
        right = self._make_step_column()
        self.setLayout(row(panel(left, width=300), (right, 1), margin=12, spacing=24))
        for each in (self.begin, self.yes, self.no, self.here):  # A caliper's Enter must not move the machine.
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        machine.changed.connect(self._show_state)
        self._say(
            tr(
                "A cutter moves only once it is commissioned.\nThe blade stays off throughout, and Stop ends it at any "
                "step. Commission it again after any change to the machine or to its controller's settings."
            ),
            "",
        )

    def _make_stages_column(self) -> QLayout:
        self._names = [
            tr("The controller's settings"),
            tr("Homing"),
            tr("The zero and the direction"),
            tr("The whole travel"),
            tr("The guard and the start input"),
        ]
        self._stages = [label(wrap=True) for _ in Stage]
        self.standing = label(wrap=True)
        self.begin = button(tr("Commission the cutter"), self._begin, "primary")
        return column(self.standing, self.begin, *self._stages, None, spacing=12)

    def _make_step_column(self) -> QLayout:
        self.headline = label(role="headline", wrap=True)
        self.details = label(wrap=True)
        self.details.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._card = panel(column(self.headline, self.details, margin=12), "finding")
        self.position = label(role="figure", wrap=True)

        self.yes = button(tr("Yes"), partial(self._answer, True), "primary")
        self.no = button(tr("No"), partial(self._answer, False))
        self._question = panel(row(self.yes, self.no, None))

        self.jogs = JogPad(self._jog)
        self.direction = QComboBox()
        self.direction.addItems([tr("The yam lies toward +"), tr("The yam lies toward −")])
        self.here = button(tr("The blade is over the thin end"), self._take_zero, "primary")
        self._zeroing = panel(column(self.jogs, row(self.direction, self.here, None), spacing=14))

        self.advice = label(role="quiet", wrap=True)
        return column(self._card, self.position, self._question, self._zeroing, self.advice, None, spacing=14)

    def refresh(self) -> None:
        self.load(lambda lab, _: commissioning.standing(lab), self.standing.setText)

    def show_step(self, stage: Stage, text: str) -> None:
        self._stage = stage
        self._say(text, "caution")

    def show_advice(self, remarks: list[Remark]) -> None:
        self.advice.setText("\n".join(tr("Advice: {text}", text=remark.text) for remark in remarks))

    def _say(self, text: str, tone: str) -> None:
        headline, _, details = text.partition("\n")
        self.headline.setText(headline)
        self.details.setText(details.replace("\n", "\n\n"))
        self.details.setVisible(bool(details))
        restyle(self._card, "tone", tone)
        self._show_state()

    def _show_state(self) -> None:
        machine = self._machine
        if self._technician and not machine.is_on:
            self._end(tr("Stopped before the end."), "bad")
            return
        technician = self._technician
        self.begin.setEnabled(not machine.is_on)
        self._question.setVisible(bool(technician and technician.is_asking))
        self._zeroing.setVisible(bool(technician and technician.is_zeroing))
        for each in (self.yes, self._zeroing):
            each.setEnabled(may_move(machine))
        is_homed = self._stage is not None and self._stage > Stage.HOMING
        self.position.setText(describe(machine.status, homed=is_homed) if technician and machine.status else "")
        for stage, name, shown in zip(Stage, self._names, self._stages, strict=True):
            shown.setText(f"{self._mark(stage)}  {name}")

    def _mark(self, stage: Stage) -> str:
        """The sign for a stage that is done, under way, or still to come."""
        if self._is_finished or (self._stage is not None and stage < self._stage):
            return "✓"
        return "▶" if stage == self._stage else "○"

    @property
    def _is_finished(self) -> bool:
        return self._card.property("tone") == "good"

    def _begin(self) -> None:
        technician = self._technician = _Technician(self, self._machine)
        self.tell("", "")
        self.advice.clear()
        self._machine.switch_on(
            self,
            technician.commission,
            lambda record: self._end(commissioning.describe(record), "good"),
            lambda error: self._end(self.tasks.message_for(error), "bad"),
        )
        self.show_step(Stage.SETTINGS, tr("Connecting…"))

    def _end(self, text: str, tone: str) -> None:
        self._technician = None
        self._say(text, tone)

    def _answer(self, answer: bool) -> None:
        if self._technician:
            self._machine.order(partial(self._technician.take_answer, answer))

    def _jog(self, step_mm: float) -> None:
        if self._technician:
            self._machine.order(partial(self._technician.jog, step_mm))

    def _take_zero(self) -> None:
        if self._technician:
            self.tell("", "")
            self._machine.order(partial(self._technician.take_zero, is_reversed=bool(self.direction.currentIndex())))


class _Technician:
    """The page's user, as the commissioning sees them. It lives on the cutter's thread."""

    def __init__(self, page: CommissioningTab, machine: Machine) -> None:
        self._page = page
        self._machine = machine
        self._lab = page.lab
        self.is_asking = False
        self.is_zeroing = False
        self._answer = False
        self._zero = (0.0, False)

    def commission(self, cutter: Cutter) -> Commissioning:
        self._cutter = cutter
        return commissioning.commission(self._lab, cutter, self._lab.settings.cutter, self)

    def tell(self, stage: Stage, text: str) -> None:
        self._machine.in_window(partial(self._page.show_step, stage, text))

    def advise(self, remarks: list[Remark]) -> None:
        self._machine.in_window(partial(self._page.show_advice, remarks))

    def confirm(self, stage: Stage, question: str) -> bool:
        self.is_asking = True
        self.tell(stage, question)
        while self.is_asking:
            self._machine.attend(self._cutter)
        return self._answer

    def find_zero(self) -> tuple[float, bool]:
        self.is_zeroing = True
        self.tell(
            Stage.ZERO,
            tr(
                "Jog until the blade is over the place of the yam's thin end.\nThe yam lies toward + if the + buttons "
                "would then carry the rest of it under the blade."
            ),
        )
        while self.is_zeroing:
            self._machine.attend(self._cutter)
        return self._zero

    def take_answer(self, answer: bool) -> None:
        self._answer = answer
        self.is_asking = False

    def jog(self, step_mm: float) -> None:
        if self.is_zeroing:
            commissioning.jog(self._cutter, step_mm)

    def take_zero(self, *, is_reversed: bool) -> None:
        zero_mm = self._cutter.watch(guard_may_open=True).position_mm
        commissioning.check_fits(zero_mm, is_reversed, self._lab.settings.cutter.travel_mm, self._cutter.reach)
        self._zero = zero_mm, is_reversed
        self.is_zeroing = False
