from datetime import date

import pytest

from station.core.errors import InputError, ReasonNeededError, TableError
from station.germination.analysis.progress import Verdict
from station.germination.workflow import counting, sowing
from station.germination.workflow import results as germination_results
from station.germination.workflow.counting import ImportOptions
from station.lots.workflow import reporting, status
from station.xray.workflow import importing, seed_edits

pytestmark = pytest.mark.usefixtures("either_database")


@pytest.fixture(autouse=True)
def small_samples_suffice(either_database, lab):
    rules = lab.species_text().replace("# seeds_required = 400", "seeds_required = 20")
    lab.settings_path("species.toml").write_text(rules, encoding="utf-8")


def current(lab):
    return sowing.bench(lab, "L1").current


def final_counts(lab, normal):
    counts = {str(index): {"normal": n, "dead": 100 - n} for index, n in enumerate(normal, start=1)}
    counting.record_counts(lab, "L1", 21, counts)


@pytest.mark.parametrize(
    ("normal", "verdict"),
    [
        ([60, 60, 59, 59], Verdict.PASS),  # 59.5 rounds up.
        ([60, 59, 59, 59], Verdict.FAIL),
        ([96, 90, 90, 84], Verdict.PASS),
        ([97, 90, 89, 84], Verdict.RETEST),
    ],
)
def test_the_verdict_needs_the_minimum_and_the_tolerance(lab, clock, normal, verdict):
    sowing.sow(lab, "L1", replicates=[100] * 4)
    clock.skip(21)
    final_counts(lab, normal)
    assert current(lab).summary.verdict is verdict


def test_a_retest_needs_a_reason_and_takes_over(lab, clock):
    sowing.sow(lab, "L1", replicates=[100] * 4)
    with pytest.raises(ReasonNeededError):
        sowing.sow(lab, "L1", replicates=[100] * 2)
    clock.skip(8)
    sowing.sow(lab, "L1", replicates=[100] * 2, reason="the chamber failed")
    assert status.listing(lab, newest=0) == []
    clock.skip(21)
    final_counts(lab, [70, 72])
    assert [test.summary.verdict for test in germination_results.of_lot(lab, "L1").tests] == [
        Verdict.IN_PROGRESS,
        Verdict.PASS,
    ]


def test_counts_fall_due_one_after_another(xrayed, clock):
    assert sowing.sow(xrayed, "L1").next_count_on == date(2026, 3, 9)
    with pytest.raises(InputError, match="still to come"):
        counting.record_outcome(xrayed, "L1", [1], 7, "normal")
    clock.skip(21)
    counting.record_outcome(xrayed, "L1", [1, 2, 11, 12], 7, "normal")
    counting.record_outcome(xrayed, "L1", [3], 7, "fresh")
    counting.finish(xrayed, "L1", 8, nothing_new=True)
    assert (current(xrayed).test.next_count_on, current(xrayed).summary.waiting) == (date(2026, 3, 16), 16)
    counting.finish(xrayed, "L1", 14, nothing_new=True)
    with pytest.raises(InputError, match="16 seeds still lack"):
        counting.finish(xrayed, "L1", 21)
    counting.record_outcome(xrayed, "L1", [1, 2, 3, 4, 5, 6, 13, 14, 15, 16], 21, "normal")
    counting.record_outcome(xrayed, "L1", [7, 8, 9, 10, 17, 18, 19, 20], 21, "dead")
    summary = current(xrayed).summary
    assert (summary.verdict, current(xrayed).test.next_count_on) == (Verdict.PASS, None)
    assert summary.speed.gsi == pytest.approx(4 / 7 + 8 / 21)


def test_a_finished_count_changes_only_with_a_reason(xrayed):
    sowing.sow(xrayed, "L1", date(2026, 2, 1))
    counting.record_outcome(xrayed, "L1", [1], 7, "normal")
    counting.record_outcome(xrayed, "L1", [1], 7, "dead")
    counting.record_tetrazolium(xrayed, "L1", [1], False)
    counting.finish(xrayed, "L1", 7, nothing_new=True)
    with pytest.raises(ReasonNeededError):
        counting.record_outcome(xrayed, "L1", [2, 1], 7, "normal", recorded=counting.Recorded.OVERWRITE)
    assert list(current(xrayed).by_number()) == [1]
    counting.record_outcome(xrayed, "L1", [1], 7, "normal", "wrong cell")
    assert current(xrayed).by_number()[1].viable is None
    assert reporting.dossier(xrayed, "L1").history[-2].detail == "seed 1: dead on day 7 → normal on day 7"
    with pytest.raises(InputError, match="Tetrazolium is for"):
        counting.record_tetrazolium(xrayed, "L1", [1], True)


def test_only_the_seeds_that_were_sown_are_in_the_test(xrayed, clock, exports):
    sowing.sow(xrayed, "L1")
    clock.skip(7)
    assert "not in its germination test" in importing.import_files(xrayed, "L1", exports[2:]).notices[0]
    counting.record_outcome(xrayed, "L1", range(1, 20), 7, "normal")
    seed_edits.remove(xrayed, "L1", *seed_edits.locate(xrayed, "L1", 20), "it was a husk")
    assert (current(xrayed).summary.sown, current(xrayed).test.next_count_on) == (19, None)
    assert sowing.sow(xrayed, "L1", reason="second sample").sheets == [3]


def test_an_import_starts_the_test_and_is_all_or_none(xrayed, table):
    good = [f"{seed},21,{'normal,' if seed % 2 else 'fresh,viable'}" for seed in range(1, 21)]
    with pytest.raises(TableError, match="row 22: Seed 21 is not in the test"):
        counting.import_table(xrayed, "L1", table("seed,day,outcome,tz", *good, "21,21,dead,"), ImportOptions())
    assert current(xrayed) is None
    path = table("seed,day,outcome,tz", *good)
    assert [counting.import_table(xrayed, "L1", path, ImportOptions()) for _ in range(2)] == [20, 0]
    assert (current(xrayed).summary.verdict, current(xrayed).summary.so_far["tetrazolium_viable"]) == (
        Verdict.FAIL,
        10,
    )


def test_replicate_tables_never_guess_the_seeds_sown_or_accept_running_totals(lab, table):
    with pytest.raises(TableError, match="seeds sown is missing"):
        counting.import_table(lab, "L1", table("replicate,day,normal", "1,21,55", "2,21,55"), ImportOptions())
    with pytest.raises(TableError, match="not the running total"):
        counting.import_table(
            lab, "L1", table("replicate,day,seeds,normal", "1,7,100,50", "1,14,100,80"), ImportOptions()
        )
    counting.import_table(lab, "L1", table("replicate,normal", "1,55", "2,55"), ImportOptions(21, replicate_seeds=100))
    assert (current(lab).summary.waiting, current(lab).summary.verdict) == (90, Verdict.IN_PROGRESS)


def test_a_shorter_schedule_makes_hard_seeds_final(lab):
    sowing.sow(lab, "L1", date(2026, 2, 1), [50, 50])
    counting.record_counts(lab, "L1", 10, {name: {"normal": 45, "hard": 5} for name in "12"})
    assert current(lab).summary.waiting == 10
    with pytest.raises(ReasonNeededError):
        sowing.reschedule(lab, "L1", None, [10])
    sowing.reschedule(lab, "L1", None, [10], "this species is counted on day 10")
    assert current(lab).summary.result.percentages["hard"] == 10
