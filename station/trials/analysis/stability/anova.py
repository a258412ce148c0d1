"""The joint analysis of variance of a multi-environment trial, balanced or not."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.sparse import csr_array

from station.trials.analysis.stability.yields import Yields


@dataclass(frozen=True)
class AnovaRow:
    """One source of variation: its degrees of freedom, sum of squares, mean square and F test."""

    source: str
    df: int
    ss: float
    ms: float | None
    f: float | None
    p: float | None


class JointAnova(NamedTuple):
    """The rows of the joint ANOVA, in the order in which their terms enter the model."""

    environment: AnovaRow
    block: AnovaRow
    genotype: AnovaRow
    interaction: AnovaRow
    residual: AnovaRow


class _Residual(NamedTuple):
    """What a model leaves unexplained."""

    ss: float
    df: int


def joint_anova(yields: Yields) -> JointAnova:
    """Sequential (type I) sums of squares, each tested against the residual."""
    values = yields.values - yields.values.mean()
    constant = np.zeros_like(yields.block)
    after_mean = _residual(values, constant, constant)
    after_environments = _residual(values, yields.environment, constant)
    after_blocks = _residual(values, yields.block, constant)
    after_genotypes = _residual(values, yields.genotype, yields.block)
    after_cells = _residual(values, yields.cell, yields.block)

    mean_square = after_cells.ss / after_cells.df if after_cells.df else None
    error = AnovaRow(source="residual", df=after_cells.df, ss=after_cells.ss, ms=mean_square, f=None, p=None)

    def reduction(source: str, before: _Residual, after: _Residual) -> AnovaRow:
        return f_test(source, before.df - after.df, max(before.ss - after.ss, 0), error)

    return JointAnova(
        environment=reduction("environment", after_mean, after_environments),
        block=reduction("block(environment)", after_environments, after_blocks),
        genotype=reduction("genotype", after_blocks, after_genotypes),
        interaction=reduction("genotype:environment", after_genotypes, after_cells),
        residual=error,
    )


def f_test(source: str, df: int, ss: float, error: AnovaRow) -> AnovaRow:
    """The row of a sum of squares, tested against ``error`` unless that is all but zero."""
    mean_square = ss / df if df > 0 else None
    f = None
    p = None
    if mean_square is not None and error.df and error.ss > 1e-12 * ss:
        f = mean_square / (error.ss / error.df)
        p = float(special.fdtrc(df, error.df, f))
    return AnovaRow(source=source, df=df, ss=ss, ms=mean_square, f=f, p=p)


def _residual(values: np.ndarray, absorbed: np.ndarray, other: np.ndarray) -> _Residual:
    """What the additive model of two factors leaves. Let ``absorbed`` be the one with more levels.

    Its means are taken out first. That leaves the other's reduced normal equations, Cb = Q, which explain Q'C⁻Q.
    """
    _, absorbed, sizes = np.unique(absorbed, return_inverse=True, return_counts=True)
    within = values - (np.bincount(absorbed, values) / sizes)[absorbed]
    adjusted_totals = np.bincount(other, within)  # Q
    incidence = csr_array((np.ones(len(absorbed)), (absorbed, other)))
    information = np.diag(np.bincount(other)) - (incidence.T @ (incidence / sizes[:, np.newaxis])).toarray()  # C
    eigenvalues, eigenvectors = np.linalg.eigh(information)
    estimable = eigenvalues > 1e-7
    explained = ((adjusted_totals @ eigenvectors[:, estimable]) ** 2 / eigenvalues[estimable]).sum()
    return _Residual(ss=max(float(within @ within - explained), 0), df=len(values) - len(sizes) - int(estimable.sum()))
