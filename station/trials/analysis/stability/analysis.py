"""One analysis of a multi-environment trial."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from station.core.errors import InputError
from station.core.language import tr
from station.trials.analysis.stability import advice, bayes, classic, prediction
from station.trials.analysis.stability.advice import Advice
from station.trials.analysis.stability.anova import AnovaRow, JointAnova, joint_anova
from station.trials.analysis.stability.bayes import AmmiPosterior
from station.trials.analysis.stability.classic import Ammi, Axes
from station.trials.analysis.stability.prediction import PredictionAccuracy
from station.trials.analysis.stability.yields import Yields, gather
from station.trials.trial import Trial


@dataclass(frozen=True)
class StabilityOptions:
    """The choices for one analysis of stability. With ``axes`` None, the data choose them."""

    bayesian: bool = True
    axes: int | None = None
    separate_errors: bool = False
    remainder: bool = True
    """Whether the interaction beyond the axes has a term of its own. In the paper it counts as error."""
    check_prediction: bool = False
    seed: int = 1


@dataclass(frozen=True)
class StabilityAnalysis:
    """The result of analysing a trial across its environments. Only the Bayesian method gives advice."""

    trial: Trial
    options: StabilityOptions
    yields: Yields
    anova: JointAnova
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
        """The table of predicted yields, none below the least possible."""
        return np.maximum(self.ammi.fitted, self.yields.floor)

    @property
    def shares(self) -> np.ndarray:
        """Each axis' share of the interaction's sum of squares."""
        return self.posterior.shares if self.posterior else self.ammi.axes.shares

    @property
    def scores(self) -> np.ndarray:
        return self.posterior.scores if self.posterior else self.ammi.axes.scores


def analyse(
    trial: Trial, options: StabilityOptions, progress: Callable[[float], None] = lambda _share: None
) -> StabilityAnalysis:
    """Fit classic or Bayesian AMMI to the trial's yields, and cross-validate if that is asked for."""
    yields = gather(trial)
    if options.axes is not None and not 0 <= options.axes <= yields.most_axes:
        raise InputError(
            tr(
                "The interaction of {name} has {most_axes} axes. Keep 0 to {most_axes}.",
                name=trial.name,
                most_axes=yields.most_axes,
            )
        )

    anova = joint_anova(yields)
    if anova.interaction.df < 1:
        raise InputError(
            tr(
                "The environments of {name} share too few genotypes to show any interaction. The genotypes can still "
                "be ranked: as a single trial in the window, or with seedlab vigor --trait yield.",
                name=trial.name,
            )
        )
    notes = []
    is_replicated = anova.residual.df > 0 and anova.residual.ss > 1e-10 * anova.interaction.ss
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

    rng = np.random.default_rng(options.seed)
    fitting_share = 0.15 if options.check_prediction else 1  # Of the progress.
    steps = 0

    def tick() -> None:
        nonlocal steps
        steps += 1
        progress(fitting_share * steps / (steps + 1000))

    tests: list[AnovaRow] = []
    posterior = None
    if options.bayesian:
        run = bayes.SamplerRun(
            yields, options.axes, rng, tick, remainder=options.remainder, separate=options.separate_errors
        )
        posterior = bayes.sample(yields, run)
        ammi = Ammi(Axes.of(posterior.table), posterior.kept, posterior.table)
    else:
        wanted = min(2, yields.most_axes)
        if is_replicated:
            tests, wanted = classic.cornelius(yields, anova.residual, tick)
        reach = classic.NEAR
        if options.axes is not None:
            wanted = options.axes
            reach = classic.FAR
        ammi = classic.fit(yields.means, wanted, reach, tick)
        if ammi.shrunk or ammi.kept < wanted:
            notes.append(_drift_note(ammi, wanted))
    if floored := int((ammi.fitted < yields.floor).sum()):
        notes.append(tr("Predicted yields below zero are given as zero, and flagged: {floored}.", floored=floored))

    accuracy = []
    if options.check_prediction:
        accuracy = prediction.check(yields, rng, lambda share: progress(fitting_share + (1 - fitting_share) * share))
    return StabilityAnalysis(
        trial=trial,
        options=options,
        yields=yields,
        anova=anova,
        tests=tests,
        ammi=ammi,
        posterior=posterior,
        advice=advice.advise(yields, posterior, trial.checks) if posterior else None,
        accuracy=accuracy,
        notes=notes,
    )


def _drift_note(ammi: Ammi, wanted: int) -> str:
    if ammi.kept < wanted:
        done = tr("{kept} were kept", kept=ammi.kept)
        if ammi.shrunk:
            done += tr(" and shrunk")
    else:
        done = tr("they were shrunk")
    return tr("With {wanted} axes, EM drifts in the empty cells, so {done}.", wanted=wanted, done=done)
