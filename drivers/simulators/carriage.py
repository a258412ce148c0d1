"""The simulated machine itself. It keeps its own log, against which the station's records can be checked."""

import math
from dataclasses import dataclass, field

TICK_SECONDS = 0.01


@dataclass
class Carriage:
    acceleration: float = 800
    position: float = 0.0
    speed: float = 0.0
    blade_on: bool = False
    guard_open: bool = False
    start_input: bool = False
    slip: float = 0.0
    """How far the true position is from the controller's, once a reset has lost it."""
    strokes: list[float] = field(default_factory=list)
    """The true position of each."""
    offences: list[str] = field(default_factory=list)

    def switch_blade(self, on: bool) -> None:
        if on and not self.blade_on:
            self.strokes.append(round(self.position + self.slip, 3))
        self.blade_on = on

    def step(self, target: float, top_speed: float) -> bool:
        """One tick towards the target, braking in time. Returns whether it has arrived."""
        left, change = abs(target - self.position), self.acceleration * TICK_SECONDS
        wanted = min(top_speed, math.sqrt(2 * self.acceleration * left))
        self.speed = min(self.speed + change, wanted) if top_speed else max(self.speed - change, 0)
        if self.speed and self.blade_on:
            self.offences.append("moved with the blade on")
        if left <= self.speed * TICK_SECONDS:
            self.position, self.speed = target, 0
            return True
        self.position += math.copysign(self.speed * TICK_SECONDS, target - self.position)
        return False
