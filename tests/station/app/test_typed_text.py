"""What is typed stays as it was typed, and in its place."""

import sys
from pathlib import Path

import pytest

from station.core import settings
from station.core.errors import SettingsError
from station.lots.workflow import correcting, reporting, status
from station.ui.commands import common
from tests.station.core.test_rules_in_force import with_minimum


def test_on_windows_only_paths_are_expanded(tmp_path, monkeypatch):
    for name in ("a.dcm", "b.dcm", "[c].dcm"):
        (tmp_path / name).touch()
    monkeypatch.setenv("PLACE", str(tmp_path))
    command = common._careful(lambda **given: given)
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        given = command(lot="$PLACE*~", files=[Path("$PLACE/?.dcm"), tmp_path / "[c].dcm"], sound=["*"])
    assert given == {"lot": "$PLACE*~", "files": [tmp_path / n for n in ("a.dcm", "b.dcm", "[c].dcm")], "sound": ["*"]}


@pytest.mark.parametrize("path", [r"C:\Users\lab", r"\\server\share", "D:\\"])
@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_windows_path_in_double_quotes_is_explained(tmp_path, path, ending):
    (tmp_path / "station.toml").write_text(f'[xray]\nexport_folder = "{path}"{ending}')
    with pytest.raises(SettingsError, match="single quotes"):
        settings.load(tmp_path)


def test_a_name_cannot_turn_its_line_round(seedlab, lab):
    seedlab("lot", "add", "L2", "--species", "Zea \u202emays", "--customer", "שלום")
    details = status.status(lab, "L2").lot.details
    assert (details.species, details.customer) == ("Zea mays", "שלום")


def test_a_clock_that_was_set_back_is_noticed_once(lab, clock):
    notices = []
    lab.notify = notices.append
    clock.skip(-3)
    for customer in ("One", "Two"):
        correcting.correct(lab, "L1", "Typed wrong", customer=customer)
    assert len(notices) == 1 and "2026-03-02 09:00" in notices[0]
    assert [event.action for event in reporting.dossier(lab, "L1").history].count("The clock was behind") == 1


def test_packaged_rules_are_listed_and_answered(seedlab, lab, new_release):
    new_release(with_minimum(65))
    assert "1. Brachiaria brizantha, minimum_germination: 60 → 65" in seedlab("rules").out
    seedlab("rules", "--accept", "2", status=2)
    assert seedlab("rules", "--accept", "1", "--json") == {"offers": []}
    assert lab.rules.rules_for("Brachiaria brizantha").minimum_germination == 65
