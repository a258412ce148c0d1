class DriverError(Exception):
    """Base of every error that a driver raises on purpose."""


class CameraLostError(DriverError):
    """A camera has stopped sending pictures. Reading it again tries to reconnect."""


class UnreadableFileError(DriverError):
    """A file is not a whole picture or video. The message names the file."""


class UnreadableExportError(UnreadableFileError):
    """A file is not a whole radiograph. The message names the file."""


class PortError(DriverError):
    """A serial port cannot be opened, has gone, or stays silent."""


class ReplyError(DriverError):
    """A device reported an error, or sent something that is not a whole reply."""


class GuardOpenError(DriverError):
    """The cutter reports its guard open."""


class StoppedError(DriverError):
    """The operator pressed Stop."""
