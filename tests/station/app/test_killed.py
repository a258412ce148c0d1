"""Kills a process at work. What it had confirmed must be there, and nothing may be there in part."""

import multiprocessing
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pytest

from station.app.safekeeping import verifying
from station.core import registering
from station.core.records.lots import LotDetails
from station.xray.workflow import grading, importing, sheets
from station.yam.workflow import shapes
from tests.station.app import busy

OPENING = """
import os, sys
from pathlib import Path
from station.core.settings import data_folder
from station.app.benches import open_lab
lab = open_lab(data_folder())
"""

# Stands still at its n-th database statement, commit or flush to disk, and says so.
PAUSING = """
import itertools, time
from sqlalchemy import Engine, event
steps, fsync = itertools.count(), os.fsync
def step(*_):
    if next(steps) == int(sys.argv[1]):
        print("paused", flush=True)
        time.sleep(60)
event.listen(Engine, "after_cursor_execute", step)
event.listen(Engine, "commit", step)
os.fsync = lambda file: (step(), fsync(file))
"""


def start(script, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", OPENING + script, *map(str, arguments)], stdout=subprocess.PIPE, text=True
    )


def run_until(script, step, *arguments):
    """Returns "paused" if the process was killed at that step, or else how many steps it took."""
    with start(PAUSING + script + "\nprint(next(steps), flush=True)", step, *arguments) as process:
        said = process.stdout.readline().strip()
        process.kill()
    return said


def test_killed_before_a_table_of_grades_is_committed(xrayed, exports, three_evaluators, table):
    script = "from station.xray.workflow import grading\ngrading.import_table(lab, sys.argv[2], Path(sys.argv[3]))"
    registering.register(xrayed, "whole", LotDetails("x"))
    importing.import_files(xrayed, "whole", exports[:2])
    steps = int(run_until(script, -1, "whole", three_evaluators))
    other_names = table(three_evaluators.read_text().replace("A,B,C", "D,E,F"))
    assert run_until(script, steps - 1, "L1", other_names) == "paused"
    assert [sum(grading.panel(xrayed, code).graded.values()) for code in ("whole", "L1")] == [60, 0]


@pytest.mark.parametrize("job", list(busy.JOBS))
def test_killed_at_40_random_moments(xrayed, rig, shape_model, job):
    sheets.confirm(xrayed, "L1")
    shapes.keep(xrayed, shape_model)
    context = multiprocessing.get_context("forkserver")
    rng = np.random.default_rng(1)
    confirmed = set()
    context.set_forkserver_preload([busy.__name__])
    for turn in range(40):
        listening, telling = context.Pipe(duplex=False)
        process = context.Process(target=busy.work, args=(job, xrayed.folder, turn, telling))
        process.start()
        telling.close()
        assert listening.recv() == "ready"
        if turn % 8 == 0:  # One whole piece of work, which also shows how long the next takes here.
            began = time.monotonic()
            confirmed.add(listening.recv())
            seconds = time.monotonic() - began
        time.sleep(rng.uniform(0, 1.3 * seconds))
        process.kill()
        process.join()
        assert process.exitcode == -9
        with listening, suppress(EOFError):
            while True:
                confirmed.add(listening.recv())
        assert verifying.verify(xrayed).damage == []
        assert confirmed <= busy.JOBS[job][1](xrayed)
