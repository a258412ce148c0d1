"""The reference cases of tables, through the commands."""

import pytest

SOWN = ["--sown", "2026-03-02"]


@pytest.fixture
def cases(shared):
    return shared.parent / "cases/tables"


def germination(seedlab):
    return seedlab("germination", "show", "L1", "--json")["germination"]


@pytest.mark.parametrize(
    ("name", "normal", "verdict", "said"),
    [
        ("counts_ditto_mark.csv", 230, "fail", "Rows: 5. Used: 4. Passed over: 1."),
        ("counts_mean_then_footer.csv", 240, "retest", "as a note: Row 8"),
        ("counts_total_geral.csv", 240, "retest", "as a total, a mean or the like: Row 6"),
        ("counts_total_on_top.csv", 240, "retest", "as a total, a mean or the like: Row 2"),
    ],
)
def test_four_replicates_stay_four(seedlab, lab, cases, name, normal, verdict, said):
    assert said in seedlab("germination", "import", "L1", cases / name, *SOWN).out
    found = germination(seedlab)
    assert (found["sown"], found["so_far"]["normal"], found["verdict"]) == (400, normal, verdict)


@pytest.mark.parametrize("name", ["outcomes_by_date.csv", "outcomes_merged_day.xlsx"])
def test_each_row_keeps_its_own_day(seedlab, xrayed, cases, name):
    seedlab("xray", "confirm", "L1")
    seedlab("germination", "import", "L1", cases / name, *SOWN, "--day", 14)
    found = germination(seedlab)
    assert [each["day"] for each in found["by_day"]] == [7, 21]
    assert 12.25 in found["speed"].values()


def test_empty_and_infested_seeds_are_kept_and_reported(seedlab, lab, cases):
    seedlab("germination", "import", "L1", cases.parent / "germination/cut_test.csv", *SOWN)
    so_far = germination(seedlab)["so_far"]
    assert (so_far["dead"], so_far["empty"], so_far["infested"]) == (23, 18, 2)
    assert "18 empty and 2 infested" in seedlab("germination", "show", "L1").out


def test_empty_seeds_that_are_among_the_dead_already_are_not_added(seedlab, lab, table):
    seedlab("germination", "import", "L1", table("rep,day,seeds,normal,dead,empty", "1,21,50,25,25,18"), *SOWN)
    assert germination(seedlab)["so_far"]["dead"] == 25


def test_grades_give_the_clean_result_or_name_the_option(seedlab, cases):
    def share(name, *options):
        return seedlab("viability", cases / name, *options, "--json")["sound_share"]

    clean = share("grades_clean.csv")
    assert share("grades_ditto_mark.csv") == share("grades_consensus.csv") == clean
    assert "--sheet" in seedlab("viability", cases / "grades_second_sheet.xlsx", status=2).err
    assert share("grades_second_sheet.xlsx", "--sheet", "Sheet", "--sheet", "sheet 2") == clean
    assert "no saved values" in seedlab("viability", cases / "grades_formula_not_cached.xlsx", status=2).err


def test_ratings_give_the_clean_result(seedlab, cases):
    clean, *others = (
        seedlab("vigor", cases / f"ratings_{name}.csv", "--method", "lmm", "--json")["genotypes"]
        for name in ("clean", "letter_case", "lodging")
    )
    assert others == [clean, clean]


def test_a_weight_in_grams_is_read(seedlab, yam_files, cases):
    assert (
        "Weight (grams); d1_mm"
        in seedlab("yam", "plan", yam_files[0], cases / "yams_weight_grams.csv", "--target", 100).out
    )


def test_a_question_names_its_options_and_stores_nothing(seedlab, xrayed, table):
    path = table("Number,A,B,Team", "1,full,full,full", "2,empty,full,empty")
    command = ["grades", "import", "L1", path]
    assert "--column seed=HEADING" in seedlab(*command, status=2).err
    assert "is not a role" in seedlab(*command, "--column", "sed=Number", status=2).err
    assert "--use Team or --ignore Team" in seedlab(*command, "--column", "seed=Number", status=2).err
    assert seedlab(*command, "--column", "seed=Number", "--ignore", "team", "--json")["added"] == 4
