"""From a grade's key to the next seed painted, over 400 seeds, against a bare SQLite commit on the same disk.

python -m tests.benchmarks.grading
"""

import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
from PyQt6.QtCore import QEventLoop
from PyQt6.QtTest import QTest

from drivers.simulators.xray import draw_sheet, export_dicom
from station.app.benches import open_lab
from station.app.gui.application import start_qt
from station.core import registering
from station.core.records.lots import LotDetails
from station.ui.workspace import Workspace
from station.xray.gui.session import SessionScreen
from station.xray.workflow import grading, importing, sheets

DETECTOR = (2368, 2340)


def prepare(lab):
    rng = np.random.default_rng(0)
    paths = [lab.folder / f"{number}.dcm" for number in range(8)]
    for path in paths:
        path.write_bytes(export_dicom(cv2.resize(draw_sheet(["full"] * 50, rng).pixels, DETECTOR)))
    registering.register(lab, "L", LotDetails("x"))
    importing.import_files(lab, "L", paths)
    sheets.confirm(lab, "L")


def key_to_paint(lab):
    workspace = Workspace(lab)
    session = grading.Session(lab, "L", "A")
    loop = QEventLoop()
    screen = SessionScreen(workspace, session)
    screen.resize(1180, 610)
    screen.show()
    screen.advanced.connect(loop.quit)
    while session.current:
        while screen.viewer.seed is None:
            loop.exec()
        QTest.qWait(50)
        start = time.perf_counter()
        screen.grades["full"].click()
        loop.exec()
        while session.current and screen.viewer.seed is None:
            loop.exec()
        screen.repaint()
        yield time.perf_counter() - start
    workspace.tasks.close()


def bare_commits(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE t (n)")
        for number in range(400):
            start = time.perf_counter()
            database.execute("INSERT INTO t VALUES (?)", (number,))
            yield time.perf_counter() - start


def main():
    app = start_qt()
    with tempfile.TemporaryDirectory() as folder, closing(open_lab(Path(folder))) as lab:
        prepare(lab)
        own = 1000 * np.array(list(key_to_paint(lab)))
        peer = 1000 * np.array(list(bare_commits(Path(folder) / "peer")))
    print(f"{len(own)} seeds on {app.platformName()}: median {np.median(own):.1f} ms, longest {own.max():.1f} ms")
    print(
        f"A bare commit: median {np.median(peer):.2f} ms; the whole step takes {np.median(own) / np.median(peer):.0f} "
        "times that"
    )


if __name__ == "__main__":
    main()
