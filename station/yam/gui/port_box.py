"""The choice of a serial port, which the gauges' and the cutter's tabs share."""

from PyQt6.QtWidgets import QComboBox

from drivers import link
from station.ui.widgets import offer
from station.ui.workspace import LabPage
from station.yam.workflow.ports import SIMULATOR


def offer_ports(page: LabPage, box: QComboBox) -> None:
    """List this PC's ports in the box, and the simulator too if the window has simulators."""

    def show(ports: list[str]) -> None:
        offer(box, [*ports, SIMULATOR] if page.workspace.simulators else ports)

    page.load(lambda *_: link.ports(), show)
