"""The rules that hold for every cutter. A protocol only fills in how each step is spoken."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from drivers.errors import DriverError, GuardOpenError, ReplyError, StoppedError
from drivers.link import Link
from languages import tr

_FRESH_SECONDS = 0.5


@dataclass(frozen=True)
class Machine:
    feed_mm_min: float = 3000
    stroke_seconds: float = 0.5
    return_seconds: float = 0.3
    homing_seconds: float = 90
    tolerance_mm: float = 0.05
    least_mm: float = 0
    most_mm: float = 800


@dataclass(frozen=True)
class Status:
    state: str
    idle: bool
    position_mm: float
    guard_open: bool
    blade_on: bool
    start_input: bool


class Cutter(ABC):
    """Any failure switches the blade off and latches: nothing moves or cuts again on this object.

    For one thread, except that any may set ``stop``.
    """

    simulated = False

    def __init__(self, link: Link, machine: Machine, stop: threading.Event | None = None) -> None:
        self.link, self.machine, self.stop = link, machine, stop or threading.Event()
        self.fault: str | None = None
        self._homed = False
        self._target: float | None = None
        self._verified_at: float | None = None
        link.check = self._check_stop

    def connect(self) -> None:
        """Moves nothing."""
        with self._step():
            self._connect()

    def status(self) -> Status:
        """Never an earlier one."""
        with self._step():
            return self._status()

    def idle(self) -> Status:
        """Waits a moment, and still notices Stop and faults."""
        with self._step():
            self.link.line(b"\0", 0.2)
            return self._status()

    def require_guard_closed(self) -> None:
        """For between yams, where an open guard is no fault."""
        if self.status().guard_open:
            raise GuardOpenError(
                tr(
                    "The cutter on {name} reports its guard open, or is held. Close it, and release the hold.",
                    name=self.link.name,
                )
            )

    def home(self) -> None:
        self.require_guard_closed()
        with self._step():
            self._homed, self._target = False, None
            self._home()
            self._at_rest()
            self._homed = True

    def move(self, position_mm: float) -> None:
        with self._step():
            if not self._homed:
                raise ReplyError(tr("The cutter has not been homed. Home it first."))
            if not self.machine.least_mm <= position_mm <= self.machine.most_mm:
                raise ReplyError(
                    tr(
                        "{position_mm:g} mm is outside the cutter's travel. Check the plan and the blade offset.",
                        position_mm=position_mm,
                    )
                )
            self._target = None
            self._move(position_mm)
            self._target = position_mm

    def verify(self) -> None:
        """That a fresh status shows the carriage idle at the last move's target."""
        with self._step():
            self._at_target()
        self._verified_at = self.link.clock()

    def stroke(self) -> None:
        """Once, and only straight after ``verify``. It counts only if a fresh status still shows all well."""
        verified_at = self._verified_at
        with self._step():
            if verified_at is None:
                raise ReplyError(tr("The carriage's position was not verified. The blade was not fired."))
            if self.link.clock() - verified_at > _FRESH_SECONDS:
                self._at_target()
            assert self._target is not None
            self._stroke(self._target)
            self._at_target()
            self._target = None

    def abort(self, why: str) -> None:
        """Resets the controller, which switches the blade off. A feed hold would leave it on."""
        if self.fault is None:
            self.fault, self.link.check = why, lambda: None
            with suppress(DriverError):
                self._reset()

    def close(self) -> None:
        if self.stop.is_set():
            self.abort(tr("Stop was pressed."))
        self.link.close()

    @contextmanager
    def _step(self) -> Iterator[None]:
        if self.fault is not None:
            raise ReplyError(
                tr("The cutter was stopped, and must be connected and homed again. {fault}", fault=self.fault)
            )
        self._verified_at = None
        try:
            self._check_stop()
            yield
        except BaseException as error:
            self.abort(str(error) or type(error).__name__)
            raise

    def _check_stop(self) -> None:
        if self.stop.is_set():
            raise StoppedError(tr("Stop was pressed."))

    def _at_rest(self) -> Status:
        status = self._status()
        if status.guard_open:
            raise GuardOpenError(tr("The guard of the cutter on {name} was opened.", name=self.link.name))
        if status.blade_on or not status.idle:
            raise ReplyError(
                tr(
                    "The cutter on {name} is not at rest: {state}.",
                    name=self.link.name,
                    state=tr("its blade is on") if status.blade_on else status.state,
                )
            )
        return status

    def _at_target(self) -> None:
        position = self._at_rest().position_mm
        if self._target is None or not abs(position - self._target) <= self.machine.tolerance_mm:
            raise ReplyError(
                tr(
                    "The carriage on {name} is at {position:g} mm, not at its target. Check the controller's units.",
                    name=self.link.name,
                    position=position,
                )
            )

    @abstractmethod
    def _connect(self) -> None: ...
    @abstractmethod
    def _status(self) -> Status: ...
    @abstractmethod
    def _home(self) -> None: ...
    @abstractmethod
    def _move(self, position_mm: float) -> None: ...
    @abstractmethod
    def _stroke(self, position_mm: float) -> None: ...
    @abstractmethod
    def _reset(self) -> None: ...
