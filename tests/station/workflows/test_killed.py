"""Kills a process at work. What it had confirmed must be there, and nothing may be there in part."""

import subprocess
import sys
import time

import numpy as np
import pytest

from station.records.lots import LotDetails
from station.workflows import grading, importing, lots, reporting, sheets

OPENING = """
import os, sys
from pathlib import Path
from station.settings import data_folder
from station.workflows.lab import Lab
lab = Lab(data_folder())
"""

GRADER = """
from station.workflows import grading
for turn in range(50):
    session = grading.Session(lab, "L1", f"{sys.argv[1]}{turn}")
    while session.current:
        seed = session.current[1]
        session.grade(seed.id, list(session.scheme)[seed.number % 4])
        print(session.evaluator, seed.number, flush=True)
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


def test_killed_while_grading(xrayed):
    sheets.confirm(xrayed, "L1")
    rng = np.random.default_rng(1)
    for name in "PQRS":
        with start(GRADER, name) as process:
            lines = [process.stdout.readline() for _ in range(rng.integers(1, 30))]
            time.sleep(rng.uniform(0, 0.01))
            process.kill()
            lines += process.stdout.readlines()
        confirmed = {(who, int(number)) for who, number in (line.split() for line in lines if line.endswith("\n"))}
        stored = [grade for grade in reporting.dossier(xrayed, "L1").grades if grade.evaluator.startswith(name)]
        assert confirmed <= {(grade.evaluator, grade.number) for grade in stored}
        assert len(stored) - len(confirmed) in (0, 1)
        assert all(grade.grade == ("full", "partially full", "damaged", "empty")[grade.number % 4] for grade in stored)
        resumed = grading.Session(xrayed, "L1", stored[-1].evaluator)
        assert resumed.done == stored[-1].number


@pytest.mark.parametrize("share", [0.35, 0.6, 0.9, 1.0])
def test_killed_while_importing_sheets(lab, exports, share):
    script = "from station.workflows.importing import *\nimport_files(lab, sys.argv[2], list(map(Path, sys.argv[3:])))"
    lots.register(lab, "whole", LotDetails("x"))
    steps = int(run_until(script, -1, "whole", *exports[:2]))
    assert run_until(script, round(share * (steps - 1)), "L1", *exports[1:]) == "paused"

    assert (sheets.of_lot(lab, "L1"), len(reporting.dossier(lab, "L1").history)) == ([], 1)
    importing.import_files(lab, "L1", exports[1:])
    for code in ("whole", "L1"):
        found = sheets.of_lot(lab, code)
        assert [seed.number for content in found for seed in content.seeds] == list(range(1, 21))
        assert all(sheets.picture(lab, content.sheet).grey.size for content in found)


def test_killed_before_a_table_of_grades_is_committed(xrayed, exports, three_evaluators, table):
    script = "from station.workflows import grading\ngrading.import_table(lab, sys.argv[2], Path(sys.argv[3]))"
    lots.register(xrayed, "whole", LotDetails("x"))
    importing.import_files(xrayed, "whole", exports[:2])
    steps = int(run_until(script, -1, "whole", three_evaluators))
    other_names = table(three_evaluators.read_text().replace("A,B,C", "D,E,F"))
    assert run_until(script, steps - 1, "L1", other_names) == "paused"
    assert [sum(grading.panel(xrayed, code).graded.values()) for code in ("whole", "L1")] == [60, 0]
