"""Comparing and tidying the names that people type."""

import unicodedata
from collections.abc import Iterable

from station.errors import InputError

MAX_NAME = 100
MAX_TEXT = 500


def fold(text: str) -> str:
    """Only the letters and digits, without case or accents: for headers, grades and other fixed words."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if c.isalnum())


def name_key(name: str) -> str:
    """What two spellings of one lot or person share. Accents and punctuation still tell names apart."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def tidy(text: str, what: str, limit: int = MAX_TEXT) -> str:
    """One line of printable text, which may be empty."""
    line = " ".join(unicodedata.normalize("NFC", text).split())
    if any(unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" for c in line):
        raise InputError(f"The {what} {line!r} holds a control character. Type it again.")
    if len(line) > limit:
        raise InputError(f"The {what} has {len(line)} characters. Shorten it to {limit}.")
    return line


def required(text: str, what: str, limit: int = MAX_NAME) -> str:
    line = tidy(text, what, limit)
    if not line:
        raise InputError(f"The {what} is empty. Enter one.")
    return line


def printable(text: str) -> str:
    """Text that nobody can be asked to retype, such as a file name, with what cannot be shown replaced."""
    return "".join(c if c.isprintable() else "\ufffd" for c in text)


def number_ranges(numbers: Iterable[int]) -> str:
    """``1, 2, 3, 7`` as ``1–3, 7``."""
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and number == runs[-1][1] + 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ", ".join(str(first) if first == last else f"{first}–{last}" for first, last in runs)
