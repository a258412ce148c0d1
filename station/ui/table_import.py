"""Importing a table: its account is shown, and its questions are answered, before anything is stored."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PyQt6.QtGui import QWheelEvent
from PyQt6.QtWidgets import QComboBox

from station.core import configuration
from station.core.errors import StationError
from station.core.lab import Lab
from station.core.language import tr
from station.core.reading import reader_for
from station.core.tables.account import IGNORE, USE, Account, Fate, Part, PartKind, QuestionError, Reader
from station.ui.dialogs import Form
from station.ui.widgets import DataTable, column, label
from station.ui.workspace import Page

_MOST_PARTS = 300

# Columns of the list of parts.
_SAMPLE_COLUMN = 1
_ANSWER_COLUMN = 2
_WHY_COLUMN = 3


class _PreviewedError(Exception):
    """Ends an import as soon as its table has given its account."""

    def __init__(self, account: Account) -> None:
        self.account = account


class _Choice(QComboBox):
    """A box of answers that ignores the wheel, so that scrolling the list past it changes none."""

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        event.ignore()


def _stop(account: Account) -> None:
    raise _PreviewedError(account)


def review_table(
    page: Page,
    read: Callable[[Lab, str, Reader], object],
    go_on: Callable[[Reader], object],
    said: Mapping[str, str] = {},
) -> None:
    """Show a table's account, and call ``go_on`` with a reader that holds the user's answers.

    ``read`` is run only until the account is given. ``said`` is what is already known of columns, to remember.
    """
    AccountForm(page, read, go_on, said).look()


def import_table(
    page: Page, job: Callable[[Lab, str, str, Reader], Any], done: Callable[[Any], object], said: Mapping[str, str] = {}
) -> None:
    """Review a table, then import it into the open lot. ``job`` takes the lab, the code, a reason and the reader."""

    def read(lab: Lab, code: str, reader: Reader) -> None:
        job(lab, code, "", reader)

    def store(reader: Reader) -> None:
        page.change(lambda lab, code, reason: job(lab, code, reason, reader), done)

    review_table(page, read, store, said)


class AccountForm(Form):
    """The dialog that shows a table's account. It reads the table again after each answer."""

    def __init__(
        self,
        page: Page,
        read: Callable[[Lab, str, Reader], object],
        go_on: Callable[[Reader], object],
        said: Mapping[str, str],
    ) -> None:
        super().__init__(page)
        self._page = page
        self._code = page.workspace.code
        self._read = read
        self._go_on = go_on
        self._said = said
        self._answers: dict[tuple[PartKind, str], str] = {}
        self._account: Account | None = None
        self._reader: Reader
        """That of the last look."""
        self.boxes: dict[tuple[PartKind, str], QComboBox] = {}
        self._add_widgets()
        self.accepted.connect(self._remember_and_go_on)

    def _add_widgets(self) -> None:
        self.totals = label(wrap=True)
        self.preview = DataTable()
        self.parts = DataTable([tr("Part"), tr("Begins with"), tr("Taken as"), tr("Why")], stretch=_WHY_COLUMN)
        self.parts.setWordWrap(True)
        self.preview.fit_rows()
        self.preview.setMinimumHeight(120)
        content = column(self.totals, (self.parts, 1), label(tr("The first rows, as they are read"), "heading"))
        content.addWidget(self.preview)
        self.lay_out(tr("Import a table"), "", [], tr("Import"))
        self.layout().insertLayout(0, content, 100)
        self.resize(980, 640)

    def look(self) -> None:
        """Read the table with the answers so far."""
        lab = self._page.lab
        answers = dict(self._answers)

        def read() -> None:
            self._reader = replace(reader_for(lab.folder), answers=answers)
            self._read(lab, self._code, replace(self._reader, tell=_stop))

        self.setEnabled(False)
        self._page.tasks.run(read, None, self._looked)

    def _looked(self, outcome: Exception) -> None:
        """Show how the reading ended. It always ends by raising, since ``_stop`` does if nothing else has."""
        self.setEnabled(True)
        if isinstance(outcome, _PreviewedError):
            self._show(outcome.account)
            problem = ""
        elif isinstance(outcome, QuestionError):
            self._show(outcome.account)
            problem = outcome.problem or tr("Say what to do with each part that is asked about.")
        elif isinstance(outcome, StationError) and self._account is not None:  # Another answer may mend it.
            problem = str(outcome)
        else:
            self._page.tasks.show_error(outcome)
            self.reject()
            return
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        self.ok.setEnabled(not problem)
        if not self.isVisible():
            self.open()

    def _show(self, account: Account) -> None:
        self._account = account
        self.totals.setText(_summary(account))
        questions_first = sorted(account.parts, key=lambda part: part.fate is not Fate.ASKED)
        self._list_parts(questions_first[:_MOST_PARTS])
        headings, *first_rows = account.preview
        self.preview.set_columns(headings)
        self.preview.fill(first_rows)

    def _list_parts(self, parts: list[Part]) -> None:
        self.parts.setRowCount(0)
        self.parts.fill([[part.title, part.sample, _taken_as(part, _answer_in(part)), part.why] for part in parts])
        self.boxes = {(part.kind, part.name): self._box(part) for part in parts if part.choices}
        for place, part in enumerate(parts):
            if part.choices:
                self.parts.item(place, _ANSWER_COLUMN).setText("")
                self.parts.setCellWidget(place, _ANSWER_COLUMN, self.boxes[part.kind, part.name])
        self.parts.setColumnWidth(_SAMPLE_COLUMN, min(self.parts.columnWidth(_SAMPLE_COLUMN), 240))
        self.parts.setColumnWidth(_ANSWER_COLUMN, 200)
        for place, part in enumerate(parts):
            if part.fate is Fate.ASKED:
                self.parts.setRowHeight(place, 2 * self.parts.rowHeight(place))

    def _box(self, part: Part) -> QComboBox:
        box = _Choice()
        box.setPlaceholderText(tr("Choose"))
        for answer in part.choices:
            box.addItem(_taken_as(part, answer), answer)
        box.setCurrentIndex(box.findData(_answer_in(part)))
        box.activated.connect(partial(self._answered, part, box))
        return box

    def _answered(self, part: Part, box: QComboBox) -> None:
        if part.kind is PartKind.SHEET:  # So that choosing one more does not drop the one that is being read.
            in_use = [each for each in self._account.parts if each.kind is PartKind.SHEET and each.fate is Fate.USED]
            self._answers |= {(PartKind.SHEET, each.name): USE for each in in_use}
        self._answers[part.kind, part.name] = box.currentData()
        self.look()

    def _remember_and_go_on(self) -> None:
        page = self._page
        subject = self._account.subject
        reader = self._reader
        if page.workspace.code == self._code:
            said = {name: answer for (kind, name), answer in self._answers.items() if kind is PartKind.COLUMN}
            page.tasks.run(lambda: configuration.remember_headings(page.lab, subject, {**self._said, **said}))
            self._go_on(reader)


def _summary(account: Account) -> str:
    """The lines above the list: the file's name, its counts, and any remarks."""
    remarks = []
    if account.empty_rows:
        remarks.append(tr("Empty rows: {count}.", count=account.empty_rows))
    remarks += account.remarks
    if len(account.parts) > _MOST_PARTS:
        remarks.append(tr("Only the first {most} parts are listed.", most=_MOST_PARTS))
    lines = [account.path.name, "  ·  ".join(account.totals()), " ".join(remarks)]
    return "\n".join(filter(None, lines))


def _answer_in(part: Part) -> str | None:
    """The answer that a part's fate amounts to."""
    return {Fate.USED: part.role, Fate.PASSED_OVER: IGNORE, Fate.ASKED: None}[part.fate]


def _taken_as(part: Part, answer: str | None) -> str:
    """An answer in words. A column's role is shown as it is."""
    words = {
        None: "",
        IGNORE: tr("Passed over"),
        USE: tr("One person's column") if part.kind is PartKind.COLUMN else tr("Data to read"),
        "dmy": tr("Day, month, year"),
        "mdy": tr("Month, day, year"),
    }
    return words.get(answer, answer or "")
