"""A simulated Grbl's X axis: its queue of moves, its homing cycle, and where it believes the carriage to be."""

from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass

from drivers.simulators.carriage import TICK_SECONDS, Carriage
from drivers.simulators.grbl.codes import GrblAlarm, GrblSetting
from drivers.simulators.grbl.firmware import Firmware

_SEARCH_SHARE = 1.5
_LOCATE_PULL_OFFS = 5


@dataclass(frozen=True)
class Move:
    """A queued move to a machine position."""

    machine_mm: float
    feed_mm_min: float


class Axis:
    """The X axis. The controller counts steps, and only homing ties that count to the carriage's physical position."""

    def __init__(self, carriage: Carriage, firmware: Firmware) -> None:
        self._carriage = carriage
        self._firmware = firmware
        self.moves: deque[Move] = deque()
        self.believe(0)

    @property
    def machine_mm(self) -> float:
        return self._carriage.position_mm + self._offset_mm

    @property
    def planned_mm(self) -> float:
        """Where it will be when the queue is empty."""
        return self.moves[-1].machine_mm if self.moves else self.machine_mm

    def believe(self, machine_mm: float) -> None:
        """Take the carriage to be at this machine position, without moving it."""
        self._offset_mm = machine_mm - self._carriage.position_mm

    def queue(self, machine_mm: float, feed_mm_min: float) -> None:
        settings = self._firmware.settings
        steps_per_mm = settings[GrblSetting.X_STEPS_PER_MM]
        whole_steps_mm = round(machine_mm * steps_per_mm) / steps_per_mm
        self.moves.append(Move(whole_steps_mm, min(feed_mm_min, settings[GrblSetting.X_MAX_RATE])))

    def tick(self, *, held: bool) -> None:
        while self._runs_into_next():
            self.moves.popleft()
        move = self.moves[0]
        top_speed_mm_s = 0 if held else move.feed_mm_min / 60
        acceleration = self._firmware.settings[GrblSetting.X_ACCELERATION]
        if self._carriage.step(move.machine_mm - self._offset_mm, top_speed_mm_s, acceleration):
            self.moves.popleft()

    def halt(self) -> None:
        self._offset_mm -= self._carriage.halt()
        self.moves.clear()

    def wait(self, seconds: float) -> Iterator[None]:
        until = self._carriage.now + seconds
        while self._carriage.now < until - TICK_SECONDS / 2:
            yield

    def home(self) -> Generator[None, None, int]:
        """Seek the switch, pull off, find it again slowly and pull off. Returns the number of an alarm, or 0."""
        settings = self._firmware.settings
        seek_mm_min = settings[GrblSetting.HOMING_SEEK]
        pull_off_mm = settings[GrblSetting.PULL_OFF_MM]
        if self._firmware.homes_z_first:
            yield from self.wait(60 * _SEARCH_SHARE * settings[GrblSetting.Z_TRAVEL_MM] / seek_mm_min)
            return GrblAlarm.SWITCH_NOT_FOUND
        towards = self._firmware.homing_direction
        seeking = (_SEARCH_SHARE * settings[GrblSetting.X_TRAVEL_MM], seek_mm_min)
        locating = (_LOCATE_PULL_OFFS * pull_off_mm, settings[GrblSetting.HOMING_FEED])
        for reach_mm, feed_mm_min in (seeking, locating):
            yield from self._creep(towards * reach_mm, feed_mm_min, to_switch=True)
            if not self._carriage.limit_pressed:
                return GrblAlarm.SWITCH_NOT_FOUND
            yield from self._creep(-towards * pull_off_mm, seek_mm_min, to_switch=False)
            if self._carriage.limit_pressed:
                return GrblAlarm.SWITCH_STILL_PRESSED
        self.believe(self._firmware.home_mm)
        return 0

    def _creep(self, distance_mm: float, feed_mm_min: float, *, to_switch: bool) -> Iterator[None]:
        carriage = self._carriage
        target_mm = carriage.position_mm + distance_mm
        if to_switch:  # The motor stops where the switch trips.
            ends_mm = (0, -carriage.switch_end * carriage.rail_mm)
            target_mm = min(max(target_mm, min(ends_mm)), max(ends_mm))
        while not (to_switch and carriage.limit_pressed):
            yield from self.wait(TICK_SECONDS)
            if carriage.step(target_mm, feed_mm_min / 60, self._firmware.settings[GrblSetting.X_ACCELERATION]):
                break
        carriage.speed_mm_s = 0
        yield from self.wait(self._firmware.settings[GrblSetting.HOMING_DEBOUNCE_MS] / 1000)

    def _runs_into_next(self) -> bool:
        """Whether the first move needs no stop, since the next goes on upward at the same feed."""
        if len(self.moves) < 2:
            return False
        first = self.moves[0]
        second = self.moves[1]
        return self.machine_mm < first.machine_mm < second.machine_mm and first.feed_mm_min == second.feed_mm_min
