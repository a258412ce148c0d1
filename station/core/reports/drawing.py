"""What all plots share."""

import io
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from station.core.language import decimal_mark, fill_in, tr
from station.core.reports.pdf import font_folders

MAIN, OTHER, LIMIT = "#1f7a68", "#c9d2d6", "#b3261e"
_SYMBOLS = {"sound_share": "λ"}

# Matplotlib shares its fonts between figures, and the window draws on several threads.
_lock = threading.Lock()


@contextmanager
def drawing(
    output: io.BytesIO, size: tuple[float, float] = (4.2, 2.6), grid: tuple[int, int] = (1, 1)
) -> Iterator[Any]:
    from matplotlib.figure import Figure
    from matplotlib.ticker import ScalarFormatter

    with _lock:
        figure = Figure(size, dpi=200, layout="constrained")
        axes = figure.subplots(*grid)
        for one in np.ravel(axes):
            one.spines[["top", "right"]].set_visible(False)
            one.tick_params(labelsize=9)
            one.xaxis.label.set_size(9)
            one.yaxis.label.set_size(9)
        yield axes
        if decimal_mark() != ".":
            for axis in (axis for one in figure.axes for axis in (one.xaxis, one.yaxis)):
                if type(axis.get_major_formatter()) is ScalarFormatter:
                    axis.set_major_formatter(lambda value, _: fill_in("{value:.10g}", value=round(value, 12) + 0))
        figure.savefig(output, format="png")


@cache
def users_font() -> list[str]:
    """The families for text that a user wrote. Draw that with ``parse_math=False``."""
    from matplotlib.font_manager import fontManager

    fontManager.addfont(font_folders()[1] / "ipaexg.ttf")
    return ["DejaVu Sans", "IPAexGothic"]


def traces(chains: Mapping[str, np.ndarray]) -> bytes:
    """For each parameter, the trace and the density of each chain."""
    with drawing(output := io.BytesIO(), (8.4, 1.6 * len(chains)), (len(chains), 2)) as rows:
        for (trace, density), (name, draws) in zip(np.reshape(rows, (-1, 2)), chains.items(), strict=True):
            trace.plot(draws.T, linewidth=0.3, alpha=0.7)
            trace.set(xlabel=tr("Draw"), ylabel=_SYMBOLS.get(name, name))
            for chain in draws:
                density.hist(chain, np.histogram_bin_edges(draws, 50), density=True, histtype="step")
            density.set(xlabel=_SYMBOLS.get(name, name), ylabel=tr("Density"))
    return output.getvalue()
