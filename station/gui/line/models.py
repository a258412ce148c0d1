"""Fitting shape models, and looking at them."""

from pathlib import Path

from PyQt6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QFormLayout

from calibration.yam.fitting import Options
from calibration.yam.model import Method
from languages import tr
from station.gui.blocks import BlocksView, drawn
from station.gui.desk import Desk, LabPage
from station.gui.dialogs import choose_target
from station.gui.widgets import DataTable, button, column, panel, row
from station.reports.line import model_blocks
from station.reports.model import Block, Paragraph
from station.workflows.line import shapes


class ModelTab(LabPage):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._names: list[str] | None = None
        self.collection, self.method, self.weighed = (
            QComboBox(),
            QComboBox(),
            QCheckBox(tr("The line has a balance")),
        )
        self.collection.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for name, method in zip(
            (
                tr("Gaussian process"),
                tr("WA, the paper's"),
                tr("S-RM, the paper's"),
                tr("M-RM, the paper's"),
            ),
            Method,
            strict=True,
        ):
            self.method.addItem(name, method)
        self.method.currentIndexChanged.connect(lambda index: self.weighed.setEnabled(index == 0))
        self.weighed.setChecked(True)
        self.fit, self.list, self.view = (
            button(tr("Fit a model"), self._fit, "primary"),
            DataTable([tr("The lab's models")], stretch=0),
            BlocksView(),
        )
        self.list.itemSelectionChanged.connect(self._show_model)
        self.add, self.save = button(tr("Add a file…"), self._add), button(tr("Save as a file…"), self._save)
        form = QFormLayout()
        form.addRow(tr("Training set"), self.collection)
        form.addRow(tr("Method"), self.method)
        left = column(form, self.weighed, self.fit, (self.list, 1), row(self.add, self.save))
        self.setLayout(row(panel(left, width=300), (self.view, 1), margin=12, spacing=16))

    def refresh(self) -> None:
        self.load(lambda lab, _: (shapes.collections(lab), shapes.kept(lab)), lambda found: self._show(*found))

    def _show(self, collections: list[str], names: list[str]) -> None:
        chosen = self.collection.currentText()
        self.collection.clear()
        self.collection.addItems(collections)
        self.collection.setCurrentText(chosen)
        self.fit.setEnabled(bool(collections))
        self.save.setEnabled(bool(names))
        if names != self._names:
            self._names = names
            self.list.fill([[name] for name in names], 0 if names else None)
            self._show_model()

    def _selected(self) -> str | None:
        return self._names[self.list.currentRow()] if self._names else None

    def _show_model(self) -> None:
        def show(parts: list[Block]) -> None:
            if name == self._selected():
                self.view.show_blocks(parts)

        if name := self._selected():
            self.tasks.run_behind(lambda: drawn(model_blocks(shapes.load(self.lab, name))), show)
        else:
            show([Paragraph(tr("Record or import about a hundred training yams, then fit a model to them."))])

    def _fit(self) -> None:
        name, options = (
            self.collection.currentText(),
            Options(Method(self.method.currentData()), self.weighed.isChecked()),
        )
        self.change_slowly(tr("Fitting"), lambda lab, *_: shapes.keep(lab, shapes.fit_collection(lab, name, options)))

    def _add(self) -> None:
        if path := QFileDialog.getOpenFileName(self, tr("A model file"))[0]:
            self.change(lambda lab, *_: shapes.keep(lab, shapes.read_model(Path(path))))

    def _save(self) -> None:
        if (name := self._selected()) and (path := choose_target(self, tr("Save the model"), name, "model")):
            self.tasks.run(
                lambda: shapes.write_model(shapes.load(self.lab, name), path),
                lambda _: self.tell(tr("Saved {path}", path=path)),
            )
