"""From a trial's observations to the terms of its model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from station.core.errors import InputError
from station.core.language import tr
from station.core.text import first_few, name_key
from station.trials.analysis.coding import coded
from station.trials.analysis.vigor.design import BLOCK, GENOTYPE, GRADER, PLOT, TERMS
from station.trials.trial import RATING, Observation, Trial

MOST_OBSERVATIONS = 500_000


@dataclass(frozen=True)
class Data:
    """The observations of one trait as arrays: each one's value, and its level of each term."""

    values: np.ndarray
    codes: dict[str, np.ndarray]
    """For all four terms, whether the model has them or not."""
    genotypes: list[str]
    graders: list[str]

    def size(self, term: str) -> int:
        return int(self.codes[term].max()) + 1

    def plot_means(self, values: np.ndarray) -> "Data":
        """The same trial with one observation a plot, the mean of its ``values``, from one nameless grader."""
        plots = self.codes[PLOT]
        _, first_of_plot = np.unique(plots, return_index=True)
        codes = {term: levels[first_of_plot] for term, levels in self.codes.items()}
        codes[GRADER] = np.zeros_like(first_of_plot)
        return Data(np.bincount(plots, values) / np.bincount(plots), codes, self.genotypes, graders=[""])


def gather(trial: Trial, trait: str, graders: Sequence[str] | None) -> Data:
    """The trial's observations of a trait, from these graders or from all. Refuses what cannot be ranked."""
    chosen = trial.of(trait)
    if not chosen:
        raise InputError(
            tr("{name} has no {trait}. Add it, or choose the column that holds it.", name=trial.name, trait=tr(trait))
        )
    if graders is not None and trait == RATING:
        chosen = _by_graders(trial, chosen, graders)
    if len(chosen) > MOST_OBSERVATIONS:
        raise InputError(
            tr(
                "{name} has more than {most_observations:,} values. Analyse each site by itself.",
                name=trial.name,
                most_observations=MOST_OBSERVATIONS,
            )
        )
    plots, plot_codes = coded(observation.plot for observation in chosen)
    genotypes, genotype_of_plot = coded(plot.genotype for plot in plots)
    _, block_of_plot = coded((plot.environment, plot.block) for plot in plots)
    grader_names, grader_codes = coded(observation.grader for observation in chosen)
    values = np.array([observation.value for observation in chosen])
    _check_rankable(trial, trait, len(genotypes), values)
    codes = {
        BLOCK: block_of_plot[plot_codes],
        GENOTYPE: genotype_of_plot[plot_codes],
        GRADER: grader_codes,
        PLOT: plot_codes,
    }
    return Data(values, codes, genotypes, grader_names)


def _by_graders(trial: Trial, ratings: list[Observation], graders: Sequence[str]) -> list[Observation]:
    if not graders:
        raise InputError(tr("No grader is chosen. Choose one or more."))
    present = {name_key(name): name for name in {rating.grader for rating in ratings}}
    if absent := [name for name in graders if name_key(name) not in present]:
        known = first_few(sorted(filter(None, present.values()))) or tr("none by name")
        raise InputError(
            tr(
                "{name} has no ratings from {absent!r}. Its graders are: {known}.",
                name=trial.name,
                absent=absent[0],
                known=known,
            )
        )
    wanted = {present[name_key(name)] for name in graders}
    return [rating for rating in ratings if rating.grader in wanted]


def _check_rankable(trial: Trial, trait: str, genotypes: int, values: np.ndarray) -> None:
    if genotypes < 2 or not np.ptp(values):
        problem = tr("only one genotype") if genotypes < 2 else tr("the same {trait} everywhere", trait=tr(trait))
        raise InputError(
            tr(
                "{name} has {problem}, so there is nothing to rank. Check the columns.",
                name=trial.name,
                problem=problem,
            )
        )
    if genotypes == len(values):
        raise InputError(
            tr(
                "In {name} each genotype has a single {trait}, so genotypes cannot be told from error. Add replicated "
                "checks, a second plot or a second grader.",
                name=trial.name,
                trait=tr(trait),
            )
        )


def terms_of(data: Data, asked: Sequence[str] | None) -> dict[str, np.ndarray]:
    """The codes of the model's random terms: those asked for, or else all that the data can tell apart."""
    if asked is not None and (GENOTYPE not in asked or set(asked) - set(TERMS)):
        raise InputError(
            tr(
                "The random terms are {asked!r}. List genotype, and any of block, grader and plot.",
                asked=",".join(asked),
            )
        )
    kept = [GENOTYPE]
    for term in (PLOT, BLOCK, GRADER):
        if asked is not None and term not in asked:
            continue
        size = data.size(term)
        twins = [other for other in kept if _are_confounded(data, term, other)]
        if 1 < size < len(data.values) and not twins:
            kept.append(term)
        elif asked is not None:
            if size == 1:
                why = tr("there is only one {term}", term=tr(term))
            else:
                why = tr("it cannot be told from {twins}", twins=tr(twins[0] if twins else "error"))
            raise InputError(tr("The model cannot have a {term} term: {why}. Leave it out.", term=tr(term), why=why))
    return {term: levels for term, levels in data.codes.items() if term in kept}


def _are_confounded(data: Data, first: str, second: str) -> bool:
    """Whether two terms group the observations in the same way."""
    size = data.size(first)
    return data.size(second) == size and len(np.unique(data.codes[first] * size + data.codes[second])) == size


def checks_of(trial: Trial) -> frozenset[str]:
    """The checks: those marked, or with none marked in an augmented design, the genotypes that stand in most blocks."""
    if trial.checks:
        return trial.checks
    plot_counts = Counter(plot.genotype for plot in trial.plots)
    unreplicated = sum(count == 1 for count in plot_counts.values())
    is_augmented = unreplicated >= 0.8 * len(plot_counts)
    if not is_augmented:
        return frozenset()
    blocks = len({(plot.block, plot.environment) for plot in trial.plots})
    return frozenset(name for name, count in plot_counts.items() if count > max(2, 0.7 * blocks))
