"""The simulated machine itself: its carriage, blade, guard and switches.

It knows where the carriage physically is, whatever a controller believes, and keeps its own log of what the blade did.
"""

import bisect
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import itemgetter

TICK_SECONDS = 0.01
_SKID_MM = 0.7


@dataclass
class Carriage:
    """A carriage on its rail. Positions are from the home switch, and rise as machine coordinates do."""

    position_mm: float = 10.0
    switch_end: int = -1
    """-1 if the home switch is at the low end of the rail, and 1 if it is at the high end."""
    rail_mm: float = 905.0
    """From the home switch to the limit switch at the other end."""
    blade_return_seconds: float = 0.05

    guard_open: bool = False
    start_input: bool = False
    yam_present: bool = True
    switch_jammed: bool = False
    """Something other than the carriage presses a limit switch."""
    blade_stuck: bool = False
    """The blade stays down, whatever its valve is told."""

    now: float = 0.0
    speed_mm_s: float = 0.0
    blade_on: bool = False
    strokes_mm: list[float] = field(default_factory=list)
    offences: set[str] = field(default_factory=set)
    """What happened that never should."""
    _blade_clear_at: float = 0.0
    _appointments: list[tuple[float, Callable[[], object]]] = field(default_factory=list)

    @property
    def limit_pressed(self) -> bool:
        along_mm = round(-self.switch_end * self.position_mm, 6)
        return self.switch_jammed or not 0 < along_mm < self.rail_mm

    @property
    def blade_clear(self) -> bool:
        return not self.blade_on and not self.blade_stuck and self.now >= self._blade_clear_at

    @property
    def next_appointment(self) -> float:
        return self._appointments[0][0] if self._appointments else math.inf

    def after(self, seconds: float, action: Callable[[], object]) -> None:
        """Have something happen later, such as a pin that changes in the middle of a move."""
        bisect.insort(self._appointments, (self.now + seconds, action), key=itemgetter(0))

    def tap_start(self, seconds: float = 0.1) -> None:
        self.start_input = True
        self.after(seconds, lambda: setattr(self, "start_input", False))

    def pass_time(self, now: float) -> None:
        self.now = now
        while self.next_appointment <= now:
            _, action = self._appointments.pop(0)
            action()

    def switch_blade(self, on: bool) -> None:
        if on and not self.blade_on:
            self.strokes_mm.append(round(self.position_mm, 3))
            if self.guard_open:
                self.offences.add("a stroke with the guard open")
            if self.limit_pressed:
                self.offences.add("a stroke with a limit switch pressed")
        if self.blade_on and not on:
            self._blade_clear_at = self.now + self.blade_return_seconds
        self.blade_on = on

    def step(self, target_mm: float, top_speed_mm_s: float, acceleration_mm_s2: float) -> bool:
        """Move for one tick, braking in time for the target, and say whether it is reached. A top speed of 0 brakes."""
        left_mm = target_mm - self.position_mm
        change = acceleration_mm_s2 * TICK_SECONDS
        if top_speed_mm_s:
            braking_speed = math.sqrt(2 * acceleration_mm_s2 * abs(left_mm))
            self.speed_mm_s = min(self.speed_mm_s + change, top_speed_mm_s, braking_speed)
        else:
            self.speed_mm_s = max(self.speed_mm_s - change, 0)
        if self.speed_mm_s and not self.blade_clear:
            self.offences.add("a move with the blade down")
        if abs(left_mm) <= self.speed_mm_s * TICK_SECONDS:
            self.position_mm = target_mm
            self.speed_mm_s = 0
            return True
        self.position_mm += math.copysign(self.speed_mm_s * TICK_SECONDS, left_mm)
        return False

    def halt(self) -> float:
        """Stop dead with the blade off, and return how far the carriage skids without its controller knowing."""
        skid_mm = _SKID_MM if self.speed_mm_s else 0
        self.position_mm += skid_mm
        self.speed_mm_s = 0
        self.switch_blade(False)
        return skid_mm


class Ticking:
    """A controller's clock. It runs in ticks while something goes on, and skips the time in which nothing does."""

    carriage: Carriage
    _started = False

    def _is_active(self) -> bool:
        raise NotImplementedError

    def _tick(self) -> None:
        raise NotImplementedError

    def _sense(self) -> None:
        """Take notice of the pins, which may have changed at any moment."""
        raise NotImplementedError

    def _run_until(self, now: float) -> None:
        carriage = self.carriage
        if not self._started:
            self._started = True
            carriage.now = now
        self._sense()
        while carriage.now < now:
            if not self._is_active():
                skip_to = min(now, carriage.next_appointment)
                carriage.pass_time(max(skip_to, carriage.now))
                self._sense()
            elif carriage.now + TICK_SECONDS <= now + 1e-9:
                carriage.pass_time(carriage.now + TICK_SECONDS)
                self._sense()
                self._tick()
                self._sense()
            else:
                return
