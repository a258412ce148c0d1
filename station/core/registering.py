"""Registering a lot, which any bench may do."""

from dataclasses import dataclass, replace
from datetime import date

from station.core import rule_updates
from station.core.errors import InputError
from station.core.lab import Lab
from station.core.language import phrase, tr
from station.core.records.database import Transaction
from station.core.records.lots import Lot, LotDetails
from station.core.text import required, tidy


@dataclass(frozen=True)
class DetailsCorrected:
    """A lot is about to get other details. Announced within that transaction, so a bench may refuse them."""

    records: Transaction
    lot: Lot
    details: LotDetails


def register(lab: Lab, code: str, details: LotDetails, *, simulated: bool = False) -> str:
    """Add a lot to the register, and return its code as it was stored."""
    code = required(code, tr("lot code"))
    details = checked(details, lab.today())
    rule_updates.take_harmless(lab)
    with lab.database.writing(lab.stamp()) as records:
        if known := records.lots.find(code):
            raise InputError(
                tr("The lot {code!r} is already registered. Open it, or use another code.", code=known.code)
            )
        records.lots.log(records.lots.add(code, details, simulated=simulated), phrase("Registered the lot"))
    return code


def checked(details: LotDetails, today: date) -> LotDetails:
    """The details, tidied. It refuses dates that cannot be."""
    for what, day in ((tr("sampling"), details.sampled_on), (tr("receipt"), details.received_on)):
        if day and day > today:
            raise InputError(tr("The date of {what}, {day}, is in the future. Correct it.", what=what, day=day))
    if details.sampled_on and details.received_on and details.sampled_on > details.received_on:
        raise InputError(tr("The sample would have been received before it was taken. Correct one of the dates."))
    return replace(
        details,
        species=required(details.species, tr("species"), 200),
        cultivar=tidy(details.cultivar, tr("cultivar"), 200),
        customer=tidy(details.customer, tr("customer")),
        sample=tidy(details.sample, tr("description of the sample")),
    )
