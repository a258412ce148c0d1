"""The X-ray result, once grading is closed: figures, disputed seeds and the Gibbs sampler."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QComboBox, QStackedWidget, QTabWidget

from station.core.lab import Lab
from station.core.language import tr
from station.core.reports.model import Block, Paragraph
from station.ui.blocks import BlocksView, drawn
from station.ui.widgets import DataTable, button, column, label, panel, row
from station.ui.workspace import Page, Workspace
from station.xray import steps
from station.xray.analysis.mixture import Constraint
from station.xray.gui.seed_view import LoadedSheet, SeedViewer
from station.xray.records.sheets import Seed
from station.xray.report import chapter, viability
from station.xray.results import SheetSeeds, XrayResults
from station.xray.workflow import results
from station.xray.workflow.viability import by_sampling


@dataclass(frozen=True)
class Forecasts:
    """What another bench foresees from a lot's grades. Each function takes the lab and the lot's code."""

    of_lot: Callable[[Lab, str], list[Block]]
    track_record: Callable[[Lab, str], list[Block]]


def _find_seed(found: XrayResults, number: int) -> tuple[SheetSeeds, Seed]:
    for content in found.sheets:
        for seed in content.seeds:
            if seed.number == number:
                return content, seed
    raise LookupError(number)


class ResultTab(Page):
    """The sound share, the disputed seeds, the forecast and the Gibbs sampler."""

    def __init__(self, workspace: Workspace, forecasts: Forecasts) -> None:
        super().__init__(workspace)
        self._forecasts = forecasts
        self._results: XrayResults | None = None
        self._loaded: tuple[int, LoadedSheet] | None = None
        self.summary = BlocksView()
        self.sampled = BlocksView()
        self.disputed = DataTable()
        self.viewer = SeedViewer()
        self.disputed.itemSelectionChanged.connect(self._show_seed)
        self.constraint = QComboBox()
        self.constraint.addItem(tr("p1 < 0.5 < p2, as in the report"), Constraint.HALF)
        self.constraint.addItem(tr("Only p1 < p2, which misleads on very good lots"), Constraint.ORDERED)
        self.sample = button(tr("Run the Gibbs sampler"), self._sample)

        looks = panel(column((self.viewer.place, 1), self.viewer.caption, self.viewer), width=280)
        controls = row(label(tr("Constraint")), self.constraint, self.sample, None)
        self.tabs = QTabWidget()
        self.tabs.addTab(panel(column(self.summary, margin=10)), tr("Summary"))
        self.tabs.addTab(panel(row((self.disputed, 1), (self.viewer.enlarged, 1), looks, margin=10, spacing=12)), "")
        self.forecast = BlocksView()
        self.tabs.addTab(panel(column(self.forecast, margin=10)), tr("Forecast"))
        self.tabs.currentChanged.connect(self._show_forecast)
        self.tabs.addTab(panel(column(controls, self.sampled, margin=10)), tr("Advanced"))

        self._why = label(role="quiet")
        self._why.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._to_grading = button(tr("Go to grading"), lambda: workspace.step_wanted.emit(steps.GRADE))
        self._stack = QStackedWidget()
        self._stack.addWidget(panel(column(None, self._why, row(None, self._to_grading, None), None, spacing=14)))
        self._stack.addWidget(self.tabs)
        self.setLayout(column(self._stack, margin=6))

    def refresh(self) -> None:
        self.load(self._read, lambda loaded: self._show(*loaded), slow=True)

    def _read(self, lab: Lab, code: str) -> tuple[XrayResults, list[Block]]:
        return results.of_lot(lab, code), self._forecasts.of_lot(lab, code)

    def forget(self) -> None:
        self._results = None
        self._loaded = None
        self._why.setText(tr("Loading…"))
        self._stack.setCurrentIndex(0)
        self.summary.show_blocks([])

    def _show(self, found: XrayResults, forecast: list[Block]) -> None:
        analysis = found.analysis
        if analysis is None or not found.lot.grading_closed:
            self.forget()
            self._why.setText(tr("The result appears when grading is closed, so that the evaluators stay blind."))
            return
        self._results = found
        self.summary.show_blocks([chapter.conclusion(found), *forecast, *viability.tables(analysis)])
        table = viability.disputed(analysis, found.grades)
        self.disputed.set_columns([tr("Seed"), *table.columns[1:]])
        self.disputed.fill(table.rows, 0 if table.rows else None)
        self._show_seed()
        self.tabs.setTabText(1, tr("Disputed seeds ({count})", count=len(table.rows)))
        identified = analysis.viability.p1 is not None
        self.sample.setEnabled(identified)
        about = tr(
            "The summary integrates the model directly. Sampling gives the same figures, with tests of its chains."
        )
        self.sampled.show_blocks([Paragraph(about if identified else tr("Sampling needs three evaluators."))])
        self._stack.setCurrentIndex(1)
        self._show_forecast()

    def _show_forecast(self) -> None:
        found = self._results

        def show(blocks: list[Block]) -> None:
            if found is self._results:
                self.forecast.show_blocks(blocks)

        self.forecast.show_blocks([])
        if found and self.tabs.currentWidget().isAncestorOf(self.forecast):
            self.tasks.run_behind(lambda: drawn(self._forecasts.track_record(self.lab, found.lot.code)), show)

    def _show_seed(self) -> None:
        if self._results is None or not self.disputed.selectedItems():
            self.viewer.clear(tr("No seed is selected."))
            return
        number = int(self.disputed.selectedItems()[0].text())
        content, seed = _find_seed(self._results, number)
        if self._loaded and self._loaded[0] == content.sheet.id:
            self.viewer.show_seed(content.sheet, seed, self._loaded[1])
        else:
            self.viewer.clear(tr("Loading the sheet…"))
            job = partial(LoadedSheet.load, self.lab, content.sheet, content.seeds)
            self.tasks.run_behind(job, partial(self._arrived, content.sheet.id))

    def _arrived(self, sheet_id: int, loaded: LoadedSheet) -> None:
        self._loaded = sheet_id, loaded
        if self.viewer.seed is None:
            self._show_seed()

    def _sample(self) -> None:
        found = self._results
        constraint = Constraint(self.constraint.currentData())
        assert found is not None and found.analysis is not None
        tally = found.analysis.tally

        def show(sampled: list[Block]) -> None:
            if self._results is found:
                self.sampled.show_blocks(sampled)

        self.tasks.run_slow(
            tr("Sampling"),
            lambda progress: drawn(viability.sampling(by_sampling(tally, constraint, progress))),
            show,
        )
