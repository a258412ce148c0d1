"""The operator's screen: measure a yam, see its plan, and give the one signal that cuts it.

It offers yams to the line's rules, passes presses on, and shows the rules' view. It decides nothing about the blade.
"""

from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent

from calibration.yam.geometry import Yam
from station.core.language import shown_text, tr
from station.ui.dialogs import Form
from station.ui.widgets import button, column, label, panel, restyle, row
from station.ui.workspace import Page, Workspace
from station.yam.gui import run_words
from station.yam.gui.entry import YamEntry
from station.yam.gui.machine import Machine
from station.yam.gui.measuring import Gauges
from station.yam.gui.start_form import Run, StartForm, TableStartForm, job_for
from station.yam.gui.yam_view import YamView
from station.yam.workflow import shapes, tally
from station.yam.workflow.planning import Planned, Planner
from station.yam.workflow.rules import State, View
from station.yam.workflow.running import Line
from station.yam.workflow.totals import Totals, brought_up_to_date

_AT_WORK = (State.CUTTING, State.PAUSED)


class RunTab(Page):
    """The Cut tab. While a yam is cut, its picture stays, and the fields are the next yam's."""

    def __init__(self, workspace: Workspace, machine: Machine, gauges: Gauges) -> None:
        super().__init__(workspace)
        self._machine = machine
        self._gauges = gauges
        self._totals: Totals | None = None
        self._models: list[str] = []
        self._line: Line | None = None
        self._planner: Planner | None = None
        self._shown: View | None = None
        self._planned: Planned | None = None
        """The plan of the yam in the fields."""
        self._offered: Planned | None = None
        """The last that the rules were given."""
        self._doubt = ""
        self._listed: list[Planned] | None = None
        """In a run from a table, the yams that are still to do. The first takes the place of the fields."""

        self._make_widgets(gauges)
        self._lay_out()
        machine.changed.connect(self._follow_line)
        self._follow_line()

    def _make_widgets(self, gauges: Gauges) -> None:
        self.state = label(role="figure", wrap=True)
        self.next_yam = label(role="headline", wrap=True)
        self.counts = label(role="headline", wrap=True)
        self.view = YamView()
        self.entry = YamEntry(gauges)
        self.entry.measured.connect(self._measured)
        self.entry.edited.connect(self._edited)

        self.start = button(tr("Start the line…"), self._start, "primary")
        self.start_table = button(tr("From a table…"), self._start_from_table)
        self.set_aside = button(tr("It is set aside"), partial(self._resolve, cut=False), "primary")
        self.found_cut = button(tr("Every cut was made"), partial(self._resolve, cut=True))
        self.again = button(tr("Measure again"), self._measure_again)
        self.cut = button("", self._act, "big")
        # Two buttons, far apart, so that a double click on Pause cannot resume.
        self.pause = button(tr("Pause"), self._pause)
        self.pause.pressed.connect(self._pause)
        self.resume = button(tr("Resume"), self._resume, "primary")
        for each in (self.cut, self.pause, self.resume, self.again):  # So that neither Enter nor Space reaches them.
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        key = QShortcut(QKeySequence(Qt.Key.Key_F9), self)
        key.setAutoRepeat(False)
        key.activated.connect(self._act)

    def _lay_out(self) -> None:
        words = column(self.state, self.next_yam, spacing=2)
        self._card = panel(
            row((words, 1), self.resume, self.found_cut, self.set_aside, self.start_table, self.start, margin=12),
            "finding",
        )
        actions = row((self.counts, 1), self.again, self.pause, self.cut, spacing=10)
        self.setLayout(column(self._card, self.entry, (self.view, 1), actions, margin=12, spacing=10))

    def refresh(self) -> None:
        if self.workspace.code:
            before = self._totals or Totals()
            self.load(
                lambda lab, code: (brought_up_to_date(lab, code, before), shapes.kept(lab)),
                lambda found: self._show_totals(*found),
            )

    def forget(self) -> None:
        """Stop the line when another lot is chosen. A yam must not be cut into a lot that is no longer on screen."""
        self._totals = None
        if self._machine.user is self:
            self._machine.stop()

    def hideEvent(self, event: QHideEvent | None) -> None:
        """Withdraw the offered yam. A plan that is out of sight is not started."""
        if self._line:
            self._line.rules.offer(None)

    def showEvent(self, event: QShowEvent | None) -> None:
        super().showEvent(event)
        self._follow_line()

    # Following the line

    def _follow_line(self) -> None:
        line = self._machine.line
        if line is not self._line:
            self._line = line
            self._planner = Planner(line.journal.model, line.journal.order) if line else None
            self._shown = None
            self._doubt = ""
            self.entry.set_model(line.journal.model if line else None)
            self.entry.setVisible(line is None or self._listed is None)
            self._planned = self._listed[0] if line and self._listed else None
        before = self._shown
        view = self._shown = line.rules.view if line else None
        if before and view and view.yams_started != before.yams_started and self._offered:
            self._move_on(self._offered.yam)
        if before and view and _yams_finished(view) != _yams_finished(before):
            self.workspace.changed.emit()
        self._offer()
        self._show_state()

    def _offer(self) -> None:
        if self._line is None or self._shown is None or self._shown.state in _AT_WORK:
            return
        is_in_sight = self.isVisible() and not self.window().isMinimized()
        planned = self._planned if is_in_sight else None
        self._offered = planned or self._offered
        self._line.rules.offer(planned)

    def _move_on(self, done: Yam) -> None:
        """Finish with this yam. What is typed from now on is the next one's."""
        self._planner.move_on(done)
        self._doubt = ""
        self.tell("", "")
        if self._listed is None:
            self.entry.next_yam()
        else:
            self._listed = [planned for planned in self._listed if planned.yam is not done]
            self._planned = self._listed[0] if self._listed else None

    # What the operator does

    def _start(self) -> None:
        StartForm(self, self._models, self._totals.run, self._switch_on)

    def _start_from_table(self) -> None:
        TableStartForm(self, self._models, self._totals.run, self._switch_on)

    def _switch_on(self, run: Run) -> None:
        if self._machine.is_on or run.code != self.workspace.code:
            return
        self._listed = run.listed
        self.tell("", "")
        self._machine.switch_on(self, job_for(run, self.lab, self._machine, self._gauges))

    def _measured(self, yam: Yam) -> None:
        planned = self._planner.plan(yam)
        self._doubt = shown_text(planned.slip.text) if planned.slip else ""
        if planned.slip:
            self.entry.clear(planned.slip.doubted)
        else:
            self._planned = planned
            self.setFocus()  # A stray reading from a caliper must not alter the plan on screen.
        self._follow_line()

    def _edited(self) -> None:
        if self._planned is not None and self._listed is None:
            self._planned = None
            self._follow_line()

    def _measure_again(self) -> None:
        self._doubt = ""
        self.entry.clear()
        self._follow_line()

    def _act(self) -> None:
        """Answer the big button or F9: set a refused yam aside, or else press Start."""
        if self._line is None or self._shown is None:
            return
        if self._planned and self._planned.refused and self._shown.state not in _AT_WORK:
            self._refuse(self._line, self._planned)
        else:
            self._line.rules.press_start(self._shown.question)

    def _refuse(self, line: Line, planned: Planned) -> None:
        self._move_on(planned.yam)
        self._follow_line()
        self.change(lambda *_: line.journal.refuse(planned))

    def _pause(self) -> None:
        if self._line:
            self._line.rules.pause()
            self._follow_line()

    def _resume(self) -> None:
        if self._line:
            self._line.rules.resume()
            self._follow_line()

    def _resolve(self, *, cut: bool) -> None:
        if cut:
            text = tr("Its pieces will count as made.")
        else:
            text = tr("Its pieces will not be counted, and it is not cut again.")
        form = Form(self).lay_out(tr("Settle the yam"), text, [], tr("Record"))
        form.then(
            lambda: self.change(lambda lab, code, _: tally.resolve(lab, code, cut=cut), lambda _: self.tell("", ""))
        )

    # Showing

    def _show_totals(self, totals: Totals, models: list[str]) -> None:
        self._totals = totals
        self._models = models
        self.counts.setText(
            tr(
                "Yams {yams}  ·  pieces {pieces}  ·  not cut {others}  ·  {rate:.0f} an hour",
                yams=totals.cut,
                pieces=totals.pieces,
                others=len(totals.not_cut),
                rate=totals.pace.per_hour,
            )
        )
        self._show_state()

    def _show_state(self) -> None:
        view = self._shown
        is_at_work = view is not None and view.state in _AT_WORK
        unknown = self._totals.unknown if self._totals and not self._machine.is_on else None

        text, tone = self._state_words(unknown)
        self.state.setText(text)
        self.next_yam.setText(run_words.of_next_yam(self._planned, self._doubt))
        self.next_yam.setVisible(is_at_work and self._listed is None)
        if self._card.property("tone") != tone:
            restyle(self._card, "tone", tone)

        self._show_buttons(unknown, is_at_work=is_at_work)
        if view and is_at_work:
            self._draw(view.planned, view.cuts_done)
        else:
            self._draw(self._planned, 0)

    def _state_words(self, unknown: str | None) -> tuple[str, str]:
        """The text and its tone. ``unknown`` is the name of a yam whose outcome is to be settled."""
        view = self._shown
        if view is None:
            return self._stopped_words(unknown)
        if self._listed is not None:
            return run_words.of_table(view, self._listed)
        drifted = bool(self._totals and self._totals.drifted)
        return run_words.of_line(view, self._planned, self._doubt, drifted=drifted)

    def _show_buttons(self, unknown: str | None, *, is_at_work: bool) -> None:
        view = self._shown
        for each in (self.set_aside, self.found_cut):
            each.setVisible(unknown is not None)
        may_start_line = bool(self._totals and self._models and not self._machine.is_on and not unknown)
        for each in (self.start, self.start_table):
            each.setVisible(may_start_line)
        self.again.setEnabled(view is not None and self._listed is None)
        self.pause.setEnabled(view is not None and not view.pause_wanted)
        self.resume.setVisible(view is not None and view.pause_wanted)

        is_refused = bool(self._planned and self._planned.refused) and not is_at_work
        may_cut = view is not None and view.state is State.WAITING and not view.hindrance
        self.cut.setText(tr("Set aside (F9)") if is_refused else tr("Cut (F9)"))
        self.cut.setEnabled(is_refused or may_cut)

    def _draw(self, planned: Planned | None, cuts_done: int) -> None:
        if planned:
            self.view.show_plan(planned)
            self.view.show_progress(cuts_done)
        elif self._planner:
            card = self._planner.model.card
            self.view.show_guide(card.key_positions_mm, card.typical_length_mm, card.neck_mm)
        else:
            self.view.show_typical()

    def _stopped_words(self, unknown: str | None) -> tuple[str, str]:
        if unknown:
            text = tr(
                "The outcome of yam {name} is unknown. Make sure that the blade is off, and take it out.", name=unknown
            )
            return text, "bad"
        if self._machine.user is self:
            return tr("Connecting…"), "caution"
        if self._machine.is_on:
            return tr("The cutter is in use on another tab."), "caution"
        if not self.workspace.code:
            return tr("Choose or register a lot under Lots."), ""
        if not self._models:
            return tr("Set the gauges up, commission the cutter, record training yams, and fit a model first."), ""
        return tr("The line is stopped."), ""


def _yams_finished(view: View) -> int:
    return view.yams_started - 1 if view.state in _AT_WORK else view.yams_started
