"""The tab on which a count is entered, box after box."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from typing import Any

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QHideEvent
from PyQt6.QtWidgets import QApplication, QComboBox, QStackedWidget, QWidget

from station.core.errors import ReasonNeededError
from station.core.lab import Lab
from station.core.language import plural, tr
from station.core.settings.species import MAX_COUNT_DAY
from station.germination.files.seed_names import seed_name
from station.germination.gui.box_grid import BoxGrid
from station.germination.gui.key_queue import KeyQueue
from station.germination.gui.replicates import ReplicateCounts
from station.germination.report import counts
from station.germination.results import BoxProgress, GerminationState
from station.germination.workflow import counting
from station.germination.workflow.counting import Recorded
from station.germination.workflow.questions import OverwriteQuestionError, UnopenedBoxesError
from station.germination.workflow.undoing import Reversal
from station.ui.dialogs import Form
from station.ui.widgets import button, column, label, row, shortcut
from station.ui.workspace import Page

Job = Callable[[Lab, str, str], Any]
"""A change, given the lab, the lot's code and a reason."""
Marking = Callable[..., int]
"""A workflow function that marks seeds, with all but the lab, the code, the reason and ``recorded`` filled in."""


class CountsTab(QWidget):
    """The day of a count, and the grid or the rows in which it is typed. Its page loads what it shows."""

    count_finished = pyqtSignal()

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page = page
        self._test: GerminationState  # The tab is shown only once it has one.
        self._days_listed_for: object = None
        self._after_showing: Callable[[], object] | None = None
        self._is_changing = False
        self.keys = KeyQueue(page)

        self.day = QComboBox()
        self.day.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.day.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.day.setToolTip("Ctrl+D")
        self.day.activated.connect(self._day_chosen)
        self.state = label(wrap=True)
        self.finish = button(tr("Finish this count"), self._finish, "primary")
        self.finish.setToolTip("Ctrl+Enter")

        self.box = BoxGrid()
        self.box.grid.installEventFilter(self.keys)
        self.box.outcome_given.connect(self._record_outcome)
        self.box.stain_given.connect(self._record_stain)
        self.box.extra_seed_found.connect(self._add_extra_seed)
        self.box.box_done.connect(lambda nothing_new: self._when_saved(partial(self._finish_box, nothing_new)))
        self.box.when_saved.connect(self._when_saved)
        self.box.warned.connect(self._warn)
        self.replicates = ReplicateCounts(self.keys)
        self.replicates.row_entered.connect(self._enter_row)
        self.replicates.save_wanted.connect(self._save_typed)

        self._entry = QStackedWidget()
        self._entry.addWidget(self.box)
        self._entry.addWidget(self.replicates)
        top = row(self.day, (self.state, 1), self.finish, spacing=12)
        self.setLayout(column(top, (self._entry, 1), margin=10, spacing=8))
        shortcut(self, "Ctrl+D", self.day.showPopup)
        for keys in ("Ctrl+Return", "Ctrl+Enter"):
            shortcut(self, keys, partial(self.keys.in_turn, self.finish.click))

    def show_test(self, test: GerminationState) -> None:
        self._test = test
        self._list_days()
        self._show_entry()

    def go_on(self) -> None:
        """Do what waited for the page to show a change, and then play the keys that were typed meanwhile."""
        action = self._after_showing
        self._after_showing = None
        if action:
            action()
            if self._after_showing is None and not self._is_changing:
                self.keys.release()

    def after_showing(self, action: Callable[[], object]) -> None:
        self._after_showing = action

    def forget(self) -> None:
        self._after_showing = None
        self.keys.drop()

    def take_focus(self) -> None:
        if self._test.test.sheets:
            self.box.setFocus()
        else:
            self.replicates.take_focus()

    def go_to(self, day: int | None, box: str | None) -> None:
        """Show one box at one count, with the cursor in it."""
        if day is not None and self.day.findData(day) >= 0:
            self.day.setCurrentIndex(self.day.findData(day))
            self._show_entry()
        self.take_focus()
        if box is not None:
            entry = self.box if self._test.test.sheets else self.replicates
            entry.go_to_box(box)

    def go_to_reversed(self, reversal: Reversal) -> None:
        self.go_to(reversal.day, reversal.box)
        if reversal.seed_ids:
            self.box.go_to_seed(reversal.seed_ids[0])

    def undo_typing(self) -> bool:
        """Take back a figure that is not saved yet, and say whether there was one."""
        return self.replicates.isVisible() and self.replicates.undo_typing()

    def change_then(
        self, job: Job, then: Callable[[Any], object], refused: Callable[[Exception], bool] | None = None
    ) -> None:
        """Make a change, and call ``then`` with its result once the page shows it. Keys wait until then."""

        def done(result: Any) -> None:
            self._is_changing = False
            self._after_showing = partial(then, result)

        def failed(error: Exception) -> bool:
            self._is_changing = False
            self.keys.drop()
            QApplication.beep()
            return refused is not None and refused(error)

        self._is_changing = True
        self.keys.hold()
        self._page.change(job, done, refused=failed)

    def hideEvent(self, event: QHideEvent | None) -> None:
        if not self._page.isVisible():
            self.forget()

    def _when_saved(self, action: Callable[[], object]) -> None:
        self.keys.hold()
        self._after_showing = action
        self._page.refresh()

    def _list_days(self) -> None:
        """List the counts that have come, and today, since a count may be made early or late."""
        current = self._test
        sown_on = current.test.sown_on
        age = (self._page.lab.today() - sown_on).days if sown_on else None
        begun = {*current.summary.by_day, *(mark.day for mark in current.marks)}
        days = sorted({*current.test.count_days, *begun, age or 0} - {0})
        days = [day for day in days if (age is None or day <= age) and day <= MAX_COUNT_DAY]

        basis = (current.test.id, current.finished_days, sown_on, age)
        is_choice_kept = basis == self._days_listed_for
        chosen = self.day.currentData() if is_choice_kept else current.day_in_hand or max(begun, default=0)
        self._days_listed_for = basis

        self.day.clear()
        for day in days:
            parts = [tr("Day {day}", day=day)]
            if sown_on:
                parts.append(tr("today") if day == age else str(sown_on + timedelta(day)))
            if day in current.finished_days:
                parts.append(tr("finished"))
            self.day.addItem(", ".join(parts), day)
        self.day.setCurrentIndex(days.index(chosen) if chosen in days else len(days) - 1)

    def _day_chosen(self) -> None:
        self._show_entry()
        self.take_focus()

    def _show_entry(self) -> None:
        current = self._test
        day = self.day.currentData()
        self.state.setText(_state_in_words(current, day, self._page.lab.today()))
        self.day.setVisible(day is not None)
        can_finish = day is not None and day not in current.finished_days
        self.finish.setEnabled(can_finish)
        self.finish.setVisible(can_finish)
        has_become_countable = day is not None and not self._entry.isEnabledTo(self)
        self._entry.setEnabled(day is not None)
        self._entry.setCurrentWidget(self.box if current.test.sheets else self.replicates)
        if current.test.sheets:
            self.box.show_test(current, day or 0)
        else:
            self.replicates.show_count(current, day or 0)
        if has_become_countable:
            self.take_focus()

    def _warn(self, message: str) -> None:
        """Say why a key did nothing, and beep, since the analyst's eyes are on the box."""
        if message:
            QApplication.beep()
        self._page.tell(message, "caution" if message else "")

    def _record_outcome(self, seeds: list[int], outcome: str | None) -> None:
        mark = partial(counting.record_outcome, seeds=seeds, day=self.day.currentData(), outcome=outcome)
        if len(seeds) > 1:
            self._mark_several(mark)
            return
        old = self._test.by_number().get(seeds[0])
        is_left = all(self._test.is_left(place) for place in self._test.places if place.number == seeds[0])
        replaced = None if is_left or old is None else old.cut_test or old.outcome

        def done(changed: int) -> None:
            if changed and replaced:
                told = tr(
                    "Seed {number} was {outcome}. Ctrl+Z undoes the change.",
                    number=seed_name(seeds[0]),
                    outcome=tr(replaced),
                )
                self._page.tell(told, "caution")

        self._page.change(
            lambda lab, code, why: mark(lab, code, reason=why), done, refused=partial(self._stop_at, seeds[0])
        )

    def _stop_at(self, number: int, error: Exception) -> bool:
        if not isinstance(error, ReasonNeededError):
            self.box.stop_at(number)
        return False

    def _record_stain(self, seeds: list[int], viable: bool) -> None:
        mark = partial(counting.record_tetrazolium, seeds=seeds, viable=viable)
        if len(seeds) > 1:
            self._mark_several(mark)
        else:
            self.change_then(
                lambda lab, code, why: mark(lab, code, reason=why),
                lambda _: self.box.step_to_untested(),
                partial(self._stop_at, seeds[0]),
            )

    def _mark_several(self, mark: Marking, recorded: Recorded = Recorded.ASK) -> None:
        def marked(changed: int) -> None:
            self._page.tell(tr("Marked {seeds}. Ctrl+Z undoes it.", seeds=plural(changed, "seed", "seeds")))

        self.change_then(
            lambda lab, code, why: mark(lab, code, reason=why, recorded=recorded),
            marked,
            partial(self._ask_to_overwrite, mark),
        )

    def _ask_to_overwrite(self, mark: Marking, error: Exception) -> bool:
        if not isinstance(error, OverwriteQuestionError):
            return False
        safe = tr("Mark only the other {count}", count=error.others) if error.others else tr("Keep them")
        form = Form(self).lay_out(tr("Results are recorded already"), str(error), [], safe)
        form.add_answer(tr("Overwrite them"), partial(self._mark_several, mark, Recorded.OVERWRITE))
        form.ok.setFocus()
        form.then(partial(self._mark_several, mark, Recorded.KEEP))
        return True

    def _add_extra_seed(self) -> None:
        box = self.box.current_box

        def added(number: int) -> None:
            self.box.go_to_seed(number)
            self._page.tell(tr("Added the extra seed {number}. Give its outcome.", number=seed_name(number)))

        if box:
            self.change_then(lambda lab, code, why: counting.add_extra_seed(lab, code, box, why), added)

    def _progress_of(self, key: str, day: int) -> BoxProgress:
        return next(box for box in self._test.progress(day) if box.key == key)

    def _finish_box(self, nothing_new: bool) -> None:
        day = self.day.currentData()
        key = self.box.current_box
        if key is None:
            return
        box = self._progress_of(key, day)
        if day in self._test.finished_days:
            self._page.tell(tr("The count of day {day} is finished.", day=day))
        elif box.is_unopened and not nothing_new:
            self._warn(tr("Nothing is entered for {box}. Press 0 if nothing is new in it.", box=box.name))
        else:
            self.change_then(
                lambda lab, code, _: counting.finish_box(lab, code, day, key), lambda _: self._leave_box(key, day)
            )

    def _enter_row(self, replicate: str) -> None:
        day = self.day.currentData()
        box = self._progress_of(replicate, day)
        if replicate in self.replicates.unsaved():
            self._save_rows([replicate], partial(self._leave_box, replicate, day))
        elif box.is_unopened:
            self._warn(tr("Nothing is entered for {box}. Press 0 if nothing is new in it.", box=box.name))
        else:
            self._leave_box(replicate, day)

    def _save_typed(self) -> None:
        typed = self.replicates.unsaved()
        self._save_rows(typed, partial(self._leave_box, typed[-1], self.day.currentData()))

    def _save_rows(self, replicates: list[str], then: Callable[[], object]) -> None:
        test_id = self._test.test.id
        day = self.day.currentData()
        rows = {name: self.replicates.counts_of(name) for name in replicates}
        sizes = {name: self.replicates.seeds_of(name) for name in replicates}

        def saved(_: None) -> None:
            self.replicates.forget_typed(test_id, day, replicates)
            self._show_entry()
            then()

        self.change_then(
            lambda lab, code, why: counting.record_counts(lab, code, day, rows, why, sizes=sizes, overwrite=True), saved
        )

    def _leave_box(self, key: str, day: int) -> None:
        """Go to the next box that is not done, or tell that the count is finished."""
        boxes = self._test.progress(day)
        index = [box.key for box in boxes].index(key)
        box = boxes[index]
        following = [other for other in boxes[index + 1 :] + boxes[:index] if not other.is_done]
        if not box.is_done:
            told = tr(
                "This is the final count, and {box} has {seeds} with no outcome. If any are lost, correct the number "
                "in the box.",
                box=box.name,
                seeds=plural(box.left, "seed", "seeds"),
            )
            self._warn(told)
        elif following:
            self.go_to(day, following[0].key)
            self._page.tell(tr("{box} is done. Next: {following}.", box=box.name, following=following[0].name))
        elif day in self._test.finished_days:
            self._finished(day)
        else:
            self._finish_day(day)

    def _finish(self) -> None:
        day = self.day.currentData()
        if not self._test.test.sheets and (typed := self.replicates.unsaved()):
            self._save_rows(typed, partial(self._finish_day, day))
        else:
            self._finish_day(day)

    def _finish_day(self, day: int, *, nothing_new: bool = False) -> None:
        self.change_then(
            lambda lab, code, _: counting.finish(lab, code, day, nothing_new=nothing_new),
            lambda _: self._finished(day),
            partial(self._ask_about_unopened, day),
        )

    def _ask_about_unopened(self, day: int, error: Exception) -> bool:
        if not isinstance(error, UnopenedBoxesError):
            return False

        def go_to_first() -> None:
            self.go_to(day, next((box.key for box in self._test.progress(day) if box.is_unopened), None))

        form = Form(self).lay_out(tr("Some boxes were not opened"), str(error), [], tr("Count them"))
        form.add_answer(tr("Nothing is new in them: finish"), partial(self._finish_day, day, nothing_new=True))
        form.ok.setFocus()
        form.then(go_to_first)
        return True

    def _finished(self, day: int) -> None:
        self.keys.drop()
        summary = self._test.summary
        told = [f"{self._page.workspace.code}: " + tr("The count of day {day} is finished.", day=day)]
        if summary.result:
            told.append(counts.conclusion(self._test).headline + ".")
        if summary.needs_tetrazolium:
            told.append(tr("With 5% fresh seeds or more, their viability should be confirmed by tetrazolium."))
        self.count_finished.emit()
        self._page.tell(" ".join(told), "caution" if summary.result and not _is_settled(self._test) else "good")


def _is_settled(test: GerminationState) -> bool:
    """Whether a complete test leaves nothing to do."""
    return test.has_result and not (test.summary.needs_tetrazolium or test.summary.too_many_astray)


def _state_in_words(current: GerminationState, day: int | None, today: date) -> str:
    summary = current.summary
    due_on = current.due_on
    if day is None:
        return tr(
            "Sown today. The first count is due on {date}. If the lot was sown earlier, choose Dates.", date=due_on
        )
    sentences = [
        tr(
            "Normal so far: {normal} of {sown}. Seeds left: {left}.",
            normal=summary.so_far["normal"],
            sown=summary.sown,
            left=summary.waiting,
        )
    ]
    sown_on = current.test.sown_on
    if due_on and due_on > today:
        sentences.append(tr("The next count is due on {date}.", date=due_on))
    elif due_on and sown_on and sown_on + timedelta(day) < today and day not in summary.by_day:
        sentences.append(tr("If you count today, choose today with Ctrl+D."))
    if summary.too_many_astray:
        sentences.append(counts.astray(summary))
    return " ".join(sentences)
