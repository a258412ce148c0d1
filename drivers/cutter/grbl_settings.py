"""Grbl's ``$`` settings: reading their listing, and what a cutter needs of them."""

import re
from collections.abc import Iterable, Iterator

from drivers.cutter.terms import ControllerSettings, CutterSetup, Reach, Remark
from drivers.messages import Message

LISTINGS = ("$I", "$N", "$$")

_SETTING = re.compile(r"(\$N?\d+)=(.*)")
_BUILD = re.compile(r"\[(VER|OPT):(.*)]")
_NETWORK = re.compile(r"\$(7\d|3[0-3]\d|53\d)")
"""grblHAL's network settings move nothing, and hold passwords."""
_NUMBER = re.compile(r"-?\d+(\.\d*)?")
_HARMLESS_STARTUP = re.compile(r"(G(1[789]|2[01]|40|49|5[4-9]|80|9[014])|M0?[59]|[FS][\d.]+)*")
_NEEDED = ("$1", "$13", "$20", "$21", "$22", "$23", "$25", "$27", "$100", "$110", "$130")
_ONE_AXIS_HOMING = {"$44": 1, "$45": 0, "$46": 0}
_NEVER_RELEASE_MOTOR = 255


def is_listing(line: str) -> bool:
    return line.startswith(("$", "["))


def parse_listing(lines: Iterable[str]) -> ControllerSettings:
    matches = (_SETTING.fullmatch(line) or _BUILD.fullmatch(line) for line in lines)
    return {match[1]: match[2] for match in matches if match and not _NETWORK.fullmatch(match[1])}


def reach(settings: ControllerSettings, home_mm: float) -> Reach:
    """The positions from where homing ends, away from the switch, to the end of the travel."""
    travel_mm = float(settings["$130"])
    span_mm = travel_mm - float(settings["$27"])
    far_mm = home_mm + span_mm if _is_on(settings, "$23") else home_mm - span_mm
    if home_mm < 0:  # Negative machine space, which whole steps must not take it out of.
        far_mm = min(max(far_mm, -travel_mm), 0)
    return Reach(*sorted([home_mm, round(far_mm, 3)]))


def review(settings: ControllerSettings, setup: CutterSetup) -> list[Remark]:
    if unread := [name for name in _NEEDED if not _NUMBER.fullmatch(settings.get(name, ""))]:
        return [
            Remark(Message("The controller does not list {names}. Use Grbl 1.1 or grblHAL.", names=", ".join(unread)))
        ]
    wrong = [Remark(text) for text in _wrong(settings, setup)]
    return wrong + [Remark(text, blocks=False) for text in _advice(settings, setup)]


def _wrong(settings: ControllerSettings, setup: CutterSetup) -> Iterator[str]:
    if _is_on(settings, "$13"):
        yield Message("The controller reports in inches. Set $13=0.")
    if not _is_on(settings, "$22"):
        yield Message("Homing is switched off, so the controller cannot know where the carriage is. Set $22=1.")
    if any(settings.get(name, str(axes)) != str(axes) for name, axes in _ONE_AXIS_HOMING.items()):
        yield Message("Homing is not of the X axis alone. Set $44=1, $45=0 and $46=0.")
    if float(settings["$27"]) <= 0:
        yield Message("Homing leaves the carriage on its switch. Set a pull-off, such as $27=2.")
    if float(settings["$100"]) * setup.tolerance_mm <= 0.5:
        yield Message(
            "At {steps:g} steps a millimetre the carriage cannot stop within {tolerance_mm:g} mm. Check $100, or raise "
            "tolerance_mm.",
            steps=float(settings["$100"]),
            tolerance_mm=setup.tolerance_mm,
        )
    if _is_on(settings, "$21") and _has_sensors(setup):
        yield Message("Hard limits would trip on the sensors that are wired to the Y and Z limit pins. Set $21=0.")
    for name, line in settings.items():
        if name.startswith("$N") and not _HARMLESS_STARTUP.fullmatch(line.replace(" ", "").upper()):
            yield Message(
                "The startup line {line!r} could move the carriage or the blade after any reset. Clear it with {name}=",
                line=line,
                name=name,
            )


def _advice(settings: ControllerSettings, setup: CutterSetup) -> Iterator[str]:
    if not _is_on(settings, "$20"):
        yield Message("Soft limits are off, so only Seedlab keeps the carriage inside its travel. Set $20=1.")
    if not _is_on(settings, "$21") and not _has_sensors(setup):
        yield Message("Hard limits are off, so a limit switch stops the carriage only when Seedlab sees it. Set $21=1.")
    if float(settings["$1"]) != _NEVER_RELEASE_MOTOR:
        yield Message("The motor lets go at rest, so loading a yam could push the carriage unnoticed. Set $1=255.")
    if float(settings["$110"]) < setup.feed_mm_min:
        yield Message(
            "The controller allows {allowed:g} mm/min, less than the feed of {feed:g}. Raise $110, or lower the feed.",
            allowed=float(settings["$110"]),
            feed=setup.feed_mm_min,
        )
    if 60 * float(settings["$130"]) > setup.homing_seconds * float(settings["$25"]):
        yield Message(
            "Homing from the far end would take over {seconds:g} s, and be stopped. Raise $25, or homing_seconds.",
            seconds=setup.homing_seconds,
        )


def _is_on(settings: ControllerSettings, name: str) -> bool:
    """A switch, or the first bit of a mask. In grblHAL many of Grbl's switches are masks."""
    return bool(int(float(settings[name])) & 1)


def _has_sensors(setup: CutterSetup) -> bool:
    return setup.blade_clear_wired or setup.yam_present_wired
