import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QApplication

from drivers.simulators.grbl import SimulatedGrbl
from station.records.line import Kind
from station.workflows import configuration
from station.workflows.line import demo, devices, shapes, tally


@pytest.fixture
def carriage(lab, monkeypatch):
    demo.set_up(lab)
    configuration.save_devices(lab, {"cutter": {"feed_mm_min": 30_000, "stroke_seconds": 0.1, "return_seconds": 0.1}})
    device = SimulatedGrbl()
    device.carriage.acceleration = 20_000
    monkeypatch.setitem(devices.SIMULATED_CUTTERS, "grbl", lambda: device)
    return device.carriage


@pytest.fixture
def show(operator, window, carriage):
    def go(tab):
        window.go_to(window.line)
        window.line.setCurrentWidget(tab)
        operator.wait()
        return tab

    operator.open()
    return go


@pytest.fixture
def run(operator, window, lab, show, shape_model):
    """The line started, and a yam measured."""
    shapes.keep(lab, shape_model)
    run = show(window.line.run)
    run.sample = type(run.sample)(np.random.default_rng(3))
    operator.click(run.start)
    operator.form.target.setValue(250)
    operator.submit()
    run.readings[0].setFocus()
    operator.type([Qt.Key.Key_F5] * 4)
    return run


def test_only_the_deliberate_signal_cuts(operator, window, run, show, carriage, lab, qtbot):
    cuts = run.view.planned.plan.cuts_mm
    operator.type(["4", Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space])
    carriage.guard_open = True
    qtbot.waitUntil(lambda: "guard is open" in run.state.text())
    operator.type([Qt.Key.Key_F9])
    assert not carriage.strokes
    carriage.guard_open = False
    qtbot.waitUntil(run.cut.isEnabled)
    carriage.start_input = True
    qtbot.waitUntil(lambda: "Yams 1" in run.counts.text(), timeout=30_000)
    assert carriage.strokes == cuts
    show(window.line.checks).weight.setFocus()
    operator.type([Qt.Key.Key_F5])
    assert tally.current(lab, "L1").cut[0].weighed[1] == pytest.approx(250, 0.3)


@pytest.mark.parametrize("closing", [False, True])
def test_escape_or_closing_stops_a_paused_yam(operator, window, run, carriage, lab, qtbot, closing):
    run.cut.click()
    qtbot.waitUntil(lambda: bool(carriage.strokes))
    run.pause.click()
    window.close() if closing else qtbot.keyClick(QApplication.focusWidget() or window, Qt.Key.Key_Escape)
    if not closing:
        qtbot.waitUntil(run.set_aside.isVisible)
        assert not run.start.isVisible()
        operator.click(run.set_aside)
        operator.submit()
    assert not carriage.blade_on
    assert [entry.state for entry in tally.current(lab, "L1").entries] == [Kind.UNKNOWN if closing else Kind.SET_ASIDE]


def test_set_up_finds_the_offset_and_never_fires(operator, window, show, carriage, lab, qtbot, shape_model):
    shapes.keep(lab, shape_model)
    setup = show(window.line.setup)
    for button in (setup.test, setup.home, setup.dry, setup.jogs[-1], setup.here):
        qtbot.waitUntil(button.isEnabled)
        operator.click(button)
    assert (lab.settings.cutter.blade_offset_mm, carriage.strokes) == (10, [])


def test_training_yams_are_measured_and_fitted(operator, window, show, lab, yams):
    shapes.add_training(lab, "Field 1", yams)
    training = show(window.line.training)
    training.reading.setFocus()
    while not training.save.isEnabled():
        operator.type([Qt.Key.Key_F5])
    operator.click(training.save)
    operator.click(show(window.line.model).fit)
    card = shapes.load(lab, shapes.kept(lab)[0]).card
    assert (card.yams, card.simulated) == (41, True)


def test_the_gauge_page_shows_a_reading_and_its_traffic(operator, window, show):
    page = show(window.line.devices)
    operator.click(page.test)
    operator.wait()
    assert (page.value.text(), "01A+" in page.traffic.toPlainText()) == ("50 mm", True)
