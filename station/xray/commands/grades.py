"""``seedlab grades`` and ``seedlab viability``."""

from pathlib import Path
from typing import Annotated

import typer

from station.core.errors import InputError
from station.core.language import plural, tr
from station.core.reports.model import Block
from station.core.tables.account import Reader
from station.core.text import parse_numbers
from station.ui.commands.common import OUTPUT, AsJson, By, LotCode, Reason, group, open_lab, progress_bar
from station.ui.commands.output import print_blocks, print_json, say
from station.ui.commands.tables import reads_tables
from station.xray.analysis.mixture import Constraint

app = group("Import evaluators' grades, and close the grading.")


@app.command("import")
@reads_tables
def import_table(
    reader: Reader, lot: LotCode, table: Path, reason: Reason = "", by: By = None, as_json: AsJson = False
) -> None:
    """Import a table of grades, all rows or none.

    Its columns are seed, evaluator and grade; or seed, and one column named after each evaluator.
    """
    from station.xray.workflow import grading

    with open_lab(by) as lab:
        done = grading.import_table(lab, lot, table, reason, reader)
    if as_json:
        print_json(vars(done))
    else:
        say(
            tr(
                "{grades}, {changed} changed, {unchanged} as before. Evaluators: {evaluators}.",
                grades=plural(done.added, "new grade", "new grades"),
                changed=done.changed,
                unchanged=done.unchanged,
                evaluators=", ".join(done.evaluators),
            )
        )


@app.command()
def close(lot: LotCode, by: By = None) -> None:
    """End the blind grading. No grade can change until it is reopened."""
    from station.xray.workflow import grading

    with open_lab(by) as lab:
        grading.close(lab, lot)
    say(tr("Closed the grading of {lot}.", lot=lot))


@app.command()
def reopen(lot: LotCode, reason: Reason = "", by: By = None) -> None:
    """Allow grades to be added or changed again."""
    from station.xray.workflow import grading

    with open_lab(by) as lab:
        grading.reopen(lab, lot, reason)
    say(tr("Reopened the grading of {lot}.", lot=lot))


@app.command()
def disputed(lot: LotCode, as_json: AsJson = False) -> None:
    """List the seeds that some call sound and others unsound, once grading is closed."""
    from station.xray.report import viability
    from station.xray.workflow import results

    with open_lab() as lab:
        found = results.of_lot(lab, lot)
    if not (found.analysis and found.lot.grading_closed):
        raise InputError(
            tr("The grading of the lot {lot!r} is still blind. Close it first, with seedlab grades close.", lot=lot)
        )
    table = viability.disputed(found.analysis, found.grades)
    if as_json:
        evaluators = table.columns[1:]
        seeds = [{"seed": seed, "grades": dict(zip(evaluators, given, strict=True))} for seed, *given in table.rows]
        print_json({"disputed": seeds})
    else:
        print_blocks([table])


@reads_tables
def viability(
    reader: Reader,
    table: Annotated[Path | None, typer.Argument(help="Grades, as for grades import.")] = None,
    counts: Annotated[str | None, typer.Option(help="How many seeds got 0, 1, ... n unsound votes.")] = None,
    constraint: Annotated[
        Constraint,
        typer.Option(help="half: p1 < 0.5 < p2. ordered: only p1 < p2, which misleads on very good lots."),
    ] = Constraint.HALF,
    gibbs: Annotated[bool, typer.Option("--gibbs", help="Use the Gibbs sampler, and test its chains.")] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Write the sampler's trace and density plots to this PNG."), OUTPUT
    ] = None,
    species: Annotated[str, typer.Option(help="Read the table by this species' grade scheme.")] = "",
    sound: Annotated[str, typer.Option(help="The table's own codes for sound seeds, with commas between.")] = "",
    unsound: Annotated[str, typer.Option(help="Its codes for unsound seeds.")] = "",
    as_json: AsJson = False,
) -> None:
    """Estimate the share of seeds that look sound on X-ray. It is not germination."""
    from station.xray.report import viability as viability_report
    from station.xray.workflow import viability as viability_workflow

    if (table is None) == (counts is None):
        raise InputError(tr("Give either a table of grades, or --counts such as 303,30,13,54."))
    details: list[Block]
    if table is None:
        tally, result = viability_workflow.from_counts(parse_numbers(counts, "--counts", ranges=False), constraint)
        document = result.document()
        details = []
    else:
        analysis = viability_workflow.from_table(table, constraint, species, _codes(sound), _codes(unsound), reader)
        tally = analysis.tally
        result = analysis.viability
        document = analysis.document()
        details = [viability_report.grade_shares(analysis), viability_report.evaluators(analysis)]
    if gibbs or plot:
        with progress_bar(tr("Sampling")) as progress:
            run = viability_workflow.by_sampling(tally, constraint, progress, plot)
        result = run.viability
        document = document | run.document()
        details += [*viability_report.sampling(run), viability_report.by_votes(result)]
    else:
        details += viability_report.of_votes(result)
    if as_json:
        print_json(document)
    else:
        print_blocks([viability_report.conclusion(result), *details])


def _codes(text: str) -> list[str]:
    return [code.strip() for code in text.split(",") if code.strip()]
