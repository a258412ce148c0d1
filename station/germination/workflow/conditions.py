"""The conditions of a test: its substrate, temperature, light and pretreatment."""

import re
from dataclasses import asdict, replace

from station.core.errors import InputError
from station.core.lab import Lab
from station.core.language import fill_in, phrase, tr
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.core.text import reason_for, tidy
from station.germination.records.counts import Conditions, GerminationRecords, GerminationTest
from station.germination.report.conditions import condition_names

_LONGEST = 200
_WARMEST_CELSIUS = 60
_TESTS_TO_LEARN_FROM = 200


def checked(conditions: Conditions) -> Conditions:
    """The conditions, tidied. It refuses a temperature that no germinator has."""
    names = condition_names()
    texts = {key: tidy(text or "", names[key].lower(), _LONGEST) or None for key, text in asdict(conditions).items()}
    temperature = texts["temperature"]
    if temperature:
        degrees = [float(number.replace(",", ".")) for number in re.findall(r"\d+(?:[.,]\d+)?", temperature)]
        if not degrees or max(degrees) > _WARMEST_CELSIUS:
            raise InputError(
                tr("{text!r} is not a temperature of a test. Give it in °C, such as 25 or 20-30.", text=temperature)
            )
    return Conditions(**texts)


def change(records: Transaction, lot: Lot, test: GerminationTest, given: Conditions, reason: str) -> None:
    """Record the conditions that are given. None leaves one as it is, and an empty text takes it back."""
    stated = {key: text for key, text in asdict(given).items() if text is not None}
    conditions = checked(replace(test.conditions, **stated))
    told = []
    for key, name in condition_names().items():
        old = getattr(test.conditions, key)
        new = getattr(conditions, key)
        if old == new:
            continue
        told.append(fill_in("{name}: {old} → {new}", name=name, old=old or "–", new=new or "–"))
        if old:
            reason_for(tr("This changes a recorded condition ({change}).", change=told[-1]), reason)
    if told:
        GerminationRecords(records).change_test(test, conditions=asdict(conditions))
        records.lots.log(lot.id, phrase("Recorded the test's conditions"), "; ".join(told), tidy(reason, tr("reason")))


def used_before(lab: Lab) -> dict[str, list[str]]:
    """For each condition, what the lab's recent tests had, the newest first."""
    with lab.database.reading() as records:
        tests = GerminationRecords(records).newest_tests(_TESTS_TO_LEARN_FROM)
    used = {}
    for key in condition_names():
        texts = [getattr(test.conditions, key) for test in tests]
        used[key] = list(dict.fromkeys(filter(None, texts)))
    return used
