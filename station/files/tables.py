"""CSV, TSV and XLSX tables as people save them. Every cell is read as text."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer
import clevercsv

from languages import tr
from station.errors import TableError
from station.text import fold, name_key

MAX_BYTES = 50_000_000
MAX_CELLS = 3_000_000
_MAX_UNPACKED_BYTES = 300_000_000
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "-", "–", "—")
# Not "1.000", which may be one or a thousand.
_NUMBER = re.compile(r"\+?\d{1,9}([.,]0{1,2})?|\d([.,]\d{1,20})?[eE]\+0?\d")
_TOTALS = ("total", "totals", "grandtotal", "sum", "soma", "mean", "average", "media")
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+") for mark in ".,"}
_OTHER = {".": ",", ",": "."}
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")

Columns = Mapping[str, Sequence[str]]
"""The columns that a reader knows, each with its other accepted headings."""


@dataclass(frozen=True)
class Row:
    path: Path
    number: int
    """As a spreadsheet numbers it."""
    cells: dict[str, str]

    def error(self, problem: str) -> TableError:
        return TableError(
            tr(
                "{path}, row {number}: {problem} Nothing was imported.",
                path=self.path,
                number=self.number,
                problem=problem,
            )
        )

    def text(self, column: str) -> str:
        """Empty where the cell is blank or marked as missing, or the table has no such column."""
        cell = self.cells.get(column, "")
        return "" if cell.casefold() in _MISSING else cell

    def label(self, column: str) -> str:
        """A cell that names something. ``7``, ``07`` and ``7.0`` name the same thing."""
        cell = self.text(column)
        if not cell or _SPREADSHEET_ERROR.fullmatch(cell):
            raise self._blank(column)
        number = _whole_number(cell)
        return cell if number is None else str(number)

    def optional_number(self, column: str) -> int | None:
        cell = self.text(column)
        if not cell:
            return None
        number = _whole_number(cell)
        if number is None:
            raise self.error(
                tr(
                    "{column} is {cell!r}. Write a whole number, 0 or more, with no separators.",
                    column=column,
                    cell=cell,
                )
            )
        return number

    def whole_number(self, column: str) -> int:
        number = self.optional_number(column)
        if number is None:
            raise self._blank(column)
        return number

    def optional_measure(self, column: str, *, least: float, most: float, thousands: bool = False) -> float | None:
        """With a decimal point or comma. ``thousands`` says that the value may well be one of those."""
        cell = self.text(column).replace(" ", "")
        if not cell:
            return None
        if thousands and re.fullmatch(r"[1-9],\d{3}|[1-9]\.\d{3}", cell):
            raise self.error(
                tr(
                    "{column} is {cell!r}, which may be thousands or a decimal. Write it with no separator.",
                    column=column,
                    cell=cell,
                )
            )
        plain = re.sub(r"(?<=\d)(,(?=\d{3}\.\d)|\.(?=\d{3},\d))", "", cell).replace(",", ".")
        if not (re.fullmatch(r"\+?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", plain) and least <= float(plain) <= most):
            raise self.error(
                tr(
                    "{column} is {cell!r}. Write a number from {least:g} to {most:g}, with no unit.",
                    column=column,
                    cell=cell,
                    least=least,
                    most=most,
                )
            )
        return float(plain)

    def measure(self, column: str, *, least: float, most: float) -> float:
        value = self.optional_measure(column, least=least, most=most)
        if value is None:
            raise self._blank(column)
        return value

    def _blank(self, column: str) -> TableError:
        cell = self.cells.get(column)
        return self.error(
            tr("{column} is {cell}. Fill it in.", column=column, cell=repr(cell) if cell else tr("blank"))
        )


def _whole_number(cell: str) -> int | None:
    value = float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None
    return int(value) if value is not None and value.is_integer() else None


@dataclass(frozen=True)
class Table:
    path: Path
    columns: list[str]
    """Known columns by their own name, any others by their heading."""
    rows: list[Row]

    def check_lot(self, code: str) -> None:
        """Where the table says which lot its rows belong to, it must be this one."""
        for row in self.rows:
            if row.text("lot") and name_key(row.text("lot")) != name_key(code):
                raise row.error(
                    tr("it belongs to the lot {value!r}. Import one lot's rows at a time.", value=row.text("lot"))
                )


def numbers(cells: Sequence[tuple[Row, str]], advice: str = "") -> list[float]:
    """Of one quantity, so that together they show which mark is the decimal one."""
    first = {row.cells[column]: (row, column) for row, column in reversed(cells)}
    bare = {text: text.replace(" ", "").replace("−", "-") for text in first}
    marked = {mark: [text for text in bare.values() if mark in text] for mark in ".,"}
    decimal = {
        m
        for m, own in marked.items()
        if any(t.rfind(m) > t.rfind(_OTHER[m]) and not _GROUPED[m].fullmatch(t) for t in own)
    }
    if not decimal and any(marked.values()):
        mark = "," if marked[","] else "."
        if mark == "," or any(re.fullmatch(r"\d{2,}", text) for text in bare.values()):
            row, column = next(first[text] for text in first if mark in text)
            raise row.error(
                tr(
                    "{column} is {cells!r}, which may be thousands or a decimal. Write the column with no thousands "
                    "separator.",
                    column=column,
                    cells=row.cells[column],
                )
            )
        decimal = {"."}
    values = {}
    for text, plain in bare.items():
        for mark in {".", ","} - decimal:
            plain = (
                plain.replace(mark, "")
                if _GROUPED[mark].fullmatch(plain.partition(_OTHER[mark])[0])
                else plain.replace(mark, "?")
            )
        if not re.fullmatch(r"[+-]?(\d{1,12}([.,]\d*)?|[.,]\d+)([eE][+-]?[01]?\d)?", plain):
            row, column = first[text]
            raise row.error(
                tr(
                    "{column} is {text!r}. Write a number with no unit, or leave it blank.{advice}",
                    column=column,
                    text=text,
                    advice=advice,
                )
            )
        values[text] = float(plain.replace(",", "."))
    return [values[row.cells[column]] for row, column in cells]


def read_table(path: Path, columns: Columns, keys: Sequence[str], code_page: str, *, loose: bool = False) -> Table:
    """The rows under the first line that has one of the ``keys`` among two or more headings.

    ``loose`` is for tables whose columns the user chooses. Without a key, the first full line is then the header.
    """
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise TableError(
            tr("{path} cannot be opened: {strerror}. Check the path.", path=path, strerror=error.strerror)
        ) from None
    if len(data) > MAX_BYTES:
        raise TableError(
            tr("{path} is larger than {max_bytes} MB. Split it.", path=path, max_bytes=MAX_BYTES // 1000000)
        )
    names = {fold(heading): name for name, others in columns.items() for heading in (name, *others)}
    sheets = _workbook(path, data) if data.startswith(b"PK\x03\x04") else {"": _text(path, data, code_page)}
    tables = {title: table for title, lines in sheets.items() if (table := _table(path, lines, names, keys))}
    if loose and not tables:
        tables = {
            title: table for title, lines in sheets.items() if (table := _table(path, lines, names, _widest(lines)))
        }
    if not tables:
        wanted = tr(" or ").join(map(repr, keys[:1] if loose else keys))
        raise TableError(
            tr(
                "{path} has no header row with the column {wanted} and others beside it. Add one.",
                path=path,
                wanted=wanted,
            )
        )
    if len(tables) > 1:
        raise TableError(
            tr(
                "{path} has a table on each of the sheets {tables}. Keep one to a file.",
                path=path,
                tables=", ".join(tables),
            )
        )
    (table,) = tables.values()
    if not table.rows:
        raise TableError(tr("{path} has no rows under its header.", path=path))
    if fold(next(filter(None, table.rows[-1].cells.values()), "")) in _TOTALS:
        raise table.rows[-1].error(tr("it is a row of totals. Remove it."))
    return table


def _widest(lines: list[list[str]]) -> list[str]:
    return list(filter(None, max(lines[:20], key=lambda line: sum(map(bool, line)), default=[])))[:1]


def _text(path: Path, data: bytes, code_page: str) -> list[list[str]]:
    readings = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", code_page], threshold=1)
    decoded = min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset, default=None)
    if decoded is None or "\0" in (text := str(decoded)):
        raise TableError(
            tr(
                "{path} is neither an XLSX workbook nor text in UTF-8, UTF-16 or {code_page}. Save it as XLSX or as "
                "CSV UTF-8.",
                path=path,
                code_page=code_page,
            )
        )
    dialect = clevercsv.Detector().detect(text[:20_000], delimiters=[",", ";", "\t", "|"])
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=(dialect and dialect.delimiter) or ",", skipinitialspace=True
    )
    try:
        return _limited(path, reader)
    except csv.Error as error:
        raise TableError(
            tr(
                "{path}, line {line_num}: {error}. Look for an unclosed quotation mark.",
                path=path,
                line_num=reader.line_num,
                error=error,
            )
        ) from None


def _workbook(path: Path, data: bytes) -> dict[str, list[list[str]]]:
    import openpyxl

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > _MAX_UNPACKED_BYTES:
            raise TableError(
                tr(
                    "{path} unpacks to more than {max_unpacked_bytes} MB. Split it.",
                    path=path,
                    max_unpacked_bytes=_MAX_UNPACKED_BYTES // 1000000,
                )
            )
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
            sheets = {}
            for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # Some programs write a wrong size, which would cut rows off.
                    sheets[sheet.title] = _limited(path, sheet.iter_rows(values_only=True))
            return sheets
    except TableError:
        raise
    except Exception as error:  # openpyxl lets through whatever its ZIP and XML readers raise.
        raise TableError(tr("{path} is not a whole XLSX workbook. Save it again as XLSX or CSV.", path=path)) from error


def _limited(path: Path, rows: Iterable[Sequence[object]]) -> list[list[str]]:
    lines, cells = [], 0
    for row in rows:
        cells += len(row) or 1
        if cells > MAX_CELLS:
            raise TableError(tr("{path} has more than {max_cells:,} cells. Split it.", path=path, max_cells=MAX_CELLS))
        lines.append(["" if cell is None else " ".join(str(cell).split()) for cell in row])
    return lines


def _table(path: Path, lines: list[list[str]], names: Mapping[str, str], keys: Sequence[str]) -> Table | None:
    numbered = ((number, line) for number, line in enumerate(lines, start=1) if any(line))
    for number, line in numbered:
        header = [names.get(fold(cell), cell) for cell in line]
        named = [name for name in header if name]
        if len(named) > 1 and set(map(fold, keys)) & set(map(fold, named)):
            if (
                "trait" in named and "location" in named[named.index("trait") :]
            ):  # Field Book adds its own to the field's.
                header[header.index("location", header.index("trait"))] = "position"
                named = [name for name in header if name]
            if len(set(named)) < len(named):
                twice = Counter(named).most_common(1)[0][0]
                raise Row(path, number, {}).error(
                    tr("two columns are both {twice!r}. Remove or rename one.", twice=twice)
                )
            return Table(path, named, list(_rows(path, numbered, line, header)))
    return None


def _rows(path: Path, lines: Iterable[tuple[int, list[str]]], headings: list[str], header: list[str]) -> Iterator[Row]:
    first_named = next(index for index, name in enumerate(header) if name)
    for number, line in lines:
        if line == headings:  # The header again, at a page break or where two files were joined.
            continue
        row = Row(path, number, {name: cell for name, cell in zip(header, line, strict=False) if name})
        # Unnamed columns at the left hold the row numbers that pandas and R write.
        for index, cell in enumerate(line[first_named:], start=first_named):
            if cell and (index >= len(header) or not header[index]):
                raise row.error(
                    tr("{cell!r} stands in a column with no heading. Name the column or clear it.", cell=cell)
                )
        yield row
