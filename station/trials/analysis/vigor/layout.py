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
from station.trials.trial import RATING, Trial

MOST_OBSERVATIONS = 500_000


@dataclass(frozen=True)
class Data:
    values: np.ndarray
    codes: dict[str, np.ndarray]
    """For all four terms, whether the model has them or not."""
    genotypes: list[str]
    graders: list[str]

    def size(self, term: str) -> int:
        return int(self.codes[term].max()) + 1

    def plot_means(self, values: np.ndarray) -> "Data":
        plots = self.codes[PLOT]
        first = np.unique(plots, return_index=True)[1]
        codes = {term: own[first] for term, own in self.codes.items()} | {GRADER: 0 * first}
        return Data(np.bincount(plots, values) / np.bincount(plots), codes, self.genotypes, [""])


def gather(trial: Trial, trait: str, graders: Sequence[str] | None) -> Data:
    chosen = trial.of(trait)
    if not chosen:
        raise InputError(
            tr("{name} has no {trait}. Add it, or choose the column that holds it.", name=trial.name, trait=tr(trait))
        )
    if graders is not None and trait == RATING:
        if not graders:
            raise InputError(tr("No grader is chosen. Choose one or more."))
        present = {name_key(name): name for name in {observation.grader for observation in chosen}}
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
        chosen = [observation for observation in chosen if observation.grader in wanted]
    if len(chosen) > MOST_OBSERVATIONS:
        raise InputError(
            tr(
                "{name} has more than {most_observations:,} values. Analyse each site by itself.",
                name=trial.name,
                most_observations=MOST_OBSERVATIONS,
            )
        )
    plots, plot_codes = coded(observation.plot for observation in chosen)
    genotypes, genotype_codes = coded(plot.genotype for plot in plots)
    names, grader_codes = coded(observation.grader for observation in chosen)
    blocks = coded((plot.environment, plot.block) for plot in plots)[1]
    values = np.array([observation.value for observation in chosen])
    if len(genotypes) < 2 or not np.ptp(values):
        problem = tr("only one genotype") if len(genotypes) < 2 else tr("the same {trait} everywhere", trait=tr(trait))
        raise InputError(
            tr(
                "{name} has {problem}, so there is nothing to rank. Check the columns.",
                name=trial.name,
                problem=problem,
            )
        )
    if len(genotypes) == len(values):
        raise InputError(
            tr(
                "In {name} each genotype has a single {trait}, so genotypes cannot be told from error. Add replicated "
                "checks, a second plot or a second grader.",
                name=trial.name,
                trait=tr(trait),
            )
        )
    codes = {BLOCK: blocks[plot_codes], GENOTYPE: genotype_codes[plot_codes], GRADER: grader_codes, PLOT: plot_codes}
    return Data(values, codes, genotypes, names)


def terms_of(data: Data, asked: Sequence[str] | None) -> dict[str, np.ndarray]:
    """Unless terms are asked for, every one that the data can tell from the others."""
    if asked is not None and (GENOTYPE not in asked or set(asked) - set(TERMS)):
        raise InputError(
            tr(
                "The random terms are {asked!r}. List genotype, and any of block, grader and plot.",
                asked=",".join(asked),
            )
        )
    kept = {GENOTYPE: data.codes[GENOTYPE]}
    for term in (term for term in (PLOT, BLOCK, GRADER) if asked is None or term in asked):
        own = data.codes[term]
        size = data.size(term)
        twins = [name for name, other in kept.items() if data.size(name) == size == len(np.unique(own * size + other))]
        if 1 < size < len(own) and not twins:
            kept[term] = own
        elif asked is not None:
            why = (
                tr("there is only one {term}", term=tr(term))
                if size == 1
                else tr("it cannot be told from {twins}", twins=twins[0] if twins else "error")
            )
            raise InputError(tr("The model cannot have a {term} term: {why}. Leave it out.", term=tr(term), why=why))
    return {term: own for term, own in data.codes.items() if term in kept}


def checks_of(trial: Trial) -> frozenset[str]:
    """Those marked. With none marked in an augmented design, the few genotypes that stand in most blocks."""
    plots = Counter(plot.genotype for plot in trial.plots)
    blocks = len({plot[2:4] for plot in trial.plots})
    repeated = frozenset(name for name, count in plots.items() if count > max(2, 0.7 * blocks))
    is_augmented = Counter(plots.values())[1] >= 0.8 * len(plots)
    return trial.checks or (repeated if is_augmented else frozenset())
