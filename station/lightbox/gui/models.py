"""Training models and looking at them, and the paper's study."""

from functools import partial
from pathlib import Path

from PyQt6.QtWidgets import QComboBox, QFileDialog, QFormLayout

from calibration.cultivar.card import ModelCard
from calibration.cultivar.chemometrics import COMPARED, Scaling
from calibration.cultivar.training import CultivarMethod, Recipe
from station.core.lab import Lab, Progress
from station.core.language import tr
from station.core.reports.model import Block, Paragraph, Report, percent
from station.lightbox.gui.feed import Feed
from station.lightbox.records.captures import StoredModel
from station.lightbox.report import cultivar
from station.lightbox.workflow import cultivars, references, studies
from station.ui.blocks import BlocksView, drawn
from station.ui.dialogs import choose_target
from station.ui.widgets import DataTable, button, column, label, panel, row
from station.ui.workspace import LabPage, Workspace


class ModelsTab(LabPage):
    def __init__(self, workspace: Workspace, feed: Feed) -> None:
        super().__init__(workspace)
        self._feed = feed
        self._models: list[StoredModel] = []
        self._folders: list[Path] = []
        self._study: Report | None = None
        self.origin, self.method, self.channels, self.scaling = (QComboBox() for _ in range(4))
        self.origin.setPlaceholderText(tr("Capture some, or choose a folder"))
        self.origin.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for name, method in zip(
            (tr("Shape, colour and texture"), tr("PLS-DA on histograms"), tr("SPA-LDA on histograms")),
            CultivarMethod,
            strict=True,
        ):
            self.method.addItem(name, method)
        for name, scaling in zip((tr("raw"), tr("autoscaled"), tr("SNV")), Scaling, strict=True):
            self.scaling.addItem(name, scaling)
        self.channels.addItems(COMPARED)
        self.channels.setEnabled(False)
        self.method.currentIndexChanged.connect(lambda index: self.channels.setEnabled(index > 0))
        self.folder = button(tr("Folder…"), self._choose_folder)
        self.train = button(tr("Train a model"), self._train, "primary")
        self.study = button(tr("Run the paper's study"), self._run_study)
        self.export = button(tr("Export histograms…"), self._export)
        self.list = DataTable([tr("Model"), tr("Accuracy, %")], stretch=0)
        self.list.itemSelectionChanged.connect(self._show_model)
        self.add = button(tr("Add a model file…"), self._add)
        self.save = button(tr("Save as a file…"), self._save)
        self.view = BlocksView()

        form = QFormLayout()
        form.addRow(tr("References"), row((self.origin, 1), self.folder))
        form.addRow(tr("Method"), self.method)
        form.addRow(tr("Histograms"), row((self.channels, 1), self.scaling))
        left = column(
            form,
            self.train,
            row(self.study, self.export),
            label(tr("The lab's models"), "heading"),
            (self.list, 1),
            row(self.add, self.save),
        )
        self.setLayout(row(panel(left, width=370), (self.view, 1), spacing=16))

    def refresh(self) -> None:
        self.load(lambda lab, _: (references.collections(lab), cultivars.kept(lab)), lambda found: self._show(*found))

    def _show(self, collections: list[str], models: list[StoredModel]) -> None:
        chosen = self.origin.currentData()
        self.origin.clear()
        origins: list[str | Path] = [*collections, *self._folders]
        for origin in origins:
            self.origin.addItem(origin if isinstance(origin, str) else tr("Folder {name}", name=origin.name), origin)
        self.origin.setCurrentIndex(
            next((index for index in range(self.origin.count()) if self.origin.itemData(index) == chosen), 0)
        )
        for each in (self.train, self.study, self.export):
            each.setEnabled(self.origin.count() > 0)
        if models != self._models or not models:
            self._models = models
            self.list.fill(
                [[stored.name, percent(stored.card["assessment"]["accuracy"])] for stored in models],
                0 if models else None,
            )
            if models or self._study is None:
                self._show_model()

    def _show_model(self) -> None:
        self._study = None
        self.save.setEnabled(bool(self.list.selectedItems()))
        if not self.list.selectedItems():
            self.view.show_blocks(
                [
                    Paragraph(
                        tr(
                            "Train a model on captured references, or on a folder that holds a folder of photographs "
                            "for each cultivar."
                        )
                    )
                ]
            )
            return
        card = ModelCard.of(self._models[self.list.currentRow()].card)
        confusion = cultivar.confusion_table(tr("Held-out seeds"), card.cultivars, card.assessment.confusion, 1)
        self.view.show_blocks([cultivar.model_finding(card), *cultivar.model_blocks(card), confusion])

    def _choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, tr("A folder with a folder for each cultivar")):
            self._folders.append(Path(name))
            self.origin.addItem("", Path(name))
            self.origin.setCurrentIndex(self.origin.count() - 1)
            self.refresh()

    def _origin(self) -> partial[references.Origin]:
        chosen = self.origin.currentData()
        return (
            partial(references.in_folder, chosen, self._feed.ellipse)
            if isinstance(chosen, Path)
            else partial(references.in_collection, self.lab, chosen)
        )

    def _train(self) -> None:
        origin = self._origin()
        recipe = Recipe(
            CultivarMethod(self.method.currentData()),
            self.channels.currentText(),
            Scaling(self.scaling.currentData()),
        )

        def work(lab: Lab, _code: str, progress: Progress) -> StoredModel:
            model = cultivars.train(origin(), recipe, progress)
            return cultivars.keep(lab, model, model.card.references)

        self.change_slowly(tr("Training"), work, self._kept)

    def _kept(self, stored: StoredModel) -> None:
        self.tell(tr("The model is kept as {name}.", name=stored.name))

    def _run_study(self) -> None:
        origin = self._origin()
        scaling = Scaling(self.scaling.currentData())

        def work(progress: Progress) -> tuple[Report, list[Block]]:
            report = studies.paper_study(origin(), scaling, progress)
            return report, drawn(report.sections[0].blocks)

        def show(result: tuple[Report, list[Block]]) -> None:
            self.list.clearSelection()
            self._study = result[0]
            self.save.setEnabled(True)
            self.view.show_blocks(result[1])

        self.tasks.run_slow(tr("Comparing the channels"), work, show)

    def _export(self) -> None:
        origin = self._origin()
        if path := choose_target(self, tr("Export histograms"), "histograms", "csv"):
            self.tasks.run_slow(
                tr("Reading the references"),
                lambda progress: studies.save_histograms(origin(), path, progress),
                partial(self._saved, path),
            )

    def _add(self) -> None:
        if name := QFileDialog.getOpenFileName(self, tr("A model file"))[0]:
            self.change(
                lambda lab, *_: cultivars.keep(lab, cultivars.read_model(Path(name)), Path(name).stem), self._kept
            )

    def _save(self) -> None:
        if study := self._study:
            if path := choose_target(self, tr("Save the study"), f"{study.identifier}-study", "pdf"):
                self.tasks.run_behind(partial(studies.save_study, study, path), partial(self._saved, path))
            return
        stored = self._models[self.list.currentRow()]
        if path := choose_target(self, tr("Save the model"), stored.name, "model"):
            self.tasks.run(
                lambda: cultivars.write_model(cultivars.load(self.lab, stored), path), partial(self._saved, path)
            )

    def _saved(self, path: Path, _: object) -> None:
        self.tell(tr("Saved {path}", path=path))
