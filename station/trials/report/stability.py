"""An analysis of a multi-environment trial, as report blocks."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from station.core.language import tr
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
from station.core.statistics.estimate import Estimate, from_draws
from station.core.text import first_few
from station.trials.analysis.stability import classic
from station.trials.analysis.stability.advice import Advice, GenotypeAdvice
from station.trials.analysis.stability.analysis import StabilityAnalysis
from station.trials.analysis.stability.bayes import AmmiPosterior
from station.trials.analysis.stability.classic import AnovaRow
from station.trials.report import biplot
from station.trials.report.convergence import convergence

_MOST_CHECKS = 4


def _names(analysis: StabilityAnalysis, places: Iterable[int]) -> str:
    """Best first."""
    effects = analysis.ammi.axes.genotype_effects
    return first_few([analysis.yields.genotypes[at] for at in sorted(places, key=lambda at: -effects[at])])


def _digits(analysis: StabilityAnalysis) -> int:
    return significant(float(analysis.yields.values.std())).digits


def _decisions(analysis: StabilityAnalysis, posterior: AmmiPosterior, advice: Advice) -> Iterator[Block]:
    standings = np.array(advice.standings)
    above = advice.above_average
    stable, specific = (
        _names(analysis, np.flatnonzero(above & (standings == own)))
        for own in (GenotypeAdvice.STABLE, GenotypeAdvice.SPECIFIC)
    )
    said = [tr("Higher is better.")]
    said += (
        [tr("Above average, but better in some environments than in others: {specific}.", specific=specific)]
        if specific
        else []
    )
    if uncertain := _names(analysis, np.flatnonzero(standings == GenotypeAdvice.UNCERTAIN)):
        said.append(tr("Tested too little to judge their stability: {uncertain}.", uncertain=uncertain))
    if advice.over_checks:
        over = _names(analysis, np.flatnonzero(np.min(list(advice.over_checks.values()), axis=0) >= 0.95))
        said.append(
            tr("Better than every check, at 95% or more: {over}.", over=over)
            if over
            else tr("None is surely better than every check.")
        )
    headline = (
        tr("Above average and stable: {stable}", stable=stable)
        if stable
        else tr("No genotype is surely both above average and stable")
    )
    yield Conclusion(tr("Recommendation"), headline, " ".join(said), "good" if stable else "neutral")
    yield convergence(posterior.max_rhat, posterior.min_ess)
    for group in advice.groups[:8]:
        yield Paragraph(
            tr("These react alike, since their regions overlap: {genotypes}.", genotypes=_names(analysis, group))
        )
    if idle := [analysis.yields.environments[at] for at in advice.idle_environments]:
        yield Paragraph(tr("These environments are not shown to add to the interaction: {idle}.", idle=first_few(idle)))


def findings(analysis: StabilityAnalysis) -> list[Block]:
    notes = [Conclusion(tr("Note"), tr("Mind the data"), " ".join(analysis.notes), "caution")] if analysis.notes else []
    if analysis.posterior and analysis.advice:
        return [*_decisions(analysis, analysis.posterior, analysis.advice), *notes]
    axes = analysis.ammi.axes
    kept = analysis.ammi.kept
    tested = (analysis.yields.counts > 0).sum(axis=1)
    waas = classic.indices(axes, kept)[1]
    good = np.flatnonzero((axes.genotype_effects > 0) & (waas < waas.mean()) & (2 * tested > tested.max()))
    text = tr(
        "Higher is better. Axes kept: {kept}, with {total:.0%} of the interaction. The classic method does not say "
        "how sure any of this is.",
        kept=kept,
        total=axes.shares[:kept].sum(),
    )
    return [
        Conclusion(
            tr("Recommendation"),
            tr("Above average in yield and stability: {genotypes}", genotypes=_names(analysis, good) or "–"),
            text,
        ),
        *notes,
    ]


def ranking(analysis: StabilityAnalysis) -> Table:
    yields = analysis.yields
    axes = analysis.ammi.axes
    advice = analysis.advice
    digits = _digits(analysis)
    (asv, waas) = classic.indices(axes, analysis.ammi.kept)
    checks = list(advice.over_checks)[:_MOST_CHECKS] if advice else []
    rows = []
    tested = (yields.counts > 0).sum(axis=1)
    for at in np.argsort(-axes.genotype_effects):
        name = yields.genotypes[at]
        row: list[Cell] = [
            tr("{name} (check)", name=name) if name in analysis.trial.checks else name,
            int(tested[at]),
            Number(axes.genotype_effects[at], digits),
        ]
        if advice:
            row += [
                Number(advice.effects[at].low, digits),
                Number(advice.effects[at].high, digits),
                tr(advice.standings[at]),
            ]
            row += [None if check == name else percent(advice.over_checks[check][at], 0) for check in checks]
        else:
            row += [
                Number(axes.genotype_effects[at] - axes.genotype_effects[yields.genotypes.index(check)], digits)
                for check in _checks(analysis)
            ]
            row += [None if asv is None else Number(asv[at], 2), Number(waas[at], 2)]
        rows.append(row)
    if advice:
        columns = [tr("95% from"), tr("to"), tr("Standing"), *(tr("Beats {name}, %", name=name) for name in checks)]
    else:
        columns = [*(tr("Over {name}", name=name) for name in _checks(analysis)), "ASV", "WAAS"]
    note = tr("Higher is better. Effects are yields above the mean of {mean}.", mean=Number(axes.mean, digits))
    return Table(tr("Genotypes"), [tr("Genotype"), tr("Tested in"), tr("Effect"), *columns], rows, note)


def _checks(analysis: StabilityAnalysis) -> list[str]:
    return [name for name in analysis.yields.genotypes if name in analysis.trial.checks][:_MOST_CHECKS]


def _winners(analysis: StabilityAnalysis) -> Iterator[Table]:
    yields = analysis.yields
    posterior = analysis.posterior
    digits = _digits(analysis)
    places = [(name, [at]) for at, name in enumerate(yields.environments)] + list(
        posterior.sites.items() if posterior else ()
    )
    rows: list[list[Cell]] = []
    for at, (name, own) in enumerate(places):
        means = analysis.predicted[:, own].mean(axis=1)
        best, second = np.lexsort([-means, -posterior.wins[:, at]] if posterior else [-means])[:2]
        first, runner_up = (
            yields.genotypes[g]
            if yields.counts[g, own].any()
            else tr("{genotypes} (not tested there)", genotypes=yields.genotypes[g])
            for g in (best, second)
        )
        chances = [percent(posterior.wins[g, at], 0) if posterior else None for g in (best, second)]
        rows.append([name, first, Number(means[best], digits), chances[0], runner_up, chances[1]])
    columns = [tr("Likely winner"), tr("Predicted"), tr("Chance, %"), tr("Runner-up"), tr("Chance, %")]
    count = len(yields.environments)
    yield Table(tr("Winners by environment"), [tr("Environment"), *columns], rows[:count])
    if rows[count:]:
        yield Table(tr("Winners by location, over its years"), [tr("Location"), *columns], rows[count:])


def _tests(title: str, first: str, rows: list[AnovaRow]) -> Table:
    cells: list[list[Cell]] = [
        [
            term(own.source),
            own.df,
            significant(own.ss),
            significant(own.ms) if own.ms else None,
            number(own.f, 2),
            number(own.p, 4),
        ]
        for own in rows
    ]
    return Table(title, [first, tr("df"), tr("Sum of squares"), tr("Mean square"), "F", "p"], cells)


def _interval(name: Cell, own: Estimate) -> list[Cell]:
    return [name, *map(significant, (own.mean, own.low, own.high))]


def _model(analysis: StabilityAnalysis) -> Iterator[Block]:
    yields = analysis.yields
    axes = analysis.ammi.axes
    posterior = analysis.posterior
    yield Facts(
        [
            (tr("Method"), tr("Bayesian AMMI") if posterior else tr("Classic AMMI")),
            (
                tr("Design"),
                tr(
                    "{genotypes} genotypes, {environments} environments, {count} plots",
                    genotypes=yields.shape[0],
                    environments=yields.shape[1],
                    count=len(yields.values),
                ),
            ),
            (tr("Empty cells"), str((yields.counts == 0).sum())),
            (tr("Axes kept"), str(analysis.ammi.kept)),
        ]
    )
    yield _tests(tr("Joint ANOVA"), tr("Source"), analysis.anova)
    if posterior is None:
        rows: list[list[Cell]] = [
            [at + 1, significant(value), percent(axes.shares[at])] for at, value in enumerate(axes.values[:12])
        ]
        yield Table(tr("Singular values"), [tr("Axis"), tr("Estimate"), tr("Share, %")], rows)
        yield from (
            [_tests(tr("Cornelius' FR test of what is left"), tr("Axes kept"), analysis.tests)]
            if analysis.tests
            else []
        )
        return
    columns = [tr("Estimate"), tr("95% from"), tr("to")]
    if posterior.kept:
        rows = [_interval(at + 1, from_draws(posterior.singular_values[..., at])) for at in range(posterior.kept)]
        yield Table(tr("Singular values"), [tr("Axis"), *columns], rows)
    yield Table(
        tr("Variances"),
        [tr("Term"), *columns],
        [_interval(term(name), from_draws(own)) for name, own in posterior.variances.items()],
    )
    if posterior.criteria:
        pairs = zip(posterior.criteria, posterior.aicm, strict=True)
        rows = [[own.axes, *(Number(value, 0) for value in (own.aicc, own.aic, own.bic, aicm))] for own, aicm in pairs]
        yield Table(
            tr("Choice of axes"), [tr("Axes"), "AICc", "AIC", "BIC", "AICM"], rows, tr("The lowest AICc decides.")
        )


def _cells(analysis: StabilityAnalysis) -> Table:
    yields = analysis.yields
    digits = _digits(analysis)
    rows: list[list[Cell]] = [
        [
            yields.genotypes[at[0]],
            yields.environments[at[1]],
            Number(float(yields.means[at]), digits) if yields.counts[at] else None,
            Number(float(value), digits),
            tr("floored") * bool(analysis.ammi.fitted[at] < value),
        ]
        for at, value in np.ndenumerate(analysis.predicted)
    ]
    return Table(tr("Cells"), [tr("Genotype"), tr("Environment"), tr("Observed"), tr("Predicted"), tr("Note")], rows)


def sections(analysis: StabilityAnalysis, *, biplots: bool = True) -> list[Section]:
    found = [
        Section(tr("Result"), [*findings(analysis), ranking(analysis)]),
        Section(tr("Winners"), list(_winners(analysis))),
    ]
    if biplots:
        plots = ((tr("AMMI2 biplot"), biplot.second(analysis)), (tr("AMMI1 biplot"), biplot.first(analysis)))
        key = tr("Triangles are environments. A genotype far out in an environment's direction does well there.")
        if analysis.advice:
            key += " " + tr(
                "Green is stable, blue specific and grey uncertain. Outlines are the 95% regions of the farthest."
            )
        found.append(
            Section(
                tr("Biplots"),
                [Paragraph(key), Gallery([Figure(name, partial(biplot.picture, own)) for name, own in plots], 1, 104)],
                new_page=True,
            )
        )
    if analysis.accuracy:
        rows: list[list[Cell]] = [
            [
                tr(own.model),
                percent(own.removed, 0),
                number(own.pearson, 3),
                number(own.spearman, 3),
                significant(own.press),
            ]
            for own in analysis.accuracy
        ]
        columns = [tr("Model"), tr("Cells removed, %"), tr("Pearson"), tr("Spearman"), "PRESS"]
        found.append(
            Section(
                tr("Prediction check"),
                [Table(tr("Removed cells, predicted"), columns, rows, tr("A lower PRESS is better."))],
            )
        )
    return [
        *found,
        Section(tr("Model"), list(_model(analysis))),
        Section(tr("Cells"), [_cells(analysis)], on_paper=False),
    ]
