"""The yam line: its operator's screen first, then what is done once."""

from PyQt6.QtWidgets import QTabWidget

from languages import tr
from station.gui.desk import Desk
from station.gui.line.checks import ChecksTab
from station.gui.line.devices import DevicesTab
from station.gui.line.machine import Machine
from station.gui.line.measuring import Gauges
from station.gui.line.models import ModelTab
from station.gui.line.run import RunTab
from station.gui.line.setup import SetupTab
from station.gui.line.training import TrainingTab


class LinePage(QTabWidget):
    def __init__(self, desk: Desk, machine: Machine) -> None:
        super().__init__()
        self.gauges = gauges = Gauges(desk)
        self.run = RunTab(desk, machine, gauges)
        self.checks, self.training = ChecksTab(desk, gauges, lambda: self.run.last_sample), TrainingTab(desk, gauges)
        self.model, self.devices, self.setup = ModelTab(desk), DevicesTab(desk, gauges), SetupTab(desk, machine)
        names = (
            tr("Cut"),
            tr("Spot checks"),
            tr("Training yams"),
            tr("Model"),
            tr("Gauges"),
            tr("Cutter set-up"),
        )
        for name, tab in zip(
            names, (self.run, self.checks, self.training, self.model, self.devices, self.setup), strict=True
        ):
            self.addTab(tab, name)
