from station.files.tables.account import IGNORE, Kind
from station.workflows import reporting, sheets


def answer(operator, kind, name, said):
    box = operator.form.boxes[kind, name]
    box.setCurrentIndex(box.findData(said))
    box.activated.emit(box.currentIndex())
    operator.wait()


def test_the_account_comes_first_and_answers_are_remembered(xrayed, window, operator, table):
    def evaluators():
        return sorted({grade.evaluator for grade in reporting.dossier(xrayed, "L1").grades})

    sheets.confirm(xrayed, "L1")
    operator.open()
    operator.will_choose(table("No.,A,B,Team", "1,full,full,full", "2,empty,full,empty", "Total,1,2,1"))
    operator.click(window.xray.grading.import_table)
    assert not operator.form.ok.isEnabled() and "'seed'" in operator.form.problem.text()
    answer(operator, Kind.COLUMN, "No.", "seed")
    assert not operator.form.ok.isEnabled() and "Asked about: 1" in operator.form.totals.text()
    answer(operator, Kind.COLUMN, "Team", IGNORE)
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
