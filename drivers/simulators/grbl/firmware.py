"""What a simulated Grbl keeps when its power is off: how it was built, and its ``$`` settings."""

from dataclasses import dataclass, field

from drivers.simulators.grbl.codes import GrblSetting

STOCK_SETTINGS: dict[int, float] = {
    0: 10, 1: 25, 2: 0, 3: 0, 4: 0, 5: 0, 6: 0, 10: 1, 11: 0.01, 12: 0.002, 13: 0,
    20: 0, 21: 0, 22: 0, 23: 0, 24: 25, 25: 500, 26: 250, 27: 1, 30: 1000, 31: 0, 32: 0,
    100: 250, 101: 250, 102: 250, 110: 500, 111: 500, 112: 500, 120: 10, 121: 10, 122: 10, 130: 200, 131: 200, 132: 200,
}  # fmt: skip

CUTTER_SETTINGS = STOCK_SETTINGS | {
    1: 255, 20: 1, 21: 1, 22: 1, 23: 1, 24: 600, 25: 6000, 26: 25, 110: 60_000, 120: 2000, 130: 900,
}  # fmt: skip
"""Those of a cutter that is set up as the manual says, with its home switch at the low end."""

_WITH_DECIMALS = {11, 12, 24, 25, 27, *range(100, 133)}


@dataclass
class Firmware:
    """A controller's build and settings. By default, Grbl 1.1h built and set for a cutter."""

    settings: dict[int, float] = field(default_factory=CUTTER_SETTINGS.copy)
    startup_lines: list[str] = field(default_factory=lambda: ["", ""])
    work_offset_mm: float = 0.0
    hal: bool = False
    homes_z_first: bool = False
    """As a stock build does. A cutter has no Z switch."""
    door_pin: bool = False
    """Without it, as in a stock build, the guard's contact is only a feed hold."""
    origin_at_home: bool = False
    """Homing sets the machine position to 0. Otherwise all of machine space is negative."""

    @property
    def banner(self) -> str:
        return "GrblHAL 1.1f ['$' or '$HELP' for help]" if self.hal else "Grbl 1.1h ['$' for help]"

    @property
    def homing_direction(self) -> int:
        return -1 if self.is_on(GrblSetting.HOMING_DIRECTION) else 1

    @property
    def home_mm(self) -> float:
        """The machine position after homing, which ends with a pull-off from the switch."""
        if self.origin_at_home:
            return 0.0
        pull_off_mm = self.settings[GrblSetting.PULL_OFF_MM]
        if self.is_on(GrblSetting.HOMING_DIRECTION):
            return pull_off_mm - self.settings[GrblSetting.X_TRAVEL_MM]
        return -pull_off_mm

    def is_on(self, setting: int) -> bool:
        """A switch, or the X axis's bit of a mask."""
        return bool(int(self.settings[setting]) & 1)

    def is_within_soft_limits(self, machine_mm: float) -> bool:
        travel_mm = self.settings[GrblSetting.X_TRAVEL_MM]
        if self.origin_at_home and self.is_on(GrblSetting.HOMING_DIRECTION):
            return 0 <= machine_mm <= travel_mm
        return -travel_mm <= machine_mm <= 0

    def listed_settings(self) -> list[str]:
        return [
            f"${number}={value:.3f}" if number in _WITH_DECIMALS else f"${number}={value:.0f}"
            for number, value in sorted(self.settings.items())
        ]

    def listed_startup_lines(self) -> list[str]:
        return [f"$N{number}={line}" for number, line in enumerate(self.startup_lines)]

    def listed_build(self) -> list[str]:
        if self.hal:
            return ["[VER:1.1f.20260817:]", "[OPT:VNML+,100,1024,3,0]", "[FIRMWARE:grblHAL]"]
        options = "V"
        if self.origin_at_home:
            options += "Z"
        if self.door_pin:
            options += "+"
        return ["[VER:1.1h.20190830:]", f"[OPT:{options},15,128]"]
