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
    """The result of analysing one trait of a trial: the fit, the selection, and how the graders did."""

    trial: Trial
    options: VigorOptions
    method: VigorMethod
    trait: str
    higher_is_better: bool
    data: Data
    on_means: bool
    """Whether the model was fitted to the plots' means, and not to single observations."""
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
    """Fit the model that the options ask for, and select the best genotypes."""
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
    """The options for the paper's model: no plot term, and for a linear model the mean over the graders."""
    dropped = (PLOT, GRADER) if options.method and options.method.is_linear else (PLOT,)
    terms = layout.terms_of(layout.gather(trial, RATING, options.graders), None)
    return replace(options, terms=[term for term in terms if term not in dropped])


@dataclass(frozen=True)
class _GraderModel:
    """The model of the single ratings, by which the graders are judged."""

    equations: Equations
    severity: np.ndarray | None
    """The graders' effects, if it has that term."""


@dataclass(frozen=True)
class _FittedTrait:
    """What fitting gives, by either family of methods."""

    fit: Fit
    expected: np.ndarray
    on_means: bool = False
    box_cox: BoxCox | None = None
    grader_model: _GraderModel | None = None
    """Where that is not ``fit`` itself."""


def _analyse(trial: Trial, options: VigorOptions, progress: Callable[[float], None]) -> VigorAnalysis:
    present = {observation.trait for observation in trial.observations}
    trait = options.trait or next((name for name in (RATING, BIOMASS, YIELD) if name in present), RATING)
    method = options.method or (VigorMethod.GLMM if trait == RATING else VigorMethod.LMM)
    if trait != RATING and not method.is_linear:
        raise InputError(
            tr("{method} is for ratings. Analyse the {trait} with lmm or boxcox.", method=method, trait=tr(trait))
        )
    higher_is_better = options.higher_is_better
    if higher_is_better is None:
        higher_is_better = trial.higher_is_better or trait != RATING

    data = layout.gather(trial, trait, options.graders)
    design = Design(layout.terms_of(data, options.terms))
    rng = np.random.default_rng(options.seed)
    if method.is_linear:
        fitted = _fit_linear(data, design, method, options, rng, _ticker(progress))
    else:
        fitted = _fit_threshold(data, design, method, options, rng, progress)
    fit = fitted.fit

    is_check = np.isin(data.genotypes, list(layout.checks_of(trial)))
    grader_model = fitted.grader_model or _GraderModel(fit.equations, fit.effects.get(GRADER))
    has_panel = len(data.graders) > 1
    return VigorAnalysis(
        trial=trial,
        options=options,
        method=method,
        trait=trait,
        higher_is_better=higher_is_better,
        data=data,
        on_means=fitted.on_means,
        box_cox=fitted.box_cox,
        fit=fit,
        is_check=is_check,
        selection=selection.select(fit, is_check, higher_is_better, options.top_share, rng),
        expected=fitted.expected,
        graders=panel.graders_of(data, grader_model.severity) if has_panel else [],
        panel_sizes=panel.other_sizes(data, grader_model.equations) if has_panel else [],
    )


def _ticker(progress: Callable[[float], None]) -> Callable[[], None]:
    """A callback for each evaluation of a likelihood. Their number is unknown, so the progress only nears 1."""
    steps = 0

    def tick() -> None:
        nonlocal steps
        steps += 1
        progress(steps / (steps + 60))

    return tick


def _fit_linear(
    data: Data,
    design: Design,
    method: VigorMethod,
    options: VigorOptions,
    rng: np.random.Generator,
    tick: Callable[[], None],
) -> _FittedTrait:
    values = data.values
    on_means = False
    grader_model = None
    if _wants_plot_means(data, options):
        means, grader_model = _plot_means(data, design, options, tick)
        on_means = bool(np.ptp(means.values) > 1e-6 * np.ptp(data.values))  # Means that are all alike cannot be fitted.
        if on_means:
            values = means.values
            design = Design(layout.terms_of(means, options.terms))

    box_cox = linear.box_cox(design, values, tick) if method is VigorMethod.BOXCOX else None
    fit = linear.fit(design, box_cox.apply(values) if box_cox else values, rng, tick)
    expected = fit.intercept + fit.effects[GENOTYPE]
    if box_cox:
        lowest, highest = box_cox.apply(np.array([values.min(), values.max()]))
        expected = box_cox.undo(expected.clip(lowest, highest))
    return _FittedTrait(fit, expected, on_means=on_means, box_cox=box_cox, grader_model=grader_model)


def _fit_threshold(
    data: Data,
    design: Design,
    method: VigorMethod,
    options: VigorOptions,
    rng: np.random.Generator,
    progress: Callable[[float], None],
) -> _FittedTrait:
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
        fit = threshold.fit(design, categories, rng, _ticker(progress))
    else:
        fit = bayes.fit(design, categories, options.prior, rng, progress)
    return _FittedTrait(fit, expected=selection.category_chances(fit) @ levels)


def _wants_plot_means(data: Data, options: VigorOptions) -> bool:
    """Whether a linear model is to have the plots' means.

    The paper's terms mean its mean over graders. Any others that are asked for mean the single ratings.
    """
    if not data.size(GENOTYPE) < data.size(PLOT) < len(data.values):
        return False
    if options.terms is None:
        return True
    return len(data.graders) > 1 and PLOT not in options.terms and GRADER not in options.terms


def _plot_means(
    data: Data, design: Design, options: VigorOptions, tick: Callable[[], None]
) -> tuple[Data, _GraderModel | None]:
    """The plots' means, adjusted for the graders' severity where that can be estimated, and the model that did so."""
    terms = layout.terms_of(data, None)
    if GRADER not in terms:
        return data.plot_means(data.values), None
    reml = linear.Reml(design if options.terms is None else Design(terms), data.values, tick)
    best, _ = reml.best(tolerance=1e-4)
    equations = reml.equations(best.x)
    severity = reml.scale * equations.solve(equations.weights * reml.values).by_term[GRADER]

    # A plot that a severe grader missed would look better than it is.
    of_each_rating = severity[terms[GRADER]]
    means = data.plot_means(data.values - of_each_rating + of_each_rating.mean())
    within_range = means.values.clip(data.values.min(), data.values.max())
    return replace(means, values=within_range), _GraderModel(equations, severity)
