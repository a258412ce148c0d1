"""The line's whole job on simulated yams and devices, by the same workflows as a real one."""

from contextlib import closing
from datetime import timedelta

import numpy as np

from calibration.yam.fitting import ShapeOptions
from calibration.yam.geometry import Yam
from calibration.yam.model import ShapeModel
from drivers.link import Link
from drivers.simulators.gauges import SimulatedYam
from drivers.simulators.grbl.controller import SimulatedGrbl
from drivers.simulators.loader import attach_loader
from drivers.simulators.wire import LoopPort, VirtualClock
from station.core import configuration, registering
from station.core.lab import Lab, Progress
from station.core.records.lots import LotDetails
from station.yam.workflow import cutters, planning, shapes, tally, training
from station.yam.workflow.commissioned import CommissionedCutter
from station.yam.workflow.gauges import Instruments
from station.yam.workflow.journal import Journal
from station.yam.workflow.ports import SIMULATOR
from station.yam.workflow.rules import StartBy
from station.yam.workflow.running import Line

LOT = "DEMO-5"
COLLECTION = "Simulated yams"
_YAMS = 12
_REVERSED = 7
_HANDLING_SECONDS = 8


def set_up(lab: Lab) -> None:
    protocols = {"length": "opto-rs", "diameter": "digimatic", "balance": "mt-sics"}
    gauges = {f"gauges.{role}": {"protocol": protocol, "port": SIMULATOR} for role, protocol in protocols.items()}
    configuration.save_devices(
        lab, gauges | {"cutter": {"port": SIMULATOR, "feed_mm_min": 12_000, "stroke_seconds": 0.3, "kerf_mm": 1}}
    )


def populate(lab: Lab, progress: Progress) -> None:
    rng = np.random.default_rng(5)
    model = train(lab, rng)
    settings = lab.settings.cutter
    order = planning.order_for(settings, 100)
    instruments = Instruments(lab)

    def measure(role: str, value: float) -> float:
        simulator = instruments[role].simulator
        assert simulator is not None
        simulator.value = value
        return instruments[role].measure()

    clock = VirtualClock()
    grbl = SimulatedGrbl()
    attach_loader(grbl.carriage)
    wire = Link(LoopPort(grbl, clock, clock.sleep), SIMULATOR, clock)
    began = lab.clock() - timedelta(hours=1)
    with (
        closing(lab.with_clock(lambda: began + timedelta(seconds=clock()))) as then,
        closing(cutters.cutter_on(wire, settings)) as cutter,
    ):
        registering.register(
            then, LOT, LotDetails("Dioscorea polystachya", sample="Simulated; no real yams"), simulated=True
        )
        cutter.connect()
        machine = CommissionedCutter(then, cutter, settings)
        line = Line(machine, Journal(then, LOT, model, order, machine), StartBy.INPUT)
        line.home()
        for number in range(1, _YAMS + 1):
            progress(number / _YAMS)
            clock.sleep(_HANDLING_SECONDS)
            yam = SimulatedYam(rng)
            keys = [yam.length_mm - at if number == _REVERSED else at for at in model.card.key_positions_mm]
            diameters = [measure("diameter", yam.diameter_at(at)) for at in keys]
            length_mm = measure("length", yam.length_mm)
            weight_g = measure("balance", yam.weight_g)
            planned = planning.plan(model, model.at_keys(str(number), length_mm, weight_g, diameters), order)
            if planned.plan is None:
                line.journal.refuse(planned)
                continue
            line.rules.offer(planned)
            while line.rules.view.planned is not None:
                line.step()
            start, end = planned.plan.cuts_mm[1:3]
            tally.weigh(lab, LOT, str(number), 3, measure("balance", yam.weight_between(start + 0.5, end - 0.5)))


def train(lab: Lab, rng: np.random.Generator) -> ShapeModel:
    yams = []
    for number in range(1, 101):
        yam = SimulatedYam(rng)
        positions = training.positions(yam.length_mm, 25)
        yams.append(Yam(str(number), yam.length_mm, yam.weight_g, positions, list(map(yam.diameter_at, positions))))
    training.add(lab, COLLECTION, yams, simulated=True)
    return shapes.fit_set(training.load(lab, COLLECTION), ShapeOptions())
