"""The buttons that jog the carriage, and the cutter's state in words."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QWidget

from drivers.cutter.terms import Status
from station.core.language import figure, tr
from station.ui.widgets import button, label, row
from station.yam.gui.machine import Machine
from station.yam.workflow.rules import guard_hindrance

_STEPS_MM = (-100, -10, -1, -0.1, 0.1, 1, 10, 100)


class JogPad(QWidget):
    """A row of buttons that jog the carriage. No key reaches them, since a caliper types Enter."""

    def __init__(self, jog: Callable[[float], object]) -> None:
        super().__init__()
        self.buttons = {step: button(figure(step, "+g"), partial(jog, step)) for step in _STEPS_MM}
        for each in self.buttons.values():
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(row(label(tr("Jog, mm")), *self.buttons.values(), None, spacing=6))


def may_move(machine: Machine) -> bool:
    return machine.status is not None and guard_hindrance(machine.status) is None and not machine.is_busy


def describe(status: Status, *, homed: bool) -> str:
    """The position, and each pin that shows, for a technician who checks the wiring."""
    words = [tr("At {x:.2f} mm.", x=status.position_mm) if homed else tr("Not homed.")]
    if hindrance := guard_hindrance(status):
        words.append(tr(hindrance))
    pins = {
        tr("A limit switch is pressed."): status.limit_pressed,
        tr("The start input is pressed."): status.start_input,
        tr("A yam is on the carriage."): status.yam_present,
    }
    return " ".join(words + [text for text, shows in pins.items() if shows])
