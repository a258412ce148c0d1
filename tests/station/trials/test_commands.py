import io
import json

import numpy as np
import openpyxl
import pytest
from pypdf import PdfReader

from station.trials import demo
from station.trials.workflow import recording


def test_vigor_gives_the_interface_and_leaves_the_data_folder_alone(seedlab, shared, data_folder, tmp_path):
    table = shared / "trials/rating_potato_blight/data.csv"
    found = seedlab("vigor", table, "--better", "lower", "--checks", "r.russet", "--out", tmp_path / "r.pdf", "--json")
    assert (set(found["variances"]), len(found["thresholds"]), len(found["selected"])) == ({"block", "genotype"}, 8, 4)
    assert found["genotypes"][found["selected"][0]]["effect"] < -3 and found["genotypes"]["R.RUSSET"]["check"]
    assert "Lower is better" in PdfReader(tmp_path / "r.pdf").pages[0].extract_text()
    assert seedlab("vigor", shared / "trials/rating_wine/data.csv", "--method", "bayes", "--json")["min_ess"] >= 400
    assert "W 0." in seedlab("vigor", table, "--method", "boxcox").out
    assert not data_folder.exists()


@pytest.mark.parametrize("method", ["ammi", "bayes"])
def test_stability_predicts_every_pair_and_keeps_names_as_text(seedlab, tmp_path, method):
    name = r"=$\frac{$ <b>山"
    rows = [[name if cell == "Line 1" else cell for cell in row] for row in demo.yield_rows(np.random.default_rng(0))]
    table = demo.write_rows(tmp_path / "t.csv", (row for row in rows if (row[0], row[2]) != ("Line 2", "Site 1")))
    for kind in ("pdf", "xlsx"):
        found = seedlab("stability", table, "--method", method, "--axes", 2, "--out", tmp_path / f"r.{kind}", "--json")
    assert (found["axes"], len(found["cells"]), len(found["genotypes"][name]["scores"])) == (2, 14 * 6, 2)
    assert {
        cell.data_type
        for row in openpyxl.load_workbook(tmp_path / "r.xlsx")["Cells"]
        for cell in row
        if cell.value == name
    } == {"s"}


@pytest.mark.usefixtures("either_database")
def test_a_stored_trial_is_keyed_in_corrected_and_reported(seedlab, lab, table, tmp_path, monkeypatch):
    seedlab("trial", "add", "T", "--scale", "low,mid,high", "--better", "lower")
    seedlab("trial", "import", "T", table("plot,block,genotype", *(f"{n},{n // 3},G{n % 3}" for n in range(6))))
    monkeypatch.setattr("sys.stdin", io.StringIO("high\nundo\nlow\nmid\nhigh\n1\n\nmid\n"))
    assert "G0" not in seedlab("trial", "enter", "T", "--grader", "Ana").err
    assert [each.value for each in recording.load(lab, "T").observations] == [1, 2, 3, 1, 2]
    later = table("plot,ANA", "4,low", "5,high")
    assert "2 → 3" in seedlab("trial", "import", "T", later, status=2).err
    assert len(recording.load(lab, "T").observations) == 5
    seedlab("trial", "import", "T", later, "--reason", "misread")
    assert "lacks or moves" in seedlab("trial", "edit", "T", "--scale", "high,mid,low", status=2).err
    seedlab("vigor", "--trial", "t", "--method", "lmm", "--out", tmp_path / "r.json")
    assert json.loads((tmp_path / "r.json").read_text())["selected"] == ["G0"]
    assert "misread" in seedlab("trial", "history", "T").out
