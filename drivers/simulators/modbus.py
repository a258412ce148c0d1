"""A simulated Modbus RTU device, which the cutter's PLC and a gauge both are."""

import struct
from abc import ABC, abstractmethod

from drivers.modbus import EXCEPTION_BIT, READ_HOLDING, READ_INPUT, WRITE_MANY, WRITE_ONE, framed

_SILENCE_SECONDS = 0.015
"""A gap this long ends a frame."""
_SHORTEST_REQUEST_BYTES = 8
_MOST_REGISTERS_READ = 125
_ILLEGAL_FUNCTION = 1
_ILLEGAL_ADDRESS = 2


class Slave(ABC):
    """A Modbus unit that answers reads and writes. A subclass gives it its registers."""

    unit = 1

    def __init__(self) -> None:
        self._input = b""
        self._output = b""
        self.now = 0.0
        self.heard = 0.0
        """When the last bytes came."""

    @abstractmethod
    def registers(self) -> dict[int, int]:
        """Each register that can be read, by its address."""

    def store(self, address: int, values: tuple[int, ...]) -> bool:
        """Take a write, and say whether its address allows one."""
        return False

    def receive(self, data: bytes) -> None:
        """Take bytes, and answer once they make a frame. A bad checksum, or another unit's frame, gets silence."""
        if self.now - self.heard >= _SILENCE_SECONDS:
            self._input = b""
        self._input += data
        self.heard = self.now
        frame = self._input
        if len(frame) < _SHORTEST_REQUEST_BYTES or framed(frame[:-2]) != frame:
            return
        self._input = b""
        if frame[0] == self.unit:
            self._output += framed(bytes([self.unit]) + self._reply(frame[1:-2]))

    def advance(self, now: float) -> bytes:
        self.now = now
        output = self._output
        self._output = b""
        return output

    def _reply(self, request: bytes) -> bytes:
        """The reply to a request. Both are without their unit and checksum."""
        function, address, count = struct.unpack(">BHH", request[:5])
        if function in (READ_HOLDING, READ_INPUT):
            registers = self.registers()
            asked = range(address, address + count)
            if count <= _MOST_REGISTERS_READ and all(each in registers for each in asked):
                return struct.pack(f">BB{count}H", function, 2 * count, *(registers[each] for each in asked))
        elif function in (WRITE_ONE, WRITE_MANY):
            # A write of one register has its value in the place of the count.
            values = (count,) if function == WRITE_ONE else struct.unpack(f">{count}H", request[6:])
            if self.store(address, values):
                return request[:5]
        else:
            return bytes([function | EXCEPTION_BIT, _ILLEGAL_FUNCTION])
        return bytes([function | EXCEPTION_BIT, _ILLEGAL_ADDRESS])
