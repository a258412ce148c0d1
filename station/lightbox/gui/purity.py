"""Testing whether the open lot is the cultivar on its label."""

from collections import Counter
from collections.abc import Callable

from PyQt6.QtWidgets import QComboBox, QLineEdit, QWidget

from station.core.lab import Lab
from station.core.language import tr
from station.core.records.lots import Lot
from station.core.reports.model import Block
from station.core.text import name_key
from station.lightbox.gui.capture_bar import CaptureBar
from station.lightbox.gui.feed import Feed
from station.lightbox.records.captures import StoredModel
from station.lightbox.report import purity as blocks
from station.lightbox.results import PurityResults
from station.lightbox.workflow import cultivars, purity, results
from station.lightbox.workflow.cultivars import Identity
from station.ui.blocks import BlocksView, drawn
from station.ui.dialogs import Form
from station.ui.widgets import DecimalField, button, column, label, restyle, row
from station.ui.workspace import Page, Workspace

_Loaded = tuple[Lot, list[StoredModel], PurityResults | None, list[Block]]


class PurityTab(Page):
    def __init__(self, workspace: Workspace, feed: Feed) -> None:
        super().__init__(workspace)
        self._feed = feed
        self._loaded: _Loaded | None = None
        self.about = label(wrap=True)
        self.view = BlocksView()
        self.start = button("", self._start)
        self.bar = CaptureBar(feed, self._capture, self._capture_all)
        self.undo = button(tr("Withdraw the last capture…"), self._withdraw)
        self.setLayout(column(row((self.about, 1), self.start), self.bar, (self.view, 1), self.undo, spacing=10))
        self.forget()

    def refresh(self) -> None:
        if self.workspace.code:
            self.load(_read, self._show, slow=True)

    def forget(self) -> None:
        self._loaded = None
        self.about.setText(tr("Choose a lot under Lots first."))
        self.view.show_blocks([])
        for each in (self.start, self.bar, self.undo):
            each.hide()

    def _show(self, loaded: _Loaded) -> None:
        _, models, found, parts = self._loaded = loaded
        self.start.setVisible(bool(models))
        self.start.setText(tr("Change…") if found else tr("Start the test…"))
        restyle(self.start, "role", "" if found else "primary")
        self.bar.setVisible(found is not None)
        self.undo.setVisible(bool(found and found.captures))
        if found:
            self.about.setText(tr("Model: {name}", name=found.model.name))
        else:
            self.about.setText(
                tr("This lot has no purity test.") if models else tr("There is no model yet. Train one under Models.")
            )
        self.view.show_blocks(parts)

    def _start(self) -> None:
        assert self._loaded is not None
        PurityForm(self, self.workspace, *self._loaded[:3])

    def _capture(self) -> None:
        code = self.workspace.code
        self._feed.capture(lambda rig: purity.PurityRun(self.lab, code).capture(rig), self._tell_read)

    def _capture_all(self) -> None:
        code = self.workspace.code
        self._feed.capture_all(lambda: purity.PurityRun(self.lab, code).capture)

    def _tell_read(self, seeds: list[Identity]) -> None:
        counts = Counter(seed.cultivar or tr("unknown") for seed in seeds)
        self.tell(tr("Read as: {reads}.", reads=", ".join((f"{name} × {n}" for name, n in counts.most_common()))))

    def _withdraw(self) -> None:
        assert self._loaded is not None
        last = self._loaded[2].captures[-1].id
        self.change(lambda lab, code, why: purity.withdraw(lab, code, last, why), lambda _: self._feed.forget())


def _read(lab: Lab, code: str) -> _Loaded:
    found = results.current(lab, code)
    parts: list[Block] = [blocks.lot_finding(found)] if found else []
    if found and found.result:
        parts += [blocks.shares(found.card, found.result), *blocks.gallery(found, columns=4, shown=12)]
    return lab.lot(code), cultivars.kept(lab), found, drawn(parts)


class PurityForm(Form):
    def __init__(
        self, parent: Page, workspace: Workspace, lot: Lot, models: list[StoredModel], found: PurityResults | None
    ) -> None:
        super().__init__(parent)
        self._is_labelled = bool(lot.cultivar)
        self._page = parent
        self._models = models
        self._wanted = lot.cultivar or (found.premises.label if found else "")
        self.model = QComboBox()
        self.label = QComboBox()
        self.limit = DecimalField()
        self.reason = QLineEdit()
        self.model.addItems([stored.name for stored in models])
        self.model.setCurrentIndex(models.index(found.model) if found else 0)
        self.model.currentIndexChanged.connect(self._list_labels)
        self.label.setPlaceholderText(tr("Choose one"))
        self.limit.setRange(2, 99.9)
        self.limit.setDecimals(1)
        self.limit.setSuffix(" %")
        self.limit.setValue(
            found.premises.limit_percent
            if found
            else workspace.lab.rules_last_seen.rules_for(lot.species).minimum_purity or 95
        )
        fields: list[tuple[str, QWidget]] = [
            (tr("Model"), self.model),
            (tr("Cultivar on the label"), self.label),
            (tr("Least purity that passes"), self.limit),
        ]
        has_seeds = bool(found and found.captures)
        text = (
            tr("The seeds captured so far will be read anew.")
            if has_seeds
            else tr("Take the limit from your standard or contract.")
        )
        self.lay_out(tr("Purity test"), text, fields + [(tr("Reason"), self.reason)] * has_seeds, tr("Start"))
        self._is_complete: Callable[[], bool] = lambda: (
            self.label.currentIndex() >= 0 and (not has_seeds or bool(self.reason.text().strip()))
        )
        for signal in (self.label.currentIndexChanged, self.reason.textChanged):
            signal.connect(lambda: self.ok.setEnabled(self._is_complete()))
        self._list_labels()
        self.then(self._start)

    def _list_labels(self) -> None:
        names = self._models[self.model.currentIndex()].card["cultivars"]
        self.label.clear()
        self.label.addItems(names)
        self.label.setCurrentIndex(
            next((index for index, name in enumerate(names) if name_key(name) == name_key(self._wanted)), -1)
        )
        self.label.setEnabled(not self._is_labelled)
        is_unknown = self._is_labelled and self.label.currentIndex() < 0
        self.problem.setText(tr("The model does not know {label!r}", label=self._wanted) + ".")
        self.problem.setVisible(is_unknown)
        self.ok.setEnabled(self._is_complete())

    def _start(self) -> None:
        chosen = (
            self._models[self.model.currentIndex()],
            self.label.currentText(),
            self.limit.value(),
            self.reason.text(),
        )
        self._page.change_slowly(
            tr("Starting the test"), lambda lab, code, progress: purity.start(lab, code, *chosen, progress)
        )
