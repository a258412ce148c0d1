"""A headline that one evaluator cannot spoil."""

import numpy as np
import pytest
from PyQt6.QtWidgets import QComboBox, QLineEdit

from station.xray.analysis import panel, viability
from station.xray.analysis.votes import NO_VOTE, VoteCounts
from station.xray.workflow import grading, sheets


def graded(rng, share=0.8, false_alarms=0.03, misses=0.07, seeds=400, evaluators=3):
    """The true share of the sample, and its votes."""
    is_sound = rng.random(seeds) < share
    luck = rng.random((seeds, evaluators))
    votes = np.where(is_sound[:, np.newaxis], luck < np.array(false_alarms), luck >= np.array(misses))
    return is_sound.mean(), votes.astype(int)


@pytest.mark.parametrize(("first", "last", "offset"), [(0, 399, 1), (200, 399, -1), (100, 250, 1), (0, 399, 2)])
def test_a_slipped_run_is_found_and_counted_for_its_own_seeds(first, last, offset):
    rng = np.random.default_rng(first + last + offset)
    truth, votes = graded(rng)
    votes[first : last + 1, 1] = np.roll(votes[first : last + 1, 1], offset)
    result = panel.assess(votes, rng)
    assert list(result.out_of_line) == [1]
    slip = result.out_of_line[1]
    assert (slip.offset, slip.first, slip.last) == (offset, pytest.approx(first, abs=25), pytest.approx(last, abs=25))
    assert result.sound_share.mean == pytest.approx(truth, abs=0.025)


@pytest.mark.parametrize("spoiled", ["coin", "shuffled", "always sound", "keys swapped"])
def test_an_evaluator_whose_grades_say_nothing_is_named_and_does_not_move_the_share(spoiled):
    rng = np.random.default_rng(7)
    truth, votes = graded(rng)
    own = votes[:, 2]
    votes[:, 2] = {
        "coin": rng.integers(0, 2, 400),
        "shuffled": rng.permutation(own),
        "always sound": 0,
        "keys swapped": 1 - own,
    }[spoiled]
    result = panel.assess(votes, rng)
    assert result.out_of_line == {2: None}
    assert result.sound_share.mean == pytest.approx(truth, abs=0.025)


@pytest.mark.parametrize(
    ("share", "seeds", "evaluators"), [(0.8, 400, 3), (0.99, 400, 3), (0.1, 400, 3), (0.7, 30, 3), (0.6, 200, 8)]
)
def test_evaluators_who_are_alike_give_the_papers_share(share, seeds, evaluators):
    rng = np.random.default_rng(seeds + evaluators)
    _, votes = graded(rng, share, seeds=seeds, evaluators=evaluators)
    votes[rng.random(seeds) < 0.1, 0] = NO_VOTE
    result = panel.assess(votes, rng)
    paper = viability.estimate(VoteCounts.from_votes(votes)).sound_share
    assert result.out_of_line == {}
    assert result.sound_share.mean == pytest.approx(paper.mean, abs=paper.sd / 3)
    assert result.sound_share.sd == pytest.approx(paper.sd, rel=0.25)


def test_kappa_is_cohens():
    from sklearn.metrics import cohen_kappa_score

    _, votes = graded(np.random.default_rng(0), evaluators=2)
    assert panel.agreement_with_others(votes, 0) == pytest.approx(
        (400, np.mean(votes[:, 0] == votes[:, 1]), cohen_kappa_score(*votes.T))
    )


def test_the_command_names_the_slip_and_keeps_the_papers_model_selectable(seedlab, shared):
    path = shared.parent / "cases/xray/one_evaluator_a_row_off.csv"
    found = seedlab("viability", path, "--json")
    assert found["sound_share"]["mean"] == pytest.approx(0.8, abs=0.025)
    assert [(each["evaluator"], abs(each["rows_down"])) for each in found["out_of_line"]] == [("C", 1)]
    assert "C is out of line" in seedlab("viability", path).out and "one row away" in " ".join(
        seedlab("viability", path).out.split()
    )
    assert seedlab("viability", path, "--model", "paper", "--json")["sound_share"]["mean"] == pytest.approx(
        0.663, abs=0.001
    )


@pytest.fixture
def slipped(xrayed, table):
    """Every other seed is empty, and C's column begins a row late."""
    grades = ["full", "empty"]
    rows = [f"{n},{grades[n % 2]},{grades[n % 2]},{grades[(n + 1) % 2]}" for n in range(1, 21)]
    return table("seed,A,B,C", *rows)


def test_an_evaluator_is_named_before_the_grading_closes(seedlab, slipped, xrayed, operator, window):
    assert "C is out of line" in seedlab("grades", "import", "L1", slipped).err
    sheets.confirm(xrayed, "L1")
    operator.open()
    operator.click(window.xray.grading.close_grading)
    assert "C is out of line" in operator.form.problem.text() and not xrayed.lot("L1").grading_closed
    operator.submit()
    assert window.xray.result.summary.blocks[0].tone == "caution"

    window.xray.tabs.setCurrentWidget(window.xray.evaluators)
    operator.wait()
    assert window.xray.evaluators.view.blocks[0].rows[-1][:3] == ["C", 1, 20]
    (entry,) = seedlab("grades", "agreement", "c", "--json")["agreement"]
    assert (entry["lot"], entry["seeds"], entry["agreement"], entry["kappa"]) == ("L1", 20, 0, -1)


def test_a_mistyped_evaluator_is_merged_with_a_reason(seedlab, xrayed, table, operator, window):
    seedlab(
        "grades",
        "import",
        "L1",
        table("seed,evaluator,grade", "1,Ana,full", "2,Ana,full", "2,Anna,empty", "3,Anna,empty"),
    )
    assert "Give a reason" in seedlab("grades", "rename", "L1", "anna", "Ana", status=2).err
    assert "the earlier stays" in seedlab("grades", "rename", "L1", "anna", "Ana", "--reason", "typo").out
    shown = seedlab("lot", "show", "L1", "--json")["viability"]["evaluators"]
    assert {name: each["grade_shares"]["full"] for name, each in shown.items()} == {"Ana": pytest.approx(2 / 3)}
    assert grading.panel(xrayed, "L1").known_evaluators == ["Ana"]

    sheets.confirm(xrayed, "L1")
    operator.open()
    operator.click(window.xray.grading.rename)
    _, new = operator.form.findChildren(QComboBox)
    new.setEditText("Ana Lima")
    operator.form.findChildren(QLineEdit)[-1].setText("two Anas")
    operator.submit()
    assert grading.panel(xrayed, "L1").graded == {"Ana Lima": 3}
