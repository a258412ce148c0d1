"""What every command that reads a table has: the options that answer its questions, and its account."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from station.core.errors import InputError
from station.core.language import tr
from station.core.tables.account import IGNORE, OTHER_SHEETS, USE, Account, PartKind
from station.ui.commands.output import say, warn


def _repeated(flag: str, metavar: str, summary: str) -> Any:
    return Annotated[list[str] | None, typer.Option(flag, metavar=metavar, help=summary)]


_OPTIONS = {
    "column": _repeated("--column", "ROLE=HEADING", "Say what a column of the table holds."),
    "use": _repeated("--use", "HEADING", "Take this column as an evaluator's or a grader's."),
    "ignore": _repeated("--ignore", "HEADING", "Pass this column over."),
    "sheet": _repeated("--sheet", "NAME", "Read this sheet of the workbook. Give it for each."),
    "keep_row": _repeated("--keep-row", "ROW", "Take this row as data."),
    "skip_row": _repeated("--skip-row", "ROW", "Pass this row over."),
    "dates": Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="The order in dates such as 03/04/2026.")],
}


def reads_tables(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options that answer a table's questions, and print each table's account after it.

    The command's first parameter, ``reader``, gives way to the options. One that it has itself stays its own.
    """
    signature = inspect.signature(command)
    added = [name for name in _OPTIONS if name not in signature.parameters]

    @wraps(command)
    def reading(**given: Any) -> None:
        from station.core import settings
        from station.core.reading import reader_for

        accounts: dict[Path, Account] = {}

        def keep(account: Account) -> None:
            accounts[account.path] = account

        options = {name: given.pop(name) for name in added}
        answers = _answers(**options)
        reader = replace(reader_for(settings.data_folder()), answers=answers, tell=keep)
        command(reader, **given)
        show = warn if given.get("as_json") else say
        for account in accounts.values():
            show("\n".join(account.lines()))

    parameters = list(signature.parameters.values())[1:]
    parameters += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=_OPTIONS[name])
        for name in added
    ]
    reading.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    reading.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return reading


def warn_of(account: Account) -> None:
    """Print an account at once, for a command that must give it before it acts."""
    warn("\n".join(account.lines()))


def _answers(
    dates: str | None, column: list[str] | None = None, **named: list[str] | None
) -> dict[tuple[PartKind, str], str]:
    meanings = {
        "use": (PartKind.COLUMN, USE),
        "ignore": (PartKind.COLUMN, IGNORE),
        "sheet": (PartKind.SHEET, USE),
        "keep_row": (PartKind.ROW, USE),
        "skip_row": (PartKind.ROW, IGNORE),
    }
    answers = {}
    for option, (kind, answer) in meanings.items():
        for name in named[option] or ():
            answers[kind, name] = answer
    if named["sheet"]:
        answers[PartKind.SHEET, OTHER_SHEETS] = IGNORE
    if dates:
        answers[PartKind.DATES, ""] = dates
    for role, heading in column_roles(column):
        answers[PartKind.COLUMN, heading] = role
    return answers


def column_roles(given: list[str] | None) -> Iterator[tuple[str, str]]:
    """The role and the heading of each ``--column``."""
    for text in given or ():
        role, sign, heading = text.partition("=")
        if not sign:
            raise InputError(
                tr("--column {wrong} names no heading. Write it as role=heading, such as genotype=Entry.", wrong=text)
            )
        yield role.strip().lower(), heading.strip()
