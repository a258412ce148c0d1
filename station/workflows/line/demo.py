"""The line's whole job on simulated yams and devices, by the same workflows as a real one."""

from contextlib import closing
from datetime import timedelta

import numpy as np

from calibration.yam.fitting import Options
from calibration.yam.geometry import Yam
from drivers.link import Link
from drivers.simulators.gauges import SimulatedYam
from drivers.simulators.grbl import SimulatedGrbl
from drivers.simulators.wire import LoopPort, VirtualClock
from station.records.lots import LotDetails
from station.workflows import configuration, lots
from station.workflows.lab import Lab, Progress
from station.workflows.line import devices, shapes, tally
from station.workflows.line.devices import SIMULATOR, Instrument
from station.workflows.line.running import Line

LOT, COLLECTION = "DEMO-5", "Simulated yams"
_YAMS, _REVERSED, _HANDLING_SECONDS = 12, 7, 8


def set_up(lab: Lab) -> None:
    protocols = {"length": "opto-rs", "diameter": "digimatic", "balance": "mt-sics"}
    gauges = {f"gauges.{role}": {"protocol": protocol, "port": SIMULATOR} for role, protocol in protocols.items()}
    configuration.save_devices(
        lab, gauges | {"cutter": {"port": SIMULATOR, "feed_mm_min": 12_000, "stroke_seconds": 0.3, "kerf_mm": 1}}
    )


def populate(lab: Lab, progress: Progress) -> None:
    rng, training = np.random.default_rng(5), []
    for number in range(1, 101):
        yam = SimulatedYam(rng)
        positions = shapes.training_positions(yam.length_mm, 25)
        training.append(Yam(str(number), yam.length_mm, yam.weight_g, positions, list(map(yam.diameter_at, positions))))
    shapes.add_training(lab, COLLECTION, training, simulated=True)
    model, settings, clock = shapes.fit_collection(lab, COLLECTION, Options()), lab.settings.cutter, VirtualClock()
    gauges = {role: Instrument(lab, role) for role in devices.ROLES}

    def measure(role: str, value: float) -> float:
        simulator = gauges[role].simulator
        assert simulator is not None
        simulator.value = value
        return gauges[role].measure()

    wire = Link(LoopPort(SimulatedGrbl(), clock, clock.sleep), SIMULATOR, clock)
    began = lab.clock() - timedelta(hours=1)
    with (
        closing(Lab(lab.folder, lab.operator, lambda: began + timedelta(seconds=clock()))) as then,
        closing(devices.cutter_on(wire, settings)) as cutter,
    ):
        lots.register(then, LOT, LotDetails("Dioscorea polystachya", sample="Simulated; no real yams"), simulated=True)
        cutter.connect()
        line = Line(then, LOT, model, shapes.order_for(settings, 100), cutter, settings)
        line.start()
        for number in range(1, _YAMS + 1):
            progress(number / _YAMS)
            clock.sleep(_HANDLING_SECONDS)
            yam = SimulatedYam(rng)
            keys = [yam.length_mm - at if number == _REVERSED else at for at in model.card.key_positions_mm]
            diameters = [measure("diameter", yam.diameter_at(at)) for at in keys]
            planned = line.plan(
                model.at_keys(
                    str(number), measure("length", yam.length_mm), measure("balance", yam.weight_g), diameters
                )
            )
            if planned.plan is None:
                line.refuse(planned)
                continue
            line.cut(planned)
            start, end = planned.plan.cuts_mm[1:3]
            tally.weigh(lab, LOT, str(number), 3, measure("balance", yam.weight_between(start + 0.5, end - 0.5)))
