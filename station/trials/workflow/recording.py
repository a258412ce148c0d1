"""A lab's trials: registering them, and importing or keying in what was observed."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from station.core.errors import InputError
from station.core.history import daily
from station.core.lab import Lab
from station.core.language import figure, phrase, plural, tr
from station.core.reading import reader_for
from station.core.records.database import Transaction
from station.core.records.lots import Event
from station.core.tables.account import USE, Reader
from station.core.text import first_few, name_key, printable, reason_for, required
from station.trials.files.columns import SUBJECT, Choice, open_sheet
from station.trials.files.observations import read_trial
from station.trials.records.trials import StoredTrial, TrialRecords
from station.trials.trial import RATING, Observation, Plot, RatingScale, Trial, known_genotypes, measurement

_IMPORTED = phrase("Imported a table")


def _find(records: Transaction, name: str) -> StoredTrial:
    if (stored := TrialRecords(records).find(name)) is None:
        raise InputError(tr("There is no trial {name!r}. Check its name, or register it first.", name=name))
    return stored


@contextmanager
def _changing(lab: Lab, name: str, by: str | None = None) -> Iterator[tuple[Transaction, StoredTrial]]:
    with lab.database.writing(lab.stamp(by)) as records:
        yield records, _find(records, name)


def _scale(stored: StoredTrial) -> RatingScale | None:
    return RatingScale.parse(stored.scale) if stored.scale else None


def register(lab: Lab, name: str, scale: str = "", *, higher_is_better: bool = True, simulated: bool = False) -> str:
    name = required(name, tr("trial's name"))
    scale = str(RatingScale.parse(scale)) if scale.strip() else ""
    with lab.database.writing(lab.stamp()) as records:
        if TrialRecords(records).find(name):
            raise InputError(tr("There is a trial {name!r} already. Choose another name.", name=name))
        TrialRecords(records).add(name, scale=scale, higher_is_better=higher_is_better, simulated=simulated)
        TrialRecords(records).log(_find(records, name), phrase("Registered the trial"), scale)
    return name


def listing(lab: Lab) -> list[StoredTrial]:
    with lab.database.reading() as records:
        return TrialRecords(records).all()


def correct(
    lab: Lab,
    name: str,
    scale: str | None = None,
    higher_is_better: bool | None = None,
    checks: Iterable[str] | None = None,
) -> None:
    """What is None stays as it is."""
    with _changing(lab, name) as (records, stored):
        if scale and str(new := RatingScale.parse(scale)) != stored.scale:
            old = _scale(stored)
            for value in set(TrialRecords(records).values(stored, trait=RATING).values()):
                if value not in new.values or (old and old.label_of(value) not in (new.label_of(value), f"{value:g}")):
                    raise InputError(
                        tr(
                            "The trial has the rating {value}, which that scale lacks or moves.",
                            value=(old or new).label_of(value),
                        )
                    )
            TrialRecords(records).change(stored, scale=str(new))
            TrialRecords(records).log(stored, phrase("Set the scale"), str(new))
        if higher_is_better not in (None, stored.higher_is_better):
            TrialRecords(records).change(stored, higher_is_better=higher_is_better)
            TrialRecords(records).log(
                stored, phrase("Higher is better") if higher_is_better else phrase("Lower is better")
            )
        if (
            checks is not None
            and (marked := sorted(known_genotypes(checks, TrialRecords(records).plots(stored).values())))
            != stored.checks
        ):
            TrialRecords(records).change(stored, checks=marked)
            TrialRecords(records).log(stored, phrase("Marked the checks"), first_few(marked))


def import_table(
    lab: Lab, name: str, path: Path, choice: Choice, reason: str = "", reader: Reader | None = None
) -> str:
    """A layout, observations or both: all rows or none. Says what was added."""
    with lab.database.reading() as records:
        stored = _find(records, name)
        its_graders = dict.fromkeys(filter(None, TrialRecords(records).graders(stored)), USE)
    reader = reader or reader_for(lab.folder)
    known_headings = {SUBJECT: {**its_graders, **reader.remembered.get(SUBJECT, {})}}
    sheet = open_sheet(path, replace(reader, remembered=known_headings), choice, _scale(stored))
    with _changing(lab, name) as (records, stored):
        trials = TrialRecords(records)
        known = dict.fromkeys(TrialRecords(records).plots(stored).values())
        read = read_trial(sheet, _scale(stored), choice.trait, list(known))
        if read.of(RATING) and not stored.scale:
            raise InputError(
                tr("{name} holds ratings. First set the trial's scale, and which end of it is better.", name=path.name)
            )
        trials.add_plots(stored, added := [plot for plot in read.plots if plot not in known])
        plots = trials.plots(stored)
        before = trials.values(stored)
        ids = {plot: key for key, plot in plots.items()}
        spellings = {name_key(g): g for g in trials.graders(stored)}
        given = {
            (ids[each.plot], each.trait, spellings.get(name_key(each.grader), each.grader), each.plant): each.value
            for each in read.observations
        }
        new = {key: value for key, value in given.items() if before.get(key) != value}
        if changed := [key for key in new if key in before]:
            shown = [
                f"{plots[key[0]]}, {key[2] or tr(key[1])}: {figure(before[key])} → {figure(new[key])}"
                for key in changed
            ]
            reason = reason_for(
                tr("{name} would change recorded values: {shown}.", name=path.name, shown=first_few(shown, 3)), reason
            )
            trials.log(stored, phrase("Corrected values"), first_few(shown), reason)
        trials.observe(stored, new.items(), source := printable(path.name))
        trials.change(stored, checks=sorted({*stored.checks, *read.checks}))
        if added or new:
            trials.log(stored, _IMPORTED, source)
    return tr(
        "Added {plots} and {values}.",
        plots=plural(len(added), "plot", "plots"),
        values=plural(len(new), "value", "values"),
    )


def load(lab: Lab, name: str) -> Trial:
    with lab.database.reading() as records:
        stored = _find(records, name)
        plots = TrialRecords(records).plots(stored)
        values = TrialRecords(records).values(stored)
        sources = [event.detail for event in TrialRecords(records).events(stored) if event.action == _IMPORTED]
    observations = [
        Observation(plots[key[0]], *key[1:], value)
        for key, value in sorted(values.items(), key=lambda item: item[0][0])
    ]
    details = frozenset(stored.checks), _scale(stored), stored.higher_is_better, stored.simulated, sources
    return Trial(stored.name, list(plots.values()), observations, *details)


def history(lab: Lab, name: str) -> list[Event]:
    with lab.database.reading() as records:
        stored = _find(records, name)
        events = TrialRecords(records).events(stored) + daily(
            phrase("Keyed in"), TrialRecords(records).keyed_in(stored), lambda count: plural(count, "value", "values")
        )
    return sorted(events, key=lambda event: datetime.fromisoformat(event.recorded_at))


@dataclass(frozen=True)
class Walk:
    """One grader's way through the field. It holds nobody else's values."""

    trial: str
    trait: str
    grader: str
    scale: RatingScale | None
    plots: dict[int, Plot]
    values: dict[int, float]

    def read(self, text: str) -> float:
        value = self.scale.value_of(text) if self.scale else measurement(text)
        if value is None:
            raise InputError(
                tr("{text!r} is not on the scale {scale}.", text=text, scale=self.scale)
                if self.scale
                else tr("{text!r} is not a number.", text=text)
            )
        return value


def walk(lab: Lab, name: str, trait: str, grader: str = "") -> Walk:
    with lab.database.reading() as records:
        stored = _find(records, name)
        if trait == RATING:
            grader = required(grader, tr("grader's name"))
            grader = next(
                (own for own in TrialRecords(records).graders(stored) if name_key(own) == name_key(grader)), grader
            )
        grader = grader * (trait == RATING)
        plots = TrialRecords(records).plots(stored)
        values = TrialRecords(records).values(stored, trait=trait, grader=grader, plant="")
    if not plots:
        raise InputError(tr("The trial {name!r} has no plots. Import its field layout first.", name=stored.name))
    if trait == RATING and not stored.scale:
        raise InputError(tr("The trial {name!r} has no rating scale. Set one first.", name=stored.name))
    scale = _scale(stored) if trait == RATING else None
    return Walk(stored.name, trait, grader, scale, plots, {key[0]: value for key, value in values.items()})


def enter(lab: Lab, way: Walk, plot_id: int, value: float | None) -> None:
    """None takes the plot's value back."""
    with _changing(lab, way.trial, way.grader or None) as (records, stored):
        if way.scale and str(way.scale) != stored.scale:
            raise InputError(tr("The trial's scale has been changed. Start again."))
        TrialRecords(records).observe(stored, [((plot_id, way.trait, way.grader, ""), value)])
