"""Checking the entries of a count against the test in force, and storing them together."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from station.core.errors import InputError
from station.core.lab import Lab
from station.core.language import phrase, plural, tr
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.core.text import KnownNames, first_few, reason_for, tidy
from station.germination.analysis.percentages import OUTCOMES
from station.germination.analysis.progress import (
    CUT_TEST,
    LOST,
    SEEDS_THAT_MAY_BE_LOST,
    STAINS,
    UNGERMINATED,
    Box,
    is_final,
)
from station.germination.files.seed_names import seed_name, seed_names
from station.germination.records.counts import FinishMark, GerminationRecords, ReplicateCount, SeedOutcome
from station.germination.workflow import results, schedule, sowing

SEED_ENTRIES = (*OUTCOMES, *CUT_TEST, LOST)
"""What can be entered of one seed. An empty or infested one is dead."""
MOST_EXTRA_SEEDS = 50
"""In a test of X-rayed seeds."""


class PendingCount:
    """Entries being checked against the test in force. Nothing is stored until all have passed."""

    def __init__(self, lab: Lab, records: Transaction, lot: Lot, reason: str) -> None:
        self._lab = lab
        self._records = records
        self._lot = lot
        self._reason = reason
        self.before = results.state_of(records, lot, sowing.in_force(records, lot))
        self._test = self.before.test
        self._final_day = self.before.test.count_days[-1]
        self._ids = {place.number: place.id for place in self.before.places}
        self._days = {box.name: dict(box.days) for box in self.before.boxes}
        self._sizes = GerminationRecords(records).sizes(self._test)
        self._recorded = GerminationRecords(records).outcomes(self._test)
        self._new_sizes: dict[str, int] = {}
        self._outcomes: dict[int, SeedOutcome] = {}
        self._counts: list[ReplicateCount] = []
        self._corrections: list[str] = []

    @property
    def changes(self) -> int:
        return len(self._outcomes) + len(self._counts) + len(self._new_sizes)

    def of_seed(self, number: int) -> SeedOutcome:
        """A seed's outcome as it stands, with any entry that is not stored yet."""
        if not self._test.sheets:
            raise InputError(tr("The test is counted by replicate, not seed by seed. Give the replicates' counts."))
        if number not in self._ids:
            raise InputError(
                tr(
                    "Seed {number} is not in the test. Its seeds are {ids}.",
                    number=seed_name(number),
                    ids=seed_names(self._ids),
                )
            )
        seed_id = self._ids[number]
        return self._outcomes.get(seed_id) or self._recorded.get(seed_id) or SeedOutcome(seed_id)

    def would_overwrite(self, number: int, day: int, entry: str | None) -> bool:
        """Whether this entry would take the place of another that the seed has."""
        old = self.of_seed(number)
        if not (self._is_settled(old) or old.day == day):
            return False
        new = self._with_entry(old, day, entry)
        is_first_cut = old.outcome == new.outcome and old.day == new.day and old.cut_test is None
        return new != old and not is_first_cut

    def _is_settled(self, seed: SeedOutcome) -> bool:
        is_found_dead = seed.outcome == "fresh" and seed.viable is False
        return is_found_dead or is_final(seed.outcome, seed.day, self._final_day)

    def _with_entry(self, old: SeedOutcome, day: int, entry: str | None) -> SeedOutcome:
        """The seed after an entry. One that is only seen again at a later count keeps its day and its cut test."""
        if entry == LOST and old.seed_id < 0:  # An extra seed that is not there is no longer extra.
            return SeedOutcome(old.seed_id)
        outcome = "dead" if entry in CUT_TEST else entry
        cut_test = entry if entry in CUT_TEST else None
        if old.outcome == outcome and self._is_settled(old) and day > (old.day or 0):
            return replace(old, cut_test=cut_test or old.cut_test)
        viable = old.viable if outcome in UNGERMINATED else None
        return replace(old, day=day if outcome else None, outcome=outcome, viable=viable, cut_test=cut_test)

    def set_outcome(self, number: int, day: int, entry: str | None) -> None:
        """Enter one of ``SEED_ENTRIES``, or take the seed's outcome back."""
        if entry not in (*SEED_ENTRIES, None):
            raise InputError(
                tr(
                    "{outcome!r} is not an outcome. Use one of: {outcomes}.",
                    outcome=tr(entry or ""),
                    outcomes=", ".join(SEED_ENTRIES),
                )
            )
        schedule.check_day(self._lab, self._test.sown_on, day)
        old = self.of_seed(number)
        new = self._with_entry(old, day, entry)
        if new == old:
            return
        is_finished = self._is_settled(old) and old.day in self.before.finished_days
        if is_finished and self.would_overwrite(number, day, entry):
            now = tr("{outcome} on day {day}", outcome=tr(entry), day=day) if entry else tr("no outcome")
            self._correct(
                tr(
                    "seed {number}: {outcome} on day {day} → {now}",
                    number=seed_name(number),
                    outcome=tr(old.cut_test or old.outcome or ""),
                    day=old.day,
                    now=now,
                )
            )
        self._outcomes[old.seed_id] = new

    def set_stain(self, number: int, viable: bool | None) -> None:
        old = self.of_seed(number)
        if old.viable == viable:
            return
        if old.outcome not in UNGERMINATED:
            raise InputError(
                tr(
                    "Seed {number} is {outcome}. Tetrazolium is for hard, fresh and dead seeds.",
                    number=seed_name(number),
                    outcome=tr(old.outcome or "") or tr("not counted yet"),
                )
            )
        if old.viable is not None and old.day in self.before.finished_days:
            words = {True: tr("viable"), False: tr("not viable"), None: tr("not tested")}
            self._correct(
                tr("seed {number}: {old} → {new}", number=seed_name(number), old=words[old.viable], new=words[viable])
            )
        self._outcomes[old.seed_id] = replace(old, viable=viable)

    def has_seed(self, number: int) -> bool:
        return number in self._ids

    def add_extra_seed(self, box: str, number: int | None = None) -> int:
        """Put a seed that was never X-rayed into a sheet's box, and return its number."""
        sheet = int(self.known_box(box))
        extra = [each for each in self._ids if each < 0]
        if len(extra) >= MOST_EXTRA_SEEDS:
            raise InputError(tr("A test may have {most} extra seeds. Check the number.", most=MOST_EXTRA_SEEDS))
        number = number or min(extra, default=0) - 1
        if self._is_closed:
            self._correct(tr("extra seed {number}", number=seed_name(number)))
        self._ids[number] = number
        self._outcomes[number] = SeedOutcome(number, extra_in_sheet=sheet)
        return number

    def known_box(self, name: str) -> str:
        """The key of the box with this sheet number or replicate name."""
        keys = [box.key for box in self.before.progress(self._final_day)]
        key = KnownNames(keys).spell(name)
        if key not in keys:
            raise InputError(tr("The test has no box {name!r}. Its boxes are {keys}.", name=name, keys=", ".join(keys)))
        return key

    @property
    def _is_closed(self) -> bool:
        """Whether the test has its result, and its last count is finished."""
        summary = self.before.summary
        return summary.result is not None and max(summary.by_day) in self.before.finished_days

    def size_of(self, replicate: str) -> int:
        self._check_replicate(replicate)
        return self._sizes[replicate]

    def set_size(self, replicate: str, seeds: int) -> None:
        """Record how many seeds a replicate really holds. More than a few lost or extra need a reason."""
        held = self.size_of(replicate)
        if seeds == held:
            return
        if not 0 < seeds <= sowing.MAX_REPLICATE_SEEDS:
            raise InputError(tr("A box holds 1 to {most:,} seeds. Check the number.", most=sowing.MAX_REPLICATE_SEEDS))
        sown = self._test.replicates[replicate]
        if abs(seeds - sown) > SEEDS_THAT_MAY_BE_LOST:
            told = tr(
                "Replicate {replicate} was sown with {sown} seeds, not {sown2}.",
                replicate=replicate,
                sown=sown,
                sown2=seeds,
            )
            reason_for(told, self._reason)
        if self._is_closed:
            self._correct(_size_change(replicate, held, seeds))
        self._sizes[replicate] = seeds
        self._new_sizes[replicate] = seeds

    def _check_replicate(self, replicate: str) -> None:
        if self._test.sheets:
            raise InputError(tr("The test follows the X-rayed seeds one by one. Give each seed's outcome."))
        if replicate not in self._days:
            raise InputError(
                tr(
                    "The test has no replicate {replicate!r}. Its replicates are {days}.",
                    replicate=replicate,
                    days=", ".join(self._days),
                )
            )

    def set_counts(self, replicate: str, day: int, counts: Mapping[str, int], *, overwrite: bool = False) -> None:
        """Enter what is new in a replicate. With ``overwrite``, only a change to a finished count needs a reason."""
        self._check_replicate(replicate)
        if min(counts.values(), default=0) < 0:
            raise InputError(tr("Replicate {replicate} has a count below zero. Correct it.", replicate=replicate))
        schedule.check_day(self._lab, self._test.sown_on, day)
        new = {name: counts.get(name, 0) for name in (*OUTCOMES, *STAINS)}
        old = self._days[replicate].get(day)
        cut_test = {name: counts.get(name, (old or {}).get(name, 0)) for name in CUT_TEST}
        if sum(cut_test.values()) > new["dead"]:
            raise InputError(
                tr(
                    "Replicate {replicate} would have fewer dead seeds than empty and infested ones.",
                    replicate=replicate,
                )
            )
        new |= {name: seeds for name, seeds in cut_test.items() if seeds}
        if new == old:
            return
        corrected = _corrected_figures(old, new) if old else []
        if corrected and (day in self.before.finished_days or not overwrite):
            self._correct(
                tr("replicate {replicate}, day {day}: {told}", replicate=replicate, day=day, told=", ".join(corrected))
            )
        self._days[replicate][day] = new
        self._counts.append(ReplicateCount(replicate, day, new))

    def store(self, marks: Iterable[FinishMark] = ()) -> None:
        """Check the totals and write the entries. A day on which every replicate is done is finished too."""
        replicates = [Box(name, seeds, self._days[name]) for name, seeds in self._sizes.items()]
        for box in replicates:
            self._check_totals(box)
        germination = GerminationRecords(self._records)
        reason = tidy(self._reason, tr("reason"))
        germination.add_outcomes(self._test, self._outcomes.values(), reason)
        germination.add_counts(self._test, self._counts, reason)
        germination.add_sizes(self._test, self._new_sizes, reason)

        days = {row.day for row in self._counts}
        if self._new_sizes:
            days.update(self.before.summary.by_day)
        complete = [FinishMark(day) for day in sorted(days) if all(self._is_done(box, day) for box in replicates)]
        new_marks = [mark for mark in dict.fromkeys([*marks, *complete]) if mark not in self.before.marks]
        germination.add_marks(self._test, new_marks)

        if self._corrections:
            self._records.lots.log(self._lot.id, phrase("Corrected a count"), first_few(self._corrections), reason)
        if self._new_sizes:
            held = {box.name: box.sown for box in self.before.boxes}
            told = [_size_change(name, held[name], seeds) for name, seeds in self._new_sizes.items()]
            self._records.lots.log(self._lot.id, phrase("Recorded seeds lost or extra"), first_few(told), reason)
        schedule.update_due(self._records, self._lot)

    def _is_done(self, box: Box, day: int) -> bool:
        is_counted = day in box.days or FinishMark(day, box.name) in self.before.marks
        return not box.waiting(self._final_day) or (is_counted and day < self._final_day)

    def _correct(self, change: str) -> None:
        """Note a change to a finished count, which is refused without a reason."""
        reason_for(tr("This changes a finished count ({change}).", change=change), self._reason)
        self._corrections.append(change)

    def _check_totals(self, box: Box) -> None:
        totals = box.totals(self._final_day)
        counted = sum(totals[name] for name in OUTCOMES)
        tested = sum(totals[name] for name in STAINS)
        ungerminated = sum(totals[name] for name in UNGERMINATED)
        if counted > box.sown:
            raise InputError(
                tr(
                    "Replicate {name} would have {counted} outcomes for {seeds}. Give only what is new at each count, "
                    "not the running total. If the box holds extra seeds, record its true number.",
                    name=box.name,
                    counted=counted,
                    seeds=plural(box.sown, "seed", "seeds"),
                )
            )
        if tested > ungerminated:
            raise InputError(
                tr(
                    "Replicate {name} would have {tested} tetrazolium results for {ungerminated} hard, fresh and dead "
                    "seeds. Correct the counts.",
                    name=box.name,
                    tested=tested,
                    ungerminated=ungerminated,
                )
            )


def _size_change(replicate: str, old: int, new: int) -> str:
    return tr("replicate {replicate}: {old} → {new} seeds", replicate=replicate, old=old, new=new)


def _corrected_figures(old: Mapping[str, int], new: Mapping[str, int]) -> list[str]:
    """Each figure that changes, in words. A first result of tetrazolium or of the cut test corrects nothing."""
    corrected = []
    for name in (*OUTCOMES, *STAINS, *CUT_TEST):
        before = old.get(name, 0)
        after = new.get(name, 0)
        if before != after and (before or name in OUTCOMES):
            corrected.append(f"{tr(name)} {before} → {after}")
    return corrected
