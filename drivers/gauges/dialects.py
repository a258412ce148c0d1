"""The gauges that answer with lines of text: how each is wired, asked and understood."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from drivers.gauges import balances, frames
from drivers.link import Framing

DIGIMATIC = "digimatic"


@dataclass(frozen=True)
class Dialect:
    """One maker's protocol, with the line settings that it leaves the factory with."""

    framing: Framing
    request: str
    """``{channel}`` stands for the gauge's channel. Empty for a gauge that is asked by a pulse on DTR."""
    ending: bytes
    parse: Callable[[str], list[Decimal]]
    reply_seconds: float = 1.5
    channel_of: Callable[[str], int | None] = lambda _line: None
    has_button: bool = False
    """It sends a reading by itself when its DATA or PRINT button is pressed."""
    freezes: bool = False
    """After its button, it holds that reading until it is next asked."""
    prints: bool = False
    """One reading may be several lines, such as gross, tare and net."""

    def request_for(self, channel: int) -> bytes:
        return self.request.format(channel=channel).encode("ascii")


DIALECTS = {
    DIGIMATIC: Dialect(
        Framing(9600), "{channel}\r", b"\r", frames.digimatic, channel_of=frames.digimatic_channel, has_button=True
    ),
    "opto-rs": Dialect(Framing(4800, "7E2", rts=False), "?\r", b"\r", frames.opto_rs, has_button=True, freezes=True),
    "opto-rs-simplex": Dialect(Framing(4800, "7E2"), "", b"\r", frames.opto_rs, has_button=True),
    "keyence": Dialect(Framing(9600), "M0\r\n", b"\r\n", frames.keyence),
    "mt-sics": Dialect(Framing(9600), "S\r\n", b"\r\n", balances.mt_sics, 10, has_button=True),
    "sartorius-sbi": Dialect(
        Framing(1200, "7O1"), "\x1bP\r\n", b"\r\n", balances.sartorius_sbi, 10, has_button=True, prints=True
    ),
    "a-and-d": Dialect(Framing(2400, "7E1"), "Q\r\n", b"\r\n", balances.a_and_d, 5, has_button=True),
    "ohaus": Dialect(Framing(9600), "P\r\n", b"\r\n", balances.ohaus, 10, has_button=True, prints=True),
}
