"""Tells a table's data from the totals, means and notes that stand among it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from station.core.language import tr
from station.core.tables.account import Fate
from station.core.tables.arithmetic import ColumnSums
from station.core.tables.cells import Row, is_number
from station.core.tables.grids import UNSAVED_FORMULA
from station.core.tables.headings import words_of
from station.core.text import fold, word_set

_TOTALS = word_set(
    """total totals totais subtotal subtotals subtotais grandtotal sum sums soma somas somatorio σ mean means average
    averages avg media medias overall"""
)
_STATISTICS = word_set(
    """min max minimum maximum minimo maximo median mediana sd se sem cv lsd dms dp stdev std deviation desvio
    variance variancia amplitude"""
)
"""Some are also the names of cultivars."""
_FILLERS = word_set(
    """grand general geral sub all of the da das de do dos lot lote trial ensaio block bloco day dia site replicates
    repeticoes standard padrao dev arithmetic aritmetica"""
)
_LEAST_TELLING_SUM = 30
"""Smaller counts and ratings add up to one another by chance."""

RowFinding = tuple[Fate, str]


@dataclass(frozen=True)
class RowRules:
    """What a row of data is like in one kind of table."""

    names: Sequence[str]
    """The columns that say what the row is about."""
    values: Sequence[str]
    numbered: Sequence[str] = ()
    """Those of ``names`` that usually hold numbers or short codes."""
    groups: Sequence[str] = ()
    """Other columns by which totals may be taken."""
    is_value: Callable[[str], bool] = is_number

    def holds_value(self, cell: str) -> bool:
        return cell == UNSAVED_FORMULA or (bool(cell) and self.is_value(cell))

    def has_values(self, row: Row) -> bool:
        return any(self.holds_value(row.cells.get(column, "")) for column in self.values)


@lru_cache(4096)
def _form(cell: str) -> str:
    """``L19`` and ``Ab7`` have one form."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", cell))


@lru_cache(4096)
def _is_code(cell: str) -> bool:
    return len(fold(cell)) <= 2 or bool(re.search(r"\d|^[IVXivx]+$", cell))


@lru_cache(4096)
def _summary_words(cell: str, *, alone: bool) -> frozenset[str]:
    """With ``alone``, only where the cell says nothing else, since it may be a name."""
    words = frozenset(word for word in words_of(cell) if not word.isdecimal())
    found = words & (_TOTALS | _STATISTICS)
    if alone and (words - found - _FILLERS or (re.search(r"\d", cell) and not words & _TOTALS)):
        return frozenset()
    return found


def is_called_a_total(row: Row) -> bool:
    return any(_summary_words(cell, alone=True) & _TOTALS for cell in row.cells.values())


class Sorter:
    """Knows what most of a table's rows are like, and finds those that are not."""

    def __init__(self, rows: Sequence[Row], rules: RowRules) -> None:
        self._rows = rows
        self._rules = rules
        with_values = [row for row in rows if rules.has_values(row)]
        sample = with_values or rows
        self._filled = [name for name in rules.names if 2 * sum(bool(r.cells.get(name)) for r in sample) > len(sample)]
        self._coded = [
            name for name in rules.numbered if 2 * sum(_is_code(r.cells.get(name, "")) for r in sample) > len(sample)
        ]
        self._odd = {id(row) for row in rows if self._lacks_its_names(row)}
        self._labels = {id(row): label for row in rows if (label := self._read_label(row))}
        self._plain = list(self._plain_among(sample))
        self._forms = {name: {_form(row.cells.get(name, "")) for row in self._plain} for name in rules.names}
        self._seen = {name: {row.cells.get(name) for row in self._plain} for name in (*rules.names, *rules.groups)}
        self._tallies: dict[tuple[str, ...], dict[tuple[str, ...], ColumnSums]] = {}
        self._disguised = dict(self._disguised_totals())

    def looks_like_data(self, row: Row) -> bool:
        """For a row from outside the table."""
        is_named = all(_form(row.cells.get(name, "")) in forms for name, forms in self._forms.items())
        return is_named and self._rules.has_values(row) and not self._read_label(row)

    def findings(self) -> Iterator[tuple[Row, RowFinding | None]]:
        """None for a row of data, or for one whose fault its reader will name."""
        follows_total = False
        for row in self._rows:
            label = self._label(row)
            finding = self._of_labelled(row, label, follows_total) if label else self._of_unlabelled(row)
            follows_total = bool(label and finding)
            yield row, finding

    def _plain_among(self, rows: Sequence[Row]) -> Iterator[Row]:
        """A row that is named like a statistic is one only where it follows a total."""
        follows_total = False
        for row in rows:
            label = self._label(row)
            follows_total = bool(label & _TOTALS or (label and follows_total))
            if not (follows_total or self._is_odd(row) or (label and self._is_labelled_in_code(row))):
                yield row

    def _is_labelled_in_code(self, row: Row) -> bool:
        return any(_summary_words(row.cells.get(name, ""), alone=False) for name in self._coded)

    def _is_odd(self, row: Row) -> bool:
        return id(row) in self._odd

    def _label(self, row: Row) -> frozenset[str]:
        return self._labels.get(id(row), frozenset())

    def _lacks_its_names(self, row: Row) -> bool:
        is_blank = any(not row.cells.get(name) for name in self._filled)
        return is_blank or any(not _is_code(row.cells.get(name, "")) for name in self._coded)

    def _read_label(self, row: Row) -> frozenset[str]:
        """The words with which the row calls itself a total or a statistic."""
        rules = self._rules
        is_odd = self._is_odd(row)
        for name in row.cells if is_odd else (*rules.names, *rules.groups):
            cell = row.cells.get(name, "")
            found = _summary_words(cell, alone=name not in (*self._coded, *rules.groups))
            if found & _TOTALS or (found and name in rules.names):
                return found
        return frozenset()

    def _of_labelled(self, row: Row, label: frozenset[str], follows_total: bool) -> RowFinding | None:
        total = Fate.PASSED_OVER, tr("a total, a mean or the like")
        if self._is_odd(row) or self._is_labelled_in_code(row) or follows_total:
            return total
        if not label & _TOTALS:
            return None
        if not self._rules.has_values(row) or any(
            t.summed_in(row) or t.averaged_in(row) for t in self._tallies_for(row)
        ):
            return total
        return Fate.ASKED, tr("It is named like a total or a mean, but is not that of the other rows. Is it data?")

    def _of_unlabelled(self, row: Row) -> RowFinding | None:
        is_odd = self._is_odd(row)
        if not self._rules.has_values(row):
            named = [(name, row.cells[name]) for name in self._rules.names if row.cells.get(name)]
            is_strange = not named or any(_form(cell) not in self._forms[name] for name, cell in named)
            is_bare = len(self._rules.names) == 1 and not any(map(row.cells.get, self._rules.values))
            has_colon = any(re.search(r":( |$)", cell) for _, cell in named)
            is_note = is_strange and (is_odd or is_bare or has_colon) and self._plain
            return (Fate.PASSED_OVER, tr("a note")) if is_note else None
        if not is_odd:
            return self._disguised.get(id(row))
        for tally in self._tallies_for(row):
            means = tally.averaged_in(row)
            if tally.summed_in(row) or len(means) > 1 or (means and tally.is_finer(row)):
                return Fate.PASSED_OVER, tr("the total or the mean of other rows")
        is_rare = len(self._rules.names) == 1 or len(self._plain) > 0.9 * len(self._rows)
        if is_rare and any(not _is_code(row.cells.get(name, "")) for name in self._coded):
            return Fate.ASKED, tr("It is not numbered like the other rows. Is it data?")
        return None

    def _tallies_for(self, row: Row) -> list[ColumnSums]:
        """Of the whole table, and of the rows that have this one's day, block or the like."""
        shared = tuple(name for name, seen in self._seen.items() if row.cells.get(name) and row.cells[name] in seen)
        found = []
        for names in {shared, ()}:
            if names not in self._tallies:
                groups = self._grouped(names).items()
                self._tallies[names] = {key: ColumnSums(rows, self._rules.values) for key, rows in groups}
            found.append(self._tallies[names].get(tuple(row.cells[name] for name in names)))
        return [tally for tally in found if tally]

    def _grouped(self, names: Sequence[str]) -> dict[tuple[str, ...], list[Row]]:
        groups = defaultdict(list)
        for row in self._plain:
            groups[tuple(row.cells.get(name, "") for name in names)].append(row)
        return groups

    def _disguised_totals(self) -> Iterator[tuple[int, RowFinding]]:
        """A first or last row that is named like any other, but is the total or the mean of the rest."""
        for rows in self._grouped(self._rules.groups).values():
            for row, rest in ((rows[0], rows[1:]), (rows[-1], rows[:-1])):
                tally = ColumnSums(rest, self._rules.values)
                sums = tally.summed_in(row)
                is_telling = max(sums, default=0) >= _LEAST_TELLING_SUM
                if is_telling and len(sums) >= 3:
                    yield id(row), (Fate.PASSED_OVER, tr("the total or the mean of other rows"))
                elif len(rest) >= 3 and (is_telling or (tally.averaged_in(row) and tally.is_finer(row))):
                    yield id(row), (Fate.ASKED, tr("It equals the total or the mean of the other rows. Is it data?"))
