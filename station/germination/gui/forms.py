"""The forms that start a germination test and correct its dates and conditions."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PyQt6 import sip
from PyQt6.QtWidgets import QLayout, QLineEdit, QRadioButton, QSpinBox, QWidget

from station.core.language import tr
from station.core.text import parse_numbers
from station.germination.records.counts import Conditions, GerminationTest
from station.germination.report.conditions import condition_names
from station.germination.workflow import sowing
from station.ui.dialogs import Form
from station.ui.widgets import DateField, column, label, name_box, offer, row
from station.ui.workspace import Workspace


def _days_field(days: Sequence[int]) -> QLineEdit:
    return QLineEdit(", ".join(map(str, days)))


class ConditionFields:
    """A box for each of a test's conditions, to pick from or type in."""

    def __init__(self, conditions: Conditions) -> None:
        self.boxes = {key: name_box(tr("not recorded")) for key in condition_names()}
        for key, box in self.boxes.items():
            box.setEditText(getattr(conditions, key) or "")
        self.offer({})

    def offer(self, used: Mapping[str, Sequence[str]]) -> None:
        """Offer what the lab has used, and then the usual conditions."""
        usual = {
            "substrate": [tr("Top of paper"), tr("Between paper"), tr("Paper roll"), tr("Sand")],
            "temperature": ["20", "25", "20-30", "20-35"],
            "light": [tr("8 h a day"), tr("Constant"), tr("Dark")],
            "pretreatment": [tr("None"), tr("KNO3 0.2%"), tr("Sulphuric acid"), tr("Prechill")],
        }
        for key, box in self.boxes.items():
            if not sip.isdeleted(box):  # The form may have been closed meanwhile.
                offer(box, list(dict.fromkeys([*used.get(key, ()), *usual[key]])))

    def rows(self) -> list[tuple[str, QWidget | QLayout]]:
        names = condition_names() | {"temperature": tr("Temperature, °C")}
        return [(names[key], box) for key, box in self.boxes.items()]

    def value(self) -> Conditions:
        return Conditions(**{key: box.currentText() for key, box in self.boxes.items()})


class SowingForm(Form):
    """The form that starts a test or a retest, of the X-rayed seeds or of plain replicates."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, unsown: int, count_days: Sequence[int], *, retest: bool
    ) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.sown = DateField(workspace.lab.today(), workspace.lab.today())
        self.days = _days_field(count_days)
        self.conditions = ConditionFields(Conditions())
        self.reason = QLineEdit()
        self.xrayed = QRadioButton(tr("The X-rayed seeds, one by one ({count})", count=unsown))
        self.plain = QRadioButton(tr("Plain replicates:"))
        self.replicates = QSpinBox()
        self.seeds = QSpinBox()
        for box, most, usual in (
            (self.replicates, sowing.MAX_REPLICATES, 4),
            (self.seeds, sowing.MAX_REPLICATE_SEEDS, 100),
        ):
            box.setRange(1, most)
            box.setValue(usual)
            box.valueChanged.connect(lambda: self.plain.setChecked(True))
        plain = row(self.plain, self.replicates, label(tr("of")), self.seeds, label(tr("seeds")), None)
        fields: list[tuple[str, QWidget | QLayout]] = [
            (tr("Sown on"), self.sown),
            (tr("Seeds"), column(self.xrayed, plain)),
            (tr("Count days"), self.days),
            *self.conditions.rows(),
        ]
        if retest:
            text = tr("The new test takes the place of the present one in the result. The report lists both.")
            self.lay_out(
                tr("Repeat the test"),
                text,
                [*fields, (tr("Reason"), self.reason)],
                tr("Start the retest"),
            )
        else:
            self.lay_out(
                tr("Start the germination test"),
                tr("If the seeds were sown earlier, give that date."),
                fields,
                tr("Start the test"),
            )
        self.xrayed.setEnabled(bool(unsown))
        usual_kind = self.xrayed if unsown else self.plain
        usual_kind.setChecked(True)
        self.submit_to(workspace.tasks, self._read, lambda _: workspace.changed.emit())

    def _read(self) -> Callable[[], object]:
        sizes = []
        if self.plain.isChecked():
            sizes = [self.seeds.value() for _ in range(self.replicates.value())]
        days = parse_numbers(self.days.text(), tr("The list of count days"))
        return partial(
            sowing.sow,
            self._workspace.lab,
            self._workspace.code,
            self.sown.value(),
            sizes,
            days,
            self.reason.text(),
            self.conditions.value(),
        )


class DatesForm(Form):
    """The form that corrects a test's sowing date, count days and conditions."""

    def __init__(self, parent: QWidget, workspace: Workspace, test: GerminationTest) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.sown = DateField(test.sown_on, workspace.lab.today(), "" if test.sown_on else tr("not recorded"))
        self.days = _days_field(test.count_days)
        self.conditions = ConditionFields(test.conditions)
        self.reason = QLineEdit()
        fields = [
            (tr("Sown on"), self.sown),
            (tr("Count days"), self.days),
            *self.conditions.rows(),
            (tr("Reason"), self.reason),
        ]
        self.lay_out(tr("Dates and conditions"), tr("The last count day is the final count."), fields, tr("Save"))
        self.submit_to(workspace.tasks, self._read, lambda _: workspace.changed.emit())

    def _read(self) -> Callable[[], object]:
        days = parse_numbers(self.days.text(), tr("The list of count days"))
        return partial(
            sowing.reschedule,
            self._workspace.lab,
            self._workspace.code,
            self.sown.value(),
            days,
            self.reason.text(),
            self.conditions.value(),
        )
