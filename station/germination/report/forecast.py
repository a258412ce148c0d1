"""Forecasts of germination, as report blocks."""

import io
from collections.abc import Sequence
from functools import partial

from station.core.language import tr
from station.core.reports.drawing import LIMIT, MAIN, drawing
from station.core.reports.model import Block, Cell, Conclusion, Figure, Gallery, Paragraph, Table
from station.germination.analysis.forecast import LEAST_LOTS
from station.germination.records.forecasts import StoredForecast

Record = Sequence[tuple[StoredForecast, int]]


def forecast(stored: StoredForecast) -> Conclusion:
    title = tr("Forecast, not a result")
    count = len(stored.earlier_lots)
    if stored.forecast is None:
        text = tr(
            "It needs {least_lots} earlier lots of the species with both tests finished, and there are {count}.",
            least_lots=LEAST_LOTS,
            count=count,
        )
        return Conclusion(title, tr("Too little history for a forecast"), text)
    (mean, low, high) = _percents(stored)
    chance = stored.forecast["chance_of_minimum"]
    said = [tr("From {count} earlier lots of the species. Only the germination test decides.", count=count)]
    if chance is not None:
        minimum = stored.forecast["minimum_percent"]
        said.insert(
            0,
            tr(
                "The chance of reaching the minimum of {minimum}% is about {chance:.0%}.",
                minimum=minimum,
                chance=min(max(chance, 0.01), 0.99),
            ),
        )
    return Conclusion(
        title,
        tr("About {mean}% may germinate (95% interval {low} to {high}%)", mean=mean, low=low, high=high),
        " ".join(said),
    )


def _percents(stored: StoredForecast) -> list[int]:
    assert stored.forecast is not None
    return [int(100 * stored.forecast["germination"][name] + 0.5) for name in ("mean", "low", "high")]


def track_record(record: Record) -> list[Block]:
    if not record:
        return [Paragraph(tr("No forecast for this species has its outcome yet."))]
    rows: list[list[Cell]] = [
        [stored.code, stored.recorded_at[:10], *_percents(stored), result] for stored, result in record
    ]
    inside = sum(_percents(stored)[1] <= result <= _percents(stored)[2] for stored, result in record)
    return [
        Paragraph(
            tr(
                "{inside} of {count} results fell inside their forecast's interval. About 95% should.",
                inside=inside,
                count=len(record),
            )
        ),
        Gallery([Figure(tr("Forecasts against results"), partial(_plot, record))], 2, 55),
        Table(
            tr("Past forecasts, %"),
            [tr("Lot"), tr("Made on"), tr("Forecast"), tr("95% from"), tr("to"), tr("Germination")],
            rows,
        ),
    ]


def _plot(record: Record) -> bytes:
    with drawing(output := io.BytesIO()) as axes:
        axes.axline((50, 50), slope=1, color="black", linewidth=0.5)
        for stored, result in record:
            mean, low, high = _percents(stored)
            colour = MAIN if low <= result <= high else LIMIT
            axes.plot([low, high], [result] * 2, color=colour, linewidth=0.7)
            axes.plot(mean, result, "o", color=colour, markersize=3)
        axes.set(xlabel=tr("Forecast, %"), ylabel=tr("Germination, %"), xlim=(0, 100), ylim=(0, 100))
    return output.getvalue()
