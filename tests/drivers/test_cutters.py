import re
import shutil
import subprocess
import threading
import time
from contextlib import closing

import pytest

from drivers.cutter.base import Machine
from drivers.cutter.grbl import FRAMING, Grbl
from drivers.cutter.plc import Plc
from drivers.errors import DriverError, GuardOpenError, PortError, ReplyError, StoppedError
from drivers.link import open_port
from drivers.simulators.grbl import SimulatedGrbl
from drivers.simulators.modbus import SimulatedPlc
from drivers.simulators.wire import on_pty

KINDS = {"grbl": (Grbl, SimulatedGrbl), "grblHAL": (Grbl, lambda: SimulatedGrbl(hal=True)), "plc": (Plc, SimulatedPlc)}


@pytest.fixture(params=KINDS)
def rig(request, wire):
    driver, simulator = KINDS[request.param]
    cutter = driver(wire(device := simulator()), Machine())
    cutter.connect()
    return cutter, device.carriage


def test_move_verify_and_stroke_cut_once_at_the_target(rig):
    cutter, carriage = rig
    cutter.home()
    cutter.move(123.45)
    cutter.verify()
    cutter.stroke()
    assert (carriage.strokes, carriage.offences, carriage.blade_on, cutter.simulated) == ([123.45], [], False, True)
    with pytest.raises(ReplyError, match="not verified"):
        cutter.stroke()
    assert len(carriage.strokes) == 1


def test_nothing_moves_before_homing_or_after_a_fault(rig):
    cutter, carriage = rig
    with pytest.raises(ReplyError, match="not been homed"):
        cutter.move(10)
    with pytest.raises(ReplyError, match="was stopped"):
        cutter.home()
    assert carriage.position == 0


def test_a_carriage_off_its_target_is_not_verified(rig):
    cutter, carriage = rig
    cutter.home()
    cutter.move(50)
    carriage.position = 49
    with pytest.raises(ReplyError, match="at 49 mm"):
        cutter.verify()


def test_an_open_guard_between_yams_holds_the_line_and_is_no_fault(rig):
    cutter, carriage = rig
    carriage.guard_open = True
    with pytest.raises(GuardOpenError):
        cutter.home()
    carriage.guard_open = False
    cutter.home()
    assert cutter.fault is None


def test_stop_during_a_stroke_switches_the_blade_off(rig):
    cutter, carriage = rig
    cutter.home()
    cutter.move(5)
    cutter.verify()
    cutter.stop.is_set = lambda: carriage.blade_on
    with pytest.raises(StoppedError):
        cutter.stroke()
    assert (carriage.strokes, carriage.blade_on) == ([5], False)


def test_a_controller_without_homing_says_so(wire):
    cutter = Grbl(wire(SimulatedGrbl(homing=False)), Machine())
    cutter.connect()
    with pytest.raises(DriverError, match=r"\$22=1"):
        cutter.home()


def test_a_port_is_held_exclusively():
    with on_pty(SimulatedGrbl()) as name, closing(open_port(name, FRAMING)), pytest.raises(PortError, match=name):
        open_port(name, FRAMING)


@pytest.fixture
def mbpoll(need, tmp_path):
    """An independent master on one end of a socat pair, with the simulated PLC on the other."""
    need(shutil.which("socat") and shutil.which("mbpoll"), "socat and mbpoll are not installed")
    ends, plc, finished = [tmp_path / "master", tmp_path / "plc"], SimulatedPlc(), threading.Event()

    def serve(port):
        while not finished.is_set():
            data = port.read(port.in_waiting or 1)
            port.write(plc.advance(time.monotonic()))
            if data:
                plc.receive(data)

    def run(address, *values, count=1):
        amount = [] if values else ["-c", count]
        command = ["mbpoll", "-m", "rtu", "-P", "none", "-0", "-1", "-r", address, *amount, ends[0], *values]
        output = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout
        return list(map(int, re.findall(r"^\[\d+]:\s+(\d+)", output, re.MULTILINE)))

    with subprocess.Popen(["socat", *(f"pty,raw,echo=0,link={end}" for end in ends)]) as socat:
        while not all(end.exists() for end in ends):
            time.sleep(0.02)
        with closing(open_port(str(ends[1]), FRAMING)) as port:
            (thread := threading.Thread(target=serve, args=[port])).start()
            yield run, plc.carriage
            finished.set()
            thread.join()
        socat.terminate()


def test_mbpoll_drives_the_documented_register_map(mbpoll):
    run, carriage = mbpoll

    def job(number, action, micrometres):
        run(0, 0, number, action, *divmod(micrometres, 65536), 100, 6000)
        while (status := run(100, count=10))[5] == 1:
            pass
        return status

    assert job(1, 1, 0) == [1, 0, 1, 0, 1, 0, 0, 0x8001, 0, 0]
    assert job(2, 2, 70_000)[-2:] == [1, 4464]
    assert job(3, 3, 70_000) == job(3, 3, 70_000) == [1, 0, 3, 0, 3, 0, 0, 0x8001, 1, 4464]
    assert job(4, 3, 10_000)[5:7] == [2, 3]
    assert carriage.strokes == [70]
    run(10, 1)
    assert run(105, count=2) == [2, 1]
