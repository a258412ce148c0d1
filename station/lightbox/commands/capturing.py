"""What the commands that take pictures share: their options, and the dialogue at the camera."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from station.core.errors import InputError, RejectedError
from station.core.language import plural, shown_text, tr
from station.ui.commands.common import progress_bar
from station.ui.commands.output import say, warn

if TYPE_CHECKING:
    from station.core.lab import Lab
    from station.lightbox.workflow.rig import Rig

CameraName = Annotated[str, typer.Option(help="Its name. With --source, the calibrated camera that took the pictures.")]
SourcePath = Annotated[Path | None, typer.Option(help="A folder, photograph or video in the camera's place.")]


def open_rig(lab: "Lab", camera: str, source: Path | None) -> "closing[Rig]":
    """Open the recording at ``source``, or else the camera, for a ``with`` block."""
    from station.lightbox.workflow import rig

    if source is None:
        return closing(rig.open_camera(lab, camera))
    if camera and camera not in rig.calibrations(lab):
        raise InputError(
            tr("The camera {camera!r} has no calibration. Check its name, or leave --camera out.", camera=camera)
        )
    return closing(rig.open_recording(lab, source, camera))


def ask(instruction: str) -> bool:
    """Show an instruction and wait for Enter. False at the end of the input, or for q."""
    warn(instruction)
    try:
        return input().strip().lower() != "q"
    except (EOFError, KeyboardInterrupt):
        return False


def capture_until_done(rig: "Rig", take: Callable[[], str]) -> None:
    """Call ``take`` for each picture, until the operator stops or the recording ends. It says what it kept."""
    if rig.source.is_live:
        _capture_live(rig, take)
    else:
        _capture_recording(rig, take)


def _capture_live(rig: "Rig", take: Callable[[], str]) -> None:
    from drivers.errors import CameraLostError

    rig.check()
    while ask(tr("Put the next seeds in and press Enter, or q and Enter to stop.")):
        try:
            say(take())
        except (RejectedError, CameraLostError) as error:
            warn(shown_text(error))


def _capture_recording(rig: "Rig", take: Callable[[], str]) -> None:
    from station.lightbox.workflow import captures

    with progress_bar(tr("Capturing")) as progress:
        taken = captures.take_all(rig, take, progress)
    for message in taken.rejected:
        warn(message)
    if not taken.captures:
        raise InputError(tr("No picture of {name} could be kept.", name=rig.source.name))
    kept = plural(taken.captures, "capture", "captures")
    say(tr("Kept {captures}, and rejected {count}.", captures=kept, count=len(taken.rejected)))
