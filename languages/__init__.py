"""The language that Seedlab speaks. Its texts are written in English, and a catalogue holds each translation."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.resources import files
from numbers import Real
from string import Formatter

ENGLISH = "en"
NAMES = {ENGLISH: "English", "pt_BR": "Português do Brasil (tradução automática)"}

_chosen = ENGLISH
_passing: ContextVar[str | None] = ContextVar("language", default=None)
_SWAPPED = str.maketrans(".,", ",.")


def choose(language: str) -> None:
    """For every thread. Called as the program starts."""
    global _chosen
    _chosen = language


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """For this thread, until the block ends."""
    token = _passing.set(language)
    try:
        yield
    finally:
        _passing.reset(token)


def current() -> str:
    return _passing.get() or _chosen


def uses_decimal_comma() -> bool:
    return current() != ENGLISH


def tr(text: str, /, **values: object) -> str:
    """One of Seedlab's own texts, translated, with ``values`` filled in. What users wrote goes in as a value."""
    text = catalogue(current()).get(text, text)
    return fill_in(text, **values) if values else text


def phrase(text: str) -> str:
    """Marks a text for the catalogue. It stays English, to be stored or compared, until it is passed to ``tr``."""
    return text


def fill_in(template: str, /, **values: object) -> str:
    """``str.format``, with numbers written as the language writes them. Text is left as it is."""
    return _Numbers().format(template, **values)


def translation_notice() -> str:
    """For the window and every report. Empty in English."""
    return "" if current() == ENGLISH else tr("Machine-translated from English.")


def figure(value: float | Real, spec: str = "g") -> str:
    return format(value, spec).translate(_SWAPPED) if uses_decimal_comma() else format(value, spec)


class _Numbers(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        return figure(value, format_spec) if isinstance(value, Real) else format(value, format_spec)


@cache
def catalogue(language: str) -> dict[str, str]:
    if language == ENGLISH:
        return {}
    import polib

    entries = polib.pofile(files(__name__).joinpath(f"{language}.po").read_text(encoding="utf-8"))
    return {entry.msgid: entry.msgstr for entry in entries.translated_entries()}
