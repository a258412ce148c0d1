class DriverError(Exception):
    """Base of every error that a driver raises on purpose."""


class CameraLostError(DriverError):
    """A camera has stopped sending pictures. Reading it again tries to reconnect."""


class UnreadableFileError(DriverError):
    """A file is not a whole picture or video. The message names the file."""


class UnreadableExportError(UnreadableFileError):
    """A file is not a whole radiograph. The message names the file."""
