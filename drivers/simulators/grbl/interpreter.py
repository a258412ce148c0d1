"""How a simulated Grbl carries out a line: a ``$`` command or G-code. Each yields for as long as it takes."""

import re
from collections.abc import Iterator
from typing import Protocol

from drivers.simulators.carriage import Carriage
from drivers.simulators.grbl.axis import Axis
from drivers.simulators.grbl.codes import GrblAlarm, GrblErrorCode, GrblSetting
from drivers.simulators.grbl.firmware import Firmware
from drivers.simulators.grbl.gcode import Block, LineRefusedError, Modes, parse
from drivers.simulators.grbl.reporter import Reporter

_LINE_BUFFER = 80
_RAPID_MM_MIN = 1e6


class Controller(Protocol):
    """What a line can see and change of the controller that runs it."""

    carriage: Carriage
    firmware: Firmware
    axis: Axis
    reporter: Reporter
    mode: str

    @property
    def is_held(self) -> bool: ...
    def say(self, *lines: str) -> None: ...
    def switch_blade(self, on: bool) -> None: ...
    def abort(self, alarm: int) -> None: ...
    def lock_up(self, alarm: int) -> None: ...
    def unlock(self) -> None: ...
    def finish_homing(self) -> None: ...


class Interpreter:
    """The runner of lines. One lasts from a reset to the next, and so do its modes."""

    def __init__(self, grbl: Controller) -> None:
        self._grbl = grbl
        self._axis = grbl.axis
        self._firmware = grbl.firmware
        self._last_error = 0
        self.modes = Modes()
        self.blade_wanted = False

    def answer(self, line: str) -> Iterator[None]:
        text = re.sub(r"\(.*?\)|\s", "", line).upper()
        try:
            yield from self._execute(text)
        except LineRefusedError as refusal:
            self._last_error = refusal.number
            self._grbl.say(f"error:{refusal.number}")
        else:
            self._last_error = 0
            self._grbl.say("ok")

    def run_startup_lines(self) -> Iterator[None]:
        for line in filter(None, self._firmware.startup_lines):
            try:
                yield from self._gcode(parse(line))
            except LineRefusedError as refusal:
                self._grbl.say(f">{line}:error:{refusal.number}")
            else:
                self._grbl.say(f">{line}:ok")

    def _execute(self, text: str) -> Iterator[None]:
        if len(text) >= _LINE_BUFFER:
            raise LineRefusedError(GrblErrorCode.LINE_TOO_LONG)
        if text == "$H":
            yield from self._home()
        elif text.startswith("$"):
            self._system(text)
        elif text and self._firmware.hal and self._last_error:  # It repeats an error until a blank line.
            raise LineRefusedError(self._last_error)
        elif text and self._grbl.mode == "Alarm":
            raise LineRefusedError(GrblErrorCode.LOCKED)
        elif text:
            yield from self._gcode(parse(text))

    def _home(self) -> Iterator[None]:
        if not self._firmware.is_on(GrblSetting.HOMING):
            raise LineRefusedError(GrblErrorCode.HOMING_DISABLED)
        if self._firmware.door_pin and self._grbl.carriage.guard_open:
            raise LineRefusedError(GrblErrorCode.DOOR_OPEN)
        self._grbl.mode = "Home"
        alarm = yield from self._axis.home()
        if alarm:
            self._grbl.abort(alarm)
            yield  # The restart has taken this line's place.
        self._grbl.finish_homing()
        yield from self.run_startup_lines()

    def _system(self, text: str) -> None:
        firmware = self._firmware
        if self._axis.moves and text not in ("$G", "$X"):
            raise LineRefusedError(GrblErrorCode.NOT_IDLE)
        if text == "$X":
            self._grbl.unlock()
        elif text == "$$":
            self._grbl.say(*firmware.listed_settings())
        elif text == "$N":
            self._grbl.say(*firmware.listed_startup_lines())
        elif text == "$I":
            self._grbl.say(*firmware.listed_build())
        elif text == "$G":
            self._grbl.say(f"[GC:G0 G54 G17 G21 G90 G94 M5 M9 T0 F{self.modes.feed_mm_min:.0f} S0]")
        elif startup := re.fullmatch(r"\$N([01])=(.*)", text):
            firmware.startup_lines[int(startup[1])] = startup[2]
        elif setting := re.fullmatch(r"\$(\d+)=(\d+\.?\d*)", text):
            if int(setting[1]) not in firmware.settings:
                raise LineRefusedError(GrblErrorCode.INVALID_STATEMENT)
            firmware.settings[int(setting[1])] = float(setting[2])
        else:
            raise LineRefusedError(GrblErrorCode.BAD_NUMBER)

    def _gcode(self, block: Block) -> Iterator[None]:
        self._set_modes(block)
        if block.codes & {"M8", "M9", "G4"}:
            while self._axis.moves or self._grbl.is_held:
                yield
        if block.codes & {"M8", "M9"}:
            self.blade_wanted = "M8" in block.codes
            self._grbl.switch_blade(self.blade_wanted)
        if "G4" in block.codes:
            yield from self._dwell(block.values["P"])
        if "X" in block.values:
            yield from self._take_x(block)

    def _set_modes(self, block: Block) -> None:
        modes = self.modes
        feed_mm_min = block.values.get("F", modes.feed_mm_min)
        if "G1" in block.codes and "X" in block.values and not feed_mm_min:
            raise LineRefusedError(GrblErrorCode.NO_FEED)
        modes.feed_mm_min = feed_mm_min
        if block.codes & {"G90", "G91"}:
            modes.relative = "G91" in block.codes
        if block.codes & {"G20", "G21"}:
            modes.inches = "G20" in block.codes

    def _dwell(self, seconds: float) -> Iterator[None]:
        """A hold stops the dwell from ending, and leaves the outputs as they are."""
        yield from self._axis.wait(seconds)
        while self._grbl.is_held:
            yield

    def _take_x(self, block: Block) -> Iterator[None]:
        """The X word is a target, unless the line sets an offset."""
        modes = self.modes
        firmware = self._firmware
        x_mm = block.values["X"] * (25.4 if modes.inches else 1)
        here_mm = self._axis.planned_mm
        if "G10" in block.codes:
            is_from_here = block.values.get("L") == 20
            firmware.work_offset_mm = here_mm - modes.g92_offset_mm - x_mm if is_from_here else x_mm
            self._grbl.reporter.offset_changed()
            return
        if "G92" in block.codes:
            modes.g92_offset_mm = here_mm - firmware.work_offset_mm - x_mm
            self._grbl.reporter.offset_changed()
            return
        if "G53" in block.codes:
            target_mm = x_mm
        elif modes.relative:
            target_mm = here_mm + x_mm
        else:
            target_mm = x_mm + firmware.work_offset_mm + modes.g92_offset_mm
        if firmware.is_on(GrblSetting.SOFT_LIMITS) and not firmware.is_within_soft_limits(target_mm):
            self._grbl.lock_up(GrblAlarm.SOFT_LIMIT)
            yield  # Only a reset ends this line.
        self._axis.queue(target_mm, modes.feed_mm_min or _RAPID_MM_MIN)
