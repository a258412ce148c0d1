"""The plots of an analysis of ratings."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import special

from station.core.language import tr
from station.core.reports.drawing import MAIN, drawing, users_font
from station.trials.analysis.vigor.analysis import VigorAnalysis
from station.trials.analysis.vigor.comparison import Scenario, paired
from station.trials.analysis.vigor.options import VigorMethod
from station.trials.trial import BIOMASS

_ALL = "#8a989c"


def gain(analysis: VigorAnalysis, labels: Sequence[str], shares: Mapping[str, Sequence[float]]) -> bytes:
    """The density of true effects among all and among the selected, and how each would be rated."""
    fit = analysis.fit
    chosen = analysis.selection
    places = np.arange(len(labels))
    edges = [threshold.mean for threshold in fit.thresholds]
    sds = np.maximum(fit.sds, 0.02)
    reach = max(float((np.abs(analysis.effects) + 2.5 * sds).max()), *map(abs, edges)) + 0.3
    grid = np.linspace(-reach, reach, 200)[:, np.newaxis]
    output = io.BytesIO()
    with drawing(output, (8.4, 2.6), (1, 2)) as (latent, rated):
        for key, name, genotypes, colour, shift in (
            ("all", tr("All"), chosen.candidates, _ALL, -0.2),
            ("selected", tr("Selected"), chosen.selected, MAIN, 0.2),
        ):
            # The mean of the genotypes' normal densities, up to a constant.
            z = (grid - analysis.effects[genotypes]) / sds[genotypes]
            density = (np.exp(-(z**2) / 2) / sds[genotypes]).mean(axis=1)
            latent.fill_between(grid[:, 0], density, color=colour, alpha=0.55, linewidth=0)
            rated.bar(places + shift, 100 * np.array(shares[key]), 0.4, color=colour, label=name)
        for edge in edges:
            latent.axvline(edge, color="black", linewidth=0.5, linestyle=":")
        latent.set(xlabel=tr("True effect, with the thresholds"), yticks=[], ylim=(0, None))
        step = 1 + len(labels) // 12
        rated.set_xticks(places[::step], [text[:10] for text in labels[::step]], family=users_font(), parse_math=False)
        rated.set(xlabel=tr("Rating"), ylabel=tr("% of ratings"))
        rated.legend(frameon=False, fontsize=8, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
    return output.getvalue()


def quantiles(residuals: np.ndarray) -> bytes:
    """The normal Q-Q plot of the residuals."""
    normal = special.ndtri((np.arange(len(residuals)) + 0.5) / len(residuals))
    output = io.BytesIO()
    with drawing(output) as axes:
        axes.plot(normal, residuals.mean() + residuals.std() * normal, color=_ALL, linewidth=1)
        axes.plot(normal, np.sort(residuals), ".", color=MAIN, markersize=3)
        axes.set(xlabel=tr("Normal quantile"), ylabel=tr("Residual"))
    return output.getvalue()


def against_biomass(scenarios: Sequence[Scenario]) -> bytes:
    """Effects on biomass against those on the rating, for each panel and method, with the selected in colour."""
    output = io.BytesIO()
    with drawing(output, (8.4, 1.8 * len(scenarios)), (len(scenarios), len(VigorMethod))) as grid:
        for scenario, row in zip(scenarios, np.reshape(grid, (len(scenarios), -1)), strict=True):
            row[0].set(ylabel=tr("Graders: {count}", count=len(scenario.graders)))
            for method, axes in zip(VigorMethod, row, strict=True):
                axes.set(xlabel=method.value)
                if rated := scenario.analyses.get(method):
                    biomass = scenario.analyses[BIOMASS]
                    in_rated, in_biomass = paired(rated, biomass)
                    colours = np.where(np.isin(in_rated, rated.selection.selected), MAIN, _ALL)
                    axes.scatter(rated.effects[in_rated], biomass.effects[in_biomass], s=4, c=colours, linewidths=0)
    return output.getvalue()
