"""``seedlab purity``."""

from collections import Counter
from typing import Annotated

import typer

from station.core.errors import InputError
from station.core.language import tr
from station.lightbox.commands import editing
from station.lightbox.commands.capturing import CameraName, SourcePath, capture_until_done, open_rig
from station.ui.commands.common import AsJson, By, LotCode, Reason, group, open_lab, progress_bar
from station.ui.commands.output import print_blocks, print_json, say, warn

app = group("Test whether a lot is the cultivar on its label.")


@app.command()
def start(
    lot: LotCode,
    model: Annotated[str, typer.Argument(help="The name of one of the lab's models, or a model file.")],
    label: Annotated[str, typer.Option(help="[default: the lot's cultivar]")] = "",
    limit: Annotated[
        float | None, typer.Option(help="The least purity that passes, in percent. [default: the species']")
    ] = None,
    reason: Reason = "",
    by: By = None,
) -> None:
    """Start a purity test, or change its model, label or limit."""
    from station.lightbox.workflow import cultivars, purity

    with open_lab(by) as lab, progress_bar(tr("Reading the seeds anew")) as progress:
        purity.start(lab, lot, cultivars.find(lab, model), label, limit, reason, progress)
    say(tr("Started the purity test of {lot}.", lot=lot))


@app.command("capture")
def capture_lot(lot: LotCode, camera: CameraName = "", source: SourcePath = None, by: By = None) -> None:
    """Capture and identify the lot's seeds, singly or on trays."""
    from station.lightbox.workflow import purity

    with open_lab(by) as lab:
        run = purity.PurityRun(lab, lot)
        with open_rig(lab, camera, source) as rig:

            def take() -> str:
                read_as = Counter(seed.read_as for seed in run.capture(rig))
                return ", ".join(f"{cultivar}: {count}" for cultivar, count in read_as.items())

            capture_until_done(rig, take)
        if doubt := run.scale_doubt():
            warn(doubt)


@app.command("withdraw")
def withdraw_capture(lot: LotCode, capture: int, reason: Reason = "", by: By = None) -> None:
    """Take a capture out of the lot's purity."""
    from station.lightbox.workflow import purity

    with open_lab(by) as lab:
        purity.withdraw(lab, lot, capture, reason)
    say(tr("Withdrew capture {capture}.", capture=capture))


@app.command()
def show(lot: LotCode, as_json: AsJson = False) -> None:
    """Show the lot's cultivar shares and its verdict."""
    from station.lightbox.report import purity
    from station.lightbox.workflow import results

    with open_lab() as lab:
        found = results.current(lab, lot)
    if found is None:
        raise InputError(tr("The lot {lot!r} has no purity test. Start one, with seedlab purity start.", lot=lot))
    if as_json:
        print_json(purity.document(found))
    else:
        print_blocks([purity.lot_conclusion(found), *purity.blocks(found)])


@app.command()
def correct(
    lot: LotCode,
    capture: int,
    region: editing.SearchRegion = None,
    add: editing.AddAt = None,
    remove: editing.Remove = None,
    split: editing.SplitAt = None,
    merge: editing.Merge = None,
    seeds: editing.AreSeeds = None,
    foreign: editing.AreForeign = None,
    undo: editing.Undo = False,
    overlay: editing.Overlay = None,
    reason: Reason = "",
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Show the numbered objects of one of the lot's captures, and correct them."""
    from station.lightbox.workflow import correcting

    edits = editing.edits_of(
        region=region, add=add, split=split, remove=remove, merge=merge, seeds=seeds, foreign=foreign
    )
    with open_lab(by) as lab:
        document = editing.correct(
            lab, correcting.of_lot(lab, lot, capture), edits, undo=undo, reason=reason, overlay=overlay
        )
    editing.show(document, as_json=as_json)
