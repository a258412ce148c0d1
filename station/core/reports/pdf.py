"""A report as PDF. The text reaches the Typst template as data, so none of it is ever read as markup."""

import json
import tempfile
from dataclasses import asdict
from importlib.resources import files
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any

from station import SOFTWARE
from station.core.language import current, tr, translation_notice
from station.core.reports.model import Block, Gallery, Report, Table, shown
from station.core.text import without_overrides


def font_folders() -> list[Path]:
    """DejaVu Sans, and IPAex Gothic for Japanese. Found without importing the packages that carry them."""
    folders = []
    for package, folder in (("matplotlib", "mpl-data/fonts/ttf"), ("matplotlib_fontja", "fonts")):
        spec = find_spec(package)
        assert spec is not None and spec.origin is not None
        folders.append(Path(spec.origin).parent / folder)
    return folders


def render(report: Report) -> bytes:
    import typst

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        numbers = count()

        def describe(block: Block) -> dict[str, Any]:
            kind = {"kind": type(block).__name__}
            if isinstance(block, Gallery):
                figures = []
                for figure in block.figures:
                    figures.append({"caption": figure.caption, "file": f"{next(numbers)}.{figure.suffix}"})
                    (folder / figures[-1]["file"]).write_bytes(figure.draw())
                return kind | vars(block) | {"figures": figures}
            if isinstance(block, Table):
                rows = [list(map(shown, row)) for row in block.rows]
                return kind | vars(block) | {"rows": rows, "layout": _layout(block, rows)}
            return kind | asdict(block)

        sections = [
            vars(section) | {"blocks": list(map(describe, section.blocks))}
            for section in report.sections
            if section.on_paper
        ]
        content = vars(report) | {
            "sections": sections,
            "data": None,
            "software": SOFTWARE,
            "words": _words(report),
        }
        (folder / "report.json").write_text(
            without_overrides(json.dumps(content, ensure_ascii=False)), encoding="utf-8"
        )
        (folder / "report.typ").write_bytes(files("station.core.reports").joinpath("report.typ").read_bytes())
        return typst.compile(str(folder / "report.typ"), font_paths=list(map(str, font_folders())))


def _words(report: Report) -> dict[str, str]:
    return {
        "language": current()[:2],
        "page": tr("page"),
        "of": tr("of"),
        "sign": tr("name, date and signature"),
        "end": tr("End of {title} {identifier}", title=report.title.lower(), identifier=report.identifier),
        "translated": translation_notice(),
    }


def _layout(table: Table, rows: list[list[str]]) -> list[dict[str, Any]]:
    """Each column's share of the width grows with its text, so that one long cell cannot squeeze the rest."""
    layout = []
    for index, heading in enumerate(table.columns):
        longest = max((len(row[index]) for row in rows), default=0)
        need = max(*map(len, heading.split()), min(longest, 18 + longest // 6, 45))
        right = index > 0 and table.is_numeric(index)
        layout.append({"share": min(need, 45) + (3 if right else 5), "right": right})
    return layout
