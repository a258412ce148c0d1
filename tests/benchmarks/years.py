"""Daily work in a lab of 5,000 lots and 6 million grades, against one of 50 lots. Needs 3 GB of disk.

python -m tests.benchmarks.years
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import numpy as np

from station.app import demo
from station.app.benches import open_lab
from station.core import registering
from station.core.lab import DATABASE
from station.core.records import schema
from station.core.records.lots import LotDetails
from station.germination.workflow import counting, sowing
from station.lots.workflow import reporting, status
from station.xray.workflow import grading, importing, sheets

START = """
from PyQt6.QtTest import QTest
from station.app.gui.application import *
app, window = start_qt(), MainWindow(open_lab(data_folder()))
window.show()
while not window.lots.table.rowCount():
    QTest.qWait(2)
window.close()
"""


def build(folder, count):
    """Copies of one finished lot of 400 seeds, three evaluators and an outcome for each seed, and one lot to grade."""
    rng = np.random.default_rng(0)
    with closing(open_lab(folder)) as lab:
        demo._radiograph(lab, "L", seeds := demo._seeds(rng), folder, rng, lambda _: None)
        demo._grade(lab, "L", seeds, folder / "grades.csv")
        sowing.sow(lab, "L", sown_on=lab.today() - timedelta(7))
        counting.record_outcome(lab, "L", range(1, 401), 7, "normal")
        counting.finish(lab, "L", 7)
    with closing(sqlite3.connect(folder / DATABASE)) as database, database:
        tables = schema.metadata.sorted_tables
        sizes = {table.name: database.execute(f"SELECT count(*) FROM {table.name}").fetchone()[0] for table in tables}

        def copied(column):
            target = next(
                (key.column.table.name for key in column.foreign_keys), column.primary_key and column.table.name
            )
            if target and target != "evaluators":
                return f'"{column.name}" + :n * {sizes[target]}'
            return (
                f"{column.name} || '-' || :n"
                if column.name in ("code", "code_key", "search_text")
                else f'"{column.name}"'
            )

        for table in (table for table in tables if table.name != "evaluators"):
            names, values = ", ".join(f'"{column.name}"' for column in table.c), ", ".join(map(copied, table.c))
            statement = (
                f"INSERT INTO {table.name} ({names}) SELECT {values} FROM {table.name} WHERE id <= {sizes[table.name]}"
            )
            database.executemany(statement, ({"n": n} for n in range(1, count)))
        print(f"{count} lots, {database.execute('SELECT count(*) FROM grades').fetchone()[0]:,} grades")
    with closing(open_lab(folder)) as lab:
        registering.register(lab, "new", LotDetails("Zea mays", customer="Needle"))
        importing.import_files(lab, "new", sorted(folder.glob("*.dcm")))
        sheets.confirm(lab, "new")


def jobs(lab):
    session, environment = grading.Session(lab, "new", "A"), os.environ | {"SEEDLAB_DATA": str(lab.folder)}
    return {
        "start the window": lambda: subprocess.run([sys.executable, "-c", START], env=environment, check=True),
        "search, many found": lambda: status.listing(lab, "brizantha"),
        "search, one found": lambda: status.listing(lab, "needle"),
        "save a grade": lambda: session.grade(session.current[1].id, "full"),
        "open a lot": lambda: (status.status(lab, "L-25"), reporting.dossier(lab, "L-25")),
    }


def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        build(Path(small), 50)
        build(Path(large), 5000)
        with closing(open_lab(Path(small))) as young, closing(open_lab(Path(large))) as old:
            for (name, first), second in zip(jobs(young).items(), jobs(old).values(), strict=True):
                few, many = np.median([(seconds(first), seconds(second)) for _ in range(15)], axis=0)
                print(f"{name}: {1000 * few:.1f} ms, {1000 * many:.1f} ms, {many / few:.2f} times")


if __name__ == "__main__":
    main()
