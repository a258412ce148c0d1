"""Dates as people write them."""

from contextlib import suppress
from datetime import date

from station.core.tables.headings import words_of

DAY_FIRST = "dmy"
MONTH_FIRST = "mdy"
_MONTH_NAMES = (
    "jan",
    "feb fev",
    "mar",
    "apr abr",
    "may mai",
    "jun",
    "jul",
    "aug ago",
    "sep set",
    "oct out",
    "nov",
    "dec dez",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, start=1) for name in names.split()}


def read_date(text: str, order: str) -> date | None:
    """The date in a text, or None. A time of day may follow it.

    ``order`` matters only where day and month are both numbers, before the year.
    """
    words = words_of(text)
    numbers = [word for word in words if word.isdecimal()]
    months = [_MONTHS[word[:3]] for word in words if word[:3] in _MONTHS]
    if len(numbers) + len(months) < 3 or len(months) > 1:
        return None
    is_year_first = len(numbers[0]) == 4
    month: str | int
    if months and is_year_first:
        year, day = numbers[:2]
        month = months[0]
    elif months:
        day, year = numbers[:2]
        month = months[0]
    elif is_year_first:
        year, month, day = numbers[:3]
    elif order == DAY_FIRST:
        day, month, year = numbers[:3]
    else:
        month, day, year = numbers[:3]
    century = 2000 if len(year) == 2 else 0
    with suppress(ValueError, OverflowError):
        return date(century + int(year), int(month), int(day))
    return None
