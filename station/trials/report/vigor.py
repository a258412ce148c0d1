"""An analysis of ratings, as report blocks."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from station.core.language import figure, fill_in, tr
from station.core.reports import drawing
from station.core.reports.model import (
    Block,
    Cell,
    Conclusion,
    Facts,
    Figure,
    Gallery,
    Number,
    Paragraph,
    Section,
    Table,
    number,
    percent,
    significant,
)
from station.core.reports.vocabulary import term
from station.core.text import first_few
from station.trials.analysis.vigor.analysis import VigorAnalysis
from station.trials.analysis.vigor.comparison import Comparison, Scenario, agreement
from station.trials.analysis.vigor.design import GENOTYPE, PLOT
from station.trials.analysis.vigor.options import VigorMethod
from station.trials.report import vigor_plots
from station.trials.report.convergence import convergence
from station.trials.report.vigor_json import category_shares, p_value, shapiro_wilk
from station.trials.trial import BIOMASS, RATING

_BEST = 15
_MOST_PRINTED = 500


def direction(analysis: VigorAnalysis) -> str:
    return tr("Higher is better.") if analysis.higher_is_better else tr("Lower is better.")


def findings(analysis: VigorAnalysis) -> list[Block]:
    fit = analysis.fit
    chosen = analysis.selection
    said = [direction(analysis)]
    repeatability = fit.repeatability
    count = len(chosen.selected)
    if not fit.variances[GENOTYPE].mean:
        text = tr(
            "The genetic variance is zero: the genotypes differ no more than error explains. Their order means nothing."
        )
        return [Conclusion(tr("Selection"), tr("No genotype stands out"), text, "caution")]
    right = chosen.chance_top[chosen.selected].sum()
    before = analysis.expected[chosen.candidates].mean()
    said.append(tr("About {right:.1f} of them truly belong to the best {count}.", right=right, count=count))
    said.append(
        tr(
            "Their expected mean is {mean:.2f}, against {before:.2f} for all.",
            mean=analysis.expected[chosen.selected].mean(),
            before=before,
        )
    )
    said.append(
        tr(
            "Repeatability is {mean:.2f} ({low:.2f} to {high:.2f}).",
            mean=repeatability.mean,
            low=repeatability.low,
            high=repeatability.high,
        )
    )
    if chosen.chance_over_checks is not None:
        said.append(
            tr(
                "Likely to beat every check, at 90% or more: {total}.",
                total=(chosen.chance_over_checks[chosen.selected] >= 0.9).sum(),
            )
        )
    if analysis.data.size(PLOT) == analysis.data.size(GENOTYPE):
        said.append(tr("Each genotype has one plot, so its effect includes that plot's luck."))
    headline = tr("{count} of {count2} genotypes selected", count=count, count2=len(chosen.candidates))
    found: list[Block] = [
        Conclusion(tr("Selection"), headline, " ".join(said), "caution" if repeatability.low < 0.2 else "neutral")
    ]
    if fit.chains:
        found.append(convergence(fit.max_rhat, fit.min_ess))
    elif not fit.converged:
        text = tr("A variance may have no limit, as when the ratings of a plot never differ. Try the Bayesian method.")
        found.append(Conclusion(tr("Fit"), tr("The fit did not converge"), text, "bad"))
    return found


def ranking(analysis: VigorAnalysis, title: str, ranks: int) -> Table:
    """With the checks, wherever they stand."""
    chosen = analysis.selection
    rows = list[list[Cell]]()
    rank = 0
    over = chosen.chance_over_checks
    count = len(chosen.selected)
    digits = significant(float(np.ptp(analysis.effects)) or 1).digits
    for index in chosen.order:
        rank += not (is_check := analysis.is_check[index])
        if is_check or rank <= ranks:
            rows.append(
                [
                    None if is_check else rank,
                    analysis.data.genotypes[index],
                    tr("check") if is_check else tr("selected") if rank <= count else "",
                    Number(analysis.effects[index], digits),
                    Number(analysis.fit.sds[index], digits),
                    Number(analysis.expected[index], 2),
                    None if is_check else percent(chosen.chance_top[index], 0),
                    *([] if over is None else [None if is_check else percent(over[index], 0)]),
                ]
            )
    columns = [
        tr("Rank"),
        tr("Genotype"),
        tr("Status"),
        tr("Effect"),
        tr("Error"),
        tr("Expected"),
        tr("In the top, %"),
        tr("Beats the checks, %"),
    ]
    return Table(title, columns[: len(rows[0])], rows, direction(analysis))


def _gain(analysis: VigorAnalysis) -> Iterator[Block]:
    chosen = analysis.selection
    yield Facts(
        [
            (tr("Gain in effect"), str(significant(chosen.gain(analysis.effects)))),
            (tr("Gain in the mean"), str(significant(chosen.gain(analysis.expected)))),
        ]
    )
    if analysis.fit.thresholds:
        shares = category_shares(analysis)
        scale = analysis.trial.scale
        labels = [scale.label_of(value) if scale else figure(value) for value in analysis.categories]
        yield Gallery(
            [
                Figure(
                    tr("Gain on the latent and the rating scale"), partial(vigor_plots.gain, analysis, labels, shares)
                )
            ],
            1,
            55,
        )
        yield Table(
            tr("Expected ratings, %"),
            [tr("Rating"), tr("All"), tr("Selected"), tr("All, the paper's"), tr("Selected, the paper's")],
            [[label, *(percent(own[index]) for own in shares.values())] for index, label in enumerate(labels)],
            tr("The paper's shares are those of an average genotype in an average plot, and so lie closer together."),
        )


def _model(analysis: VigorAnalysis) -> Iterator[Block]:
    fit = analysis.fit
    cox = analysis.box_cox
    facts = [
        (
            tr("Method"),
            {
                VigorMethod.LMM: tr("Linear mixed model"),
                VigorMethod.BOXCOX: tr("Linear mixed model after Box-Cox"),
                VigorMethod.GLMM: tr("Threshold model"),
                VigorMethod.BAYES: tr("Bayesian threshold model"),
            }[analysis.method],
        ),
        (tr("Trait"), tr(analysis.trait)),
        (tr("Plot means") if analysis.on_means else tr("Observations"), str(fit.equations.design.count)),
        (tr("Checks"), first_few(np.array(analysis.data.genotypes)[analysis.is_check].tolist()) or "–"),
        (
            tr("Repeatability"),
            tr(
                "{mean:.3f} by Cullis; the paper's ratio is {latent_ratio:.3f}",
                mean=fit.repeatability.mean,
                latent_ratio=fit.latent_ratio,
            ),
        ),
        (tr("Prior"), analysis.options.prior.value)
        if fit.loglik is None
        else (tr("Log-likelihood"), figure(fit.loglik, ".2f")),
    ]
    if analysis.trait == RATING and analysis.trial.scale:
        facts.insert(2, (tr("Scale"), str(analysis.trial.scale)))
    if cox:
        facts.append(
            (
                tr("Box-Cox exponent"),
                tr("{exponent:.2f}, of the values plus {shift:g}", exponent=cox.exponent, shift=cox.shift),
            )
        )
        facts += [] if cox.all_fixed is None else [(tr("With all effects fixed"), figure(cox.all_fixed, ".2f"))]
    if cox and fit.residuals is not None and (test := shapiro_wilk(fit.residuals)):
        facts.append((tr("Shapiro-Wilk"), fill_in("W {w:.3f}, p {p:.2g}", w=test["w"], p=test["p"])))
    yield Facts(facts)
    rows: list[list[Cell]] = [
        [term(name), *map(significant, (own.mean, own.low, own.high))] for name, own in fit.variances.items()
    ]
    for cells, statistic in zip(rows, map(fit.tests.get, fit.variances), strict=True) if fit.tests else ():
        cells += [number(statistic, 1), None if statistic is None else Number(p_value(statistic), 4)]
    columns = [tr("Term"), tr("Estimate"), tr("95% from"), tr("to"), tr("Likelihood ratio"), "p"]
    yield Table(tr("Variances"), columns[: len(rows[0])], rows)
    if fit.thresholds:
        rows = [
            [figure(at), *(Number(v, 2) for v in (own.mean, own.low, own.high))]
            for at, own in zip(analysis.categories, fit.thresholds, strict=False)
        ]
        yield Table(tr("Thresholds"), [tr("Above the rating"), *columns[1:4]], rows)
    if fit.residuals is not None:
        yield Gallery(
            [Figure(tr("Residuals against normal quantiles"), partial(vigor_plots.quantiles, fit.residuals))], 2, 55
        )
    if fit.chains:
        rows = [[term(name), number(own.rhat, 3), number(own.ess, 0)] for name, own in fit.diagnoses.items()]
        yield Table(tr("Chains"), [tr("Parameter"), "R-hat", tr("Effective draws")], rows)
        yield Gallery(
            [
                Figure(
                    tr("Chains of the variances"),
                    partial(drawing.traces, {term(name): fit.chains[name] for name in fit.variances}),
                )
            ],
            1,
            32 * len(fit.variances),
        )


def _graders(analysis: VigorAnalysis, comparison: Comparison | None) -> Iterator[Block]:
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
    columns = [
        tr("Grader"),
        tr("Ratings"),
        tr("Mean"),
        tr("Effect"),
        tr("Agreement"),
        tr("Still selected without them, %"),
    ]
    note = tr("A grader with a negative effect rates lower. Agreement is Spearman's correlation with the others' mean.")
    yield Table(tr("Severity and agreement"), columns[: len(rows[0])], rows, note)
    if sizes := analysis.panel_sizes:
        rows = [[each.graders, Number(each.repeatability, 3), percent(each.gain_ratio - 1)] for each in sizes]
        yield Table(
            tr("One grader fewer, or one more"),
            [tr("Graders to a plot"), tr("Repeatability"), tr("Change in gain, %")],
            rows,
        )


def _matrix(scenario: Scenario) -> Table:
    names = list(scenario.analyses)
    own = list(scenario.analyses.values())
    rows: list[list[Cell]] = [[name] for name in names]
    for row, first in enumerate(own):
        for place, second in enumerate(own):
            both = agreement(first, second)
            rows[row].append(None if row == place else number(both.spearman if place > row else both.coincidence, 2))
    note = tr("Spearman's correlation above the diagonal, and the coincidence index below it.")
    return Table(tr("Graders: {count}", count=len(scenario.graders)), [tr("Method"), *names], rows, note)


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
                            tr(name),
                            count,
                            number(both.spearman, 2),
                            Number(both.coincidence, 2),
                            significant(both.response or 0),
                        ]
                    )
        yield Table(
            tr("Against biomass"),
            [tr("Selected by"), tr("Graders"), tr("Spearman"), tr("Coincidence index"), tr("Response in biomass")],
            rows,
        )
        yield Gallery(
            [
                Figure(
                    tr("Effects on biomass against effects on the rating"),
                    partial(vigor_plots.against_biomass, scenarios),
                )
            ],
            1,
            38 * len(scenarios),
        )
    yield from map(_matrix, comparison.scenarios)


def sections(analysis: VigorAnalysis, comparison: Comparison | None = None) -> list[Section]:
    count = len(analysis.selection.selected)
    method = tr(
        "Effects are predictions from a mixed model, and so are drawn towards the mean as far as the data are weak. "
        "Intervals are profile-likelihood ones, or for the Bayesian method the shortest. The chances allow for the "
        "uncertainty of the variances only in the Bayesian method. Checks are never selected."
    )
    return [
        Section(tr("Result"), [*findings(analysis), ranking(analysis, tr("The best genotypes"), _BEST)]),
        Section(tr("Expected gain"), list(_gain(analysis))),
        *([Section(tr("Graders"), list(_graders(analysis, comparison)))] if analysis.graders else []),
        *([Section(tr("Comparison"), list(_comparison(comparison)))] if comparison else []),
        *(
            [Section(tr("Selected"), [ranking(analysis, tr("The selected genotypes"), count)])]
            if _BEST < count <= _MOST_PRINTED
            else []
        ),
        Section(tr("Model"), [*_model(analysis), Paragraph(method)]),
        Section(tr("All genotypes"), [ranking(analysis, tr("All genotypes"), len(analysis.effects))], on_paper=False),
    ]
