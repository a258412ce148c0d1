"""The line that shows while packaged rules are on offer, and the form that answers them."""

from collections.abc import Callable

from PyQt6.QtWidgets import QFrame

from station.core import rule_updates
from station.core.language import tr
from station.ui.dialogs import Form
from station.ui.widgets import TickList, button, label, row
from station.ui.workspace import Workspace


class RuleOffers(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._offers: dict[str, rule_updates.Offer] = {}
        self.setProperty("tone", "caution")
        text = label(tr("This release has new or changed rules. Yours stay in force until you take them."), wrap=True)
        self.review = button(tr("Review…"), self._review, "small")
        self.setLayout(row((text, 1), self.review))
        self.layout().setContentsMargins(16, 4, 16, 4)
        self.hide()

    def look(self) -> None:
        def still_open() -> list[rule_updates.Offer]:
            rule_updates.take_harmless(self._workspace.lab)
            return rule_updates.offers(self._workspace.lab)

        self._workspace.tasks.run(still_open, self._show)

    def _show(self, offers: list[rule_updates.Offer]) -> None:
        self._offers = {offer.describe(): offer for offer in offers}
        self.setVisible(bool(offers))

    def _review(self) -> None:
        offers, ticks = self._offers, TickList()
        ticks.fill(offers, ())
        text = tr("Tick those to take. They apply to your lots at once. The others are not offered again.")
        form = Form(self).lay_out(tr("Packaged rules"), text, [("", ticks)], tr("Save"))
        form.setMinimumWidth(720)

        def read() -> Callable[[], None]:
            accepted = [offers[name] for name in ticks.ticked()]
            declined = [offer for offer in offers.values() if offer not in accepted]
            return lambda: rule_updates.answer(self._workspace.lab, accepted, declined)

        form.submit_to(self._workspace.tasks, read, lambda _: self._answered())
        form.rejected.connect(self.look)

    def _answered(self) -> None:
        self.look()
        self._workspace.changed.emit()
