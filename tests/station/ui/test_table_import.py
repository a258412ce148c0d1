from contextlib import closing

from PyQt6.QtWidgets import QLineEdit

from station.app.benches import open_lab
from station.app.safekeeping import backups, restoring
from station.core import configuration
from station.core.reading import reader_for
from station.core.tables.account import IGNORE, PartKind
from station.xray.workflow import results as xray_results
from station.xray.workflow import sheets
from station.yam.workflow import shapes


def answer(operator, kind, name, said):
    box = operator.form.boxes[kind, name]
    box.setCurrentIndex(box.findData(said))
    box.activated.emit(box.currentIndex())
    operator.wait()


def test_the_account_comes_first_and_answers_are_remembered(xrayed, window, operator, table):
    def evaluators():
        return sorted({grade.evaluator for grade in xray_results.of_lot(xrayed, "L1").grades})

    sheets.confirm(xrayed, "L1")
    operator.open()
    operator.will_choose(table("No.,A,B,Team", "1,full,full,full", "2,empty,full,empty", "Total,1,2,1"))
    operator.click(window.xray.grading.import_table)
    assert not operator.form.ok.isEnabled() and "'seed'" in operator.form.problem.text()
    answer(operator, PartKind.COLUMN, "No.", "seed")
    assert not operator.form.ok.isEnabled() and "Asked about: 1" in operator.form.totals.text()
    answer(operator, PartKind.COLUMN, "Team", IGNORE)
    assert "Rows: 4. Used: 2. Passed over: 2." in operator.form.totals.text()
    assert operator.form.preview.rowCount() == 2 and evaluators() == []
    operator.submit()
    assert evaluators() == ["A", "B"]

    operator.will_choose(table("no.,C,D,TEAM", "1,full,full,full"))
    operator.click(window.xray.grading.import_table)
    assert operator.form.ok.isEnabled()
    operator.form.reject()
    operator.wait()
    assert evaluators() == ["A", "B"]


def test_a_file_that_is_no_table_is_named_without_a_form(xrayed, window, operator, exports):
    sheets.confirm(xrayed, "L1")
    operator.open()
    operator.will_choose(exports[0])
    operator.click(window.xray.grading.import_table)
    assert "neither an XLSX" in operator.notice


def test_tables_that_belong_to_no_lot(lab, window, operator, three_evaluators, table, shape_model, yams):
    def work_on(action, path):
        operator.will_choose(path)
        operator.click(action)
        operator.submit()
        operator.submit()
        return page.result.blocks

    page = window.loose_tables
    shapes.keep(lab, shape_model)
    window.go_to(page)
    operator.wait()
    from_grades = work_on(page.grades, three_evaluators)[0].headline
    operator.click(page.votes)
    operator.form.findChild(QLineEdit).setText("17,1,0,2")
    operator.submit()
    assert from_grades.startswith("85.7%")  # Pooled. Counts name no evaluators, and so get the paper's model.
    assert page.result.blocks[0].headline.startswith("85.4%")

    yam = yams[0]
    readings = zip(yam.positions_mm, yam.diameters_mm, strict=True)
    rows = [f"a,{yam.length_mm},{yam.weight_g},{at},{diameter}" for at, diameter in readings]
    (plans,) = work_on(page.yams, table("yam,length,weight,position,diameter", *rows))
    assert plans.rows[0][1].startswith("Cuts at")

    operator.click(page.points)
    operator.submit()
    assert "no grade model" in operator.notice


def test_an_answer_about_a_heading_is_the_whole_labs(tmp_path, join, server_url):
    first, second = (join(tmp_path / name, server_url) for name in ("first", "second"))
    with closing(open_lab(first)) as lab:
        configuration.remember_headings(lab, "grades", {"Team": IGNORE})
        backups.back_up(lab, tmp_path / "backup.zip")
    restoring.restore(tmp_path / "backup.zip", tmp_path / "restored")
    for folder in (second, tmp_path / "restored"):
        assert reader_for(folder).remembered == {"grades": {"team": IGNORE}}
