"""Ranking the genotypes of a single trial."""

from collections.abc import Callable

from PyQt6.QtWidgets import QCheckBox, QComboBox, QSpinBox

from station.core.lab import Progress
from station.core.language import tr
from station.core.reports.model import Table
from station.trials.analysis.vigor import analysis, comparison
from station.trials.analysis.vigor.options import Prior, VigorMethod, VigorOptions
from station.trials.gui.analysis import AnalysisTab, ShownAnalysis
from station.trials.gui.forms import TickList
from station.trials.report import vigor, vigor_json
from station.trials.trial import BIOMASS, RATING, YIELD, Trial
from station.ui.widgets import DataTable, column, label, panel
from station.ui.workspace import Workspace


class VigorTab(AnalysisTab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.trait = QComboBox()
        self.method = QComboBox()
        self.prior = QComboBox()
        self.top = QSpinBox()
        self.graders = TickList()
        self.prior.addItems([tr("Half-normal"), tr("Inverse-gamma, the paper's")])
        self.top.setRange(1, 90)
        self.top.setValue(5)
        self.top.setSuffix("%")
        self.graders.setMaximumHeight(120)
        self.papers = QCheckBox(tr("No plot term, as in the paper"))
        self.compare = QCheckBox(tr("Compare methods and graders"))
        for title, field in (
            (tr("Trait"), self.trait),
            (tr("Method"), self.method),
            (tr("Prior"), self.prior),
            (tr("Select"), self.top),
            (tr("Graders"), self.graders),
        ):
            self.form.addRow(title, field)
        for box in (self.papers, self.compare):
            self.form.addRow(box)
        self.trait.currentIndexChanged.connect(self._offer_methods)
        self.method.currentIndexChanged.connect(
            lambda: self.form.setRowVisible(self.prior, self.method.currentData() == VigorMethod.BAYES)
        )
        self.ranking = DataTable()
        self._direction = label(role="quiet")
        self.views.insertTab(1, panel(column(self._direction, self.ranking, margin=8)), tr("All genotypes"))

    def offer_options(self, trial: Trial) -> None:
        graders = list(dict.fromkeys(each.grader for each in trial.of(RATING)))
        self.graders.fill(graders, graders)
        self.trait.clear()
        for title, trait in ((tr("Ratings"), RATING), (tr("Biomass"), BIOMASS), (tr("Yield"), YIELD)):
            if trial.of(trait):
                self.trait.addItem(title, trait)

    def _offer_methods(self) -> None:
        rated = self.trait.currentData() == RATING
        titles = {
            VigorMethod.GLMM: tr("Threshold model"),
            VigorMethod.BAYES: tr("Bayesian threshold model"),
            VigorMethod.LMM: tr("Linear mixed model"),
            VigorMethod.BOXCOX: tr("Linear, after Box-Cox"),
        }
        self.method.clear()
        for method, title in titles.items():
            if rated or method.is_linear:
                self.method.addItem(title, method)
        self.form.setRowVisible(self.graders, rated and self.graders.count() > 1)
        for box in (self.papers, self.compare):
            self.form.setRowVisible(box, rated)

    def job(self, trial: Trial) -> Callable[[Progress], ShownAnalysis]:
        trait = self.trait.currentData()
        graders = self.graders.ticked()
        options = VigorOptions(
            VigorMethod(self.method.currentData()),
            trait,
            graders,
            None,
            list(Prior)[self.prior.currentIndex()],
            top_share=self.top.value() / 100,
        )
        papers, compare = (box.isChecked() and trait == RATING for box in (self.papers, self.compare))

        def work(progress: Progress) -> ShownAnalysis:
            result = analysis.analyse(trial, analysis.as_in_paper(trial, options) if papers else options, progress)
            compared = comparison.compare(result, progress) if compare else None
            sections = vigor.sections(result, compared)
            return ShownAnalysis(sections, sections, vigor_json.document(result, compared), sections[-1].blocks[0])

        return work

    def show_extra(self, extra: Table | None) -> None:
        self.ranking.set_columns(extra.columns if extra else [])
        self.ranking.fill(extra.rows if extra else [])
        self._direction.setText(extra.note if extra else "")
