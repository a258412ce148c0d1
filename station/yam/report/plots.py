"""The yam line's plots, as PNG."""

import io

import numpy as np

from calibration.yam.geometry import GRID
from calibration.yam.model import ShapeMethod, ShapeModel
from station.core.language import tr
from station.core.reports.drawing import LIMIT, MAIN, OTHER, drawing
from station.yam.analysis.drift import DriftChart

_LEGEND_ABOVE = {"frameon": False, "fontsize": 8, "ncols": 4, "loc": "lower center", "bbox_to_anchor": (0.5, 1)}


def error_surface(model: ShapeModel, criterion: str) -> bytes:
    """The error at each candidate key position, or each pair of them, with the chosen one marked."""
    keys = model.card.key_positions_mm
    errors = np.ma.masked_equal(model.errors, 0)
    output = io.BytesIO()
    with drawing(output) as axes:
        if errors.ndim == 1:
            axes.plot(model.candidates, errors, color=MAIN)
            axes.axvline(keys[0], color=LIMIT, linewidth=1)
            axes.set(xlabel=tr("Key position, mm"), ylabel=criterion)
        else:
            surface = axes.pcolormesh(model.candidates, model.candidates, errors.T)
            axes.figure.colorbar(surface).set_label(criterion, size=8)
            axes.plot(*keys, "x", color="white")
            axes.set(xlabel=tr("First position, mm"), ylabel=tr("Second position, mm"))
    return output.getvalue()


def coefficients(model: ShapeModel) -> bytes:
    """The model's intercept and slopes along the yam."""
    is_process = model.card.method == ShapeMethod.PROCESS
    slopes = model.coefficients[1:]
    names = [tr("First diameter"), tr("Second diameter")]
    if is_process:
        slopes = slopes / np.abs(slopes).max(axis=1, keepdims=True)
        names = [tr("Length"), tr("Girth from weight")]
    output = io.BytesIO()
    with drawing(output) as axes:
        for slope, name in zip(slopes, names, strict=False):
            axes.plot(GRID, slope, label=name)
        axes.set(xlabel=tr("Share of the length"), ylabel=tr("Slope, of its largest") if is_process else tr("Slope"))
        intercept = axes.twinx()
        intercept.plot(GRID, model.coefficients[0], ":", color="grey")
        intercept.set_ylabel(tr("Intercept, mm (dotted)"), size=9)
        intercept.tick_params(labelsize=9)
        axes.legend(**_LEGEND_ABOVE)
    return output.getvalue()


def examples(model: ShapeModel) -> bytes:
    """A few training yams: their readings, their smoothed shapes, and their cross-validated predictions."""
    output = io.BytesIO()
    with drawing(output, (8.4, 3.2), (2, 3)) as grid:
        for axes, (positions, readings, smoothed, predicted) in zip(grid.ravel(), model.examples, strict=True):
            axes.plot(positions, smoothed, color=OTHER, linewidth=3, label=tr("Smoothed"))
            axes.plot(positions, predicted, color=MAIN, label=tr("Predicted"))
            was_read = readings > 0
            axes.plot(positions[was_read], readings[was_read], ".", color="black", markersize=3, label=tr("Readings"))
        grid[0, 1].legend(**_LEGEND_ABOVE)
        grid[1, 1].set(xlabel=tr("From the thin end, mm"))
        grid[1, 0].set(ylabel=tr("Diameter, mm"))
    return output.getvalue()


def control_chart(chart: DriftChart) -> bytes:
    numbers = np.arange(1, len(chart.errors) + 1)
    errors_percent = 100 * np.array(chart.errors)
    trend_percent = 100 * np.array(chart.trend)
    limit = 100 * chart.limit
    trend_limit = 100 * chart.trend_limit
    output = io.BytesIO()
    with drawing(output, (7, 2.3)) as axes:
        axes.plot(numbers, errors_percent, "o", color="grey", markersize=4, label=tr("Each yam"))
        axes.plot(numbers, trend_percent, ".-", color=LIMIT if chart.drifted else MAIN, label=tr("Trend"))
        axes.axhspan(-trend_limit, trend_limit, color=MAIN, alpha=0.1, label=tr("Trend's limits"))
        axes.hlines([-limit, limit], 0.5, len(numbers) + 0.5, LIMIT, "--", linewidth=1, label=tr("A yam's limits"))
        axes.set(xlabel=tr("Yams spot-weighed"), ylabel=tr("Over predicted, %"))
        axes.locator_params("x", integer=True)
        axes.legend(**_LEGEND_ABOVE)
    return output.getvalue()
