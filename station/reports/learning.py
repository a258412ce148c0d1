"""Forecasts and grade models, as report blocks."""

import io
from collections.abc import Sequence
from functools import partial

from calibration.suggestion import GradeCard
from station.engines.forecast import LEAST_LOTS
from station.records.learning import StoredForecast
from station.reports.drawing import LIMIT, MAIN, drawing
from station.reports.model import Block, Cell, Figure, Finding, Gallery, Paragraph, Table

Record = Sequence[tuple[StoredForecast, int]]


def forecast(stored: StoredForecast) -> Finding:
    title, count = "Forecast, not a result", len(stored.earlier_lots)
    if stored.forecast is None:
        text = f"It needs {LEAST_LOTS} earlier lots of the species with both tests finished, and there are {count}."
        return Finding(title, "Too little history for a forecast", text)
    (mean, low, high), chance = _percents(stored), stored.forecast["chance_of_minimum"]
    said = [f"From {count} earlier lots of the species. Only the germination test decides."]
    if chance is not None:
        minimum = stored.forecast["minimum_percent"]
        said.insert(0, f"The chance of reaching the minimum of {minimum}% is about {min(max(chance, 0.01), 0.99):.0%}.")
    return Finding(title, f"About {mean}% may germinate (95% interval {low} to {high}%)", " ".join(said))


def _percents(stored: StoredForecast) -> list[int]:
    assert stored.forecast is not None
    return [int(100 * stored.forecast["germination"][name] + 0.5) for name in ("mean", "low", "high")]


def track_record(record: Record) -> list[Block]:
    if not record:
        return [Paragraph("No forecast for this species has its outcome yet.")]
    rows: list[list[Cell]] = [
        [stored.code, stored.recorded_at[:10], *_percents(stored), result] for stored, result in record
    ]
    inside = sum(_percents(stored)[1] <= result <= _percents(stored)[2] for stored, result in record)
    return [
        Paragraph(f"{inside} of {len(record)} results fell inside their forecast's interval. About 95% should."),
        Gallery([Figure("Forecasts against results", partial(_plot, record))], 2, 55),
        Table("Past forecasts, %", ["Lot", "Made on", "Forecast", "95% from", "to", "Germination"], rows),
    ]


def _plot(record: Record) -> bytes:
    with drawing(output := io.BytesIO()) as axes:
        axes.axline((50, 50), slope=1, color="black", linewidth=0.5)
        for stored, result in record:
            mean, low, high = _percents(stored)
            colour = MAIN if low <= result <= high else LIMIT
            axes.plot([low, high], [result] * 2, color=colour, linewidth=0.7)
            axes.plot(mean, result, "o", color=colour, markersize=3)
        axes.set(xlabel="Forecast, %", ylabel="Germination, %")
    return output.getvalue()


def grade_model(card: GradeCard) -> Finding:
    said = [f"Learned from {card.seeds} seeds of {card.source}."]
    if card.confident_error is not None:
        said.append(
            f"It is confident of {card.confident_share:.0%} of seeds, and wrong on {card.confident_error:.1%} of those."
        )
    return Finding("Grade model", f"Right on {card.accuracy:.1%} of seeds in images held out", " ".join(said))
