"""A lot's test report."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any

from languages import phrase, tr
from station import SOFTWARE
from station.core.records.lots import Event
from station.core.reports.model import (
    SIMULATED,
    Block,
    Cell,
    Facts,
    Finding,
    Gallery,
    Paragraph,
    Report,
    Section,
    Signatures,
    Table,
)
from station.core.text import first_few, plural
from station.germination.report import counts
from station.lightbox.report import purity
from station.lots.report.dossier import Dossier
from station.xray.records.grades import CONFIRMED, any_assisted
from station.xray.report import learning, seeds, viability
from station.yam.report import line

HISTORY = phrase("Who did what")

_SCOPE = phrase(
    "The results concern only the sample as it was received and tested. This is a test report. It is not an "
    "ISTA certificate, and claims no conformity with the ISTA Rules."
)
_XRAY = phrase(
    "X-ray test. Seeds were found and numbered in each radiograph by software. Evaluators graded each seed, "
    "and every grade counts as sound or unsound as the table of grades shows. "
)
_MIXTURE = phrase(
    "The share λ of sound seeds comes from a mixture of two binomial distributions of the unsound votes, which "
    "allows for the evaluators' errors. Priors are uniform, with p1 < 0.5 < p2, and the posterior is integrated "
    "directly. An HPD interval is the shortest that holds 95% of the posterior. Each evaluator's sensitivity and "
    "specificity come from a latent-class model, and are judged against the other evaluators."
)
_PLAIN = phrase("The share is the mean of each seed's share of sound grades, with Wilson's interval.")
_GERMINATION = phrase(
    "Germination test. Germination is the percentage of normal seedlings, rounded to a whole number with halves "
    "upward; the other outcomes are rounded so that all total 100. The range between replicates is checked "
    "against Miles' tolerance at 2.5%. Decision rule: a lot passes when its replicates are within tolerance and "
    "its rounded germination reaches the minimum, with no allowance for sampling error. The X-ray result plays "
    "no part in the verdict."
)


@dataclass(frozen=True)
class Issue:
    identifier: str
    number: int
    issued_at: str
    issued_by: str
    replaces: str | None
    """The identifier of the report before it."""
    changes: Sequence[str]
    reason: str


def findings(dossier: Dossier) -> list[Finding]:
    current = dossier.tests[-1] if dossier.tests else None
    results = [purity.lot_finding(dossier.purity)] if dossier.purity else []
    results += [line.finding(dossier.line)] if dossier.line else []
    if current or dossier.sheets or not results:
        results.append(counts.finding(current, dossier.rules.specification))
    if analysis := dossier.analysis:
        remarks = []
        if dossier.forecast and dossier.forecast.forecast and not (current and current.standing.result):
            results.append(learning.forecast(dossier.forecast))
        if any_assisted(dossier.grades):
            remarks.append(tr("Assisted grading: one person confirmed a model's suggestions, and was not blind."))
        if ungraded := dossier.seeds - analysis.viability.seeds:
            remarks.append(tr("Not graded: {seeds}.", seeds=plural(ungraded, "seed")))
        if not dossier.lot.grading_closed:
            remarks.append(tr("Grading is still open."))
        results.append(viability.finding(analysis.viability, " ".join(remarks)))
    elif dossier.sheets:
        results.append(
            Finding(
                tr("X-ray test"),
                tr("Not graded yet"),
                tr("{seeds} were radiographed.", seeds=plural(dossier.seeds, "seed")),
            )
        )
    return results


def build(dossier: Dossier, issue: Issue | None = None) -> Report:
    """A draft, unless it is given its ``issue``."""
    lot, analysis, tests = dossier.lot, dossier.analysis, dossier.tests
    records = seeds.seed_records(dossier)
    sections = [Section(tr("Result"), findings(dossier)), Section(tr("Lot"), [Facts(_identity(dossier))])]
    if issue:
        sections.append(Section(tr("This report"), _issue_blocks(issue)))
    figures = [counts.figure(tests[-1].standing)] if tests and tests[-1].has_counts else []
    figures += [viability.figure(analysis.viability)] if analysis else []
    if figures:
        sections.append(Section(tr("At a glance"), [Gallery(figures, 2, 54)]))
    if tests:
        earlier = [counts.all_tests(tests)] if len(tests) > 1 else []
        sections.append(Section(tr("Germination"), [*counts.blocks(tests[-1], analysis), *earlier]))
    if analysis:
        sections.append(Section(tr("X-ray grading"), viability.tables(analysis)))
    if dossier.purity:
        sections.append(Section(tr("Cultivar purity"), purity.blocks(dossier.purity)))
    if dossier.line:
        sections.append(Section(tr("Yam cutting"), line.blocks(dossier.line)))
    if dossier.sheets:
        sections.append(Section(tr("Radiographs"), [seeds.sheet_table(dossier.sheets), seeds.pictures(dossier)]))
    sections += [
        Section(tr(HISTORY), [history(dossier.history)]),
        Section(tr("Method"), _method(dossier)),
        Section(tr("Signatures"), [Signatures([tr("Analyst"), tr("Authorised by")])]),
    ]
    if dossier.sheets:
        evaluators = list(analysis.evaluators) if analysis else []
        sections.append(Section(tr("Files"), [seeds.sheet_sources(dossier.sheets)], on_paper=False))
        sections.append(Section(tr("Seeds"), [seeds.seed_table(records, evaluators)], on_paper=False))
    if dossier.purity:
        sections.append(Section(tr("Photographs"), [purity.read_table(dossier.purity)], on_paper=False))
    if dossier.line:
        sections.append(Section(tr("Pieces"), [line.piece_table(dossier.line)], on_paper=False))
    marks = ([] if issue else [tr("DRAFT: not issued")]) + ([tr(SIMULATED)] if lot.simulated else [])
    data = {
        "title": tr("Test report"),
        "report": issue and asdict(issue),
        "software": SOFTWARE,
        "lab": dossier.lab.model_dump(),
        **document(dossier),
        "findings": [asdict(finding) for finding in findings(dossier)],
        "method": [paragraph.text for paragraph in _method(dossier)],
        "seed_records": records,
        "history": [asdict(event) for event in dossier.history],
    }
    identifier = issue.identifier if issue else tr("{code}, draft", code=lot.code)
    return Report(tr("Test report"), identifier, dossier.lab.name, dossier.lab.address, marks, sections, data)


def document(dossier: Dossier) -> dict[str, Any]:
    """The lot and its results, for programs."""
    lot, analysis = dossier.lot, dossier.analysis
    tests = [
        {
            "sown_on": entry.test.sown_on,
            "count_days": entry.test.count_days,
            "next_count_on": entry.test.next_count_on,
        }
        | entry.standing.document()
        | {"votes_against_outcomes": [asdict(row) for row in counts.against_votes(entry, analysis)]}
        for entry in dossier.tests
    ]
    sheets = [
        {
            name: getattr(content.sheet, name)
            for name in ("number", "file_name", "frame", "sha256", "method", "confirmed_by")
        }
        | {
            "mm_per_pixel": content.sheet.row_mm and [content.sheet.row_mm, content.sheet.column_mm],
            "seeds": len(content.seeds),
        }
        for content in dossier.sheets
    ]
    return {
        "lot": lot.code,
        **asdict(lot.details),
        "simulated": lot.simulated,
        "seeds": dossier.seeds,
        "sheets": sheets,
        "grades": len(dossier.grades),
        "grading_closed": lot.grading_closed,
        "assisted": any_assisted(dossier.grades),
        "forecast": dossier.forecast and asdict(dossier.forecast),
        "viability": analysis and analysis.document(),
        "germination": tests[-1] if tests else None,
        "earlier_germination_tests": tests[:-1],
        "line": dossier.line and line.document(dossier.line),
        "purity": dossier.purity and purity.document(dossier.purity),
    }


def history(events: Sequence[Event]) -> Table:
    """One person's run of the same action on one day is one row."""
    rows: list[list[Cell]] = []
    for (_, by, action, reason), run in groupby(
        events, lambda e: (e.recorded_at[:10], e.recorded_by, e.action, e.reason)
    ):
        same = list(run)
        detail = first_few([event.detail for event in same if event.detail], 40)
        rows.append(
            [
                local_time(same[-1].recorded_at),
                by,
                tr(action),
                " ".join(filter(None, (detail, reason and tr("(reason: {reason})", reason=reason)))),
            ]
        )
    return Table(tr("History"), [tr("When"), tr("Who"), tr("What"), tr("Details")], rows)


def local_time(stamp: str) -> str:
    return stamp[:16].replace("T", " ")


def _identity(dossier: Dossier) -> list[tuple[str, str]]:
    lot = dossier.lot
    facts = {
        tr("Lot"): lot.code,
        tr("Species, as stated"): lot.species,
        tr("Cultivar, as stated"): lot.cultivar,
        tr("Customer"): lot.customer,
        tr("Sample"): lot.sample,
        tr("Sampled on"): lot.sampled_on,
        tr("Received on"): lot.received_on,
    }
    return [(label, str(value)) for label, value in facts.items() if value]


def _issue_blocks(issue: Issue) -> list[Block]:
    facts = [
        (tr("Identifier"), issue.identifier),
        (
            tr("Issued"),
            tr("{issued_at} by {issued_by}", issued_at=local_time(issue.issued_at), issued_by=issue.issued_by),
        ),
    ]
    if issue.replaces is None:
        return [Facts(facts)]
    facts += [(tr("Replaces"), issue.replaces), *([(tr("Reason"), issue.reason)] if issue.reason else [])]
    return [
        Facts(facts),
        Table(
            tr("Changes since {replaces}", replaces=issue.replaces),
            [tr("What changed")],
            [[change] for change in issue.changes],
        ),
    ]


def _method(dossier: Dossier) -> list[Paragraph]:
    texts = []
    if analysis := dossier.analysis:
        imported = sum(bool(grade.source) for grade in dossier.grades)
        blind = len(dossier.grades) - imported
        sources = [tr("Given blind on screen: {grades}. ", grades=plural(blind, "grade"))] * bool(blind)
        sources += [tr("Imported from tables: {grades}. ", grades=plural(imported, "grade"))] * bool(imported)
        if any_assisted(dossier.grades):
            confirmed = sum(grade.source == CONFIRMED for grade in dossier.grades)
            sources = [
                tr(
                    "Suggestions confirmed in galleries: {confirmed}. Graded one by one: {imported}. ",
                    confirmed=confirmed,
                    imported=imported - confirmed,
                )
            ]
        texts.append(tr(_XRAY) + "".join(sources) + tr(_MIXTURE if analysis.viability.p1 else _PLAIN))
    if dossier.tests:
        texts.append(tr(_GERMINATION))
    if dossier.purity:
        texts.append(tr(purity.METHOD))
    if dossier.line:
        texts.append(tr(line.METHOD))
    return [Paragraph(text) for text in (*texts, tr(_SCOPE))]
