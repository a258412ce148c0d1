"""Cultivar models, the paper's study and trays, as report blocks."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from calibration.cultivar import study
from calibration.cultivar.card import ModelCard
from calibration.cultivar.chemometrics import Scaling, bin_name
from calibration.cultivar.study import Study, StudyRow
from calibration.cultivar.training import Seeds
from station.core.language import tr
from station.core.reports.model import (
    SIMULATED,
    Block,
    Cell,
    Conclusion,
    Facts,
    Figure,
    Gallery,
    Number,
    Paragraph,
    Report,
    Section,
    Table,
    number,
    percent,
)
from station.core.reports.vocabulary import interval
from station.core.statistics.estimate import Estimate, from_share
from station.lightbox.report import plots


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
        return tr(
            "Each cultivar's references are from one lot and day, or do not say. On another lot or day it may do worse."
        )
    exceptions = (
        tr(
            " That was not possible for {not_held_out}, which may be flattered.",
            not_held_out=", ".join(card.not_held_out),
        )
        if card.not_held_out
        else ""
    )
    return tr("Whole {held_out} were held out.{exceptions}", held_out=tr(card.held_out), exceptions=exceptions)


def model_finding(card: ModelCard) -> Conclusion:
    estimate = accuracy(card)
    text = tr(
        "95% interval {estimate}%, by repeated cross-validation on {total:,} seeds. It turns {refused:.1%} of its own "
        "cultivars' seeds away as unknown. {how_tested}",
        estimate=interval(estimate, 100, 1),
        total=sum(card.seeds),
        refused=turned_away(card),
        how_tested=_how_tested(card),
    )
    return Conclusion(
        tr("Cultivar model"), tr("Right on {mean:.1%} of seeds that it was not trained on", mean=estimate.mean), text
    )


def model_blocks(card: ModelCard) -> list[Block]:
    facts = [
        (tr("Reads"), card.description),
        (tr("References"), card.references + tr(" (simulated)") * card.simulated),
        (tr("Trained"), f"{card.trained_at[:10]}, {card.software}"),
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
    columns = [
        tr("Cultivar"),
        tr("Seeds"),
        tr("Read right, %"),
        tr("As another, %"),
        tr("As unknown, %"),
        tr("Caught if untrained, %"),
    ]
    note = tr(
        "The last column is how often the cultivar is called unknown when it is left out of training. Where that is "
        "low, a similar cultivar that the model has never seen would pass as a known one."
    )
    return [Facts(facts), Table(tr("The model on each cultivar"), columns, rows, note)]


def confusion_table(title: str, cultivars: Sequence[str], counts: Sequence[Sequence[float]], digits: int = 0) -> Table:
    """Past a few cultivars a matrix is too wide to read, and its cells are listed instead."""
    read = [*cultivars, tr("unknown")][: len(counts[0])]
    if len(cultivars) <= 7:
        rows: list[list[Cell]] = [
            [name, *(Number(n, digits) for n in row)] for name, row in zip(cultivars, counts, strict=True)
        ]
        return Table(title, [tr("True cultivar"), *read], rows)
    rows = [
        [name, other, Number(n, digits)]
        for name, row in zip(cultivars, counts, strict=True)
        for other, n in zip(read, row, strict=True)
        if n
    ]
    return Table(title, [tr("True cultivar"), tr("Read as"), tr("Seeds")], rows)


def study_report(
    name: str, cultivars: list[str], seeds: Seeds, result: Study, scaling: Scaling, *, simulated: bool
) -> Report:
    pls = study.best(result.pls)
    spa = study.best(result.spa)
    text = tr(
        "These are the paper's figures, on the {total} test seeds of one Kennard-Stone split, from {scaling} "
        "histograms. That split keeps the typical seeds for testing, which flatters a model. For the accuracy to "
        "expect, train a model and read its cross-validation.",
        total=int((~result.training).sum()),
        scaling=scaling,
    )
    comparison: list[list[Cell]] = [
        [a.channels, percent(b.training_rate), b.size, percent(a.training_rate), a.size]
        for a, b in zip(result.pls, result.spa, strict=True)
    ]
    columns = [tr("Channels"), "SPA-LDA, %", tr("Variables"), "PLS-DA, %", tr("Factors")]
    note = tr(
        "Correct classification of the training seeds; for PLS-DA by leave-one-out. The best rows are used below."
    )
    axes = [
        tr("PC{index} ({share:.0%})", index=index, share=share)
        for index, share in enumerate(result.pca_shares, start=1)
    ]
    figures = [
        Figure(tr("PCA scores"), partial(plots.scores, result.pca_scores, seeds.labels, cultivars, axes)),
        Figure(
            tr("SPA-LDA discriminant scores"),
            partial(plots.scores, result.discriminant_scores, seeds.labels, cultivars, ["DF1", "DF2"]),
        ),
    ]
    means = Figure(
        tr("Mean histograms, with the variables that SPA chose"),
        partial(plots.histograms, seeds.histograms, seeds.labels, result.variables),
    )
    thresholds: list[list[Cell]] = [
        [c, number(t, 3)] for c, t in zip(cultivars, result.thresholds.tolist(), strict=True)
    ]
    blocks: list[Block] = [
        Conclusion(
            tr("The paper's method"),
            tr("PLS-DA {test_rate:.1%}, SPA-LDA {test_rate2:.1%}", test_rate=pls.test_rate, test_rate2=spa.test_rate),
            text,
            "caution",
        ),
        Gallery(figures, 2, 60),
        Gallery([means], 1, 45),
        Paragraph(tr("SPA chose: {variables}.", variables=", ".join(map(bin_name, result.variables)))),
        Table(tr("Channel comparison"), columns, comparison, note),
        confusion_table(
            tr("Test seeds by PLS-DA on {channels}", channels=pls.channels), cultivars, pls.confusion.tolist()
        ),
        confusion_table(
            tr("Test seeds by SPA-LDA on {channels}", channels=spa.channels), cultivars, spa.confusion.tolist()
        ),
        Table(tr("Bayesian thresholds of PLS-DA"), [tr("Cultivar"), tr("Threshold")], thresholds),
    ]
    data = {
        "cultivars": cultivars,
        "scaling": scaling,
        "simulated": simulated,
        "pls_da": _trials(result.pls) | {"thresholds": result.thresholds.tolist()},
        "spa_lda": _trials(result.spa) | {"variables": list(map(bin_name, result.variables))},
        "pca_shares": result.pca_shares.tolist(),
    }
    return Report(
        tr("Histogram study"), name, "", "", [tr(SIMULATED)] * simulated, [Section(tr("Result"), blocks)], data
    )


def _trials(trials: list[StudyRow]) -> dict[str, Any]:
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
            *(tr("unknown") if seed[name] == "unknown" else seed[name] for name in named),
            *(Number(seed[name], digits) for name in sizes),
            *(Number(value, 0) for value in seed["lab"]),
            tr("cut") if seed["cut_by_frame"] else "",
        ]
        for seed in seeds
    ]
    columns = [
        tr("Length, {unit}", unit=unit),
        tr("Width, {unit}", unit=unit),
        tr("Area, {unit}²", unit=unit),
        "L*",
        "a*",
        "b*",
        tr("Frame"),
    ]
    return Table(tr("Seeds"), [tr("Seed"), *map(str.capitalize, named), *columns], rows)
