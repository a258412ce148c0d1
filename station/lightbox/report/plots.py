"""The plots of cultivar models, as PNG."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np

from calibration.cultivar.chemometrics import BINS, CHANNELS
from station.core.language import tr
from station.core.reports.drawing import OTHER, drawing, users_font

_COLOURS = 10
_MARKERS = "os^Dv"
_MOST_IN_LEGEND = 16
_LONGEST_NAME = 20


def _class_style(label: int) -> dict[str, Any]:
    """A cultivar's colour and marker. Each time the colours come round again, the markers shift by one."""
    rounds, colour = divmod(label, _COLOURS)
    return {"color": f"C{colour}", "marker": _MARKERS[(label + rounds) % len(_MARKERS)]}


def _signed_root(values: np.ndarray) -> np.ndarray:
    return np.sqrt(np.abs(values)) * np.sign(values)


def scores(points: np.ndarray, labels: np.ndarray, names: Sequence[str], titles: Sequence[str]) -> bytes:
    """Two scores against each other, or a single one against the seed's number."""
    if points.shape[1] == 1:
        points = np.column_stack([np.arange(1, len(points) + 1), points])
        titles = [tr("Seed"), titles[0]]
    output = io.BytesIO()
    with drawing(output, (4.6, 3.0)) as axes:
        marks = [
            axes.scatter(*points[labels == label].T, s=9, alpha=0.7, linewidths=0, **_class_style(label))
            for label in range(len(names))
        ]
        font = {"family": users_font(), "size": 8}
        legend = axes.figure.legend(
            marks[:_MOST_IN_LEGEND],
            [name[:_LONGEST_NAME] for name in names[:_MOST_IN_LEGEND]],
            loc="outside right upper",
            frameon=False,
            prop=font,
            handletextpad=0.1,
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
        axes.set(xlabel=titles[0], ylabel=titles[1])
        axes.locator_params(nbins=5)
    return output.getvalue()


def histograms(counts: np.ndarray, labels: np.ndarray, marked: Sequence[int]) -> bytes:
    """Each cultivar's mean histograms on a square-root scale, in the colours of ``scores``, with some bins marked."""
    output = io.BytesIO()
    with drawing(output, (9, 2.2)) as axes:
        for label in range(labels.max() + 1):
            axes.plot(counts[labels == label].mean(axis=0), linewidth=0.7, color=_class_style(label)["color"])
        axes.plot(marked, counts.mean(axis=0)[marked], "o", color="black", markerfacecolor="none")
        axes.set_xticks((np.arange(len(CHANNELS)) + 0.5) * BINS, CHANNELS)
        axes.set_xticks(np.arange(len(CHANNELS) + 1) * BINS, minor=True)
        axes.tick_params(axis="x", length=0)
        axes.grid(axis="x", which="minor", color=OTHER)
        axes.set(ylabel=tr("Pixels"), xlim=(0, counts.shape[1]))
        axes.set_yscale("function", functions=(_signed_root, np.square))
        axes.set_ylim(bottom=0)
    return output.getvalue()


def distribution(sizes: np.ndarray) -> bytes:
    """A histogram of one size of the seeds."""
    output = io.BytesIO()
    with drawing(output, (4.2, 2.3)) as axes:
        axes.hist(sizes, bins=min(max(round(np.sqrt(len(sizes))), 5), 30), rwidth=0.92)
        axes.set(ylabel=tr("Seeds"))
        axes.locator_params(nbins=5)
        axes.locator_params(axis="y", integer=True)
    return output.getvalue()
