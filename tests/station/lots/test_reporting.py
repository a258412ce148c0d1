import json

import pytest

from station.core import configuration
from station.core.errors import InputError
from station.lots.workflow import correcting, reporting
from station.xray.workflow import grading, sheets

pytestmark = pytest.mark.usefixtures("either_database")


def test_an_issued_report_is_kept_and_a_reissue_says_what_changed(xrayed, three_evaluators, table, tmp_path):
    grading.import_table(xrayed, "L1", three_evaluators)
    first, again, second = (tmp_path / name for name in ("first.pdf", "again.pdf", "second.json"))
    assert reporting.save(xrayed, "L1", first).identifier == "L1-R1"
    assert reporting.save(xrayed, "L1", again).identifier == "L1-R1"

    grading.import_table(xrayed, "L1", table("seed,A,B,C", "4,empty,empty,empty"))
    correcting.correct(xrayed, "L1", customer="Acme")
    assert reporting.save(xrayed, "L1", second, "seed 4 was mistyped").identifier == "L1-R2"
    issue = json.loads(second.read_bytes())["report"]
    assert (issue["replaces"], issue["reason"], issue["issued_by"]) == ("L1-R1", "seed 4 was mistyped", "Analyst")
    assert {"Customer: Acme (new)", "Table “Seeds” differs in: 4."} < set(issue["changes"])
    assert any(change.startswith("X-ray test:") and "(was: " in change for change in issue["changes"])

    reporting.save_issued(xrayed, "L1", 1, again)
    assert again.read_bytes() == first.read_bytes()


def test_a_change_of_settings_outdates_the_report(lab):
    reporting.issue(lab, "L1")
    configuration.save(lab, {"lab": {"name": "New name"}})
    assert reporting.reports(lab, "L1").changes == ["Laboratory: New name (new)"]


def test_a_draft_or_a_mistyped_path_issues_nothing(xrayed, tmp_path):
    reporting.save_draft(xrayed, "L1", tmp_path / "draft.csv")
    assert "DRAFT" in (tmp_path / "draft.csv").read_text(encoding="utf-8")
    for path in (tmp_path / "report.docx", tmp_path / "missing" / "report.pdf"):
        with pytest.raises(InputError, match="report"):
            reporting.save(xrayed, "L1", path)
    assert reporting.reports(xrayed, "L1").issued == []
    assert not sheets.one(xrayed, "L1", 1).sheet.numbers_fixed


def test_a_lot_that_changes_meanwhile_is_not_reported(lab):
    with pytest.raises(InputError, match="changed while"):
        reporting.issue(lab, "L1", progress=lambda share: correcting.correct(lab, "L1", customer=str(share)))
    assert reporting.reports(lab, "L1").issued == []
