"""A lot's yams as the workflows hand them to the reports and the window."""

from dataclasses import dataclass

from station.yam.analysis import drift
from station.yam.records.line import EventKind, StoredYam, YamEvent


@dataclass(frozen=True)
class Entry:
    yam: StoredYam
    state: EventKind
    detail: str
    settled_at: str
    intents: int
    strokes: int
    weighed: dict[int, float]
    """By the piece's number."""

    @property
    def pieces_g(self) -> list[float]:
        """As predicted."""
        return list(self.yam.plan.get("pieces_g", []))


@dataclass(frozen=True)
class LineFacts:
    entries: list[Entry]
    faults: list[YamEvent]

    def having(self, *states: EventKind) -> list[Entry]:
        return [entry for entry in self.entries if entry.state in states]

    @property
    def cut(self) -> list[Entry]:
        return self.having(EventKind.CUT, EventKind.CHECKED)

    @property
    def unknown(self) -> Entry | None:
        return next(iter(self.having(EventKind.UNKNOWN)), None)

    @property
    def pieces_g(self) -> list[float]:
        return [weight for entry in self.cut for weight in entry.pieces_g]

    @property
    def chart(self) -> drift.Chart | None:
        """Of the yams that were cut by the latest model."""
        latest = self.entries[-1].yam.run if self.entries else {}
        spotted = [e for e in self.cut if e.weighed and e.yam.run["model_sha256"] == latest["model_sha256"]]
        errors = [[weight / e.pieces_g[piece - 1] - 1 for piece, weight in e.weighed.items()] for e in spotted]
        return drift.chart(errors, latest["piece_error"]) if errors else None
