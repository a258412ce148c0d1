"""An analysis of a multi-environment trial, for programs."""

from dataclasses import asdict
from typing import Any

import numpy as np

from station.core.statistics.estimate import from_draws
from station.trials.analysis.stability import classic
from station.trials.analysis.stability.analysis import StabilityAnalysis


def document(analysis: StabilityAnalysis) -> dict[str, Any]:
    yields = analysis.yields
    axes = analysis.ammi.axes
    kept = analysis.ammi.kept
    posterior = analysis.posterior
    (asv, waas) = classic.indices(axes, kept)
    scores = analysis.scores[:, :kept].tolist()
    predicted = analysis.predicted
    genotypes: dict[str, dict[str, Any]] = {
        name: {
            "effect": axes.genotype_effects[at],
            "scores": scores[at],
            "asv": None if asv is None else asv[at],
            "waas": waas[at],
            "check": name in analysis.trial.checks,
        }
        for at, name in enumerate(yields.genotypes)
    }
    environments: dict[str, dict[str, Any]] = {
        name: {
            "effect": axes.environment_effects[at],
            "scores": scores[len(genotypes) + at],
            "winner": yields.genotypes[predicted[:, at].argmax()],
        }
        for at, name in enumerate(yields.environments)
    }
    found: dict[str, Any] = {
        "method": "bayes" if posterior else "ammi",
        "axes": kept,
        "singular_values": axes.values.tolist(),
        "shares": analysis.shares.tolist(),
        "grand_mean": axes.mean,
        "anova": list(map(asdict, analysis.anova)),
        "cornelius_fr": [asdict(test) | {"axes_kept": int(test.source)} for test in analysis.tests],
        "shrunk": analysis.ammi.shrunk,
        "notes": analysis.notes,
        "prediction_check": list(map(asdict, analysis.accuracy)),
    }
    if posterior and (advice := analysis.advice):
        values = [from_draws(own) for own in posterior.singular_values.transpose(2, 0, 1)]
        winners = [{"winner": yields.genotypes[own.argmax()], "probability": own.max()} for own in posterior.wins.T]
        for at, own in enumerate(genotypes.values()):
            own |= {
                "interval": asdict(advice.effects[at]),
                "standing": advice.standings[at],
                "above_average": bool(advice.above_average[at]),
            }
            own["over_checks"] = {name: chances[at] for name, chances in advice.over_checks.items()}
            own["region"] = posterior.spreads[at].tolist()
        for at, own in enumerate(environments.values()):
            own |= winners[at] | {"adds_to_interaction": at not in advice.idle_environments}
        found |= {
            "singular_values": [own.mean for own in values],
            "singular_value_intervals": list(map(asdict, values)),
            "variances": {name: float(own.mean()) for name, own in posterior.variances.items()},
            "criteria": [
                asdict(own) | {"aicm": aicm} for own, aicm in zip(posterior.criteria, posterior.aicm, strict=True)
            ],
            "locations": dict(zip(posterior.sites, winners[len(environments) :], strict=True)),
            "groups": [[yields.genotypes[at] for at in group] for group in advice.groups],
            "converged": posterior.converged,
            "min_ess": posterior.min_ess,
            "max_rhat": posterior.max_rhat,
        }
    cells = [
        {
            "genotype": yields.genotypes[at[0]],
            "environment": yields.environments[at[1]],
            "predicted": value,
            "sd": posterior and posterior.table_sd[at],
            "observed": yields.means[at] if yields.counts[at] else None,
            "floored": bool(analysis.ammi.fitted[at] < value),
        }
        for at, value in np.ndenumerate(predicted)
    ]
    return found | {"genotypes": genotypes, "environments": environments, "cells": cells}
