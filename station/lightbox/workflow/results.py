"""What a lot's purity test says so far. Needs no picture, and so loads no imaging."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from calibration.cultivar.card import ModelCard
from station.core.lab import Lab
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.lightbox import analysis as purity
from station.lightbox.analysis import Purity, PurityVerdict
from station.lots.report.dossier import PurityFindings


def _arrays(card: ModelCard, read: Iterable[str | None]) -> tuple[np.ndarray, np.ndarray]:
    counts = Counter(read)
    return np.array([counts[name] for name in (*card.cultivars, None)]), np.array(
        card.assessment.confusion
    ) * card.assessment.information


def assess(card: ModelCard, read: Iterable[str | None], label: str, limit_percent: float) -> Purity | None:
    reads, confusion = _arrays(card, read)
    return (
        purity.assess(reads, confusion, card.cultivars.index(label), limit_percent / 100, np.random.default_rng(1))
        if reads.any()
        else None
    )


def findings(lab: Lab, records: Transaction, lot: Lot) -> PurityFindings | None:
    test = records.purity.test(lot.id)
    if test is None:
        return None
    (stored,) = records.lightbox.models(id=test.model_id)
    card, reads = ModelCard.of(stored.card), records.purity.reads(test)
    result = assess(card, (read.cultivar for read in reads), test.label, test.limit_percent)
    return PurityFindings(
        test,
        stored,
        card,
        records.lightbox.captures(lot_id=lot.id),
        reads,
        result,
        lambda key: lab.images.get(key, "a seed's picture"),
    )


def current(lab: Lab, code: str) -> PurityFindings | None:
    with lab.viewing(code) as (records, lot):
        return findings(lab, records, lot)


def verdict(records: Transaction, lot: Lot) -> PurityVerdict | None:
    """None for a lot with no purity test."""
    test = records.purity.test(lot.id)
    if test is None:
        return None
    card = ModelCard.of(records.lightbox.models(id=test.model_id)[0].card)
    reads, confusion = _arrays(card, (read.cultivar for read in records.purity.reads(test)))
    if not reads.any():
        return PurityVerdict.MORE_SEEDS
    share = purity.purity_of(card.cultivars.index(test.label), reads, confusion, np.random.default_rng(1))
    return purity.verdict_on(share, test.limit_percent / 100)
