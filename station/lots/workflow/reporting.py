"""Gathering what is known of a lot, and issuing its report."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from languages import current, phrase, speaking, tr
from station.core.errors import InputError, SettingsError
from station.core.history import daily
from station.core.lab import Lab, Progress, find_lot, unwatched
from station.core.records.lots import IssuedReport, Lot
from station.core.records.outputs import write_output
from station.core.reports import formats
from station.core.settings import SPECIES_FILE
from station.core.text import plural, tidy
from station.germination.workflow import forecasting, sowing
from station.lightbox.workflow import results
from station.lots.report import changes
from station.lots.report import lot as lot_report
from station.lots.report.dossier import Dossier, SheetSeeds
from station.xray.analysis.grades import GradeAnalysis
from station.xray.records.grades import ASSISTED, GivenGrade
from station.xray.report import seeds
from station.xray.workflow import grading, numbering, viability
from station.yam.workflow import tally


def dossier(lab: Lab, code: str) -> Dossier:
    with lab.viewing(code) as (records, lot):
        sheets = [SheetSeeds(sheet, records.sheets.seeds(sheet)) for sheet in records.sheets.of_lot(lot.id)]
        grades, tests = records.grades.in_force(lot.id), records.germination.tests(lot.id)
        follow_ups = [sowing.findings(lab, records, lot, test) for test in tests]
        purity = results.findings(lab, records, lot)
        line = tally.of(records, lot)
        history = records.lots.events(lot)
        history += daily(phrase("Cut yams"), ((e.yam.recorded_by, e.settled_at, 1) for e in line.cut), "yam")
        history += daily(phrase("Graded blind"), ((g.evaluator, g.recorded_at, 1) for g in grades if not g.source))
        history += daily(
            phrase("Graded with suggestions"), ((g.evaluator, g.recorded_at, 1) for g in grades if g.source in ASSISTED)
        )
        history += daily(
            phrase("Photographed seeds"),
            ((c.recorded_by, c.recorded_at, c.seeds) for c in (purity.captures if purity else ())),
        )
        history += [entry for test in tests for entry in records.germination.entries(test)]
    history.sort(key=lambda event: datetime.fromisoformat(event.recorded_at))

    def numbered_picture(content: SheetSeeds) -> bytes:
        from station.xray.workflow.sheets import numbered_picture

        return numbered_picture(lab, content)

    rules, analysis = lab.rules.rules_for(lot.species), _analysis(lab, lot, grades)
    return Dossier(
        lab.settings.lab,
        lot,
        rules,
        history,
        sheets,
        grades,
        analysis,
        follow_ups,
        numbered_picture,
        purity,
        line if line.entries or line.faults else None,
        forecasting.of_lot(lab, code),
    )


def _analysis(lab: Lab, lot: Lot, grades: list[GivenGrade]) -> GradeAnalysis | None:
    if not grades:
        return None
    counts_as_sound = {name: grade.sound for name, grade in grading.scheme_of(lab, lot).items()}
    if unknown := {grade.grade for grade in grades} - set(counts_as_sound):
        raise SettingsError(
            tr(
                "The lot {code!r} has the grade {grade!r}, which the scheme {scheme!r} in {species_file} no longer "
                "lists. Put it back.",
                code=lot.code,
                grade=min(unknown),
                scheme=lot.scheme,
                species_file=lab.settings_path(SPECIES_FILE),
            )
        )
    return viability.from_grades({(grade.number, grade.evaluator): grade.grade for grade in grades}, counts_as_sound)


@dataclass(frozen=True)
class Reports:
    dossier: Dossier
    issued: list[IssuedReport]
    digest: changes.Digest
    """Of the report as it would be now."""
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
    digest = changes.digest(lot_report.build(known))
    return Reports(known, issued, digest, _changes(lab, code, issued[-1].digest, digest) if issued else [])


def _changes(lab: Lab, code: str, issued: changes.Digest, now: changes.Digest) -> list[str]:
    if (language := changes.language_of(issued)) == current():
        return changes.between(issued, now)
    with speaking(language):
        comparable = changes.digest(lot_report.build(dossier(lab, code)))
    return [tr("The report is in another language."), *changes.between(issued, comparable)]


def issue(lab: Lab, code: str, reason: str = "", progress: Progress = unwatched) -> IssuedReport:
    """The report in force: the last one if it still says all there is to say, or else a new one that cites it.

    Every format is rendered and kept now, so that each later copy is the same byte for byte.
    """
    reason = tidy(reason, tr("reason"))
    with lab.changing(code) as (records, lot):
        numbering.fix_all(records, lot)
    state = reports(lab, code)
    lot, stamp = state.dossier.lot, lab.stamp()
    if state.is_current:
        report = state.issued[-1]
    else:
        number, replaces = len(state.issued) + 1, state.issued[-1].identifier if state.issued else None
        details = lot_report.Issue(
            identifier(lot.code, number),
            number,
            stamp.recorded_at,
            stamp.recorded_by,
            replaces,
            state.changes,
            reason,
        )
        built, files = lot_report.build(state.dossier, details), {}
        for index, kind in enumerate(formats.RENDERERS):
            progress(index / len(formats.RENDERERS))
            files[kind] = formats.render(built, kind)
        progress(1)
        keys = {kind: lab.reports.put(data) for kind, data in files.items()}
        report = IssuedReport(number, details.identifier, reason, state.digest, keys, **vars(stamp))
    with lab.database.writing(stamp) as records:
        latest = find_lot(records, code)
        if latest.revision != lot.revision or len(records.lots.reports(lot)) != len(state.issued):
            raise InputError(
                tr("The lot {code!r} changed while its report was being made. Issue it again.", code=lot.code)
            )
        if not state.is_current:
            records.lots.add_report(lot, report)
            records.lots.log(lot.id, phrase("Issued a report"), report.identifier, reason)
        records.lots.change(lot, reported_revision=lot.revision)
    return report


def save(lab: Lab, code: str, path: Path, reason: str = "", progress: Progress = unwatched) -> IssuedReport:
    """Issues the report if need be, and writes a copy."""
    formats.check_target(path)
    report = issue(lab, code, reason, progress)
    return save_issued(lab, code, report.number, path)


def save_issued(lab: Lab, code: str, number: int, path: Path) -> IssuedReport:
    kind = formats.check_target(path)
    with lab.viewing(code) as (records, lot):
        issued = records.lots.reports(lot)
    if not 1 <= number <= len(issued):
        raise InputError(
            tr(
                "The lot {code!r} has {reports}, so none is number {number}.",
                code=lot.code,
                reports=plural(len(issued), "issued report"),
                number=number,
            )
        )
    report = issued[number - 1]
    write_output(path, lab.reports.get(report.files[kind], tr("report {identifier}", identifier=report.identifier)))
    return report


def save_draft(lab: Lab, code: str, path: Path) -> None:
    kind = formats.check_target(path)
    write_output(path, formats.render(lot_report.build(dossier(lab, code)), kind))


def save_sowing_map(lab: Lab, code: str, path: Path) -> None:
    """Fixes the seed numbers, since they are about to go onto paper."""
    if formats.check_target(path) != "pdf":
        raise InputError(tr("A sowing map is a PDF. End the name {path} in .pdf.", path=path))
    with lab.changing(code) as (records, lot):
        if not records.sheets.count_seeds(lot.id):
            raise InputError(tr("The lot {code!r} has no seeds to map. Import its radiographs first.", code=lot.code))
        numbering.fix_all(records, lot)
    write_output(path, formats.render(seeds.sowing_map(dossier(lab, code)), "pdf"))
