"""The screen on which one evaluator grades, one key to a seed."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QKeySequence, QShortcut
from PyQt6.QtWidgets import QProgressBar, QWidget

from station.core.language import tr
from station.ui.widgets import button, column, label, panel, restyle, row
from station.ui.workspace import Workspace
from station.xray.gui.seed_view import LoadedSheet, SeedViewer
from station.xray.records.sheets import Seed, Sheet
from station.xray.workflow.grading import Session


class SessionScreen(QWidget):
    """One seed enlarged, beside a button and a key for each grade."""

    ended = pyqtSignal()
    advanced = pyqtSignal()
    """The last key's grade is on disk, and the next seed is in view."""

    def __init__(self, workspace: Workspace, session: Session) -> None:
        super().__init__()
        self._workspace = workspace
        self._session = session
        self._sheets: dict[int, tuple[Sheet, list[Seed]]] = {}
        for sheet, seed in session.seeds:
            _, seeds = self._sheets.setdefault(sheet.id, (sheet, []))
            seeds.append(seed)
        self._loaded: dict[int, LoadedSheet | None] = {}
        self._saving = False
        self._open = True

        self.viewer = SeedViewer()
        self.count = label()
        self.bar = QProgressBar()
        self.bar.setTextVisible(False)
        self.bar.setMaximum(len(session.seeds))
        self.grades = {}
        for name, grade in session.scheme.items():
            self.grades[name] = button(f"{grade.key.upper()}    {tr(name)}", partial(self._grade, name), "grade")
            self._bind(grade.key, partial(self._grade, name))
        self.undo = button(tr("Undo (Backspace)"), self._undo)
        self.leave = button(tr("Pause"), self.ended.emit)
        for each in (*self.grades.values(), self.undo, self.leave):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)

        self.leave.setToolTip("Ctrl+Enter")
        self._bind("Ctrl+Return", self.leave.click)
        self._bind(Qt.Key.Key_Backspace, self._undo)
        self._bind(QKeySequence.StandardKey.Undo, self._undo)
        for key, factor in (("+", 1.25), ("=", 1.25), ("-", 0.8)):
            self._bind(key, partial(self.viewer.enlarged.zoom_by, factor))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._lay_out()
        self._show()

    def _lay_out(self) -> None:
        who = label(self._session.evaluator, "title", wrap=True)
        keys = column(
            who,
            self.count,
            self.bar,
            label(tr("Press a grade's key."), "quiet"),
            *self.grades.values(),
            self.undo,
            None,
            self.leave,
        )
        looks = column((self.viewer.place, 1), self.viewer.caption, self.viewer)
        self.setLayout(row(panel(keys, width=236), (self.viewer.enlarged, 1), panel(looks, width=320), spacing=12))

    def end(self) -> None:
        """Close the screen. Work that is under way finishes, and no longer touches it."""
        self._open = False
        self.deleteLater()

    def _bind(self, key: str | Qt.Key | QKeySequence.StandardKey, action: Callable[[], object]) -> None:
        shortcut = QShortcut(QKeySequence(key), self)
        shortcut.setAutoRepeat(False)  # A held key must not grade seeds that nobody looked at.
        shortcut.activated.connect(action)

    def _grade(self, grade: str) -> None:
        if self.viewer.seed:
            self._save(partial(self._session.grade, self.viewer.seed.id, grade))

    def _undo(self) -> None:
        self._save(self._session.undo)

    def _save(self, job: Callable[[], None]) -> None:
        def failed(error: Exception) -> None:
            self._saving = False
            self._workspace.tasks.show_error(error)

        def saved(_: None) -> None:
            self._saving = False
            self._show()

        if not self._saving:
            self._saving = True
            self._workspace.notice.emit("", "")  # The last failure must not be taken for this key's.
            self._workspace.tasks.run(job, saved, failed)

    def _show(self) -> None:
        if not self._open or self._saving:
            return
        session = self._session
        self.count.setText(tr("{done} of {total} graded", done=session.done, total=len(session.seeds)))
        self.bar.setValue(session.done)
        self.undo.setEnabled(session.can_undo)
        self.leave.setText(tr("Pause") if session.current else tr("Finish"))
        restyle(self.leave, "role", "" if session.current else "primary")
        if session.current is None:
            self.viewer.clear(tr("You have graded every seed, and all your grades are saved."))
        else:
            sheet, seed = session.current
            self._keep_loaded(sheet)
            if loaded := self._loaded[sheet.id]:
                self.viewer.show_seed(sheet, seed, loaded)
            else:
                self.viewer.clear(tr("Loading the sheet…"))
        for each in self.grades.values():
            each.setEnabled(self.viewer.seed is not None)
        self.advanced.emit()

    def _keep_loaded(self, current: Sheet) -> None:
        """Load the sheet in view and its neighbours, so that neither the next seed nor an undo waits for a picture."""
        order = list(self._sheets)
        index = order.index(current.id)
        this_and_next = order[index : index + 2]
        previous = order[max(index - 1, 0) : index]
        wanted = this_and_next + previous
        for sheet_id in wanted:
            if sheet_id not in self._loaded:
                job = partial(LoadedSheet.load, self._workspace.lab, *self._sheets[sheet_id])
                self._workspace.tasks.run_behind(job, partial(self._arrived, sheet_id))
        self._loaded = {sheet_id: self._loaded.get(sheet_id) for sheet_id in wanted}

    def _arrived(self, sheet_id: int, loaded: LoadedSheet) -> None:
        if sheet_id in self._loaded:
            self._loaded[sheet_id] = loaded
            if self.viewer.seed is None:
                self._show()
