"""How the seeds of a test are named. An extra seed has a number below zero, and -1 is written E1."""

import re
from collections.abc import Iterable

from station.core.language import tr
from station.core.text import number_ranges, parse_numbers


def seed_name(number: int) -> str:
    return str(number) if number > 0 else f"E{-number}"


def seed_names(numbers: Iterable[int]) -> str:
    """``1, 2, 3, -1`` as ``1–3, E1``."""
    listed = list(numbers)
    xrayed = number_ranges(number for number in listed if number > 0)
    extra = [seed_name(number) for number in listed if number < 0]
    return ", ".join(filter(None, [xrayed, *extra]))


def extra_number(name: str) -> int | None:
    """The number of the extra seed that ``E1`` or ``extra 1`` names. None for any other text."""
    match = re.fullmatch(r"\s*e(?:xtra)?\s*([1-9]\d{0,3})\s*", name, re.IGNORECASE)
    return -int(match[1]) if match else None


def parse_seeds(text: str) -> list[int]:
    """``3,7-9,E1`` as 3, 7, 8, 9 and -1."""
    parts = text.split(",")
    extra = [number for number in map(extra_number, parts) if number]
    others = [part for part in parts if not extra_number(part)]
    xrayed = parse_numbers(",".join(others), tr("The list of seeds")) if others else []
    return xrayed + extra
