"""A port that several gauges may share: an RS-485 bus, or an interface with several channels."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from drivers.errors import PortError
from drivers.link import Link


class Bus:
    """A port for one thread, which is opened when it is used, and again after the connection was lost."""

    def __init__(self, connect: Callable[[], Link]) -> None:
        self._connect = connect
        self._is_open = False
        self.link: Link | None = None
        """The latest, whose traffic can be shown after it is closed."""
        self.quiet_seconds = 0.0
        """How long to wait before a request, for the last exchange to die away."""
        self.used_at = -math.inf
        self.streams = False
        """A gauge on it sends without pause, so that a press of its button cannot be told."""

    @contextmanager
    def using(self) -> Iterator[Link]:
        if self.link is None or not self._is_open:
            self.link = self._connect()
            self._is_open = True
            self.streams = False
        try:
            yield self.link
        except PortError:
            self.close()
            raise
        finally:
            self.used_at = self.link.clock()

    def close(self) -> None:
        if self.link and self._is_open:
            self.link.close()
        self._is_open = False
