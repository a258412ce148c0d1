"""A simulated Modbus RTU device, which the cutter's PLC and a gauge both are."""

import struct
from abc import ABC, abstractmethod

from drivers.modbus import framed

_SILENCE_SECONDS = 0.015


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
        frame = self._input
        self.heard = self.now
        if len(frame) < 8 or framed(frame[:-2]) != frame:
            return
        self._input = b""
        unit, function, address, count = struct.unpack(">BBHH", frame[:6])
        if unit != self.unit:
            return
        registers = self.registers()
        reply = bytes([function | 0x80, 2 if function in (3, 4, 6, 16) else 1])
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
        self.now = now
        output = self._output
        self._output = b""
        return output
