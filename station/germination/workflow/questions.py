"""What the bench asks before it goes on. The window shows each as a dialog, and a command names the option."""

from station.core.errors import InputError


class OverwriteQuestionError(InputError):
    """Some of several seeds have another result already."""

    def __init__(self, message: str, others: int) -> None:
        super().__init__(message)
        self.others = others
        """How many of the seeds could be marked without overwriting any."""


class UnopenedBoxesError(InputError):
    """A count is to be finished, although some boxes have no entry."""
