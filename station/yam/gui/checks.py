"""Spot-weighing pieces, and the lot's figures so far."""

from collections.abc import Callable

from PyQt6.QtWidgets import QComboBox, QFormLayout, QSpinBox

from drivers.simulators.gauges import SimulatedYam
from station.core.lab import Lab
from station.core.language import tr
from station.core.reports.model import Block
from station.ui.blocks import BlocksView, drawn
from station.ui.widgets import column, label, panel, row
from station.ui.workspace import Page, Workspace
from station.yam.gui.measuring import Gauges, ReadingField
from station.yam.report import line as blocks
from station.yam.results import LineFacts, YamOutcome
from station.yam.workflow import tally

_RECENT = 30


class ChecksTab(Page):
    """The Spot checks tab, on which a piece of a recent yam is weighed."""

    def __init__(self, workspace: Workspace, gauges: Gauges, last_sample: Callable[[], SimulatedYam]) -> None:
        super().__init__(workspace)
        self._last_sample = last_sample
        self._recent: list[YamOutcome] = []
        self.yam = QComboBox()
        self.piece = QSpinBox()
        self.weight = ReadingField(gauges, "balance")
        self.view = BlocksView()
        self.yam.currentIndexChanged.connect(self._offer_pieces)
        self.weight.title.setText(tr("Weight of the piece, g"))
        self.weight.staged = self._simulated_weight
        self.weight.taken.connect(self._weigh)

        form = QFormLayout()
        form.addRow(tr("Yam"), self.yam)
        form.addRow(tr("Piece, from the thin end"), self.piece)
        hint = label(tr("Weigh a piece of every tenth yam or so, each time from another place."), "quiet", wrap=True)
        self._entry = panel(column(form, self.weight, hint, None, spacing=12), width=300)
        self.setLayout(row(self._entry, (self.view, 1), margin=12, spacing=16))
        self.forget()

    def refresh(self) -> None:
        if self.workspace.code:
            self.load(_read, lambda found: self._show(*found), slow=True)

    def forget(self) -> None:
        self._show(LineFacts([], []), [])

    def _show(self, facts: LineFacts, parts: list[Block]) -> None:
        recent = facts.cut[::-1][:_RECENT]
        if [entry.yam.id for entry in recent] != [entry.yam.id for entry in self._recent]:
            self.yam.clear()
            self._recent = recent
            self.yam.addItems([entry.yam.name for entry in recent])
        self._entry.setEnabled(bool(recent))
        self.view.show_blocks(parts)

    def _offer_pieces(self, index: int) -> None:
        count = len(self._recent[index].pieces_g) if index >= 0 else 1
        self.piece.setRange(1, count)

    def _simulated_weight(self) -> float:
        """The piece's true weight if it is of the last simulated yam, and otherwise the predicted one."""
        entry = self._recent[self.yam.currentIndex()]
        piece = self.piece.value()
        sample = self._last_sample()
        if sample.length_mm != entry.yam.measured.length_mm:
            return entry.pieces_g[piece - 1]
        bounds_mm = [0, *entry.cuts_mm, sample.length_mm]
        return sample.weight_between(bounds_mm[piece - 1], bounds_mm[piece])

    def _weigh(self, grams: float) -> None:
        name = self.yam.currentText()
        piece = self.piece.value()
        text = tr("Piece {piece} of yam {name} weighs {grams:g} g.", piece=piece, name=name, grams=grams)
        self.weight.clear()
        self.change(lambda lab, code, _: tally.weigh(lab, code, name, piece, grams), lambda _: self.tell(text))


def _read(lab: Lab, code: str) -> tuple[LineFacts, list[Block]]:
    facts = tally.current(lab, code)
    return facts, drawn([blocks.conclusion(facts), *blocks.blocks(facts)])
