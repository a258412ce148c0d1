"""The plot of the X-ray result, as PNG."""

import io

from station.core.language import tr
from station.core.reports.drawing import MAIN, OTHER, drawing
from station.xray.analysis.viability import Viability


def votes(viability: Viability) -> bytes:
    """The seeds that the whole panel graded, by their unsound votes."""
    panel = viability.by_votes[0].graded_by
    classes = [row for row in viability.by_votes if row.graded_by == panel]
    places = [row.votes for row in classes]
    output = io.BytesIO()
    with drawing(output) as axes:
        bars = axes.bar(places, [row.seeds for row in classes], color=OTHER, label=tr("All seeds"))
        if panel <= 12:
            axes.bar_label(bars, fontsize=9)
            axes.set_xticks(places)
        if viability.p1:
            expected = [row.expected.mean if row.expected else 0 for row in classes]
            axes.bar(places, expected, color=MAIN, label=tr("Expected to be sound"))
            axes.legend(frameon=False, fontsize=8, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
        axes.margins(y=0.12)
        axes.set(xlabel=tr("Unsound votes, of {panel}", panel=panel), ylabel=tr("Seeds"))
    return output.getvalue()
