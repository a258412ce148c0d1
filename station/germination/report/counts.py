"""The germination result as report blocks, which the commands and the window show too."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from functools import partial

from station.core.language import phrase, plural, tr
from station.core.reports.model import Block, Cell, Conclusion, Facts, Figure, Table, number
from station.core.reports.vocabulary import interval
from station.core.text import first_few
from station.germination.analysis import progress
from station.germination.analysis.percentages import OUTCOMES, Germination, Speed
from station.germination.analysis.progress import CUT_TEST, STAINS, GerminationSummary, Verdict, VotesAndOutcomes
from station.germination.report import conditions, plots
from station.germination.results import GerminationState, box_name

Votes = Mapping[int, tuple[int, int]]
"""By seed number, its unsound votes and how many graded it."""

_TITLE = phrase("Germination test")


def conclusion(current: GerminationState | None, specification: str = "") -> Conclusion:
    """The test's verdict in words, or why it has none."""
    if current is None:
        return Conclusion(
            tr(_TITLE), tr("Not tested"), tr("Without this test, the lot gets no pass or fail for germination.")
        )
    summary = current.summary
    result = current.summary.result
    if result is None:
        text = tr(
            "So far {normal} of {seeds} gave normal seedlings, and {waiting} have no final outcome. The final count "
            "is on day {count_days}.",
            normal=summary.so_far["normal"],
            seeds=plural(summary.sown, "seed", "seeds"),
            waiting=summary.waiting,
            count_days=current.test.count_days[-1],
        )
        if summary.too_many_astray:
            return Conclusion(tr(_TITLE), tr("In progress: no verdict yet"), f"{text} {astray(summary)}", "caution")
        return Conclusion(tr(_TITLE), tr("In progress: no verdict yet"), text)

    percent = result.percentages["normal"]
    minimum = summary.minimum_percent
    sentences = [
        tr(
            "{normal} of {seeds} gave normal seedlings.",
            normal=result.counts["normal"],
            seeds=plural(result.seeds, "seed", "seeds"),
        )
    ]
    if summary.lost or summary.extra:
        sentences.append(astray(summary))
    if summary.verdict is Verdict.RETEST and result.tolerance and not result.tolerance.within:
        sentences.append(
            tr(
                "The replicates differ by {observed_range} points, and chance explains at most {tolerated_range}. The "
                "mean of {percent}% is not a valid result. Repeat the test.",
                observed_range=result.tolerance.observed_range,
                tolerated_range=result.tolerance.tolerated_range,
                percent=percent,
            )
        )
    if summary.verdict is Verdict.RETEST:
        return Conclusion(tr(_TITLE), tr("No verdict: a retest is needed"), " ".join(sentences), "caution")
    if summary.verdict is Verdict.TOO_FEW_SEEDS:
        sentences.append(tr("A pass or fail needs {required:,} seeds. Test more.", required=summary.seeds_required))
        headline = tr("Germination {percent}%: too few seeds for a verdict", percent=percent)
        return Conclusion(tr(_TITLE), headline, " ".join(sentences), "caution")
    if minimum is None:
        sentences.append(tr("No minimum is set for this species, so the test gives no pass or fail."))
    else:
        citation = f" ({specification})" if specification else ""
        sentences.append(tr("The minimum is {minimum}%", minimum=minimum) + citation + ".")
    if result.tolerance is None:
        sentences.append(tr("There is one replicate, so no tolerance could be checked."))
    if summary.needs_tetrazolium:
        sentences.append(tr("With 5% fresh seeds or more, their viability should be confirmed by tetrazolium."))
    if summary.verdict is Verdict.PASS:
        return Conclusion(tr(_TITLE), tr("Germination {percent}%: pass", percent=percent), " ".join(sentences), "good")
    if summary.verdict is Verdict.FAIL:
        return Conclusion(tr(_TITLE), tr("Germination {percent}%: fail", percent=percent), " ".join(sentences), "bad")
    return Conclusion(tr(_TITLE), tr("Germination {percent}%", percent=percent), " ".join(sentences))


def astray(summary: GerminationSummary) -> str:
    """What follows from the seeds that were lost or extra."""
    told = tr("Seeds lost: {lost}; extra: {extra}.", lost=summary.lost, extra=summary.extra)
    if summary.too_many_astray:
        return f"{told} {tr('With more than {most} in all, the test must be repeated.', most=summary.most_astray)}"
    return f"{told} {tr('Each replicate is scaled to its intended size before the mean is taken.')}"


def why_retest(summary: GerminationSummary) -> str:
    tolerance = summary.result.tolerance if summary.result else None
    return tr("out of tolerance") if tolerance and not tolerance.within else tr("too many seeds lost or extra")


def blocks(current: GerminationState, votes: Votes) -> list[Block]:
    summary = current.summary
    parts: list[Block] = [Facts(_facts(current))]
    if summary.result:
        parts += [_outcomes(summary.result), _replicates(summary.result)]
    if summary.by_day:
        parts.append(_counts(current))
    if summary.speed:
        parts.append(_speed(summary.speed))
    if rows := against_votes(current, votes):
        parts.append(_votes_table(rows))
    return parts


def _speed(speed: Speed) -> Table:
    values = (speed.gsi, speed.gsi_per_100, speed.mgt_days, speed.t50_days, speed.t50_coolbear_days)
    columns = [
        tr("Speed index (GSI)"),
        tr("GSI per 100 seeds"),
        tr("Mean time, days"),
        tr("T50, days (Farooq)"),
        tr("T50, days (Coolbear)"),
    ]
    note = tr("From normal seedlings. T50 is undefined when the first count already reaches it.")
    return Table(tr("Speed of germination"), columns, [[number(value, 2) for value in values]], note)


def _votes_table(rows: Sequence[VotesAndOutcomes]) -> Table:
    cells: list[list[Cell]] = []
    for row in rows:
        votes = tr("{votes} of {graded_by}", votes=row.votes, graded_by=row.graded_by)
        cells.append([votes, row.seeds, *row.outcomes.values(), row.tetrazolium_viable])
    columns = [tr("Unsound votes"), tr("Seeds"), *_headings(), tr("Tetrazolium viable")]
    return Table(tr("X-ray votes against outcomes"), columns, cells)


def against_votes(current: GerminationState, votes: Votes) -> list[VotesAndOutcomes]:
    outcomes = {number: (row.outcome, row.viable) for number, row in current.by_number().items()}
    if not (votes and outcomes):
        return []
    of_sown = {place.number: votes[place.number] for place in current.places if place.number in votes}
    return progress.votes_against_outcomes(of_sown, outcomes)


def figure(summary: GerminationSummary) -> Figure:
    return Figure(tr("Normal seedlings at each count"), partial(plots.germination, summary))


def all_tests(tests: Sequence[GerminationState]) -> Table:
    rows: list[list[Cell]] = []
    for index, entry in enumerate(tests, start=1):
        summary = entry.summary
        result = entry.summary.result
        if result is None:
            verdict = tr("not finished")
        elif summary.verdict is Verdict.RETEST:
            verdict = why_retest(summary)
        else:
            verdict = tr(summary.verdict.value)
        sown_on = str(entry.test.sown_on or tr("not recorded"))
        rows.append(
            [
                index,
                sown_on,
                summary.sown,
                result.percentages["normal"] if result else None,
                verdict,
                entry.test.reason or None,
            ]
        )
    columns = [tr("Test"), tr("Sown on"), tr("Seeds"), tr("Normal, %"), tr("Verdict"), tr("Reason for the retest")]
    return Table(tr("All tests of the lot"), columns, rows, tr("The last test gives the lot's result."))


def _facts(current: GerminationState) -> list[tuple[str, str]]:
    test = current.test
    so_far = current.summary.so_far
    if test.sheets:
        kind = tr("followed one by one from the X-ray sheets")
    else:
        kind = tr("in {replicates}", replicates=plural(len(test.replicates), "replicate", "replicates"))
    facts = [
        (tr("Sown on"), str(test.sown_on or tr("not recorded"))),
        (tr("Seeds sown"), f"{current.summary.sown}, {kind}"),
        (tr("Count days"), ", ".join(map(str, test.count_days))),
    ]
    facts += conditions.recorded(test.conditions).items() or [(tr("Conditions"), tr("not recorded"))]
    if current.summary.lost or current.summary.extra:
        facts.append((tr("Lost or extra"), first_few(_boxes_astray(current))))
    if test.next_count_on and current.next_day:
        due = tr("day {next_day}, on {next_count_on}", next_day=current.next_day, next_count_on=test.next_count_on)
        facts.append((tr("Next count"), due))
    if tested := sum(so_far[stain] for stain in STAINS):
        viable = tr(
            "{so_far} viable, of {seeds} tested",
            so_far=so_far["tetrazolium_viable"],
            seeds=plural(tested, "ungerminated seed", "ungerminated seeds"),
        )
        if current.fresh_not_viable and current.tetrazolium_decides:
            viable += ". " + tr(
                "Fresh seeds found not viable, and counted as dead: {seeds}", seeds=current.fresh_not_viable
            )
        facts.append((tr("Tetrazolium"), viable))
    if any(name in so_far for name in CUT_TEST):
        found = {name: so_far.get(name, 0) for name in CUT_TEST}
        facts.append((tr("Among the dead seeds"), tr("{empty} empty and {infested} infested", **found)))
    return facts


def _boxes_astray(current: GerminationState) -> list[str]:
    told = []
    for box in current.boxes:
        if box.lost or box.extra:
            name = box.name if current.test.sheets else box_name(current.test, box.name)
            told.append(tr("{box}: {held} seeds for {intended}", box=name, held=box.sown, intended=box.intended))
    return told


def _headings() -> list[str]:
    return [tr(outcome).capitalize() for outcome in OUTCOMES]


def _outcomes(result: Germination) -> Table:
    rows: list[list[Cell]] = [
        [tr("Seeds"), *result.counts.values(), result.seeds],
        ["%", *result.percentages.values(), 100],
    ]
    note = tr(
        "The 95% interval of the normal share is {normal_share}%.", normal_share=interval(result.normal_share, 100, 1)
    )
    return Table(tr("Outcomes"), [tr("Outcome"), *_headings(), tr("Total")], rows, note)


def _replicates(result: Germination) -> Table:
    rows: list[list[Cell]] = [
        [str(index), row.seeds, row.normal, row.percent] for index, row in enumerate(result.replicates, 1)
    ]
    note = tr("Boxes of fewer than 100 seeds are pooled with their neighbours.")
    if tolerance := result.tolerance:
        state = tr("within") if tolerance.within else tr("OUT OF")
        note = tr(
            "Range {observed_range}, tolerated {tolerated_range}: {state} tolerance. {note}",
            observed_range=tolerance.observed_range,
            tolerated_range=tolerance.tolerated_range,
            state=state,
            note=note,
        )
    return Table(tr("Replicates"), [tr("Replicate"), tr("Seeds"), tr("Normal"), tr("Normal, %")], rows, note)


def _counts(current: GerminationState) -> Table:
    sown_on = current.test.sown_on
    rows: list[list[Cell]] = []
    for day, counts in current.summary.by_day.items():
        when = tr("Day {day}", day=day)
        if sown_on:
            when += f", {sown_on + timedelta(day)}"
        rows.append([when, *counts.values()])
    return Table(tr("New at each count"), [tr("Count"), *_headings()], rows)
