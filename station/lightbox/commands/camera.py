"""``seedlab lightbox`` and ``seedlab purity``."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from station.core.errors import InputError, RejectedError
from station.core.language import plural, shown_text, tr
from station.core.reports.model import Cell, Table
from station.ui.commands.common import OUTPUT, AsJson, By, LotCode, Reason, group, open_lab, progress_bar
from station.ui.commands.output import print_blocks, print_json, say, warn

if TYPE_CHECKING:
    from station.core.lab import Lab
    from station.lightbox.workflow.rig import Rig

app = group("Calibrate the lightbox, and capture reference seeds.")
purity_app = group("Test whether a lot is the cultivar on its label.")

_Camera = Annotated[str, typer.Option(help="Its name. With --source, the calibrated camera that took the pictures.")]
_Source = Annotated[Path | None, typer.Option(help="A folder, photograph or video in the camera's place.")]
_Control = Annotated[float | None, typer.Option(help="In the camera's own units. [default: as it is]")]


def _open(lab: "Lab", camera: str, source: Path | None) -> "closing[Rig]":
    from station.lightbox.workflow import rig

    if source is None:
        return closing(rig.open_camera(lab, camera))
    if camera and camera not in rig.calibrations(lab):
        raise InputError(
            tr("The camera {camera!r} has no calibration. Check its name, or leave --camera out.", camera=camera)
        )
    return closing(rig.open_recording(lab, source, camera))


def _ask(instruction: str) -> bool:
    """False at the end of the input, or for q."""
    warn(instruction)
    try:
        return input().strip().lower() != "q"
    except (EOFError, KeyboardInterrupt):
        return False


def _capture(rig: "Rig", take: Callable[[], str]) -> None:
    from drivers.errors import CameraLostError
    from station.lightbox.workflow import captures

    if rig.source.is_live:
        rig.check()
        while _ask(tr("Put the next seeds in and press Enter, or q and Enter to stop.")):
            try:
                say(take())
            except (RejectedError, CameraLostError) as error:
                warn(shown_text(error))
        return
    with progress_bar(tr("Capturing")) as progress:
        taken = captures.take_all(rig, take, progress)
    for message in taken.rejected:
        warn(message)
    if not taken.captures:
        raise InputError(tr("No picture of {name} could be kept.", name=rig.source.name))
    say(
        tr(
            "Kept {captures}, and rejected {count}.",
            captures=plural(taken.captures, "capture", "captures"),
            count=len(taken.rejected),
        )
    )


@app.command()
def cameras(as_json: AsJson = False) -> None:
    """List the cameras that are connected."""
    from station.lightbox.workflow import rig

    names = rig.cameras()
    if as_json:
        print_json({"cameras": names})
    else:
        say("\n".join(names) or tr("No camera is connected."))


@app.command()
def snapshot(
    out: Annotated[Path, typer.Option(help="The PNG to write."), OUTPUT],
    camera: _Camera = "",
    as_json: AsJson = False,
) -> None:
    """Save what the camera sees, uncorrected, and show its settings."""
    with open_lab() as lab, _open(lab, camera, None) as rig:
        rig.save_snapshot(out)
        settings = rig.source.settings()
    if as_json:
        print_json(settings)
    else:
        say("\n".join(f"{name}: {value}" for name, value in settings.items()))


@app.command()
def calibrate(
    card_box: Annotated[
        tuple[int, int, int, int], typer.Option(metavar="X Y W H", help="The card's place, in pixels of a snapshot.")
    ],
    length_px: Annotated[float, typer.Option(help="Something of known length, in pixels of a snapshot.")],
    length_mm: Annotated[float, typer.Option(help="Its real length.")],
    card: Literal["grey", "colour"] = "grey",
    camera: _Camera = "",
    source: Annotated[
        Path | None, typer.Option(help="A folder of two photographs by the camera: the sheet, then the card.")
    ] = None,
    exposure: _Control = None,
    white_balance: _Control = None,
    focus: _Control = None,
    by: By = None,
) -> None:
    """Calibrate the flat field, colour and scale."""
    from station.lightbox.workflow import rig as rigs

    given = {"exposure": exposure, "white_balance": white_balance, "focus": focus}
    with open_lab(by) as lab:
        controls = {name: value for name, value in given.items() if value is not None}
        with closing(
            rigs.open_recording(lab, source, camera) if source else rigs.open_camera(lab, camera, controls)
        ) as rig:

            def wait(instruction: str) -> None:
                if rig.source.is_live and not _ask(tr("{instruction} Then press Enter.", instruction=instruction)):
                    raise InputError(tr("The calibration was stopped. Nothing has changed."))

            wait(tr("Cover the whole view with a plain white or grey sheet."))
            rig.measure_flat_field()
            wait(tr("Take the sheet out, so that the card is in view."))
            rig.calibrate(rig.picture(), card, list(card_box), length_px, length_mm)
    say(tr("Calibrated {camera}: {length_mm:.4g} mm per pixel.", camera=rig.camera, length_mm=length_mm / length_px))


@app.command()
def check(camera: _Camera = "", source: _Source = None) -> None:
    """Check the lamp, zoom and camera against the calibration."""
    with open_lab() as lab, _open(lab, camera, source) as rig:
        say(
            tr(
                "The set-up is as calibrated. The lamp has drifted by {drift:+.1%}, which is corrected.",
                drift=rig.check(),
            )
        )


@app.command()
def capture(
    collection: Annotated[str, typer.Argument(metavar="SET", help="The set of references, new or not.")],
    cultivar: str,
    from_lot: Annotated[str, typer.Option(help="The lot that these seeds are from.")] = "",
    camera: _Camera = "",
    source: _Source = None,
    by: By = None,
) -> None:
    """Capture reference seeds of one cultivar."""
    from station.imaging.histograms import Ellipse
    from station.lightbox.workflow import references

    with open_lab(by) as lab, _open(lab, camera, source) as rig:
        ellipse = Ellipse(*lab.settings.camera.ellipse).checked()
        _capture(
            rig,
            lambda: tr(
                "Kept {seeds}.",
                seeds=plural(references.capture(lab, rig, ellipse, collection, cultivar, from_lot), "seed", "seeds"),
            ),
        )


@app.command()
def references(
    collection: Annotated[str | None, typer.Argument(metavar="[SET]")] = None,
    withdraw: Annotated[int | None, typer.Option(help="Take this capture out of the set.")] = None,
    reason: Reason = "",
    by: By = None,
) -> None:
    """List the sets of references, or the captures of one."""
    from station.lightbox.workflow import references as workflow

    with open_lab(by) as lab:
        if withdraw is not None:
            workflow.withdraw(lab, collection or "", withdraw, reason)
        if collection is None:
            say("\n".join(workflow.collections(lab)) or tr("There are no references yet."))
            return
        rows: list[list[Cell]] = [
            [c.id, c.cultivar, c.origin, c.taken_on, c.seeds, c.name] for c in workflow.captured(lab, collection)
        ]
        withdrawals = workflow.withdrawals(lab, collection)
    print_blocks(
        [Table(collection, [tr("Capture"), tr("Cultivar"), tr("Lot"), tr("Day"), tr("Seeds"), tr("File")], rows)]
    )
    for each in withdrawals:
        say(
            tr(
                "Capture {capture_id} was withdrawn by {by} on {day}: {reason}",
                capture_id=each.capture_id,
                by=each.recorded_by,
                day=each.recorded_at[:10],
                reason=each.reason,
            )
        )


@purity_app.command()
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


@purity_app.command("capture")
def capture_lot(lot: LotCode, camera: _Camera = "", source: _Source = None, by: By = None) -> None:
    """Capture and identify the lot's seeds, singly or on trays."""
    from station.lightbox.workflow import purity

    with open_lab(by) as lab:
        run = purity.PurityRun(lab, lot)
        with _open(lab, camera, source) as rig:
            _capture(
                rig,
                lambda: ", ".join(
                    f"{name}: {n}" for name, n in Counter(s.cultivar or "unknown" for s in run.capture(rig)).items()
                ),
            )


@purity_app.command("withdraw")
def withdraw_capture(lot: LotCode, capture: int, reason: Reason = "", by: By = None) -> None:
    """Take a capture out of the lot's purity."""
    from station.lightbox.workflow import purity

    with open_lab(by) as lab:
        purity.withdraw(lab, lot, capture, reason)
    say(tr("Withdrew capture {capture}.", capture=capture))


@purity_app.command()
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
        print_blocks([purity.lot_finding(found), *purity.blocks(found)])
