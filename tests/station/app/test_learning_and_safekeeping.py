from contextlib import closing

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QLineEdit

from station.app.benches import open_lab
from station.lots.workflow import status
from station.xray.gui.session import SessionScreen
from station.xray.workflow import grading


def test_galleries_come_before_the_doubtful_seeds(demo_folder, operator, window, lab):
    operator.open("DEMO-3")
    tab = window.xray.grading
    tab.name.setEditText("Ana")
    operator.click(tab.assist)
    rejected = tab.session.seeds.item(0)
    rejected.setSelected(True)
    number = int(rejected.text())
    shown = 0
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


def test_the_daily_backup_makes_itself_and_says_when_it_cannot(operator, window, lab, clock, tmp_path):
    line = window.daily_backup
    disk = tmp_path / "disk"
    window.go_to(window.settings)
    operator.wait()
    assert not line.isVisible()
    window.settings.backup_folder.setText(str(disk))
    operator.click(window.settings.save)
    assert line.isVisible() and "is not there" in line.text.text()
    disk.mkdir()
    operator.click(line.button)
    assert (line.isVisible(), len(list(disk.iterdir()))) == (False, 1)
    for days in (0, 1):
        clock.skip(days)
        line.look()
        operator.wait()
    assert [path.name for path in sorted(disk.iterdir())] == [f"seedlab-daily-2026-03-0{day}.zip" for day in (2, 3)]


def test_the_lab_moves_to_a_server_from_the_window(operator, window, lab, server_url, tmp_path):
    window.go_to(window.settings)
    operator.click(window.settings.safekeeping.move_lab)
    url, shared = operator.form.findChildren(QLineEdit)
    url.setText(server_url)
    operator.click(operator.form.ok)
    assert "shared folder is empty" in operator.form.problem.text()
    shared.setText(str(tmp_path / "share"))
    (tmp_path / "share").mkdir()
    operator.submit()
    assert "has moved" in operator.notice
    with closing(open_lab(lab.folder)) as moved:
        assert moved.settings.records.url == server_url and status.status(moved, "L1")
