import random
import select
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from urllib.parse import urlsplit

import pytest
from sqlalchemy import func
from sqlalchemy import select as query

from station.app.benches import open_lab
from station.core import registering
from station.core.errors import RecordsError
from station.core.records import backends
from station.core.records.lots import LotDetails
from station.lots.workflow import status
from station.xray.records import schema
from station.xray.records.grades import GradeRecords
from station.xray.workflow import grading, importing, sheets
from station.xray.workflow import results as xray_results


def grade_all(lab, name):
    session = grading.Session(lab, "L1", name)
    while session.current:
        session.grade(session.current[1].id, "full")


@pytest.mark.usefixtures("either_database")
def test_three_evaluators_grade_one_lot_at_once(xrayed, tmp_path, join):
    sheets.confirm(xrayed, "L1")
    url = xrayed.settings.records.url

    def evaluate(name):
        with closing(open_lab(join(tmp_path / name, url) if url else xrayed.folder)) as own:
            assert sheets.picture(own, sheets.one(own, "L1", 1).sheet).grey.size
            grade_all(own, name)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(evaluate, "ABC"))
    assert grading.panel(xrayed, "L1").graded == dict.fromkeys("ABC", 20)


def test_processes_that_start_together_share_a_new_folder(data_folder):
    command = [sys.executable, "-m", "station", "lot", "add", "--species", "Zea mays"]
    assert [each.wait() for each in [subprocess.Popen([*command, f"L{n}"]) for n in range(3)]] == [0] * 3
    with closing(open_lab(data_folder)) as lab:
        assert len(status.listing(lab)) == 3


class Cable:
    """Leads to the tests' server, and breaks at random: most often just before or after a commit."""

    def __init__(self, url):
        self.rng = random.Random(2)
        self.chance = 0
        self.refusals = 0
        self._port = urlsplit(url).port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f":{self._port}/", f":{self.listener.getsockname()[1]}/") + "?sslmode=disable"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while near := self.listener.accept()[0]:
                threading.Thread(target=self._carry, args=[near], daemon=True).start()

    def _carry(self, near):
        with near, socket.create_connection(("127.0.0.1", self._port)) as far, suppress(OSError):
            if self.refusals > 0:
                self.refusals -= 1
                return
            while True:
                readable, _, _ = select.select([near, far], [], [])
                side = readable[0]
                data = side.recv(65536)
                if not data:
                    return
                if self.rng.random() < self.chance * (1 if b"COMMIT\0" in data else 0.02):
                    self.refusals = self.rng.choice([0, 5])
                    return
                (far if side is near else near).sendall(data)


def test_a_lost_connection_neither_loses_nor_invents_nor_doubles_a_grade(
    server_url, join, tmp_path, exports, monkeypatch
):
    monkeypatch.setattr(backends, "_ASKING_SECONDS", 0.25)
    cable = Cable(server_url)
    errors = []
    given = {}
    with (
        closing(cable.listener),
        closing(open_lab(join(tmp_path / "a", server_url))) as direct,
        closing(open_lab(join(tmp_path / "b", cable.url))) as lab,
    ):
        registering.register(direct, "L1", LotDetails("Zea mays"))
        importing.import_files(direct, "L1", exports)
        sheets.confirm(direct, "L1")
        session = grading.Session(lab, "L1", "Ana")
        cable.chance = 0.35
        while session.current:
            seed = session.current[1]
            grade = list(session.scheme)[seed.number % 4]
            try:
                session.grade(seed.id, grade)
                given[seed.number] = grade
            except RecordsError as error:
                errors.append(str(error))
                assert session.current[1] is seed
            with direct.viewing("L1") as (records, lot):
                assert (
                    given.items() <= {own.number: own.grade for own in GradeRecords(records).in_force(lot.id)}.items()
                )
        assert len(xray_results.of_lot(direct, "L1").grades) == 30
        with direct.database.connected(write=False) as connection:
            assert connection.scalar(query(func.count()).select_from(schema.grades)) == 30
    assert any("not known whether" in error for error in errors) and any(
        "Nothing was changed" in error for error in errors
    )
    assert "s3cret" not in "".join(errors)
