"""``seedlab germination``."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from station.core.errors import InputError
from station.core.language import plural, tr
from station.core.tables.account import Reader
from station.core.text import parse_numbers
from station.ui.commands.common import (
    OUTPUT,
    AsJson,
    By,
    LotCode,
    Reason,
    date_option,
    group,
    open_existing_lab,
    open_lab,
)
from station.ui.commands.output import print_blocks, print_json, say
from station.ui.commands.tables import reads_tables

if TYPE_CHECKING:
    from station.germination.workflow.counting import Recorded

app = group("Sow a lot, record its counts and get its verdict.")

_Day = Annotated[int, typer.Option(help="The count's day, from sowing.")]
_Days = Annotated[str | None, typer.Option(help="The count days, such as 7,14,21. [default: the species']")]
_Seeds = Annotated[str, typer.Argument(help="Seed numbers, such as 1,5,20-30. E1 is the first extra seed.")]
_Count = Annotated[int, typer.Option(min=0, help="New at this count.")]
_CutCount = Annotated[int | None, typer.Option(min=0, help="Found so by the cut test. They count as dead.")]
_Substrate = Annotated[str | None, typer.Option(help='Such as "top of paper" or "sand".')]
_Temperature = Annotated[str | None, typer.Option(help="In °C, such as 25, or 20-30 where it alternates.")]
_Light = Annotated[str | None, typer.Option(help='Such as "8 h" or "dark".')]
_Pretreatment = Annotated[str | None, typer.Option(help='Such as "KNO3 0.2%" or "none".')]
_Overwrite = Annotated[bool, typer.Option("--overwrite", help="Also mark seeds that have another result.")]
_OnlyLeft = Annotated[bool, typer.Option("--only-left", help="Pass over seeds that have another result.")]


def _recorded(*, overwrite: bool, only_left: bool) -> "Recorded":
    from station.germination.workflow.counting import Recorded

    if overwrite and only_left:
        raise InputError(tr("Give --overwrite or --only-left, not both."))
    if only_left:
        return Recorded.KEEP
    return Recorded.OVERWRITE if overwrite else Recorded.ASK


@contextmanager
def _naming_options() -> Iterator[None]:
    """Add, to a question that the window would ask, the options that answer it."""
    from station.germination.workflow.questions import OverwriteQuestionError, UnopenedBoxesError

    try:
        yield
    except OverwriteQuestionError as question:
        advice = tr("Give --only-left to keep those results, or --overwrite to replace them.")
        raise InputError(f"{question} {advice}") from None
    except UnopenedBoxesError as question:
        advice = tr("Count them, or give --nothing-new if they were looked at.")
        raise InputError(f"{question} {advice}") from None


@app.command()
def sow(
    lot: LotCode,
    sown: Annotated[date | None, date_option("[default: today]")] = None,
    replicates: Annotated[
        str | None, typer.Option(help="Seeds in each, such as 100,100,100,100. [default: the X-rayed seeds]")
    ] = None,
    days: _Days = None,
    reason: Annotated[str, typer.Option(help="Why the lot is tested again.")] = "",
    substrate: _Substrate = None,
    temperature: _Temperature = None,
    light: _Light = None,
    pretreatment: _Pretreatment = None,
    by: By = None,
) -> None:
    """Start a germination test, or a retest."""
    from station.germination.records.counts import Conditions
    from station.germination.workflow import sowing

    with open_lab(by) as lab:
        test = sowing.sow(
            lab,
            lot,
            sown,
            parse_numbers(replicates, "--replicates", ranges=False),
            parse_numbers(days, "--days"),
            reason,
            Conditions(substrate, temperature, light, pretreatment),
        )
    say(
        tr(
            "Sown on {sown_on}. The first count is due on {next_count_on}.",
            sown_on=test.sown_on,
            next_count_on=test.next_count_on,
        )
    )


@app.command()
def reschedule(
    lot: LotCode,
    sown: Annotated[date | None, date_option("The right sowing date.")] = None,
    days: Annotated[str | None, typer.Option(help="The right count days, such as 7,14,28.")] = None,
    reason: Reason = "",
    by: By = None,
) -> None:
    """Correct the sowing date or the count days."""
    from station.germination.workflow import sowing

    with open_lab(by) as lab:
        sowing.reschedule(lab, lot, sown, parse_numbers(days, "--days"), reason)
    say(tr("Changed the dates of {lot}.", lot=lot))


@app.command()
def conditions(
    lot: LotCode,
    substrate: _Substrate = None,
    temperature: _Temperature = None,
    light: _Light = None,
    pretreatment: _Pretreatment = None,
    reason: Reason = "",
    by: By = None,
) -> None:
    """Record or correct the conditions of the test. Those that are not given stay."""
    from station.germination.records.counts import Conditions
    from station.germination.report.conditions import in_one_line
    from station.germination.workflow import sowing

    given = Conditions(substrate, temperature, light, pretreatment)
    with open_lab(by) as lab:
        sowing.reschedule(lab, lot, None, reason=reason, conditions=given)
        with lab.viewing(lot) as (records, tested):
            test = sowing.in_force(records, tested)
    say(in_one_line(test.conditions) or tr("No conditions are recorded."))


@app.command()
def record(
    lot: LotCode,
    seeds: _Seeds,
    outcome: Annotated[
        Literal["normal", "abnormal", "hard", "fresh", "dead", "empty", "infested", "lost", "none"],
        typer.Argument(case_sensitive=False),
    ],
    day: _Day,
    overwrite: _Overwrite = False,
    only_left: _OnlyLeft = False,
    reason: Reason = "",
    by: By = None,
) -> None:
    """Record the outcome of some seeds. Empty and infested ones count as dead. "none" takes an outcome back."""
    from station.germination.files.seed_names import parse_seeds
    from station.germination.workflow import counting

    chosen = parse_seeds(seeds)
    entry = None if outcome == "none" else outcome
    recorded = _recorded(overwrite=overwrite or entry is None, only_left=only_left)
    with open_lab(by) as lab, _naming_options():
        changed = counting.record_outcome(lab, lot, chosen, day, entry, reason, recorded)
    say(tr("Recorded {seeds}.", seeds=plural(changed if only_left else len(chosen), "seed", "seeds")))


@app.command()
def tetrazolium(
    lot: LotCode,
    seeds: _Seeds,
    result: Annotated[Literal["viable", "not-viable", "none"], typer.Argument(case_sensitive=False)],
    overwrite: _Overwrite = False,
    only_left: _OnlyLeft = False,
    reason: Reason = "",
    by: By = None,
) -> None:
    """Record the tetrazolium result of some ungerminated seeds. A fresh one that is not viable counts as dead."""
    from station.germination.files.seed_names import parse_seeds
    from station.germination.workflow import counting

    chosen = parse_seeds(seeds)
    viable = {"viable": True, "not-viable": False, "none": None}[result]
    recorded = _recorded(overwrite=overwrite or viable is None, only_left=only_left)
    with open_lab(by) as lab, _naming_options():
        changed = counting.record_tetrazolium(lab, lot, chosen, viable, reason, recorded)
    say(tr("Recorded {seeds}.", seeds=plural(changed if only_left else len(chosen), "seed", "seeds")))


@app.command()
def count(
    lot: LotCode,
    replicate: str,
    day: _Day,
    normal: _Count = 0,
    abnormal: _Count = 0,
    hard: _Count = 0,
    fresh: _Count = 0,
    dead: _Count = 0,
    empty: _CutCount = None,
    infested: _CutCount = None,
    viable: Annotated[int, typer.Option(min=0, help="Ungerminated seeds that tetrazolium shows to be viable.")] = 0,
    not_viable: Annotated[int, typer.Option(min=0, help="Those that it shows not to be.")] = 0,
    seeds: Annotated[int | None, typer.Option(help="The seeds that the box holds, if some are lost or extra.")] = None,
    reason: Reason = "",
    by: By = None,
) -> None:
    """Record one replicate's count."""
    from station.germination.workflow import counting

    counts = {"normal": normal, "abnormal": abnormal, "hard": hard, "fresh": fresh, "dead": dead}
    counts |= {"tetrazolium_viable": viable, "tetrazolium_not_viable": not_viable}
    counts |= {name: found for name, found in (("empty", empty), ("infested", infested)) if found is not None}
    with open_lab(by) as lab:
        counting.record_row(lab, lot, day, replicate, counts, seeds, reason)
    say(tr("Recorded day {day} of replicate {replicate}.", day=day, replicate=replicate))


@app.command()
def box(
    lot: LotCode,
    name: Annotated[str, typer.Argument(metavar="BOX", help="A replicate's name, or a sheet's number.")],
    seeds: Annotated[int, typer.Option(help="The seeds that it really holds.")],
    reason: Reason = "",
    by: By = None,
) -> None:
    """Record that a box holds fewer or more seeds than were sown. An X-rayed seed is recorded as "lost" instead."""
    from station.germination.files.seed_names import seed_names
    from station.germination.workflow import counting

    with open_lab(by) as lab:
        extra = counting.set_box_size(lab, lot, name, seeds, reason)
    say(tr("Box {name} holds {seeds}.", name=name, seeds=plural(seeds, "seed", "seeds")))
    if extra:
        say(tr("Record the extra seeds as {names}.", names=seed_names(extra)))


@app.command()
def finish(
    lot: LotCode,
    day: _Day,
    box: Annotated[str | None, typer.Option(help="Only this replicate or sheet. The last finishes the count.")] = None,
    nothing_new: Annotated[
        bool, typer.Option("--nothing-new", help="The boxes that have no entry were looked at.")
    ] = False,
    by: By = None,
) -> None:
    """Mark a count as done, so that it is no longer due."""
    from station.germination.workflow import counting

    with open_lab(by) as lab, _naming_options():
        if box is None:
            counting.finish(lab, lot, day, nothing_new=nothing_new)
        elif day not in counting.finish_box(lab, lot, day, box).finished_days:
            say(tr("Box {name} is done.", name=box))
            return
    say(tr("Finished the count of day {day}.", day=day))


@app.command()
def undo(lot: LotCode, reason: Reason = "", by: By = None) -> None:
    """Take back the last change to the lot's germination test. Repeat it to go further back."""
    from station.germination.workflow import undoing

    with open_lab(by) as lab:
        reversal = undoing.undo(lab, lot, reason)
    say(tr("Undone: {change}.", change=reversal.description))


@app.command()
def redo(lot: LotCode, reason: Reason = "", by: By = None) -> None:
    """Make the change that was last undone again."""
    from station.germination.workflow import undoing

    with open_lab(by) as lab:
        reversal = undoing.redo(lab, lot, reason)
    say(tr("Redone: {change}.", change=reversal.description))


@app.command("due")
def list_due(
    on: Annotated[date | None, date_option("List what is due by this date. [default: today]")] = None,
    out: Annotated[Path | None, typer.Option(help="Also write a PDF sheet to fill in."), OUTPUT] = None,
    as_json: AsJson = False,
) -> None:
    """List every count that is due, across lots, box by box."""
    from station.germination.report import due as due_report
    from station.germination.workflow import due

    with open_existing_lab() as lab:
        today = lab.today()
        counts = due.counts_due(lab, on)
        if out:
            due.save_sheet(lab, out, on)
    if as_json:
        print_json(due_report.document(counts, on or today))
        return
    if counts:
        print_blocks([due_report.table(counts, today)])
    else:
        say(tr("No count is due."))
    if out:
        say(tr("Saved {path}", path=out))


@app.command("import")
@reads_tables
def import_table(
    reader: Reader,
    lot: LotCode,
    table: Path,
    day: Annotated[int | None, typer.Option(help="The count day of rows that give no day or date.")] = None,
    sown: Annotated[date | None, date_option("The sowing date, if the lot has no test yet.")] = None,
    seeds: Annotated[int | None, typer.Option(help="Seeds sown in each replicate, if the table does not say.")] = None,
    reason: Reason = "",
    by: By = None,
) -> None:
    """Import outcomes, all rows or none.

    The columns are seed, day, outcome and optionally tetrazolium; or replicate, day, seeds, normal,
    abnormal, hard, fresh and dead.
    """
    from station.germination.workflow import importing

    options = importing.ImportOptions(day=day, sown_on=sown, replicate_seeds=seeds, reason=reason)
    with open_lab(by) as lab:
        changes = importing.import_table(lab, lot, table, options, reader)
    say(tr("New or changed: {rows}.", rows=plural(changes, "row", "rows")))


@app.command()
def show(lot: LotCode, as_json: AsJson = False) -> None:
    """Show the counts so far, and the verdict once they are complete."""
    from station.germination.report import chapter, counts
    from station.germination.workflow import results

    with open_lab() as lab:
        found = results.of_lot(lab, lot)
        tested = lab.lot(lot)
    if as_json:
        test = chapter.document(found)["germination"]
        print_json({"lot": tested.code, "simulated": tested.simulated, "germination": test})
    else:
        print_blocks([counts.conclusion(found.current, found.specification), *chapter.blocks(found)])


@app.command()
def forecast(
    lot: LotCode,
    renew: Annotated[bool, typer.Option("--renew", help="Make it again, with today's history.")] = False,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Show the lot's germination forecast, and how the species' earlier forecasts turned out."""
    from station.germination.report import forecast
    from station.germination.workflow import forecasting

    with open_lab(by) as lab:
        if renew or forecasting.of_lot(lab, lot) is None:
            forecasting.make(lab, lot)
        stored = forecasting.of_lot(lab, lot)
        record = forecasting.track_record(lab, lot)
    if stored is None:
        raise InputError(
            tr(
                "The lot {lot!r} has no forecast. One is made when its grading is closed, unless it has germinated by "
                "then.",
                lot=lot,
            )
        )
    if as_json:
        past = [asdict(earlier) | {"germination_percent": result} for earlier, result in record]
        print_json(asdict(stored) | {"past": past})
    else:
        print_blocks([forecast.conclusion(stored), *forecast.track_record(record)])


def sowing_map(
    lot: LotCode, out: Annotated[Path, typer.Option(help="The PDF to write."), OUTPUT], by: By = None
) -> None:
    """Write the numbered sowing map. This fixes the seed numbers."""
    from station.germination.workflow import sowing_maps

    with open_lab(by) as lab:
        sowing_maps.save(lab, lot, out)
    say(tr("Wrote the sowing map to {out}.", out=out))
