"""Suggested grades: ``seedlab xray learn`` and ``suggest``, and ``seedlab grades assist``."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from station.core.errors import InputError
from station.core.language import tr
from station.core.tables.account import Reader
from station.core.text import fold, parse_numbers
from station.ui.commands.common import OUTPUT, AsJson, By, LotCode, Reason, open_lab, progress_bar
from station.ui.commands.output import print_blocks, print_json, say, warn
from station.ui.commands.tables import reads_tables


@reads_tables
def learn(
    reader: Reader,
    points: Annotated[
        Path | None, typer.Argument(help="A table of file, x, y and label. [default: the lab's closed lots]")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="MODEL", help="The file to write."), OUTPUT] = None,
    species: Annotated[str | None, typer.Option(help="Keep the model for assisted grading of this species.")] = None,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Learn to suggest grades."""
    from station.core.records.outputs import check_apart, write_output
    from station.xray.files.points import read_points
    from station.xray.report.learning import grade_model
    from station.xray.workflow import suggesting

    if not (species or (points and out)):
        raise InputError(tr("Give a table of points and --out MODEL, or give --species."))
    with progress_bar(tr("Learning")) as progress:
        if points:
            check_apart(out, {point.file for point in read_points(points, reader, labelled=True)})
            model = suggesting.learn_from_table(points, reader, progress)
        if species:
            with open_lab(by) as lab:
                model = suggesting.keep(
                    lab, species, model if points else suggesting.learn_from_lots(lab, species, progress)
                )
    if out:
        write_output(out, model.to_bytes())
    if as_json:
        print_json(asdict(model.card))
    else:
        print_blocks([grade_model(model.card)])


@reads_tables
def suggest(reader: Reader, model: Path, points: Path, as_json: AsJson = False) -> None:
    """Suggest a grade for each row of a table of file, x and y."""
    from station.xray.workflow import suggesting

    with progress_bar(tr("Reading")) as progress:
        found = suggesting.suggest_for_table(suggesting.read_model(model), points, reader, progress)
    if as_json:
        print_json({"seeds": [{"file": at.row.text("file"), "x": at.x, "y": at.y, **vars(said)} for at, said in found]})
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
    from station.core.records.outputs import write_output
    from station.core.settings.species import spellings
    from station.xray.workflow.assisting import AssistedSession

    if picture.suffix.lower() != ".png":
        raise InputError(tr("The picture is a PNG. End the name {picture} in .png.", picture=picture))

    def ask(image: bytes, question: str) -> str | None:
        write_output(picture, image)
        warn(question)
        answer = (sys.stdin.readline() or "q").strip()
        return None if answer == "q" else answer

    with open_lab(by) as lab:
        session = AssistedSession(lab, lot, lab.operator)
        for gallery in session.galleries:
            question = tr(
                "Are all of these {grade}? Type y, or the numbers of those that are not.", grade=gallery.grade
            )
            if (reply := ask(session.picture_of(gallery.seeds), question)) is None:
                break
            session.confirm(gallery, [] if reply == "y" else parse_numbers(reply, tr("The answer")))
        else:
            meant = spellings(session.scheme) | {fold(grade.key): name for name, grade in session.scheme.items()}
            while session.current:
                seed = session.current[1]
                if (
                    answer := ask(
                        session.picture_of([seed]),
                        tr("Seed {number}: {scheme}?", number=seed.number, scheme=", ".join(session.scheme)),
                    )
                ) is None:
                    break
                if answer:
                    session.grade(seed.id, meant.get(fold(answer), answer))
    say(tr("{done} of {count} seeds are graded.", done=session.done, count=len(session.seeds)))


def withdraw_assisted(lot: LotCode, reason: Reason = "", by: By = None) -> None:
    """Withdraw a lot's assisted grades, so that others can grade it blind."""
    from station.xray.workflow import assisting

    with open_lab(by) as lab:
        assisting.withdraw(lab, lot, reason)
    say(tr("Withdrew the assisted grades of {lot}.", lot=lot))
