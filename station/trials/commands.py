"""``seedlab vigor``, ``seedlab stability`` and ``seedlab trial``."""

import sys
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from station.core.errors import InputError
from station.core.language import tr
from station.core.reports.model import Cell, Section, Table
from station.core.tables.account import Reader
from station.trials.analysis.vigor.options import Prior, VigorMethod, VigorOptions
from station.trials.trial import RATING, RatingScale, Trial, known_genotypes
from station.ui.commands.common import OUTPUT, AsJson, By, Reason, group, open_lab, progress_bar
from station.ui.commands.output import print_blocks, print_json, say, warn
from station.ui.commands.tables import column_roles, reads_tables

if TYPE_CHECKING:
    from station.trials.files.columns import Choice

app = group("Keep field trials in the lab's records.")

_Table = Annotated[Path | None, typer.Argument(help="Or give --trial.", show_default=False)]
_Stored = Annotated[
    str | None, typer.Option("--trial", metavar="NAME", help="A trial of the lab's, in place of a table.")
]
_Name = Annotated[str, typer.Argument(metavar="TRIAL")]
_Columns = Annotated[
    list[str] | None, typer.Option("--column", metavar="ROLE=HEADING", help="Such as genotype=Entry. Give it for each.")
]
_Graders = Annotated[str | None, typer.Option(metavar="A,B", help="Only these graders, or these graders' columns.")]
_Trait = Annotated[str, typer.Option(help="biomass, yield, or the ratings' column or Field Book trait.")]
_Checks = Annotated[str | None, typer.Option(metavar="A,B", help="The check cultivars.")]
_Scale = Annotated[str | None, typer.Option(help="In rising order, such as 1-9 or poor,fair,good.")]
_Better = Annotated[Literal["higher", "lower"] | None, typer.Option(help="Which ratings are better. [default: higher]")]
_Out = Annotated[
    Path | None,
    typer.Option("--out", "--report", help="Write the trial report: .pdf, .xlsx, .csv or .json."),
    OUTPUT,
]
_Seed = Annotated[int, typer.Option(min=0, help="Of the random numbers.")]


def _listed(text: str | None) -> list[str] | None:
    """The names in an option such as ``A,B``, or None if it was not given."""
    return None if text is None else [part.strip() for part in text.split(",") if part.strip()]


def _higher_is_better(better: str | None) -> bool | None:
    return None if better is None else better == "higher"


def _choice(columns: list[str] | None, graders: list[str] | None, trait: str) -> "Choice":
    from station.trials.files.columns import Choice

    return Choice(dict(column_roles(columns)), graders, trait)


def _trial(
    reader: Reader,
    table: Path | None,
    name: str | None,
    choice: "Choice",
    scale: str | None,
    checks: str | None,
    out: Path | None,
) -> Trial:
    """Read the table, or load the stored trial. A report that could not be written to ``out`` is refused first."""
    from station.core.reports.formats import check_target
    from station.trials.files.columns import open_sheet
    from station.trials.files.observations import read_trial

    if out:
        check_target(out)
    if table and not name:
        rating_scale = RatingScale.parse(scale) if scale else None
        trial = read_trial(open_sheet(table, reader, choice, rating_scale), rating_scale, choice.trait)
    elif name and not table:
        from station.trials.workflow import recording

        with open_lab() as lab:
            trial = recording.load(lab, name)
    else:
        raise InputError(tr("Give either a table or --trial NAME."))
    if checks is None:
        return trial
    return replace(trial, checks=known_genotypes(_listed(checks) or [], trial.plots))


def _deliver(
    trial: Trial, document: dict[str, Any], sections: Callable[[], list[Section]], out: Path | None, as_json: bool
) -> None:
    """Write the report if one is asked for, and print the result as text or as JSON."""
    if out:
        from station.core import settings
        from station.trials.workflow import reporting

        reporting.save(out, trial, sections(), document, settings.load(settings.data_folder()).lab, datetime.now())
    if not as_json:
        print_blocks(block for section in sections() if section.on_paper for block in section.blocks)
        return
    print_json(document)
    for note in document.get("notes", []):
        warn(note)
    if document.get("converged") is False:
        warn(tr("The fit did not converge."))


@reads_tables
def vigor(
    reader: Reader,
    table: _Table = None,
    method: Annotated[VigorMethod | None, typer.Option(help="[default: glmm for ratings, else lmm]")] = None,
    trait: _Trait = "",
    graders: _Graders = None,
    random: Annotated[
        str | None,
        typer.Option(metavar="TERMS", help="Of block, genotype, grader and plot. [default: all that the data allow]"),
    ] = None,
    prior: Prior = Prior.HALF_NORMAL,
    better: _Better = None,
    scale: _Scale = None,
    checks: _Checks = None,
    top: Annotated[float, typer.Option(metavar="PERCENT", help="The share to select.")] = 5,
    compare: Annotated[bool, typer.Option("--compare", help="Compare all methods, with 1, 3 and all graders.")] = False,
    column: _Columns = None,
    stored: _Stored = None,
    out: _Out = None,
    seed: _Seed = 1,
    as_json: AsJson = False,
) -> None:
    """Rank the genotypes of a table of genotype and rating, with block, plot, grader and biomass if it has them."""
    from station.trials.analysis.vigor import analysis, comparison
    from station.trials.report.vigor_json import document
    from station.trials.trial import BIOMASS, YIELD

    if not 0 < top < 100:
        raise InputError(tr("--top is {top:g}. Give a percentage between 0 and 100.", top=top))
    trait = trait.lower() if trait.lower() in (RATING, BIOMASS, YIELD) else trait
    trial = _trial(reader, table, stored, _choice(column, _listed(graders), trait), scale, checks, out)
    # Any other name is that of the ratings' column.
    role = trait if trait in ("", BIOMASS, YIELD) else RATING
    options = VigorOptions(
        method=method,
        trait=role or None,
        graders=_listed(graders),
        terms=_listed(random and random.lower()),
        prior=prior,
        higher_is_better=_higher_is_better(better),
        top_share=top / 100,
        seed=seed,
    )
    with progress_bar(tr("Fitting")) as progress:
        result = analysis.analyse(trial, options, progress)
        compared = comparison.compare(result, progress) if compare else None

    def sections() -> list[Section]:
        from station.trials.report import vigor as blocks

        return blocks.sections(result, compared)

    _deliver(trial, document(result, compared), sections, out, as_json)


@reads_tables
def stability(
    reader: Reader,
    table: _Table = None,
    method: Literal["ammi", "bayes"] = "bayes",
    axes: Annotated[int | None, typer.Option(min=0, metavar="K", help="[default: chosen from the data]")] = None,
    separate_errors: Annotated[
        bool, typer.Option("--separate-errors", help="An error variance for each environment.")
    ] = False,
    remainder: Annotated[
        bool, typer.Option(help="Without it, interaction beyond the axes counts as error, as in the paper.")
    ] = True,
    cross_validate: Annotated[bool, typer.Option("--cross-validate", help="Add the prediction check.")] = False,
    checks: _Checks = None,
    column: _Columns = None,
    stored: _Stored = None,
    out: _Out = None,
    seed: _Seed = 1,
    as_json: AsJson = False,
) -> None:
    """Analyse a table of genotype, environment (or location and year), block and yield."""
    from station.trials.analysis.stability import analysis
    from station.trials.report import stability as blocks
    from station.trials.report.stability_json import document
    from station.trials.trial import YIELD

    trial = _trial(reader, table, stored, _choice(column, [], YIELD), None, checks, out)
    options = analysis.StabilityOptions(
        bayesian=method == "bayes",
        axes=axes,
        separate_errors=separate_errors,
        remainder=remainder,
        check_prediction=cross_validate,
        seed=seed,
    )
    with progress_bar(tr("Fitting")) as progress:
        result = analysis.analyse(trial, options, progress)
    _deliver(trial, document(result), lambda: blocks.sections(result, biplots=out is not None), out, as_json)


@app.command()
def add(name: _Name, scale: _Scale = None, better: _Better = None, by: By = None) -> None:
    """Register a trial."""
    from station.trials.workflow import recording

    with open_lab(by) as lab:
        registered = recording.register(lab, name, scale or "", higher_is_better=better != "lower")
        say(tr("Registered the trial {name}.", name=registered))


@app.command()
def edit(name: _Name, scale: _Scale = None, better: _Better = None, checks: _Checks = None, by: By = None) -> None:
    """Set a trial's scale, its direction or its checks."""
    from station.trials.workflow import recording

    with open_lab(by) as lab:
        recording.correct(lab, name, scale, _higher_is_better(better), _listed(checks))


@app.command("import")
@reads_tables
def import_table(
    reader: Reader,
    name: _Name,
    table: Path,
    column: _Columns = None,
    graders: _Graders = None,
    trait: _Trait = "",
    reason: Reason = "",
    by: By = None,
) -> None:
    """Import a field layout, ratings, biomass or yields. All rows or none."""
    from station.trials.workflow import recording

    with open_lab(by) as lab:
        say(recording.import_table(lab, name, table, _choice(column, _listed(graders), trait), reason, reader))


@app.command()
def enter(
    name: _Name, grader: str = "", trait: Literal["rating", "biomass", "yield"] = "rating", by: By = None
) -> None:
    """Key in the plots that are still open, a line for each. An empty line skips one, and "undo" takes one back."""
    from station.trials.workflow import recording

    with open_lab(by) as lab:
        sheet = recording.score_sheet(lab, name, trait, grader)
        # Two stacks of plots' ids. The next plot is on top of the first, and the last one entered on top of the second.
        waiting = [plot_id for plot_id in reversed(sheet.plots) if plot_id not in sheet.values]
        done: list[int] = []
        while waiting:
            warn(f"{sheet.plots[waiting[-1]].blind}:")
            line = sys.stdin.readline()
            if not line:
                break
            text = line.strip()
            if text == "undo" and done:
                recording.enter(lab, sheet, done[-1], None)
                waiting.append(done.pop())
            elif not text:
                waiting.pop()
            else:
                recording.enter(lab, sheet, waiting[-1], sheet.read(text))
                done.append(waiting.pop())
    say(tr("Values recorded: {count}.", count=len(done)))


@app.command("list")
def listing() -> None:
    """List the lab's trials."""
    from station.trials.workflow import recording

    with open_lab() as lab:
        rows: list[list[Cell]] = [[each.name, each.scale, ", ".join(each.checks)] for each in recording.listing(lab)]
    print_blocks([Table(tr("Trials"), [tr("Trial"), tr("Scale"), tr("Checks")], rows)])


@app.command()
def history(name: _Name) -> None:
    """Show who did what to a trial."""
    from station.core.history import history_table
    from station.trials.workflow import recording

    with open_lab() as lab:
        print_blocks([history_table(recording.history(lab, name))])
