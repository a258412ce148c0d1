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
    """``order`` matters only where day and month are both numbers, before the year. A time of day may follow."""
    words = words_of(text)
    numbers = [word for word in words if word.isdecimal()]
    months = [_MONTHS[word[:3]] for word in words if word[:3] in _MONTHS]
    if len(numbers) + len(months) < 3 or len(months) > 1:
        return None
    month: str | int
    if months:
        day, year = numbers[1::-1] if len(numbers[0]) == 4 else numbers[:2]
        month = months[0]
    elif len(numbers[0]) == 4:
        year, month, day = numbers[:3]
    elif order == DAY_FIRST:
        day, month, year = numbers[:3]
    else:
        month, day, year = numbers[:3]
    with suppress(ValueError, OverflowError):
        return date(int(year) + 2000 * (len(year) == 2), int(month), int(day))
    return None
