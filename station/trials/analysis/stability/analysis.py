"""One analysis of a multi-environment trial."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from station.core.errors import InputError
from station.core.language import tr
from station.trials.analysis.stability import advice, bayes, classic, prediction
from station.trials.analysis.stability.advice import Advice
from station.trials.analysis.stability.bayes import AmmiPosterior
from station.trials.analysis.stability.classic import Ammi, AnovaRow, Axes
from station.trials.analysis.stability.prediction import PredictionAccuracy
from station.trials.analysis.stability.yields import Yields, gather
from station.trials.trial import Trial


@dataclass(frozen=True)
class StabilityOptions:
    bayesian: bool = True
    axes: int | None = None
    separate_errors: bool = False
    remainder: bool = True
    check_prediction: bool = False
    seed: int = 1


@dataclass(frozen=True)
class StabilityAnalysis:
    trial: Trial
    options: StabilityOptions
    yields: Yields
    anova: list[AnovaRow]
    tests: list[AnovaRow]
    """Cornelius' FR, for the classic method."""
    ammi: Ammi
    """For the Bayesian method, of the posterior mean."""
    posterior: AmmiPosterior | None
    advice: Advice | None
    accuracy: list[PredictionAccuracy]
    notes: list[str]

    @property
    def predicted(self) -> np.ndarray:
        return np.maximum(self.ammi.fitted, self.yields.floor)

    @property
    def shares(self) -> np.ndarray:
        """Of the interaction's sum of squares, on each axis."""
        return self.posterior.shares if self.posterior else self.ammi.axes.shares

    @property
    def scores(self) -> np.ndarray:
        return self.posterior.scores if self.posterior else self.ammi.axes.scores


def analyse(
    trial: Trial, options: StabilityOptions, progress: Callable[[float], None] = lambda _share: None
) -> StabilityAnalysis:
    yields = gather(trial)
    rng = np.random.default_rng(options.seed)
    steps = 0
    part = 0.15 if options.check_prediction else 1
    if options.axes is not None and not 0 <= options.axes <= yields.most_axes:
        raise InputError(
            tr(
                "The interaction of {name} has {most_axes} axes. Keep 0 to {most_axes}.",
                name=trial.name,
                most_axes=yields.most_axes,
            )
        )

    def tick() -> None:
        nonlocal steps
        progress(part * (steps := steps + 1) / (steps + 1000))

    table = classic.anova(yields)
    tests = list[AnovaRow]()
    posterior = None
    notes = []
    if table[3].df < 1:
        raise InputError(
            tr(
                "The environments of {name} share too few genotypes to show any interaction. The genotypes can still "
                "be ranked: as a single trial in the window, or with seedlab vigor --trait yield.",
                name=trial.name,
            )
        )
    is_replicated = table[-1].df > 0 and table[-1].ss > 1e-10 * table[3].ss
    if not is_replicated:
        notes.append(
            tr("The trial has no replication, so interaction cannot be told from error, and nothing is tested.")
        )
        if options.bayesian or options.check_prediction:
            raise InputError(
                tr(
                    "{name} has no replication, so interaction cannot be told from error. Classic AMMI (--method "
                    "ammi) can still give effects, scores and biplots, with no tests.",
                    name=trial.name,
                )
            )
    if options.bayesian:
        run = bayes.SamplerRun(
            yields, options.axes, rng, tick, remainder=options.remainder, separate=options.separate_errors
        )
        posterior = bayes.sample(yields, run)
        fit = Ammi(Axes.of(posterior.table), posterior.kept, posterior.table)
    else:
        tests, wanted = classic.cornelius(yields, table[-1], tick) if is_replicated else ([], min(2, yields.most_axes))
        wanted, reach = (wanted, classic.NEAR) if options.axes is None else (options.axes, classic.FAR)
        fit = classic.steady(yields.means, wanted, reach, tick)
        if fit.shrunk or fit.kept < wanted:
            done = (
                tr("{kept} were kept", kept=fit.kept) + tr(" and shrunk") * fit.shrunk
                if fit.kept < wanted
                else tr("they were shrunk")
            )
            notes.append(tr("With {wanted} axes, EM drifts in the empty cells, so {done}.", wanted=wanted, done=done))
    if floored := int((fit.fitted < yields.floor).sum()):
        notes.append(tr("Predicted yields below zero are given as zero, and flagged: {floored}.", floored=floored))
    accuracy = (
        prediction.check(yields, rng, lambda share: progress(part + (1 - part) * share))
        if options.check_prediction
        else []
    )
    advised = advice.advise(yields, posterior, trial.checks) if posterior else None
    return StabilityAnalysis(trial, options, yields, table, tests, fit, posterior, advised, accuracy, notes)
