"""Grbl 1.1 and grblHAL, one line at a time.

``ok`` means accepted, and an aborted dwell answers ``ok`` too. So every step ends in a fresh status, and a
banner, an alarm or anything unforeseen at any moment is a fault.
"""

import re
from dataclasses import dataclass

from drivers.cutter.base import Cutter, Status
from drivers.errors import GuardOpenError, PortError, ReplyError
from drivers.link import Framing
from languages import phrase, tr

FRAMING = Framing(115200)
SIMULATOR_MESSAGE = "[MSG:Seedlab simulator]"
_RESET = b"\x18"
_REPLY_SECONDS, _BOOT_SECONDS, _POLL_SECONDS = 2.0, 5.0, 0.25
_MEANINGS = {
    "error:5": phrase("homing is disabled; set $22=1"),
    "error:9": phrase("the controller is locked"),
    "ALARM:1": phrase("hard limit"),
    "ALARM:2": phrase("soft limit"),
    "ALARM:3": phrase("reset while moving"),
    "ALARM:9": phrase("the homing switch was not found"),
}
_STATUS = re.compile(r"<([A-Za-z]+(?::\d)?)((?:\|[A-Za-z]+(?::[^|<>]*)?)+)>")


@dataclass(frozen=True)
class Report:
    state: str
    fields: dict[str, str]

    def x(self, field: str) -> float | None:
        match = re.fullmatch(r"(-?\d+\.\d+)(,-?\d+\.\d+)*", self.fields.get(field, ""))
        return float(match[1]) if match else None

    @property
    def guard_open(self) -> bool:
        """The stock firmware's door pin shows as the hold pin."""
        return self.state in ("Door:1", "Door:2") or bool({"D", "H"} & set(self.fields.get("Pn", "")))


def parse_report(line: str) -> Report | None:
    match = _STATUS.fullmatch(line)
    return Report(match[1], dict(part.partition(":")[::2] for part in match[2][1:].split("|"))) if match else None


class Grbl(Cutter):
    _work_offset = 0.0
    _blade_on = _door_may_open = False

    def _connect(self) -> None:
        """Opening the port may reboot the board. Either way a banner follows the reset."""
        self.link.discard(0.1)
        self.link.write(_RESET)
        deadline = self.link.clock() + _BOOT_SECONDS
        while b"Grbl" not in (self.link.line(b"\n", 0.2) or b""):
            if self.link.clock() > deadline:
                raise PortError(
                    tr("No Grbl controller answers on {name}. Check the port, cable and power.", name=self.link.name)
                )
        self.simulated = SIMULATOR_MESSAGE.encode() in self.link.discard(0.3)

    def _status(self) -> Status:
        self._door_may_open = True  # It does between yams, and the status then says so.
        try:
            self._expect_silence()
            self.link.write(b"?")
            report = self._next(_REPLY_SECONDS)
        finally:
            self._door_may_open = False
        if not isinstance(report, Report):
            raise self._unexpected(report)
        position, machine = report.x("WPos"), report.x("MPos")
        if position is None and machine is None:
            raise self._unexpected(tr("a status with no position"))
        position = (machine or 0) - self._work_offset if position is None else position
        guard_open = report.guard_open or report.state.startswith(("Door", "Hold"))
        return Status(
            report.state,
            report.state == "Idle",
            position,
            guard_open,
            self._blade_on,
            "P" in report.fields.get("Pn", ""),
        )

    def _home(self) -> None:
        self._command("$H", self.machine.homing_seconds)
        self._command("G21 G90")
        self._command("M9")

    def _move(self, position_mm: float) -> None:
        self._command(f"G1 X{position_mm:.3f} F{self.machine.feed_mm_min:.0f}")
        self._expect_silence()
        self.link.write(b"G4 P0\n")
        # How long that takes depends on the controller's own limits, so it is waited for while it makes headway.
        done, last, deadline = False, None, self.link.clock() + 2 * _REPLY_SECONDS
        while not done:
            reply = self._next(_POLL_SECONDS)
            if reply is not None:
                if reply != "ok":
                    raise self._unexpected(reply)
                return
            self.link.write(b"?")
            if done := (reply := self._next(_REPLY_SECONDS)) == "ok":
                reply = self._next(_REPLY_SECONDS)
            if not isinstance(reply, Report):
                raise self._unexpected(reply)
            if reply.guard_open:
                raise GuardOpenError(tr("The guard of the cutter on {name} was opened.", name=self.link.name))
            if (place := reply.x("MPos") or reply.x("WPos")) != last:
                last, deadline = place, self.link.clock() + 2 * _REPLY_SECONDS
            if reply.state not in ("Run", "Idle") or self.link.clock() > deadline:
                raise ReplyError(
                    tr(
                        "The cutter on {name} stopped before its target, in the state {state}.",
                        name=self.link.name,
                        state=reply.state,
                    )
                )

    def _stroke(self, position_mm: float) -> None:
        self._command("M8")
        self._command(f"G4 P{self.machine.stroke_seconds:.2f}", self.machine.stroke_seconds + _REPLY_SECONDS)
        self._command("M9")
        self._command(f"G4 P{self.machine.return_seconds:.2f}", self.machine.return_seconds + _REPLY_SECONDS)
        self._status()  # A change of the outputs shows in one of the next two.

    def _reset(self) -> None:
        for _ in range(2):  # Harmless to repeat, and the first may be lost.
            self.link.write(_RESET)
            deadline = self.link.clock() + 0.8
            while self.link.clock() < deadline:
                if (self.link.line(b"\n", 0.1) or b"").startswith(b"Grbl"):
                    return

    def _command(self, line: str, seconds: float = _REPLY_SECONDS) -> None:
        self._expect_silence()
        self.link.write(f"{line}\n".encode("ascii"))  # CR LF would be two lines.
        deadline = self.link.clock() + seconds
        while isinstance(reply := self._next(deadline - self.link.clock()), Report):
            pass
        if reply != "ok":
            raise self._unexpected(reply)

    def _expect_silence(self) -> None:
        """Nothing is sent over a line that has only begun to arrive, which may be an alarm."""
        while (reply := self._next(0)) is not None or self.link.has_part:
            reply = reply or self._next(0.2)
            if not isinstance(reply, Report) and (reply is not None or self.link.has_part):
                raise self._unexpected(reply or tr("part of a line"))

    def _next(self, seconds: float) -> Report | str | None:
        """The next line that matters."""
        deadline = self.link.clock() + seconds
        while (raw := self.link.line(b"\n", deadline - self.link.clock())) is not None:
            line = raw.decode("latin-1").strip()
            if report := parse_report(line):
                self._work_offset = self._work_offset if (offset := report.x("WCO")) is None else offset
                if "Ov" in report.fields or "A" in report.fields:
                    self._blade_on = "F" in report.fields.get("A", "")
                return report
            if line and not (
                re.fullmatch(r"\[[^]]*]", line)
                and not re.search("Reset|unlock" if self._door_may_open else "Door|Reset|unlock", line)
            ):
                return line
        return None

    def _unexpected(self, reply: Report | str | None) -> PortError | ReplyError:
        if reply is None:
            return PortError(
                tr("The cutter on {name} does not answer. Check its cable and power.", name=self.link.name)
            )
        text = reply.state if isinstance(reply, Report) else reply
        meaning = tr("it was reset") if text.startswith("Grbl") else tr(_MEANINGS.get(text, ""))
        return ReplyError(
            tr(
                "The cutter on {name} sent {text!r}{which}.",
                name=self.link.name,
                text=text[:60],
                which=f" ({meaning})" if meaning else "",
            )
        )
