"""What became of a lot's yams, and what the operator adds to that. Touches no device."""

from collections import defaultdict

from station.core.errors import InputError
from station.core.lab import Lab
from station.core.language import phrase, tr
from station.core.records.database import Transaction
from station.core.records.lots import Lot
from station.core.text import tidy
from station.yam.records.line import STATES, EventKind, LineRecords, YamEvent
from station.yam.results import Entry, LineFacts


def of(records: Transaction, lot: Lot) -> LineFacts:
    events: dict[int | None, list[YamEvent]] = defaultdict(list)
    for event in (every := LineRecords(records).events(lot.id)):
        events[event.yam_id].append(event)
    entries = {}
    for yam in LineRecords(records).yams(lot.id):
        own = events[yam.id]
        state = [event for event in own if event.kind in STATES][-1]
        weighed = {
            event.number: event.value
            for event in own
            if event.kind == EventKind.WEIGHED and event.number and event.value
        }
        intents, strokes = (sum(event.kind == kind for event in own) for kind in (EventKind.INTENT, EventKind.STROKE))
        entries[yam.name] = Entry(
            yam, EventKind(state.kind), state.detail, state.recorded_at, intents, strokes, weighed
        )
    return LineFacts(
        sorted(entries.values(), key=lambda entry: entry.yam.id),
        [event for event in every if event.kind == EventKind.FAULT],
    )


def current(lab: Lab, code: str) -> LineFacts:
    with lab.viewing(code) as (records, lot):
        return of(records, lot)


def resolve(lab: Lab, code: str, *, cut: bool, note: str = "") -> str:
    """Settles the yam whose outcome is unknown, and returns its name. Either way it is never cut again."""
    with lab.changing(code) as (records, lot):
        entry = of(records, lot).unknown
        if entry is None:
            raise InputError(tr("The lot {code!r} has no yam whose outcome is unknown.", code=lot.code))
        state = EventKind.CHECKED if cut else EventKind.SET_ASIDE
        LineRecords(records).add_event(lot.id, entry.yam.id, state, detail=tidy(note, tr("note")))
        records.lots.log(
            lot.id,
            phrase("Settled an unknown outcome"),
            tr("yam {name}: {state}", name=entry.yam.name, state=tr(state)),
            tidy(note, tr("note")),
        )
    return entry.yam.name


def weigh(lab: Lab, code: str, name: str, piece: int, weight_g: float) -> None:
    """Pieces count from the thin end. A second weighing of one takes the first's place."""
    with lab.changing(code) as (records, lot):
        entry = next((entry for entry in of(records, lot).cut if entry.yam.name == name), None)
        if entry is None or not 1 <= piece <= len(entry.pieces_g):
            raise InputError(
                tr(
                    "The lot {code!r} has no piece {piece} of a cut yam {name!r}. Check both.",
                    code=lot.code,
                    piece=piece,
                    name=name,
                )
            )
        if not 0.2 < weight_g / entry.pieces_g[piece - 1] < 5:
            raise InputError(
                tr(
                    "{weight_g:g} g cannot be that piece of about {pieces_g:.0f} g. Weigh it alone, in grams.",
                    weight_g=weight_g,
                    pieces_g=entry.pieces_g[piece - 1],
                )
            )
        LineRecords(records).add_event(lot.id, entry.yam.id, EventKind.WEIGHED, piece, weight_g)
