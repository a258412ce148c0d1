"""Cultivar models, the paper's study and trays, as report blocks."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from calibration.cultivar import study
from calibration.cultivar.card import ModelCard
from calibration.cultivar.chemometrics import Scaling, bin_name
from calibration.cultivar.study import Study, Trial
from calibration.cultivar.training import Seeds
from station.engines.estimate import Estimate, from_share
from station.reports import plots
from station.reports.model import (
    SIMULATED,
    Block,
    Cell,
    Facts,
    Figure,
    Finding,
    Gallery,
    Number,
    Paragraph,
    Report,
    Section,
    Table,
    number,
    percent,
)
from station.reports.viability import interval


def accuracy(card: ModelCard) -> Estimate:
    return from_share(card.assessment.accuracy, card.assessment.effective_seeds)


def turned_away(card: ModelCard) -> float:
    return float(np.mean(np.array(card.assessment.confusion)[:, -1] / card.seeds))


def model_document(card: ModelCard) -> dict[str, Any]:
    values = asdict(card)
    by_cultivar = {
        "confusion": values["assessment"]["confusion"],
        "left_out_caught": dict(zip(card.cultivars, card.assessment.left_out_caught, strict=True)),
    }
    del values["assessment"]
    return (
        values
        | {
            "accuracy": card.assessment.accuracy,
            "accuracy_interval": asdict(accuracy(card)),
            "turned_away": turned_away(card),
        }
        | by_cultivar
    )


def _how_tested(card: ModelCard) -> str:
    if card.held_out == "seeds":
        return (
            "Each cultivar's references are from one lot and day, or do not say. On another lot or day it may do worse."
        )
    exceptions = (
        f" That was not possible for {', '.join(card.not_held_out)}, which may be flattered."
        if card.not_held_out
        else ""
    )
    return f"Whole {card.held_out} were held out.{exceptions}"


def model_finding(card: ModelCard) -> Finding:
    estimate = accuracy(card)
    text = (
        f"95% interval {interval(estimate, 100, 1)}%, by repeated cross-validation on {sum(card.seeds):,} seeds. "
        f"It turns {turned_away(card):.1%} of its own cultivars' seeds away as unknown. {_how_tested(card)}"
    )
    return Finding("Cultivar model", f"Right on {estimate.mean:.1%} of seeds that it was not trained on", text)


def model_blocks(card: ModelCard) -> list[Block]:
    facts = [
        ("Reads", card.description),
        ("References", card.references + " (simulated)" * card.simulated),
        ("Trained", f"{card.trained_at[:10]}, {card.software}"),
    ]
    rows: list[list[Cell]] = [
        [
            cultivar,
            seeds,
            percent(row[index] / seeds),
            percent(max(1 - (row[index] + row[-1]) / seeds, 0)),
            percent(row[-1] / seeds),
            percent(caught, 0),
        ]
        for index, (cultivar, seeds, row, caught) in enumerate(
            zip(card.cultivars, card.seeds, card.assessment.confusion, card.assessment.left_out_caught, strict=True)
        )
    ]
    columns = ["Cultivar", "Seeds", "Read right, %", "As another, %", "As unknown, %", "Caught if untrained, %"]
    note = (
        "The last column is how often the cultivar is called unknown when it is left out of training. Where that "
        "is low, a similar cultivar that the model has never seen would pass as a known one."
    )
    return [Facts(facts), Table("The model on each cultivar", columns, rows, note)]


def confusion_table(title: str, cultivars: Sequence[str], counts: Sequence[Sequence[float]], digits: int = 0) -> Table:
    """Past a few cultivars a matrix is too wide to read, and its cells are listed instead."""
    read = [*cultivars, "unknown"][: len(counts[0])]
    if len(cultivars) <= 7:
        rows: list[list[Cell]] = [
            [name, *(Number(n, digits) for n in row)] for name, row in zip(cultivars, counts, strict=True)
        ]
        return Table(title, ["True cultivar", *read], rows)
    rows = [
        [name, other, Number(n, digits)]
        for name, row in zip(cultivars, counts, strict=True)
        for other, n in zip(read, row, strict=True)
        if n
    ]
    return Table(title, ["True cultivar", "Read as", "Seeds"], rows)


def study_report(
    name: str, cultivars: list[str], seeds: Seeds, result: Study, scaling: Scaling, *, simulated: bool
) -> Report:
    pls, spa = study.best(result.pls), study.best(result.spa)
    text = (
        f"These are the paper's figures, on the {int((~result.training).sum())} test seeds of one Kennard-Stone split, "
        f"from {scaling} histograms. That split keeps the typical seeds for testing, which flatters a model. For the "
        "accuracy to expect, train a model and read its cross-validation."
    )
    comparison: list[list[Cell]] = [
        [a.channels, percent(b.training_rate), b.size, percent(a.training_rate), a.size]
        for a, b in zip(result.pls, result.spa, strict=True)
    ]
    columns = ["Channels", "SPA-LDA, %", "Variables", "PLS-DA, %", "Factors"]
    note = "Correct classification of the training seeds; for PLS-DA by leave-one-out. The best rows are used below."
    axes = [f"PC{index} ({share:.0%})" for index, share in enumerate(result.pca_shares, start=1)]
    figures = [
        Figure("PCA scores", partial(plots.scores, result.pca_scores, seeds.labels, cultivars, axes)),
        Figure(
            "SPA-LDA discriminant scores",
            partial(plots.scores, result.discriminant_scores, seeds.labels, cultivars, ["DF1", "DF2"]),
        ),
    ]
    means = Figure(
        "Mean histograms, with the variables that SPA chose",
        partial(plots.histograms, seeds.histograms, seeds.labels, result.variables),
    )
    thresholds: list[list[Cell]] = [
        [c, number(t, 3)] for c, t in zip(cultivars, result.thresholds.tolist(), strict=True)
    ]
    blocks: list[Block] = [
        Finding("The paper's method", f"PLS-DA {pls.test_rate:.1%}, SPA-LDA {spa.test_rate:.1%}", text, "caution"),
        Gallery(figures, 2, 60),
        Gallery([means], 1, 45),
        Paragraph(f"SPA chose: {', '.join(map(bin_name, result.variables))}."),
        Table("Channel comparison", columns, comparison, note),
        confusion_table(f"Test seeds by PLS-DA on {pls.channels}", cultivars, pls.confusion.tolist()),
        confusion_table(f"Test seeds by SPA-LDA on {spa.channels}", cultivars, spa.confusion.tolist()),
        Table("Bayesian thresholds of PLS-DA", ["Cultivar", "Threshold"], thresholds),
    ]
    data = {
        "cultivars": cultivars,
        "scaling": scaling,
        "simulated": simulated,
        "pls_da": _trials(result.pls) | {"thresholds": result.thresholds.tolist()},
        "spa_lda": _trials(result.spa) | {"variables": list(map(bin_name, result.variables))},
        "pca_shares": result.pca_shares.tolist(),
    }
    return Report("Histogram study", name, "", "", [SIMULATED] * simulated, [Section("Result", blocks)], data)


def _trials(trials: list[Trial]) -> dict[str, Any]:
    best = study.best(trials)
    compared = [
        {"channels": t.channels, "training_rate": t.training_rate, "size": t.size, "test_rate": t.test_rate}
        for t in trials
    ]
    return {
        "channels": best.channels,
        "kennard_stone_accuracy": best.test_rate,
        "confusion": best.confusion.tolist(),
        "comparison": compared,
    }


def tray_table(seeds: Sequence[dict[str, Any]]) -> Table:
    unit, digits = ("mm", 2) if seeds and seeds[0]["length_mm"] else ("px", 0)
    sizes = f"length_{unit}", f"width_{unit}", "area_mm2" if unit == "mm" else "area_px"
    named = ["cultivar"] if seeds and "cultivar" in seeds[0] else []
    rows: list[list[Cell]] = [
        [
            seed["number"],
            *(seed[name] for name in named),
            *(Number(seed[name], digits) for name in sizes),
            *(Number(value, 0) for value in seed["lab"]),
            "cut" if seed["cut_by_frame"] else "",
        ]
        for seed in seeds
    ]
    columns = [f"Length, {unit}", f"Width, {unit}", f"Area, {unit}²", "L*", "a*", "b*", "Frame"]
    return Table("Seeds", ["Seed", *map(str.capitalize, named), *columns], rows)
