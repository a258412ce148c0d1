import cv2
import pytest


def test_real_sheets_from_import_to_report(seedlab, shared, table, tmp_path):
    images = [shared / "xray/radiographs" / name for name in ("sheets/sheet_6x6.png", "faxitron/ochna.jpg")]
    seedlab("lot", "add", "[b]7", "--species", "Brachiaria brizantha", "--received", "2026-01-05")
    shown = seedlab("lot", "show", "[b]7", "--json")
    assert (shown["lot"], shown["seeds"], shown["grades"], shown["viability"]) == ("[b]7", 0, 0, None)
    assert "20 seeds, numbered from 37" in seedlab("xray", "import", "[b]7", *images).out
    rows = [f"{seed},{who},{'empty' if seed % 7 == 0 else 'full'}" for seed in range(1, 57) for who in "ABC"]
    seedlab("grades", "import", "[b]7", table("seed,evaluator,grade", *rows))
    shown = seedlab("lot", "show", "[b]7", "--json")
    assert (shown["seeds"], shown["grades"], shown["simulated"]) == (56, 168, False)
    assert shown["viability"]["sound_share"]["mean"] == pytest.approx(49 / 58, abs=0.002)
    assert "Lot: [b]7" in seedlab("lot", "show", "[b]7").out

    seedlab("germination", "sow", "[b]7", "--sown", "2026-01-06")
    assert seedlab("lot", "list", "--due", "--json")["lots"][0]["next_count_on"] == "2026-01-13"
    seedlab("germination", "record", "[b]7", "1-27,37-51", "normal", "--day", 7)
    seedlab("germination", "finish", "[b]7", "--day", 7)
    seedlab("germination", "record", "[b]7", "28-36,52-56", "fresh", "--day", 21)
    seedlab("germination", "tetrazolium", "[b]7", "28,29", "viable")
    assert "Germination 75%: too few seeds" in seedlab("germination", "show", "[b]7").out
    for kind, start in {"pdf": b"%PDF", "xlsx": b"PK", "csv": b"\xef\xbb\xbf", "json": b"{"}.items():
        assert seedlab("report", "[b]7", "--out", tmp_path / f"r.{kind}", "--json")["report"] == "[b]7-R1"
        assert (tmp_path / f"r.{kind}").read_bytes().startswith(start)


def test_sheets_are_corrected_by_command(seedlab, exports, three_evaluators, tmp_path):
    seedlab("lot", "add", "L", "--species", "x")
    seedlab("xray", "watch", "L", exports[0].parent, "--existing", "--sheets", 3, "--by", "Ana")
    seedlab("xray", "withdraw", "L", 3, "--reason", "another lot")
    seed = seedlab("xray", "seeds", "L", 1, "--overlay", tmp_path / "sheet.png", "--json")["seeds"][0]
    seedlab("xray", "remove", "L", 1)
    seedlab("xray", "restore", "L", 1, seed["x"], seed["y"])
    seedlab("xray", "move", "L", 1, seed["x"] + 2, seed["y"])
    seedlab("xray", "scale", "L", "--shelf", 4)
    assert seedlab("xray", "seeds", "L", 1, "--json")["seeds"][0]["length_mm"] == pytest.approx(
        seed["length_mm"] / 2, rel=0.01
    )
    assert "1–2" in seedlab("xray", "confirm", "L").out
    seedlab("grades", "import", "L", three_evaluators)
    assert "now numbered 21–22" in seedlab("xray", "split", "L", 2, "--reason", "two").out
    assert "still blind" in seedlab("grades", "disputed", "L", status=2).err
    seedlab("grades", "close", "L")
    assert [row["seed"] for row in seedlab("grades", "disputed", "L", "--json")["disputed"]] == [9]
    assert seedlab("lot", "history", "L", "--json")["history"][1]["recorded_by"] == "Ana"


def test_plain_replicates_by_command(seedlab, table):
    seedlab("lot", "add", "L", "--species", "Zea mays")
    path = table(
        "replicate;day;normal;abnormal;fresh;dead",
        *(f"{n};21;{91 - n % 2};{4 + n % 2};{2 + n // 3};{3 - n // 3}" for n in range(1, 5)),
    )
    seedlab("germination", "import", "L", path, "--seeds", 100)
    result = seedlab("germination", "show", "L", "--json")["germination"]
    assert (list(result["result"]["percentages"].values()), result["verdict"]) == ([91, 5, 0, 2, 2], "no minimum")
    assert "Give a reason" in seedlab("germination", "count", "L", 1, "--day", 21, "--normal", 100, status=2).err


def test_commands_on_files_leave_the_data_folder_alone(seedlab, exports, three_evaluators, data_folder, tmp_path):
    found = seedlab("xray", "inspect", exports[0], "--overlay", tmp_path / "o.png", "--json")
    assert (found["frames"], found["mm_per_pixel"], [seed["number"] for seed in found["seeds"]]) == (
        1,
        [0.05, 0.05],
        list(range(1, 11)),
    )
    assert cv2.imread(str(tmp_path / "o.png")).shape[:2] == (found["height"], found["width"])
    assert "overwrite" in seedlab("xray", "inspect", exports[0], "--overlay", exports[0], status=2).err

    paper = seedlab("viability", "--counts", "303,30,13,54", "--json")
    assert paper["sound_share"]["mean"] == pytest.approx(0.8304, abs=3e-4)
    assert [(row["votes"], row["seeds"]) for row in paper["by_votes"]] == [(0, 303), (1, 30), (2, 13), (3, 54)]
    assert set(seedlab("viability", three_evaluators, "--json")["evaluators"]["C"]["specificity"]) == {
        "mean",
        "sd",
        "low",
        "high",
    }
    assert "not identified" in seedlab("viability", "--counts", "80,5,15").out
    assert not data_folder.exists()


def test_the_sampler_and_its_plots(seedlab, tmp_path):
    run = seedlab("viability", "--counts", "303,30,13,54", "--plot", tmp_path / "chains.png", "--json")
    assert run["converged"] and run["diagnostics"]["p2"]["heidelberger_welch"] is not None
    assert cv2.imread(str(tmp_path / "chains.png")).size


def test_a_table_with_its_own_codes(seedlab, shared):
    result = seedlab("viability", shared / "raters/carcinoma.csv", "--sound", 1, "--unsound", 2, "--json")
    assert result["fleiss_kappa"] == pytest.approx(0.511717, abs=1e-5)


def test_every_reference_format_inspects(seedlab, shared):
    for path in sorted(set((shared / "xray/formats").iterdir()) - {shared / "xray/formats/expected.json"}):
        stored = seedlab("xray", "inspect", path, "--json")["stored"]
        assert stored["min"] <= stored["mean"] <= stored["max"], path


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("lot show nothing", "no lot 'nothing'"),
        ("lot add L --species x --received 31/12/2025", "year-month-day"),
        ("xray inspect missing.dcm", "missing.dcm"),
        ("viability missing.csv", "missing.csv"),
        ("viability --counts 3,-1,2,2", "'-1'"),
        ("viability --counts 0,0,0,0", "add up"),
        ("viability --counts 80,5,15 --gibbs", "not identified"),
        ("viability", "either"),
    ],
)
def test_bad_input_is_one_message_and_status_2(seedlab, arguments, cause):
    result = seedlab(*arguments.split(), "--json", status=2)
    assert (result.out, result.err.count("\n")) == ("", 1)
    assert cause in result.err
