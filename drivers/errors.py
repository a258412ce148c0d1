class DriverError(Exception):
    """Base of every error that a driver raises on purpose."""


class UnreadableExportError(DriverError):
    """A file is not a whole radiograph. The message names the file."""
