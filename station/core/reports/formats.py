"""A report as the bytes of a file."""

import json
from datetime import date
from pathlib import Path

from station.core.errors import InputError
from station.core.language import tr
from station.core.reports import pdf, spreadsheets
from station.core.reports.model import Report


def _as_json(report: Report) -> bytes:
    return json.dumps(report.data, indent=2, allow_nan=False, ensure_ascii=False, default=date.isoformat).encode()


RENDERERS = {
    "pdf": pdf.render,
    "xlsx": spreadsheets.as_xlsx,
    "csv": spreadsheets.as_csv,
    "json": _as_json,
}


def format_of(path: Path) -> str:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in RENDERERS:
        raise InputError(
            tr("{path} does not name a report format. End the name in .pdf, .xlsx, .csv or .json.", path=path)
        )
    return kind


def check_target(path: Path) -> str:
    """Check that a report can be saved under this path, and return its format.

    Call it before the work, so that a mistyped path issues no report and wastes no fit.
    """
    kind = format_of(path)
    if path.is_dir() or not path.parent.is_dir():
        problem = tr("is a folder") if path.is_dir() else tr("is in a folder that does not exist")
        raise InputError(tr("{path} {problem}. Choose another name.", path=path, problem=problem))
    return kind


def render(report: Report, kind: str) -> bytes:
    return RENDERERS[kind](report)
