"""What became of each part of a table, and what its user has said of those parts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum
from pathlib import Path

from station.core.errors import TableError
from station.core.language import tr
from station.core.text import first_few, name_key, number_ranges, printable

USE = "use"
IGNORE = "ignore"
"""The answers that any part takes. A column also takes the name of what it holds."""
OTHER_SHEETS = "*"
"""Stands for the name of every sheet that has no answer of its own."""
_SAMPLE_LENGTH = 60


class PartKind(StrEnum):
    """The kinds of part that the user can be told of, or asked about."""

    SHEET = "sheet"
    COLUMN = "column"
    ROW = "row"
    DATES = "dates"


class Fate(Enum):
    """What became of a part."""

    USED = 1
    PASSED_OVER = 2
    ASKED = 3


@dataclass(frozen=True)
class Part:
    """A sheet, a column or a row, or the order of day and month; with what became of it."""

    kind: PartKind
    name: str
    fate: Fate
    why: str = ""
    """The reason for passing it over, or the question."""
    sample: str = ""
    role: str = USE
    """What it is used as."""
    choices: Sequence[str] = ()
    """The answers that it takes."""
    options: str = ""
    """How a command is given the answer."""

    @property
    def title(self) -> str:
        name = printable(self.name)
        return {
            PartKind.SHEET: tr("Sheet {name!r}", name=name),
            PartKind.COLUMN: tr("Column {name!r}", name=name),
            PartKind.ROW: tr("Row {name}", name=name),
            PartKind.DATES: tr("The dates"),
        }[self.kind]


@dataclass(frozen=True)
class Account:
    """What became of each part of one table. The user is shown it before anything is stored."""

    path: Path
    subject: str
    """What the table is of, such as grades. Answers are remembered for each subject."""
    parts: list[Part]
    """Every sheet and column, and every row that is more than plainly used or empty."""
    rows: int
    """Of the sheets that were read."""
    empty_rows: int
    remarks: list[str]
    preview: list[list[str]]
    """The headings and first rows, as they were understood."""

    def questions(self) -> list[Part]:
        return [part for part in self.parts if part.fate is Fate.ASKED]

    def counts(self, kind: PartKind) -> Counter[Fate]:
        """How many parts of this kind met each fate. Rows that ``parts`` leaves out are counted too."""
        counts = Counter(part.fate for part in self.parts if part.kind is kind)
        if kind is PartKind.ROW:
            counts[Fate.PASSED_OVER] += self.empty_rows
            counts[Fate.USED] += self.rows - counts.total()
        return counts

    def totals(self) -> list[str]:
        """A line of counts for each of sheets, rows and columns."""
        titles = {PartKind.SHEET: tr("Sheets in it"), PartKind.ROW: tr("Rows"), PartKind.COLUMN: tr("Columns")}
        lines = []
        for kind, title in titles.items():
            counts = self.counts(kind)
            if not counts:
                continue
            line = tr(
                "{title}: {total}. Used: {used}. Passed over: {passed}.",
                title=title,
                total=counts.total(),
                used=counts[Fate.USED],
                passed=counts[Fate.PASSED_OVER],
            )
            if counts[Fate.ASKED]:
                line += tr(" Asked about: {asked}.", asked=counts[Fate.ASKED])
            lines.append(line)
        return lines

    def lines(self) -> list[str]:
        """The account in words, with the parts that share a reason on one line."""
        used = [printable(part.name) for part in self.parts if part.kind is PartKind.COLUMN and part.fate is Fate.USED]
        lines = [*self.totals(), tr("Columns used: {names}.", names=first_few(used, 30))]
        by_reason: dict[tuple[PartKind, str], list[Part]] = defaultdict(list)
        for part in self.parts:
            if part.fate is Fate.PASSED_OVER:
                by_reason[part.kind, part.why].append(part)
        for (_, why), parts in by_reason.items():
            lines.append(tr("Passed over, as {why}: {parts}.", why=why, parts=_listed(parts)))
        if self.empty_rows:
            lines.append(tr("Empty rows: {count}.", count=self.empty_rows))
        return [tr("Read {name}.", name=printable(self.path.name)), *(f"  {line}" for line in lines + self.remarks)]


def sample_of(cells: Iterable[str]) -> str:
    """Enough of a row or column to know it by."""
    text = printable(", ".join(filter(None, cells)))
    return text if len(text) <= _SAMPLE_LENGTH else text[: _SAMPLE_LENGTH - 1] + "…"


def _listed(parts: Sequence[Part]) -> str:
    if len(parts) > 3 and all(part.kind is PartKind.ROW and part.name.isdecimal() for part in parts):
        ranges = number_ranges(int(part.name) for part in parts)
        return tr("Rows {ranges}", ranges=first_few(ranges.split(", ")))
    return first_few([part.title for part in parts])


class QuestionError(TableError):
    """A table that cannot be used until someone says what a part of it is."""

    def __init__(self, account: Account, problem: str = "") -> None:
        self.account = account
        self.problem = problem
        asked = [f"{part.title}: {part.why} {part.options}" for part in account.questions()[:5]]
        questions = tr("{path}: {questions} Nothing was imported.", path=account.path, questions=" ".join(asked))
        super().__init__(questions if asked else problem)


@dataclass(frozen=True)
class Reader:
    """How tables are read for one user: with what has been said of them, and who is told of the result."""

    code_page: str
    remembered: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The lab's earlier answers, by subject and heading."""
    answers: Mapping[tuple[PartKind, str], str] = field(default_factory=dict)
    """For this file, by the part's name."""
    tell: Callable[[Account], object] = lambda _account: None
    """Called before anything is stored. It may raise to cancel the import."""

    def said_of(self, kind: PartKind) -> dict[str, str]:
        """The answers about this file's parts of one kind, by the ``name_key`` of each part."""
        return {name_key(name): answer for (its_kind, name), answer in self.answers.items() if its_kind is kind}

    def said_of_columns(self, subject: str) -> dict[str, str]:
        """The answers about columns. Those for this file go before those that the lab remembers."""
        earlier = {name_key(heading): answer for heading, answer in self.remembered.get(subject, {}).items()}
        return earlier | self.said_of(PartKind.COLUMN)
