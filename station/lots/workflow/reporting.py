"""Gathering what is known of a lot, and issuing its report."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from station.core.errors import DamageError, InputError
from station.core.lab import Lab, Progress, find_lot, unwatched
from station.core.language import ENGLISH, current, phrase, plural, tr
from station.core.records.lots import IssuedReport
from station.core.records.outputs import write_output
from station.core.records.repository import Stamp
from station.core.reports import formats
from station.core.text import tidy
from station.lots.report import changes
from station.lots.report import lot as lot_report
from station.lots.results import Dossier
from station.lots.workflow import judging

_LANGUAGE = "/language"
"""The key of a report's language in its ``digest``."""


def dossier(lab: Lab, code: str) -> Dossier:
    """Gather what each test says of the lot, as it is at one moment."""
    with lab.viewing(code) as (records, lot):
        assessment = judging.assess(lab, records, lot, lab.rules)
        chapters = [
            test.chapter(lab, records, lot, finding) if finding else test.chapter_if_untested(lab, records, lot)
            for test, finding in assessment.findings.items()
        ]
        history = records.lots.events(lot)
    history += [event for chapter in chapters for event in chapter.history]
    history.sort(key=lambda event: datetime.fromisoformat(event.recorded_at))
    return Dossier(lab.settings.lab, assessment, chapters, history)


@dataclass(frozen=True)
class Reports:
    """A lot's issued reports, beside what a report would say now."""

    dossier: Dossier
    issued: list[IssuedReport]
    changes: list[str]
    """Since the last issue."""

    @property
    def is_current(self) -> bool:
        return bool(self.issued) and not self.changes


def identifier(code: str, number: int) -> str:
    return f"{code}-R{number}"


def reports(lab: Lab, code: str) -> Reports:
    known = dossier(lab, code)
    with lab.viewing(code) as (records, lot):
        issued = records.lots.reports(lot)
    return Reports(known, issued, _changes_since(lab, issued[-1], known) if issued else [])


def _changes_since(lab: Lab, last: IssuedReport, known: Dossier) -> list[str]:
    try:
        reported = json.loads(lab.reports.get(last.files["json"], last.identifier))
    except DamageError:
        return [tr("The stored copy of {identifier} is damaged, and cannot be compared.", identifier=last.identifier)]
    present = json.loads(formats.render(lot_report.build(known), "json"))
    found = changes.between(reported, present, lab.lot_tests)
    if last.digest.get(_LANGUAGE, ENGLISH) != current():
        found.insert(0, tr("The report is in another language."))
    return found


def issue(lab: Lab, code: str, reason: str = "", progress: Progress = unwatched) -> IssuedReport:
    """The report in force: the last one if no fact has changed, or else a new one that cites it.

    Its verdicts stand from now on.
    """
    reason = tidy(reason, tr("reason"))
    with lab.changing(code) as (records, lot):
        for test in lab.lot_tests:
            test.before_report(records, lot)
    state = reports(lab, code)
    lot = state.dossier.lot
    if state.dossier.assessment.premises_are_lost:
        raise InputError(
            tr("The last report of the lot {code!r} cannot be read. Restore it, or rejudge the lot.", code=code)
        )
    stamp = lab.stamp()
    report = state.issued[-1] if state.is_current else _render(lab, state, stamp, reason, progress)
    with lab.database.writing(stamp) as records:
        latest = find_lot(records, code)
        if latest.revision != lot.revision or len(records.lots.reports(lot)) != len(state.issued):
            raise InputError(
                tr("The lot {code!r} changed while its report was being made. Issue it again.", code=lot.code)
            )
        if not state.is_current:
            records.lots.add_report(lot, report)
            records.lots.log(lot.id, phrase("Issued a report"), report.identifier, reason)
        judging.let_stand(records, state.dossier.assessment)
        records.lots.change(lot, reported_revision=lot.revision)
    return report


def _render(lab: Lab, state: Reports, stamp: Stamp, reason: str, progress: Progress) -> IssuedReport:
    """Render and store every format of a new issue now, so that each later copy is the same byte for byte."""
    number = len(state.issued) + 1
    details = lot_report.Issue(
        identifier=identifier(state.dossier.lot.code, number),
        number=number,
        issued_at=stamp.recorded_at,
        issued_by=stamp.recorded_by,
        replaces=state.issued[-1].identifier if state.issued else None,
        changes=state.changes,
        reason=reason,
    )
    report = lot_report.build(state.dossier, details)
    files = {}
    for index, kind in enumerate(formats.RENDERERS):
        progress(index / len(formats.RENDERERS))
        files[kind] = formats.render(report, kind)
    progress(1)
    return IssuedReport(
        number=number,
        identifier=details.identifier,
        reason=reason,
        digest={} if current() == ENGLISH else {_LANGUAGE: current()},
        files={kind: lab.reports.put(data) for kind, data in files.items()},
        recorded_at=stamp.recorded_at,
        recorded_by=stamp.recorded_by,
    )


def save(lab: Lab, code: str, path: Path, reason: str = "", progress: Progress = unwatched) -> IssuedReport:
    """Issues the report if need be, and writes a copy."""
    formats.check_target(path)
    report = issue(lab, code, reason, progress)
    return save_issued(lab, code, report.number, path)


def save_issued(lab: Lab, code: str, number: int, path: Path) -> IssuedReport:
    """Write a copy of an issued report, in the format that the path names."""
    kind = formats.check_target(path)
    with lab.viewing(code) as (records, lot):
        issued = records.lots.reports(lot)
    if not 1 <= number <= len(issued):
        raise InputError(
            tr(
                "The lot {code!r} has {reports}, so none is number {number}.",
                code=lot.code,
                reports=plural(len(issued), "issued report", "issued reports"),
                number=number,
            )
        )
    report = issued[number - 1]
    write_output(path, lab.reports.get(report.files[kind], tr("report {identifier}", identifier=report.identifier)))
    return report


def save_draft(lab: Lab, code: str, path: Path) -> None:
    kind = formats.check_target(path)
    write_output(path, formats.render(lot_report.build(dossier(lab, code)), kind))
