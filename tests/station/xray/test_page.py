import shutil

import pytest
from PyQt6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PyQt6.QtGui import QDropEvent, QKeyEvent
from PyQt6.QtWidgets import QApplication, QLabel

from station.core import configuration
from station.lots.workflow import reporting
from station.ui.seed_canvas import Tool
from station.xray.workflow import grading, sheets
from station.xray.workflow import results as xray_results

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def use(operator, tool, start, end=None):
    editor = operator.window.xray.sheets.editor
    operator.click(editor.tools.button(tool.value))
    first, last = (editor.canvas.to_screen().map(QPointF(*point)).toPoint() for point in (start, end or start))
    operator.qtbot.mousePress(editor.canvas, LEFT, pos=first)
    operator.qtbot.mouseRelease(editor.canvas, LEFT, pos=last)
    operator.wait()


def start_grading(operator, name):
    tab = operator.window.xray.grading
    tab.name.setEditText(name)
    operator.click(tab.start)
    return tab.session


def test_dropped_files_go_in_by_name_and_a_bad_one_is_named(operator, window, lab, exports):
    def drop(*paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        window.xray.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, PLAIN))
        operator.wait()

    operator.open()
    drop(exports[1], exports[0])
    assert [content.sheet.file_name for content in sheets.of_lot(lab, "L1")] == ["sheet-1.dcm", "sheet-2.dcm"]
    drop(exports[2], __file__)
    assert "test_page.py is not a DICOM" in operator.notice
    assert window.xray.sheets.list.rowCount() == 2


def test_watching_imports_new_exports_until_another_lot_is_opened(operator, window, lab, exports, tmp_path, qtbot):
    configuration.save(lab, {"xray": {"settle_seconds": 0.1}})
    (folder := tmp_path / "exports").mkdir()
    shutil.copy(exports[0], folder)
    operator.open()
    operator.will_choose(folder)
    operator.click(window.xray.sheets.intake.watch)
    shutil.copy(exports[1], folder)
    qtbot.waitUntil(lambda: window.xray.sheets.list.rowCount() == 1, timeout=30_000)
    assert sheets.one(lab, "L1", 1).sheet.file_name == "sheet-2.dcm"
    window.go_to(window.lots)
    window.workspace.open("")
    assert "Watching has stopped" in operator.notice


def test_the_mouse_corrects_a_sheet(operator, window, xrayed):
    def count():
        return len(sheets.one(xrayed, "L1", 1).seeds)

    operator.open()
    first, second, third = ((seed.x, seed.y) for seed in sheets.one(xrayed, "L1", 1).seeds[:3])
    counts = []
    for tool, point in ((Tool.REMOVE, first), (Tool.REMOVE, first), (Tool.SPLIT, second), (Tool.ADD, (315, 465))):
        use(operator, tool, point)
        counts.append(count())
    assert counts == [9, 10, 11, 12]
    use(operator, Tool.MOVE, first, (first[0] - 20, first[1]))
    assert sheets.one(xrayed, "L1", 1).seeds[0].x == pytest.approx(first[0] - 20, abs=2)
    use(operator, Tool.RULER, (100, 100), (500, 100))
    operator.form.millimetres.setValue(8)
    operator.submit()
    assert sheets.one(xrayed, "L1", 1).sheet.row_mm == pytest.approx(0.02, rel=0.01)

    operator.click(window.xray.sheets.confirm)
    assert window.xray.sheets.list.currentRow() == 1
    window.xray.sheets.list.selectRow(0)
    operator.wait()
    use(operator, Tool.REMOVE, third)
    assert count() == 12
    operator.qtbot.keyClicks(operator.form.focusWidget(), "debris")
    operator.submit()
    assert (count(), reporting.dossier(xrayed, "L1").history[-1].reason) == (11, "debris")


def test_a_seed_leaves_the_screen_only_with_its_grade_on_disk(operator, window, xrayed):
    sheets.confirm(xrayed, "L1")
    operator.open()
    screen, stored = start_grading(operator, "Ana"), []
    screen.advanced.connect(
        lambda: stored.append((screen.viewer.seed.number, grading.panel(xrayed, "L1").graded["Ana"]))
    )
    operator.type(["1", "4", Qt.Key.Key_Backspace, "3"])
    assert stored == [(2, 1), (3, 2), (2, 1), (3, 2)]

    QApplication.sendEvent(screen, QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_1, PLAIN, "1", autorep=True))
    grading.close(xrayed, "L1")
    operator.type("1")
    assert "is closed" in operator.notice
    assert (screen.viewer.seed.number, [grade.grade for grade in xray_results.of_lot(xrayed, "L1").grades]) == (
        3,
        ["full", "damaged"],
    )
    grading.reopen(xrayed, "L1", "closed too early")
    operator.type("1")
    assert (screen.viewer.seed.number, operator.notice) == (4, "")


def test_an_evaluator_comes_and_goes_by_keyboard(operator, window, xrayed):
    sheets.confirm(xrayed, "L1")
    operator.open()
    tab = window.xray.grading
    assert window.focusWidget() is tab.name
    screen = start_grading(operator, "Ana")
    operator.qtbot.keyClick(screen, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    operator.wait()
    assert (tab.session, window.focusWidget()) == (None, tab.name)


def test_window_level_and_zoom_change_the_picture(operator, xrayed):
    sheets.confirm(xrayed, "L1")
    operator.open()
    viewer = start_grading(operator, "Ana").viewer
    pictures = [viewer.enlarged.grab().toImage()]
    for change in (
        lambda: viewer.level.setValue(40),
        lambda: viewer.window_width.setValue(-60),
        lambda: operator.type("+"),
    ):
        change()
        pictures.append(viewer.enlarged.grab().toImage())
        assert pictures[-1] not in pictures[:-1]
    viewer.reset()
    assert viewer.enlarged.grab().toImage() == pictures[0]


def test_no_page_shows_a_result_until_grading_is_closed(operator, window, xrayed, three_evaluators):
    sheets.confirm(xrayed, "L1")
    operator.open()
    operator.will_choose(three_evaluators)
    operator.click(window.xray.grading.import_table)
    operator.submit()
    start_grading(operator, "D")
    window.go_to(window.report)
    operator.wait()
    assert window.xray.grading.session is None
    assert "sound" not in str(window.report.preview.blocks) and not window.report.issue.isEnabled()
    result = window.xray.result
    window.xray.tabs.setCurrentWidget(result)
    window.go_to(window.xray)
    operator.wait()
    assert not result.tabs.isVisible()

    grading.close(xrayed, "L1")
    window.workspace.changed.emit()
    operator.wait()
    assert result.viewer.seed.number == 9
    result.tabs.setCurrentIndex(3)
    operator.click(result.sample)
    assert "Chain diagnostics" in str(result.sampled.blocks)


def test_boxes_select_merge_and_remove_and_one_key_undoes_each(operator, window, xrayed):
    def places():
        return sorted((seed.x, seed.y) for seed in sheets.one(xrayed, "L1", 1).seeds)

    def press(key, modifier=Qt.KeyboardModifier.ControlModifier):
        operator.qtbot.keyClick(editor.canvas, key, modifier)
        operator.wait()

    operator.open()
    editor = window.xray.sheets.editor
    found = places()
    x, y = found[0]
    use(operator, Tool.SPLIT, (x, y))
    use(operator, Tool.MERGE, (x - 45, y - 45), (x + 45, y + 45))
    assert len(places()) == 10
    use(operator, Tool.SELECT, (5, 5), (5000, sheets.one(xrayed, "L1", 1).seeds[0].y + 45))
    assert len(editor.canvas.selected) == 5
    press(Qt.Key.Key_Delete, PLAIN)
    counts = [len(places())]
    for key in (Qt.Key.Key_Z, Qt.Key.Key_Z, Qt.Key.Key_Y, Qt.Key.Key_Z, Qt.Key.Key_Z):
        press(key)
        counts.append(len(places()))
    assert (counts, places()) == ([5, 10, 11, 10, 11, 10], found)
    assert not editor.undo.isEnabled()


def test_a_region_is_drawn_once_and_offered_for_the_next_sheet(operator, window, xrayed):
    operator.open()
    tab = window.xray.sheets
    first, *_, last = sheets.one(xrayed, "L1", 1).seeds
    use(operator, Tool.REGION, (2, 2), (5000, (first.y + last.y) / 2))
    assert len(sheets.one(xrayed, "L1", 1).seeds) == 5
    assert "outside the region × 5" in tab.flags.text()
    operator.click(tab.confirm)
    operator.click(tab.last_region)
    assert sheets.one(xrayed, "L1", 2).sheet.region == sheets.one(xrayed, "L1", 1).sheet.region


def test_an_export_of_another_sample_is_asked_about(operator, window, lab, shared):
    operator.open()
    operator.will_choose(shared.parent / "cases/xray/another_sample.dcm")
    operator.click(window.xray.sheets.intake.choose)
    assert any("OTHER-LOT-7, Panicum maximum" in each.text() for each in operator.form.findChildren(QLabel))
    assert sheets.of_lot(lab, "L1") == []
    operator.submit()
    assert "Panicum maximum" in window.xray.sheets.about.text()


def test_a_name_that_is_nearly_a_known_one_is_asked_about(operator, window, xrayed, table):
    grading.import_table(xrayed, "L1", table("seed,evaluator,grade", "1,Marina,full"))
    sheets.confirm(xrayed, "L1")
    operator.open()
    assert start_grading(operator, "Marnia") is None
    operator.submit()
    operator.type("1")
    assert grading.panel(xrayed, "L1").graded == {"Marina": 2}
