"""The Grbl driver against recorded replies."""

import pytest

from drivers.cutter import grbl_settings
from drivers.cutter.grbl import Grbl
from drivers.cutter.grbl_replies import parse_report
from drivers.cutter.terms import CutterSetup, Reach
from drivers.errors import DriverError, GuardOpenError, InterlockError, PortError, ReplyError
from drivers.simulators.grbl.controller import SimulatedGrbl
from drivers.simulators.grbl.firmware import Firmware

IDLE = b"<Idle|MPos:-1.000,0.000,0.000|FS:0,0>\r\n"


@pytest.fixture
def watch(wire, script):
    """The status that the driver makes of these replies."""

    def look(*replies, waiting=b"", homed=False, **setup):
        device = script(*replies)
        cutter = Grbl(wire(device), CutterSetup(**setup))
        device.output = waiting
        cutter.reach = Reach(-900, -1) if homed else None
        return cutter.watch(guard_may_open=True)

    return look


@pytest.fixture
def homed(wire):
    grbl = SimulatedGrbl()
    cutter = Grbl(wire(grbl), CutterSetup())
    cutter.connect()
    cutter.home(cutter.read_settings())
    return cutter, grbl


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
            device = script(IDLE, b"ok\r\n" + case["reply"].encode())  # The order of transcript 16.
            with pytest.raises(ReplyError):
                Grbl(wire(device), CutterSetup()).home({})
            assert set(device.heard) == {b"?", b"$H\n", b"\x18"}


def test_grblhals_alarm_11_is_ordinary_until_it_is_homed(shared, wire, script, watch):
    recorded = (shared.parent / "cases/line/grblhal_alarm11.txt").read_text().splitlines()
    greeting, after_reset, status = (
        "".join(f"{line.removeprefix('< ')}\r\n" for line in lines).encode()
        for lines in (recorded[1:4], recorded[5:7], recorded[8:9])
    )
    device = script(after_reset, status)
    cutter = Grbl(wire(device), CutterSetup())
    device.output = greeting
    cutter.connect()
    assert cutter.watch().state == "Alarm:11"
    assert watch(b"ALARM:11\r\n" + status).state == "Alarm:11"
    with pytest.raises(ReplyError, match="ALARM:11"):
        watch(b"ALARM:11\r\n" + IDLE, homed=True)


def test_a_startup_line_that_ran_is_ordinary_and_one_that_failed_is_not(watch):
    assert watch(b">G21G54:ok\r\n[GC:G0 G54]\r\n" + IDLE).idle
    with pytest.raises(ReplyError, match="error:20"):
        watch(b">G99:error:20\r\n" + IDLE)


@pytest.mark.parametrize("waiting", [b"ok\r\n", b"ALAR", b"$100=250\r\n"])
def test_what_nobody_asked_for_is_a_fault(watch, waiting):
    with pytest.raises(ReplyError):
        watch(IDLE, waiting=waiting)


def test_a_report_that_was_waiting_is_inspected_and_never_taken_for_the_answer(homed):
    cutter, grbl = homed
    cutter.move(-800)
    grbl.receive(b"?")
    grbl.carriage.position_mm += 5
    with pytest.raises(InterlockError, match="not at its target"):
        cutter.stroke(lambda: True)
    assert grbl.carriage.strokes_mm == []


def test_a_pin_in_a_report_that_nobody_asked_for_is_heeded(watch):
    with pytest.raises(InterlockError, match="limit"):
        watch(IDLE, waiting=b"<Idle|MPos:-1.000,0.000,0.000|Pn:X>\r\n", homed=True)


@pytest.mark.parametrize("pin", "YZERF")
def test_a_pin_that_is_not_understood_is_a_fault(watch, pin):
    with pytest.raises(InterlockError, match=f"shows the input {pin}"):
        watch(f"<Idle|MPos:-1.000,0.000,0.000|Pn:PS{pin}>\r\n".encode())


@pytest.mark.parametrize(
    ("reply", "guard_open", "held"),
    [
        ("Idle|MPos:0.0|Pn:H", True, False),
        ("Alarm|MPos:0.0|Pn:D", True, False),
        ("Door:1|MPos:0.0", True, True),
        ("Door:0|MPos:0.0", False, True),
        ("Hold:0|MPos:0.0", False, True),
    ],
)
def test_the_guard_is_told_from_the_hold_that_it_leaves(watch, reply, guard_open, held):
    status = watch(f"<{reply}>\r\n".encode())
    assert (status.guard_open, status.held) == (guard_open, held)


def test_a_feed_hold_in_a_move_is_not_waited_out(homed):
    cutter, grbl = homed
    grbl.carriage.after(0.5, lambda: grbl.receive(b"!"))
    grbl.carriage.after(1.5, grbl.press_cycle_start)
    with pytest.raises(GuardOpenError, match="is held"):
        cutter.move(-700)


def test_a_door_opened_while_homing_is_the_guard(wire):
    grbl = SimulatedGrbl(firmware=Firmware(door_pin=True))
    cutter = Grbl(wire(grbl), CutterSetup())
    cutter.connect()
    settings = cutter.read_settings()
    grbl.carriage.after(0.1, lambda: setattr(grbl.carriage, "guard_open", True))
    with pytest.raises(GuardOpenError):
        cutter.home(settings)


@pytest.mark.parametrize("fields", ["FS:0,0", "WPos:5.000,0.000,0.000", "WCO:1.000,0.000,0.000"])
def test_a_status_that_gives_no_machine_position_is_a_fault(watch, fields):
    with pytest.raises(ReplyError, match="no machine position"):
        watch(f"<Idle|{fields}>\r\n".encode())


@pytest.mark.parametrize("outputs", ["Ov:100,100,100|A:F", "A:SF"])
def test_the_blades_output_is_read_from_the_report(watch, outputs):
    with pytest.raises(InterlockError, match="is on, unasked"):
        watch(f"<Idle|MPos:0.000,0.000,0.000|{outputs}>\r\n".encode())


def test_silence_is_a_fault(watch, wire, script):
    with pytest.raises(PortError, match="does not answer"):
        watch()
    with pytest.raises(PortError, match="No Grbl controller"):
        Grbl(wire(script()), CutterSetup()).connect()


def test_a_move_that_is_rejected_is_not_followed_by_anything_but_a_reset(homed):
    cutter, grbl = homed
    grbl.firmware.settings[130] = 100
    with pytest.raises(DriverError, match="soft limit"):
        cutter.move(-800)
    assert [data for way, data in cutter.link.traffic if way == ">"][-3:] == [
        b"G53 G1 X-800.000 F3000\n",
        b"\x18",
        b"\x18",
    ]
    assert grbl.mode == "Alarm" and cutter.link.traffic[-1][1].startswith(b"Grbl")


def test_inches_left_in_force_by_a_startup_line_shift_nothing(wire):
    grbl = SimulatedGrbl(firmware=Firmware(startup_lines=["G20G91", ""]))
    cutter = Grbl(wire(grbl), CutterSetup())
    cutter.connect()
    cutter.home(cutter.read_settings())
    cutter.move(-850)
    assert grbl.carriage.position_mm == pytest.approx(50)


def test_the_recorded_settings_are_read_and_no_password_is_kept(shared):
    text = (shared / "devices/transcripts/01-boot.txt").read_text()
    lines = [line.split('"')[1].removesuffix(r"\r\n") for line in text.splitlines() if ' < "' in line]
    settings = grbl_settings.parse_listing([*lines, "$75=secret"])
    assert (len(settings), settings["$130"], settings["OPT"], settings["$N0"]) == (38, "200.000", "V,15,128", "")
    assert [remark.text for remark in grbl_settings.review(settings, CutterSetup()) if remark.blocks] == [
        "Homing is switched off, so the controller cannot know where the carriage is. Set $22=1."
    ]


def test_whole_steps_do_not_take_the_reach_out_of_machine_space():
    assert grbl_settings.reach({"$23": "1", "$27": "1.030", "$130": "900"}, -898.95) == Reach(-898.95, 0)


def test_a_controller_that_reports_while_it_homes_is_watched(wire, script):
    device = script(IDLE, b"", b"<Home|MPos:-5.000,0.000,0.000|Pn:H>\r\n")
    with pytest.raises(GuardOpenError):
        Grbl(wire(device), CutterSetup()).home({})


def test_a_slow_listing_is_waited_for_to_its_end(homed):
    cutter, grbl = homed
    settings, receive = cutter.read_settings(), grbl.receive
    grbl.receive = lambda data: grbl.carriage.after(0.5 * (data == b"$$\n"), lambda: receive(data))
    assert cutter.read_settings() == settings


def test_only_a_listing_that_was_asked_for_is_taken_for_one(homed, wire, script):
    with pytest.raises(ReplyError, match="ALARM:1"):
        Grbl(wire(script(IDLE, b"ALARM:1\r\nok\r\n", b"ok\r\n", b"ok\r\n")), CutterSetup()).read_settings()
    cutter, grbl = homed
    grbl.say("$100=250")
    with pytest.raises(ReplyError, match=r"\$100"):
        cutter.watch()
