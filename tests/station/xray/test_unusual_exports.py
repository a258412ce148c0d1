"""The reference cases: one sheet and one photograph, saved in the ways that the standards allow."""

import numpy as np
import pytest

from drivers.xray import exports as reading
from drivers.xray.radiograph import Decoding
from drivers.xray.watch import ExportWatcher
from station.core.errors import DuplicateError
from station.lightbox.workflow import trays
from station.xray.workflow import importing, sheets

MM_PER_PIXEL = {
    "source_distances.dcm": 0.025,
    "enhanced_spacing.dcm": 0.025,
    "imagej_yunit.tif": 0.05,
    "screen_120dpi.tif": None,
}
RADIOGRAPHS = [
    *MM_PER_PIXEL,
    *["clean.dcm", "decimal_comma.dcm", "empty_rescale.dcm", "high_bit_15.dcm", "jpeg_12bit.dcm", "padding_value.dcm"],
    *["exif_turned.jpg", "mask_page.tif", "orientation_bottom_left.tif", "thumbnail_page.tif"],
]


@pytest.fixture
def cases(shared):
    return shared.parent / "cases/exports"


@pytest.mark.parametrize("name", RADIOGRAPHS)
def test_a_radiograph_has_twelve_seeds_and_the_first_is_hollow(lab, cases, name):
    importing.import_files(lab, "L1", [cases / name])
    (content,) = sheets.of_lot(lab, "L1")
    assert len(content.seeds) == 12
    assert min(content.seeds, key=lambda seed: seed.fill).number == 1
    if name in MM_PER_PIXEL:
        assert content.sheet.row_mm == content.sheet.column_mm == pytest.approx(MM_PER_PIXEL[name])


@pytest.mark.parametrize("name", ["photo_clean.png", "photo_12bit_grey.tif", "photo_float.tif"])
def test_a_photograph_has_twelve_seeds(cases, name):
    assert len(trays.of_file(cases / name)["seeds"]) == 12


@pytest.mark.parametrize("name", ["exif_turned.jpg", "orientation_bottom_left.tif", "high_bit_15.dcm"])
def test_a_sheet_from_before_keeps_its_picture_and_is_not_imported_again(lab, cases, name, monkeypatch):
    decode = reading.decode
    with monkeypatch.context() as as_released:
        as_released.setattr(reading, "decode", lambda data, name: decode(data, name, Decoding.AS_STORED))
        as_released.setattr(importing, "Decoding", type("Decoding", (), {"AS_SHOWN": Decoding.AS_STORED}))
        importing.import_files(lab, "L1", [cases / name])
    shown = sheets.picture(lab, sheets.one(lab, "L1", 1).sheet).grey
    assert np.array_equal(shown, decode((cases / name).read_bytes(), name, Decoding.AS_STORED).grey())
    assert not np.array_equal(shown, reading.read(cases / name).grey())
    with pytest.raises(DuplicateError):
        importing.import_files(lab, "L1", [cases / name])


@pytest.mark.parametrize("pause", [5, 100])
def test_a_watched_file_that_is_given_its_size_first_is_counted_once(lab, exports, tmp_path, pause):
    folder, now, data = tmp_path / "watched", [0], exports[0].read_bytes()
    folder.mkdir()
    watcher = ExportWatcher(folder, 2, clock=lambda: now[0])
    for written, seconds in ((len(data) * 2 // 3, pause), (len(data), 100)):
        (folder / "a.dcm").write_bytes(data[:written].ljust(len(data), b"\0"))
        for _ in range(seconds):
            importing.import_arrivals(lab, "L1", watcher)
            now[0] += 1
    (content,) = sheets.of_lot(lab, "L1")
    assert [seed.number for seed in content.seeds] == list(range(1, 11))
    assert lab.images.get(content.sheet.sha256, "") == data
