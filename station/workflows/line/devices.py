"""The line's gauges and cutter, as the settings describe them."""

import threading
from collections.abc import Callable
from dataclasses import replace

from calibration.gauge import Correction, fit_pins
from calibration.yam.model import ShapeCard
from drivers import link
from drivers.cutter import grbl, plc
from drivers.cutter.base import Cutter, Machine
from drivers.errors import ReplyError
from drivers.gauges import frames
from drivers.gauges.gauge import DIALECTS, MODBUS, MODBUS_FRAMING, TYPED, Gauge, RegisterMap, Setup
from drivers.link import Framing, Link
from drivers.simulators.gauges import SimulatedGauge
from drivers.simulators.grbl import SimulatedGrbl
from drivers.simulators.modbus import SimulatedPlc
from drivers.simulators.wire import LoopPort
from languages import tr
from station.errors import InputError
from station.records.line import GaugeCheck
from station.settings import DEVICES_FILE, CutterSettings, GaugeSettings, PortSettings
from station.workflows.lab import Lab

SIMULATOR = "simulator"
ROLES = ("length", "diameter", "balance")
SIMULATED_CUTTERS: dict[str, Callable[[], SimulatedGrbl | SimulatedPlc]] = {
    "grbl": SimulatedGrbl,
    "modbus": SimulatedPlc,
}


def _open(settings: PortSettings, usual: Framing, what: str) -> Link:
    if not settings.port:
        raise InputError(
            tr(
                "The {what} has no port. Choose one on the Yam line page, or in {devices_file}.",
                what=tr(what),
                devices_file=DEVICES_FILE,
            )
        )
    framing = replace(usual, baud=settings.baud or usual.baud, format=settings.format or usual.format)
    return Link(link.open_port(settings.port, framing), settings.port)


def cutter_on(wire: Link, settings: CutterSettings, stop: threading.Event | None = None) -> Cutter:
    times = settings.model_dump(
        include={"feed_mm_min", "stroke_seconds", "return_seconds", "homing_seconds", "tolerance_mm"}
    )
    # Wider than the yam's span, so that a technician can jog to find the offset.
    machine = Machine(
        **times, least_mm=settings.blade_offset_mm - 50, most_mm=settings.blade_offset_mm + settings.travel_mm
    )
    if settings.protocol == "grbl":
        return grbl.Grbl(wire, machine, stop)
    cutter = plc.Plc(wire, machine, stop)
    cutter.unit = settings.unit
    return cutter


def connect_cutter(settings: CutterSettings, stop: threading.Event | None = None) -> Cutter:
    if settings.port == SIMULATOR:
        wire = Link(LoopPort(SIMULATED_CUTTERS[settings.protocol]()), SIMULATOR)
    else:
        wire = _open(settings, grbl.FRAMING if settings.protocol == "grbl" else plc.FRAMING, "cutter")
    cutter = cutter_on(wire, settings, stop)
    try:
        cutter.connect()
    except BaseException:
        cutter.close()
        raise
    return cutter


class Instrument:
    """One of the line's gauges, with its correction."""

    def __init__(self, lab: Lab, role: str) -> None:
        self._lab, self.role = lab, role
        settings: GaugeSettings = getattr(lab.settings.gauges, role)
        self.settings, self.is_typed = settings, settings.protocol == TYPED
        own = settings.model_dump(
            include={"protocol", "least", "most", "heads", "head_sign", "offset", "pause_seconds"}
        )
        self.setup = Setup(
            **own, unit="g" if role == "balance" else "mm", registers=RegisterMap(**settings.registers.model_dump())
        )
        self.simulator = SimulatedGauge(settings.protocol) if settings.port == SIMULATOR and not self.is_typed else None
        self.gauge = Gauge(self.setup, self._connect)
        self._key = f"{role} {settings.protocol} {'' if self.is_typed else settings.port} {settings.offset:g}"
        self._key += lab.bench and f" at {lab.bench}"
        self._load_check()

    def measure(self, *, corrected: bool = True) -> float:
        if self.is_typed:
            raise InputError(tr("The {role} is typed, and has no gauge to read. Type it.", role=tr(self.role)))
        return (self.correction if corrected else Correction()).apply(self.gauge.measure())

    def typed(self, text: str, *, corrected: bool = True) -> float:
        """Held to the same range. The pin correction is for the gauge, and so applies only if that types."""
        try:
            value = replace(self.setup, protocol=TYPED, heads=1, head_sign=1, offset=0).accept(frames.typed(text))
        except ReplyError as error:
            raise InputError(str(error)) from None
        return self.correction.apply(value) if corrected and self.is_typed else value

    def store_pins(self, pins: list[list[float]]) -> None:
        """Each is a pin's true size and its uncorrected reading."""
        fit_pins(pins)
        with self._lab.database.writing(self._lab.stamp()) as records:
            records.line.add_check(self._key, pins)
        self._load_check()

    def check_range(self, card: ShapeCard) -> None:
        for position, (thinnest, thickest) in zip(card.key_positions_mm, card.key_ranges_mm, strict=True):
            if thinnest < self.setup.least or thickest > self.setup.most:
                raise InputError(
                    tr(
                        "At {position:g} mm the model's yams are {thinnest:.0f} to {thickest:.0f} mm thick, and the "
                        "gauge measures {least:g} to {most:g}. Use a wider gauge, or two opposed heads.",
                        position=position,
                        thinnest=thinnest,
                        thickest=thickest,
                        least=self.setup.least,
                        most=self.setup.most,
                    )
                )

    def close(self) -> None:
        self.gauge.close()

    def _load_check(self) -> None:
        with self._lab.database.reading() as records:
            self.check: GaugeCheck | None = records.line.last_check(self._key)
        self.correction = fit_pins(self.check.pins) if self.check else Correction()

    def _connect(self) -> Link:
        if self.simulator:
            return Link(LoopPort(self.simulator), SIMULATOR)
        protocol = self.settings.protocol
        return _open(
            self.settings,
            MODBUS_FRAMING if protocol == MODBUS else DIALECTS[protocol].framing,
            tr("{role} gauge", role=tr(self.role)),
        )
