"""A biplot, free of how it is drawn, and the placing of its labels."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from station.core.language import tr
from station.core.reports.drawing import LIMIT, MAIN, drawing, users_font
from station.trials.analysis.stability import advice
from station.trials.analysis.stability.advice import GenotypeAdvice
from station.trials.analysis.stability.analysis import StabilityAnalysis

COLOURS = {
    GenotypeAdvice.STABLE: MAIN,
    GenotypeAdvice.SPECIFIC: "#2b5fa8",
    GenotypeAdvice.UNCERTAIN: "#7b868a",
    None: "#1c2b2d",
}
_CIRCLE = np.column_stack([np.cos(angles := np.linspace(0, 2 * np.pi, 49)), np.sin(angles)])
_MOST_REGIONS = 12
_MOST_LABELS = 90
_LONGEST_LABEL = 18


@dataclass(frozen=True)
class BiplotMark:
    name: str
    at: np.ndarray
    colour: str
    is_environment: bool
    region: np.ndarray | None = None
    """The outline of its 95% credible region."""
    is_outlined: bool = False

    @property
    def label(self) -> str:
        return self.name if len(self.name) <= _LONGEST_LABEL else f"{self.name[: _LONGEST_LABEL - 6]}…{self.name[-5:]}"


@dataclass(frozen=True)
class Biplot:
    marks: list[BiplotMark]
    titles: tuple[str, str]
    origin: tuple[float, float]
    is_square: bool


def _marks(analysis: StabilityAnalysis, places: np.ndarray, regions: Sequence[np.ndarray] = ()) -> list[BiplotMark]:
    """Only regions that leave the origin out are outlined, and of those the farthest."""
    yields = analysis.yields
    count = len(analysis.yields.genotypes)
    standings = analysis.advice.standings if analysis.advice else [None] * count
    far = [index for index in np.argsort(-np.hypot(*places[:count].T)) if standings[index] is GenotypeAdvice.SPECIFIC]
    return [
        BiplotMark(
            name,
            places[index],
            COLOURS[standings[index]] if index < count else LIMIT,
            index >= count,
            regions[index] if regions else None,
            bool(regions) and index in far[:_MOST_REGIONS],
        )
        for index, name in enumerate([*yields.genotypes, *yields.environments])
    ]


def _stretch(analysis: StabilityAnalysis) -> np.ndarray:
    """Spreads genotypes and environments alike, and keeps the products of their scores."""
    genotypes, environments = analysis.yields.shape
    return np.repeat(
        [(genotypes / environments) ** 0.25, (environments / genotypes) ** 0.25], [genotypes, environments]
    )


def _title(analysis: StabilityAnalysis, axis: int) -> str:
    shares = analysis.shares
    return tr("Axis {axis} ({shares:.0%})", axis=axis + 1, shares=shares[axis] if axis < len(shares) else 0)


def first(analysis: StabilityAnalysis) -> Biplot:
    """AMMI1: the first score against the mean yield."""
    axes = analysis.ammi.axes
    places = np.column_stack(
        [
            axes.mean + np.append(axes.genotype_effects, axes.environment_effects),
            analysis.scores[:, 0] * _stretch(analysis),
        ]
    )
    return Biplot(_marks(analysis, places), (tr("Mean yield"), _title(analysis, 0)), (axes.mean, 0), False)


def second(analysis: StabilityAnalysis) -> Biplot:
    places = np.pad(analysis.scores, [(0, 0), (0, 1)])[:, :2]
    regions = []
    if analysis.posterior:
        places, spreads = advice.plane(analysis.posterior)
        regions = list(places[:, np.newaxis] + _CIRCLE @ np.linalg.cholesky(advice.REGION * spreads).mT)
    stretch = _stretch(analysis)
    places = places * stretch[:, np.newaxis]
    regions = [own * by for own, by in zip(regions, stretch, strict=False)]
    return Biplot(_marks(analysis, places, regions), (_title(analysis, 0), _title(analysis, 1)), (0, 0), True)


def label_places(points: np.ndarray, sizes: np.ndarray, frame: np.ndarray) -> list[np.ndarray | None]:
    """The centre of each label, where it covers no point and no other label. All is in pixels from the frame's corner.

    The crowded middle chooses first, but is left out if there are very many. One with no room gets None.
    """
    centres = list(points)
    halves = [np.full(2, sizes[:, 1].min() / 4)] * len(points)
    placed = {}
    ways = _CIRCLE[:-1:4][[0, 6, 3, 9, 1, 5, 7, 11, 2, 4, 8, 10]]
    for index in np.argsort(np.hypot(*(points - np.median(points, axis=0)).T))[-_MOST_LABELS:]:
        half = sizes[index] / 2
        gaps = half[1] * np.array([0.7, 2, 3.6, 5.5, 8, 11]).reshape(-1, 1, 1)
        tried = (points[index] + gaps * ways + half * np.clip(1.5 * ways, -1, 1)).reshape(-1, 2)
        is_covered = (np.abs(tried[:, np.newaxis] - centres) < half + halves).all(axis=2).any(axis=1)
        if (free := np.flatnonzero(~is_covered & ((tried >= half) & (tried <= frame - half)).all(axis=1))).size:
            placed[index] = tried[free[0]]
            centres.append(placed[index])
            halves.append(half)
    return [placed.get(index) for index in range(len(points))]


def picture(plot: Biplot) -> bytes:
    with drawing(output := io.BytesIO(), (8.4, 5.6)) as axes:
        axes.axvline(plot.origin[0], color="black", linewidth=0.4)
        axes.axhline(0, color="black", linewidth=0.4)
        for mark in plot.marks:
            axes.plot(*mark.at, "^" if mark.is_environment else "o", color=mark.colour, markersize=3.5)
            if mark.is_environment and plot.is_square:
                axes.plot([0, mark.at[0]], [0, mark.at[1]], color=mark.colour, linewidth=0.4, alpha=0.6)
            if mark.is_outlined and mark.region is not None:
                axes.fill(*mark.region.T, facecolor=(mark.colour, 0.05), edgecolor=(mark.colour, 0.35), linewidth=0.5)
        axes.set(xlabel=plot.titles[0], ylabel=plot.titles[1])
        axes.set_aspect("equal" if plot.is_square else "auto", "datalim")
        style = {
            "size": 7.5,
            "family": users_font(),
            "parse_math": False,
            "ha": "center",
            "va": "center",
            "in_layout": False,
        }
        texts = [axes.text(*mark.at, mark.label, color=mark.colour, **style) for mark in plot.marks]
        axes.figure.draw_without_rendering()
        axes.autoscale(False)
        axes.set_aspect("auto")
        points = axes.transData.transform([mark.at for mark in plot.marks]) - axes.bbox.min
        places = label_places(points, np.array([text.get_window_extent().size + 3 for text in texts]), axes.bbox.size)
        for mark, text, place in zip(plot.marks, texts, places, strict=True):
            text.set_visible(place is not None)
            if place is not None:
                text.set_position(end := axes.transData.inverted().transform(place + axes.bbox.min))
                axes.plot(
                    *np.column_stack([mark.at, mark.at + 0.6 * (end - mark.at)]), color=mark.colour, linewidth=0.3
                )
    return output.getvalue()
