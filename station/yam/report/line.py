"""The yam line as report blocks. What was predicted and what was weighed are never in one figure."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np

from station.core.language import phrase, plural, tr
from station.core.reports.model import Block, Cell, Conclusion, Facts, Figure, Gallery, Number, Table, number
from station.yam.records.line import EventKind
from station.yam.report import plots
from station.yam.results import LineFacts, YamOutcome

METHOD = phrase(
    "Yam cutting. A shape model predicted each yam's profile from its length, key diameters and, if it was weighed, "
    "its weight. The cuts follow from that profile. Predicted piece weights are the plan's, and so vary less than the "
    "real pieces do. Only the spot-weighed pieces were weighed. Their chart has limits of three SDs of the model's "
    "leave-one-out error."
)
_SHA256_SHOWN = 12


@dataclass(frozen=True)
class _Waste:
    """The predicted weight of the cut yams that is in no piece."""

    offcut_g: float
    kerf_g: float


def conclusion(facts: LineFacts) -> Conclusion:
    """The lot's cutting in a headline and a few sentences."""
    pieces_g = facts.pieces_g
    chart = facts.chart
    sentences = []
    if pieces_g:
        sentences.append(tr("Their predicted mean is {mean:.0f} g.", mean=np.mean(pieces_g)))
    for state in (EventKind.REFUSED, EventKind.SET_ASIDE, EventKind.UNKNOWN):
        if count := len(facts.having(state)):
            yams = plural(count, "yam", "yams")
            sentences.append(f"{tr(state).capitalize()}: {yams}.")
    if facts.faults:
        sentences.append(tr("The cutter had {faults}.", faults=plural(len(facts.faults), "fault", "faults")))
    sentences.append(_drift_sentence(facts))

    headline = tr(
        "{yams} cut into {pieces}",
        yams=plural(len(facts.cut), "yam", "yams"),
        pieces=plural(len(pieces_g), "piece", "pieces"),
    )
    needs_attention = (chart is not None and chart.drifted) or facts.unknown is not None
    return Conclusion(tr("Yam cutting"), headline, " ".join(sentences), "caution" if needs_attention else "neutral")


def blocks(facts: LineFacts) -> list[Block]:
    """The details below the finding. A block with nothing to show is left out."""
    parts: list[Block] = [_overview(facts)]
    if facts.pieces_g:
        parts.append(_weights_table(tr("Predicted weights"), tr("All, as planned"), facts.pieces_g))
    if any(entry.weighed for entry in facts.cut):
        parts.append(_spot_checks(facts))
    if chart := facts.chart:
        plot = Figure(tr("Control chart of the weighed pieces"), partial(plots.control_chart, chart))
        parts.append(Gallery([plot], 1, 55))
    if not_cut := [entry for entry in facts.entries if entry.state is not EventKind.CUT]:
        parts.append(_not_cut_table(not_cut))
    if facts.faults:
        rows: list[list[Cell]] = [[fault.recorded_at[:19].replace("T", " "), fault.detail] for fault in facts.faults]
        parts.append(Table(tr("Faults"), [tr("When"), tr("What")], rows))
    return parts


def piece_table(facts: LineFacts) -> Table:
    rows: list[list[Cell]] = []
    for entry in facts.cut:
        ends_mm = [*entry.cuts_mm, entry.yam.measured.length_mm]
        for piece, predicted_g in enumerate(entry.pieces_g, start=1):
            name = f"{entry.yam.name}/{piece}"
            weighed_g = entry.weighed.get(piece)
            rows.append([name, number(ends_mm[piece - 1], 1), Number(predicted_g, 1), number(weighed_g, 1)])
    return Table(tr("Pieces"), [tr("Yam and piece"), tr("Ends at, mm"), tr("Predicted, g"), tr("Weighed, g")], rows)


def document(facts: LineFacts) -> dict[str, Any]:
    """The lot's cutting as JSON."""
    chart = facts.chart
    return {
        "counts": dict(Counter(entry.state.value for entry in facts.entries)),
        "pieces": len(facts.pieces_g),
        "predicted": {"pieces_g": sum(facts.pieces_g), **asdict(_waste(facts))},
        "control_chart": None if chart is None else {**asdict(chart), "drifted": chart.drifted},
        "faults": [{"recorded_at": fault.recorded_at, "detail": fault.detail} for fault in facts.faults],
        "yams": [_yam_document(entry) for entry in facts.entries],
    }


def _yam_document(entry: YamOutcome) -> dict[str, Any]:
    yam = entry.yam
    return {
        "yam": yam.name,
        "state": entry.state,
        "detail": entry.detail,
        "cuts_confirmed": entry.strokes,
        "measured": vars(yam.measured),
        "predicted": vars(yam.plan) if yam.plan else {},
        "weighed_g": entry.weighed,
        "model_sha256": yam.run.model_sha256,
        "order": vars(yam.run.order),
    }


def _drift_sentence(facts: LineFacts) -> str:
    chart = facts.chart
    if chart is None and any(entry.weighed for entry in facts.cut):
        return tr("No piece was weighed since the model was changed.")
    if chart is None:
        return tr("No piece was weighed.")
    if chart.drifted:
        return tr("Weighed pieces show that the model has drifted. Check the gauges, or fit it again.")
    return tr("Weighed pieces agree with the model.")


def _overview(facts: LineFacts) -> Facts:
    waste = _waste(facts)
    waste_text = tr(
        "{offcut_g:.0f} g offcut and {kerf_g:.0f} g kerf, beside {total:.0f} g of pieces",
        offcut_g=waste.offcut_g,
        kerf_g=waste.kerf_g,
        total=sum(facts.pieces_g),
    )
    runs_text = "; ".join(_describe_runs(facts)) or tr("nothing yet")
    return Facts([(tr("Cut with"), runs_text), (tr("Waste, predicted"), waste_text)])


def _describe_runs(facts: LineFacts) -> list[str]:
    """Each model and its targets once, in the order of their first use."""
    texts = {}
    for entry in facts.entries:
        run = entry.yam.run
        order = run.order
        key = run.model_sha256[:_SHA256_SHOWN]
        settings = (run.model, key, order.target_g, order.neck_target_g, order.fixed)
        if settings in texts:
            continue
        text = tr(
            "model {name} ({key}), {kind} pieces of {target:g} g",
            name=run.model,
            key=key,
            kind=tr("fixed") if order.fixed else tr("even"),
            target=order.target_g,
        )
        if order.neck_target_g:
            text += tr(", neck {neck:g} g", neck=order.neck_target_g)
        texts[settings] = text
    return list(texts.values())


def _waste(facts: LineFacts) -> _Waste:
    plans = [entry.yam.plan for entry in facts.cut if entry.yam.plan]
    return _Waste(offcut_g=sum(plan.offcut_g for plan in plans), kerf_g=sum(plan.kerf_g for plan in plans))


def _spot_checks(facts: LineFacts) -> Table:
    weighed_g = []
    predicted_g = []
    for entry in facts.cut:
        for piece, weight_g in sorted(entry.weighed.items()):
            weighed_g.append(weight_g)
            predicted_g.append(entry.pieces_g[piece - 1])
    misses_g = np.subtract(weighed_g, predicted_g)
    note = tr(
        "They differ from their predictions by {mean:+.1f} g on average, with an RMS of {rms:.1f} g.",
        mean=misses_g.mean(),
        rms=np.sqrt(np.mean(misses_g**2)),
    )
    return _weights_table(tr("Weighed on the balance"), tr("Spot checks"), weighed_g, note)


def _weights_table(title: str, row_title: str, weights_g: list[float], note: str = "") -> Table:
    """One row with the count, mean, SD and range of some pieces' weights."""
    columns = [tr("Pieces"), tr("Count"), tr("Mean, g"), tr("SD, g"), tr("Least, g"), tr("Most, g")]
    sd = float(np.std(weights_g, ddof=1)) if len(weights_g) > 1 else None
    row: list[Cell] = [
        row_title,
        len(weights_g),
        Number(float(np.mean(weights_g)), 1),
        number(sd, 1),
        Number(min(weights_g), 1),
        Number(max(weights_g), 1),
    ]
    return Table(title, columns, [row], note)


def _not_cut_table(entries: list[YamOutcome]) -> Table:
    rows: list[list[Cell]] = [[entry.yam.name, tr(entry.state), _why_not_cut(entry)] for entry in entries]
    return Table(tr("Yams refused or interrupted"), [tr("Yam"), tr("Outcome"), tr("Why")], rows)


def _why_not_cut(entry: YamOutcome) -> str:
    if entry.state is EventKind.REFUSED:
        return entry.detail
    return tr(
        "{strokes} of {count} cuts confirmed. {detail}",
        strokes=entry.strokes,
        count=len(entry.cuts_mm),
        detail=entry.detail,
    )
