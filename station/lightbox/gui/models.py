"""Training models and looking at them, and the paper's study."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PyQt6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QFormLayout

from calibration.cultivar.chemometrics import COMPARED, Scaling
from calibration.cultivar.training import CultivarMethod, Recipe
from station.core.lab import Lab, Progress
from station.core.language import tr
from station.core.reports.model import Block, Cell, Paragraph, Report, percent
from station.lightbox.gui.feed import Feed
from station.lightbox.records.captures import StoredModel
from station.lightbox.report import cultivar
from station.lightbox.report.references import review_report
from station.lightbox.workflow import cultivars, references, reviewing, studies
from station.ui.blocks import BlocksView, drawn
from station.ui.dialogs import choose_target
from station.ui.widgets import DataTable, button, column, label, panel, row
from station.ui.workspace import LabPage, Workspace


class ModelsTab(LabPage):
    """The tab that trains cultivar models, lists the lab's, and runs the paper's study."""

    def __init__(self, workspace: Workspace, feed: Feed) -> None:
        super().__init__(workspace)
        self._feed = feed
        self._models: list[StoredModel] = []
        self._folders: list[Path] = []
        self._study: Report | None = None

        self.origin = QComboBox()
        self.origin.setPlaceholderText(tr("Capture some, or choose a folder"))
        self.origin.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)

        self.method = QComboBox()
        self.method.addItem(tr("Shape, colour and texture"), CultivarMethod.FEATURES)
        self.method.addItem(tr("PLS-DA on histograms"), CultivarMethod.PLS_DA)
        self.method.addItem(tr("SPA-LDA on histograms"), CultivarMethod.SPA_LDA)

        self.channels = QComboBox()
        self.channels.addItems(COMPARED)
        self.channels.setEnabled(False)
        self.method.currentIndexChanged.connect(lambda index: self.channels.setEnabled(index > 0))

        self.scaling = QComboBox()
        self.scaling.addItem(tr("raw"), Scaling.RAW)
        self.scaling.addItem(tr("autoscaled"), Scaling.AUTOSCALE)
        self.scaling.addItem(tr("SNV"), Scaling.SNV)

        self.folder = button(tr("Folder…"), self._choose_folder)
        self.train = button(tr("Train a model"), self._train, "primary")
        self.review = button(tr("Look over the references"), self._review)
        self.keep_suspects = QCheckBox(tr("Train on seeds that look misfiled too"))
        self.study = button(tr("Run the paper's study"), self._run_study)
        self.export = button(tr("Export histograms…"), self._export)

        self.list = DataTable([tr("Model"), tr("Accuracy, %")], stretch=0)
        self.list.itemSelectionChanged.connect(self._show_model)
        self.add = button(tr("Add a model file…"), self._add)
        self.save = button(tr("Save as a file…"), self._save)
        self.view = BlocksView()
        self._lay_out()

    def _lay_out(self) -> None:
        form = QFormLayout()
        form.addRow(tr("References"), row((self.origin, 1), self.folder))
        form.addRow(tr("Method"), self.method)
        form.addRow(tr("Histograms"), row((self.channels, 1), self.scaling))
        left = column(
            form,
            self.keep_suspects,
            self.review,
            self.train,
            self.study,
            self.export,
            label(tr("The lab's models"), "heading"),
            (self.list, 1),
            row(self.add, self.save),
        )
        self.setLayout(row(panel(left, width=370), (self.view, 1), spacing=16))

    def refresh(self) -> None:
        self.load(lambda lab, _: (references.collections(lab), cultivars.kept(lab)), lambda found: self._show(*found))

    def _show(self, collections: list[str], models: list[StoredModel]) -> None:
        self._list_sources(collections)
        if models and models == self._models:
            return
        self._models = models
        rows: list[list[Cell]] = [[stored.name, percent(stored.card.assessment.accuracy)] for stored in models]
        self.list.fill(rows, 0 if models else None)
        if models or self._study is None:
            self._show_model()

    def _list_sources(self, collections: Sequence[str]) -> None:
        """Offer the lab's collections and the folders chosen so far, and keep the choice among them."""
        chosen = self.origin.currentData()
        self.origin.clear()
        for collection in collections:
            self.origin.addItem(collection, collection)
        for folder in self._folders:
            self.origin.addItem(tr("Folder {name}", name=folder.name), folder)
        sources = [*collections, *self._folders]
        self.origin.setCurrentIndex(sources.index(chosen) if chosen in sources else 0)
        for action in (self.review, self.train, self.study, self.export):
            action.setEnabled(bool(sources))

    def _show_model(self) -> None:
        self._study = None
        has_selection = bool(self.list.selectedItems())
        self.save.setEnabled(has_selection)
        if has_selection:
            stored = self._models[self.list.currentRow()]
            self.view.show_blocks(cultivar.model_overview(stored.card))
        else:
            advice = tr(
                "Train a model on captured references, or on a folder that holds a folder of photographs "
                "for each cultivar."
            )
            self.view.show_blocks([Paragraph(advice)])

    def _choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, tr("A folder with a folder for each cultivar")):
            self._folders.append(Path(name))
            self.origin.addItem("", Path(name))
            self.origin.setCurrentIndex(self.origin.count() - 1)
            self.refresh()

    def _source_opener(self) -> Callable[[], references.ReferenceSource]:
        """A function that lists the chosen references, to be called off the GUI thread."""
        chosen = self.origin.currentData()
        if isinstance(chosen, Path):
            return partial(references.in_folder, chosen, self._feed.ellipse)
        return partial(references.in_collection, self.lab, chosen)

    def _train(self) -> None:
        open_source = self._source_opener()
        recipe = Recipe(
            CultivarMethod(self.method.currentData()),
            self.channels.currentText(),
            Scaling(self.scaling.currentData()),
        )

        keep_suspects = self.keep_suspects.isChecked()

        def work(lab: Lab, _code: str, progress: Progress) -> StoredModel:
            model = cultivars.train(open_source(), recipe, progress, keep_suspects=keep_suspects)
            return cultivars.keep(lab, model, model.card.references)

        self.change_slowly(tr("Training"), work, self._kept)

    def _kept(self, stored: StoredModel) -> None:
        self.tell(tr("The model is kept as {name}.", name=stored.name))

    def _review(self) -> None:
        open_source = self._source_opener()
        self._show_report(
            tr("Reading the references"), lambda progress: review_report(reviewing.of_source(open_source(), progress))
        )

    def _run_study(self) -> None:
        open_source = self._source_opener()
        scaling = Scaling(self.scaling.currentData())
        self._show_report(
            tr("Comparing the channels"), lambda progress: studies.paper_study(open_source(), scaling, progress)
        )

    def _show_report(self, title: str, make: Callable[[Progress], Report]) -> None:
        """Make a report off the GUI thread, and show it in place of a model."""

        def work(progress: Progress) -> tuple[Report, list[Block]]:
            report = make(progress)
            return report, drawn(report.sections[0].blocks)

        def show(result: tuple[Report, list[Block]]) -> None:
            report, blocks = result
            self.list.clearSelection()
            self._study = report
            self.save.setEnabled(True)
            self.view.show_blocks(blocks)
            self.view.verticalScrollBar().setValue(0)

        self.tasks.run_slow(title, work, show)

    def _export(self) -> None:
        open_source = self._source_opener()
        if path := choose_target(self, tr("Export histograms"), "histograms", "csv"):
            self.tasks.run_slow(
                tr("Reading the references"),
                lambda progress: studies.save_histograms(open_source(), path, progress),
                partial(self._saved, path),
            )

    def _add(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, tr("A model file"))
        if name:
            path = Path(name)
            self.change(lambda lab, *_: cultivars.keep(lab, cultivars.read_model(path), path.stem), self._kept)

    def _save(self) -> None:
        if self._study:
            self._save_study(self._study)
        else:
            self._save_model()

    def _save_study(self, study: Report) -> None:
        if path := choose_target(self, tr("Save the study"), f"{study.identifier}-study", "pdf"):
            self.tasks.run_behind(partial(studies.save_study, study, path), partial(self._saved, path))

    def _save_model(self) -> None:
        stored = self._models[self.list.currentRow()]
        if path := choose_target(self, tr("Save the model"), stored.name, "model"):
            self.tasks.run(
                lambda: cultivars.write_model(cultivars.load(self.lab, stored), path), partial(self._saved, path)
            )

    def _saved(self, path: Path, _: object) -> None:
        self.tell(tr("Saved {path}", path=path))
