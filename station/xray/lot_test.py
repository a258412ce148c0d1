"""The X-ray test, as a test of a lot. It says how sound the seeds look, and passes or fails no lot."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Any

from station.core.lab import Lab
from station.core.language import phrase, tr
from station.core.lot_test import Chapter, Finding, LotTest, Step, Urgency
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.core.reports.model import Cell
from station.core.settings.species import SpeciesSettings
from station.xray import steps
from station.xray.records.sheets import Sheet, SheetRecords
from station.xray.report import chapter
from station.xray.results import XrayPremises
from station.xray.workflow import numbering, results

XrayFinding = Finding[XrayPremises, list[Sheet]]


class XrayLotTest(LotTest[XrayPremises, list[Sheet]]):
    """The X-ray test of a lot.

    Its finding holds only the sheets. The grades are analysed for the chapter, since that takes longer.
    """

    key = XrayPremises.key
    title = phrase("X-ray test")

    def premises(self, records: Transaction, lot: Lot, rules: SpeciesSettings) -> XrayPremises | None:
        return results.present_premises(lot, rules) if SheetRecords(records).of_lot(lot.id) else None

    def finding(self, records: Transaction, lot: Lot, premises: XrayPremises) -> XrayFinding:
        sheets = SheetRecords(records)
        return Finding(
            result=sheets.of_lot(lot.id),
            premises=premises,
            seeds=sheets.count_seeds(lot.id),
            has_result=lot.scheme is not None,
        )

    def chapter(self, lab: Lab, records: Transaction, lot: Lot, finding: XrayFinding) -> Chapter:
        return chapter.build(results.gather(lab, records, lot, finding.premises))

    def chapter_if_untested(self, lab: Lab, records: Transaction, lot: Lot) -> Chapter:
        return chapter.build(results.gather(lab, records, lot, results.present_premises(lot, lab.rules)))

    def next_step(self, records: Transaction, lot: Lot, finding: XrayFinding | None, today: date) -> Step | None:
        if finding is None:
            return steps.IMPORT
        if any(sheet.confirmed_by is None for sheet in finding.result):
            return steps.CONFIRM
        if lot.grading_closed:
            return None
        return steps.GRADE if finding.has_result else replace(steps.GRADE, urgency=Urgency.OPTIONAL)

    def facts(self, report: Mapping[str, Any]) -> dict[str, Any]:
        return chapter.facts(report)

    def list_cells(self, finding: XrayFinding | None) -> dict[str, Cell]:
        return {tr("Seeds X-rayed"): finding.seeds if finding else 0}

    def list_fields(self, finding: XrayFinding | None) -> dict[str, Any]:
        return {"seeds": finding.seeds if finding else 0}

    def before_report(self, records: Transaction, lot: Lot) -> None:
        numbering.fix_all(records, lot)
