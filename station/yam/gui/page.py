"""The yam line: its operator's screen first, then what is done once."""

from PyQt6.QtWidgets import QTabWidget

from station.core.language import tr
from station.ui.desk import Desk
from station.yam.gui.checks import ChecksTab
from station.yam.gui.commissioning import CommissioningTab
from station.yam.gui.devices import DevicesTab
from station.yam.gui.machine import Machine
from station.yam.gui.measuring import Gauges
from station.yam.gui.models import ModelTab
from station.yam.gui.run import RunTab
from station.yam.gui.setup import SetupTab
from station.yam.gui.training import TrainingTab


class LinePage(QTabWidget):
    def __init__(self, desk: Desk, machine: Machine) -> None:
        super().__init__()
        self.gauges = gauges = Gauges(desk)
        self.run = RunTab(desk, machine, gauges)
        self.checks = ChecksTab(desk, gauges, lambda: self.run.entry.last_sample)
        self.training = TrainingTab(desk, gauges)
        self.model = ModelTab(desk)
        self.devices = DevicesTab(desk, gauges)
        self.setup = SetupTab(desk, machine)
        self.commissioning = CommissioningTab(desk, machine)
        self.addTab(self.run, tr("Cut"))
        self.addTab(self.checks, tr("Spot checks"))
        self.addTab(self.training, tr("Training yams"))
        self.addTab(self.model, tr("Model"))
        self.addTab(self.devices, tr("Gauges"))
        self.addTab(self.setup, tr("Cutter set-up"))
        self.addTab(self.commissioning, tr("Commissioning"))
