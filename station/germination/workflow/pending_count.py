"""Checking the entries of a count against the test in force, and storing them together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from station.core.errors import InputError
from station.core.lab import Lab
from station.core.language import phrase, plural, tr
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.core.text import first_few, number_ranges, reason_for, tidy
from station.germination.analysis.percentages import OUTCOMES
from station.germination.analysis.progress import CUT_TEST, STAINS, UNGERMINATED, Box, is_final
from station.germination.records.counts import GerminationRecords, ReplicateCount, SeedOutcome
from station.germination.workflow import results, sowing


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
        self._outcomes: dict[int, SeedOutcome] = {}
        self._counts: list[ReplicateCount] = []
        self._corrections: list[str] = []

    @property
    def changes(self) -> int:
        return len(self._outcomes) + len(self._counts)

    def of_seed(self, number: int) -> SeedOutcome:
        """A seed's outcome as it stands, with any entry that is not stored yet."""
        if not self._test.sheets:
            raise InputError(tr("The test is counted by replicate, not seed by seed. Give the replicates' counts."))
        if number not in self._ids:
            raise InputError(
                tr(
                    "Seed {number} is not in the test. Its seeds are {ids}.",
                    number=number,
                    ids=number_ranges(self._ids),
                )
            )
        seed_id = self._ids[number]
        return self._outcomes.get(seed_id) or self.before.outcomes.get(seed_id) or SeedOutcome(seed_id)

    def set_outcome(self, number: int, day: int, outcome: str | None) -> None:
        if outcome not in (*OUTCOMES, None):
            raise InputError(
                tr(
                    "{outcome!r} is not an outcome. Use one of: {outcomes}.",
                    outcome=tr(outcome or ""),
                    outcomes=", ".join(OUTCOMES),
                )
            )
        sowing.check_day(self._lab, self._test.sown_on, day)
        old = self.of_seed(number)
        settled = is_final(old.outcome, old.day, self._final_day)
        is_seen_again_later = settled and day > (old.day or 0)
        if old.outcome == outcome and (outcome is None or old.day == day or is_seen_again_later):
            return
        if settled and old.day in self.before.finished_days:
            now = tr("{outcome} on day {day}", outcome=tr(outcome or ""), day=day) if outcome else tr("no outcome")
            self._correct(
                tr(
                    "seed {number}: {outcome} on day {day} → {now}",
                    number=number,
                    outcome=tr(old.outcome or ""),
                    day=old.day,
                    now=now,
                )
            )
        viable = old.viable if outcome in UNGERMINATED else None
        self._outcomes[old.seed_id] = SeedOutcome(old.seed_id, day if outcome else None, outcome, viable)

    def set_stain(self, number: int, viable: bool | None) -> None:
        old = self.of_seed(number)
        if old.viable == viable:
            return
        if old.outcome not in UNGERMINATED:
            raise InputError(
                tr(
                    "Seed {number} is {outcome}. Tetrazolium is for hard, fresh and dead seeds.",
                    number=number,
                    outcome=tr(old.outcome or "") or tr("not counted yet"),
                )
            )
        if old.viable is not None and old.day in self.before.finished_days:
            words = {True: tr("viable"), False: tr("not viable"), None: tr("not tested")}
            self._correct(tr("seed {number}: {old} → {new}", number=number, old=words[old.viable], new=words[viable]))
        self._outcomes[old.seed_id] = replace(old, viable=viable)

    def set_counts(self, replicate: str, day: int, counts: Mapping[str, int]) -> None:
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
        if min(counts.values(), default=0) < 0:
            raise InputError(tr("Replicate {replicate} has a count below zero. Correct it.", replicate=replicate))
        sowing.check_day(self._lab, self._test.sown_on, day)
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
        if corrected:
            self._correct(
                tr("replicate {replicate}, day {day}: {told}", replicate=replicate, day=day, told=", ".join(corrected))
            )
        self._days[replicate][day] = new
        self._counts.append(ReplicateCount(replicate, day, new))

    def store(self, finished_days: Sequence[int] = ()) -> None:
        """Check the totals and write the entries. A day on which every replicate is counted is finished too."""
        for name, sown in self._test.replicates.items():
            self._check_totals(Box(name, sown, self._days[name]))
        records = self._records
        reason = tidy(self._reason, tr("reason"))
        GerminationRecords(records).add_outcomes(self._test, self._outcomes.values(), reason)
        GerminationRecords(records).add_counts(self._test, self._counts, reason)
        complete_days = [row.day for row in self._counts if self._is_counted_in_all_boxes(row.day)]
        for day in {*finished_days, *complete_days} - set(self.before.finished_days):
            GerminationRecords(records).finish_count(self._test, day)
        if self._corrections:
            records.lots.log(self._lot.id, phrase("Corrected a count"), first_few(self._corrections), reason)
        sowing.update_due(records, self._lot)

    def _is_counted_in_all_boxes(self, day: int) -> bool:
        return all(day in days for days in self._days.values())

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
                    "not the running total.",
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


def _corrected_figures(old: Mapping[str, int], new: Mapping[str, int]) -> list[str]:
    """Each figure that changes, in words. A first result of tetrazolium or of the cut test corrects nothing."""
    corrected = []
    for name in (*OUTCOMES, *STAINS, *CUT_TEST):
        before = old.get(name, 0)
        after = new.get(name, 0)
        if before != after and (before or name in OUTCOMES):
            corrected.append(f"{tr(name)} {before} → {after}")
    return corrected
