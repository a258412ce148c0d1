"""What a lot's purity test says so far. Needs no picture, and so loads no imaging."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from calibration.cultivar.card import ModelCard
from station.core.lab import Lab
from station.core.language import tr
from station.core.premises import StandingPremises
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.core.settings.species import SpeciesSettings
from station.core.text import name_key
from station.lightbox import analysis as purity
from station.lightbox.analysis import Purity, PurityVerdict
from station.lightbox.records.captures import LightboxRecords, StoredModel
from station.lightbox.records.purity import PurityRecords, SeedRead
from station.lightbox.results import PurityPremises, PurityResults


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


def model_name_for(card: ModelCard, cultivar: str) -> str | None:
    """The model's spelling of a cultivar, if it knows it."""
    return next((name for name in card.cultivars if name_key(name) == name_key(cultivar)), None)


def present_premises(records: Transaction, lot: Lot, rules: SpeciesSettings) -> PurityPremises | None:
    """None for a lot with no purity test."""
    test = PurityRecords(records).test(lot.id)
    if test is None:
        return None
    (model,) = LightboxRecords(records).models(id=test.model_id)
    label = lot.cultivar or test.label
    minimum = rules.rules_for(lot.species).minimum_purity
    return PurityPremises(
        species=lot.species,
        run=test.id,
        label=model_name_for(ModelCard.of(model.card), label) or label,
        limit_percent=minimum if minimum and test.follows_species else test.limit_percent,
        specified_percent=minimum,
        model_sha256=model.sha256,
        started_at=test.recorded_at,
    )


def current(lab: Lab, code: str) -> PurityResults | None:
    with lab.viewing(code) as (records, lot):
        present = present_premises(records, lot, lab.rules)
        if present is None:
            return None
        return gather(lab, records, lot, StandingPremises(lab, records, lot).in_force(present))


def gather(lab: Lab, records: Transaction, lot: Lot, premises: PurityPremises) -> PurityResults:
    model, reads = _model_and_reads(records, lot)
    card = ModelCard.of(model.card)
    result = None
    if premises.label in card.cultivars:
        result = assess(card, (read.cultivar for read in reads), premises.label, premises.limit_percent)
    return PurityResults(
        premises=premises,
        model=model,
        card=card,
        captures=LightboxRecords(records).captures(lot_id=lot.id),
        reads=reads,
        result=result,
        picture=lambda key: lab.images.get(key, tr("a seed's picture")),
    )


def verdict(records: Transaction, lot: Lot, premises: PurityPremises) -> tuple[PurityVerdict, int]:
    """The verdict alone, which is quicker than all the shares, with the number of seeds read."""
    model, reads = _model_and_reads(records, lot)
    card = ModelCard.of(model.card)
    if premises.label not in card.cultivars:
        return PurityVerdict.UNKNOWN_LABEL, len(reads)
    if not reads:
        return PurityVerdict.MORE_SEEDS, 0
    counts, confusion = _arrays(card, (read.cultivar for read in reads))
    share = purity.purity_of(card.cultivars.index(premises.label), counts, confusion, np.random.default_rng(1))
    return purity.verdict_on(share, premises.limit_percent / 100), len(reads)


def _model_and_reads(records: Transaction, lot: Lot) -> tuple[StoredModel, list[SeedRead]]:
    test = PurityRecords(records).test(lot.id)
    assert test is not None
    (model,) = LightboxRecords(records).models(id=test.model_id)
    return model, PurityRecords(records).reads(test)
