"""A file as lines of text cells, one grid for each sheet."""

import csv
import io
import re
import statistics
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from pathlib import Path
from xml.etree import ElementTree

import charset_normalizer
import clevercsv

from station.core.errors import TableError
from station.core.language import tr

MAX_BYTES = 50_000_000
MAX_CELLS = 3_000_000
MAX_COLUMNS = 2000
_MAX_UNPACKED_BYTES = 300_000_000
_LONGEST_LINE = 10_000
UNSAVED_FORMULA = "#FORMULA?"
"""Stands in a cell whose formula no spreadsheet program has worked out."""


@dataclass(frozen=True)
class CellGrid:
    title: str
    """Empty for a text file."""
    lines: list[list[str]]
    is_hidden: bool = False
    merged_across: dict[tuple[int, int], str] = field(default_factory=dict)
    """By line and column, the text of a cell to the left that is merged over this one."""


def read_grids(path: Path, code_page: str) -> list[CellGrid]:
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
    return _workbook(path, data) if data.startswith(b"PK\x03\x04") else [CellGrid("", _text(path, data, code_page))]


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
    sample = re.sub(r'(?<![^,;\t|\n]) *" *(?![^,;\t|\r\n])', "", text[:20_000])  # Less its ditto marks.
    dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
    delimiter = (dialect and dialect.delimiter) or ","
    text = _with_stray_quotes_as_text(text, delimiter)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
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


def _with_stray_quotes_as_text(text: str, delimiter: str) -> str:
    """A ditto mark or an unclosed quote would open a quoted cell, and that would swallow the rows after it."""
    edge = re.escape(delimiter) + r"\r\n"
    opening = re.compile(rf'(?<![^{edge}]) *"')
    plain = re.compile(rf"[^{edge}]*")
    quoted = re.compile(rf' *"((?:[^"]++|"")*+)" *(?![^{edge}])')
    counts = [line.count(delimiter) for line in text[:20_000].splitlines() if delimiter in line]
    in_a_row = statistics.mode(counts or [1])
    parts = []
    position = 0
    while found := opening.search(text, position):
        cell = quoted.match(text, found.start())
        if cell and not _spans_cells(cell, delimiter, in_a_row):
            parts.append(text[position : cell.end()])
        else:
            cell = plain.match(text, found.start())
            assert cell is not None
            parts += [text[position : found.start()], '"', cell[0].replace('"', '""'), '"']
        position = cell.end()
    return "".join(parts) + text[position:]


def _spans_cells(cell: re.Match[str], delimiter: str, delimiters_in_a_row: int) -> bool:
    """Whether what stands between two quotes is the table itself, from one stray quote to the next."""
    quoted = cell[1].strip(" ")
    opens_alone = quoted.startswith(delimiter)
    closes_alone = quoted.endswith(delimiter)
    if "\n" in quoted or "\r" in quoted:
        return closes_alone or quoted.count(delimiter) >= max(delimiters_in_a_row - 1, 2)
    if opens_alone == closes_alone:
        return opens_alone
    before = cell.string[max(cell.start() - _LONGEST_LINE, 0) : cell.start()].rpartition("\n")[2]
    after = cell.string[cell.end() : cell.end() + _LONGEST_LINE].partition("\n")[0]
    return (before + after).count(delimiter) < delimiters_in_a_row  # As one cell, it would leave its row short.


def _workbook(path: Path, data: bytes) -> list[CellGrid]:
    import openpyxl

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED_BYTES:
            raise TableError(
                tr(
                    "{path} unpacks to more than {max_unpacked_bytes} MB. Split it.",
                    path=path,
                    max_unpacked_bytes=_MAX_UNPACKED_BYTES // 1000000,
                )
            )
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
            grids = []
            for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                if sheet.sheet_state != "visible":
                    grids.append(CellGrid(sheet.title, [], is_hidden=True))
                    continue
                sheet.reset_dimensions()  # Some programs write a wrong size, which would cut rows off.
                grids.append(CellGrid(sheet.title, _limited(path, sheet.iter_rows(values_only=True))))
                _add_merges_and_formulas(grids[-1], archive.read(sheet._worksheet_path))
            return grids
    except TableError:
        raise
    except Exception as error:  # openpyxl lets through whatever its ZIP and XML readers raise.
        raise TableError(tr("{path} is not a whole XLSX workbook. Save it again as XLSX or CSV.", path=path)) from error


def _add_merges_and_formulas(grid: CellGrid, xml: bytes) -> None:
    """openpyxl tells of neither while it streams a sheet's values."""
    from openpyxl.utils import coordinate_to_tuple, range_boundaries

    if not re.search(rb"[<:](f|mergeCell)[ >]", xml):
        return
    width = max(map(len, grid.lines), default=0)
    unfilled = MAX_CELLS
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        tag = element.tag.rpartition("}")[2]
        if tag == "c" and element.find("{*}f") is not None:
            value = element.findtext("{*}v")
            if value is None or (not value and element.get("t") != "str"):
                row, column = coordinate_to_tuple(element.attrib["r"])
                _put(grid.lines[row - 1], column - 1, UNSAVED_FORMULA)
        elif tag == "mergeCell":
            left, top, right, bottom = range_boundaries(element.attrib["ref"])
            lines = range(top - 1, min(bottom, len(grid.lines)))
            columns = range(left - 1, min(right, width))
            unfilled -= len(lines) * len(columns)
            if unfilled < 0:
                raise ValueError("merged ranges overlap")
            _fill_merged(grid, lines, columns)
        elif tag == "row":
            element.clear()


def _fill_merged(grid: CellGrid, lines: range, columns: range) -> None:
    if lines and columns and (text := "".join(grid.lines[lines[0]][columns[0] : columns[0] + 1])):
        for line in lines:
            _put(grid.lines[line], columns[0], text)
            grid.merged_across.update({(line, column): text for column in columns[1:]})


def _put(line: list[str], column: int, text: str) -> None:
    line += [""] * (column + 1 - len(line))
    line[column] = text


def _limited(path: Path, rows: Iterable[Sequence[object]]) -> list[list[str]]:
    lines = []
    cells = 0
    for row in rows:
        cells += len(row) or 1
        if cells > MAX_CELLS:
            raise TableError(tr("{path} has more than {max_cells:,} cells. Split it.", path=path, max_cells=MAX_CELLS))
        line = [_as_text(cell) for cell in row]
        if any(line[MAX_COLUMNS:]):
            raise TableError(tr("{path} has more than {most:,} columns. Remove some.", path=path, most=MAX_COLUMNS))
        lines.append(line[:MAX_COLUMNS])
    return lines


def _as_text(cell: object) -> str:
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return "" if cell is None else " ".join(str(cell).split())
