import contextlib

import numpy as np
import pytest

from station.core.errors import InputError, ReasonNeededError
from station.xray.workflow import grading, seed_edits, sheets
from station.xray.workflow import results as xray_results

pytestmark = pytest.mark.usefixtures("either_database")


def seeds(lab):
    return {seed.number: seed for content in sheets.of_lot(lab, "L1") for seed in content.seeds}


def test_provisional_numbers_close_up_and_open_again(xrayed):
    before = seeds(xrayed)
    seed_edits.remove(xrayed, "L1", 1, before[3].id)
    after = seeds(xrayed)
    assert list(after) == list(range(1, 20))
    assert (after[3].id, after[3].column, after[10].id) == (before[4].id, 4, before[11].id)
    seed_edits.add(xrayed, "L1", 1, before[3].x, before[3].y)
    after = seeds(xrayed)
    assert (after[3].column, after[3].x, after[20].id) == (3, pytest.approx(before[3].x, abs=1), before[20].id)


def test_sheets_are_confirmed_in_order(xrayed):
    with pytest.raises(InputError, match="Confirm sheet 1 first"):
        sheets.confirm(xrayed, "L1", [2])
    assert sheets.confirm(xrayed, "L1", [1]) == [1]
    assert sheets.confirm(xrayed, "L1") == [2]


def test_a_fixed_number_is_never_given_again(xrayed):
    sheets.confirm(xrayed, "L1", [1])
    before = seeds(xrayed)
    with pytest.raises(ReasonNeededError):
        seed_edits.remove(xrayed, "L1", 1, before[10].id)
    seed_edits.remove(xrayed, "L1", 1, before[10].id, "debris")
    seed_edits.split(xrayed, "L1", 1, before[2].id, None, "two seeds")
    after = seeds(xrayed)
    assert sorted(after) == [1, *range(3, 10), *range(11, 23)]
    assert [(after[n].box_row, after[n].box_column) for n in (11, 12)] == [(3, 1), (3, 2)]
    assert after[13].id == before[11].id


def test_a_restored_seed_has_its_number_and_grades_again(xrayed, three_evaluators):
    grading.import_table(xrayed, "L1", three_evaluators)
    seed = seeds(xrayed)[10]
    seed_edits.remove(xrayed, "L1", 1, seed.id, "slip")
    assert len(xray_results.of_lot(xrayed, "L1").grades) == 57
    seed_edits.restore(xrayed, "L1", 1, seed.x, seed.y, "slip")
    assert xray_results.of_lot(xrayed, "L1").analysis.votes[10] == (3, 3)


def test_a_mark_moves_only_where_no_result_can_follow_it(xrayed, three_evaluators):
    seed, other = seeds(xrayed)[1], seeds(xrayed)[2]
    for x, y, cause in ((other.x, other.y, "already there"), (-5, 10, "outside"), (float("nan"), 10, "outside")):
        with pytest.raises(InputError, match=cause):
            seed_edits.move(xrayed, "L1", 1, seed.id, x, y)
    seed_edits.move(xrayed, "L1", 1, seed.id, seed.x + 5, seed.y)
    assert seeds(xrayed)[1].x == pytest.approx(seed.x + 5, abs=0.2)
    grading.import_table(xrayed, "L1", three_evaluators)
    with pytest.raises(InputError, match="another seed"):
        seed_edits.move(xrayed, "L1", 1, seed.id, seed.x, seed.y, "centre it")


@pytest.mark.parametrize("trial", range(3))
def test_no_run_of_edits_brings_a_grade_to_another_seed(xrayed, three_evaluators, trial):
    def graded():
        places = seeds(xrayed)
        return {
            (g.number, g.evaluator, g.grade, places[g.number].x, places[g.number].y)
            for g in xray_results.of_lot(xrayed, "L1").grades
        }

    grading.import_table(xrayed, "L1", three_evaluators)
    original, rng, done = graded(), np.random.default_rng(trial), 0
    for _ in range(30):
        sheet = int(rng.integers(1, 3))
        seed = rng.choice(sheets.one(xrayed, "L1", sheet).seeds)
        point = rng.uniform((0, 60), (630, 480)).tolist()
        edit, arguments = [
            (seed_edits.add, point),
            (seed_edits.restore, point),
            (seed_edits.remove, [seed.id]),
            (seed_edits.split, [seed.id, None]),
            (seed_edits.move, [seed.id, *point]),
        ][rng.integers(5)]
        with contextlib.suppress(InputError):
            edit(xrayed, "L1", sheet, *arguments, "trial")
            done += 1
    assert done > 10
    assert set() < graded() < original
    for content in sheets.of_lot(xrayed, "L1"):
        assert len({(seed.box_row, seed.box_column) for seed in content.seeds}) == len(content.seeds)
