"""``seedlab germination``."""

from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import typer

from station.core.errors import InputError
from station.core.language import plural, tr
from station.core.tables.account import Reader
from station.core.text import parse_numbers
from station.ui.commands.common import OUTPUT, AsJson, By, LotCode, Reason, date_option, group, open_lab
from station.ui.commands.output import print_blocks, print_json, say
from station.ui.commands.tables import reads_tables

app = group("Sow a lot, record its counts and get its verdict.")

_Day = Annotated[int, typer.Option(help="The count's day, from sowing.")]
_Days = Annotated[str | None, typer.Option(help="The count days, such as 7,14,21. [default: the species']")]
_Seeds = Annotated[str, typer.Argument(help="Seed numbers, such as 1,5,20-30.")]
_Count = Annotated[int, typer.Option(min=0, help="New at this count.")]


@app.command()
def sow(
    lot: LotCode,
    sown: Annotated[date | None, date_option("[default: today]")] = None,
    replicates: Annotated[
        str | None, typer.Option(help="Seeds in each, such as 100,100,100,100. [default: the X-rayed seeds]")
    ] = None,
    days: _Days = None,
    reason: Annotated[str, typer.Option(help="Why the lot is tested again.")] = "",
    by: By = None,
) -> None:
    """Start a germination test, or a retest."""
    from station.germination.workflow import sowing

    with open_lab(by) as lab:
        test = sowing.sow(
            lab,
            lot,
            sown,
            parse_numbers(replicates, "--replicates", ranges=False),
            parse_numbers(days, "--days"),
            reason,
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
def record(
    lot: LotCode,
    seeds: _Seeds,
    outcome: Annotated[
        Literal["normal", "abnormal", "hard", "fresh", "dead", "none"], typer.Argument(case_sensitive=False)
    ],
    day: _Day,
    reason: Reason = "",
    by: By = None,
) -> None:
    """Record the outcome of some seeds. "none" takes it back."""
    from station.germination.workflow import counting

    chosen = parse_numbers(seeds, tr("The list of seeds"))
    with open_lab(by) as lab:
        counting.record_outcome(lab, lot, chosen, day, None if outcome == "none" else outcome, reason)
    say(tr("Recorded {seeds}.", seeds=plural(len(chosen), "seed", "seeds")))


@app.command()
def tetrazolium(
    lot: LotCode,
    seeds: _Seeds,
    result: Annotated[Literal["viable", "not-viable", "none"], typer.Argument(case_sensitive=False)],
    reason: Reason = "",
    by: By = None,
) -> None:
    """Record the tetrazolium result of some ungerminated seeds."""
    from station.germination.workflow import counting

    chosen = parse_numbers(seeds, tr("The list of seeds"))
    with open_lab(by) as lab:
        viable = {"viable": True, "not-viable": False, "none": None}[result]
        counting.record_tetrazolium(lab, lot, chosen, viable, reason)
    say(tr("Recorded {seeds}.", seeds=plural(len(chosen), "seed", "seeds")))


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
    viable: Annotated[int, typer.Option(min=0, help="Ungerminated seeds that tetrazolium shows to be viable.")] = 0,
    not_viable: Annotated[int, typer.Option(min=0, help="Those that it shows not to be.")] = 0,
    reason: Reason = "",
    by: By = None,
) -> None:
    """Record one replicate's count."""
    from station.germination.workflow import counting

    counts = {"normal": normal, "abnormal": abnormal, "hard": hard, "fresh": fresh, "dead": dead}
    counts |= {"tetrazolium_viable": viable, "tetrazolium_not_viable": not_viable}
    with open_lab(by) as lab:
        counting.record_counts(lab, lot, day, {replicate: counts}, reason)
    say(tr("Recorded day {day} of replicate {replicate}.", day=day, replicate=replicate))


@app.command()
def finish(lot: LotCode, day: _Day, by: By = None) -> None:
    """Mark a count as done, so that it is no longer due."""
    from station.germination.workflow import counting

    with open_lab(by) as lab:
        counting.finish(lab, lot, day)
    say(tr("Finished the count of day {day}.", day=day))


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
    from station.germination.workflow import counting

    options = counting.ImportOptions(day=day, sown_on=sown, replicate_seeds=seeds, reason=reason)
    with open_lab(by) as lab:
        changes = counting.import_table(lab, lot, table, options, reader)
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
