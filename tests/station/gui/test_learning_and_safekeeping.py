from PyQt6.QtCore import Qt

from station.gui.xray.session import SessionScreen
from station.workflows import grading


def test_galleries_come_before_the_doubtful_seeds(demo_folder, operator, window, lab):
    operator.open("DEMO-3")
    tab = window.xray.grading
    tab.name.setEditText("Ana")
    operator.click(tab.assist)
    rejected = tab.session.seeds.item(0)
    rejected.setSelected(True)
    number, shown = int(rejected.text()), 0
    while not isinstance(tab.session, SessionScreen):
        shown += tab.session.seeds.count()
        operator.type([Qt.Key.Key_Return])
    assert grading.panel(lab, "DEMO-3").graded == {"Ana": shown - 1}
    operator.wait()
    assert tab.session.viewer.seed.number <= number


def test_back_up_verify_and_restore(operator, window, xrayed, tmp_path):
    window.go_to(window.settings)
    buttons = window.settings.safekeeping
    operator.will_choose(tmp_path / "b.zip")
    operator.click(buttons.backup)
    min(xrayed.folder.glob("images/*/*")).write_bytes(b"")
    operator.click(buttons.verify)
    assert operator.notice == "Damage was found."
    operator.submit()
    operator.will_choose(tmp_path / "b.zip", folder=tmp_path / "new")
    operator.click(buttons.restore)
    assert "Restored into" in operator.notice and len(list((tmp_path / "new").glob("images/*/*"))) == 2
