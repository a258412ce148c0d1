"""A lot's yams as the workflows hand them to the reports and the window."""

from dataclasses import dataclass

from station.yam.analysis import drift
from station.yam.records.line import EventKind, StoredYam, YamEvent


@dataclass(frozen=True)
class YamOutcome:
    """What became of one yam, summed up from its events."""

    yam: StoredYam
    state: EventKind
    detail: str
    settled_at: str
    intents: int
    """How many cuts were begun."""
    strokes: int
    """How many cuts the cutter confirmed."""
    weighed: dict[int, float]
    """The grams of each spot-weighed piece, by its number from 1."""

    @property
    def pieces_g(self) -> list[float]:
        """The predicted weights. A refused yam has none."""
        return list(self.yam.plan.pieces_g) if self.yam.plan else []

    @property
    def cuts_mm(self) -> list[float]:
        """The planned cuts. A refused yam has none."""
        return list(self.yam.plan.cuts_mm) if self.yam.plan else []

    @property
    def relative_errors(self) -> list[float]:
        """Weighed over predicted, less one, for each piece that was weighed."""
        predicted_g = self.pieces_g
        return [weight_g / predicted_g[piece - 1] - 1 for piece, weight_g in self.weighed.items()]


@dataclass(frozen=True)
class LineFacts:
    """All that the line did in one lot. A yam that was measured anew is in it once, as it was last entered."""

    entries: list[YamOutcome]
    faults: list[YamEvent]

    def having(self, *states: EventKind) -> list[YamOutcome]:
        return [entry for entry in self.entries if entry.state in states]

    @property
    def cut(self) -> list[YamOutcome]:
        return self.having(EventKind.CUT, EventKind.CHECKED)

    @property
    def unknown(self) -> YamOutcome | None:
        """The yam whose outcome is unknown, if there is one."""
        return next(iter(self.having(EventKind.UNKNOWN)), None)

    @property
    def pieces_g(self) -> list[float]:
        return [weight for entry in self.cut for weight in entry.pieces_g]

    @property
    def chart(self) -> drift.DriftChart | None:
        """The control chart of the yams that the latest model cut. None if no piece of those was weighed."""
        if not self.entries:
            return None
        latest = self.entries[-1].yam.run
        by_latest_model = [entry for entry in self.cut if entry.yam.run.model_sha256 == latest.model_sha256]
        errors = [entry.relative_errors for entry in by_latest_model if entry.weighed]
        return drift.chart(errors, latest.piece_error) if errors else None
