"""What joins a simulated device to a driver: a port in the same process, or a pseudo-terminal."""

import os
import select
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from drivers.link import SLICE_SECONDS
from drivers.simulators.carriage import Carriage


class Device(Protocol):
    """A simulated device, as its wire sees it."""

    def receive(self, data: bytes) -> None: ...

    def advance(self, now: float) -> bytes:
        """Lets time pass up to ``now``, and gives what the device sent meanwhile."""


class SimulatedCutter(Device, Protocol):
    """A simulated controller, with the machine that it moves."""

    @property
    def carriage(self) -> Carriage: ...


class SharedWire:
    """Several devices on one port, each of which hears everything. With ``echoes``, so does the sender."""

    def __init__(self, *devices: Device, echoes: bool = False) -> None:
        self._devices = devices
        self._echoes = echoes
        self._echo = b""

    def receive(self, data: bytes) -> None:
        if self._echoes:
            self._echo += data
        for device in self._devices:
            device.receive(data)

    def advance(self, now: float) -> bytes:
        echo = self._echo
        self._echo = b""
        return echo + b"".join(device.advance(now) for device in self._devices)


class VirtualClock:
    """Time that passes only when something waits."""

    def __init__(self) -> None:
        self.now = 0.0

    def __call__(self) -> float:
        return self.now

    def sleep(self, seconds: float) -> None:
        self.now += seconds


class LoopPort:
    """A port that leads straight to a simulated device in the same process."""

    def __init__(
        self, device: Device, clock: Callable[[], float] = time.monotonic, sleep: Callable[[float], None] = time.sleep
    ) -> None:
        self.device = device
        self._clock = clock
        self._sleep = sleep
        self.dtr = True
        self._received = b""
        device.advance(clock())

    @property
    def in_waiting(self) -> int:
        self._received += self.device.advance(self._clock())
        return len(self._received)

    def read(self, size: int, /) -> bytes:
        if not self.in_waiting:
            self._sleep(SLICE_SECONDS)
        data = self._received[:size]
        self._received = self._received[size:]
        return data

    def write(self, data: bytes, /) -> None:
        self._received += self.device.advance(self._clock())
        self.device.receive(data)

    def close(self) -> None:
        """The device runs on."""


@contextmanager
def on_pty(device: Device) -> Iterator[str]:
    """Gives the name of a serial port that leads to the device. Not on Windows."""
    import tty

    ours, theirs = os.openpty()
    tty.setraw(theirs)
    os.set_blocking(ours, False)
    finished = threading.Event()

    def serve() -> None:
        while not finished.is_set():
            with suppress(BlockingIOError):  # Nobody is reading.
                os.write(ours, device.advance(time.monotonic()))
            readable, _, _ = select.select([ours], [], [], 0.003)
            if readable:
                device.receive(os.read(ours, 1024))

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    try:
        yield os.ttyname(theirs)
    finally:
        finished.set()
        thread.join()
        os.close(ours)
        os.close(theirs)
