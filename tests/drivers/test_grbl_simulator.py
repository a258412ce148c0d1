"""The simulator must do as the recorded firmware did: in its replies, and in where the carriage physically went."""

import json
import re

import pytest

from drivers.cutter.grbl_replies import parse_report
from drivers.simulators.carriage import Carriage
from drivers.simulators.grbl.controller import SimulatedGrbl
from drivers.simulators.grbl.firmware import STOCK_SETTINGS, Firmware

ONLY_IN_GRBLHAL = re.compile(r"\[(AXS|NEWOPT|SIGNALS|NVS|DRIVER)|error:7")
EVENTS = {
    "X limit switch closes": ("switch_jammed", True),
    "X limit switch opens": ("switch_jammed", False),
    "hold pin closes": ("guard_open", True),
    "hold pin opens": ("guard_open", False),
}
ONE_AXIS = STOCK_SETTINGS | {22: 1, 24: 500, 25: 490, 26: 25, 100: 20, 110: 12_000, 120: 2000, 130: 900}
"""What the line's sessions were recorded with, as far as their replies and times show."""


def changed_settings(text):
    return {int(number): float(value) for number, value in re.findall(r"\$(\d+)=(\d+)", text.partition("# Columns")[0])}


def gists(lines, within_mm=None):
    """A position in mid-move depends on the emulator's timing, and is left out."""
    found = []
    for line in lines:
        if report := parse_report(line):
            position = report.x("MPos") if report.state == "Idle" else 0
            found.append((report.state, pytest.approx(position, abs=within_mm) if within_mm else position, report.pins))
        elif line and not ONLY_IN_GRBLHAL.match(line):
            found.append(line)
    return found


@pytest.mark.parametrize("number", [*range(1, 16), 17])
def test_it_answers_as_recorded(shared, number):
    (path,) = (shared / "devices/transcripts").glob(f"{number:02}-*.txt")
    text = path.read_text()
    firmware = Firmware(STOCK_SETTINGS | changed_settings(text), hal=number == 17, homes_z_first=number == 10)
    carriage = Carriage(-20 if number == 9 else -400, switch_end=1)
    grbl = SimulatedGrbl(carriage, firmware, announce=False)
    recorded, heard, strokes = [], b"", 0
    for time, kind, data in re.findall(r"^ *(\d+) ([<>=!]) (.*)$", text, re.MULTILINE):
        heard += grbl.advance(int(time) / 1000)
        if kind == ">":
            grbl.receive(json.loads(data).encode("latin-1"))
        elif kind == "<":
            recorded.append(json.loads(data).strip())
        elif data == "processor reset" and int(time):
            grbl.power_cycle()
        elif data in EVENTS:
            setattr(carriage, *EVENTS[data])
            heard += grbl.advance(int(time) / 1000)
        strokes += data == "M8 output on"
    heard += grbl.advance(int(time) / 1000 + 0.6)
    assert gists(heard.decode().split("\r\n")) == gists(recorded, within_mm=0.25)
    assert len(carriage.strokes_mm) == strokes


def replay(text, grbl):
    """Sends what the station sent, when it did. Returns the replies, and each physical position beside the recorded."""
    carriage, heard, positions = grbl.carriage, b"", []
    for time, kind, data in re.findall(r"^ *([\d.]+) (<|>|\*\*) (.*)$", text, re.MULTILINE):
        heard += grbl.advance(float(time))
        if kind == ">":
            grbl.receive(b"\x18" if data == "^X" else f"{data}\n".encode())
        elif kind == "<" and data.startswith("<Idle"):
            grbl.receive(b"?")
        elif data.startswith("guard"):
            carriage.guard_open = data == "guard opens"
        elif where := re.search(r"carriage (?:physically|at) (-?[\d.]+\d)", data):
            positions.append(((carriage.position_mm, carriage.blade_on), (float(where[1]), "BLADE ON" in data)))
    return (heard + grbl.advance(float(time) + 1)).decode().split("\r\n"), positions


@pytest.mark.parametrize(
    ("name", "start_mm", "firmware"),
    [
        ("through_home_switch", -10, {}),
        ("soft_limit", -10, {}),
        ("home_to_far_end", 10, {}),
        ("stock_build", -10, {"homes_z_first": True}),
        ("startup_line", -10, {}),
    ],
)
def test_the_lines_faults_happen_to_it_as_they_did_to_the_firmware(shared, name, start_mm, firmware):
    text = (shared.parent / f"cases/line/{name}.txt").read_text()
    carriage = Carriage(start_mm, switch_end=1 if start_mm < 0 else -1)
    grbl = SimulatedGrbl(carriage, Firmware(ONE_AXIS.copy(), **firmware), announce=False)
    heard, positions = replay(text, grbl)
    recorded = re.findall(r"^ *[\d.]+ < ((?!<Alarm).*)$", text, re.MULTILINE)
    assert gists(line for line in heard if line != "ok") == gists(recorded, within_mm=0.001)
    assert positions and all(own == (pytest.approx(real[0], abs=0.03), real[1]) for own, real in positions)
    assert ("a stroke with a limit switch pressed" in carriage.offences) == (name == "through_home_switch")


@pytest.fixture
def homed():
    grbl = SimulatedGrbl(Carriage(-10, switch_end=1), Firmware(ONE_AXIS.copy()), announce=False)
    grbl.advance(-10)
    grbl.receive(b"$H\n")
    grbl.advance(0)
    return grbl


def test_a_work_offset_shifts_its_cuts_as_recorded(shared, homed):
    text = (shared.parent / "cases/line/work_offset.txt").read_text()
    text = re.sub(r"^ *([\d.]+) \*\* BLADE ON.*$", r"\1 > M8\n\g<0>\n\1 > M9", text, flags=re.MULTILINE)
    text = text.replace("   42.46 > G10", "   30 > G1 X-30\n   42.46 > G10")  # Done by hand, as its title says.
    _, positions = replay(text, homed)
    assert [own[0] for own, _ in positions] == pytest.approx([real[0] for _, real in positions]) == [-45.1, -75.1]


def test_a_guard_on_the_hold_pin_leaves_its_blade_on_as_recorded(shared, homed):
    homed.receive(b"G1 X-45.1 F3000\n")
    text = (shared.parent / "cases/line/guard_in_stroke.txt").read_text()
    before_reset, _, _ = text.partition("   21.09 > ^X")
    heard, _ = replay(before_reset, homed)
    assert (homed.carriage.blade_on, heard.count("ok")) == (True, 2)
    homed.receive(b"\x18")
    assert (homed.advance(21.2).split()[:2], homed.carriage.blade_on) == ([b"ok", b"Grbl"], False)
