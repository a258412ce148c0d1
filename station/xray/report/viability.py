"""The X-ray result as report blocks, which the commands and the window show too."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from station.core.language import phrase, plural, tr
from station.core.reports import drawing
from station.core.reports.model import Block, Cell, Conclusion, Figure, Gallery, Paragraph, Table, number, percent
from station.core.reports.vocabulary import interval
from station.core.statistics.estimate import Estimate
from station.xray.analysis.grades import GradeAnalysis, OutOfLine
from station.xray.analysis.viability import Viability
from station.xray.report import plots

if TYPE_CHECKING:  # The plain command needs neither SciPy nor the database, and starts sooner without.
    from station.core.statistics.chains import Diagnosis
    from station.xray.analysis.gibbs import GibbsRun
    from station.xray.records.grades import GivenGrade

_PARAMETERS = {
    "sound_share": phrase("λ, the share that looks sound"),
    "p1": phrase("p1, a sound seed is called unsound"),
    "p2": phrase("p2, an unsound seed is called unsound"),
}


def conclusion(viability: Viability, remark: str = "") -> Conclusion:
    """The sound share as a conclusion, with its interval and what it does not mean."""
    return _conclusion(viability.sound_share, viability, remark)


def panel_conclusion(analysis: GradeAnalysis, remark: str = "") -> Conclusion:
    """The headline of grades whose evaluators are known. It names any who is out of line."""
    remarks = [remark, *map(out_of_line, analysis.out_of_line)]
    if analysis.out_of_line and analysis.pooled is None:
        remarks.append(tr("The paper's model does not allow for that."))
    elif analysis.pooled and analysis.pooled.rests_on_two:
        remarks.append(tr("The share therefore rests on the other two, and is less sure."))
    elif analysis.out_of_line:
        remarks.append(tr("The share allows for that."))
    found = _conclusion(analysis.sound_share, analysis.viability, " ".join(filter(None, remarks)))
    return replace(found, tone="caution") if analysis.out_of_line else found


def _conclusion(share: Estimate, viability: Viability, remark: str) -> Conclusion:
    basis = tr(
        "95% interval {share}%, from {seeds}.",
        share=interval(share, 100, 1),
        seeds=plural(viability.seeds, "graded seed", "graded seeds"),
    )
    headline = tr("{mean:.1f}% of the seeds look sound", mean=100 * share.mean)
    return Conclusion(tr("X-ray test"), headline, " ".join(filter(None, (basis, remark, viability.note))))


def out_of_line(found: OutOfLine) -> str:
    """What is wrong with an evaluator's grades. It gives none of them away."""
    if found.rows_down is None:
        return tr("{name} is out of line: their grades agree with the others' far too seldom.", name=found.evaluator)
    return tr(
        "{name} is out of line: from about seed {first} to {last}, their column fits {rows} away ({direction}).",
        name=found.evaluator,
        first=found.first_seed,
        last=found.last_seed,
        rows=tr("one row") if abs(found.rows_down) == 1 else tr("two rows"),
        direction=tr("each grade stands too low") if found.rows_down > 0 else tr("each grade stands too high"),
    )


def estimates(viability: Viability) -> Table:
    if viability.p1 is None:
        share = viability.sound_share
        return Table(
            tr("Plain share"),
            [tr("Quantity"), tr("Share"), tr("SD"), tr("95% interval")],
            [[tr("Looks sound"), number(share.mean, 4), number(share.sd, 4), interval(share)]],
        )
    rows: list[list[Cell]] = []
    for name, label in _PARAMETERS.items():
        estimate = getattr(viability, name)
        by_moments = number(getattr(viability.moments, name, None), 4)
        rows.append([tr(label), number(estimate.mean, 4), number(estimate.sd, 4), interval(estimate), by_moments])
    note = "" if viability.moments else tr("These votes have no admissible relative-frequency solution.")
    if viability.moments and any(row.graded_by < 3 for row in viability.by_votes):
        note = tr("The relative-frequency solution uses only the seeds with three grades or more.")
    return Table(
        tr("Mixture model"),
        [tr("Quantity"), tr("Mean"), tr("SD"), tr("95% HPD interval"), tr("Relative frequency")],
        rows,
        note,
    )


def by_votes(viability: Viability) -> Table:
    columns = [tr("Unsound votes"), tr("Seeds")]
    rows: list[list[Cell]] = [
        [tr("{votes} of {graded_by}", votes=row.votes, graded_by=row.graded_by), row.seeds]
        for row in viability.by_votes
    ]
    if viability.p1:
        columns += [tr("P(sound)"), tr("SD"), tr("95% HPD interval"), tr("Expected sound"), tr("Its 95% HPD interval")]
    for cells, row in zip(rows, viability.by_votes, strict=True):
        if row.p_sound and row.expected:
            cells += [number(row.p_sound.mean, 4), number(row.p_sound.sd, 4), interval(row.p_sound)]
            cells += [number(row.expected.mean, 1), interval(row.expected, digits=1)]
    return Table(tr("Seeds by their votes"), columns, rows)


def of_votes(viability: Viability) -> list[Table]:
    """All that the counts of votes say, whoever cast them."""
    parts = [estimates(viability), by_votes(viability)]
    if moments := viability.moments:
        rows: list[list[Cell]] = [
            [
                tr("{votes} of {graded_by}", votes=row.votes, graded_by=row.graded_by),
                row.seeds,
                number(chance, 4),
                number(expected, 1),
            ]
            for row, chance, expected in zip(viability.by_votes, moments.p_sound, moments.expected, strict=True)
        ]
        parts.append(
            Table(
                tr("The same by relative frequency"),
                [tr("Unsound votes"), tr("Seeds"), tr("P(sound)"), tr("Expected sound")],
                rows,
            )
        )
    return parts


def grade_shares(analysis: GradeAnalysis) -> Table:
    rows: list[list[Cell]] = [
        [tr(grade), tr("sound") if sound else tr("unsound"), percent(analysis.grade_shares[grade])]
        for grade, sound in analysis.counts_as_sound.items()
    ]
    note = tr("Each seed counts once, divided among the grades that it was given.")
    return Table(tr("Grades"), [tr("Grade"), tr("Counts as"), tr("Seeds, %")], rows, note)


def evaluators(analysis: GradeAnalysis) -> Table:
    judged = analysis.viability.p1 is not None
    columns = [tr("Evaluator"), tr("Seeds"), tr("Called sound, %")]
    if judged:
        columns += [tr("Sensitivity, %"), tr("Its 95% interval"), tr("Specificity, %"), tr("Its 95% interval")]
    rows = []
    for name, result in analysis.evaluators.items():
        sound = sum(share for grade, share in result.grade_shares.items() if analysis.counts_as_sound[grade])
        row: list[Cell] = [name, result.graded, percent(sound)]
        for estimate in filter(None, (result.sensitivity, result.specificity)):
            row += [percent(estimate.mean), interval(estimate, 100, 1)]
        rows.append(row)
    notes = []
    if judged:
        notes.append(tr("Sensitivity is the chance of spotting an unsound seed; specificity, of passing a sound one."))
    if analysis.fleiss_kappa is not None:
        notes.append(
            tr(
                "Fleiss' kappa on sound against unsound is {fleiss_kappa:.3f} (1 is full agreement, 0 is chance).",
                fleiss_kappa=analysis.fleiss_kappa,
            )
        )
    if len(rows) > 1:
        notes.append(tr("The evaluators disagree on {seeds}.", seeds=plural(len(analysis.disputed), "seed", "seeds")))
    return Table(tr("Evaluators"), columns, rows, " ".join(notes))


def tables(analysis: GradeAnalysis) -> list[Block]:
    """The details behind the headline. The paper's model is left out where an evaluator would spoil it."""
    parts: list[Block] = [grade_shares(analysis), evaluators(analysis)]
    if analysis.pooled is None:
        return [*parts, *of_votes(analysis.viability)]
    if analysis.out_of_line:
        return [*parts, Paragraph(tr("The paper's model is not shown, since it takes all evaluators to be alike."))]
    paper = Paragraph(tr("For comparison, the paper's model, which takes all evaluators to be alike:"))
    return [*parts, paper, *of_votes(analysis.viability)]


def figure(viability: Viability) -> Figure:
    return Figure(tr("Seeds by their unsound votes on X-ray"), partial(plots.votes, viability))


def disputed(analysis: GradeAnalysis, grades: Sequence["GivenGrade"]) -> Table:
    given: dict[int, dict[str, str]] = defaultdict(dict)
    for grade in grades:
        given[grade.number][grade.evaluator] = tr(grade.grade)
    rows: list[list[Cell]] = [
        [seed, *(given[seed].get(name) for name in analysis.evaluators)] for seed in sorted(analysis.disputed)
    ]
    return Table(tr("Disputed seeds"), [tr("Seed"), *analysis.evaluators], rows)


def sampling(run: "GibbsRun") -> list[Block]:
    chains, draws = run.chains["p1"].shape
    state = tr("have converged") if run.converged else tr("have NOT converged, so do not rely on these figures")
    rows = [_diagnosis_row(name, diagnosis) for name, diagnosis in run.diagnoses.items()]
    columns = [
        tr("Quantity"),
        "R-hat",
        tr("Effective draws"),
        tr("RL burn-in"),
        tr("RL run"),
        tr("RL factor"),
        tr("HW stationary"),
        tr("HW p"),
        tr("HW half-width"),
    ]
    note = tr("RL is Raftery-Lewis and HW is Heidelberger-Welch, both on the first chain.")
    return [
        Paragraph(tr("The {chains} chains of {draws:,} draws {state}.", chains=chains, draws=draws, state=state)),
        estimates(run.viability),
        Table(tr("Chain diagnostics"), columns, rows, note),
        Gallery([Figure(tr("Trace and density of each chain"), partial(drawing.traces, run.chains))], 1, 100),
    ]


def _diagnosis_row(parameter: str, diagnosis: "Diagnosis") -> list[Cell]:
    symbol, _, _ = tr(_PARAMETERS[parameter]).partition(",")
    row: list[Cell] = [symbol, number(diagnosis.rhat, 4), number(diagnosis.ess, 0)]
    if length := diagnosis.raftery_lewis:
        row += [length.burn_in, length.total, number(length.dependence_factor, 2)]
    else:
        row += [None, None, None]
    if welch := diagnosis.heidelberger_welch:
        row += [_passed(welch.stationary), number(welch.p, 3), _passed(welch.halfwidth_passed)]
    else:
        row += [None, None, None]
    return row


def _passed(outcome: bool | None) -> str | None:
    if outcome is None:
        return None
    return tr("passed") if outcome else tr("failed")
