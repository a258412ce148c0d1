"""The yam line: its operator's screen first, then what is done once."""

from PyQt6.QtWidgets import QTabWidget

from station.core.language import tr
from station.ui.workspace import Workspace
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
    """The Yam line page, whose tabs share one cutter and one set of gauges."""

    def __init__(self, workspace: Workspace, machine: Machine) -> None:
        super().__init__()
        self.gauges = gauges = Gauges(workspace)
        self.run = RunTab(workspace, machine, gauges)
        self.checks = ChecksTab(workspace, gauges, lambda: self.run.entry.last_sample)
        self.training = TrainingTab(workspace, gauges)
        self.model = ModelTab(workspace)
        self.devices = DevicesTab(workspace, gauges)
        self.setup = SetupTab(workspace, machine)
        self.commissioning = CommissioningTab(workspace, machine)
        self.addTab(self.run, tr("Cut"))
        self.addTab(self.checks, tr("Spot checks"))
        self.addTab(self.training, tr("Training yams"))
        self.addTab(self.model, tr("Model"))
        self.addTab(self.devices, tr("Gauges"))
        self.addTab(self.setup, tr("Cutter set-up"))
        self.addTab(self.commissioning, tr("Commissioning"))
