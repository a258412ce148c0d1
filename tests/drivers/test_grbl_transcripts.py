"""The simulator must answer the recorded sessions as the firmware did, and the driver must read them."""

import json
import re

import pytest

from drivers.cutter.base import Machine
from drivers.cutter.grbl import Grbl, parse_report
from drivers.errors import ReplyError
from drivers.simulators.carriage import Carriage
from drivers.simulators.grbl import SimulatedGrbl

# The simulator has no settings to list or to miss, and no message about limit pins.
NOT_SIMULATED = re.compile(r"\$|\[(?!MSG)|\[MSG:Check Limits|error:7")
SET_UPS = {
    9: {"home_mm": -1, "homing_seconds": 10.65, "soft_limits": (-200, 0)},
    10: {"homing_fails": True, "homing_seconds": 1.3},
}


def gist(line):
    report = parse_report(line)
    return line if report is None else (report.state, report.x("MPos") if report.state == "Idle" else None)


@pytest.mark.parametrize("number", [*range(1, 16), 17])
def test_the_simulator_answers_as_recorded(shared, number):
    (path,) = (shared / "devices/transcripts").glob(f"{number:02}-*.txt")
    carriage = Carriage(acceleration=10)
    grbl = SimulatedGrbl(carriage, homing=number in SET_UPS, hal=number == 17, announce=False)
    vars(grbl).update(SET_UPS.get(number, {}))
    events = {"X limit switch closes": grbl.hit_limit, "hold pin closes": lambda: grbl.receive(b"!")}
    recorded, heard, strokes = [], b"", 0
    for time, kind, data in re.findall(r"^ *(\d+) ([<>=!]) (.*)$", path.read_text(), re.MULTILINE):
        heard += grbl.advance(int(time) / 1000)
        if kind == ">":
            grbl.receive(json.loads(data).encode("latin-1"))
        elif kind == "<":
            recorded.append(json.loads(data).strip())
        elif data == "processor reset" and int(time):
            grbl.power_cycle()
        elif data in events:
            events[data]()
        strokes += data == "M8 output on"
    heard += grbl.advance(int(time) / 1000 + 0.6)
    expected, got = (
        [gist(line) for line in lines if line and not NOT_SIMULATED.match(line)]
        for lines in (recorded, heard.decode().split("\r\n"))
    )
    assert got == [
        (each[0], pytest.approx(each[1], abs=0.25)) if isinstance(each, tuple) and each[1] else each
        for each in expected
    ]
    assert len(carriage.strokes) == strokes


def test_every_example_status_is_read(cases):
    for case in cases["grbl"]:
        report, expect = parse_report(case["reply"].strip()), case["expect"]
        if expect["kind"] == "status":
            assert (report.state.partition(":")[0], report.x("MPos")) == (expect["state"], float(expect["mpos"][0]))
        else:
            assert report is None


def test_no_error_alarm_or_banner_passes_for_an_answer(cases, wire, script):
    for case in cases["grbl"]:
        if case["expect"]["kind"] in ("error", "alarm", "banner"):
            idle = b"<Idle|MPos:0.000,0.000,0.000|FS:0,0>\r\n"
            device = script(idle, b"ok\r\n" + case["reply"].encode())  # The order of transcript 16.
            with pytest.raises(ReplyError):
                Grbl(wire(device), Machine()).home()
            assert set(device.heard) == {b"?", b"$H\n", b"\x18"}
