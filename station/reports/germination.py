"""The germination result as report blocks, which the commands and the window show too."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from station.engines import follow_up
from station.engines.follow_up import STAINS, Standing, Verdict, VotesAndOutcomes
from station.engines.germination import OUTCOMES, Germination
from station.engines.grades import GradeAnalysis
from station.reports import plots
from station.reports.dossier import FollowUp
from station.reports.model import Block, Cell, Facts, Figure, Finding, Table, number
from station.reports.viability import interval
from station.text import plural

_TITLE = "Germination test"
_HEADINGS = [outcome.capitalize() for outcome in OUTCOMES]


def finding(current: FollowUp | None, specification: str = "") -> Finding:
    if current is None:
        return Finding(_TITLE, "Not tested", "Without this test, the lot gets no pass or fail for germination.")
    standing, result = current.standing, current.standing.result
    if result is None:
        text = (
            f"So far {standing.so_far['normal']} of {plural(standing.sown, 'seed')} gave normal seedlings, and "
            f"{standing.waiting} have no final outcome. The final count is on day {current.test.count_days[-1]}."
        )
        return Finding(_TITLE, "In progress: no verdict yet", text)

    percent, minimum = result.percentages["normal"], standing.minimum_percent
    said = [f"{result.counts['normal']} of {plural(result.seeds, 'seed')} gave normal seedlings."]
    if standing.verdict is Verdict.RETEST and result.tolerance:
        said.append(
            f"The replicates differ by {result.tolerance.observed_range} points, and chance explains at most "
            f"{result.tolerance.tolerated_range}. The mean of {percent}% is not a valid result. Repeat the test."
        )
        return Finding(_TITLE, "No verdict: a retest is needed", " ".join(said), "caution")
    if minimum is None:
        said.append("No minimum is set for this species, so the lot gets no pass or fail.")
    else:
        said.append(f"The minimum is {minimum}%" + (f" ({specification})." if specification else "."))
    if result.tolerance is None:
        said.append("There is one replicate, so no tolerance could be checked.")
    if standing.needs_tetrazolium:
        said.append("With 5% fresh seeds or more, their viability should be confirmed by tetrazolium.")
    if standing.verdict is Verdict.PASS:
        return Finding(_TITLE, f"Germination {percent}%: the lot passes", " ".join(said), "good")
    if standing.verdict is Verdict.FAIL:
        return Finding(_TITLE, f"Germination {percent}%: the lot fails", " ".join(said), "bad")
    return Finding(_TITLE, f"Germination {percent}%", " ".join(said))


def blocks(current: FollowUp, analysis: GradeAnalysis | None = None) -> list[Block]:
    standing = current.standing
    parts: list[Block] = [Facts(_facts(current))]
    if standing.result:
        parts += [_outcomes(standing.result), _replicates(standing.result)]
    if standing.by_day:
        parts.append(_counts(current))
    if standing.speed:
        speed = standing.speed
        values = (speed.gsi, speed.gsi_per_100, speed.mgt_days, speed.t50_days, speed.t50_coolbear_days)
        columns = [
            "Speed index (GSI)",
            "GSI per 100 seeds",
            "Mean time, days",
            "T50, days (Farooq)",
            "T50, days (Coolbear)",
        ]
        note = "From normal seedlings. T50 is undefined when the first count already reaches it."
        parts.append(Table("Speed of germination", columns, [[number(value, 2) for value in values]], note))
    if rows := against_votes(current, analysis):
        cells: list[list[Cell]] = [
            [f"{row.votes} of {row.graded_by}", row.seeds, *row.outcomes.values(), row.tetrazolium_viable]
            for row in rows
        ]
        parts.append(
            Table(
                "X-ray votes against outcomes",
                ["Unsound votes", "Seeds", *_HEADINGS, "Tetrazolium viable"],
                cells,
            )
        )
    return parts


def against_votes(current: FollowUp, analysis: GradeAnalysis | None) -> list[VotesAndOutcomes]:
    outcomes = {number: (row.outcome, row.viable) for number, row in current.by_number().items()}
    if not (analysis and outcomes):
        return []
    votes = {place.number: analysis.votes[place.number] for place in current.places if place.number in analysis.votes}
    return follow_up.votes_against_outcomes(votes, outcomes)


def figure(standing: Standing) -> Figure:
    return Figure("Normal seedlings at each count", partial(plots.germination, standing))


def all_tests(tests: Sequence[FollowUp]) -> Table:
    rows: list[list[Cell]] = []
    for index, entry in enumerate(tests, start=1):
        standing, result = entry.standing, entry.standing.result
        verdict = (
            "not finished"
            if result is None
            else "out of tolerance"
            if standing.verdict is Verdict.RETEST
            else standing.verdict.value
        )
        sown_on = str(entry.test.sown_on or "not recorded")
        rows.append(
            [
                index,
                sown_on,
                standing.sown,
                result.percentages["normal"] if result else None,
                verdict,
                entry.test.reason or None,
            ]
        )
    columns = ["Test", "Sown on", "Seeds", "Normal, %", "Verdict", "Reason for the retest"]
    return Table("All tests of the lot", columns, rows, "The last test gives the lot's result.")


def _facts(current: FollowUp) -> list[tuple[str, str]]:
    test, so_far = current.test, current.standing.so_far
    kind = (
        "followed one by one from the X-ray sheets"
        if test.sheets
        else f"in {plural(len(test.replicates), 'replicate')}"
    )
    facts = [
        ("Sown on", str(test.sown_on or "not recorded")),
        ("Seeds sown", f"{current.standing.sown}, {kind}"),
        ("Count days", ", ".join(map(str, test.count_days))),
    ]
    if test.next_count_on:
        facts.append(("Next count", f"day {current.next_day}, on {test.next_count_on}"))
    if tested := sum(so_far[stain] for stain in STAINS):
        facts.append(("Tetrazolium", f"{so_far[STAINS[0]]} viable, of {plural(tested, 'ungerminated seed')} tested"))
    return facts


def _outcomes(result: Germination) -> Table:
    rows: list[list[Cell]] = [
        ["Seeds", *result.counts.values(), result.seeds],
        ["%", *result.percentages.values(), 100],
    ]
    note = f"The 95% interval of the normal share is {interval(result.normal_share, 100, 1)}%."
    return Table("Outcomes", ["Outcome", *_HEADINGS, "Total"], rows, note)


def _replicates(result: Germination) -> Table:
    rows: list[list[Cell]] = [
        [str(index), row.seeds, row.normal, row.percent] for index, row in enumerate(result.replicates, 1)
    ]
    note = "Boxes of fewer than 100 seeds are pooled with their neighbours."
    if tolerance := result.tolerance:
        state = "within" if tolerance.within else "OUT OF"
        note = f"Range {tolerance.observed_range}, tolerated {tolerance.tolerated_range}: {state} tolerance. {note}"
    return Table("Replicates", ["Replicate", "Seeds", "Normal", "Normal, %"], rows, note)


def _counts(current: FollowUp) -> Table:
    sown_on = current.test.sown_on
    rows: list[list[Cell]] = [
        [f"Day {day}" + (f", {sown_on + timedelta(day)}" if sown_on else ""), *counts.values()]
        for day, counts in current.standing.by_day.items()
    ]
    return Table("New at each count", ["Count", *_HEADINGS], rows)
