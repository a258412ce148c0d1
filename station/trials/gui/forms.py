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

_BOXES_IN_A_COLUMN = 7


class DetailsForm(Form):
    """The form that registers a trial, or changes the scale and checks of one."""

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
            genotypes = {plot.genotype for plot in trial.plots}
            checks_first = sorted(genotypes, key=lambda name: (name not in marked, natural_order(name)))
            self.checks.fill(checks_first, marked)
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
    """The user's word on each heading, where it is not what Seedlab had made of the column, or Seedlab had asked."""

    def uses(columns: Mapping[str, str], graders: Iterable[str]) -> dict[str, str]:
        roles = {heading: role for role, heading in columns.items() if heading and role in ROLES}
        return roles | dict.fromkeys(graders, USE)

    guessed = uses(sheet.columns, sheet.graders)
    chosen = uses(choice.columns, choice.graders or ())
    asked = [part.name for part in sheet.table.questions(PartKind.COLUMN)]
    changed = [heading for heading in guessed | chosen if guessed.get(heading) != chosen.get(heading)]
    return {heading: chosen.get(heading, IGNORE) for heading in asked + changed}


class ImportForm(Form):
    """The form that confirms which column of a table holds what, and then starts its import."""

    def __init__(self, page: Page, trial: str, sheet: TrialTable) -> None:
        super().__init__(page)
        self._page = page
        self._trial = trial
        self._sheet = sheet
        self.boxes = {role: _column_box(sheet, role) for role in ROLES}
        self.graders = TickList()
        self.graders.fill(sheet.table.headed, sheet.graders)
        self.graders.setFixedWidth(220)
        self.boxes[RATING].currentTextChanged.connect(lambda text: self.graders.setEnabled(not text))
        self.graders.setEnabled(not (sheet.traits or self.boxes[RATING].currentText()))

        text = tr("Which column of {file} holds what? Leave blank what it does not have.", file=sheet.table.path.name)
        text += "".join(f"\n{part.title}: {part.why}" for part in sheet.table.questions(PartKind.COLUMN)[:3])
        self.lay_out(tr("Import a table"), text, [("", self._grid())], tr("Next"))
        self.then(self._start_import)

    def _grid(self) -> QGridLayout:
        titles = (  # In the order of ROLES.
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
        grid = QGridLayout()
        for index, (title, box) in enumerate(zip(titles, self.boxes.values(), strict=True)):
            column, row = divmod(index, _BOXES_IN_A_COLUMN)
            grid.addWidget(label(title), row, 2 * column)
            grid.addWidget(box, row, 2 * column + 1)
        grid.addWidget(label(tr("Or one column for each grader")), 0, 4)
        grid.addWidget(self.graders, 1, 4, _BOXES_IN_A_COLUMN - 1, 1)
        return grid

    def _choice(self) -> Choice:
        graders = self.graders.ticked() if self.graders.isEnabled() else []
        columns = {role: "" if box.currentText() in graders else box.currentText() for role, box in self.boxes.items()}
        trait = columns.pop(RATING) if self._sheet.traits else ""
        return Choice(columns, graders, trait)

    def _start_import(self) -> None:
        trial = self._trial
        path = self._sheet.table.path
        choice = self._choice()
        table_import.import_table(
            self._page,
            lambda lab, _, why, reader: recording.import_table(
                lab, trial, path, choice, why, replace(reader, remembered={})
            ),
            self._page.tell,
            _said(self._sheet, choice),
        )


def _column_box(sheet: TrialTable, role: str) -> QComboBox:
    """A choice of the heading for a role, set to the guess. A Field Book export's rating is one of its traits."""
    if sheet.traits and role == RATING:
        offered = sheet.traits
        guess = next((name for name in sheet.traits if role_of_trait(name) == RATING), "")
    else:
        offered = sheet.table.headed
        guess = sheet.columns.get(role, "")
    box = QComboBox()
    box.addItems(["", *offered])
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(14)
    box.setCurrentText(guess)
    return box
