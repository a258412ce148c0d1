"""What the commands and the window tell the operator when a job fails."""

import errno
from dataclasses import dataclass

from calibration.errors import CalibrationError
from drivers.errors import DriverError, UnreadableFileError
from station.core.errors import NotCommissionedError, StationError, UnknownOutcomeError
from station.core.language import shown_text, tr

BAD_INPUT = 2
DEVICE_FAULT = 3


@dataclass(frozen=True)
class Failure:
    """A foreseen error, as the operator is told of it."""

    message: str
    exit_status: int


def explain(error: BaseException) -> Failure | None:
    """What to tell the operator of an error. None for one that nobody foresaw, which is a defect."""
    if isinstance(error, UnknownOutcomeError | NotCommissionedError):
        return Failure(shown_text(error), DEVICE_FAULT)
    if isinstance(error, StationError | CalibrationError | UnreadableFileError):
        return Failure(shown_text(error), BAD_INPUT)
    if isinstance(error, DriverError):
        return Failure(shown_text(error), DEVICE_FAULT)
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return Failure(tr("The disk is full. Make room on it, and try again."), BAD_INPUT)
    if isinstance(error, OSError) and error.filename:
        return Failure(
            tr(
                "{filename} cannot be used: {strerror}. Check the path.",
                filename=error.filename,
                strerror=error.strerror,
            ),
            BAD_INPUT,
        )
    return None
