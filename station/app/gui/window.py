"""The main window: a page for each bench, under a header that names the open lot and its next step."""

from PyQt6.QtCore import QSettings, Qt, QTimer
from PyQt6.QtGui import QCloseEvent
from PyQt6.QtWidgets import QButtonGroup, QLineEdit, QMainWindow, QSizePolicy, QStackedWidget, QWidget

from station import __version__
from station.app.gui.caution_line import NoticeLine
from station.app.gui.daily_backup import DailyBackup
from station.app.gui.loose_tables import LooseTablesPage
from station.app.gui.rule_offers import RuleOffers
from station.app.gui.settings import SettingsPage
from station.app.gui.status_strip import StatusStrip
from station.core.errors import InputError
from station.core.lab import Lab
from station.core.language import tr, translation_notice
from station.core.lot_test import Step
from station.core.text import MAX_NAME, required
from station.germination.gui import forecasts
from station.germination.gui.page import GerminationPage
from station.germination.lot_test import COUNT, RETEST, SOW, WAIT
from station.lightbox.gui.page import LightboxPage
from station.lightbox.lot_test import PHOTOGRAPH
from station.lots.gui.listing import LotsPage
from station.lots.gui.report import ReportPage
from station.lots.results import LotStatus
from station.lots.workflow import status as lots
from station.trials.gui.page import TrialsPage
from station.ui.widgets import button, column, label, panel, row
from station.ui.workspace import Workspace
from station.xray import steps as xray_steps
from station.xray.gui.page import XrayPage
from station.xray.gui.result import Forecasts
from station.yam.gui.machine import Machine
from station.yam.gui.page import LinePage
from station.yam.lot_test import SETTLE


class MainWindow(QMainWindow):
    def __init__(self, lab: Lab, *, simulators: bool = False) -> None:
        super().__init__()
        self.setWindowTitle("Seedlab")
        self.workspace = workspace = Workspace(lab, simulators=simulators)
        self._status: LotStatus | None = None
        self._remembered = QSettings(str(lab.folder / "window.ini"), QSettings.Format.IniFormat)
        self.lots = LotsPage(workspace)
        self.xray = XrayPage(workspace, Forecasts(forecasts.of_lot, forecasts.track_record))
        self.germination = GerminationPage(workspace)
        self.lightbox = LightboxPage(workspace)
        self.report = ReportPage(workspace)
        self.settings = SettingsPage(workspace)
        self.machine = Machine(workspace)
        self.line = LinePage(workspace, self.machine)
        self.trials = TrialsPage(workspace)
        self.loose_tables = LooseTablesPage(workspace)
        self.pages = QStackedWidget()
        self.strip = StatusStrip(workspace.tasks)
        self.daily_backup = DailyBackup(workspace)
        self.rule_offers = RuleOffers(workspace)
        body = column(
            self._header(),
            self.daily_backup,
            self.rule_offers,
            NoticeLine(workspace),
            (self.pages, 1),
            self.strip,
            spacing=0,
        )
        self.setCentralWidget(panel(row(self._sidebar(), (body, 1), spacing=0)))
        self.resize(1340, 690)

        workspace.opened.connect(self._lot_opened)
        workspace.changed.connect(self._refresh_header)
        workspace.step_wanted.connect(self.go_to_step)
        workspace.notice.connect(self.strip.show_notice)
        self._today = lab.today()
        self._calendar = QTimer(self)
        self._calendar.timeout.connect(self._check_date)
        self._calendar.start(60_000)
        self._lot_opened()
        self.go_to(self.lots)
        self.daily_backup.look()
        self.rule_offers.look()

    def go_to(self, page: QWidget) -> None:
        self.pages.setCurrentWidget(page)
        self._navigation.button(self.pages.indexOf(page)).setChecked(True)

    def go_to_step(self, step: Step) -> None:
        """Show the page on which a step is taken. The report page serves for the steps that have no other."""
        if step in (xray_steps.IMPORT, xray_steps.CONFIRM, xray_steps.GRADE):
            self.xray.tabs.setCurrentWidget(self.xray.grading if step == xray_steps.GRADE else self.xray.sheets)
            self.go_to(self.xray)
        elif step in (SOW, WAIT, COUNT, RETEST):
            self.go_to(self.germination)
        elif step == PHOTOGRAPH:
            self.lightbox.show_tab(self.lightbox.purity)
            self.go_to(self.lightbox)
        elif step == SETTLE:
            self.line.setCurrentWidget(self.line.run)
            self.go_to(self.line)
        else:
            self.go_to(self.report)

    def closeEvent(self, event: QCloseEvent | None) -> None:
        self.machine.close()
        self.line.gauges.close()
        self.workspace.tasks.close()
        self.daily_backup.tasks.close()
        self.lightbox.feed.close()

    def _sidebar(self) -> QWidget:
        self._navigation = QButtonGroup(self)
        names = (
            tr("Lots"),
            tr("X-ray"),
            tr("Germination"),
            tr("Lightbox"),
            tr("Yam line"),
            tr("Report"),
            tr("Trials"),
            tr("Tables"),
            tr("Settings"),
        )
        for name, page in zip(
            names,
            (
                self.lots,
                self.xray,
                self.germination,
                self.lightbox,
                self.line,
                self.report,
                self.trials,
                self.loose_tables,
                self.settings,
            ),
            strict=True,
        ):
            entry = button(name, lambda page=page: self._navigate(page), "navigation")  # type: ignore[misc]
            entry.setParent(self)
            entry.setCheckable(True)
            self._navigation.addButton(entry, self.pages.addWidget(page))
        *benches, settings = self._navigation.buttons()
        self.operator = QLineEdit(str(self._remembered.value("operator", self.workspace.lab.operator)))
        self.operator.setMaxLength(MAX_NAME)
        self.operator.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.operator.editingFinished.connect(self._set_operator)
        self._set_operator()
        who = column(
            label(tr("Operator")),
            self.operator,
            label(tr("Version {number}", number=__version__)),
            *([label(notice, wrap=True)] if (notice := translation_notice()) else []),
            margin=14,
            spacing=4,
        )
        return panel(column(label("Seedlab", "brand"), *benches, None, settings, who, spacing=2), "sidebar", 164)

    def _header(self) -> QWidget:
        self.title = label(role="title")
        self.subtitle = label(role="quiet")
        for line in (self.title, self.subtitle):
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.simulated = label(tr("SIMULATED DATA"), "badge")
        self.simulated.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.next_step = button("", self._take_next_step, "next")
        self.stop = button(tr("STOP (Esc)"), self.machine.stop, "stop")
        self.stop.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.stop.pressed.connect(self.machine.stop)
        self.machine.changed.connect(self._show_stop)
        self.pages.currentChanged.connect(self._show_stop)
        layout = row(
            (column(self.title, self.subtitle, spacing=0), 1), self.simulated, self.next_step, self.stop, spacing=14
        )
        layout.setContentsMargins(16, 8, 16, 8)
        self._head = panel(layout, "header")
        return self._head

    def _show_stop(self) -> None:
        self.stop.setVisible(self.machine.is_on or self.pages.currentWidget() is self.line)
        self._head.setVisible(
            self.machine.is_on or self.pages.currentWidget() is not self.trials
        )  # Trials have no lot.

    def _take_next_step(self) -> None:
        self.strip.clear()
        self.go_to_step(self._status.step)

    def _navigate(self, page: QWidget) -> None:
        self.strip.clear()
        self.go_to(page)

    def _set_operator(self) -> None:
        try:
            self.workspace.lab.operator = required(self.operator.text(), tr("operator's name"))
        except InputError as error:
            self.strip.show_notice(str(error), "bad")
        self.operator.setText(self.workspace.lab.operator)
        self._remembered.setValue("operator", self.workspace.lab.operator)

    def _lot_opened(self) -> None:
        self._status = None
        for page in (self.xray, self.germination, self.report):
            self._navigation.button(self.pages.indexOf(page)).setEnabled(bool(self.workspace.code))
        self.title.setText(self.workspace.code or tr("No lot is open"))
        self.subtitle.setText("" if self.workspace.code else tr("Choose one from the list, or register one."))
        self.simulated.hide()
        self.next_step.hide()
        self._refresh_header()

    def _refresh_header(self) -> None:
        if code := self.workspace.code:
            self.workspace.tasks.run(lambda: lots.status(self.workspace.lab, code), self._show_status)

    def _show_status(self, status: LotStatus) -> None:
        if status.lot.code == self.workspace.code:
            self._status = status
            self.subtitle.setText(
                " · ".join(filter(None, (status.lot.species, status.lot.cultivar, status.lot.customer)))
            )
            self.simulated.setVisible(status.lot.simulated)
            action = tr(status.step.action, date=status.step.due_on)
            if status.step == lots.DONE and status.assessment.moved:
                action = tr("Premises moved: review the verdict")
            self.next_step.setText(f"{action}  →")
            self.next_step.show()

    def _check_date(self) -> None:
        """A window left open overnight must show the new day's counts."""
        if self._today != self.workspace.lab.today():
            self._today = self.workspace.lab.today()
            self.workspace.changed.emit()
