"""The Bayesian threshold model: chains that run until they have converged, and their summary."""

from collections.abc import Callable

import numpy as np

from station.core.statistics import chains
from station.core.statistics.estimate import from_draws
from station.trials.analysis.vigor.design import GENOTYPE, Design
from station.trials.analysis.vigor.equations import Equations
from station.trials.analysis.vigor.options import Prior
from station.trials.analysis.vigor.result import Draws, Fit, draws_wanted
from station.trials.analysis.vigor.sampler import Chain
from station.trials.analysis.vigor.threshold import Laplace

_CHAINS = 4
_WARM_UP = 60
_FIRST_ROUND = 500
_MOST_DRAWS = 8000
_CULLIS_DRAWS = 100


def fit(
    design: Design,
    categories: np.ndarray,
    prior: Prior,
    rng: np.random.Generator,
    progress: Callable[[float], None] = lambda _share: None,
    most_draws: int = _MOST_DRAWS,
) -> Fit:
    laplace = Laplace(design, categories, lambda: progress(0))
    variances, thresholds = laplace.unpack(laplace.best(0.01)[0].x)
    means = laplace.mode(variances, thresholds)[2].fitted
    walkers = []
    for _ in range(_CHAINS):
        apart = {name: (value + 0.01) * rng.lognormal(0, 0.7) for name, value in variances.items()}
        walkers.append(walker := Chain(design, categories, prior, apart, thresholds, means, rng))
        for _ in range(_WARM_UP):
            progress(0)
            walker.step()
        walker.adapting = False

    names = [*design.terms, *(f"threshold {number}" for number in range(1, len(thresholds) + 1))]
    rows: list[list[list[float]]] = []
    moments = np.zeros((2, design.sizes[GENOTYPE]))
    crossed = np.zeros(design.width)
    kept = []
    wanted = min(_FIRST_ROUND, most_draws)
    stride = max(_CHAINS * _FIRST_ROUND // draws_wanted(len(moments[0])), 1)
    while True:
        while len(rows) < wanted:
            progress(len(rows) / (len(rows) + _FIRST_ROUND / 2))
            for walker in walkers:
                walker.step()
                moments += walker.genotype_means, walker.genotype_means**2 + walker.genotype_sds**2
                crossed += walker.crossed
            if len(rows) % stride == 0:
                kept += [np.array([walker.genotype_means, walker.genotype_sds], np.float32) for walker in walkers]
            rows.append([[*walker.variances.values(), *walker.thresholds] for walker in walkers])
        draws = dict(zip(names, np.array(rows).T, strict=True))
        diagnoses = {name: chains.diagnose(own) for name, own in draws.items()}
        if (converged := all(each.converged for each in diagnoses.values())) or wanted >= most_draws:
            break
        wanted = min(2 * wanted, most_draws)
        stride = 2 * stride
        kept = _every_other_step(kept)

    flat = np.array(rows).reshape(-1, len(names))
    sds = len(design.terms)
    mean, square = moments / len(flat)

    def equations_at(row: np.ndarray) -> Equations:
        progress(0.97)
        return laplace.mode(dict(zip(design.terms, row[:sds], strict=True)), row[sds:], 0.5)[1]

    # Spread evenly over the genetic variance, which all but decides the repeatability.
    ranked = flat[np.argsort(draws[GENOTYPE].T.ravel())]
    chosen = ranked[((np.arange(_CULLIS_DRAWS) + 0.5) * len(flat) / _CULLIS_DRAWS).astype(int)]
    return Fit(
        {name: from_draws(draws[name]) for name in design.terms},
        from_draws(np.array([equations_at(row).repeatability() for row in chosen]), bounds=(0, 1)),
        {GENOTYPE: mean} | {name: crossed[span] / len(flat) for name, span in design.spans.items()},
        np.sqrt(square - mean**2),
        Draws(*np.array(kept).swapaxes(0, 1)),
        equations_at(np.median(flat, axis=0)),
        converged,
        thresholds=[from_draws(draws[name]) for name in names[sds:]],
        chains=draws,
        diagnoses=diagnoses,
    )


def _every_other_step(kept: list[np.ndarray]) -> list[np.ndarray]:
    return [each for index, each in enumerate(kept) if index // _CHAINS % 2 == 0]
