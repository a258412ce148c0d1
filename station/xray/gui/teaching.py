"""The form that teaches the seed finder a species."""

from collections.abc import Callable

from PyQt6.QtWidgets import QComboBox

from calibration.suggestion import LearnedFinder
from station.core.lab import Lab, Progress
from station.core.language import tr
from station.core.tables.account import Reader
from station.ui import table_import
from station.ui.dialogs import Form, choose_table
from station.ui.workspace import Page
from station.xray.files.points import SeedPoint, read_points
from station.xray.report.learning import seed_finder
from station.xray.workflow import finder_learning

_FROM_SHEETS, _FROM_TABLE, _FORGET = range(3)


class TeachingForm(Form):
    """Asks what to learn from. The finder then serves the open lot's species."""

    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self._page = page
        self.source = QComboBox()
        self.source.addItems(
            [tr("The species' confirmed sheets"), tr("A table of file, x and y"), tr("Nothing: use the plain finder")]
        )
        text = tr(
            "Where seeds are heaped or faint, the finder can learn them from sheets on which every seed is marked. "
            "That takes about half a minute."
        )
        self.lay_out(tr("Teach the finder"), text, [(tr("Learn from"), self.source)], tr("Next"))
        self.then(self._go_on)

    def _go_on(self) -> None:
        page = self._page
        source = self.source.currentIndex()
        if source == _FORGET:
            page.change(lambda lab, code, _: finder_learning.keep(lab, lab.lot(code).species, None))
        elif source == _FROM_SHEETS:
            _learn(page, None)
        elif path := choose_table(page, tr("A table of file, x and y")):

            def read(reader: Reader) -> list[SeedPoint]:
                return read_points(path, reader, labelled=False)

            table_import.review_table(
                page, lambda _lab, _code, reader: read(reader), lambda reader: _learn(page, lambda: read(reader))
            )


def _learn(page: Page, read_table: Callable[[], list[SeedPoint]] | None) -> None:
    def learn(lab: Lab, code: str, progress: Progress) -> LearnedFinder | None:
        species = lab.lot(code).species
        if read_table:
            finder = finder_learning.from_points(read_table(), progress)
        else:
            finder = finder_learning.from_lots(lab, species, progress)
        finder_learning.keep(lab, species, finder)
        return finder

    page.change_slowly(tr("Learning"), learn, lambda finder: page.tell(seed_finder(finder)))
