"""The kinds of cutter, by their protocol's name in the settings. A driver is loaded only when it is used."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from drivers.cutter.base import Cutter
    from drivers.cutter.terms import CutterSetup
    from drivers.link import Framing, Link
    from drivers.simulators.wire import SimulatedCutter


@dataclass(frozen=True)
class CutterKind:
    """A protocol's driver, its usual line settings, and its simulator."""

    driver: Callable[["Link", "CutterSetup", threading.Event | None], "Cutter"]
    framing: "Framing"
    simulator: Callable[[], "SimulatedCutter"]


def _grbl() -> CutterKind:
    from drivers.cutter import grbl
    from drivers.simulators.grbl.controller import SimulatedGrbl

    return CutterKind(grbl.Grbl, grbl.FRAMING, SimulatedGrbl)


def _plc() -> CutterKind:
    from drivers.cutter import plc
    from drivers.simulators.plc import SimulatedPlc

    return CutterKind(plc.Plc, plc.FRAMING, SimulatedPlc)


KINDS: dict[str, Callable[[], CutterKind]] = {"grbl": _grbl, "modbus": _plc}
