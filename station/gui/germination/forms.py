"""The forms that start a germination test and correct its dates."""

from collections.abc import Callable, Sequence
from functools import partial

from PyQt6.QtWidgets import QLayout, QLineEdit, QRadioButton, QSpinBox, QWidget

from station.gui.desk import Desk
from station.gui.dialogs import Form
from station.gui.widgets import DateField, column, label, row
from station.records.germination import GerminationTest
from station.text import parse_numbers
from station.workflows import germination


def _days_field(days: Sequence[int]) -> QLineEdit:
    return QLineEdit(", ".join(map(str, days)))


class SowingForm(Form):
    def __init__(self, parent: QWidget, desk: Desk, unsown: int, count_days: Sequence[int], *, retest: bool) -> None:
        super().__init__(parent)
        self._desk = desk
        self.sown, self.days, self.reason = (
            DateField(desk.lab.today(), desk.lab.today()),
            _days_field(count_days),
            QLineEdit(),
        )
        self.xrayed = QRadioButton(self.tr("The X-rayed seeds, one by one ({count})").format(count=unsown))
        self.plain = QRadioButton(self.tr("Plain replicates:"))
        self.replicates, self.seeds = QSpinBox(), QSpinBox()
        for box, most, usual in (
            (self.replicates, germination.MAX_REPLICATES, 4),
            (self.seeds, germination.MAX_REPLICATE_SEEDS, 100),
        ):
            box.setRange(1, most)
            box.setValue(usual)
            box.valueChanged.connect(lambda: self.plain.setChecked(True))
        plain = row(self.plain, self.replicates, label(self.tr("of")), self.seeds, label(self.tr("seeds")), None)
        fields: list[tuple[str, QWidget | QLayout]] = [
            (self.tr("Sown on"), self.sown),
            (self.tr("Seeds"), column(self.xrayed, plain)),
            (self.tr("Count days"), self.days),
        ]
        if retest:
            text = self.tr("The new test takes the place of the present one in the result. The report lists both.")
            self.lay_out(
                self.tr("Repeat the test"),
                text,
                [*fields, (self.tr("Reason"), self.reason)],
                self.tr("Start the retest"),
            )
        else:
            self.lay_out(
                self.tr("Start the germination test"),
                self.tr("If the seeds were sown earlier, give that date."),
                fields,
                self.tr("Start the test"),
            )
        self.xrayed.setEnabled(bool(unsown))
        (self.xrayed if unsown else self.plain).setChecked(True)
        self.submit_to(desk.tasks, self._read, lambda _: desk.changed.emit())

    def _read(self) -> Callable[[], object]:
        sizes = [self.seeds.value()] * self.replicates.value() if self.plain.isChecked() else []
        days = parse_numbers(self.days.text(), self.tr("The list of count days"))
        return partial(
            germination.sow, self._desk.lab, self._desk.code, self.sown.value(), sizes, days, self.reason.text()
        )


class DatesForm(Form):
    def __init__(self, parent: QWidget, desk: Desk, test: GerminationTest) -> None:
        super().__init__(parent)
        self._desk = desk
        self.sown = DateField(test.sown_on, desk.lab.today(), self.tr("not recorded"))
        self.days, self.reason = _days_field(test.count_days), QLineEdit()
        fields = [(self.tr("Sown on"), self.sown), (self.tr("Count days"), self.days), (self.tr("Reason"), self.reason)]
        self.lay_out(
            self.tr("Change the dates"), self.tr("The last count day is the final count."), fields, self.tr("Save")
        )
        self.submit_to(desk.tasks, self._read, lambda _: desk.changed.emit())

    def _read(self) -> Callable[[], object]:
        days = parse_numbers(self.days.text(), self.tr("The list of count days"))
        return partial(
            germination.reschedule, self._desk.lab, self._desk.code, self.sown.value(), days, self.reason.text()
        )
