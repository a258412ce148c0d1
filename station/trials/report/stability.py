"""An analysis of a multi-environment trial, as report blocks."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from station.core.language import tr
from station.core.reports.model import (
    Block,
    Cell,
    Conclusion,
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
from station.core.text import first_few
from station.trials.analysis.stability import classic
from station.trials.analysis.stability.advice import Advice, GenotypeAdvice
from station.trials.analysis.stability.analysis import StabilityAnalysis
from station.trials.analysis.stability.bayes import AmmiPosterior
from station.trials.report import biplot, stability_model
from station.trials.report.convergence import convergence

_MOST_CHECKS = 4
_MOST_GROUPS = 8


def sections(analysis: StabilityAnalysis, *, biplots: bool = True) -> list[Section]:
    """The whole report. The window relies on the model being the last section that goes on paper."""
    found = [
        Section(tr("Result"), [*_findings(analysis), _ranking(analysis)]),
        Section(tr("Winners"), list(_winners(analysis))),
    ]
    if biplots:
        found.append(Section(tr("Biplots"), _biplots(analysis), new_page=True))
    if analysis.accuracy:
        found.append(Section(tr("Prediction check"), [_accuracy(analysis)]))
    found.append(Section(tr("Model"), list(stability_model.blocks(analysis))))
    found.append(Section(tr("Cells"), [_cells(analysis)], on_paper=False))
    return found


def _names(analysis: StabilityAnalysis, genotypes: Iterable[int]) -> str:
    """The names of the first few of these genotypes, best first."""
    effects = analysis.ammi.axes.genotype_effects
    best_first = sorted(genotypes, key=lambda index: -effects[index])
    return first_few([analysis.yields.genotypes[index] for index in best_first])


def _digits(analysis: StabilityAnalysis) -> int:
    """How many decimals a yield is shown with."""
    return significant(float(analysis.yields.values.std())).digits


def _findings(analysis: StabilityAnalysis) -> list[Block]:
    found: list[Block] = []
    if analysis.posterior and analysis.advice:
        found.extend(_bayesian_findings(analysis, analysis.posterior, analysis.advice))
    else:
        found.append(_classic_recommendation(analysis))
    if analysis.notes:
        found.append(Conclusion(tr("Note"), tr("Mind the data"), " ".join(analysis.notes), "caution"))
    return found


def _bayesian_findings(analysis: StabilityAnalysis, posterior: AmmiPosterior, advice: Advice) -> Iterator[Block]:
    yield _bayesian_recommendation(analysis, advice)
    yield convergence(posterior.max_rhat, posterior.min_ess)
    for group in advice.groups[:_MOST_GROUPS]:
        yield Paragraph(
            tr("These react alike, since their regions overlap: {genotypes}.", genotypes=_names(analysis, group))
        )
    if idle := [analysis.yields.environments[index] for index in advice.idle_environments]:
        yield Paragraph(tr("These environments are not shown to add to the interaction: {idle}.", idle=first_few(idle)))


def _bayesian_recommendation(analysis: StabilityAnalysis, advice: Advice) -> Conclusion:
    standings = np.array(advice.standings)
    stable = _names(analysis, np.flatnonzero(advice.above_average & (standings == GenotypeAdvice.STABLE)))
    specific = _names(analysis, np.flatnonzero(advice.above_average & (standings == GenotypeAdvice.SPECIFIC)))
    uncertain = _names(analysis, np.flatnonzero(standings == GenotypeAdvice.UNCERTAIN))

    sentences = [tr("Higher is better.")]
    if specific:
        sentences.append(
            tr("Above average, but better in some environments than in others: {specific}.", specific=specific)
        )
    if uncertain:
        sentences.append(tr("Tested too little to judge their stability: {uncertain}.", uncertain=uncertain))
    if advice.over_checks:
        least_chances = np.min(list(advice.over_checks.values()), axis=0)
        if over := _names(analysis, np.flatnonzero(least_chances >= 0.95)):
            sentences.append(tr("Better than every check, at 95% or more: {over}.", over=over))
        else:
            sentences.append(tr("None is surely better than every check."))

    if stable:
        headline = tr("Above average and stable: {stable}", stable=stable)
    else:
        headline = tr("No genotype is surely both above average and stable")
    return Conclusion(tr("Recommendation"), headline, " ".join(sentences), "good" if stable else "neutral")


def _classic_recommendation(analysis: StabilityAnalysis) -> Conclusion:
    axes = analysis.ammi.axes
    kept = analysis.ammi.kept
    waas = classic.waas(axes, kept)
    tested = analysis.yields.environments_tested
    is_widely_tested = 2 * tested > tested.max()
    good = np.flatnonzero((axes.genotype_effects > 0) & (waas < waas.mean()) & is_widely_tested)
    headline = tr("Above average in yield and stability: {genotypes}", genotypes=_names(analysis, good) or "–")
    text = tr(
        "Higher is better. Axes kept: {kept}, with {total:.0%} of the interaction. The classic method does not say "
        "how sure any of this is.",
        kept=kept,
        total=axes.shares[:kept].sum(),
    )
    return Conclusion(tr("Recommendation"), headline, text)


def _ranking(analysis: StabilityAnalysis) -> Table:
    """All genotypes, best first."""
    yields = analysis.yields
    axes = analysis.ammi.axes
    digits = _digits(analysis)
    tested = yields.environments_tested
    if analysis.advice:
        columns, details = _bayesian_details(analysis, analysis.advice)
    else:
        columns, details = _classic_details(analysis)
    rows: list[list[Cell]] = []
    for index in np.argsort(-axes.genotype_effects):
        name = yields.genotypes[index]
        shown_name = tr("{name} (check)", name=name) if name in analysis.trial.checks else name
        rows.append([shown_name, int(tested[index]), Number(axes.genotype_effects[index], digits), *details[index]])
    note = tr("Higher is better. Effects are yields above the mean of {mean}.", mean=Number(axes.mean, digits))
    return Table(tr("Genotypes"), [tr("Genotype"), tr("Tested in"), tr("Effect"), *columns], rows, note)


def _bayesian_details(analysis: StabilityAnalysis, advice: Advice) -> tuple[list[str], list[list[Cell]]]:
    """The ranking's further columns, and each genotype's cells in them."""
    digits = _digits(analysis)
    checks = list(advice.over_checks)[:_MOST_CHECKS]
    rows: list[list[Cell]] = []
    for index, name in enumerate(analysis.yields.genotypes):
        effect = advice.effects[index]
        chances = [None if check == name else percent(advice.over_checks[check][index], 0) for check in checks]
        rows.append([Number(effect.low, digits), Number(effect.high, digits), tr(advice.standings[index]), *chances])
    return [tr("95% from"), tr("to"), tr("Standing"), *(tr("Beats {name}, %", name=name) for name in checks)], rows


def _classic_details(analysis: StabilityAnalysis) -> tuple[list[str], list[list[Cell]]]:
    """The ranking's further columns, and each genotype's cells in them."""
    digits = _digits(analysis)
    genotypes = analysis.yields.genotypes
    axes = analysis.ammi.axes
    checks = [name for name in genotypes if name in analysis.trial.checks][:_MOST_CHECKS]
    check_effects = [axes.genotype_effects[genotypes.index(name)] for name in checks]
    asv = classic.asv(axes)
    waas = classic.waas(axes, analysis.ammi.kept)
    rows: list[list[Cell]] = []
    for index, effect in enumerate(axes.genotype_effects):
        leads = [Number(effect - check_effect, digits) for check_effect in check_effects]
        rows.append([*leads, None if asv is None else Number(asv[index], 2), Number(waas[index], 2)])
    return [*(tr("Over {name}", name=name) for name in checks), "ASV", "WAAS"], rows


def _winners(analysis: StabilityAnalysis) -> Iterator[Table]:
    environments = analysis.yields.environments
    posterior = analysis.posterior
    columns = [tr("Likely winner"), tr("Predicted"), tr("Chance, %"), tr("Runner-up"), tr("Chance, %")]
    rows = [_winner_row(analysis, name, [index], index) for index, name in enumerate(environments)]
    yield Table(tr("Winners by environment"), [tr("Environment"), *columns], rows)
    if posterior and posterior.sites:
        rows = [
            _winner_row(analysis, name, members, contest)
            for contest, (name, members) in enumerate(posterior.sites.items(), start=len(environments))
        ]
        yield Table(tr("Winners by location, over its years"), [tr("Location"), *columns], rows)


def _winner_row(analysis: StabilityAnalysis, place: str, environments: list[int], contest: int) -> list[Cell]:
    """The best two genotypes over these environments. ``contest`` is their column of the posterior's ``wins``."""
    yields = analysis.yields
    means = analysis.predicted[:, environments].mean(axis=1)
    wins = analysis.posterior.wins[:, contest] if analysis.posterior else None
    # By the chance of winning where that is known, and then by the predicted yield.
    best, second = np.lexsort([-means] if wins is None else [-means, -wins])[:2]

    def name(genotype: int) -> str:
        if yields.counts[genotype, environments].any():
            return yields.genotypes[genotype]
        return tr("{genotypes} (not tested there)", genotypes=yields.genotypes[genotype])

    def chance(genotype: int) -> Cell:
        return None if wins is None else percent(wins[genotype], 0)

    return [place, name(best), Number(means[best], _digits(analysis)), chance(best), name(second), chance(second)]


def _biplots(analysis: StabilityAnalysis) -> list[Block]:
    key = tr("Triangles are environments. A genotype far out in an environment's direction does well there.")
    if analysis.advice:
        key += " " + tr(
            "Green is stable, blue specific and grey uncertain. Outlines are the 95% regions of the farthest."
        )
    figures = [
        Figure(tr("AMMI2 biplot"), partial(biplot.picture, biplot.ammi2(analysis))),
        Figure(tr("AMMI1 biplot"), partial(biplot.picture, biplot.ammi1(analysis))),
    ]
    return [Paragraph(key), Gallery(figures, columns=1, height_mm=104)]


def _accuracy(analysis: StabilityAnalysis) -> Table:
    rows: list[list[Cell]] = [
        [
            tr(each.model),
            percent(each.removed, 0),
            number(each.pearson, 3),
            number(each.spearman, 3),
            significant(each.press),
        ]
        for each in analysis.accuracy
    ]
    columns = [tr("Model"), tr("Cells removed, %"), tr("Pearson"), tr("Spearman"), "PRESS"]
    return Table(tr("Removed cells, predicted"), columns, rows, tr("A lower PRESS is better."))


def _cells(analysis: StabilityAnalysis) -> Table:
    yields = analysis.yields
    digits = _digits(analysis)
    rows: list[list[Cell]] = []
    for cell, predicted in np.ndenumerate(analysis.predicted):
        genotype, environment = cell
        rows.append(
            [
                yields.genotypes[genotype],
                yields.environments[environment],
                Number(float(yields.means[cell]), digits) if yields.counts[cell] else None,
                Number(float(predicted), digits),
                tr("floored") if analysis.ammi.fitted[cell] < predicted else "",
            ]
        )
    return Table(tr("Cells"), [tr("Genotype"), tr("Environment"), tr("Observed"), tr("Predicted"), tr("Note")], rows)
