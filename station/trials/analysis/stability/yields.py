"""The plots of a multi-environment trial, as arrays."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from station.core.errors import InputError
from station.core.language import tr
from station.core.text import first_few, natural_order
from station.trials.analysis.coding import coded
from station.trials.trial import YIELD, Trial

MOST_GENOTYPES = 3000
MOST_ENVIRONMENTS = 300
MOST_CELLS = 100_000
MOST_BLOCKS = 3000


@dataclass(frozen=True)
class Yields:
    genotypes: list[str]
    environments: list[str]
    locations: list[str]
    """Of each environment, or "" where it is not known."""
    values: np.ndarray
    genotype: np.ndarray
    environment: np.ndarray
    block: np.ndarray
    """No two environments share one."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.genotypes), len(self.environments)

    @property
    def most_axes(self) -> int:
        return min(self.shape) - 1

    @property
    def floor(self) -> float:
        """The least possible yield. Values that go below zero are not yields as weighed."""
        return 0.0 if self.values.min() >= 0 else -np.inf

    @cached_property
    def cell(self) -> np.ndarray:
        return self.genotype * len(self.environments) + self.environment

    def by_cell(self, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.cell, values, self.shape[0] * self.shape[1]).reshape(self.shape)

    @cached_property
    def counts(self) -> np.ndarray:
        return self.by_cell()

    @cached_property
    def means(self) -> np.ndarray:
        """NaN in an empty cell."""
        return self.by_cell(self.values) / np.where(self.counts, self.counts, np.nan)

    def groups(self) -> np.ndarray:
        """For each genotype and then each environment, the part of the design that it is connected to."""
        size = sum(self.shape)
        links = csr_array((np.ones(len(self.values)), (self.genotype, self.shape[0] + self.environment)), (size, size))
        return connected_components(links, directed=False)[1]

    def without(self, cells: np.ndarray) -> "Yields":
        kept = ~np.isin(self.cell, cells)
        arrays = {name: getattr(self, name)[kept] for name in ("values", "genotype", "environment")}
        return replace(self, **arrays, block=np.unique(self.block[kept], return_inverse=True)[1])


def gather(trial: Trial) -> Yields:
    plots = [each.plot for each in trial.of(YIELD)]
    values = np.array([each.value for each in trial.of(YIELD)])
    if not plots:
        raise InputError(
            tr("{name} has no yield. Add it, or choose its column, as with --column yield=NAME.", name=trial.name)
        )
    genotypes, environments = (
        sorted(names, key=lambda name: (natural_order(name), name))
        for names in ({plot.genotype for plot in plots}, {plot.environment for plot in plots})
    )
    if len(environments) < 2:
        raise InputError(
            tr(
                "{name} has only one environment, and stability needs two or more. Its genotypes can still be ranked: "
                "as a single trial in the window, or with seedlab vigor --trait yield.",
                name=trial.name,
            )
        )
    if len(genotypes) < 2:
        raise InputError(
            tr("{name} has only one genotype, so only its environments' means can be computed.", name=trial.name)
        )
    blocks, block = coded((plot.environment, plot.block) for plot in plots)
    for count, most, what in (
        (len(genotypes), MOST_GENOTYPES, tr("genotypes")),
        (len(environments), MOST_ENVIRONMENTS, tr("environments")),
        (len(blocks), MOST_BLOCKS, tr("blocks")),
        (len(genotypes) * len(environments), MOST_CELLS, tr("pairs of genotype and environment")),
    ):
        if count > most:
            raise InputError(
                tr(
                    "{name} has {count:,} {what}, and the limit is {most:,}. Check the columns.",
                    name=trial.name,
                    count=count,
                    what=what,
                    most=most,
                )
            )
    where = {plot.environment: plot.location for plot in plots}
    found = Yields(
        genotypes,
        environments,
        [where[name] for name in environments],
        values,
        coded([*genotypes, *(plot.genotype for plot in plots)])[1][len(genotypes) :],
        coded([*environments, *(plot.environment for plot in plots)])[1][len(environments) :],
        block,
    )
    parts = found.groups()[len(genotypes) :]
    if parts.max():
        apart = [name for name, part in zip(environments, parts, strict=True) if part == np.bincount(parts).argmin()]
        raise InputError(
            tr(
                "The design of {name} is disconnected: the environments {apart} share no genotype with the rest. Each "
                "part can still be analysed by itself. Check how the genotypes are spelled.",
                name=trial.name,
                apart=first_few(apart),
            )
        )
    if not np.nanmax(np.nanmax(found.means, axis=0) - np.nanmin(found.means, axis=0)):
        raise InputError(tr("In {name} all genotypes yield the same. Check the yield column.", name=trial.name))
    return found
