"""An analysis of ratings, for programs."""

from dataclasses import asdict
from typing import Any

import numpy as np
from scipy import special

from station.trials.analysis.vigor import selection
from station.trials.analysis.vigor.analysis import VigorAnalysis
from station.trials.analysis.vigor.comparison import Comparison, agreement


def p_value(statistic: float) -> float:
    """On one df, and not halved, as lmerTest gives it."""
    return float(special.chdtrc(1, statistic))


def category_shares(analysis: VigorAnalysis) -> dict[str, list[float]]:
    fit = analysis.fit
    chosen = analysis.selection
    groups = {"all": chosen.candidates, "selected": chosen.selected}
    chances = selection.category_chances(fit)
    return {name: chances[own].mean(axis=0).tolist() for name, own in groups.items()} | {
        f"average_of_{name}": selection.average_genotype_chances(fit, own).tolist() for name, own in groups.items()
    }


def shapiro_wilk(residuals: np.ndarray) -> dict[str, float] | None:
    """Of at most 5,000, evenly spaced, beyond which its p is not accurate."""
    from scipy.stats import shapiro

    some = residuals[:: 1 + (len(residuals) - 1) // 5000]
    return dict(zip(("w", "p"), map(float, shapiro(some)), strict=True)) if len(some) > 2 and np.ptp(some) else None


def document(analysis: VigorAnalysis, comparison: Comparison | None = None) -> dict[str, Any]:
    fit = analysis.fit
    chosen = analysis.selection
    names = analysis.data.genotypes
    ranks = {index: rank for rank, index in enumerate(chosen.order[~analysis.is_check[chosen.order]].tolist(), start=1)}
    genotypes = {
        names[index]: {
            "effect": float(analysis.effects[index]),
            "sd": float(fit.sds[index]),
            "expected": float(analysis.expected[index]),
            "rank": ranks.get(index),
            "check": index not in ranks,
            "selected": index in ranks and ranks[index] <= len(chosen.selected),
            "chance_top": float(chosen.chance_top[index]) if index in ranks else None,
            "chance_over_checks": float(over[index])
            if index in ranks and (over := chosen.chance_over_checks) is not None
            else None,
        }
        for index in chosen.order.tolist()
    }
    found = {
        "method": analysis.method,
        "trait": analysis.trait,
        "better": "higher" if analysis.higher_is_better else "lower",
        "observations": fit.equations.design.count,
        "plot_means": analysis.on_means,
        "converged": bool(fit.converged),
        "variances": {name: own.mean for name, own in fit.variances.items()},
        "variance_intervals": {name: asdict(own) for name, own in fit.variances.items()},
        "categories": analysis.categories.tolist() if fit.thresholds else None,
        "thresholds": [own.mean for own in fit.thresholds],
        "threshold_intervals": list(map(asdict, fit.thresholds)),
        "intercept": fit.intercept,
        "loglik": fit.loglik,
        "lrt": {name: {"statistic": own, "p": p_value(own)} for name, own in fit.tests.items()},
        "repeatability": fit.repeatability.mean,
        "repeatability_interval": asdict(fit.repeatability),
        "latent_ratio": fit.latent_ratio,
        "top_share": analysis.options.top_share,
        "selected": [names[index] for index in chosen.selected],
        "gain": {"model_scale": chosen.gain(analysis.effects), "own_scale": chosen.gain(analysis.expected)},
        "category_shares": category_shares(analysis) if fit.thresholds else None,
        "graders": list(map(asdict, analysis.graders)),
        "panel_sizes": list(map(asdict, analysis.panel_sizes)),
    }
    if analysis.box_cox and fit.residuals is not None:
        found |= {"boxcox": asdict(analysis.box_cox), "shapiro_wilk": shapiro_wilk(fit.residuals)}
    if fit.chains:
        found |= {"prior": analysis.options.prior, "min_ess": fit.min_ess, "max_rhat": fit.max_rhat}
        found["diagnostics"] = {name: asdict(own) for name, own in fit.diagnoses.items()}
    if comparison:
        found["kept_without_grader"] = comparison.without
        found["comparison"] = [
            {"graders": scenario.graders, "method": name, "against": other, **asdict(agreement(own, second))}
            for scenario in comparison.scenarios
            for name, own in scenario.analyses.items()
            for other, second in scenario.analyses.items()
        ]
    return found | {"genotypes": genotypes}
