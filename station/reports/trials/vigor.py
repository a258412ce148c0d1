"""An analysis of ratings, as report blocks."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from station.engines.vigor.analysis import Analysis
from station.engines.vigor.comparison import Comparison, Scenario, agreement
from station.engines.vigor.design import GENOTYPE, PLOT
from station.engines.vigor.options import Method
from station.reports import drawing
from station.reports.model import (
    Block,
    Cell,
    Facts,
    Figure,
    Finding,
    Gallery,
    Number,
    Paragraph,
    Section,
    Table,
    number,
    percent,
    significant,
)
from station.reports.trials import vigor_plots
from station.reports.trials.convergence import convergence
from station.reports.trials.vigor_json import category_shares, p_value, shapiro_wilk
from station.text import first_few
from station.trial import BIOMASS, RATING

_BEST, _MOST_PRINTED = 15, 500


def direction(analysis: Analysis) -> str:
    return "Higher is better." if analysis.higher_is_better else "Lower is better."


def findings(analysis: Analysis) -> list[Block]:
    fit, chosen, said = analysis.fit, analysis.selection, [direction(analysis)]
    repeatability, count = fit.repeatability, len(chosen.selected)
    if not fit.variances[GENOTYPE].mean:
        text = (
            "The genetic variance is zero: the genotypes differ no more than error explains. Their order means nothing."
        )
        return [Finding("Selection", "No genotype stands out", text, "caution")]
    right, before = chosen.chance_top[chosen.selected].sum(), analysis.expected[chosen.candidates].mean()
    said.append(f"About {right:.1f} of them truly belong to the best {count}.")
    said.append(
        f"Their expected mean is {analysis.expected[chosen.selected].mean():.2f}, against {before:.2f} for all."
    )
    said.append(f"Repeatability is {repeatability.mean:.2f} ({repeatability.low:.2f} to {repeatability.high:.2f}).")
    if chosen.chance_over_checks is not None:
        said.append(
            f"Likely to beat every check, at 90% or more: {(chosen.chance_over_checks[chosen.selected] >= 0.9).sum()}."
        )
    if analysis.data.size(PLOT) == analysis.data.size(GENOTYPE):
        said.append("Each genotype has one plot, so its effect includes that plot's luck.")
    headline = f"{count} of {len(chosen.candidates)} genotypes selected"
    found: list[Block] = [
        Finding("Selection", headline, " ".join(said), "caution" if repeatability.low < 0.2 else "neutral")
    ]
    if fit.chains:
        found.append(convergence(fit.max_rhat, fit.min_ess))
    elif not fit.converged:
        text = "A variance may have no limit, as when the ratings of a plot never differ. Try the Bayesian method."
        found.append(Finding("Fit", "The fit did not converge", text, "bad"))
    return found


def ranking(analysis: Analysis, title: str, ranks: int) -> Table:
    """With the checks, wherever they stand."""
    chosen, rows, rank = analysis.selection, list[list[Cell]](), 0
    over, count = chosen.chance_over_checks, len(chosen.selected)
    digits = significant(float(np.ptp(analysis.effects)) or 1).digits
    for index in chosen.order:
        rank += not (is_check := analysis.is_check[index])
        if is_check or rank <= ranks:
            rows.append(
                [
                    None if is_check else rank,
                    analysis.data.genotypes[index],
                    "check" if is_check else "selected" if rank <= count else "",
                    Number(analysis.effects[index], digits),
                    Number(analysis.fit.sds[index], digits),
                    Number(analysis.expected[index], 2),
                    None if is_check else percent(chosen.chance_top[index], 0),
                    *([] if over is None else [None if is_check else percent(over[index], 0)]),
                ]
            )
    columns = ["Rank", "Genotype", "Status", "Effect", "Error", "Expected", "In the top, %", "Beats the checks, %"]
    return Table(title, columns[: len(rows[0])], rows, direction(analysis))


def _gain(analysis: Analysis) -> Iterator[Block]:
    chosen = analysis.selection
    yield Facts(
        [
            ("Gain in effect", str(significant(chosen.gain(analysis.effects)))),
            ("Gain in the mean", str(significant(chosen.gain(analysis.expected)))),
        ]
    )
    if analysis.fit.thresholds:
        shares, scale = category_shares(analysis), analysis.trial.scale
        labels = [scale.label_of(value) if scale else f"{value:g}" for value in analysis.categories]
        yield Gallery(
            [Figure("Gain on the latent and the rating scale", partial(vigor_plots.gain, analysis, labels, shares))],
            1,
            55,
        )
        yield Table(
            "Expected ratings, %",
            ["Rating", "All", "Selected", "All, the paper's", "Selected, the paper's"],
            [[label, *(percent(own[index]) for own in shares.values())] for index, label in enumerate(labels)],
            "The paper's shares are those of an average genotype in an average plot, and so lie closer together.",
        )


def _model(analysis: Analysis) -> Iterator[Block]:
    fit, cox = analysis.fit, analysis.box_cox
    facts = [
        (
            "Method",
            {
                Method.LMM: "Linear mixed model",
                Method.BOXCOX: "Linear mixed model after Box-Cox",
                Method.GLMM: "Threshold model",
                Method.BAYES: "Bayesian threshold model",
            }[analysis.method],
        ),
        ("Trait", analysis.trait),
        ("Plot means" if analysis.on_means else "Observations", str(fit.equations.design.count)),
        ("Checks", first_few(np.array(analysis.data.genotypes)[analysis.is_check].tolist()) or "–"),
        ("Repeatability", f"{fit.repeatability.mean:.3f} by Cullis; the paper's ratio is {fit.latent_ratio:.3f}"),
        ("Prior", analysis.options.prior.value) if fit.loglik is None else ("Log-likelihood", f"{fit.loglik:.2f}"),
    ]
    if analysis.trait == RATING and analysis.trial.scale:
        facts.insert(2, ("Scale", str(analysis.trial.scale)))
    if cox:
        facts.append(("Box-Cox exponent", f"{cox.exponent:.2f}, of the values plus {cox.shift:g}"))
        facts += [] if cox.all_fixed is None else [("With all effects fixed", f"{cox.all_fixed:.2f}")]
    if cox and fit.residuals is not None and (test := shapiro_wilk(fit.residuals)):
        facts.append(("Shapiro-Wilk", f"W {test['w']:.3f}, p {test['p']:.2g}"))
    yield Facts(facts)
    rows: list[list[Cell]] = [
        [name, *map(significant, (own.mean, own.low, own.high))] for name, own in fit.variances.items()
    ]
    for cells, statistic in zip(rows, map(fit.tests.get, fit.variances), strict=True) if fit.tests else ():
        cells += [number(statistic, 1), None if statistic is None else Number(p_value(statistic), 4)]
    columns = ["Term", "Estimate", "95% from", "to", "Likelihood ratio", "p"]
    yield Table("Variances", columns[: len(rows[0])], rows)
    if fit.thresholds:
        rows = [
            [f"{at:g}", *(Number(v, 2) for v in (own.mean, own.low, own.high))]
            for at, own in zip(analysis.categories, fit.thresholds, strict=False)
        ]
        yield Table("Thresholds", ["Above the rating", *columns[1:4]], rows)
    if fit.residuals is not None:
        yield Gallery(
            [Figure("Residuals against normal quantiles", partial(vigor_plots.quantiles, fit.residuals))], 2, 55
        )
    if fit.chains:
        rows = [[name, number(own.rhat, 3), number(own.ess, 0)] for name, own in fit.diagnoses.items()]
        yield Table("Chains", ["Parameter", "R-hat", "Effective draws"], rows)
        yield Gallery(
            [
                Figure(
                    "Chains of the variances",
                    partial(drawing.traces, {name: fit.chains[name] for name in fit.variances}),
                )
            ],
            1,
            32 * len(fit.variances),
        )


def _graders(analysis: Analysis, comparison: Comparison | None) -> Iterator[Block]:
    rows: list[list[Cell]] = [
        [
            each.name,
            each.ratings,
            Number(each.mean, 2),
            number(each.effect, 2),
            number(each.agreement, 2),
            *([percent(comparison.without.get(each.name), 0)] if comparison else []),
        ]
        for each in analysis.graders
    ]
    columns = ["Grader", "Ratings", "Mean", "Effect", "Agreement", "Still selected without them, %"]
    note = "A grader with a negative effect rates lower. Agreement is Spearman's correlation with the others' mean."
    yield Table("Severity and agreement", columns[: len(rows[0])], rows, note)
    if sizes := analysis.panel_sizes:
        rows = [[each.graders, Number(each.repeatability, 3), percent(each.gain_ratio - 1)] for each in sizes]
        yield Table("One grader fewer, or one more", ["Graders to a plot", "Repeatability", "Change in gain, %"], rows)


def _matrix(scenario: Scenario) -> Table:
    names, own = list(scenario.analyses), list(scenario.analyses.values())
    rows: list[list[Cell]] = [[name] for name in names]
    for row, first in enumerate(own):
        for place, second in enumerate(own):
            both = agreement(first, second)
            rows[row].append(None if row == place else number(both.spearman if place > row else both.coincidence, 2))
    note = "Spearman's correlation above the diagonal, and the coincidence index below it."
    return Table(f"Graders: {len(scenario.graders)}", ["Method", *names], rows, note)


def _comparison(comparison: Comparison) -> Iterator[Block]:
    if scenarios := [scenario for scenario in comparison.scenarios if BIOMASS in scenario.analyses]:
        rows: list[list[Cell]] = []
        for scenario in scenarios:
            for name, own in scenario.analyses.items():
                if name != BIOMASS or scenario is scenarios[-1]:
                    both = agreement(own, scenario.analyses[BIOMASS])
                    count = None if name == BIOMASS else len(scenario.graders)
                    rows.append(
                        [
                            name,
                            count,
                            number(both.spearman, 2),
                            Number(both.coincidence, 2),
                            significant(both.response or 0),
                        ]
                    )
        yield Table(
            "Against biomass", ["Selected by", "Graders", "Spearman", "Coincidence index", "Response in biomass"], rows
        )
        yield Gallery(
            [
                Figure(
                    "Effects on biomass against effects on the rating", partial(vigor_plots.against_biomass, scenarios)
                )
            ],
            1,
            38 * len(scenarios),
        )
    yield from map(_matrix, comparison.scenarios)


def sections(analysis: Analysis, comparison: Comparison | None = None) -> list[Section]:
    count = len(analysis.selection.selected)
    method = (
        "Effects are predictions from a mixed model, and so are drawn towards the mean as far as the data are weak. "
        "Intervals are profile-likelihood ones, or for the Bayesian method the shortest. The chances allow for the "
        "uncertainty of the variances only in the Bayesian method. Checks are never selected."
    )
    return [
        Section("Result", [*findings(analysis), ranking(analysis, "The best genotypes", _BEST)]),
        Section("Expected gain", list(_gain(analysis))),
        *([Section("Graders", list(_graders(analysis, comparison)))] if analysis.graders else []),
        *([Section("Comparison", list(_comparison(comparison)))] if comparison else []),
        *(
            [Section("Selected", [ranking(analysis, "The selected genotypes", count)])]
            if _BEST < count <= _MOST_PRINTED
            else []
        ),
        Section("Model", [*_model(analysis), Paragraph(method)]),
        Section("All genotypes", [ranking(analysis, "All genotypes", len(analysis.effects))], on_paper=False),
    ]
