import itertools
import shutil

import cv2
import numpy as np
import pytest
import tifffile

from drivers.errors import UnreadableExportError
from drivers.xray.exports import read
from drivers.xray.watch import ExportWatcher
from station.core import registering
from station.core.errors import DuplicateError, InputError
from station.core.records.lots import LotDetails
from station.lots.workflow import status
from station.xray.workflow import importing, sheets

pytestmark = pytest.mark.usefixtures("either_database")


def numbers(lab, code="L1"):
    return [[seed.number for seed in content.seeds] for content in sheets.of_lot(lab, code)]


def test_numbers_run_on_and_the_original_is_kept(xrayed, exports):
    importing.import_files(xrayed, "l1", exports[2:])
    assert numbers(xrayed) == [list(range(first, first + 10)) for first in (1, 11, 21)]
    content = sheets.one(xrayed, "L1", 3)
    assert xrayed.images.get(content.sheet.sha256, "") == exports[2].read_bytes()
    assert [(seed.row, seed.column) for seed in content.seeds] == list(itertools.product((1, 2), range(1, 6)))
    assert content.size(content.seeds[0])[0] == pytest.approx(120 * 0.05, rel=0.12)
    assert content.seeds[-1].fill < 0.1 < 0.5 < content.seeds[0].fill
    assert status.status(xrayed, "L1").lot.simulated


def test_one_bad_file_keeps_the_others_out(lab, exports, tmp_path):
    (tmp_path / "half.dcm").write_bytes(exports[1].read_bytes()[:-5000])
    with pytest.raises(UnreadableExportError, match=r"half\.dcm"):
        importing.import_files(lab, "L1", [exports[0], tmp_path / "half.dcm"])
    with pytest.raises(DuplicateError):
        importing.import_files(lab, "L1", [exports[0], exports[1], exports[0]])
    assert numbers(lab) == []
    assert not (lab.folder / "images").exists()


def test_the_same_radiograph_is_noticed_under_another_name_format_or_lot(xrayed, exports, tmp_path):
    pixels = read(exports[0]).stored[0]
    tifffile.imwrite(tmp_path / "renamed.tif", pixels)
    for name in ("sheet-1.jpg", "other.jpg"):
        cv2.imwrite(str(tmp_path / name), (pixels // 64).astype(np.uint8))
    for name in ("renamed.tif", "sheet-1.jpg"):
        with pytest.raises(DuplicateError, match=rf"{name} is the same radiograph as sheet-1\.dcm"):
            importing.import_files(xrayed, "L1", [tmp_path / name])
    assert "as those of sheet 1" in importing.import_files(xrayed, "L1", [tmp_path / "other.jpg"]).notices[0]
    registering.register(xrayed, "L2", LotDetails("x"))
    assert "sheet 1 of the lot 'L1'" in importing.import_files(xrayed, "L2", exports[:1]).notices[0]


def test_each_page_is_a_sheet_unless_it_repeats_one(lab, exports, tmp_path):
    first, second = (read(path).stored[0] for path in exports[:2])
    tifffile.imwrite(tmp_path / "pages.tif", np.stack([first, second, first]), photometric="minisblack")
    imported = importing.import_files(lab, "L1", [tmp_path / "pages.tif"])
    assert [sheet.seeds for sheet in imported.sheets] == [10, 10]
    assert imported.notices == ["Frame 3 of pages.tif repeats sheet 1, and was left out."]
    assert (sheets.picture(lab, sheets.one(lab, "L1", 2).sheet).grey == second).all()


def test_a_watched_folder_passes_over_what_it_must_refuse(lab, exports, tmp_path):
    (folder := tmp_path / "watched").mkdir()
    watcher = ExportWatcher(folder, 1, clock=itertools.count(step=20).__next__)
    for name, source in (("a.dcm", exports[0]), ("b.dcm", exports[0]), ("c.dcm", exports[1])):
        shutil.copy(source, folder / name)
    (folder / "notes.txt").write_text("no image")
    assert importing.import_arrivals(lab, "L1", watcher).sheets == []
    imported = importing.import_arrivals(lab, "L1", watcher)
    assert [sheet.file for sheet in imported.sheets] == ["a.dcm", "c.dcm"]
    assert len(imported.notices) == 2


def test_an_unknown_scale_stays_unknown_until_it_is_set(lab, exports, tmp_path):
    cv2.imwrite(str(tmp_path / "plain.png"), read(exports[0]).stored[0])
    importing.import_files(lab, "L1", [tmp_path / "plain.png"])
    with pytest.raises(InputError, match="pixel pitch"):
        sheets.scale_from_shelf(lab, "L1", [1], 2)
    assert sheets.one(lab, "L1", 1).sheet.row_mm is None
    sheets.scale_from_shelf(lab, "L1", [1], 2, 0.05)
    assert sheets.one(lab, "L1", 1).sheet.row_mm == 0.025
    sheets.scale_from_length(lab, "L1", [1], 200, 10)
    assert sheets.one(lab, "L1", 1).sheet.column_mm == 0.05


def test_a_withdrawn_sheet_frees_its_numbers_only_if_they_were_provisional(xrayed, exports):
    sheets.withdraw(xrayed, "L1", 1, "wrong lot")
    assert numbers(xrayed) == [list(range(1, 11))]
    sheets.confirm(xrayed, "L1")
    sheets.withdraw(xrayed, "L1", 2, "spilt")
    importing.import_files(xrayed, "L1", exports[:1])
    assert numbers(xrayed) == [list(range(11, 21))]


def test_an_import_too_large_to_write_quickly_is_refused(lab, exports, monkeypatch):
    monkeypatch.setattr(importing, "MAX_SEEDS", 25)
    with pytest.raises(InputError, match="more than 25 seeds"):
        importing.import_files(lab, "L1", exports)
    assert importing.import_files(lab, "L1", exports[:2]).sheets[0].sheet == 1
