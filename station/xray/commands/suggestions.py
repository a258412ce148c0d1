"""Suggested grades: ``seedlab xray learn`` and ``suggest``, and ``seedlab grades assist``."""

import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from station.core.errors import InputError
from station.core.language import tr
from station.core.tables.account import Reader
from station.core.text import fold, parse_numbers
from station.ui.commands.common import OUTPUT, AsJson, By, LotCode, Reason, open_lab, progress_bar
from station.ui.commands.output import print_blocks, print_json, say, warn
from station.ui.commands.tables import reads_tables

if TYPE_CHECKING:
    from station.xray.workflow.assisting import AssistedSession


@reads_tables
def learn(
    reader: Reader,
    points: Annotated[
        Path | None, typer.Argument(help="A table of file, x, y and label. [default: the lab's closed lots]")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="MODEL", help="The file to write."), OUTPUT] = None,
    species: Annotated[str | None, typer.Option(help="Keep the model for assisted grading of this species.")] = None,
    grades: Annotated[bool, typer.Option(help="Learn to suggest grades.")] = True,
    finder: Annotated[bool, typer.Option(help="Learn to find the seeds, where the plain finder errs.")] = True,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Learn to suggest grades, and to find seeds. For that, a table must mark every seed of its images."""
    from station.core.records.outputs import check_apart, write_output
    from station.xray.files.points import read_points
    from station.xray.report.learning import grade_model, seed_finder
    from station.xray.workflow import finder_learning, suggesting

    if not (species or (points and out)):
        raise InputError(tr("Give a table of points and --out MODEL, or give --species."))
    if not grades and (out or not finder):
        raise InputError(tr("With --no-grades only the finder is learned, for --species and not for --out."))
    marked = read_points(points, reader, labelled=grades) if points else []
    check_apart(out, {point.file for point in marked})

    model = None
    learned_finder = None
    with progress_bar(tr("Learning")) as progress:
        if points:
            model = suggesting.learn_from_table(points, reader, progress) if grades else None
            learned_finder = finder_learning.from_points(marked, progress) if finder else None
        if species:
            with open_lab(by) as lab:
                if not points:
                    model = suggesting.learn_from_lots(lab, species, progress) if grades else None
                    learned_finder = finder_learning.from_lots(lab, species, progress) if finder else None
                if model:
                    suggesting.keep(lab, species, model)
                if finder:
                    finder_learning.keep(lab, species, learned_finder)
    if out and model:
        write_output(out, replace(model, finder=learned_finder).to_bytes())

    if as_json:
        print_json((asdict(model.card) if model else {}) | {"finds_seeds": learned_finder is not None})
        return
    if model:
        print_blocks([grade_model(model.card)])
    if finder:
        say(seed_finder(learned_finder))


@reads_tables
def suggest(reader: Reader, model: Path, points: Path, as_json: AsJson = False) -> None:
    """Suggest a grade for each row of a table of file, x and y."""
    from station.xray.workflow import suggesting

    with progress_bar(tr("Reading")) as progress:
        found = suggesting.suggest_for_table(suggesting.read_model(model), points, reader, progress)
    if as_json:
        seeds = [
            {"file": point.row.text("file"), "x": point.x, "y": point.y, **vars(suggested)}
            for point, suggested in found
        ]
        print_json({"seeds": seeds})
    else:
        print_blocks([suggesting.as_table(found)])


def assist(
    lot: LotCode,
    picture: Annotated[
        Path,
        typer.Option(metavar="PNG", help="Each gallery, and then each doubtful seed, is written here."),
        OUTPUT,
    ],
    by: By = None,
) -> None:
    """Grade with suggestions. Keep the picture open, and answer each question. q stops."""
    from station.xray.workflow.assisting import AssistedSession

    if picture.suffix.lower() != ".png":
        raise InputError(tr("The picture is a PNG. End the name {picture} in .png.", picture=picture))

    with open_lab(by) as lab:
        session = AssistedSession(lab, lot, lab.operator)
        if _confirm_galleries(session, picture):
            _grade_the_rest(session, picture)
    say(tr("{done} of {count} seeds are graded.", done=session.done, count=len(session.seeds)))


def _confirm_galleries(session: "AssistedSession", picture: Path) -> bool:
    """Ask about each gallery. Returns False if the user stopped before the end."""
    for gallery in session.galleries:
        question = tr("Are all of these {grade}? Type y, or the numbers of those that are not.", grade=gallery.grade)
        answer = _ask(question, session.picture_of(gallery.seeds), picture)
        if answer is None:
            return False
        rejected = [] if answer == "y" else parse_numbers(answer, tr("The answer"))
        session.confirm(gallery, rejected)
    return True


def _grade_the_rest(session: "AssistedSession", picture: Path) -> None:
    """Ask for each remaining seed's grade, by its name or its key."""
    from station.core.settings.species import spellings

    grade_of_key = {fold(grade.key): name for name, grade in session.scheme.items()}
    grade_of_answer = spellings(session.scheme) | grade_of_key
    while session.current:
        _, seed = session.current
        question = tr("Seed {number}: {scheme}?", number=seed.number, scheme=", ".join(session.scheme))
        answer = _ask(question, session.picture_of([seed]), picture)
        if answer is None:
            return
        if answer:
            session.grade(seed.id, grade_of_answer.get(fold(answer), answer))


def _ask(question: str, image: bytes, picture: Path) -> str | None:
    """Write the image and read the answer about it. None for q, or at the end of the input."""
    from station.core.records.outputs import write_output

    write_output(picture, image)
    warn(question)
    answer = (sys.stdin.readline() or "q").strip()
    return None if answer == "q" else answer


def withdraw_assisted(lot: LotCode, reason: Reason = "", by: By = None) -> None:
    """Withdraw a lot's assisted grades, so that others can grade it blind."""
    from station.xray.workflow import assisting

    with open_lab(by) as lab:
        assisting.withdraw(lab, lot, reason)
    say(tr("Withdrew the assisted grades of {lot}.", lot=lot))
