"""Every way of leaving the program resets the controller."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import pytest

from drivers.simulators.grbl.controller import SimulatedGrbl
from drivers.simulators.wire import on_pty
from station.yam.workflow import cutters, leaving

HOLD_THE_CUTTER = """
import pathlib, sys, threading
from station.core import settings
from station.yam.workflow import cutters

def hold():
    chosen = settings.load(pathlib.Path(sys.argv[2])).cutter.model_copy(update={"port": sys.argv[1]})
    with cutters.connected(chosen, threading.Event()) as cutter:
        connected.set()
        while True:
            cutter.watch()

connected = threading.Event()
threading.Thread(target=hold, daemon=True).start()
connected.wait()
raise SystemExit
"""


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGTSTP"])
def test_a_signal_is_caught_for_as_long_as_the_cutter_is_held(name):
    number = getattr(signal, name)
    before, caught = signal.getsignal(number), []
    with leaving.on_signals(caught.append):
        assert signal.getsignal(number) is not before
        os.kill(os.getpid(), number)
        time.sleep(0.01)
    assert (caught, signal.getsignal(number)) == ([number], before)


def test_the_program_ending_under_the_cutters_thread_resets_it(tmp_path):
    with on_pty(grbl := SimulatedGrbl()) as port:
        subprocess.run(
            [sys.executable, "-c", HOLD_THE_CUTTER, port, tmp_path], check=True, timeout=60, capture_output=True
        )
    assert grbl.resets == 2


@pytest.mark.parametrize("event", [2, 5, 6], ids=["console closed", "logoff", "shutdown"])
def test_windows_is_not_let_to_end_the_program_before_the_reset(lab, monkeypatch, event):
    """Against the calls that Windows documents: the program ends when its console handler returns."""
    handlers = []
    kernel32 = SimpleNamespace(
        SetConsoleCtrlHandler=lambda routine, add: handlers.append(routine) if add else handlers.remove(routine)
    )
    monkeypatch.setattr(leaving, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE, raising=False)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel32), raising=False)
    stop, resets_at_the_end = threading.Event(), []

    def windows():
        handlers[0](event)
        resets_at_the_end.append(grbl.resets)

    with on_pty(grbl := SimulatedGrbl()) as port:
        with cutters.connected(lab.settings.cutter.model_copy(update={"port": port}), stop):
            assert (handlers[0](0), stop.is_set()) == (0, False), "Ctrl+C is left to Python."
            (thread := threading.Thread(target=windows)).start()
            assert stop.wait(5)
            time.sleep(0.1)
        thread.join(2)
    assert (resets_at_the_end, handlers) == ([2], [])
