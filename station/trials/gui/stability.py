"""Analysing a trial across its environments."""

from collections.abc import Callable

from PyQt6.QtWidgets import QCheckBox, QComboBox, QSpinBox

from station.core.lab import Progress
from station.core.language import tr
from station.trials.analysis.stability.analysis import StabilityOptions, analyse
from station.trials.gui.analysis import AnalysisTab, ShownAnalysis
from station.trials.gui.biplot_view import BiplotView
from station.trials.report import biplot, stability, stability_json
from station.trials.report.biplot import Biplot
from station.trials.trial import Trial
from station.ui.widgets import button, column, label, panel, row
from station.ui.workspace import Workspace


class StabilityTab(AnalysisTab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.method = QComboBox()
        self.axes = QSpinBox()
        self.kind = QComboBox()
        self.biplot = BiplotView()
        self.method.addItems([tr("Bayesian AMMI"), tr("Classic AMMI")])
        self.axes.setRange(-1, 20)
        self.axes.setValue(-1)
        self.axes.setSpecialValueText(tr("from the data"))
        self.separate, self.papers, self.check = map(
            QCheckBox,
            (
                tr("An error variance per environment"),
                tr("No remainder, as in the paper"),
                tr("Check the predictions"),
            ),
        )
        self.form.addRow(tr("Method"), self.method)
        self.form.addRow(tr("Axes"), self.axes)
        for box in (self.separate, self.papers, self.check):
            self.form.addRow(box)
        for box in (self.separate, self.papers):
            self.method.currentIndexChanged.connect(box.setDisabled)
        self.kind.addItems(["AMMI2", "AMMI1"])
        self.kind.currentIndexChanged.connect(lambda: self.show_extra(self.outcome.extra if self.outcome else None))
        hint = label(
            tr(
                "Scroll to zoom, drag to move, and point at a mark for its region. Green is stable, blue specific and "
                "grey uncertain."
            ),
            "quiet",
            wrap=True,
        )
        tools = row(self.kind, (hint, 1), button(tr("Show all"), self.biplot.show_all))
        self.views.insertTab(1, panel(column(tools, (self.biplot, 1), margin=8)), tr("Biplot"))

    def job(self, trial: Trial) -> Callable[[Progress], ShownAnalysis]:
        axes = None if self.axes.value() < 0 else self.axes.value()
        options = StabilityOptions(
            self.method.currentIndex() == 0,
            axes,
            self.separate.isChecked(),
            not self.papers.isChecked(),
            self.check.isChecked(),
        )

        def work(progress: Progress) -> ShownAnalysis:
            result = analyse(trial, options, progress)
            plots = biplot.ammi2(result), biplot.ammi1(result)
            return ShownAnalysis(
                stability.sections(result, biplots=False),
                stability.sections(result),
                stability_json.document(result),
                plots,
            )

        return work

    def show_extra(self, extra: tuple[Biplot, Biplot] | None) -> None:
        self.biplot.show_plot(extra[self.kind.currentIndex()] if extra else None)
