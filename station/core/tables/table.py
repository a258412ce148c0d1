"""A table being read: its reader says which rows and columns it uses, and then closes the account."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, pairwise
from pathlib import Path

from station.core.errors import TableError
from station.core.language import tr
from station.core.tables.account import (
    IGNORE,
    OTHER_SHEETS,
    USE,
    Account,
    Fate,
    Part,
    PartKind,
    QuestionError,
    Reader,
    sample_of,
)
from station.core.tables.cells import Row, is_number
from station.core.tables.grids import UNSAVED_FORMULA, read_grids
from station.core.tables.headings import Columns, Headings, is_descriptive, unit_of
from station.core.tables.pages import Sheets, Worksheet, headed_pages, repeats_header
from station.core.tables.sorting import RowRules, Sorter, is_called_a_total
from station.core.text import first_few, fold, name_key, natural_order, printable, spelling_key

_DITTO_MARKS = frozenset(('"', "''", "“", "”", "„", "〃", "″", "ditto", "Ditto", "idem", "Idem"))
_PREVIEW_ROWS = 5


@dataclass(frozen=True)
class Subject:
    """What one kind of table holds."""

    name: str
    columns: Columns
    keys: Sequence[str]
    """The header is the first line that has one of these among two or more headings."""
    has_panel: bool = False
    """Whether a column may be one person's, and headed by their name."""


class InputTable:
    def __init__(self, path: Path, subject: Subject, reader: Reader) -> None:
        self.path = path
        self._subject = subject
        self._reader = reader
        self._known = Headings(subject.columns)
        self._said = reader.said_of_columns(subject.name)
        self._parts: dict[tuple[PartKind, str], Part] = {}
        self._remarks: list[str] = []
        self.headings: dict[str, str] = {}
        """For each column, as the file has it. A known column goes by its own name, and any other by its heading."""
        self._twins: set[str] = set()
        self._unheaded: set[str] = set()
        self._units: dict[str, float] = {}
        self._above: list[Row] = []
        self._dittos: dict[int, list[str]] = {}
        self._empty_rows = 0
        grids = read_grids(path, reader.code_page)
        self._check_answers(PartKind.SHEET, [OTHER_SHEETS, *(grid.title for grid in grids)])
        keys = set(map(fold, subject.keys))
        keyed = headed_pages(grids, lambda heading: fold(self._name_of(heading)) in keys)
        self._has_key = bool(keyed)
        if not (headed := keyed or headed_pages(grids, None)):
            raise TableError(self._no_header())
        self._sheets = Sheets(grids, headed, reader)
        self._pages = self._sheets.pages
        self.rows = [row for page in self._pages for row in self._rows_of(page)]
        self._check_answers(PartKind.COLUMN, self.headings.values())
        roles = [*subject.columns, IGNORE, USE]
        if strange := [answer for answer in reader.said_of(PartKind.COLUMN).values() if answer not in roles]:
            raise TableError(
                tr(
                    "{name!r} is not a role of a column. The roles are {roles}.",
                    name=strange[0],
                    roles=", ".join(subject.columns),
                )
            )

    @cached_property
    def columns(self) -> list[str]:
        """Those that have a heading, and that nobody has said to ignore."""
        return [name for name in self.headed if self.said_of(name) != IGNORE]

    @property
    def headed(self) -> list[str]:
        return [name for name in self.headings if name not in self._unheaded]

    def said_of(self, column: str) -> str | None:
        return self._said.get(name_key(self.headings[column]))

    # Headers

    def _name_of(self, heading: str) -> str:
        said = self._said.get(name_key(heading))
        if said and said in self._subject.columns:
            return said
        return heading if said in (USE, IGNORE) else self._known.column_of(heading) or heading

    def _no_header(self) -> str:
        wanted = tr(" or ").join(map(repr, self._subject.keys[:2]))
        return tr(
            "{path} has no header row with the column {wanted} and others beside it. Add one.",
            path=self.path,
            wanted=wanted,
        )

    def _check_answers(self, kind: PartKind, names: Collection[str]) -> None:
        keys = set(map(name_key, names))
        for own, name in self._reader.answers:
            if own is kind and name_key(name) not in keys:
                raise TableError(
                    tr(
                        "{part} is not in {path}. It has: {names}.",
                        part=Part(kind, name, Fate.ASKED).title,
                        path=self.path,
                        names=first_few([each for each in names if each != OTHER_SHEETS]),
                    )
                )

    def _columns_of(self, page: Worksheet) -> list[str]:
        """A name for every place in the sheet's lines."""
        names: list[str] = []
        taken: set[str] = set()
        width = max(map(len, page.grid.lines), default=0)
        for index, heading in enumerate(page.header + [""] * (width - len(page.header))):
            name = self._name_of(heading) if heading else f"#{index + 1}"
            if name in taken:
                if name != "location" or "trait" not in taken:  # Field Book adds the phone's to the field's.
                    self._twins.add(name)
                name = heading = f"{heading} #{index + 1}"
            if heading or any(line[index] for line in page.grid.lines[page.first_row :] if len(line) > index):
                self.headings.setdefault(name, heading or name)
            if not heading:
                self._unheaded.add(name)
            unit = unit_of(heading, name) if name in self._subject.columns else None
            if unit and self._units.setdefault(name, unit) != unit:
                self._twins.add(name)
            names.append(name)
            taken.add(name)
        return names

    # Rows

    def _rows_of(self, page: Worksheet) -> Iterator[Row]:
        names = self._columns_of(page)
        sheet = page.grid.title if len(self._pages) > 1 else ""
        has_dittos = not all(map(_DITTO_MARKS.isdisjoint, page.grid.lines))
        before: dict[str, str] = {}
        for index, line in enumerate(page.grid.lines):
            if not any(line):
                self._empty_rows += 1
                continue
            row = Row(self.path, index + 1, dict(zip(names, line, strict=False)), sheet, self._units)
            if index + 1 < page.first_row:
                self._above.append(row)
            elif index + 1 == page.first_row or repeats_header(line, page.header):
                self._note_row(row, Fate.PASSED_OVER, tr("the header"))
            else:
                if dittos := [name for name, cell in row.cells.items() if cell in _DITTO_MARKS]:
                    self._dittos[id(row)] = dittos
                    row.cells.update({name: before[name] for name in dittos if name in before})
                if has_dittos and not is_called_a_total(row):
                    before |= {name: cell for name, cell in row.cells.items() if cell}
                yield row

    def sort_rows(self, rules: RowRules) -> None:
        """Leaves only the data in ``rows``, with each name spelled as it first was."""
        if not self._has_key and self._subject.columns:
            self.refuse(self._no_header(), self._subject.keys[0])
        if not self.rows:
            raise TableError(tr("{path} has no rows under its header.", path=self.path))
        self._spread_merged(rules)
        sorter = Sorter(self.rows, rules)
        said = self._reader.said_of(PartKind.ROW)
        kept = []
        found = list(sorter.findings())
        for row in self._above:
            question = Fate.ASKED, tr("It stands above the header, but looks like the rows under it. Is it data?")
            above = question if sorter.looks_like_data(row) else (Fate.PASSED_OVER, tr("above the header"))
            found.append((row, above))
        self._check_answers(PartKind.ROW, [row.place for row, _ in found] if said else [])
        for row, finding in found:
            if answer := said and said.get(name_key(row.place)):
                finding = (Fate.USED, "") if answer == USE else (Fate.PASSED_OVER, tr("you said so"))
            if finding:
                self._note_row(row, *finding, choices=(USE, IGNORE))
            if not finding or finding[0] is Fate.USED:
                kept.append(row)
        self.rows = kept
        self._repeat_dittos()
        names = [self._name_of(heading) for heading in self._pages[0].header]
        self._sheets.ask_about_others(
            lambda line: sorter.looks_like_data(Row(self.path, 0, dict(zip(names, line, strict=False))))
        )
        self._check_unheaded(rules)
        for column in rules.names:
            self._spell_alike(column)

    def _repeat_dittos(self) -> None:
        """From the row of data above, since a total or a note may have stood between."""
        above: dict[str, str] | None = None
        for row in self.rows:
            for name in self._dittos.get(id(row), ()):
                row.cells[name] = '"' if above is None else above.get(name, "")
            above = row.cells

    def _spread_merged(self, rules: RowRules) -> None:
        """A word that is merged across columns holds for each. A number so placed may be their sum, and stays alone."""
        for page in self._pages:
            if merged := page.grid.merged_across:
                names = self._columns_of(page)
                rows = {row.number - 1: row for row in self.rows if row.sheet in ("", page.grid.title)}
                for (line, index), text in merged.items():
                    if line in rows and names[index] in rules.values and rules.is_value(text) and not is_number(text):
                        rows[line].cells[names[index]] = text

    def _check_unheaded(self, rules: RowRules) -> None:
        """Those at the left hold the row numbers that pandas and R write. Elsewhere only notes may go without."""
        for previous, name in pairwise(dropwhile(self._unheaded.__contains__, self.headings)):
            if name not in self._unheaded or self.said_of(name) == IGNORE:
                continue
            for row in self.rows:
                cell = row.cells.get(name, "")
                is_pushed = is_descriptive(previous) and is_number(row.cells.get(previous, ""))
                if cell and (is_pushed or is_number(cell) or rules.holds_value(cell)):
                    raise row.error(
                        tr("{cell!r} stands in a column with no heading. Name the column or clear it.", cell=cell)
                    )

    def _spell_alike(self, column: str) -> None:
        first: dict[str, str] = {}
        cells = dict.fromkeys(row.cells.get(column, "") for row in self.rows)
        meant = {cell: first.setdefault(spelling_key(cell), cell) for cell in cells}
        if changed := [f"{cell} → {name}" for cell, name in meant.items() if cell != name]:
            self.remark(tr("Taken as one name: {names}.", names=printable(first_few(changed, 5))))
            for row in self.rows:
                row.cells[column] = meant[row.cells.get(column, "")]

    def pass_over_rows(self, rows: Sequence[Row], why: str) -> None:
        for row in rows:
            self._note_row(row, Fate.PASSED_OVER, why)
        gone = set(map(id, rows))
        self.rows = [row for row in self.rows if id(row) not in gone]

    def pass_over_unfilled(self, columns: Sequence[str]) -> None:
        """The lines of a form that are still to be filled in."""
        self.pass_over_rows([row for row in self.rows if not any(map(row.text, columns))], tr("not filled in"))

    def _note_row(self, row: Row, fate: Fate, why: str, choices: Sequence[str] = ()) -> None:
        options = tr("Say so with --keep-row {row} or --skip-row {row}.", row=row.place) if fate is Fate.ASKED else ""
        self.note(
            Part(PartKind.ROW, row.place, fate, why, sample_of(row.cells.values()), choices=choices, options=options)
        )

    def check_lot(self, code: str) -> None:
        """Where the table says which lot its rows belong to, it must be this one."""
        for row in self.rows if "lot" in self.columns else ():
            if row.text("lot") and name_key(row.text("lot")) != name_key(code):
                raise row.error(
                    tr("it belongs to the lot {value!r}. Import one lot's rows at a time.", value=row.text("lot"))
                )

    # Columns

    def use(self, *columns: str, role: str | None = None) -> None:
        """Those of them that the table has. A known column's role is its own name."""
        for column in (column for column in columns if column in self.columns):
            self._note_column(column, Fate.USED, role=role or column)

    def pass_over(self, column: str, why: str) -> None:
        self._note_column(column, Fate.PASSED_OVER, why)

    def ask(self, column: str, question: str, role: str = USE) -> None:
        heading = _quoted(self.headings[column])
        yes = f"--use {heading}" if role == USE else f"--column {role}={heading}"
        self._note_column(
            column, Fate.ASKED, question, options=tr("Say so with {yes} or {no}.", yes=yes, no=f"--ignore {heading}")
        )

    def ask_about_likely(self, wanted: Collection[str]) -> None:
        """Where one of the ``wanted`` columns is missing, asks about the others that are headed much like it."""
        for column in self.columns:
            likely = [name for name in self._known.resembled_by(column) if name in wanted and name not in self.columns]
            if likely and column not in self._subject.columns and any(row.text(column) for row in self.rows):
                self.ask(
                    column, tr("Does it hold {role}, as Seedlab counts or measures it?", role=likely[0]), likely[0]
                )

    def _note_column(self, column: str, fate: Fate, why: str = "", role: str = USE, options: str = "") -> None:
        sample = sample_of([row.cells.get(column, "") for row in self.rows[:20]])
        choices = [*[USE] * self._subject.has_panel, IGNORE, *self._subject.columns]
        offered = choices if self._subject.columns and column not in self._unheaded else []
        self.note(Part(PartKind.COLUMN, self.headings[column], fate, why, sample, role, offered, options))

    # The account

    def note(self, part: Part) -> None:
        self._parts[part.kind, part.name] = part

    def questions(self, kind: PartKind) -> list[Part]:
        return [part for part in self._parts.values() if part.kind is kind and part.fate is Fate.ASKED]

    def remark(self, text: str) -> None:
        self._remarks.append(text)

    def refuse(self, problem: str, missing: str) -> None:
        """For the lack of a column, which the user may be able to point out."""
        hint = tr("If a column holds it under another heading, say so, as with --column {role}=HEADING.", role=missing)
        self.use(*self._subject.columns)
        raise QuestionError(self._account(), f"{problem} {hint}")

    def close(self) -> None:
        """Raises ``QuestionError`` while anything is asked. Afterwards ``rows`` have only the columns in use."""
        account = self._account()
        used = self._used()
        if twins := [column for column in used if column in self._twins]:
            problem = tr("two columns are both {twice!r}. Remove or rename one.", twice=twins[0])
            raise QuestionError(account, str(Row(self.path, self._pages[0].first_row, {}).error(problem)))
        for row in self.rows:
            for column in [column for column in row.cells if column not in used]:
                del row.cells[column]
            if UNSAVED_FORMULA in row.cells.values():
                raise row.error(
                    tr("its formulas have no saved values. Open the file in a spreadsheet program, and save it.")
                )
        if account.questions():
            raise QuestionError(account)
        self._reader.tell(account)

    def _used(self) -> dict[str, str]:
        parts = {column: self._parts.get((PartKind.COLUMN, heading)) for column, heading in self.headings.items()}
        return {column: part.name for column, part in parts.items() if part and part.fate is Fate.USED}

    def _account(self) -> Account:
        for column, heading in self.headings.items():
            if (PartKind.COLUMN, heading) not in self._parts:
                self.pass_over(column, self._why_unused(column))
        used = self._used()
        first_rows = [[row.cells.get(column, "") for column in used] for row in self.rows[:_PREVIEW_ROWS]]
        columns = [self._parts[PartKind.COLUMN, heading] for heading in dict.fromkeys(self.headings.values())]
        others = [part for part in self._parts.values() if part.kind is not PartKind.COLUMN]
        parts = self._sheets.parts() + columns + sorted(others, key=lambda part: natural_order(part.name))
        rows = sum(len(page.grid.lines) for page in self._pages)
        preview = [list(used.values()), *first_rows]
        return Account(self.path, self._subject.name, parts, rows, self._empty_rows, self._remarks, preview)

    def _why_unused(self, column: str) -> str:
        if self.said_of(column) == IGNORE:
            return tr("you said so")
        if column in self._unheaded:
            return tr("it has no heading")
        return tr("notes, dates or places") if is_descriptive(column) else tr("nothing here needs it")


def _quoted(heading: str) -> str:
    return heading if re.fullmatch(r"[\w.-]+", heading) else f'"{printable(heading)}"'
