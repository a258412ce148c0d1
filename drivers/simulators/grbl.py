"""Grbl 1.1 with one axis, on its wire protocol, with the habits that make it hard to drive safely."""

import re
from collections import deque
from collections.abc import Generator, Iterator

from drivers.cutter.grbl import SIMULATOR_MESSAGE
from drivers.simulators.carriage import TICK_SECONDS, Carriage

_BUFFER, _LINE, _RESUME_SECONDS = 128, 80, 4
_CODES = {"G0", "G1", "G4", "G21", "G90", "G91", "G92", "M3", "M5", "M8", "M9"}


class SimulatedGrbl:
    """``homing`` is $22. The methods below ``advance`` are the faults that can be injected."""

    def __init__(
        self, carriage: Carriage | None = None, *, homing: bool = True, hal: bool = False, announce: bool = True
    ) -> None:
        self.carriage, self._homing, self._hal, self._announce = carriage or Carriage(), homing, hal, announce
        self.homing_fails, self.home_mm, self.homing_seconds = False, 0.0, 0.5
        self.soft_limits: tuple[float, float] | None = None
        self._now: float | None = None
        self._output, self._mode = b"", "Idle"
        self._line: Iterator[None] | None = None
        self._resumes_at: float | None = None
        self._input, self._flood = b"", False
        self.power_cycle()

    def receive(self, data: bytes) -> None:
        for byte in data:
            if byte == 0x18:
                self.reset()
            elif self._deaf:
                continue
            elif byte == ord("?"):
                self._status_asked = True
            elif byte == ord("!") and self._mode == "Idle":
                self._mode = "Hold"
            elif byte == 0x84:
                self.open_door()
            elif byte == ord("~") and self._mode in ("Hold", "Door") and not self.carriage.guard_open:
                self._resume()
            elif byte not in b"!~" and byte < 0x80 and len(self._input) < _BUFFER - 1:
                self._input += bytes([byte])
        self._think()

    def advance(self, now: float) -> bytes:
        self._now = now if self._now is None or not (self._moves or self._line) else self._now
        while self._now + TICK_SECONDS <= now:
            self._now += TICK_SECONDS
            if self._moves:
                self._travel()
            if self._resumes_at is not None and self._now >= self._resumes_at:
                self._mode, self._resumes_at = "Idle", None
                self.carriage.switch_blade(self._flood)
            if self._mode == "Door" and not self.carriage.speed:
                self.carriage.switch_blade(False)
            self._think()
        output, self._output = self._output, b""
        return output

    def power_cycle(self) -> None:
        """It forgets where the carriage is, and says that it is at zero."""
        self.carriage.slip += self.carriage.position
        self.carriage.position, self._mode = 0.0, "Alarm" if self._homing else "Idle"
        self._boot()

    def reset(self) -> None:
        moving, aborted = bool(self.carriage.speed), self._line is not None and self._awaits_ok and not self._hal
        if moving:
            self._halt(3)
        self._mode = "Alarm" if self._mode in ("Alarm", "Home") else "Idle"
        self._restart(0.5 if moving else 0.02, aborted)

    def hit_limit(self, alarm: int = 1) -> None:
        """After this only a reset gets an answer."""
        self._halt(alarm)
        self._say("[MSG:Reset to continue]")
        self._deaf = True

    def open_door(self) -> None:
        if self._mode in ("Idle", "Hold"):
            self._mode = "Door"
            self._say("[MSG:Check Door]")

    def _travel(self) -> None:
        """Moves in one direction run into each other without stopping."""
        while len(self._moves) > 1 and (
            self.carriage.position < self._moves[0][0] < self._moves[1][0] and self._moves[0][1] == self._moves[1][1]
        ):
            self._moves.popleft()
        target, feed = self._moves[0]
        if self.carriage.step(target, feed / 60 if self._mode == "Idle" else 0):
            self._moves.popleft()

    def _resume(self) -> None:
        """After a door this takes a while, and switches the blade back on."""
        self._resumes_at = (self._now or 0) + _RESUME_SECONDS if self._mode == "Door" else None
        self._mode = "Idle" if self._resumes_at is None else "Door"

    def _halt(self, alarm: int) -> None:
        self.carriage.slip += 0.7 * bool(self.carriage.speed)
        self.carriage.speed, self._mode = 0, "Alarm"
        self.carriage.switch_blade(False)
        self._moves.clear()
        self._say(f"ALARM:{alarm}")

    def _restart(self, seconds: float, ok: bool) -> None:
        def restarting() -> Iterator[None]:
            yield from self._wait(seconds)
            if ok:
                self._say("ok")
            self._boot()

        self.carriage.switch_blade(False)
        self._moves.clear()
        self._line, self._deaf, self._awaits_ok, self._restarting = restarting(), True, False, True

    def _boot(self) -> None:
        self.carriage.speed = 0
        self.carriage.switch_blade(False)
        self._moves: deque[tuple[float, float]] = deque()
        self._resumes_at = None
        self._input, self._line, self._feed, self._error, self._reports = b"", None, 0.0, 0, 0
        self._deaf = self._restarting = self._awaits_ok = self._status_asked = self._relative = self._flood = False
        self._say("", "GrblHAL 1.1f ['$' or '$HELP' for help]" if self._hal else "Grbl 1.1h ['$' for help]")
        self._say(*["[MSG:'$H'|'$X' to unlock]"] * (self._mode == "Alarm"), *[SIMULATOR_MESSAGE] * self._announce)

    def _say(self, *lines: str) -> None:
        self._output += "".join(f"{line}\r\n" for line in lines).encode()

    def _think(self) -> None:
        if self._status_asked and not self._deaf and self._mode != "Home":
            self._report()
        while not self._deaf or self._restarting:
            if self._line is None:
                ending = re.search(rb"\r\n|[\r\n]" if self._hal else rb"[\r\n]", self._input)
                if ending is None or self._mode in ("Hold", "Door"):
                    return
                self._line, self._input = (
                    self._execute(self._input[: ending.start()].decode()),
                    self._input[ending.end() :],
                )
            running = self._line
            if next(running, "done") is None:
                return
            self._line = None if self._line is running else self._line

    def _report(self) -> None:
        carriage, self._status_asked = self.carriage, False
        substate = {
            "Hold": f":{int(bool(carriage.speed))}",
            "Door": f":{2 if carriage.speed else 3 if self._resumes_at else int(carriage.guard_open)}",
        }
        state = "Run" if self._mode == "Idle" and self._moves else self._mode + substate.get(self._mode, "")
        fields = [state, f"MPos:{carriage.position:.3f},0.000,0.000", f"FS:{60 * carriage.speed:.0f},0"]
        if pins := "P" * carriage.start_input + "D" * carriage.guard_open:
            fields.append(f"Pn:{pins}")
        fields += {0: ["WCO:0.000,0.000,0.000"], 1: ["Ov:100,100,100", *["A:F"] * carriage.blade_on]}.get(
            self._reports % 10, []
        )
        self._reports += 1
        self._say(f"<{'|'.join(fields)}>")

    def _wait(self, seconds: float) -> Iterator[None]:
        for _ in range(round(seconds / TICK_SECONDS)):
            tick = self._now
            while self._now == tick:
                yield

    def _settle(self) -> Iterator[None]:
        while self._moves or self._mode in ("Hold", "Door"):
            yield

    def _execute(self, line: str) -> Iterator[None]:
        text, self._awaits_ok = re.sub(r"\(.*?\)|\s", "", line).upper(), True
        if len(text) >= _LINE:
            error = 11
        elif text.startswith("$"):
            error = yield from self._system(text)
        elif text and self._hal and self._error:
            error = self._error
        else:
            error = (yield from self._gcode(text)) if text else 0
        if not self._deaf:
            self._error, self._awaits_ok = error, False
            self._say(f"error:{error}" if error else "ok")

    def _system(self, text: str) -> Generator[None, None, int]:
        if text == "$X":
            self._say(*["[MSG:Caution: Unlocked]"] * (self._mode == "Alarm"))
            self._mode = "Idle"
        elif text == "$H" and self._homing:
            self._mode = "Home"
            yield from self._wait(self.homing_seconds)
            if self.homing_fails:
                self._halt(9)
                self._restart(0.5, ok=True)
                return 0
            self.carriage.position, self.carriage.slip = self.home_mm, 0.0
            if self._status_asked:
                self._report()
            self._mode = "Idle"
        elif text not in ("$$", "$G", "$I", "$N"):
            return 5 if text == "$H" else 2
        return 8 if text == "$$" and self._moves else 0

    def _gcode(self, text: str) -> Generator[None, None, int]:
        if self._mode == "Alarm":
            return 9
        words, codes, values = re.findall(r"([A-Z])([+-]?(?:\d+\.?\d*|\.\d+))?|(.)", text), set(), {}
        for letter, number, stray in words:
            if stray or not number:
                return 1 if stray else 2
            if letter in "GM" and (code := f"{letter}{float(number):g}") in _CODES:
                codes.add(code)
            elif letter not in "XFPS" or letter in values:
                return 25 if letter in values else 20
            else:
                values[letter] = float(number)
        feed = values.get("F", self._feed)
        if "G4" in codes and "P" not in values:
            return 28
        if "G1" in codes and "X" in values and not feed:
            return 22
        self._feed, self._relative = feed, "G91" in codes or (self._relative and "G90" not in codes)
        if codes & {"M8", "M9", "G4"}:
            yield from self._settle()
        if codes & {"M8", "M9"}:
            self._flood, self._reports = "M8" in codes, min(self._reports, 1)
            self.carriage.switch_blade(self._flood)
        yield from self._wait(values["P"] if "G4" in codes else 0)
        if "X" in values and "G92" not in codes:
            target = values["X"] + self._relative * (self._moves[-1][0] if self._moves else self.carriage.position)
            if self.soft_limits and not self.soft_limits[0] <= target <= self.soft_limits[1]:
                self.hit_limit(2)
                yield
            self._moves.append((target, feed or 6000))
        return 0
