"""Keying in one grader's ratings, or the biomass, plot by plot. It shows no genotype and nobody else's values."""

from functools import partial

from PyQt6.QtCore import QEvent, QObject, Qt
from PyQt6.QtGui import QKeyEvent, QKeySequence
from PyQt6.QtWidgets import QComboBox, QLineEdit, QWidget

from station.core.errors import InputError
from station.core.language import figure, fill_in, tr
from station.trials.trial import BIOMASS, RATING, YIELD, Trial
from station.trials.workflow import recording
from station.trials.workflow.recording import Walk
from station.ui.widgets import DataTable, button, column, label, name_box, offer, panel, row
from station.ui.workspace import Workspace


class EntryTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._trial = ""
        self._walk: Walk | None = None
        self._ids: list[int] = []
        self._entered: list[tuple[int, float | None]] = []
        """Each entry's row, and what it held before."""
        self.trait = QComboBox()
        self.grader = name_box(tr("Grader's name"))
        self.field = QLineEdit()
        for title, trait in ((tr("Ratings"), RATING), (tr("Biomass"), BIOMASS), (tr("Yield"), YIELD)):
            self.trait.addItem(title, trait)
        self.trait.currentIndexChanged.connect(self._finish)
        self.grader.editTextChanged.connect(self._finish)
        self.start = button(tr("Start"), self._start, "primary")
        self.undo = button(tr("Undo (Ctrl+Z)"), self._undo)
        self.table = DataTable([tr("Plot"), tr("Value")], stretch=0)
        self.table.itemSelectionChanged.connect(self._prompt)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot = label(role="figure", wrap=True)
        self.hint = label(role="quiet", wrap=True)
        self.progress = label()
        self.field.setProperty("role", "reading")
        self.field.returnPressed.connect(self._enter)
        self.field.textEdited.connect(self._typed)
        self.field.installEventFilter(self)
        self._pad = panel(
            column(self.plot, self.field, self.hint, row(self.undo, None), self.progress, None, spacing=12)
        )
        tools = row(self.trait, (self.grader, 1), self.start)
        self.setLayout(row(panel(column(tools, (self.table, 1)), width=480), (self._pad, 1), margin=12, spacing=24))
        self._finish()

    def show_trial(self, trial: Trial) -> None:
        offer(self.grader, sorted({each.grader for each in trial.observations} - {""}))
        if trial.name != self._trial or not self.isVisible():
            self._trial = trial.name
            self._finish()

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if event.matches(QKeySequence.StandardKey.Undo):
            self._undo()
        elif step := {Qt.Key.Key_Up.value: -1, Qt.Key.Key_Down.value: 1}.get(event.key()):
            self.table.selectRow(self.table.currentRow() + step)
        else:
            return (
                event.isAutoRepeat() and event.key() != Qt.Key.Key_Backspace
            )  # A held key must not rate a row of plots.
        return True

    def _finish(self) -> None:
        self._walk = None
        self._entered = []
        self.grader.setEnabled(self.trait.currentData() == RATING)
        self.table.fill([])
        self._pad.setEnabled(False)
        self.plot.setText(tr("Choose what to key in, and start."))
        for each in (self.hint, self.progress, self.field):
            each.clear()

    def _start(self) -> None:
        self._workspace.tasks.run(
            partial(
                recording.walk, self._workspace.lab, self._trial, self.trait.currentData(), self.grader.currentText()
            ),
            self._begin,
        )

    def _begin(self, walk: Walk) -> None:
        self._walk = walk
        self._ids = list(walk.plots)
        self._entered = []
        first = next((index for index, key in enumerate(self._ids) if key not in walk.values), None)
        self.table.fill([[plot.blind, _shown(walk, walk.values.get(key))] for key, plot in walk.plots.items()], first)
        self.table.setColumnWidth(1, 110)
        text = (
            tr("Press one key of {scale}.")
            if self._is_one_key
            else tr("Type one of {scale}, and Enter.")
            if walk.scale
            else tr("Type the number, and Enter.")
        )
        self.hint.setText(fill_in(text, scale=walk.scale) + " " + tr("The arrow keys skip a plot, or go back."))
        self._pad.setEnabled(True)
        self._prompt()

    @property
    def _is_one_key(self) -> bool:
        return bool(self._walk and self._walk.scale and all(len(name) == 1 for name in self._walk.scale.labels))

    def _prompt(self) -> None:
        if walk := self._walk:
            at = self.table.currentRow()
            self.plot.setText(walk.plots[self._ids[at]].blind if at >= 0 else tr("That was the last plot."))
            self.progress.setText(tr("{done} of {total} plots are saved.", done=len(walk.values), total=len(self._ids)))
            self.undo.setEnabled(bool(self._entered))
            self.field.setFocus()

    def _typed(self, text: str) -> None:
        if text and self._is_one_key:
            self._enter()

    def _enter(self) -> None:
        walk = self._walk
        at = self.table.currentRow()
        text = self.field.text()
        self.field.clear()
        if walk and at >= 0 and text.strip():
            try:
                value = walk.read(text)
            except InputError as error:
                self._workspace.notice.emit(str(error), "bad")
                return
            self._entered.append((at, walk.values.get(self._ids[at])))
            self._store(walk, at, value, at + 1 if at + 1 < len(self._ids) else -1)

    def _undo(self) -> None:
        if self._walk and self._entered:
            at, before = self._entered.pop()
            self._store(self._walk, at, before, at)

    def _store(self, walk: Walk, at: int, value: float | None, then: int) -> None:
        """The cursor moves on at once, so that fast keys land on the right plots. A value shows when it is on disk."""
        key = self._ids[at]

        def stored(_: None) -> None:
            if value is None:
                walk.values.pop(key, None)
            else:
                walk.values.update({key: value})
            if walk is self._walk:
                self.table.item(at, 1).setText(_shown(walk, value))
                self._prompt()

        def failed(error: Exception) -> None:
            self._workspace.tasks.show_error(error)
            self._finish()

        self._workspace.notice.emit("", "")
        self._workspace.tasks.run(partial(recording.enter, self._workspace.lab, walk, key, value), stored, failed)
        self.table.setCurrentCell(then, 0)
        self._prompt()


def _shown(walk: Walk, value: float | None) -> str:
    return "" if value is None else walk.scale.label_of(value) if walk.scale else figure(value)
