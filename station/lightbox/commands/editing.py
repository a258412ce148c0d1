"""The options that correct the seeds of a picture, which ``tray``, ``purity`` and ``lightbox`` share."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from station.core.errors import InputError
from station.core.language import tr
from station.ui.commands.common import OUTPUT
from station.ui.commands.output import print_blocks, print_json, say

if TYPE_CHECKING:
    from station.core.lab import Lab
    from station.lightbox.workflow.correcting import Edits, OpenCapture

Texts = list[str] | None
SearchRegion = Annotated[
    str | None, typer.Option("--region", metavar="X,Y,WIDTH,HEIGHT", help="Search only this part, in pixels.")
]
AddAt = Annotated[Texts, typer.Option("--add", metavar="X,Y", help="A seed that was missed.")]
SplitAt = Annotated[Texts, typer.Option("--split", metavar="X,Y", help="Where two seeds touch in one outline.")]
Remove = Annotated[Texts, typer.Option("--remove", metavar="N,...", help="These numbers are no seeds.")]
Merge = Annotated[Texts, typer.Option("--merge", metavar="N,N...", help="These numbers are one seed.")]
AreSeeds = Annotated[Texts, typer.Option("--seed", metavar="N,...", help="These unidentified objects are seeds.")]
AreForeign = Annotated[Texts, typer.Option("--foreign", metavar="N,...", help="These are seeds of another kind.")]
Undo = Annotated[bool, typer.Option("--undo", help="Take the last correction back.")]
Overlay = Annotated[Path | None, typer.Option(help="Write the numbered seeds to this PNG."), OUTPUT]


def edits_of(
    *, region: str | None, add: Texts, split: Texts, remove: Texts, merge: Texts, seeds: Texts, foreign: Texts
) -> "Edits":
    from station.imaging.region import Region
    from station.lightbox.workflow.correcting import Edits

    return Edits(
        region=None if region is None else Region.parse(region),
        add=[_point(text) for text in add or ()],
        split=[_point(text) for text in split or ()],
        remove=_numbers(remove or ()),
        merge=[_numbers([text]) for text in merge or ()],
        seeds=_numbers(seeds or ()),
        foreign=_numbers(foreign or ()),
    )


def _numbers(texts: Sequence[str]) -> list[int]:
    parts = [part.strip() for text in texts for part in text.split(",")]
    for part in parts:
        if not re.fullmatch(r"[0-9]{1,6}", part):
            raise InputError(tr("{text!r} is not a seed's number. Give numbers such as 3,17.", text=part))
    return [int(part) for part in parts]


def _point(text: str) -> tuple[float, float]:
    found = re.fullmatch(r"\s*([0-9]{1,6}(?:\.[0-9]+)?)\s*,\s*([0-9]{1,6}(?:\.[0-9]+)?)\s*", text)
    if not found:
        raise InputError(tr("{text!r} is not a point. Give X,Y in pixels, such as 410,255.", text=text))
    return float(found[1]), float(found[2])


def correct(
    lab: "Lab", capture: "OpenCapture", edits: "Edits", *, undo: bool, reason: str, overlay: Path | None
) -> dict[str, Any]:
    """Store the corrections, if there are any, and give the capture as it then is, in JSON."""
    from station.lightbox.workflow import correcting, trays

    found = capture.scene.found
    has_edits = edits != correcting.Edits()
    if undo and has_edits:
        raise InputError(tr("Give --undo by itself, and make other corrections afterwards."))
    if undo:
        correcting.undo(lab, capture, reason)
        found = capture.earlier[-1]
    elif has_edits:
        found = edits.applied_to(capture.scene)
        correcting.save(lab, capture, found, reason)
    tray = trays.of_capture(capture).showing(found)
    if overlay:
        tray.save_picture(overlay)
    return tray.document()


def show(document: dict[str, Any], *, as_json: bool) -> None:
    """Print a picture's seeds and what was passed over."""
    from station.lightbox.report.cultivar import tray_table, tray_tally

    if as_json:
        print_json(document)
        return
    print_blocks([tray_table(document["seeds"])])
    say(f"{tray_tally(len(document['seeds']), document['unidentified'])}.")
    if skipped := Counter(tr(each["why"]) for each in document["skipped"]):
        say(tr("Not counted: {things}.", things="; ".join(f"{why} × {count}" for why, count in skipped.items())))
