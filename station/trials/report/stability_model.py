"""The part of a stability report that shows its model: the ANOVA, the axes and the variances."""

from collections.abc import Iterable, Iterator

import numpy as np

from station.core.language import tr
from station.core.reports.model import Block, Cell, Facts, Number, Table, number, percent, significant
from station.core.reports.vocabulary import term
from station.core.statistics.estimate import from_draws
from station.trials.analysis.stability.analysis import StabilityAnalysis
from station.trials.analysis.stability.anova import AnovaRow
from station.trials.analysis.stability.bayes import AmmiPosterior

_MOST_AXES = 12


def blocks(analysis: StabilityAnalysis) -> Iterator[Block]:
    yields = analysis.yields
    design = tr(
        "{genotypes} genotypes, {environments} environments, {count} plots",
        genotypes=len(yields.genotypes),
        environments=len(yields.environments),
        count=len(yields.values),
    )
    yield Facts(
        [
            (tr("Method"), tr("Bayesian AMMI") if analysis.posterior else tr("Classic AMMI")),
            (tr("Design"), design),
            (tr("Empty cells"), str((yields.counts == 0).sum())),
            (tr("Axes kept"), str(analysis.ammi.kept)),
        ]
    )
    yield _f_tests(tr("Joint ANOVA"), tr("Source"), analysis.anova)
    if analysis.posterior:
        yield from _bayesian(analysis.posterior)
    else:
        yield from _classic(analysis)


def _classic(analysis: StabilityAnalysis) -> Iterator[Table]:
    axes = analysis.ammi.axes
    rows: list[list[Cell]] = [
        [axis + 1, significant(value), percent(axes.shares[axis])]
        for axis, value in enumerate(axes.values[:_MOST_AXES])
    ]
    yield Table(tr("Singular values"), [tr("Axis"), tr("Estimate"), tr("Share, %")], rows)
    if analysis.tests:
        yield _f_tests(tr("Cornelius' FR test of what is left"), tr("Axes kept"), analysis.tests)


def _bayesian(posterior: AmmiPosterior) -> Iterator[Table]:
    columns = [tr("Estimate"), tr("95% from"), tr("to")]
    if posterior.kept:
        rows = [_interval_row(axis + 1, posterior.singular_values[..., axis]) for axis in range(posterior.kept)]
        yield Table(tr("Singular values"), [tr("Axis"), *columns], rows)
    rows = [_interval_row(term(name), draws) for name, draws in posterior.variances.items()]
    yield Table(tr("Variances"), [tr("Term"), *columns], rows)
    if posterior.criteria:
        rows = [
            [each.axes, Number(each.aicc, 0), Number(each.aic, 0), Number(each.bic, 0), Number(aicm, 0)]
            for each, aicm in zip(posterior.criteria, posterior.aicm, strict=True)
        ]
        columns = [tr("Axes"), "AICc", "AIC", "BIC", "AICM"]
        yield Table(tr("Choice of axes"), columns, rows, tr("The lowest AICc decides."))


def _f_tests(title: str, first_column: str, tests: Iterable[AnovaRow]) -> Table:
    rows: list[list[Cell]] = [
        [
            term(test.source),
            test.df,
            significant(test.ss),
            significant(test.ms) if test.ms else None,
            number(test.f, 2),
            number(test.p, 4),
        ]
        for test in tests
    ]
    return Table(title, [first_column, tr("df"), tr("Sum of squares"), tr("Mean square"), "F", "p"], rows)


def _interval_row(name: Cell, draws: np.ndarray) -> list[Cell]:
    estimate = from_draws(draws)
    return [name, significant(estimate.mean), significant(estimate.low), significant(estimate.high)]
