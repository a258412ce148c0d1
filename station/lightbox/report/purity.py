"""A lot's purity as report blocks, which the commands and the window show too."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

from calibration.cultivar.card import ModelCard
from station.core.language import fill_in, phrase, plural, tr
from station.core.reports.model import Block, Cell, Conclusion, Facts, Figure, Gallery, Paragraph, Table, percent
from station.core.reports.vocabulary import interval
from station.lightbox.analysis import MOST_SEEDS, Purity, PurityVerdict
from station.lightbox.records.captures import StoredCapture
from station.lightbox.report import cultivar
from station.lightbox.results import PurityResults

_TITLE = phrase("Cultivar purity")
_MOST_THUMBNAILS = 36

METHOD = phrase(
    "Cultivar purity. Each seed was photographed, and read by the model as one of its cultivars or as unknown. The "
    "shares are corrected for how the model misreads, and turns away, reference seeds that it was not trained on. "
    "The intervals allow for the sampling of both the lot's seeds and the references. Decision rule: the test passes "
    "when the whole 95% interval of its label's share reaches the limit, and fails when all of it lies below. A "
    "cultivar that the model does not know may be read as one that it does."
)


def _conclusion(card: ModelCard, result: Purity | None, label: str, limit_percent: float) -> Conclusion:
    if result is None:
        return Conclusion(
            tr(_TITLE),
            tr("No seeds photographed yet"),
            tr("The label is {label}, and the limit {limit_percent:g}%.", label=label, limit_percent=limit_percent),
        )
    share = result.shares[card.cultivars.index(label)]
    found = tr("Purity {mean:.1%}", mean=share.mean)
    text = tr(
        "That is the share of {label} among {seeds}, with a 95% interval of {share}%. The limit is {limit_percent:g}%.",
        label=label,
        seeds=plural(sum(result.reads), "seed", "seeds"),
        share=interval(share, 100, 1),
        limit_percent=limit_percent,
    )
    if result.verdict is PurityVerdict.PASS:
        return Conclusion(tr(_TITLE), tr("{found}: pass", found=found), text, "good")
    if result.verdict is PurityVerdict.FAIL:
        return Conclusion(tr(_TITLE), tr("{found}: fail", found=found), text, "bad")
    if result.more_seeds:
        return Conclusion(
            tr(_TITLE),
            tr("{found}: test about {more_seeds:,} more seeds", found=found, more_seeds=result.more_seeds),
            tr("{text} The interval still spans it.", text=text),
            "caution",
        )
    advice = tr(
        "If more seeds are read like these, even {most_seeds:,} would not decide. The model needs more references, or "
        "the lot another method.",
        most_seeds=MOST_SEEDS,
    )
    return Conclusion(
        tr(_TITLE), tr("{found}: too close to the limit to tell", found=found), f"{text} {advice}", "caution"
    )


def lot_conclusion(found: PurityResults) -> Conclusion:
    """The lot's purity and its verdict, in words."""
    premises = found.premises
    if found.verdict is PurityVerdict.UNKNOWN_LABEL:
        text = tr(
            "The lot is labelled {label}, and the model knows {cultivars}. Correct the lot's cultivar, or "
            "use another model.",
            label=premises.label,
            cultivars=", ".join(found.card.cultivars),
        )
        return Conclusion(tr(_TITLE), tr("No verdict: the model does not know the label"), text, "caution")
    conclusion = _conclusion(found.card, found.result, premises.label, premises.limit_percent)
    if premises.meets_specification:
        return conclusion
    remark = tr(
        "The specification asks for {minimum:g}%, so this test cannot pass the lot.", minimum=premises.specified_percent
    )
    return replace(conclusion, text=f"{conclusion.text} {remark}")


def shares(card: ModelCard, result: Purity) -> Table:
    rows: list[list[Cell]] = [
        [name, read, percent(share.mean), interval(share, 100, 1)]
        for name, read, share in zip([*card.cultivars, tr("None of these")], result.reads, result.shares, strict=True)
    ]
    return Table(
        tr("Cultivar shares"),
        [tr("Cultivar"), tr("Seeds read"), tr("Share, %"), tr("95% interval")],
        rows,
        tr("The shares allow for the model's own mistakes, so they differ from the seeds read."),
    )


def gallery(found: PurityResults, columns: int = 6, shown: int = _MOST_THUMBNAILS) -> list[Block]:
    """Thumbnails of the last off-types, if there are any."""
    off_types = [
        (read, read.thumbnail_sha256)
        for read in found.reads
        if read.thumbnail_sha256 and read.cultivar != found.premises.label
    ]
    if not off_types:
        return []
    figures = []
    for read, key in off_types[-shown:]:
        caption = fill_in(
            "{cultivar}, {capture_id}/{number}",
            cultivar=read.cultivar or tr("unknown"),
            capture_id=read.capture_id,
            number=read.number,
        )
        figures.append(Figure(caption, partial(found.picture, key), "jpg"))

    if len(off_types) > shown:
        which = tr("The last {shown} of the {count} seeds", shown=shown, count=len(off_types))
    else:
        which = tr("The seeds")
    text = tr("{which} not read as {label}, each with its capture and number:", which=which, label=found.premises.label)
    return [Paragraph(text), Gallery(figures, columns, height_mm=22)]


def blocks(found: PurityResults) -> list[Block]:
    model = cultivar.model_conclusion(found.card)
    facts = [
        (tr("Model"), f"{found.model.name} ({found.model.sha256[:12]})"),
        (tr("Accuracy"), f"{model.headline}: {model.text}"),
    ]
    results = [shares(found.card, found.result), *gallery(found)] if found.result else []
    return [*results, Facts(facts), *cultivar.model_blocks(found.card)]


def read_table(found: PurityResults) -> Table:
    names = {capture.id: capture.name for capture in found.captures}
    rows: list[list[Cell]] = [
        [
            f"{read.capture_id}/{read.number}",
            names[read.capture_id],
            read.cultivar or tr("unknown"),
            read.nearest,
            percent(read.probability),
        ]
        for read in found.reads
    ]
    return Table(
        tr("Photographed seeds"),
        [tr("Capture and seed"), tr("File"), tr("Read as"), tr("Nearest"), tr("Probability, %")],
        rows,
    )


def document(found: PurityResults) -> dict[str, Any]:
    """The test as the commands and reports give it in JSON."""
    result = found.result
    label = found.premises.label
    share_rows = _share_documents(found.card, result) if result else []
    return {
        "label": label,
        "limit": found.premises.limit_percent / 100,
        "seeds": len(found.reads),
        "purity": share_rows[found.card.cultivars.index(label)]["share"] if result else None,
        "shares": share_rows,
        "verdict": found.verdict,
        "more_seeds": result.more_seeds if result else None,
        "model": {"name": found.model.name, "sha256": found.model.sha256} | cultivar.model_document(found.card),
        "captures": [_capture_document(capture) for capture in found.captures],
    }


def _share_documents(card: ModelCard, result: Purity) -> list[dict[str, Any]]:
    return [
        {"cultivar": name, "read": read, "share": asdict(share)}
        for name, read, share in zip([*card.cultivars, None], result.reads, result.shares, strict=True)
    ]


def _capture_document(capture: StoredCapture) -> dict[str, Any]:
    return {
        "id": capture.id,
        "name": capture.name,
        "seeds": capture.seeds,
        "sha256": capture.sha256,
        "device": capture.device.as_json(),
        "recorded_at": capture.recorded_at,
    }
