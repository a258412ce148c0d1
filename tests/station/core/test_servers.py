"""What a server must be, and how it is reached."""

import shutil
import sqlite3
import subprocess
import uuid
from contextlib import closing

import psycopg
import pytest

from station.app.benches import open_lab
from station.core import registering
from station.core.errors import RecordsError
from station.core.records import backends
from station.core.records.database import Database
from station.core.records.lots import LotDetails
from station.lightbox.records.captures import LightboxRecords
from station.lightbox.workflow import rig
from station.lots.workflow import status
from station.xray.workflow import importing
from tests.station.conftest import running_postgres


def certificate(folder, name):
    """Signed by itself, for the loopback address."""
    paths = folder / f"{name}.crt", folder / f"{name}.key"
    options = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-addext", "subjectAltName=IP:127.0.0.1"]
    command = ["openssl", *options, "-subj", f"/CN={name}", "-out", paths[0], "-keyout", paths[1]]
    subprocess.run(command, check=True, capture_output=True)
    return paths


def test_tls_is_used_and_only_with_the_labs_own_server(need, postgres, tmp_path):
    need(shutil.which("openssl"), "openssl is not installed")
    own, key = certificate(tmp_path, "own")
    other, _ = certificate(tmp_path, "other")
    verified = "/postgres?sslmode=verify-full&sslrootcert="
    with running_postgres(need, {"server.crt": own.read_bytes(), "server.key": key.read_bytes()}, "-c ssl=on") as url:
        with closing(Database(f"{url}{verified}{own}")) as database, database.connected(write=False) as connection:
            assert connection.exec_driver_sql("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()").scalar()
        with pytest.raises(RecordsError, match="certificate verify failed"):
            Database(f"{url}{verified}{other}")
    with pytest.raises(RecordsError, match="does not support SSL"):
        Database(f"{postgres}{verified}{own}")


def administer(url, *statements):
    with psycopg.connect(url, autocommit=True) as connection:
        for statement in statements:
            connection.execute(statement)


def test_a_database_that_cannot_hold_all_text_is_refused(postgres):
    name = f"lab_{uuid.uuid4().hex}"
    administer(f"{postgres}/postgres", f"CREATE DATABASE {name} ENCODING 'WIN1252' TEMPLATE template0")
    with pytest.raises(RecordsError, match=r"WIN1252.*UTF8"):
        Database(f"{postgres}/{name}")


def test_a_user_without_the_right_to_the_schema_is_told_so(server_url):
    name = f"guest_{uuid.uuid4().hex}"
    administer(
        server_url, f"CREATE USER {name} PASSWORD 'made-up-s3cret'", "REVOKE CREATE ON SCHEMA public FROM PUBLIC"
    )
    with pytest.raises(RecordsError, match="no right to make tables") as raised:
        Database(server_url.replace("//lab:", f"//{name}:"))
    assert "network" not in str(raised.value)


@pytest.fixture
def two_pcs(tmp_path, join, server_url):
    labs = []
    for name in ("first", "second"):
        with (join(tmp_path / name, server_url) / "station.toml").open("a") as file:
            file.write(f"bench = '{name}'")
        labs.append(open_lab(tmp_path / name))
    yield labs
    for lab in labs:
        lab.close()


def test_cameras_of_one_name_on_two_pcs_have_their_own_calibrations(two_pcs):
    first, second = two_pcs
    with first.database.writing(first.stamp()) as records:
        LightboxRecords(records).add_calibration("Webcam", "from before PCs were named", None)
        LightboxRecords(records).add_calibration("Webcam", "the first PC's", first.bench)
    found = [rig.calibrations(lab)["Webcam"].sha256 for lab in (first, second)]
    assert found == ["the first PC's", "from before PCs were named"]


def test_others_work_on_while_an_import_copies_its_files(two_pcs, exports, monkeypatch):
    first, second = two_pcs
    registering.register(first, "L1", LotDetails("x"))
    put = first.images.put
    monkeypatch.setattr(backends, "_WAIT_SECONDS", 1)
    monkeypatch.setattr(
        first.images, "put", lambda data: (registering.register(second, "L2", LotDetails("x")), put(data))[1]
    )
    importing.import_files(first, "L1", exports[:1])
    assert status.status(first, "L2").lot.code == "L2"


def test_sqlite_checkpoints_only_under_the_write_lock_and_its_log_stays_short(lab, monkeypatch):
    locked = []
    connect = sqlite3.connect

    def note_lock(statement):
        if "wal_checkpoint" in statement:
            with (
                closing(connect(lab.database.backend.path, timeout=0)) as other,
                pytest.raises(sqlite3.Error) as raised,
            ):
                other.execute("BEGIN IMMEDIATE")
            locked.append("locked" in str(raised.value))

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(note_lock)
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    for _ in range(30):
        with lab.changing("L1") as (records, lot):
            records.lots.log(lot.id, "Filler", "x" * 500_000)
    with lab.database.connected(write=False) as connection:
        assert connection.exec_driver_sql("PRAGMA wal_autocheckpoint").scalar() == 0
    assert len(locked) >= 3 and all(locked)
    assert (lab.folder / "seedlab.sqlite-wal").stat().st_size < 5_000_000
