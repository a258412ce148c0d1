"""The evaluators' agreement across lots, as report blocks."""

import io
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from station.core.language import tr
from station.core.reports.drawing import drawing, users_font
from station.core.reports.model import Block, Cell, Figure, Gallery, Paragraph, Table, number, percent
from station.xray.results import Agreement

_RECENT_LOTS = 5
_MOST_LINES = 10


def blocks(record: Sequence[Agreement]) -> list[Block]:
    if not record:
        return [Paragraph(tr("No closed lot has been graded by more than one evaluator yet."))]
    figure = Figure(tr("Agreement with the others, lot by lot"), partial(_plot, record))
    return [summary(record), Gallery([figure], columns=1, height_mm=60), by_lot(record[::-1])]


def summary(record: Sequence[Agreement]) -> Table:
    rows: list[list[Cell]] = [
        [name, len(own), sum(entry.seeds for entry in own), percent(_mean(own)), percent(_mean(own[-_RECENT_LOTS:]))]
        for name, own in sorted(_by_evaluator(record).items())
    ]
    columns = [tr("Evaluator"), tr("Lots"), tr("Seeds"), tr("Agreement, %"), tr("In the last five lots, %")]
    note = tr("On sound against unsound, with the majority of the other evaluators.")
    if any(entry.simulated for entry in record):
        note += " " + tr("Simulated lots are among them.")
    return Table(tr("Evaluators"), columns, rows, note)


def by_lot(record: Sequence[Agreement]) -> Table:
    rows: list[list[Cell]] = [
        [entry.graded_on, entry.lot, entry.evaluator, entry.seeds, percent(entry.agreement), number(entry.kappa, 2)]
        for entry in record
    ]
    columns = [tr("Day"), tr("Lot"), tr("Evaluator"), tr("Seeds"), tr("Agreement, %"), tr("Kappa")]
    return Table(tr("Lot by lot"), columns, rows, tr("Cohen's kappa is 1 for full agreement, and 0 for chance."))


def _by_evaluator(record: Sequence[Agreement]) -> dict[str, list[Agreement]]:
    grouped = defaultdict(list)
    for entry in record:
        grouped[entry.evaluator].append(entry)
    return grouped


def _mean(entries: Sequence[Agreement]) -> float:
    return float(np.average([entry.agreement for entry in entries], weights=[entry.seeds for entry in entries]))


def _plot(record: Sequence[Agreement]) -> bytes:
    """A line for each of the evaluators with the most lots."""
    from matplotlib.dates import AutoDateLocator, DateFormatter

    busiest = sorted(_by_evaluator(record).items(), key=lambda item: -len(item[1]))[:_MOST_LINES]
    with drawing(output := io.BytesIO(), (8, 2.6)) as axes:
        lines = []
        for _, own in busiest:
            days = np.array([entry.graded_on for entry in own], "datetime64[D]")
            lines += axes.plot(days, [100 * entry.agreement for entry in own], "o-", markersize=3, linewidth=1)
        axes.xaxis.set_major_locator(AutoDateLocator(minticks=2, maxticks=7))
        axes.xaxis.set_major_formatter(DateFormatter("%Y-%m-%d"))
        axes.set(ylabel=tr("Agreement, %"))
        names = [name[:20] for name, _ in busiest]
        font = {"family": users_font(), "size": 8}
        legend = axes.figure.legend(lines, names, loc="outside right upper", frameon=False, prop=font)
        for text in legend.get_texts():
            text.set_parse_math(False)
    return output.getvalue()
