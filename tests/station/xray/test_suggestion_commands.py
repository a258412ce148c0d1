import io


def test_learn_and_suggest_keep_the_row_order(seedlab, shared, table, tmp_path, data_folder):
    (tmp_path / "echinacea").symlink_to(shared / "xray/radiographs/echinacea")
    rows = [line for line in (shared / "xray/radiographs/seeds.csv").read_text().splitlines() if "packet_0" in line]
    seedlab("xray", "learn", "--no-finder", table("File,X,Y,Label", *rows), "--out", tmp_path / "m")
    asked = rows[::-7]
    found = seedlab("xray", "suggest", tmp_path / "m", table("file,x,y,note", *asked), "--json")["seeds"]
    assert sum(row.endswith(seed["label"]) for row, seed in zip(asked, found, strict=True)) >= len(asked) - 2
    outside = table("file,x,y", "echinacea/packet_01.jpg,5,99999")
    assert "row 2: the point lies outside" in seedlab("xray", "suggest", tmp_path / "m", outside, status=2).err
    assert not data_folder.exists()


def test_assisted_grading_and_the_forecast(seedlab, demo_folder, tmp_path, monkeypatch):
    class Answers(io.StringIO):
        def readline(self):
            return "y" if "Are all" in questions[-1] else "full"

    monkeypatch.setattr("station.xray.commands.suggestions.warn", (questions := []).append)
    monkeypatch.setattr("sys.stdin", Answers())
    assert "50 of 50" in seedlab("grades", "assist", "DEMO-3", "--picture", tmp_path / "g.png").out
    assert len(questions) < 25 and "closed" in seedlab("germination", "forecast", "DEMO-3", status=2).err
    seedlab("grades", "close", "DEMO-3")
    found = seedlab("germination", "forecast", "DEMO-3", "--json")
    assert (
        found["forecast"]["germination"]["low"] < 0.6 < found["forecast"]["germination"]["high"]
        and len(found["past"]) == 2
    )
