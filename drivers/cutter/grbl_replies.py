"""What Grbl sends: status reports, and the meanings of its errors and alarms."""

import re
from dataclasses import dataclass

from drivers.messages import Message

MEANINGS = {
    "error:5": Message("homing is disabled; set $22=1"),
    "error:9": Message("the controller is locked"),
    "ALARM:1": Message("a limit switch was pressed"),
    "ALARM:2": Message("soft limit"),
    "ALARM:3": Message("reset while moving"),
    "ALARM:6": Message("reset while homing"),
    "ALARM:10": Message("emergency stop"),
}
HOMING_FAILURES = {
    "ALARM:8": Message(
        "The home switch stayed pressed after the pull-off (ALARM:8). If the carriage is off the switch, check the "
        "wiring and whether $5 inverts it. Otherwise raise the pull-off, $27."
    ),
    "ALARM:9": Message(
        "Homing found no switch (ALARM:9). If the carriage did not move, the firmware homes Z first, as a stock build "
        "of Grbl does: build it with HOMING_CYCLE_0 set to (1<<X_AXIS) and no HOMING_CYCLE_1. If it moved away from "
        "the switch, change the homing direction, $23. If it stopped short, raise the travel, $130."
    ),
}
GUARD_REPLIES = ("ALARM:7", "error:13")
"""The door opened during homing, or was open before it."""

_STATUS = re.compile(r"<([A-Za-z]+(?::\d+)?)((?:\|[A-Za-z]+(?::[^|<>]*)?)+)>")
_COORDINATES = re.compile(r"(-?\d+\.\d+)(,-?\d+\.\d+)*")
_CHATTER = re.compile(r"|\[.*]|>.*:ok")


@dataclass(frozen=True)
class StatusReport:
    """A status report, such as ``<Idle|MPos:-1.000,0.000,0.000|FS:0,0|Pn:X>``."""

    state: str
    fields: dict[str, str]

    @property
    def pins(self) -> set[str]:
        return set(self.fields.get("Pn", ""))

    def x(self, field: str) -> float | None:
        match = _COORDINATES.fullmatch(self.fields.get(field, ""))
        return float(match[1]) if match else None


def parse_report(line: str) -> StatusReport | None:
    match = _STATUS.fullmatch(line)
    if match is None:
        return None
    parts = [part.partition(":") for part in match[2].removeprefix("|").split("|")]
    return StatusReport(match[1], {name: value for name, _, value in parts})


def is_chatter(line: str) -> bool:
    """A blank line, word that a startup line has run, or a message, which a status bears out if it matters."""
    return bool(_CHATTER.fullmatch(line))
