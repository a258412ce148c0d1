"""The PLC's driver against damaged exchanges, and its simulator against another Modbus master."""

import re
import shutil
import subprocess
import threading
import time
from contextlib import closing

import pytest

from drivers.cutter.plc import FRAMING, Fault, Plc, PlcState
from drivers.cutter.terms import CutterSetup
from drivers.errors import GarbledError, GuardOpenError, ReplyError, SilenceError
from drivers.link import open_port
from drivers.modbus import framed
from drivers.simulators.plc import Job, SimulatedPlc
from drivers.simulators.wire import SharedWire

READ, WRITE_ONE, WRITE_JOB = 3, 6, 16


class Noisy:
    """Spoils the next few exchanges of one function."""

    def __init__(self):
        self.plc = SimulatedPlc()
        self.heard = []
        self.spoil(None, "", 0)

    def spoil(self, function, how, times):
        self.function, self.how, self.times = function, how, times
        self.heard.clear()

    def receive(self, data):
        self.heard.append(data[1])
        if not (self.how == "request lost" and self._strikes()):
            self.plc.receive(data)

    def advance(self, now):
        reply = self.plc.advance(now)
        if reply and self.how != "request lost" and self._strikes():
            return reply[:-1] + bytes([reply[-1] ^ 1]) if self.how == "bad CRC" else b""
        return reply

    def _strikes(self):
        strikes = self.times > 0 and self.heard[-1:] == [self.function]
        self.times -= strikes
        return strikes


@pytest.fixture
def line(wire):
    noisy = Noisy()
    cutter = Plc(wire(noisy), CutterSetup())
    cutter.connect()
    cutter.home(cutter.read_settings())
    return cutter, noisy


@pytest.mark.parametrize("how", ["bad CRC", "reply lost", "request lost"])
def test_a_status_read_is_tried_again_in_the_middle_of_a_stroke(line, how):
    cutter, noisy = line
    cutter.move(50)
    noisy.plc.carriage.after(0.2, lambda: noisy.spoil(READ, how, 1))
    assert cutter.stroke(lambda: True)
    assert (noisy.times, noisy.plc.carriage.strokes_mm, cutter.fault) == (0, [51], None)


def test_a_read_is_not_tried_for_ever(line):
    cutter, noisy = line
    noisy.spoil(READ, "bad CRC", 99)
    with pytest.raises(GarbledError):
        cutter.watch()
    assert noisy.heard == [READ, READ, READ, WRITE_ONE]


@pytest.mark.parametrize("how", ["bad CRC", "reply lost", "request lost"])
def test_a_stroke_is_never_written_twice(line, how):
    cutter, noisy = line
    cutter.move(50)
    noisy.spoil(WRITE_JOB, how, 1)
    with pytest.raises((GarbledError, SilenceError)):
        cutter.stroke(lambda: True)
    assert noisy.heard.count(WRITE_JOB) == 1
    assert noisy.plc.carriage.strokes_mm == [51] * (how != "request lost")


def test_a_stop_that_is_lost_is_written_again(line):
    cutter, noisy = line
    noisy.spoil(WRITE_ONE, "request lost", 1)
    cutter.close()
    assert noisy.plc.resets == 1


def test_an_adapter_that_echoes_carries_reads_jobs_and_the_stop(wire):
    plc = SimulatedPlc()
    cutter = Plc(wire(SharedWire(plc, echoes=True)), CutterSetup())
    cutter.connect()
    settings = cutter.read_settings()
    assert cutter.review(settings) == []
    cutter.home(settings)
    cutter.move(50)
    cutter.stroke(lambda: True)
    cutter.close()
    assert (plc.carriage.strokes_mm, plc.resets, cutter.link.has_input()) == ([51], 2, False)


def test_the_plc_has_a_second_to_clear_its_stop_register(line):
    cutter, noisy = line
    noisy.plc.program.clears_stop = False
    noisy.plc.carriage.after(0.8, lambda: setattr(noisy.plc, "_stop_register", 0))
    assert cutter.review(cutter.read_settings()) == []


def test_a_device_that_is_no_cutter_is_never_written_to(wire, script):
    device = script(framed(bytes([1, READ, 20]) + bytes(20)))
    cutter = Plc(wire(device), CutterSetup())
    with pytest.raises(ReplyError, match="register map"):
        cutter.connect()
    cutter.close()
    assert [request[1] for request in device.heard] == [READ]


def test_a_job_left_running_is_stopped_on_connecting(line, wire):
    cutter, noisy = line
    noisy.plc.store(0, (0, 99, 2, 7, 0, 100, 3000))
    Plc(cutter.link, CutterSetup()).connect()
    assert noisy.plc.resets == 1


@pytest.mark.parametrize(
    ("upset", "cause"),
    [
        (lambda plc: setattr(plc, "_homed", False), "restarted"),
        (lambda plc: setattr(plc, "_job", Job(77)), "lost the job"),
        (lambda plc: vars(plc).update(_state=PlcState.FAULT, _fault=9), "fault 9"),
    ],
)
def test_a_plc_that_changes_behind_the_stations_back_is_a_fault(line, upset, cause):
    cutter, noisy = line
    upset(noisy.plc)
    with pytest.raises(ReplyError, match=cause):
        cutter.watch()


def test_a_job_that_is_confirmed_and_never_taken_up_is_a_fault(line):
    cutter, noisy = line
    noisy.plc._begin = lambda job: None
    with pytest.raises(ReplyError, match="lost the job"):
        cutter.move(50)


@pytest.mark.parametrize("echoed_early", [False, True])
def test_a_stroke_has_ended_only_when_the_plc_is_idle_and_says_finished(line, echoed_early):
    cutter, noisy = line
    cutter.move(50)
    plc = noisy.plc
    early = {"_finished": 3} if echoed_early else {"_state": PlcState.IDLE}
    plc.carriage.after(0.2, lambda: vars(plc).update(early) or plc.carriage.switch_blade(False))
    plc.carriage.after(0.5, lambda: vars(plc).update(_finished=3, _state=PlcState.IDLE))
    began = cutter.link.clock()
    assert cutter.stroke(lambda: True)
    assert cutter.link.clock() - began >= 0.5


def test_the_plcs_own_word_that_the_guard_opened_is_recorded_as_the_guard(line):
    cutter, noisy = line
    noisy.plc.carriage.after(0.2, lambda: noisy.plc.trip(Fault.GUARD))
    with pytest.raises(GuardOpenError):
        cutter.move(500)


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

    flags = 0x8000 + 128 + 32 + 16 + 1
    assert job(1, 1, 0) == [1, 0, 1, 0, 1, 0, 0, flags, 0, 0]
    assert job(2, 2, 70_000)[-2:] == [1, 4464]
    assert job(3, 3, 70_000) == job(3, 3, 70_000) == [1, 0, 3, 0, 3, 0, 0, flags, 1, 4464]
    assert job(4, 3, 10_000)[5:7] == [2, 3]
    assert carriage.strokes_mm == [71]
    run(10, 1)
    assert (run(105, count=2), run(10)) == ([2, 1], [0])
    assert run(110, count=6) == [0, 0, *divmod(900_000, 65536), 0, 1]
