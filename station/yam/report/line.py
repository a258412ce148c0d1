"""The yam line as report blocks. What was predicted and what was weighed are never in one figure."""

from collections import Counter
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from calibration.yam.model import ShapeMethod, ShapeModel
from station.core.language import figure, fill_in, phrase, plural, tr
from station.core.reports.model import Block, Cell, Conclusion, Facts, Figure, Gallery, Number, Table, number, percent
from station.yam.records.line import EventKind
from station.yam.report import plots
from station.yam.results import LineFacts

METHOD = phrase(
    "Yam cutting. A shape model predicted each yam's profile from its length, key diameters and, if it was weighed, "
    "its weight. "
    "The cuts follow from that profile. Predicted piece weights are the plan's, and so vary less than the real pieces "
    "do. Only "
    "the spot-weighed pieces were weighed. Their chart has limits of three SDs of the model's leave-one-out error."
)


def finding(facts: LineFacts) -> Conclusion:
    pieces = facts.pieces_g
    chart = facts.chart
    said = [tr("Their predicted mean is {mean:.0f} g.", mean=np.mean(pieces))] if pieces else []
    said += [
        f"{tr(state).capitalize()}: {plural(n, 'yam', 'yams')}."
        for state in (EventKind.REFUSED, EventKind.SET_ASIDE, EventKind.UNKNOWN)
        if (n := len(facts.having(state)))
    ]
    said += (
        [tr("The cutter had {faults}.", faults=plural(len(facts.faults), "fault", "faults"))] if facts.faults else []
    )
    drifted = chart is not None and chart.drifted
    said.append(
        tr("No piece was weighed.")
        if chart is None
        else tr("Weighed pieces show that the model has drifted. Check the gauges, or fit it again.")
        if drifted
        else tr("Weighed pieces agree with the model.")
    )
    headline = tr(
        "{yams} cut into {pieces}",
        yams=plural(len(facts.cut), "yam", "yams"),
        pieces=plural(len(pieces), "piece", "pieces"),
    )
    return Conclusion(tr("Yam cutting"), headline, " ".join(said), "caution" if drifted or facts.unknown else "neutral")


def _weighed(facts: LineFacts) -> list[tuple[str, int, float, float]]:
    return [
        (e.yam.name, piece, e.pieces_g[piece - 1], weight)
        for e in facts.cut
        for piece, weight in sorted(e.weighed.items())
    ]


def _spread(title: str, weights: list[float]) -> list[Cell]:
    sd = float(np.std(weights, ddof=1)) if len(weights) > 1 else None
    return [
        title,
        len(weights),
        Number(float(np.mean(weights)), 1),
        number(sd, 1),
        Number(min(weights), 1),
        Number(max(weights), 1),
    ]


def _waste(facts: LineFacts) -> dict[str, float]:
    return {name: sum(entry.yam.plan[name] for entry in facts.cut) for name in ("offcut_g", "kerf_g")}


def blocks(facts: LineFacts) -> list[Block]:
    runs = {
        (
            e.yam.run["model"],
            e.yam.run["model_sha256"][:12],
            *(e.yam.run["order"][name] for name in ("target_g", "neck_target_g", "fixed")),
        ): None
        for e in facts.entries
    }
    settings = "; ".join(
        tr(
            "model {name} ({key}), {kind} pieces of {target:g} g",
            name=name,
            key=key,
            kind=tr("fixed") if fixed else tr("even"),
            target=target,
        )
        + (tr(", neck {neck:g} g", neck=neck) if neck else "")
        for name, key, target, neck, fixed in runs
    )
    waste = _waste(facts)
    parts: list[Block] = [
        Facts(
            [
                (tr("Cut with"), settings or tr("nothing yet")),
                (
                    tr("Waste, predicted"),
                    tr(
                        "{offcut_g:.0f} g offcut and {kerf_g:.0f} g kerf, beside {total:.0f} g of pieces",
                        offcut_g=waste["offcut_g"],
                        kerf_g=waste["kerf_g"],
                        total=sum(facts.pieces_g),
                    ),
                ),
            ]
        )
    ]
    columns = [tr("Pieces"), tr("Count"), tr("Mean, g"), tr("SD, g"), tr("Least, g"), tr("Most, g")]
    weighed = _weighed(facts)
    if facts.pieces_g:
        parts.append(Table(tr("Predicted weights"), columns, [_spread(tr("All, as planned"), facts.pieces_g)]))
    if weighed:
        misses = np.array([weight - predicted for _, _, predicted, weight in weighed])
        rms = np.sqrt(np.mean(misses**2))
        note = tr(
            "They differ from their predictions by {mean:+.1f} g on average, with an RMS of {rms:.1f} g.",
            mean=misses.mean(),
            rms=rms,
        )
        parts.append(
            Table(
                tr("Weighed on the balance"), columns, [_spread(tr("Spot checks"), [row[3] for row in weighed])], note
            )
        )
    if chart := facts.chart:
        parts.append(
            Gallery([Figure(tr("Control chart of the weighed pieces"), partial(plots.control_chart, chart))], 1, 55)
        )
    others: list[list[Cell]] = [
        [
            e.yam.name,
            tr(e.state),
            e.detail
            if e.state is EventKind.REFUSED
            else tr(
                "{strokes} of {count} cuts confirmed. {detail}",
                strokes=e.strokes,
                count=len(e.yam.plan["cuts_mm"]),
                detail=e.detail,
            ),
        ]
        for e in facts.entries
        if e.state is not EventKind.CUT
    ]
    if others:
        parts.append(Table(tr("Yams refused or interrupted"), [tr("Yam"), tr("Outcome"), tr("Why")], others))
    if facts.faults:
        parts.append(
            Table(
                tr("Faults"),
                [tr("When"), tr("What")],
                [[fault.recorded_at[:19].replace("T", " "), fault.detail] for fault in facts.faults],
            )
        )
    return parts


def piece_table(facts: LineFacts) -> Table:
    rows: list[list[Cell]] = [
        [
            f"{e.yam.name}/{piece}",
            number([*e.yam.plan["cuts_mm"], e.yam.measured["length_mm"]][piece - 1], 1),
            Number(weight, 1),
            number(e.weighed.get(piece), 1),
        ]
        for e in facts.cut
        for piece, weight in enumerate(e.pieces_g, start=1)
    ]
    return Table(tr("Pieces"), [tr("Yam and piece"), tr("Ends at, mm"), tr("Predicted, g"), tr("Weighed, g")], rows)


def document(facts: LineFacts) -> dict[str, Any]:
    chart = facts.chart
    yams = [
        {
            "yam": e.yam.name,
            "state": e.state,
            "detail": e.detail,
            "cuts_confirmed": e.strokes,
            "measured": e.yam.measured,
            "predicted": e.yam.plan,
        }
        | {"weighed_g": e.weighed, "model_sha256": e.yam.run["model_sha256"], "order": e.yam.run["order"]}
        for e in facts.entries
    ]
    return {
        "counts": dict(Counter(entry.state.value for entry in facts.entries)),
        "pieces": len(facts.pieces_g),
        "predicted": {"pieces_g": sum(facts.pieces_g), **_waste(facts)},
        "control_chart": chart and asdict(chart) | {"drifted": chart.drifted},
        "faults": [{"recorded_at": fault.recorded_at, "detail": fault.detail} for fault in facts.faults],
        "yams": yams,
    }


def model_blocks(model: ShapeModel) -> list[Block]:
    card = model.card
    where = tr(" and ").join(figure(position) for position in card.key_positions_mm)
    text = tr(
        "Trim the neck where it is {neck_mm:.0f} mm thick. Measure the length{weighed}, and take the diameter at "
        "{where} mm from that end. On yams that it was not fitted to, a piece's weight is off by about "
        "{piece_error_cv:.0%}.",
        neck_mm=card.neck_mm,
        weighed=tr(", weigh the yam") * card.weighed,
        where=where,
        piece_error_cv=card.piece_error_cv,
    )
    density = fill_in("{density:.3f} g/cm³", density=card.density_g_cm3) + (
        "" if card.density_measured else tr(", assumed, since no training yam was weighed")
    )
    facts = [
        (
            tr("Fitted to"),
            tr("{yams} of {source}", yams=plural(card.yams, "yam", "yams"), source=card.source)
            + tr(" (simulated)") * card.simulated,
        ),
        (tr("Density"), density),
        (
            tr("Variances"),
            tr("σ² {sigma2:.3g}, median τ² {tau2_median:.3g}", sigma2=card.sigma2, tau2_median=card.tau2_median),
        ),
    ]
    errors = Table(
        tr("Errors"),
        [tr("Method"), tr("MSE in sample, mm²"), tr("Leaving one yam out, mm²"), tr("Piece weight, %")],
        [[card.method, Number(card.mse, 2), Number(card.mse_cv, 2), percent(card.piece_error_cv)]],
    )
    criterion = tr("Expected error of piece weight") if card.method == ShapeMethod.PROCESS else tr("MSE, mm²")
    figures = [
        Figure(tr("Error by key position"), partial(plots.error_surface, model, criterion)),
        Figure(tr("Coefficients along the yam"), partial(plots.coefficients, model)),
    ]
    fitted = Figure(
        tr("Readings, smoothed shapes, and shapes predicted without the yam"), partial(plots.examples, model)
    )
    return [
        Conclusion(tr("Shape model"), tr("Measure at {where} mm", where=where), text),
        Facts(facts),
        errors,
        Gallery(figures, 2, 50),
        Gallery([fitted], 1, 65),
    ]
