"""The line's commands over a real pseudo-terminal, with a real standard input, on a cutter that passes for real."""

import os
import signal
import subprocess
import sys
import threading
import time

import pytest
from pypdf import PdfReader

from drivers.simulators.wire import on_pty
from station.core import configuration
from station.yam.commands import terminal
from tests.line_rig import Rig, set_later, work_inputs

QUICK = {"feed_mm_min": 60_000, "stroke_seconds": 0.1, "return_seconds": 0.1, "travel_mm": 500}


class Desk:
    """Runs a command, and acts on what it says. ``on`` gives an action for each time that some words are printed."""

    def __init__(self, rig, seedlab, files, monkeypatch):
        self.rig, self.carriage, self._seedlab, self._files, self._monkeypatch = (
            rig,
            rig.carriage,
            seedlab,
            files,
            monkeypatch,
        )
        self.cutter = ["--cutter", rig.build.protocol, "--port", rig.settings.port]
        self.reactions, self.said = {}, []
        self.plans = [yam["cuts_mm"] for yam in seedlab("yam", "plan", *files, "--target", 250, "--json")["yams"]]
        monkeypatch.setattr(terminal, "warn", self._hear)
        self.plug_in(os.pipe())

    def plug_in(self, ends):
        reading, self.keys = ends
        self._monkeypatch.setattr("sys.stdin", os.fdopen(reading))

    def on(self, words, *actions):
        self.reactions[words] = list(actions)

    def type(self, text):
        return lambda: os.write(self.keys, text.encode())

    def hang_up(self):
        os.close(self.keys)

    def commission(self, *more, status=0):
        self.on("Nothing will move", lambda: work_inputs(self.carriage))
        return self._seedlab("line", "commission", *self.cutter, "--zero", self.rig.build.zero_mm, *more, status=status)

    def arguments(self, *more):
        return ["line", "run", *self._files, "--target", 250, "--lot", "Y1", *self.cutter, *more]

    def run(self, *more, status=0):
        watchdog = threading.Timer(30, os.kill, [os.getpid(), signal.SIGTERM])
        watchdog.start()
        try:
            return self._seedlab(*self.arguments(*more), status=status)
        finally:
            assert watchdog.is_alive(), "The command waited for something that never came."
            watchdog.cancel()

    def _hear(self, line):
        self.said.append(line)
        for words, actions in self.reactions.items():
            if words in line and actions:
                actions.pop(0)()


@pytest.fixture
def build():
    return "grbl"


@pytest.fixture
def new_desk(build, lab, seedlab, yam_files, monkeypatch):
    """Its cutter is not yet commissioned."""
    configuration.save_devices(lab, {"cutter": QUICK})
    rig = Rig(lab, build)
    with on_pty(rig.device) as port:
        rig.settings = rig.settings.model_copy(update={"port": port})
        yield Desk(rig, seedlab, yam_files, monkeypatch)


@pytest.fixture
def desk(new_desk, lab, build):
    """Commissioned by way of a twin on a quicker clock."""
    Rig(lab, build, port=new_desk.rig.settings.port).commission()
    return new_desk


def cuts(*plans):
    return pytest.approx([cut for plan in plans for cut in plan], abs=0.02)


@pytest.mark.parametrize("build", ["no limits, switch at the high end", "plc"])
def test_a_lot_runs_from_commissioning_to_its_report_and_a_rerun_cuts_nothing(new_desk, seedlab, tmp_path, build):
    desk = new_desk
    assert "line commission" in desk.run("--auto-feed", status=3).err
    assert abs(desk.carriage.position_mm) == 10
    record = desk.commission("--yes", "--json", "--by", "Technician", *["--reversed"] * (build != "plc"))
    assert (record["recorded_by"], desk.rig.cuts_mm, desk.rig.along_mm) == ("Technician", [], 0)
    desk.rig.release_hold()
    desk.on("Waiting for the machine", *[desk.carriage.tap_start] * 2)
    assert "kept out of the feed: stub" in desk.run("--auto-feed").err
    resets = desk.rig.device.resets
    desk.run("--auto-feed")
    assert (desk.rig.cuts_mm, desk.rig.device.resets) == (cuts(*desk.plans), resets)
    seedlab("line", "weigh", "Y1", "y0", 1, 243.5)
    seedlab("report", "Y1", "--out", tmp_path / "r.pdf")
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "r.pdf").pages).lower()
    assert [part for part in ("243.5", "shorter than") if part not in text] == []


def test_commissioning_asks_and_takes_no_answer_typed_ahead(new_desk):
    desk = new_desk
    desk.type("y\ny")()
    desk.on("Type y or n", desk.type("\nn\n"))
    assert "not confirmed" in desk.commission(status=2).err
    assert desk.carriage.position_mm == 10
    desk.on("Type y or n", desk.type("y\n"), desk.hang_up)
    assert "--yes" in desk.commission(status=2).err
    assert desk.rig.along_mm == 0


def test_the_cutter_is_watched_while_commissioning_waits_for_an_answer(new_desk):
    new_desk.on("Type y or n", lambda: os.kill(os.getpid(), signal.SIGINT))
    hanging_up = threading.Timer(10, new_desk.hang_up)
    hanging_up.start()
    assert "Stop was pressed" in new_desk.commission(status=3).err
    hanging_up.cancel()


def test_commissioning_says_what_to_set(new_desk):
    new_desk.rig.device.firmware.settings |= {13: 1, 22: 0}
    said = new_desk.commission("--yes", status=3).err
    assert "Set $13=0." in said and "Set $22=1." in said


@pytest.mark.parametrize("keyboard", ["pipe", "terminal"])
def test_only_a_y_after_the_question_starts_a_yam(desk, keyboard):
    if keyboard == "terminal":
        desk.plug_in(os.openpty()[::-1])
    desk.type("y\ny\ny")()

    def not_a_start():
        desk.type("\n41.25\n")()
        desk.carriage.tap_start()
        desk.carriage.after(0.6, lambda: started.append(desk.rig.along_mm) or desk.type("y\ny\n")())
        desk.rig.when(lambda: desk.carriage.blade_on, desk.type("y\n"))

    started = []
    desk.on("Type y", not_a_start, lambda: desk.carriage.after(0.6, desk.type("q\n")))
    resets = desk.rig.device.resets
    desk.run()
    assert (started, desk.rig.cuts_mm) == ([0], cuts(desk.plans[0]))
    assert desk.rig.device.resets == resets + 2, "Once on connecting, and once on leaving."
    assert sum("does not count" in line for line in desk.said) == 2 and "1 yam still to do" in desk.said[-1]


def test_a_y_with_the_guard_open_is_refused_and_one_just_before_the_end_is_not(desk):
    def with_guard_open():
        desk.carriage.guard_open = True
        desk.carriage.after(0.1, desk.type("y\n"))

    def properly():
        desk.carriage.guard_open = False
        desk.rig.release_hold()
        desk.type("y\n")()
        desk.hang_up()

    desk.on("Type y", with_guard_open, properly)
    desk.run()
    assert "The guard is open." in desk.said and desk.rig.cuts_mm == cuts(desk.plans[0])
    assert sum("Type y" in line for line in desk.said) == 2


def test_a_program_that_says_yes_without_end_cuts_nothing(desk):
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as yes:
        desk.plug_in((os.dup(yes.stdout.fileno()), None))
        assert "--auto-feed" in desk.run(status=2).err
        yes.kill()
    assert desk.rig.cuts_mm == []


def test_auto_feed_waits_for_a_fresh_edge_before_each_yam(desk):
    desk.plug_in(os.openpty()[::-1])
    desk.carriage.start_input = True
    waited = []

    def load():
        desk.type("y\n")()
        set_later(desk.carriage, 0.5, start_input=False)
        desk.carriage.after(0.7, lambda: waited.append(len(desk.rig.cuts_mm)))
        set_later(desk.carriage, 0.71, start_input=True)

    desk.on("Waiting for the machine", load, load)
    desk.run("--auto-feed")
    assert (waited, desk.rig.cuts_mm) == ([0, len(desk.plans[0])], cuts(*desk.plans))


def test_p_pauses_r_resumes_and_leaving_in_a_pause_is_stop(desk):
    paused_after = []

    def resume():
        desk.carriage.after(0.4, lambda: paused_after.append(len(desk.rig.cuts_mm)) or desk.type("r\n")())
        desk.rig.when(lambda: desk.carriage.blade_on, desk.type("p\n"))

    desk.rig.when(lambda: desk.rig.along_mm > 30, desk.type("p\n"))
    desk.on("Type y", desk.type("y\n"))
    desk.on("Paused", resume, desk.hang_up)
    assert "Stop was pressed" in desk.run(status=3).err
    assert (paused_after, len(desk.rig.cuts_mm)) == ([0], 1)


def test_auto_feed_hears_a_terminal_and_leaves_a_scripts_input_alone(desk):
    desk.type("q\n")()
    desk.on("Waiting for the machine", desk.carriage.tap_start, lambda: os.kill(os.getpid(), signal.SIGINT))
    desk.run("--auto-feed")
    assert (desk.rig.cuts_mm, sys.stdin.readline()) == (cuts(desk.plans[0]), "q\n")
    desk.plug_in(os.openpty()[::-1])
    desk.on("Waiting for the machine", desk.type("q\n"))
    desk.run("--auto-feed")
    assert "1 yam still to do" in desk.said[-1]


def test_ctrl_c_ends_the_wait_for_a_yam_and_is_a_fault_on_the_way_back(desk):
    def interrupt():
        os.kill(os.getpid(), signal.SIGINT)

    desk.on("Type y", interrupt, desk.type("y\n"))
    desk.run()
    desk.rig.when(lambda: len(desk.rig.cuts_mm) == len(desk.plans[0]) and desk.carriage.speed_mm_s, interrupt)
    assert "Stop was pressed" in desk.run(status=3).err


def test_a_fault_stops_the_lot_until_the_operator_settles_the_yam(desk, seedlab):
    first, _, second = desk.plans
    desk.on("Waiting for the machine", *[desk.carriage.tap_start] * 2)
    desk.rig.when(lambda: desk.carriage.blade_on, lambda: setattr(desk.carriage, "guard_open", True))
    assert "'y0' is unknown" in desk.run("--auto-feed", status=3).err
    desk.carriage.guard_open = False
    assert "line resolve" in desk.run("--auto-feed", status=3).err
    seedlab("line", "resolve", "Y1", "set-aside")
    desk.run("--auto-feed")
    assert desk.rig.cuts_mm == cuts(first[:1], second)


def test_a_closed_terminal_switches_the_blade_off(desk, lab):
    configuration.save_devices(lab, {"cutter": {"stroke_seconds": 10}})
    command = [sys.executable, "-m", "station", *map(str, desk.arguments("--auto-feed"))]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "Waiting for the machine" in line)
        desk.carriage.tap_start(0.3)
        deadline = time.monotonic() + 20
        while not desk.carriage.blade_on and time.monotonic() < deadline:
            time.sleep(0.01)
        process.send_signal(signal.SIGHUP)
        assert process.wait(8) == 3
    assert (len(desk.rig.cuts_mm), desk.carriage.blade_on) == (1, False)


@pytest.mark.parametrize("protocol", ["grbl", "modbus"])
def test_a_simulator_needs_no_commissioning_and_has_its_own_loader(seedlab, lab, yam_files, protocol):
    configuration.save_devices(lab, {"cutter": QUICK})
    run = ["line", "run", *yam_files, "--target", 400, "--lot", "Y", "--cutter", protocol, "--port", "simulator"]
    assert seedlab(*run, "--auto-feed", "--json")["counts"] == {"cut": 2, "refused": 1}


def test_a_missing_port_is_a_device_fault(seedlab, yam_files, tmp_path):
    run = seedlab("line", "run", *yam_files, "--target", 100, "--lot", "Y", "--port", tmp_path / "tty", status=3)
    assert "cannot be opened" in run.err
