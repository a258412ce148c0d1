"""Faults at random points of the exchange. The machine's own log of strokes must agree with the records."""

import random
import threading
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace

import pytest

from drivers.errors import DriverError
from drivers.link import Link
from drivers.simulators.grbl import SimulatedGrbl
from drivers.simulators.modbus import SimulatedPlc
from drivers.simulators.wire import LoopPort, VirtualClock
from station.engines.cut_plan import Order
from station.errors import UnknownOutcomeError
from station.records.line import Kind
from station.workflows.line import devices, running, tally

FAULTS = 1000
ON_THE_WIRE = ("request lost", "reply lost", "reply torn", "reply garbled", "reply late", "cable pulled", "silence")
IN_THE_MACHINE = ("power cut", "limit", "reset", "guard", "stop", "crash")


class Crash(BaseException):
    """The station is gone, and says nothing more to the machine."""


class FaultyPort(LoopPort):
    """Strikes once, up to 0.3 s after a given write."""

    def __init__(self, device, clock, rng):
        super().__init__(device, clock, clock.sleep)
        self.rng, self.stop = rng, threading.Event()
        self.fault = self.countdown = self.due = self.struck = self.muffled_until = None
        self.writes = 0

    def write(self, data):
        self.writes += 1
        if self.writes == self.countdown:
            self.due = self._clock() + self.rng.choice([0, self.rng.uniform(0, 0.3)])
        if self._strikes("request lost") or self._is_cut_off():
            return
        super().write(data)

    @property
    def in_waiting(self):
        if self._strikes(*IN_THE_MACHINE, "cable pulled", "silence"):
            self._upset_machine()
        new = self.device.advance(self._clock())
        if new and self._strikes("reply lost", "reply torn", "reply garbled", "reply late"):
            at = self.rng.randrange(len(new))
            self.muffled_until = self._clock() + 6 * (self.fault == "reply late")
            garbled = new[:at] + bytes([new[at] ^ 1 << self.rng.randrange(8)]) + new[at + 1 :]
            new = {"reply lost": b"", "reply torn": new[:at], "reply garbled": garbled}.get(self.fault, new)
        self._received += new
        return 0 if self._is_cut_off() or self._clock() < (self.muffled_until or 0) else len(self._received)

    def read(self, size, /):
        if self.in_waiting:
            return super().read(size)
        self._sleep(0.05)
        return b""

    def _strikes(self, *faults):
        if strikes := self.fault in faults and not self.struck and self.due is not None and self._clock() >= self.due:
            self.struck = True
        return strikes

    def _is_cut_off(self):
        if self.struck and self.fault == "cable pulled":
            raise OSError("unplugged")
        return self.struck and self.fault in ("silence", "crash")

    def _upset_machine(self):
        device, is_grbl = self.device, isinstance(self.device, SimulatedGrbl)
        if self.fault == "power cut":
            device.power_cycle()
        elif self.fault in ("limit", "reset"):
            (device.trip if not is_grbl else device.hit_limit if self.fault == "limit" else device.reset)()
        elif self.fault == "guard":
            device.carriage.guard_open = True
            if is_grbl:
                device.open_door()
        elif self.fault == "stop":
            self.stop.set()
        elif self.fault == "crash":
            raise Crash


@pytest.mark.parametrize("protocol", ["grbl", "modbus"])
def test_no_fault_cuts_twice_off_target_or_unrecorded(lab, shape_model, yams, protocol):
    rng, clock, device = random.Random(4), VirtualClock(), (SimulatedGrbl if protocol == "grbl" else SimulatedPlc)()
    settings = lab.settings.cutter.model_copy(
        update={"protocol": protocol, "feed_mm_min": 12_000, "blade_offset_mm": 7}
    )
    carriage, struck, outcomes, writes, number = device.carriage, Counter(), Counter(), None, 0
    while struck.total() < FAULTS:
        number += 1
        running.register_if_new(lab, code := f"lot {number // 10}")
        carriage.guard_open, carriage.strokes, port = False, [], FaultyPort(device, clock, rng)
        with closing(devices.cutter_on(Link(port, "the test port", clock), settings, port.stop)) as cutter:
            cutter.connect()
            line = running.Line(lab, code, shape_model, Order(yams[0].weight_g / 3), cutter, settings)
            line.start()
            planned, before = line.plan(replace(yams[0], name=str(number))), port.writes
            if writes:
                port.fault, port.countdown = rng.choice(ON_THE_WIRE + IN_THE_MACHINE), before + rng.randint(1, writes)
            with suppress(DriverError, UnknownOutcomeError, Crash):
                line.cut(planned)
            writes = writes or port.writes - before
        struck[port.fault] += bool(port.struck)
        is_reachable = not port.struck or port.fault not in ("cable pulled", "silence", "crash")
        device.advance(clock())
        assert not (carriage.blade_on and is_reachable), port.fault
        clock.sleep(3)
        device.advance(clock())

        entry = next((entry for entry in tally.current(lab, code).entries if entry.yam.name == str(number)), None)
        made, cuts = carriage.strokes, [position + 7 for position in planned.plan.cuts_mm]
        assert made == pytest.approx(cuts[: len(made)], abs=0.05) and not carriage.offences, port.fault
        if entry is None:
            assert not made
        elif entry.state is Kind.CUT:
            assert entry.strokes == len(made) == len(cuts), port.fault
        else:
            assert entry.strokes <= len(made) <= entry.intents <= entry.strokes + 1, port.fault
            with pytest.raises(UnknownOutcomeError):
                running.still_to_do(lab, code, [planned.yam])
            tally.resolve(lab, code, cut=False)
        outcomes[entry and entry.state, len(made)] += 1
    assert min(struck[fault] for fault in ON_THE_WIRE + IN_THE_MACHINE) > 30
    assert all(outcomes[Kind.UNKNOWN, strokes] > 30 for strokes in range(3))
