"""The forms that register a trial, and that say which column of a table holds what."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from PyQt6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from station.core.errors import InputError
from station.core.language import tr
from station.core.tables.account import IGNORE, USE, PartKind
from station.core.text import natural_order
from station.trials.analysis.vigor.layout import checks_of
from station.trials.files.columns import ROLES, Choice, TrialTable, role_of_trait
from station.trials.trial import RATING, Trial
from station.trials.workflow import recording
from station.ui import table_import
from station.ui.dialogs import Form
from station.ui.widgets import TickList, label
from station.ui.workspace import Page, Workspace


class DetailsForm(Form):
    def __init__(
        self, parent: QWidget, workspace: Workspace, trial: Trial | None, done: Callable[[str], object]
    ) -> None:
        super().__init__(parent)
        self._lab = workspace.lab
        self._trial = trial
        self.name = QLineEdit(trial.name if trial else "")
        self.scale = QLineEdit(str((trial and trial.scale) or ""))
        self.name.setEnabled(trial is None)
        self.scale.setPlaceholderText(tr("such as 1-5, or poor, fair, good"))
        self.better = QComboBox()
        self.checks = TickList()
        self.better.addItems([tr("Higher, as for vigor"), tr("Lower, as for disease")])
        self.better.setPlaceholderText(tr("Choose"))
        self.better.setCurrentIndex(int(not trial.higher_is_better) if trial and trial.scale else -1)
        fields: list[tuple[str, QWidget]] = [
            (tr("Name"), self.name),
            (tr("Rating scale"), self.scale),
            (tr("Better ratings are"), self.better),
        ]
        if trial:
            marked = checks_of(trial)
            self.checks.fill(
                sorted(
                    {plot.genotype for plot in trial.plots}, key=lambda name: (name not in marked, natural_order(name))
                ),
                marked,
            )
            fields.append((tr("Checks"), self.checks))
        title = tr("Scale and checks") if trial else tr("Register a trial")
        self.lay_out(title, tr("A trial with no ratings needs no scale."), fields, tr("Save"))
        self.submit_to(workspace.tasks, self._read, done)

    def _read(self) -> Callable[[], str]:
        name = self.name.text()
        scale = self.scale.text().strip()
        higher = self.better.currentIndex() != 1
        checks = self.checks.ticked()
        if scale and self.better.currentIndex() < 0:
            raise InputError(tr("Say whether higher or lower ratings are better."))

        def store() -> str:
            if self._trial is None:
                return recording.register(self._lab, name, scale, higher_is_better=higher)
            recording.correct(self._lab, name, scale, higher, checks)
            return name

        return store


def _said(sheet: TrialTable, choice: Choice) -> dict[str, str]:
    """By heading, where the user's choice is not what Seedlab had made of the column, or it had asked."""

    def uses(columns: Mapping[str, str], graders: Iterable[str]) -> dict[str, str]:
        roles = {heading: role for role, heading in columns.items() if heading and role in ROLES}
        return roles | dict.fromkeys(graders, USE)

    guessed = uses(sheet.columns, sheet.graders)
    chosen = uses(choice.columns, choice.graders or ())
    asked = [part.name for part in sheet.table.questions(PartKind.COLUMN)]
    changed = [heading for heading in guessed | chosen if guessed.get(heading) != chosen.get(heading)]
    return {heading: chosen.get(heading, IGNORE) for heading in asked + changed}


class ImportForm(Form):
    def __init__(self, page: Page, trial: str, sheet: TrialTable) -> None:
        super().__init__(page)
        titles = (
            tr("Genotype"),
            tr("Plot"),
            tr("Block"),
            tr("Replicate"),
            tr("Environment"),
            tr("Location"),
            tr("Year"),
            tr("Grader"),
            tr("Plant"),
            tr("Rating"),
            tr("Biomass"),
            tr("Yield"),
            tr("Check"),
        )
        self.boxes = {role: QComboBox() for role in ROLES}
        self.graders = TickList()
        grid = QGridLayout()
        for index, (title, (role, box)) in enumerate(zip(titles, self.boxes.items(), strict=True)):
            is_trait = bool(sheet.traits) and role == RATING
            box.addItems(["", *(sheet.traits if is_trait else sheet.table.headed)])
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(14)
            box.setCurrentText(
                next((name for name in sheet.traits if role_of_trait(name) == RATING), "")
                if is_trait
                else sheet.columns.get(role, "")
            )
            grid.addWidget(label(title), index % 7, index // 7 * 2)
            grid.addWidget(box, index % 7, index // 7 * 2 + 1)
        self.graders.fill(sheet.table.headed, sheet.graders)
        self.graders.setFixedWidth(220)
        grid.addWidget(label(tr("Or one column for each grader")), 0, 4)
        grid.addWidget(self.graders, 1, 4, 6, 1)
        self.boxes[RATING].currentTextChanged.connect(lambda text: self.graders.setEnabled(not text))
        self.graders.setEnabled(not (sheet.traits or self.boxes[RATING].currentText()))
        text = tr("Which column of {file} holds what? Leave blank what it does not have.", file=sheet.table.path.name)
        text += "".join(f"\n{part.title}: {part.why}" for part in sheet.table.questions(PartKind.COLUMN)[:3])
        self.lay_out(tr("Import a table"), text, [("", grid)], tr("Next"))

        def start() -> None:
            graders = self.graders.ticked() if self.graders.isEnabled() else []
            columns = {
                role: "" if box.currentText() in graders else box.currentText() for role, box in self.boxes.items()
            }
            choice = Choice(columns, graders, columns.pop(RATING) if sheet.traits else "")
            path = sheet.table.path
            table_import.import_table(
                page,
                lambda lab, _, why, reader: recording.import_table(
                    lab, trial, path, choice, why, replace(reader, remembered={})
                ),
                page.tell,
                _said(sheet, choice),
            )

        self.then(start)
