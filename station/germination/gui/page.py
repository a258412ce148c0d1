"""The germination bench: sowing, the counts and the verdict."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

from PyQt6.QtWidgets import QComboBox, QStackedWidget, QTabWidget, QWidget

from station.core.lab import Lab
from station.core.language import fill_in, tr
from station.core.reports.model import Block, Gallery
from station.core.settings.species import MAX_COUNT_DAY
from station.germination.gui.box_grid import BoxGrid
from station.germination.gui.forms import DatesForm, SowingForm
from station.germination.gui.replicates import ReplicateCounts
from station.germination.report import counts
from station.germination.results import GerminationState
from station.germination.workflow import counting, results, sowing, sowing_maps
from station.ui import table_import
from station.ui.blocks import BlocksView, drawn
from station.ui.dialogs import choose_table, choose_target
from station.ui.widgets import button, column, label, panel, row
from station.ui.workspace import Page, Workspace


@dataclass(frozen=True)
class _DayListBasis:
    """What the list of days was made from. While it stays the same, so does the user's choice of day."""

    test_id: int
    finished_days: tuple[int, ...]
    sown_on: date | None
    age_days: int | None


class GerminationPage(Page):
    """The bench's page: an invitation to sow, and then the tabs of the counts and the result."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._bench: sowing.Bench | None = None
        self._listed: _DayListBasis | None = None

        self.start = button(tr("Start the germination test…"), self._sow, "primary")
        self.maps = [button(tr("Sowing map…"), self._save_map) for _ in range(2)]  # Before sowing, and after.
        self._intro = label(wrap=True)

        self.day = QComboBox()
        self.state = label(wrap=True)
        self.day.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.day.activated.connect(self._show_entry)
        self.finish = button(tr("Finish this count"), self._finish, "primary")

        self.box = BoxGrid()
        self.replicates = ReplicateCounts()
        self.box.outcome_given.connect(self._record_outcome)
        self.box.stain_given.connect(self._record_stain)
        self.replicates.counts_given.connect(self._record_counts)
        self._entry = QStackedWidget()
        self._entry.addWidget(self.box)
        self._entry.addWidget(self.replicates)

        self.result = GerminationResult(workspace)
        self.import_table = button(tr("Import a table…"), self._import)
        self.dates = button(tr("Dates…"), self._change_dates)
        self.retest = button(tr("Retest…"), self._sow)
        self.tabs = QTabWidget()
        self._lay_out_tabs()

        self._stack = QStackedWidget()
        self._stack.addWidget(self._invitation())
        self._stack.addWidget(self.tabs)
        self.setLayout(column(self._stack))

    def _lay_out_tabs(self) -> None:
        top = row(self.day, (self.state, 1), self.finish, spacing=12)
        self.tabs.addTab(panel(column(top, (self._entry, 1), margin=12, spacing=10)), tr("Counts"))
        self.tabs.addTab(self.result, tr("Result"))
        corner = row(self.import_table, self.maps[1], self.dates, self.retest, spacing=6)
        corner.setContentsMargins(0, 3, 12, 3)
        self.tabs.setCornerWidget(panel(corner))

    def _invitation(self) -> QWidget:
        card = column(
            label(tr("Not sown yet"), "title"),
            self._intro,
            label(tr("A report of the X-ray result alone can be issued now, under Report."), "quiet", wrap=True),
            row(self.maps[0], None, self.start),
            margin=24,
            spacing=16,
        )
        return panel(column(None, row(None, panel(card, "card", 560), None), None))

    def refresh(self) -> None:
        self.load(sowing.bench, self._show)

    def _show(self, bench: sowing.Bench) -> None:
        self._bench = bench
        current = bench.current
        self._stack.setCurrentIndex(current is not None)
        for each in self.maps:
            each.setVisible(bool(bench.unsown or (current and current.places)))
        if current is None:
            xrayed = tr(
                "Print the sowing map, and put each X-rayed seed at its number in the box. Then start the test, and "
                "the lot list will show when each count is due."
            )
            plain = tr(
                "This lot has no X-rayed seeds, so it is counted by replicate. Start the test, and the lot list will "
                "show when each count is due."
            )
            self._intro.setText(xrayed if bench.unsown else plain)
            return
        self._list_days(current)
        self._show_entry()

    def _list_days(self, current: GerminationState) -> None:
        """List the counts that have come, and today, since a count may be made early or late."""
        sown_on = current.test.sown_on
        age = (self.lab.today() - sown_on).days if sown_on else None
        days = sorted({*current.test.count_days, *current.summary.by_day, age or 0} - {0})
        days = [day for day in days if (age is None or day <= age) and day <= MAX_COUNT_DAY]

        basis = _DayListBasis(current.test.id, tuple(current.finished_days), sown_on, age)
        if basis == self._listed:
            chosen = self.day.currentData()
        else:
            chosen = current.next_day or max(current.summary.by_day, default=0)
        self._choose_tab(basis, has_result=current.summary.result is not None)
        self._listed = basis

        self.day.clear()
        for day in days:
            parts = [tr("Day {day}", day=day)]
            if sown_on:
                parts.append(tr("today") if day == age else str(sown_on + timedelta(day)))
            if day in current.finished_days:
                parts.append(tr("finished"))
            self.day.addItem(", ".join(parts), day)
        self.day.setCurrentIndex(days.index(chosen) if chosen in days else len(days) - 1)

    def _choose_tab(self, basis: _DayListBasis, *, has_result: bool) -> None:
        """Open another test at its result if it has one, and turn to the result when the last count is finished."""
        before = self._listed
        if before is None or before.test_id != basis.test_id:
            self.tabs.setCurrentIndex(1 if has_result else 0)
        elif has_result and before.finished_days != basis.finished_days:
            self.tabs.setCurrentWidget(self.result)

    def _show_entry(self) -> None:
        assert self._bench is not None and self._bench.current is not None
        current = self._bench.current
        day = self.day.currentData()
        summary = current.summary
        due_on = current.test.next_count_on
        text = tr("Normal so far: {normal} of {sown}. Seeds left: {left}.")
        if due_on and due_on > self.lab.today():
            text += " " + tr("The next count is due on {date}.")
        if day is None:
            text = tr("Sown today. The first count is due on {date}. If the lot was sown earlier, choose Dates.")
        self.state.setText(
            fill_in(text, normal=summary.so_far["normal"], sown=summary.sown, left=summary.waiting, date=due_on)
        )
        self.day.setVisible(day is not None)
        self.finish.setVisible(bool(current.test.sheets) and day is not None and day not in current.finished_days)
        self._entry.setEnabled(day is not None)
        self._entry.setCurrentWidget(self.box if current.test.sheets else self.replicates)
        if current.test.sheets:
            self.box.show_test(current, day or 0)
        else:
            self.replicates.show_count(current, day or 0)

    def _record_outcome(self, seeds: list[int], outcome: str | None) -> None:
        day = self.day.currentData()
        self.change(lambda lab, code, why: counting.record_outcome(lab, code, seeds, day, outcome, why))

    def _record_stain(self, seeds: list[int], viable: bool) -> None:
        self.change(lambda lab, code, why: counting.record_tetrazolium(lab, code, seeds, viable, why))

    def _record_counts(self, typed: dict[str, dict[str, int]]) -> None:
        day = self.day.currentData()
        self.change(
            lambda lab, code, why: counting.record_counts(lab, code, day, typed, why), partial(self._saved, day)
        )

    def _finish(self) -> None:
        day = self.day.currentData()
        self.change(lambda lab, code, _: counting.finish(lab, code, day), partial(self._saved, day))

    def _saved(self, day: int, _: None) -> None:
        self.tell(tr("The count of day {day} is saved.", day=day))

    def _sow(self) -> None:
        assert self._bench is not None
        SowingForm(
            self, self.workspace, self._bench.unsown, self._bench.count_days, retest=self._bench.current is not None
        )

    def _change_dates(self) -> None:
        DatesForm(self, self.workspace, self._bench.current.test)

    def _import(self) -> None:
        day = self.day.currentData()
        if path := choose_table(self, tr("Import outcomes")):
            table_import.import_table(
                self,
                lambda lab, code, why, reader: counting.import_table(
                    lab, code, path, counting.ImportOptions(day, reason=why), reader
                ),
                lambda rows: self.tell(tr("Outcomes imported. New or changed rows: {rows}.", rows=rows)),
            )

    def _save_map(self) -> None:
        if path := choose_target(self, tr("Save the sowing map"), f"{self.workspace.code}-sowing-map", "pdf"):
            self.change_slowly(
                tr("Making the sowing map"),
                lambda lab, code, _: sowing_maps.save(lab, code, path),
                lambda _: self.tell(tr("Saved {path}", path=path)),
            )


class GerminationResult(Page):
    """The tab that shows the verdict and the tables of the test in force."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view = BlocksView()
        self.setLayout(column(self.view, margin=12))

    def refresh(self) -> None:
        self.load(_result_blocks, self.view.show_blocks, slow=True)

    def forget(self) -> None:
        self.view.show_blocks([])


def _result_blocks(lab: Lab, code: str) -> list[Block]:
    found = results.of_lot(lab, code)
    current = found.current
    parts: list[Block] = [counts.conclusion(current, found.specification)]
    if current is None:
        return parts
    is_blind = not lab.lot(code).grading_closed
    parts += counts.blocks(current, {} if is_blind else found.votes)
    if current.has_counts:
        parts.append(Gallery([counts.figure(current.summary)], columns=1, height_mm=60))
    if len(found.tests) > 1:
        parts.append(counts.all_tests(found.tests))
    return drawn(parts)
