"""Recording germination counts, seed by seed or by replicate. Each function is one step to undo."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import Enum, auto

from station.core.errors import InputError
from station.core.lab import Lab
from station.core.language import phrase, plural, tr
from station.core.text import first_few
from station.germination.analysis.percentages import OUTCOMES
from station.germination.analysis.progress import Box, with_cut_test_as_dead
from station.germination.files.seed_names import seed_names
from station.germination.records.counts import FinishMark
from station.germination.results import BoxProgress, GerminationState
from station.germination.workflow import results, schedule, sowing, undoing
from station.germination.workflow.importing import ImportOptions as ImportOptions
from station.germination.workflow.importing import import_table as import_table
from station.germination.workflow.pending_count import PendingCount
from station.germination.workflow.questions import OverwriteQuestionError, UnopenedBoxesError

_LONGEST_LIST_OF_SEEDS = 80
"""In characters."""


class Recorded(Enum):
    """What to do where some of several seeds have another result already. A reason also says to overwrite."""

    ASK = auto()
    KEEP = auto()
    OVERWRITE = auto()


@contextmanager
def _counting(lab: Lab, code: str, reason: str, description: str) -> Iterator[PendingCount]:
    with lab.changing(code) as (records, lot), undoing.undoable(records, lot, description):
        count = PendingCount(lab, records, lot, reason)
        yield count
        count.store()


def record_outcome(
    lab: Lab,
    code: str,
    seeds: Sequence[int],
    day: int,
    outcome: str | None,
    reason: str = "",
    recorded: Recorded = Recorded.ASK,
) -> int:
    """Record one outcome for some seeds, by their numbers, and return how many changed. None takes it back."""
    description = _described(seeds, tr(outcome) if outcome else tr("no outcome"))
    with _counting(lab, code, reason, description) as count:
        taken = [number for number in seeds if count.would_overwrite(number, day, outcome)]
        for number in _to_mark(seeds, taken, recorded, reason):
            count.set_outcome(number, day, outcome)
        return count.changes


def record_tetrazolium(
    lab: Lab, code: str, seeds: Sequence[int], viable: bool | None, reason: str = "", recorded: Recorded = Recorded.ASK
) -> int:
    words = {True: tr("viable"), False: tr("not viable"), None: tr("not tested")}
    with _counting(lab, code, reason, _described(seeds, words[viable])) as count:
        taken = [number for number in seeds if count.of_seed(number).viable not in (None, viable)]
        for number in _to_mark(seeds, taken, recorded, reason):
            count.set_stain(number, viable)
        return count.changes


def _described(seeds: Sequence[int], result: str) -> str:
    if len(seeds) == 1:
        return tr("seed {number}: {result}", number=seed_names(seeds), result=result)
    return f"{plural(len(seeds), 'seed', 'seeds')}: {result}"


def _to_mark(seeds: Sequence[int], taken: Sequence[int], recorded: Recorded, reason: str) -> Sequence[int]:
    """The seeds to mark, of which ``taken`` have another result. One seed named alone is meant to be corrected."""
    if recorded is Recorded.KEEP:
        kept = set(taken)
        return [number for number in seeds if number not in kept]
    if recorded is Recorded.ASK and taken and len(seeds) > 1 and not reason.strip():
        names = seed_names(taken)
        if len(names) > _LONGEST_LIST_OF_SEEDS:
            names = names[:_LONGEST_LIST_OF_SEEDS].rpartition(",")[0] + "…"
        message = tr(
            "Of these {seeds} seeds, another result is recorded for {taken}: {names}.",
            seeds=len(seeds),
            taken=len(taken),
            names=names,
        )
        raise OverwriteQuestionError(message, others=len(seeds) - len(taken))
    return seeds


def record_counts(
    lab: Lab,
    code: str,
    day: int,
    counts: Mapping[str, Mapping[str, int]],
    reason: str = "",
    *,
    sizes: Mapping[str, int] | None = None,
    overwrite: bool = False,
) -> None:
    """Record, by replicate, what is new at this count. Its empty and infested seeds are among its dead ones.

    ``sizes`` are the seeds that replicates turn out to hold. See ``PendingCount.set_counts`` for ``overwrite``.
    """
    with _counting(lab, code, reason, _count_described(list(counts), day)) as count:
        for replicate, seeds in (sizes or {}).items():
            count.set_size(replicate, seeds)
        for replicate, row in counts.items():
            count.set_counts(replicate, day, row, overwrite=overwrite)


def record_row(
    lab: Lab, code: str, day: int, replicate: str, row: Mapping[str, int], seeds: int | None, reason: str = ""
) -> None:
    """Record one replicate's count as a table's row gives it: empty and infested seeds may be apart from the dead."""
    with _counting(lab, code, reason, _count_described([replicate], day)) as count:
        if seeds is not None:
            count.set_size(replicate, seeds)
        held = count.size_of(replicate)
        (box,) = (box for box in count.before.boxes if box.name == replicate)
        with_row = Box(replicate, held, {**box.days, day: {name: row[name] for name in OUTCOMES}})
        all_counted = not with_row.waiting(count.before.final_day)
        count.set_counts(replicate, day, with_cut_test_as_dead(row, all_counted=all_counted))


def _count_described(replicates: Sequence[str], day: int) -> str:
    return tr("replicate {names}, day {day}", names=", ".join(replicates), day=day)


def add_extra_seed(lab: Lab, code: str, box: str, reason: str = "") -> int:
    """Record that a sheet's box holds one more seed, and return that seed's number."""
    with _counting(lab, code, reason, tr("an extra seed in sheet {number}", number=box)) as count:
        return count.add_extra_seed(box)


def set_box_size(lab: Lab, code: str, box: str, seeds: int, reason: str = "") -> list[int]:
    """Record how many seeds a box really holds. Returns the numbers of the extra seeds that a sheet's box gains."""
    with _counting(
        lab, code, reason, tr("{seeds} in box {name}", seeds=plural(seeds, "seed", "seeds"), name=box)
    ) as count:
        key = count.known_box(box)
        state = count.before
        if not state.test.sheets:
            count.set_size(key, seeds)
            return []
        (held,) = (each.seeds for each in state.progress(state.final_day) if each.key == key)
        if seeds < held:
            raise InputError(
                tr("The box of sheet {number} has {held} seeds. Record which of them are lost.", number=key, held=held)
            )
        return [count.add_extra_seed(key) for _ in range(seeds - held)]


def finish_box(lab: Lab, code: str, day: int, box: str) -> GerminationState:
    """Mark a count as done in one box, also where nothing was new. The last box finishes the count."""
    description = tr("finishing box {name}, day {day}", name=box, day=day)
    with lab.changing(code) as (records, lot), undoing.undoable(records, lot, description):
        count = PendingCount(lab, records, lot, "")
        state = count.before
        schedule.check_day(lab, state.test.sown_on, day)
        key = count.known_box(box)
        boxes = {each.key: each for each in state.progress(day)}
        _check_none_left(state, day, [boxes.pop(key)])
        marks = [FinishMark(day, key)]
        if all(other.is_done for other in boxes.values()) and day not in state.finished_days:
            marks.append(FinishMark(day))
            records.lots.log(lot.id, phrase("Finished a count"), tr("day {day}", day=day))
        count.store(marks)
        return results.state_of(records, lot, sowing.in_force(records, lot))


def finish(lab: Lab, code: str, day: int, *, nothing_new: bool = False) -> None:
    """Mark a count as done, so that it is no longer due and a change to it needs a reason.

    ``nothing_new`` says that the boxes without an entry were looked at.
    """
    description = tr("finishing the count of day {day}", day=day)
    with lab.changing(code) as (records, lot), undoing.undoable(records, lot, description):
        count = PendingCount(lab, records, lot, "")
        state = count.before
        schedule.check_day(lab, state.test.sown_on, day)
        _check_none_left(state, day, state.progress(day))
        if day in state.finished_days:
            return
        unopened = first_few([box.name for box in state.progress(day) if box.is_unopened])
        if unopened and not nothing_new:
            raise UnopenedBoxesError(tr("Nothing is entered on day {day} for: {boxes}.", day=day, boxes=unopened))
        count.store([FinishMark(day)])
        detail = tr("day {day}", day=day)
        if unopened:
            detail = tr("day {day}; nothing new in: {boxes}", day=day, boxes=unopened)
        records.lots.log(lot.id, phrase("Finished a count"), detail)


def _check_none_left(state: GerminationState, day: int, boxes: Sequence[BoxProgress]) -> None:
    left = sum(box.left for box in boxes)
    if day < state.final_day or not left:
        return
    told = [f"{box.name} ({box.left})" for box in boxes if box.left]
    raise InputError(
        tr(
            "This is the final count, and {seeds} still lack an outcome: {boxes}. Enter them, or record them as lost.",
            seeds=plural(left, "seed", "seeds"),
            boxes=first_few(told),
        )
    )
