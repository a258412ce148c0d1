"""A test's conditions in words."""

import re

from station.core.language import tr
from station.germination.records.counts import Conditions


def condition_names() -> dict[str, str]:
    """By the fields of ``Conditions``."""
    return {
        "substrate": tr("Substrate"),
        "temperature": tr("Temperature"),
        "light": tr("Light"),
        "pretreatment": tr("Pretreatment"),
    }


def recorded(conditions: Conditions) -> dict[str, str]:
    """Those that are recorded, by their names. A temperature of bare numbers gets its unit."""
    told = {}
    for key, name in condition_names().items():
        text = getattr(conditions, key)
        if text:
            lacks_unit = key == "temperature" and not re.search(r"[^\W\d]|°", text)
            told[name] = f"{text} °C" if lacks_unit else text
    return told


def in_one_line(conditions: Conditions) -> str:
    return "; ".join(f"{name}: {text}" for name, text in recorded(conditions).items())
