import cv2
import numpy as np
import pytest
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtWidgets import QLineEdit

from calibration.cultivar.training import Recipe
from drivers.simulators.lightbox import CULTIVARS
from station.core import configuration
from station.imaging.histograms import Ellipse
from station.lightbox.gui.editor import CaptureDialog
from station.lightbox.workflow import cultivars, purity, references, results


@pytest.fixture
def page(operator, window, lab, monkeypatch):
    monkeypatch.setattr("cv2_enumerate_cameras.enumerate_cameras", lambda _: [])
    configuration.save(lab, {"camera": {"width": 640, "height": 360}})
    window.workspace.open("L1")
    window.go_to(window.lightbox)
    operator.wait()
    return window.lightbox


def drag(operator, view, start, end):
    first, last = (view.to_screen().map(QPointF(*point)).toPoint() for point in (start, end))
    operator.qtbot.mousePress(view, Qt.MouseButton.LeftButton, pos=first)
    operator.qtbot.mouseRelease(view, Qt.MouseButton.LeftButton, pos=last)
    operator.wait()


def show(operator, page, tab):
    page.show_tab(tab)
    operator.wait()


def test_calibrate_capture_and_survive_an_unplugging(operator, window, page, lab, qtbot):
    window.workspace.simulators = True
    for each in (window.lots, page):
        window.go_to(each)
    operator.wait()
    live = page.live
    camera = page.camera
    stage = live.stage
    qtbot.waitUntil(lambda: live.histograms.counts is not None)
    operator.click(camera.calibrate)
    operator.click(camera.next)
    assert "lies in view" in operator.notice
    for content in ("A plain sheet", "Only the card and ruler"):
        stage.content.setCurrentText(content)
        operator.click(camera.next)
    drag(operator, live.view, (19, 18), (96, 76))
    operator.click(camera.next)
    drag(operator, live.view, (192, 28), (448, 28))
    camera.length.setValue(50)
    operator.click(camera.next)
    assert page.feed.rig.lightbox.mm_per_pixel == pytest.approx(50 / 256, rel=0.01)
    stage.dim.click()
    operator.click(camera.check)
    assert "lamp or exposure has changed" in operator.notice
    stage.dim.click()

    drag(operator, live.view, (20, 300), (84, 336))
    drag(operator, live.view, (52, 318), (320, 180))
    assert lab.settings.camera.ellipse == pytest.approx([0.5, 0.5, 0.1, 0.1], abs=0.01)
    stage.unplug.click()
    qtbot.waitUntil(lambda: "sends no pictures" in operator.notice)
    stage.unplug.click()
    qtbot.waitUntil(lambda: operator.notice == "The camera is back.", timeout=20_000)

    show(operator, page, page.references)
    stage.content.setCurrentIndex(0)
    page.references.collection.setEditText("Set")
    page.references.cultivar.setEditText(CULTIVARS[0])
    page.references.cultivar.setFocus()
    operator.type([Qt.Key.Key_F5] * 3)
    operator.click(page.references.undo)
    operator.form.findChild(QLineEdit).setText("Wrong seeds")
    operator.submit()
    assert (len(references.captured(lab, "Set")), page.references.table.item(0, 1).text()) == (2, "2")
    assert page.references.withdrawn.item(0, 3).text() == "Wrong seeds"


def test_real_photographs_from_training_to_purity(operator, window, page, lab, rice, folder_of, shared, tmp_path):
    show(operator, page, page.models)
    operator.will_choose(folder_of("rice", {name: rice[name][:12] for name in ("Basmati", "Ipsala")}))
    operator.click(page.models.folder)
    operator.click(page.models.study)
    assert "Channel comparison" in str(page.models.view.blocks)
    operator.click(page.models.train)
    assert page.models.view.blocks[0].headline.startswith("Right on 100.0%")

    show(operator, page, page.purity)
    operator.click(page.purity.start)
    assert not operator.form.ok.isEnabled()
    operator.form.label.setCurrentText("Basmati")
    operator.submit()
    operator.will_choose(folder_of("lot", {"": rice["Basmati"][-8:] + rice["Ipsala"][-1:]}))
    operator.click(page.live.folder)
    operator.click(page.purity.bar.one)
    operator.click(page.purity.bar.every)
    assert len(results.current(lab, "L1").reads) == 9
    assert page.purity.view.blocks[0].tone == "caution" and "photograph more" in window.next_step.text()

    show(operator, page, page.tray)
    operator.will_choose(shared / "photos/trays/soybean_touching.jpg")
    operator.click(page.live.file)
    operator.click(page.tray.bar.one)
    operator.will_choose(tmp_path / "tray.csv")
    operator.click(page.tray.save_table)
    assert (page.tray.count.text(), len((tmp_path / "tray.csv").read_bytes().splitlines())) == ("30 seeds", 31)
    least = window.minimumSizeHint()
    assert least.width() <= 1340 and least.height() <= 690


def test_a_capture_is_corrected_on_its_picture(operator, window, page, lab, rice, folder_of, tmp_path):
    folder = folder_of("rice", {name: rice[name][:8] for name in ("Basmati", "Ipsala")})
    model = cultivars.train(references.in_folder(folder, Ellipse()), Recipe(), lambda _: None)
    purity.start(lab, "L1", cultivars.keep(lab, model, "Rice"), "Basmati", 90)
    tray = np.hstack([cv2.imread(str(path)) for path in rice["Basmati"][-4:]])
    cv2.circle(tray, (250, 25), 12, (60, 160, 230), cv2.FILLED)
    cv2.imwrite(str(tmp_path / "tray.png"), tray)
    show(operator, page, page.purity)
    operator.will_choose(tmp_path / "tray.png")
    operator.click(page.live.file)
    operator.click(page.purity.bar.one)
    assert "unidentified × 1" in operator.notice

    operator.click(page.purity.review)
    dialog = window.findChild(CaptureDialog)
    corrector = dialog.corrector
    operator.click(corrector.is_nothing)
    operator.click(corrector.editor.undo)
    assert corrector.tally.text() == "4 seeds and 1 unidentified"
    operator.click(corrector.editor.redo)
    assert not dialog.save.isEnabled()
    dialog.reason.setText("A crumb of tape")
    operator.click(dialog.save)
    assert (results.current(lab, "L1").unidentified, corrector.editor.undo.isEnabled()) == (0, True)
    dialog.reject()
