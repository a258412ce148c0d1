"""Asking a gauge for a value, and making sure that it is one."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from drivers.errors import PortError, ReplyError
from drivers.gauges import frames
from drivers.link import Framing, Link
from drivers.modbus import Master
from languages import tr

TYPED, MODBUS, OPTO_SIMPLEX = "typed", "modbus", "opto-rs-simplex"


@dataclass(frozen=True)
class Dialect:
    framing: Framing
    request: bytes
    ending: bytes
    parse: Callable[[str], list[Decimal]]
    reply_seconds: float = 1.5


DIALECTS = {
    "digimatic": Dialect(Framing(9600), b"1\r", b"\r", frames.digimatic),
    "opto-rs": Dialect(Framing(4800, "7E2", rts=False), b"?\r", b"\r", frames.opto_rs),
    OPTO_SIMPLEX: Dialect(Framing(4800, "7E2"), b"", b"\r", frames.opto_rs),
    "keyence": Dialect(Framing(9600), b"M0\r\n", b"\r\n", frames.keyence),
    "mt-sics": Dialect(Framing(9600), b"S\r\n", b"\r\n", frames.mt_sics, 10),
}
MODBUS_FRAMING = Framing(19200, "8E1")
VALUE_TYPES = {"uint16": "H", "int16": "h", "uint32": "I", "int32": "i", "float32": "f"}


@dataclass(frozen=True)
class RegisterMap:
    unit: int = 1
    function: int = 3
    address: int = 0
    type: str = "float32"
    low_word_first: bool = False
    scale: float = 1.0


@dataclass(frozen=True)
class Setup:
    protocol: str
    least: float
    most: float
    unit: str = "mm"
    heads: int = 1
    head_sign: int = 1
    offset: float = 0.0
    """With two opposed heads, the value is ``offset + head_sign × (first + second)``."""
    pause_seconds: float = 0.0
    registers: RegisterMap = RegisterMap()

    def accept(self, values: list[Decimal]) -> float:
        if len(values) < self.heads:
            raise ReplyError(
                tr(
                    "The gauge gave {count} value, and {heads} heads are set. Check its amplifiers.",
                    count=len(values),
                    heads=self.heads,
                )
            )
        # No caliper sends its unit, but only inches come with four decimals.
        if self.unit == "mm" and self.protocol not in (MODBUS, "keyence") and int(values[0].as_tuple().exponent) < -3:
            raise ReplyError(tr("{values} looks like inches. Switch the gauge to millimetres.", values=values[0]))
        value = round(self.offset + self.head_sign * float(sum(values[: self.heads])), 4)
        if not self.least <= value <= self.most:
            raise ReplyError(
                tr(
                    "{value:g} {unit} is outside the gauge's range of {least:g} to {most:g}. Check its zero and unit.",
                    value=value,
                    unit=self.unit,
                    least=self.least,
                    most=self.most,
                )
            )
        return value


class Gauge:
    """Connects when it is read, and again after the connection was lost."""

    def __init__(self, setup: Setup, connect: Callable[[], Link]) -> None:
        self.setup, self._connect = setup, connect
        self.link: Link | None = None
        self._is_open = False
        self._quiet_seconds = 0.0

    def measure(self) -> float:
        """Two readings that agree. A stale reply, a lost digit or a moving jaw would not."""
        first, second = self.read(), self.read()
        if abs(first - second) > max(0.2, 0.002 * second):
            first, second = second, self.read()
        if abs(first - second) > max(0.2, 0.002 * second):
            raise ReplyError(
                tr(
                    "The reading is not steady: {first:g}, then {second:g}. Hold still, and measure again.",
                    first=first,
                    second=second,
                )
            )
        return second

    def read(self) -> float:
        if self.link is None or not self._is_open:
            self.link, self._is_open = self._connect(), True
        try:
            self.link.discard(max(self._quiet_seconds, self.setup.pause_seconds))
            self._quiet_seconds = 0.3  # After a failure, the rest of its reply may still be on the way.
            values = self._registers(self.link) if self.setup.protocol == MODBUS else self._line(self.link)
        except PortError:
            self.close()
            raise
        self._quiet_seconds = 0.02
        return self.setup.accept(values)

    def close(self) -> None:
        if self.link and self._is_open:
            self.link.close()
        self._is_open = False

    def _line(self, link: Link) -> list[Decimal]:
        dialect = DIALECTS[self.setup.protocol]
        if dialect.request:
            link.write(dialect.request)
        else:
            link.set_dtr(False)
            link.line(b"\0", 0.12)
            link.set_dtr(True)
        deadline = link.clock() + dialect.reply_seconds
        while (left := deadline - link.clock()) > 0 and (line := link.line(dialect.ending, left)):
            if values := dialect.parse(line.decode("latin-1")):
                return values
        raise PortError(
            tr("The gauge on {name} gave no whole answer. Check its cable, power and line settings.", name=link.name)
        )

    def _registers(self, link: Link) -> list[Decimal]:
        layout, code = self.setup.registers, VALUE_TYPES[self.setup.registers.type]
        size = struct.calcsize(f">{code}") // 2
        words, values = Master(link, layout.unit).read(layout.address, size * self.setup.heads, layout.function), []
        for first in range(0, len(words), size):
            own = words[first : first + size][:: -1 if layout.low_word_first else 1]
            if code != "f" and own[0] in (0x7FFF, 0xFFFF if code.isupper() else 0x8000):
                raise ReplyError(tr("The gauge sends its marker for no value. Check that the yam is in its beam."))
            values.append(Decimal(struct.unpack(f">{code}", struct.pack(f">{size}H", *own))[0] * layout.scale))
        return values
