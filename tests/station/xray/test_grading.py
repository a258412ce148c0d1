import pytest

from station.core import configuration
from station.core.errors import InputError, ReasonNeededError, SettingsError, TableError
from station.lots.workflow import reporting
from station.xray.workflow import grading, sheets
from station.xray.workflow import results as xray_results

pytestmark = pytest.mark.usefixtures("either_database")


def in_force(lab):
    return {(grade.number, grade.evaluator): grade.grade for grade in xray_results.of_lot(lab, "L1").grades}


def give(session, *grades):
    for grade in grades:
        session.grade(session.current[1].id, grade)


def test_a_session_resumes_and_undoes_across_a_restart(xrayed):
    with pytest.raises(InputError, match="Confirm its sheets"):
        grading.Session(xrayed, "L1", "Ana")
    sheets.confirm(xrayed, "L1")
    give(grading.Session(xrayed, "L1", "Ana"), "full", "empty", "damaged")
    assert grading.Session(xrayed, "L1", "Bia").current[1].number == 1
    session = grading.Session(xrayed, "L1", " ANA ")
    assert (session.evaluator, session.done, session.current[1].number) == ("Ana", 3, 4)
    session.undo()
    session.undo()
    give(session, "full")
    assert in_force(xrayed) == {(1, "Ana"): "full", (2, "Ana"): "full"}


def test_a_late_key_does_not_grade_the_next_seed(xrayed):
    sheets.confirm(xrayed, "L1", [1])
    session = grading.Session(xrayed, "L1", "Ana")
    shown = session.current[1].id
    session.grade(shown, "full")
    session.grade(shown, "empty")
    assert in_force(xrayed) == {(1, "Ana"): "full"}
    give(session, *["full"] * 9)
    assert session.current is None


def test_a_table_goes_in_whole_or_not_at_all(xrayed, table):
    with pytest.raises(TableError, match=r"row 3: the lot 'L1' has no seed '21'\. Its seeds are 1–20"):
        grading.import_table(xrayed, "L1", table("seed,A", "1,full", "21,full"))
    panel = grading.panel(xrayed, "L1")
    assert (panel.graded, panel.known_evaluators, panel.ready) == ({}, [], 0)


def test_a_second_import_supersedes_and_never_doubles(xrayed, three_evaluators, table):
    assert grading.import_table(xrayed, "L1", three_evaluators).added == 60
    assert grading.import_table(xrayed, "L1", three_evaluators).unchanged == 60
    assert grading.import_table(xrayed, "L1", table("seed,evaluator,grade", "9,c,cheia")).changed == 1
    assert len(in_force(xrayed)) == 60
    assert reporting.dossier(xrayed, "L1").history[-1].detail == "seed 9, C: damaged → full"


def test_closed_grading_takes_no_grade_until_reopened(xrayed, three_evaluators):
    grading.import_table(xrayed, "L1", three_evaluators)
    session = grading.Session(xrayed, "L1", "D")
    grading.close(xrayed, "L1")
    for attempt in (lambda: give(session, "full"), lambda: grading.import_table(xrayed, "L1", three_evaluators)):
        with pytest.raises(InputError, match="is closed"):
            attempt()
    assert (session.done, xray_results.of_lot(xrayed, "L1").analysis.disputed) == (0, [9])
    with pytest.raises(ReasonNeededError):
        grading.reopen(xrayed, "L1", " ")
    grading.reopen(xrayed, "L1", "a fourth evaluator")
    give(session, "full")
    assert len(in_force(xrayed)) == 61


def test_the_mapping_is_a_setting_but_a_lot_keeps_its_scheme(xrayed, three_evaluators):
    grading.import_table(xrayed, "L1", three_evaluators)
    species = (
        '[schemes.four-grade."partially full"]\nsound = false\n[species."Brachiaria brizantha"]\nscheme = "by-damage"'
    )
    configuration.save(xrayed, {}, species)
    analysis = xray_results.of_lot(xrayed, "L1").analysis
    assert analysis.votes[9] == (2, 3)
    assert analysis.grade_shares == pytest.approx(
        {"full": 52 / 60, "partially full": 1 / 60, "damaged": 1 / 60, "empty": 0.1}
    )


def test_a_scheme_that_was_deleted_is_asked_for(xrayed, table):
    own = '[species."Brachiaria brizantha"]\nscheme = "own"\n'
    own += '[schemes.own]\nyes = {key = "y", sound = true}\nno = {key = "n", sound = false}'
    configuration.save(xrayed, {}, own)
    grading.import_table(xrayed, "L1", table("seed,A", "1,yes"))
    configuration.save(xrayed, {}, "")
    with pytest.raises(SettingsError, match="scheme 'own'"):
        reporting.dossier(xrayed, "L1")
