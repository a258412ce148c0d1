"""A simulated PLC: the reference behaviour of the cutter's register map."""

import struct
from dataclasses import dataclass

from drivers.cutter import plc
from drivers.cutter.plc import Action, Fault, Flag, PlcState
from drivers.simulators.carriage import Carriage, Ticking
from drivers.simulators.modbus import Slave

_WATCHDOG_SECONDS = 2
_ACCELERATION_MM_S2 = 2000
_HOMING_MM_S = 200
_PULL_OFF_MM = 1
_IN_PLACE_MM = 0.05


@dataclass
class Program:
    """How the PLC was programmed. By default, as the manual asks."""

    travel_um: tuple[int, int] | None = (0, 900_000)
    """None for a PLC that lacks the optional registers."""
    checksum: int = 1
    obeys_stop: bool = True
    clears_stop: bool = True


@dataclass(frozen=True)
class Job:
    """The command block, as the station last wrote it."""

    number: int = 0
    action: int = 0
    position_um: int = 0
    stroke_ms: int = 0
    feed_mm_min: int = 0


class SimulatedPlc(Slave, Ticking):
    """A PLC that runs the cutter by the register map.

    Its position 0 is a pull-off from the home switch. Without ``announce`` it is treated as a real cutter.
    """

    def __init__(
        self, carriage: Carriage | None = None, program: Program | None = None, *, announce: bool = True
    ) -> None:
        super().__init__()
        self.carriage = carriage or Carriage()
        self.program = program or Program()
        self.resets = 0
        """How many times the stop register was written."""
        self._announce = announce
        self.power_cycle()

    def power_cycle(self) -> None:
        self.trip(Fault.NONE)
        self._offset_mm = -self.carriage.position_mm
        self._state = PlcState.IDLE
        self._job = Job()
        self._finished = 0
        self._stop_register = 0
        self._began = 0.0

    def trip(self, fault: Fault) -> None:
        self.carriage.halt()
        self._state = PlcState.FAULT
        self._fault = fault
        self._homed = False

    def registers(self) -> dict[int, int]:
        status = plc.STATUS_LAYOUT.pack(
            plc.MAP_VERSION,
            self._job.number,
            self._finished,
            self._state,
            self._fault,
            self._flags(),
            round(1000 * (self.carriage.position_mm + self._offset_mm)),
        )
        blocks = {
            plc.COMMAND: plc.COMMAND_LAYOUT.pack(*vars(self._job).values()),
            plc.STOP: struct.pack(">H", self._stop_register),
            plc.STATUS: status,
        }
        if self.program.travel_um:
            blocks[plc.SETTINGS] = plc.SETTINGS_LAYOUT.pack(*self.program.travel_um, self.program.checksum)
        registers: dict[int, int] = {}
        for first_address, block in blocks.items():
            words = struct.unpack(f">{len(block) // 2}H", block)
            registers.update(enumerate(words, start=first_address))
        return registers

    def store(self, address: int, values: tuple[int, ...]) -> bool:
        if (address, values) == (plc.STOP, (1,)):
            self.resets += 1
            self._stop_register = 0 if self.program.clears_stop else 1
            if self.program.obeys_stop:
                self.trip(Fault.STOPPED)
        elif address == plc.COMMAND and 2 * len(values) == plc.COMMAND_LAYOUT.size:
            block = struct.pack(f">{len(values)}H", *values)
            self._begin(Job(*plc.COMMAND_LAYOUT.unpack(block)))
        else:
            return False
        return True

    def advance(self, now: float) -> bytes:
        self._run_until(now)
        return super().advance(now)

    def _flags(self) -> int:
        carriage = self.carriage
        flags = {
            Flag.HOMED: self._homed,
            Flag.BLADE_ON: carriage.blade_on,
            Flag.GUARD_OPEN: carriage.guard_open,
            Flag.START: carriage.start_input,
            Flag.BLADE_CLEAR: carriage.blade_clear,
            Flag.YAM_PRESENT: carriage.yam_present,
            Flag.LIMIT: carriage.limit_pressed,
            Flag.HAS_SETTINGS: self.program.travel_um is not None,
            Flag.SIMULATED: self._announce,
        }
        return sum(flag for flag, is_set in flags.items() if is_set)

    def _begin(self, job: Job) -> None:
        if job.number in (0, self._job.number):
            return
        self._job = job
        if self.carriage.guard_open:
            self.trip(Fault.GUARD)
        elif self._state is PlcState.BUSY or not self._allows(job):
            self.trip(Fault.REFUSED)
        else:
            self._state = PlcState.BUSY
            self._fault = Fault.NONE
            self._began = self.carriage.now
            self._homed = job.action != Action.HOME
            self.carriage.switch_blade(job.action == Action.STROKE)

    def _allows(self, job: Job) -> bool:
        if job.action == Action.STROKE:
            return self._homed and abs(self._target_mm() - self.carriage.position_mm) <= _IN_PLACE_MM
        if job.action == Action.MOVE:
            return self._homed
        return job.action == Action.HOME

    def _target_mm(self) -> float:
        return self._job.position_um / 1000 - self._offset_mm

    def _sense(self) -> None:
        if self._homed and self.carriage.limit_pressed:
            self.trip(Fault.LIMIT)
        elif self._state is PlcState.BUSY and self.carriage.guard_open:
            self.trip(Fault.GUARD)

    def _is_active(self) -> bool:
        return self._state is PlcState.BUSY

    def _tick(self) -> None:
        if self._state is not PlcState.BUSY:
            return
        if self.carriage.now - self.heard > _WATCHDOG_SECONDS:
            self.trip(Fault.WATCHDOG)
        elif self._work():
            self._state = PlcState.IDLE
            self._finished = self._job.number

    def _work(self) -> bool:
        """One tick of the job. Returns whether it is finished."""
        carriage = self.carriage
        if self._job.action == Action.MOVE:
            return carriage.step(self._target_mm(), self._job.feed_mm_min / 60, _ACCELERATION_MM_S2)
        if self._job.action == Action.HOME:
            home_mm = -carriage.switch_end * _PULL_OFF_MM
            self._homed = carriage.step(home_mm, _HOMING_MM_S, _ACCELERATION_MM_S2)
            self._offset_mm = -home_mm
            return self._homed
        since_release = carriage.now - self._began - self._job.stroke_ms / 1000
        if since_release >= 0:
            carriage.switch_blade(False)
        return since_release > carriage.blade_return_seconds + 0.01
