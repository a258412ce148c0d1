"""A simulated Grbl's real-time side: its serial line, states, alarms and pins."""

import re
from collections.abc import Iterator

from drivers.cutter.grbl import SIMULATOR_MESSAGE
from drivers.simulators.carriage import Carriage, Ticking
from drivers.simulators.grbl.axis import Axis
from drivers.simulators.grbl.codes import GrblAlarm, GrblSetting
from drivers.simulators.grbl.firmware import Firmware
from drivers.simulators.grbl.interpreter import Interpreter
from drivers.simulators.grbl.reporter import Reporter

_RESET = 0x18
_DOOR = 0x84
_RECEIVE_BUFFER = 127
_DOOR_RESUME_SECONDS = 4
_ALARM_SECONDS = 0.5
_RESTART_SECONDS = 0.02


class SimulatedGrbl(Ticking):
    """A Grbl controller on a carriage.

    The guard is on the hold or door pin, the start input on the probe pin, and both limit switches on X. With
    ``sensors``, "blade clear" is on the Y limit pin and "yam present" on Z. Without ``announce`` it does not say that
    it is a simulator, and so is treated as a real cutter.
    """

    _line: Iterator[None] | None
    """What it is carrying out."""
    _is_answering: bool
    _ignores_reset_until: float
    _resumes_at: float | None

    def __init__(
        self,
        carriage: Carriage | None = None,
        firmware: Firmware | None = None,
        *,
        sensors: bool = False,
        announce: bool = True,
    ) -> None:
        self.carriage = carriage or Carriage()
        self.firmware = firmware or Firmware()
        self.axis = Axis(self.carriage, self.firmware)
        self.resets = 0
        """How many were asked for over the serial line."""
        self._sensors = sensors
        self._announce = announce
        self._output = b""
        self._limit_pins_seen = self._limit_pins()
        self._guard_seen_open = self.carriage.guard_open
        self.power_cycle()

    @property
    def is_held(self) -> bool:
        return self.mode in ("Hold", "Door")

    def receive(self, data: bytes) -> None:
        self._sense()
        for byte in data:
            if byte == _RESET:
                self.resets += 1
                self.reset()
            elif not self._deaf:
                self._take(byte)
        self._think()

    def advance(self, now: float) -> bytes:
        self._run_until(now)
        output = self._output
        self._output = b""
        return output

    def say(self, *lines: str) -> None:
        self._output += "".join(f"{line}\r\n" for line in lines).encode()

    def power_cycle(self) -> None:
        """Switch off and on. It forgets where the carriage is, and says that it is at zero."""
        self.axis.halt()
        self.axis.believe(0)
        self.mode: str = "Alarm" if self.firmware.is_on(GrblSetting.HOMING) else "Idle"
        self._must_home = self.mode == "Alarm"
        self._boot()

    def reset(self) -> None:
        if self.carriage.now < self._ignores_reset_until:
            return
        if self.mode == "Home":
            self.abort(GrblAlarm.RESET_WHILE_HOMING)
        elif self.carriage.speed_mm_s:
            self.abort(GrblAlarm.RESET_WHILE_MOVING)
        else:
            self._restart(_RESTART_SECONDS)

    def press_cycle_start(self) -> None:
        """Release a hold. After a door that takes a while, and switches the blade back on."""
        if self.carriage.guard_open or self.carriage.speed_mm_s:
            return
        if self.mode == "Hold":
            self.mode = "Idle"
            self._think()
        elif self.mode == "Door":
            self._resumes_at = self.carriage.now + (_DOOR_RESUME_SECONDS if self._interpreter.blade_wanted else 0)

    def abort(self, alarm: int) -> None:
        """Raise an alarm, and restart."""
        self._raise_alarm(alarm)
        self._restart(_ALARM_SECONDS)

    def lock_up(self, alarm: int) -> None:
        """Raise a limit's alarm, after which only a reset gets an answer."""
        self._raise_alarm(alarm)
        self.say("[MSG:Reset to continue]")
        self._deaf = True
        self._line = None

    def unlock(self) -> None:
        if self.mode == "Alarm":
            self.say("[MSG:Caution: Unlocked]")
            self.mode = "Idle"

    def finish_homing(self) -> None:
        """End the homing cycle, and only now act on what came in during it."""
        self._limit_pins_seen = self._limit_pins()
        if self._status_asked:
            self._report()
        self._must_home = False
        self.mode = "Hold" if self._hold_waits else "Idle"

    def switch_blade(self, on: bool) -> None:
        self.carriage.switch_blade(on)
        self.reporter.outputs_changed()

    def _take(self, byte: int) -> None:
        if byte == ord("?"):
            self._status_asked = True
        elif byte == ord("!"):
            self._hold()
        elif byte == ord("~"):
            self.press_cycle_start()
        elif byte == _DOOR:
            self._open_door()
        elif byte < 0x80 and len(self._input) < _RECEIVE_BUFFER:
            self._input += bytes([byte])

    def _hold(self) -> None:
        if self.mode == "Home":
            self._hold_waits = True
        elif self.mode == "Idle":
            self.mode = "Hold"

    def _open_door(self) -> None:
        if self.mode == "Home":
            self.abort(GrblAlarm.DOOR_WHILE_HOMING)
        elif self.mode != "Alarm":
            self.mode = "Door"
            self._resumes_at = None
            self.say("[MSG:Check Door]")

    def _limit_pins(self) -> str:
        pins = "X" if self.carriage.limit_pressed else ""
        if self._sensors and self.carriage.blade_clear:
            pins += "Y"
        if self._sensors and self.carriage.yam_present:
            pins += "Z"
        return pins

    def _sense(self) -> None:
        """Act on the pins that have changed, and not on those that stay. A hard limit trips on a release too."""
        limit_pins = self._limit_pins()
        hard_limits_act = self.firmware.is_on(GrblSetting.HARD_LIMITS) and self.mode not in ("Alarm", "Home")
        if limit_pins != self._limit_pins_seen and hard_limits_act:
            self.lock_up(GrblAlarm.HARD_LIMIT)
        self._limit_pins_seen = limit_pins

        guard_has_opened = self.carriage.guard_open and not self._guard_seen_open
        self._guard_seen_open = self.carriage.guard_open
        if guard_has_opened and self.firmware.door_pin:
            self._open_door()
        elif guard_has_opened:
            self._hold()

    def _is_active(self) -> bool:
        is_switching = self.mode == "Door" and (self._resumes_at is not None or self.carriage.blade_on)
        return bool(self.axis.moves) or self._line is not None or is_switching

    def _tick(self) -> None:
        if self.axis.moves:
            self.axis.tick(held=self.is_held)
        if self.mode == "Door" and self.carriage.blade_on and not self.carriage.speed_mm_s:
            self.switch_blade(False)
        if self._resumes_at is not None and self.carriage.now >= self._resumes_at:
            self.mode = "Idle"
            self._resumes_at = None
            self.switch_blade(self._interpreter.blade_wanted)
        self._think()

    def _raise_alarm(self, number: int) -> None:
        """Halt and report an alarm. For half a second after it, the firmware does nothing else."""
        self.axis.halt()
        self.mode = "Alarm"
        self._resumes_at = None
        self._ignores_reset_until = self.carriage.now + _ALARM_SECONDS
        self.say(f"ALARM:{number}")

    def _restart(self, seconds: float) -> None:
        """Boot again after this time. Grbl, but not grblHAL, still answers ``ok`` to the line that was cut short."""
        owes_ok = self._is_answering and not self.firmware.hal

        def restarting() -> Iterator[None]:
            yield from self.axis.wait(seconds)
            if owes_ok:
                self.say("ok")
            self._boot()

        self.axis.halt()
        self._resumes_at = None
        self._deaf = True
        self._is_answering = False
        self._line = restarting()

    def _boot(self) -> None:
        self._interpreter = Interpreter(self)
        self.reporter: Reporter = Reporter(self.carriage, self.firmware)
        self._input = b""
        self._ignores_reset_until = 0.0
        self._line = None
        self._resumes_at = None
        self._deaf = False
        self._is_answering = False
        self._status_asked = False
        self._hold_waits = False

        self.say("", self.firmware.banner)
        if self.firmware.is_on(GrblSetting.HARD_LIMITS) and self._limit_pins():
            self.mode = "Alarm"
            self.say("[MSG:Check Limits]")
        if self.mode == "Alarm":
            self.say("[MSG:Homing cycle required]" if self._wants_homing else "[MSG:'$H'|'$X' to unlock]")
        else:
            self.mode = "Idle"
            self._line = self._interpreter.run_startup_lines()
            if self.firmware.door_pin and self.carriage.guard_open:
                self._open_door()
        if self._announce:
            self.say(SIMULATOR_MESSAGE)

    @property
    def _wants_homing(self) -> bool:
        """grblHAL's alarm 11, which lasts from power-up until it is homed."""
        return self.firmware.hal and self._must_home

    def _think(self) -> None:
        """Answer a status request, and carry out lines until one has to wait."""
        if self._status_asked and not self._deaf and self.mode != "Home":
            self._report()
        while self._line is not None or self._begin_next_line():
            running = self._line
            assert running is not None
            if next(running, "finished") != "finished":
                return
            if self._line is running:
                self._line = None
                self._is_answering = False

    def _begin_next_line(self) -> bool:
        ending = re.search(rb"\r\n|[\r\n]" if self.firmware.hal else rb"[\r\n]", self._input)
        if ending is None or self._deaf or self.is_held:
            return False
        self._line = self._interpreter.answer(self._input[: ending.start()].decode())
        self._input = self._input[ending.end() :]
        self._is_answering = True
        return True

    def _report(self) -> None:
        self._status_asked = False
        pins = "P" if self.carriage.start_input else ""
        pins += self._limit_pins()
        if self.carriage.guard_open:
            pins += "D" if self.firmware.door_pin else "H"
        offset_mm = self.firmware.work_offset_mm + self._interpreter.modes.g92_offset_mm
        self.say(self.reporter.report(self._state(), self.axis.machine_mm, offset_mm, pins))

    def _state(self) -> str:
        is_moving = bool(self.carriage.speed_mm_s)
        if self.mode == "Idle" and self.axis.moves:
            return "Run"
        if self.mode == "Alarm" and self._wants_homing:
            return "Alarm:11"
        if self.mode == "Hold":
            return "Hold:1" if is_moving else "Hold:0"
        if self.mode != "Door":
            return self.mode
        if is_moving:
            return "Door:2"
        if self._resumes_at is not None:
            return "Door:3"
        return "Door:1" if self.carriage.guard_open else "Door:0"
