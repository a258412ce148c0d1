"""Simulated Modbus RTU devices: the cutter's PLC, and the base that a gauge shares with it."""

import struct
from abc import ABC, abstractmethod

from drivers.cutter import plc
from drivers.cutter.plc import Action, Flag, State
from drivers.modbus import framed
from drivers.simulators.carriage import TICK_SECONDS, Carriage

_SILENCE_SECONDS, _WATCHDOG_SECONDS = 0.015, 2


class Slave(ABC):
    unit = 1

    def __init__(self) -> None:
        self._input = self._output = b""
        self.now = self.heard = 0.0

    @abstractmethod
    def registers(self) -> dict[int, int]: ...

    def store(self, address: int, values: tuple[int, ...]) -> bool:
        return False

    def receive(self, data: bytes) -> None:
        """A frame with a bad checksum, or for another unit, gets silence."""
        self._input = (self._input if self.now - self.heard < _SILENCE_SECONDS else b"") + data
        frame, self.heard = self._input, self.now
        if len(frame) < 8 or framed(frame[:-2]) != frame:
            return
        self._input = b""
        unit, function, address, count = struct.unpack(">BBHH", frame[:6])
        if unit != self.unit:
            return
        registers, reply = self.registers(), bytes([function | 0x80, 2 if function in (3, 4, 6, 16) else 1])
        if function in (3, 4) and count <= 125 and all(at in registers for at in range(address, address + count)):
            reply = struct.pack(
                f">BB{count}H", function, 2 * count, *(registers[address + step] for step in range(count))
            )
        elif function in (6, 16) and self.store(
            address, (count,) if function == 6 else struct.unpack(f">{count}H", frame[7:-2])
        ):
            reply = frame[1:6]
        self._output += framed(bytes([unit]) + reply)

    def advance(self, now: float) -> bytes:
        self.now, output, self._output = now, self._output, b""
        return output


class SimulatedPlc(Slave):
    """The register map's reference behaviour."""

    def __init__(self, carriage: Carriage | None = None) -> None:
        super().__init__()
        self.carriage = carriage or Carriage()
        self._ticked = 0.0
        self.power_cycle()

    def power_cycle(self) -> None:
        self.carriage.slip += self.carriage.position
        self.carriage.position = 0.0
        self.trip(0)
        self._state, self._accepted, self._finished = State.IDLE, 0, 0
        self._command, self._seconds_left = (0, 0, 0, 0, 0), 0.0

    def trip(self, fault: int = 4) -> None:
        self.carriage.speed = 0
        self.carriage.switch_blade(False)
        self._state, self._fault, self._homed = State.FAULT, fault, False

    def registers(self) -> dict[int, int]:
        carriage = self.carriage
        on = (self._homed, carriage.blade_on, carriage.guard_open, carriage.start_input, True)
        flags = sum(flag for flag, is_set in zip(Flag, on, strict=True) if is_set)
        status = plc.STATUS_LAYOUT.pack(
            plc.MAP_VERSION,
            self._accepted,
            self._finished,
            self._state,
            self._fault,
            flags,
            round(1000 * carriage.position),
        )
        blocks = {plc.COMMAND: plc.COMMAND_LAYOUT.pack(*self._command), plc.STOP: bytes(2), plc.STATUS: status}
        return {
            first + at: word
            for first, block in blocks.items()
            for at, (word,) in enumerate(struct.iter_unpack(">H", block))
        }

    def store(self, address: int, values: tuple[int, ...]) -> bool:
        if (address, values) == (plc.STOP, (1,)):
            self.trip(1)
        elif address == plc.COMMAND and 2 * len(values) == plc.COMMAND_LAYOUT.size:
            self._begin(plc.COMMAND_LAYOUT.unpack(struct.pack(f">{len(values)}H", *values)))
        else:
            return False
        return True

    def _begin(self, command: tuple[int, int, int, int, int]) -> None:
        job, action, position, stroke_ms, _ = command
        if job in (0, self._accepted):
            return
        in_place = abs(position / 1000 - self.carriage.position) <= 0.05
        allowed = {
            Action.HOME.value: True,
            Action.MOVE.value: self._homed,
            Action.STROKE.value: self._homed and in_place,
        }
        self._command, self._accepted = command, job
        if self.carriage.guard_open or self._state is State.BUSY or not allowed.get(action):
            self.trip(2 if self.carriage.guard_open else 3)
            return
        self._state, self._fault, self._ticked = State.BUSY, 0, self.now
        self._seconds_left = stroke_ms / 1000 if action == Action.STROKE else 0.5
        self.carriage.switch_blade(action == Action.STROKE)

    def advance(self, now: float) -> bytes:
        while self._state is State.BUSY and self._ticked + TICK_SECONDS <= now:
            self._ticked, self._seconds_left = self._ticked + TICK_SECONDS, self._seconds_left - TICK_SECONDS
            job, action, position, _, feed = self._command
            if self.carriage.guard_open or self._ticked - self.heard > _WATCHDOG_SECONDS:
                self.trip(2 if self.carriage.guard_open else 5)
            elif self.carriage.step(position / 1000, feed / 60) if action == Action.MOVE else self._seconds_left <= 0:
                if action == Action.HOME:
                    self.carriage.position, self.carriage.slip, self._homed = 0.0, 0.0, True
                self.carriage.switch_blade(False)
                self._state, self._finished = State.IDLE, job
        return super().advance(now)
