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


class _PreviewedError(Exception):
    """Ends an import as soon as its table has given its account."""

    def __init__(self, account: Account) -> None:
        self.account = account


class _Choice(QComboBox):
    """Scrolling the list past it must not change an answer."""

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
    """``read`` is run only until the account is given. ``said`` is what is already known of columns, to remember."""
    AccountForm(page, read, go_on, said).look()


def import_table(
    page: Page, job: Callable[[Lab, str, str, Reader], Any], done: Callable[[Any], object], said: Mapping[str, str] = {}
) -> None:
    """``job`` takes the lab, the lot's code, a reason and the reader."""
    review_table(
        page,
        lambda lab, code, reader: job(lab, code, "", reader),
        lambda reader: page.change(lambda lab, code, why: job(lab, code, why, reader), done),
        said,
    )


class AccountForm(Form):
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
        self.totals = label(wrap=True)
        self.preview = DataTable()
        self.parts = DataTable([tr("Part"), tr("Begins with"), tr("Taken as"), tr("Why")], stretch=3)
        self.parts.setWordWrap(True)
        self.preview.fit_rows()
        self.preview.setMinimumHeight(120)
        content = column(self.totals, (self.parts, 1), label(tr("The first rows, as they are read"), "heading"))
        content.addWidget(self.preview)
        self.lay_out(tr("Import a table"), "", [], tr("Import"))
        self.layout().insertLayout(0, content, 100)
        self.resize(980, 640)
        self.accepted.connect(self._remember_and_go_on)

    def look(self) -> None:
        """Reads the table with the answers so far."""
        lab = self._page.lab
        answers = dict(self._answers)

        def read() -> None:
            self._reader = replace(reader_for(lab.folder), answers=answers)
            self._read(lab, self._code, replace(self._reader, tell=_stop))

        self.setEnabled(False)
        self._page.tasks.run(read, None, self._looked)

    def _looked(self, outcome: Exception) -> None:
        self.setEnabled(True)
        if isinstance(outcome, _PreviewedError | QuestionError):
            self._show(outcome.account)
        elif self._account is None or not isinstance(outcome, StationError):
            self._page.tasks.show_error(outcome)
            self.reject()
            return
        problem = "" if isinstance(outcome, _PreviewedError) else str(outcome)
        if isinstance(outcome, QuestionError):
            problem = outcome.problem or tr("Say what to do with each part that is asked about.")
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        self.ok.setEnabled(not problem)
        if not self.isVisible():
            self.open()

    def _show(self, account: Account) -> None:
        self._account = account
        parts = sorted(account.parts, key=lambda part: part.fate is not Fate.ASKED)
        left_out = [tr("Only the first {most} parts are listed.", most=_MOST_PARTS)] * (len(parts) > _MOST_PARTS)
        parts = parts[:_MOST_PARTS]
        empty = [tr("Empty rows: {count}.", count=account.empty_rows)] * bool(account.empty_rows)
        lines = [account.path.name, "  ·  ".join(account.totals()), " ".join([*empty, *account.remarks, *left_out])]
        self.totals.setText("\n".join(filter(None, lines)))
        self.parts.setRowCount(0)
        self.parts.fill([[part.title, part.sample, _taken_as(part, _answer_in(part)), part.why] for part in parts])
        self.boxes = {(part.kind, part.name): self._box(part) for part in parts if part.choices}
        for place, part in enumerate(parts):
            if part.choices:
                self.parts.item(place, 2).setText("")
                self.parts.setCellWidget(place, 2, self.boxes[part.kind, part.name])
        self.parts.setColumnWidth(1, min(self.parts.columnWidth(1), 240))
        self.parts.setColumnWidth(2, 200)
        for place, part in enumerate(parts):
            if part.fate is Fate.ASKED:
                self.parts.setRowHeight(place, 2 * self.parts.rowHeight(place))
        self.preview.set_columns(account.preview[0])
        self.preview.fill(account.preview[1:])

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


def _answer_in(part: Part) -> str | None:
    return {Fate.USED: part.role, Fate.PASSED_OVER: IGNORE, Fate.ASKED: None}[part.fate]


def _taken_as(part: Part, answer: str | None) -> str:
    words = {
        None: "",
        IGNORE: tr("Passed over"),
        USE: tr("One person's column") if part.kind is PartKind.COLUMN else tr("Data to read"),
        "dmy": tr("Day, month, year"),
        "mdy": tr("Month, day, year"),
    }
    return words.get(answer, answer or "")
