"""A PLC over Modbus RTU. Each command carries a job number, which the PLC executes once and echoes."""

import struct
from enum import IntEnum, IntFlag

from drivers.cutter.base import Cutter, Status
from drivers.errors import DriverError, GuardOpenError, ReplyError
from drivers.link import Framing
from drivers.modbus import Master
from languages import phrase, tr

FRAMING = Framing(19200, "8E1")
MAP_VERSION = 1
COMMAND, STOP, STATUS = 0, 10, 100
COMMAND_LAYOUT = struct.Struct(">IHiHH")
"""Job, action, position in µm, stroke in ms, feed in mm/min."""
STATUS_LAYOUT = struct.Struct(">HIIHHHi")
"""Map version, job accepted, job finished, state, fault code, flags, position in µm."""
FAULTS = {
    1: phrase("stopped"),
    2: phrase("the guard was opened"),
    3: phrase("a command was refused"),
    4: phrase("a limit or drive fault"),
    5: phrase("the station went silent"),
}


class Action(IntEnum):
    HOME = 1
    MOVE = 2
    STROKE = 3


class State(IntEnum):
    IDLE = 0
    BUSY = 1
    FAULT = 2


class Flag(IntFlag):
    HOMED = 1
    BLADE_ON = 2
    GUARD_OPEN = 4
    START = 8
    SIMULATED = 0x8000


class Plc(Cutter):
    unit = 1
    _job: int | None = None

    def _connect(self) -> None:
        self.link.discard(0.1)
        version, job, _, state, _, flags, _ = self._read()
        if version != MAP_VERSION:
            raise ReplyError(
                tr(
                    "The device on {name} does not have the cutter's register map. Check the port and unit.",
                    name=self.link.name,
                )
            )
        self._job, self.simulated = job, bool(flags & Flag.SIMULATED)
        if state == State.BUSY:
            self._reset()

    def _status(self) -> Status:
        _, accepted, finished, state, fault, flags, position = self._read()
        if self._homed and (state == State.FAULT or not flags & Flag.HOMED or not accepted == finished == self._job):
            raise self._lost(state, fault)
        name = "idle" if state == State.IDLE else "busy" if state == State.BUSY else "fault"
        return Status(
            name,
            state == State.IDLE,
            position / 1000,
            *(bool(flags & flag) for flag in (Flag.GUARD_OPEN, Flag.BLADE_ON, Flag.START)),
        )

    def _home(self) -> None:
        self._run(Action.HOME, 0, self.machine.homing_seconds)

    def _move(self, position_mm: float) -> None:
        self._run(
            Action.MOVE,
            position_mm,
            5 + 180 * (self.machine.most_mm - self.machine.least_mm) / self.machine.feed_mm_min,
        )

    def _stroke(self, position_mm: float) -> None:
        self._run(Action.STROKE, position_mm, 3 + self.machine.stroke_seconds + self.machine.return_seconds)

    def _reset(self) -> None:
        if self._job is None:  # It may be any device, and none is written to unidentified.
            return
        try:
            Master(self.link, self.unit).write(STOP, [1])
        except DriverError:  # Harmless to repeat.
            self.link.discard(0.1)
            Master(self.link, self.unit).write(STOP, [1])

    def _run(self, action: Action, position_mm: float, seconds: float) -> None:
        job = self._job = (self._job or 0) % 0xFFFFFFFF + 1
        block = COMMAND_LAYOUT.pack(
            job,
            action,
            round(1000 * position_mm),
            round(1000 * self.machine.stroke_seconds),
            round(self.machine.feed_mm_min),
        )
        Master(self.link, self.unit).write(COMMAND, struct.unpack(f">{len(block) // 2}H", block))
        started = self.link.clock()
        while True:
            _, accepted, finished, state, fault, flags, _ = self._read()
            elapsed = self.link.clock() - started
            if flags & Flag.GUARD_OPEN:
                raise GuardOpenError(tr("The guard of the cutter on {name} was opened.", name=self.link.name))
            if accepted == finished == job and state == State.IDLE:
                return
            if state == State.FAULT if accepted == job else elapsed > 1:  # The PLC has a second to take it up.
                raise self._lost(state, fault)
            if elapsed > seconds:
                raise ReplyError(
                    tr("The PLC on {name} did not finish job {job} in time.", name=self.link.name, job=job)
                )
            self.link.discard(0.04)

    def _read(self) -> tuple[int, ...]:
        words = Master(self.link, self.unit).read(STATUS, STATUS_LAYOUT.size // 2)
        return STATUS_LAYOUT.unpack(struct.pack(f">{len(words)}H", *words))

    def _lost(self, state: int, fault: int) -> ReplyError:
        cause = (
            tr(FAULTS.get(fault, phrase("fault {number}")), number=fault)
            if state == State.FAULT
            else tr("it restarted, or lost the job")
        )
        return ReplyError(tr("The PLC on {name} reports: {cause}.", name=self.link.name, cause=cause))
