"""The paper's comparison of methods and numbers of graders, with each other and with biomass."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from station.core.errors import InputError
from station.core.language import tr
from station.trials.analysis.ranks import spearman
from station.trials.analysis.vigor.analysis import VigorAnalysis, analyse
from station.trials.analysis.vigor.options import VigorMethod
from station.trials.trial import BIOMASS, RATING


@dataclass(frozen=True)
class Agreement:
    spearman: float | None
    coincidence: float
    """Hamblin and Zimmermann's: the share of the selected that are the same, beyond chance."""
    response: float | None
    """The gain in the second analysis' effects from the first one's selection."""


@dataclass(frozen=True)
class Scenario:
    graders: list[str]
    analyses: dict[str, VigorAnalysis]
    """By method, and under ``biomass`` that of the biomass."""


@dataclass(frozen=True)
class Comparison:
    scenarios: list[Scenario]
    without: dict[str, float]
    """For each grader, the share of the selected that stay so without their ratings."""


def paired(first: VigorAnalysis, second: VigorAnalysis) -> tuple[np.ndarray, np.ndarray]:
    """The places in each of the candidates that both have."""
    names = [np.array(each.data.genotypes)[each.selection.candidates] for each in (first, second)]
    _, here, there = np.intersect1d(*names, return_indices=True)
    return first.selection.candidates[here], second.selection.candidates[there]


def agreement(first: VigorAnalysis, second: VigorAnalysis) -> Agreement:
    """Positive where the two agree on what is better, whichever way their scales run."""
    here, there = paired(first, second)
    ours = np.isin(here, first.selection.selected)
    theirs = np.isin(there, second.selection.selected)
    chance = ours.sum() * theirs.mean()
    sign = 1 if first.higher_is_better == second.higher_is_better else -1
    return Agreement(
        spearman(sign * first.effects[here], second.effects[there]),
        float(((ours & theirs).sum() - chance) / max(theirs.sum() - chance, 1e-9)),
        float(second.effects[there[ours]].mean() - second.effects[there].mean()) if ours.any() else None,
    )


def compare(main: VigorAnalysis, progress: Callable[[float], None]) -> Comparison:
    """With the first grader, the first three, and all. A scenario that cannot be fitted is left out."""
    if main.trait != RATING:
        raise InputError(tr("The comparison is of ways to analyse ratings. Choose the ratings."))
    trial = main.trial
    graders = main.data.graders
    panels = [graders[:size] for size in sorted({1, min(3, len(graders)), len(graders)})]
    left_out = graders if 1 < len(graders) <= 12 else []
    done = 0
    total = len(panels) * len(VigorMethod) + len(left_out) + 1

    def run(method: VigorMethod, panel: list[str], trait: str = RATING) -> VigorAnalysis | None:
        nonlocal done
        terms = main.options.terms if trait == RATING else None
        if terms:  # The paper's model: a grader term only where there are several, and their ratings are kept apart.
            terms = [
                term for term in terms if term not in ("grader", "plot") or (len(panel) > 1 and not method.is_linear)
            ]
        higher = main.higher_is_better or trait != RATING
        options = replace(main.options, method=method, trait=trait, graders=panel, terms=terms, higher_is_better=higher)
        try:
            return analyse(trial, options, partial(lambda start, share: progress((start + share) / total), done))
        except InputError:
            return None
        finally:
            done += 1

    biomass = run(VigorMethod.LMM, graders, BIOMASS)
    scenarios = []
    without = {}
    for panel in panels:
        found = {m.value: main if (m, panel) == (main.method, graders) else run(m, panel) for m in VigorMethod}
        if any(found.values()):
            scenarios.append(Scenario(panel, {name: own for name, own in (found | {BIOMASS: biomass}).items() if own}))
    for name in left_out:
        if rest := run(
            VigorMethod.GLMM if main.method is VigorMethod.BAYES else main.method, [g for g in graders if g != name]
        ):
            ours, theirs = ({each.data.genotypes[index] for index in each.selection.selected} for each in (main, rest))
            without[name] = len(ours & theirs) / len(ours)
    return Comparison(scenarios, without)
