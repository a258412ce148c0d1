import numpy as np
import pytest

from drivers.errors import DriverError
from drivers.simulators.xray import export_dicom
from drivers.xray.watch import ExportWatcher

DATA = export_dicom(np.arange(1200, dtype=np.uint16).reshape(30, 40))


@pytest.fixture
def watch(tmp_path):
    """Starts a watcher on a clock that the test moves, and gives a function that polls it later."""

    def start(**options):
        now = [0.0]
        watcher = ExportWatcher(tmp_path, 2, clock=lambda: now[0], **options)

        def after(seconds):
            now[0] += seconds
            return list(watcher.poll())

        return after

    return start


def test_a_file_whose_writer_pauses_is_taken_once_when_whole(tmp_path, watch):
    after = watch()
    path = tmp_path / "sheet.dcm"
    path.write_bytes(DATA[:1500])
    assert after(1) == after(5) == []
    path.write_bytes(DATA)
    assert after(1) == after(1) == []
    assert after(1) == [path]
    assert after(60) == []


def test_a_file_that_never_becomes_whole_is_reported_once_and_taken_if_mended(tmp_path, watch):
    after = watch()
    path = tmp_path / "sheet.dcm"
    path.write_bytes(DATA[:1500])
    after(0)
    (error,) = after(30)
    assert "sheet.dcm" in str(error)
    assert after(30) == []
    path.write_bytes(DATA)
    assert after(0) + after(3) == [path]


def test_earlier_exports_are_taken_only_on_request(tmp_path, watch):
    (tmp_path / "old.dcm").write_bytes(DATA)
    (tmp_path / "Thumbs.db").write_bytes(b"x")
    assert watch()(60) == []
    assert watch(take_existing=True)(60) == [tmp_path / "old.dcm"]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(DriverError, match="gone"):
        ExportWatcher(tmp_path / "gone", 2)
