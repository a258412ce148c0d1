"""A lot's purity as report blocks, which the commands and the window show too."""

from dataclasses import asdict
from functools import partial
from typing import Any

from calibration.cultivar.card import ModelCard
from station.engines.purity import MOST_SEEDS, Purity, PurityVerdict
from station.reports import cultivar
from station.reports.dossier import PurityFindings
from station.reports.model import Block, Cell, Facts, Figure, Finding, Gallery, Paragraph, Table, percent
from station.reports.viability import interval
from station.text import plural

_TITLE = "Cultivar purity"
_GALLERY = 36

METHOD = (
    "Cultivar purity. Each seed was photographed, and read by the model as one of its cultivars or as unknown. The "
    "shares are corrected for how the model misreads, and turns away, reference seeds that it was not trained on. "
    "The intervals allow for the sampling of both the lot's seeds and the references. Decision rule: a lot passes "
    "when the whole 95% interval of its label's share reaches the limit, and fails when all of it lies below. A "
    "cultivar that the model does not know may be read as one that it does."
)


def finding(card: ModelCard, result: Purity | None, label: str, limit_percent: float) -> Finding:
    if result is None:
        return Finding(_TITLE, "No seeds photographed yet", f"The label is {label}, and the limit {limit_percent:g}%.")
    share = result.shares[card.cultivars.index(label)]
    found = f"Purity {share.mean:.1%}"
    text = (
        f"That is the share of {label} among {plural(sum(result.reads), 'seed')}, "
        f"with a 95% interval of {interval(share, 100, 1)}%. The limit is {limit_percent:g}%."
    )
    if result.verdict is PurityVerdict.PASS:
        return Finding(_TITLE, f"{found}: the lot passes", text, "good")
    if result.verdict is PurityVerdict.FAIL:
        return Finding(_TITLE, f"{found}: the lot fails", text, "bad")
    if result.more_seeds:
        return Finding(
            _TITLE,
            f"{found}: test about {result.more_seeds:,} more seeds",
            f"{text} The interval still spans it.",
            "caution",
        )
    advice = (
        f"If more seeds are read like these, even {MOST_SEEDS:,} would not decide. "
        "The model needs more references, or the lot another method."
    )
    return Finding(_TITLE, f"{found}: too close to the limit to tell", f"{text} {advice}", "caution")


def lot_finding(found: PurityFindings) -> Finding:
    return finding(found.card, found.result, found.test.label, found.test.limit_percent)


def shares(card: ModelCard, result: Purity) -> Table:
    rows: list[list[Cell]] = [
        [name, read, percent(share.mean), interval(share, 100, 1)]
        for name, read, share in zip([*card.cultivars, "None of these"], result.reads, result.shares, strict=True)
    ]
    return Table(
        "Cultivar shares",
        ["Cultivar", "Seeds read", "Share, %", "95% interval"],
        rows,
        "The shares allow for the model's own mistakes, so they differ from the seeds read.",
    )


def gallery(found: PurityFindings, columns: int = 6, shown: int = _GALLERY) -> list[Block]:
    off_types = [(read, read.thumbnail_sha256) for read in found.reads if read.thumbnail_sha256]
    if not off_types:
        return []
    figures = [
        Figure(f"{read.cultivar or 'unknown'}, {read.capture_id}/{read.number}", partial(found.picture, key), "jpg")
        for read, key in off_types[-shown:]
    ]
    which = f"The last {shown} of the {len(off_types)} seeds" if len(off_types) > shown else "The seeds"
    return [
        Paragraph(f"{which} not read as {found.test.label}, each with its capture and number:"),
        Gallery(figures, columns, 22),
    ]


def blocks(found: PurityFindings) -> list[Block]:
    model = cultivar.model_finding(found.card)
    facts = [
        ("Model", f"{found.model.name} ({found.model.sha256[:12]})"),
        ("Accuracy", f"{model.headline}: {model.text}"),
    ]
    results = [shares(found.card, found.result), *gallery(found)] if found.result else []
    return [*results, Facts(facts), *cultivar.model_blocks(found.card)]


def read_table(found: PurityFindings) -> Table:
    names = {capture.id: capture.name for capture in found.captures}
    rows: list[list[Cell]] = [
        [f"{r.capture_id}/{r.number}", names[r.capture_id], r.cultivar or "unknown", r.nearest, percent(r.probability)]
        for r in found.reads
    ]
    return Table("Photographed seeds", ["Capture and seed", "File", "Read as", "Nearest", "Probability, %"], rows)


def result_document(card: ModelCard, result: Purity | None, label: str, limit_percent: float) -> dict[str, Any]:
    document = {"label": label, "limit": limit_percent / 100, "seeds": sum(result.reads) if result else 0}
    if result is None:
        return document | {"purity": None, "shares": [], "verdict": PurityVerdict.MORE_SEEDS, "more_seeds": None}
    rows = [
        {"cultivar": name, "read": read, "share": asdict(share)}
        for name, read, share in zip([*card.cultivars, None], result.reads, result.shares, strict=True)
    ]
    return document | {
        "purity": rows[card.cultivars.index(label)]["share"],
        "shares": rows,
        "verdict": result.verdict,
        "more_seeds": result.more_seeds,
    }


def document(found: PurityFindings) -> dict[str, Any]:
    model = {"name": found.model.name, "sha256": found.model.sha256} | cultivar.model_document(found.card)
    captures = [
        {name: getattr(c, name) for name in ("id", "name", "seeds", "sha256", "device", "recorded_at")}
        for c in found.captures
    ]
    return result_document(found.card, found.result, found.test.label, found.test.limit_percent) | {
        "model": model,
        "captures": captures,
    }
