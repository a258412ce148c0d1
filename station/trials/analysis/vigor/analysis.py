"""One analysis of a trial, from its observations to its ranked list."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from station.core.errors import InputError
from station.core.language import tr
from station.trials.analysis.vigor import bayes, layout, linear, panel, selection, threshold
from station.trials.analysis.vigor.design import GENOTYPE, GRADER, PLOT, Design
from station.trials.analysis.vigor.equations import Equations
from station.trials.analysis.vigor.layout import Data
from station.trials.analysis.vigor.linear import BoxCox
from station.trials.analysis.vigor.options import VigorMethod, VigorOptions
from station.trials.analysis.vigor.panel import Grader, PanelSize
from station.trials.analysis.vigor.result import Fit
from station.trials.analysis.vigor.selection import Selection
from station.trials.trial import BIOMASS, MOST_CATEGORIES, RATING, YIELD, Trial


@dataclass(frozen=True)
class VigorAnalysis:
    trial: Trial
    options: VigorOptions
    method: VigorMethod
    trait: str
    higher_is_better: bool
    data: Data
    on_means: bool
    box_cox: BoxCox | None
    fit: Fit
    is_check: np.ndarray
    selection: Selection
    expected: np.ndarray
    """Each genotype's mean rating or measurement."""
    graders: list[Grader]
    panel_sizes: list[PanelSize]

    @property
    def effects(self) -> np.ndarray:
        return self.fit.effects[GENOTYPE]

    @property
    def categories(self) -> np.ndarray:
        return np.unique(self.data.values)


def analyse(
    trial: Trial, options: VigorOptions, progress: Callable[[float], None] = lambda _share: None
) -> VigorAnalysis:
    try:
        return _analyse(trial, options, progress)
    except np.linalg.LinAlgError:
        raise InputError(
            tr(
                "The model cannot be fitted to {name}, which leaves no room for error. Check for copied values.",
                name=trial.name,
            )
        ) from None


def as_in_paper(trial: Trial, options: VigorOptions) -> VigorOptions:
    """With no plot term, and for a linear model with the mean over the graders."""
    dropped = (PLOT, GRADER) if options.method and options.method.is_linear else (PLOT,)
    terms = layout.terms_of(layout.gather(trial, RATING, options.graders), None)
    return replace(options, terms=[term for term in terms if term not in dropped])


def _analyse(trial: Trial, options: VigorOptions, progress: Callable[[float], None]) -> VigorAnalysis:
    present = {observation.trait for observation in trial.observations}
    trait = options.trait or next((name for name in (RATING, BIOMASS, YIELD) if name in present), RATING)
    method = options.method or (VigorMethod.GLMM if trait == RATING else VigorMethod.LMM)
    if trait != RATING and not method.is_linear:
        raise InputError(
            tr("{method} is for ratings. Analyse the {trait} with lmm or boxcox.", method=method, trait=tr(trait))
        )
    data = layout.gather(trial, trait, options.graders)
    rng = np.random.default_rng(options.seed)
    steps = 0
    design = Design(layout.terms_of(data, options.terms))
    box_cox = None

    def tick() -> None:
        nonlocal steps
        progress((steps := steps + 1) / (steps + 60))

    means, by_rating = _plot_means(data, design, options, tick) if method.is_linear else (None, None)
    if method.is_linear:
        means = means if means and np.ptp(means.values) > 1e-6 * np.ptp(data.values) else None
        used = means or data
        design = Design(layout.terms_of(means, options.terms)) if means else design
        box_cox = linear.box_cox(design, used.values, tick) if method is VigorMethod.BOXCOX else None
        fit = linear.fit(design, box_cox.apply(used.values) if box_cox else used.values, rng, tick)
        expected = fit.intercept + fit.effects[GENOTYPE]
        if box_cox:
            expected = box_cox.undo(expected.clip(*box_cox.apply(np.array([used.values.min(), used.values.max()]))))
    else:
        levels, categories = np.unique(data.values, return_inverse=True)
        if len(levels) > MOST_CATEGORIES:
            raise InputError(
                tr(
                    "The ratings take {count} values, and {method} up to {most_categories}. Use lmm.",
                    count=len(levels),
                    method=method,
                    most_categories=MOST_CATEGORIES,
                )
            )
        if method is VigorMethod.GLMM:
            fit = threshold.fit(design, categories, rng, tick)
        else:
            fit = bayes.fit(design, categories, options.prior, rng, progress)
        expected = selection.category_chances(fit) @ levels

    higher = trial.higher_is_better or trait != RATING if options.higher_is_better is None else options.higher_is_better
    is_check = np.isin(data.genotypes, list(layout.checks_of(trial)))
    equations, severity = by_rating or (fit.equations, fit.effects.get(GRADER))
    has_panel = len(data.graders) > 1
    return VigorAnalysis(
        trial,
        options,
        method,
        trait,
        higher,
        data,
        means is not None,
        box_cox,
        fit,
        is_check,
        selection.select(fit, is_check, higher, options.top_share, rng),
        expected,
        panel.graders_of(data, severity) if has_panel else [],
        panel.other_sizes(data, equations) if has_panel else [],
    )


def _plot_means(
    data: Data, design: Design, options: VigorOptions, tick: Callable[[], None]
) -> tuple[Data | None, tuple[Equations, np.ndarray] | None]:
    """If the linear model is to have them; with the equations of the single ratings, and the graders' effects.

    The paper's terms mean its mean over graders. Any others that are asked for mean the single ratings.
    """
    if not data.size(GENOTYPE) < data.size(PLOT) < len(data.values):
        return None, None
    if options.terms is not None and ({PLOT, GRADER} & set(options.terms) or len(data.graders) == 1):
        return None, None
    terms = layout.terms_of(data, None)
    if GRADER not in terms:
        return data.plot_means(data.values), None
    reml = linear.Reml(design if options.terms is None else Design(terms), data.values, tick)
    equations = reml.equations(reml.best(tolerance=1e-4)[0].x)
    severity = reml.scale * equations.solve(equations.weights * reml.values).by_term[GRADER]
    # A plot that a severe grader missed would look better than it is.
    means = data.plot_means(data.values - severity[terms[GRADER]] + severity[terms[GRADER]].mean())
    return replace(means, values=means.values.clip(data.values.min(), data.values.max())), (equations, severity)
