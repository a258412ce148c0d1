"""Ranking the genotypes of a single trial."""

from collections.abc import Callable

from PyQt6.QtWidgets import QCheckBox, QComboBox, QSpinBox

from station.core.lab import Progress
from station.core.language import tr
from station.core.reports.model import Table
from station.trials.analysis.vigor import analysis, comparison
from station.trials.analysis.vigor.options import Prior, VigorMethod, VigorOptions
from station.trials.gui.analysis import AnalysisTab, ShownAnalysis
from station.trials.report import vigor, vigor_json
from station.trials.trial import BIOMASS, RATING, YIELD, Trial
from station.ui.widgets import DataTable, TickList, column, label, panel
from station.ui.workspace import Workspace


class VigorTab(AnalysisTab):
    """The tab that ranks a trial's genotypes by one trait, and selects the best."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.trait = QComboBox()
        self.method = QComboBox()
        self.prior = QComboBox()
        self.top = QSpinBox()
        self.graders = TickList()
        self.as_in_paper = QCheckBox(tr("No plot term, as in the paper"))
        self.compare = QCheckBox(tr("Compare methods and graders"))
        self._lay_out_options()

        self.ranking = DataTable()
        self._direction = label(role="quiet")
        self.views.insertTab(1, panel(column(self._direction, self.ranking, margin=8)), tr("All genotypes"))

    def _lay_out_options(self) -> None:
        self.prior.addItems([tr("Half-normal"), tr("Inverse-gamma, the paper's")])
        self.top.setRange(1, 90)
        self.top.setValue(5)
        self.top.setSuffix("%")
        self.graders.setMaximumHeight(120)
        for title, field in (
            (tr("Trait"), self.trait),
            (tr("Method"), self.method),
            (tr("Prior"), self.prior),
            (tr("Select"), self.top),
            (tr("Graders"), self.graders),
        ):
            self.form.addRow(title, field)
        for box in (self.as_in_paper, self.compare):
            self.form.addRow(box)
        self.trait.currentIndexChanged.connect(self._offer_methods)
        self.method.currentIndexChanged.connect(
            lambda: self.form.setRowVisible(self.prior, self.method.currentData() == VigorMethod.BAYES)
        )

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
        for box in (self.as_in_paper, self.compare):
            self.form.setRowVisible(box, rated)

    def job(self, trial: Trial) -> Callable[[Progress], ShownAnalysis]:
        trait = self.trait.currentData()
        options = VigorOptions(
            method=VigorMethod(self.method.currentData()),
            trait=trait,
            graders=self.graders.ticked(),
            prior=list(Prior)[self.prior.currentIndex()],
            top_share=self.top.value() / 100,
        )
        as_in_paper = self.as_in_paper.isChecked() and trait == RATING
        compare = self.compare.isChecked() and trait == RATING

        def work(progress: Progress) -> ShownAnalysis:
            chosen = analysis.as_in_paper(trial, options) if as_in_paper else options
            result = analysis.analyse(trial, chosen, progress)
            compared = comparison.compare(result, progress) if compare else None
            sections = vigor.sections(result, compared)
            all_genotypes = sections[-1].blocks[0]
            document = vigor_json.document(result, compared)
            return ShownAnalysis(on_screen=sections, in_report=sections, document=document, extra=all_genotypes)

        return work

    def show_extra(self, extra: Table | None) -> None:
        self.ranking.set_columns(extra.columns if extra else [])
        self.ranking.fill(extra.rows if extra else [])
        self._direction.setText(extra.note if extra else "")
