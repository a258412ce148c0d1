"""Training yams as they were measured: their profiles, what is out of line, and what was corrected."""

import io
from collections.abc import Sequence
from functools import partial
from typing import Any

from calibration.yam.geometry import Yam
from calibration.yam.screening import Suspect
from station.core.language import figure, shown_text, tr
from station.core.reports.drawing import LIMIT, MAIN, drawing
from station.core.reports.model import Block, Cell, Figure, Gallery, Table, number
from station.yam.records.line import TrainingCorrection

_MOST_PROFILES = 12
_WIDEST_BAR = 40


def suspect_documents(suspects: Sequence[Suspect]) -> list[dict[str, Any]]:
    return [
        {"yam": each.yam, "part": each.part.value, "position_mm": each.position_mm, "reason": shown_text(each.reason)}
        for each in suspects
    ]


def suspect_blocks(yams: Sequence[Yam], suspects: Sequence[Suspect], *, kept: bool = False) -> list[Block]:
    if not suspects:
        return []
    if kept:
        note = tr("They were kept, as asked.")
    else:
        note = tr("A fit leaves these out: a diameter or a weight alone, and otherwise the whole yam.")
    rows: list[list[Cell]] = [[each.yam, shown_text(each.reason)] for each in suspects]
    shown = list(dict.fromkeys(each.index for each in suspects))[:_MOST_PROFILES]
    figures = [
        Figure(yams[index].name, partial(_profile, yams[index], doubted_positions(suspects, index))) for index in shown
    ]
    return [Table(tr("Likely slips"), [tr("Yam"), tr("Why")], rows, note), Gallery(figures, 2, 45)]


def doubted_positions(suspects: Sequence[Suspect], index: int) -> list[float]:
    """The positions of the suspect diameters of the yam at this place in its set."""
    return [each.position_mm for each in suspects if each.index == index and each.position_mm is not None]


def overview(name: str, yams: Sequence[Yam]) -> Table:
    columns = [tr("Yam"), tr("Length, mm"), tr("Weight, g"), tr("Diameters")]
    rows: list[list[Cell]] = [
        [yam.name, number(yam.length_mm, 0), number(yam.weight_g, 0), len(yam.diameters_mm)] for yam in yams
    ]
    return Table(name, columns, rows)


def readings(yam: Yam) -> Table:
    """A yam's readings, each with a bar, so that the profile shows in a terminal too."""
    widest_mm = max(*yam.diameters_mm, 1)
    rows: list[list[Cell]] = [
        [number(position, 1), number(diameter, 1), "#" * round(_WIDEST_BAR * diameter / widest_mm)]
        for position, diameter in zip(yam.positions_mm, yam.diameters_mm, strict=True)
    ]
    return Table(yam.name, [tr("From the thin end, mm"), tr("Diameter, mm"), tr("Profile")], rows)


def history(corrections: Sequence[TrainingCorrection]) -> list[Block]:
    rows: list[list[Cell]] = [
        [each.recorded_at[:10], each.recorded_by, each.before.name, describe(each), each.reason] for each in corrections
    ]
    columns = [tr("Date"), tr("By"), tr("Yam"), tr("Change"), tr("Reason")]
    return [Table(tr("Corrections"), columns, rows)] if rows else []


def describe(correction: TrainingCorrection) -> str:
    """Each value that a correction changed, from what and to what."""
    if correction.after is None:
        return tr("withdrawn")
    before = _values(correction.before)
    after = _values(correction.after)
    changed = [name for name in before | after if before.get(name) != after.get(name)]
    return "; ".join(f"{name}: {before.get(name, '–')} → {after.get(name, '–')}" for name in changed)


def _values(yam: Yam) -> dict[str, str]:
    values = {tr("Length, mm"): yam.length_mm, tr("Weight, g"): yam.weight_g}
    for position, diameter in zip(yam.positions_mm, yam.diameters_mm, strict=True):
        values[tr("Diameter at {mm:g} mm", mm=position)] = diameter
    return {name: figure(value) for name, value in values.items() if value is not None}


def _profile(yam: Yam, doubted_mm: Sequence[float]) -> bytes:
    output = io.BytesIO()
    with drawing(output, (4, 2)) as axes:
        axes.plot(yam.positions_mm, yam.diameters_mm, ".-", color=MAIN)
        doubted = [yam.diameters_mm[yam.positions_mm.index(position)] for position in doubted_mm]
        axes.plot(doubted_mm, doubted, "o", color=LIMIT, fillstyle="none", markersize=10)
        axes.set(xlabel=tr("From the thin end, mm"), ylabel=tr("Diameter, mm"), xlim=(0, yam.length_mm), ylim=(0, None))
    return output.getvalue()
