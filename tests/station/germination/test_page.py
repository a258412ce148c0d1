from datetime import date

from PyQt6.QtCore import Qt

from station.germination.workflow import sowing
from station.xray.workflow import sheets


def test_replicates_out_of_tolerance_lead_to_a_retest(operator, window, lab, clock):
    page = window.germination
    operator.open()
    window.go_to(page)
    operator.wait()
    operator.click(page.start)
    operator.form.days.setText("7")
    operator.form.replicates.setValue(2)
    operator.submit()
    assert not page.replicates.isEnabled()
    clock.skip(7)
    operator.open()
    for name, normal in {"1": 90, "2": 60}.items():
        page.replicates.fields[name]["normal"].setValue(normal)
        page.replicates.fields[name]["dead"].setValue(40)
    operator.click(page.replicates.save)
    assert "130 outcomes" in operator.notice
    page.replicates.fields["1"]["dead"].setValue(10)
    operator.click(page.replicates.save)
    assert "repeat" in window.next_step.text()
    operator.click(page.retest)
    operator.form.reason.setText("out of tolerance")
    operator.submit()
    assert sowing.bench(lab, "L1").current.summary.waiting == 400


def test_the_grid_mirrors_the_sheet_and_keeps_up_with_fast_keys(operator, window, xrayed, qtbot):
    sheets.confirm(xrayed, "L1")
    sowing.sow(xrayed, "L1", date(2026, 2, 1), count_days=[21])
    operator.open()
    box = window.germination.box
    assert (box.grid.rowCount(), box.grid.columnCount(), box.grid.item(1, 0).text()) == (2, 5, "6")
    qtbot.keyClicks(box.grid, "nn ah")
    box.rest.click()
    operator.type("dx")
    box.grid.setCurrentCell(0, 0)
    operator.type([Qt.Key.Key_Delete])
    outcomes = sowing.bench(xrayed, "L1").current.by_number()
    assert [outcomes[n].outcome for n in range(1, 7)] == [None, "normal", "dead", "abnormal", "hard", "dead"]
    assert (outcomes[3].viable, box.grid.item(0, 1).text()) == (False, "2\nNormal\nday 21")
