"""``seedlab lot`` and ``seedlab report``."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from station.core.errors import InputError
from station.core.language import tr
from station.core.reports.model import Facts
from station.ui.commands.common import OUTPUT, AsJson, By, LotCode, Reason, date_option, group, open_lab, progress_bar
from station.ui.commands.output import print_blocks, print_json, say

app = group("Register lots and look at them.")

_Text = Annotated[str | None, typer.Option(help="As the applicant states it.")]
_Sample = Annotated[str | None, typer.Option(help="How the sample was taken, and its condition.")]
_Sampled = Annotated[date | None, date_option("When the sample was taken.")]
_Received = Annotated[date | None, date_option("When it reached the lab.")]


@app.command()
def add(
    lot: LotCode,
    species: Annotated[str, typer.Option(help="Chooses the grade scheme, count days and minimum germination.")],
    cultivar: _Text = None,
    customer: _Text = None,
    sample: _Sample = None,
    sampled: _Sampled = None,
    received: _Received = None,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Register a lot."""
    from station.core import registering
    from station.core.records.lots import LotDetails

    details = LotDetails(
        species=species,
        cultivar=cultivar or "",
        customer=customer or "",
        sample=sample or "",
        sampled_on=sampled,
        received_on=received,
    )
    with open_lab(by) as lab:
        code = registering.register(lab, lot, details)
    if as_json:
        print_json({"lot": code})
    else:
        say(tr("Registered the lot {code}.", code=code))


@app.command()
def edit(
    lot: LotCode,
    species: _Text = None,
    cultivar: _Text = None,
    customer: _Text = None,
    sample: _Sample = None,
    sampled: _Sampled = None,
    received: _Received = None,
    reason: Reason = "",
    by: By = None,
) -> None:
    """Correct a lot's details. The history keeps the old ones."""
    from station.lots.workflow import correcting

    given = {
        "species": species,
        "cultivar": cultivar,
        "customer": customer,
        "sample": sample,
        "sampled_on": sampled,
        "received_on": received,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    if not changes:
        raise InputError(tr("No detail was given. See seedlab lot edit --help for those that can be corrected."))
    with open_lab(by) as lab:
        correcting.correct(lab, lot, reason, **changes)
    say(tr("Corrected the lot {lot}.", lot=lot))


@app.command("list")
def list_lots(
    search: Annotated[str, typer.Argument(help="Words of the code, species, cultivar or customer.")] = "",
    due: Annotated[bool, typer.Option("--due", help="Only the lots with a count due.")] = False,
    limit: Annotated[int, typer.Option(min=0, max=1_000_000, help="How many to list beside those that are due.")] = 50,
    as_json: AsJson = False,
) -> None:
    """List the lots with a count due, then the newest."""
    from station.lots.report import verdict
    from station.lots.workflow import status

    with open_lab() as lab:
        found = status.listing(lab, search, 0 if due else limit)
    if as_json:
        print_json({"lots": [verdict.list_document(entry) for entry in found]})
    else:
        print_blocks([verdict.list_table(found)])


@app.command()
def show(lot: LotCode, as_json: AsJson = False) -> None:
    """Show a lot's results so far."""
    from station.lots.report import lot as lot_report
    from station.lots.report import verdict
    from station.lots.workflow import reporting, status

    with open_lab() as lab:
        dossier = reporting.dossier(lab, lot)
        standing = status.status(lab, lot)
    assessment = dossier.assessment
    if as_json:
        print_json(lot_report.document(dossier) | {"step": standing.step.name, "premises_moved": assessment.moved})
        return
    facts = [
        (tr("Lot"), verdict.code(standing)),
        (tr("Species"), dossier.lot.species),
        (tr("Status"), verdict.state(standing)),
    ]
    print_blocks(
        [
            Facts(facts),
            *verdict.moved_premises(assessment),
            *verdict.conclusions(assessment),
            *lot_report.conclusions(dossier),
            *(block for chapter in dossier.chapters for block in chapter.summary),
        ]
    )


@app.command()
def rejudge(lot: LotCode, reason: Reason = "", by: By = None) -> None:
    """Judge a reported lot by the present rules. Then issue its report again."""
    from station.lots.report import verdict
    from station.lots.workflow import judging

    with open_lab(by) as lab:
        assessment = judging.rejudge(lab, lot, reason)
    if assessment is None:
        say(tr("No premise of the lot {lot} has moved, so its verdict stays.", lot=lot))
    else:
        print_blocks(verdict.conclusions(assessment))
        say(tr("Rejudged the lot {lot}. Issue its report again.", lot=lot))


@app.command()
def history(lot: LotCode, as_json: AsJson = False) -> None:
    """Show who did what to a lot, and when."""
    from station.core.history import history_table
    from station.lots.workflow import reporting

    with open_lab() as lab:
        events = reporting.dossier(lab, lot).history
    if as_json:
        print_json({"history": [vars(event) for event in events]})
    else:
        print_blocks([history_table(events)])


def report(
    lot: LotCode,
    out: Annotated[Path, typer.Option(help="The file to write: .pdf, .xlsx, .csv or .json."), OUTPUT],
    draft: Annotated[bool, typer.Option("--draft", help="Write a draft, and issue nothing.")] = False,
    number: Annotated[int | None, typer.Option(help="Write a copy of this earlier issue.")] = None,
    reason: Annotated[str, typer.Option(help="Why the report is issued again. Printed on it.")] = "",
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Write the lot's test report. It is issued anew only if something in it has changed."""
    from station.lots.workflow import reporting

    if draft and number is not None:
        raise InputError(tr("A draft has no number. Give --draft or --number, not both."))
    with open_lab(by) as lab, progress_bar(tr("Making the report")) as progress:
        if draft:
            reporting.save_draft(lab, lot, out)
            identifier = None
        elif number is None:
            identifier = reporting.save(lab, lot, out, reason, progress).identifier
        else:
            identifier = reporting.save_issued(lab, lot, number, out).identifier
    if as_json:
        print_json({"report": identifier, "file": str(out)})
    else:
        written = tr("report {identifier}", identifier=identifier) if identifier else tr("a draft")
        say(tr("Wrote {report} to {out}.", report=written, out=out))
