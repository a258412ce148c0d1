"""The options and helpers that the commands share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

import typer

from languages import tr
from station.errors import InputError

if TYPE_CHECKING:
    from station.workflows.lab import Lab

LotCode = Annotated[str, typer.Argument(metavar="LOT", help="The lot's code.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
By = Annotated[str | None, typer.Option(envvar="SEEDLAB_OPERATOR", help="Who does this. [default: the login name]")]
Reason = Annotated[str, typer.Option(help="Why, for the lot's history. A correction needs one.")]


def group(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def date_option(summary: str) -> Any:
    return typer.Option(parser=_date, metavar="YYYY-MM-DD", help=summary)


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise InputError(
            tr("{text!r} is not a date. Write it as year-month-day, such as 2026-03-31.", text=text)
        ) from None


def code_page() -> str:
    """Of tables, for a command that does not open the lab."""
    from station import settings

    return settings.load(settings.data_folder()).tables.code_page


def open_lab(operator: str | None = None) -> "closing[Lab]":
    from station.settings import data_folder
    from station.workflows.lab import Lab

    return closing(Lab(data_folder(), operator))


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """On standard error, and only where that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda _share: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)
