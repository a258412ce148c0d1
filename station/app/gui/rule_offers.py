"""The line that shows while packaged rules are on offer, and the form that answers them."""

from collections.abc import Callable

from station.app.gui.caution_line import CautionLine
from station.core import rule_updates
from station.core.language import tr
from station.ui.dialogs import Form
from station.ui.widgets import TickList
from station.ui.workspace import Workspace


class RuleOffers(CautionLine):
    """The line that says that packaged rules are on offer, and asks which to take."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(tr("Review…"), self._review)
        self._workspace = workspace
        self._offers: dict[str, rule_updates.Offer] = {}

    def look(self) -> None:
        """Take the harmless offers, and show the line if any are left."""

        def still_open() -> list[rule_updates.Offer]:
            rule_updates.take_harmless(self._workspace.lab)
            return rule_updates.offers(self._workspace.lab)

        self._workspace.tasks.run(still_open, self._show)

    def _show(self, offers: list[rule_updates.Offer]) -> None:
        self._offers = {offer.describe(): offer for offer in offers}
        self.say(
            tr("This release has new or changed rules. Yours stay in force until you take them.") if offers else ""
        )

    def _review(self) -> None:
        offers = self._offers
        ticks = TickList()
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
