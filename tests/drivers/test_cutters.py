"""The interlocks that every cutter's driver has, each met on its own."""

from contextlib import closing

import pytest

from drivers.cutter.grbl import FRAMING, Grbl
from drivers.cutter.plc import Plc
from drivers.cutter.terms import CutterSetup
from drivers.errors import DriverError, GuardOpenError, InterlockError, PortError, StoppedError
from drivers.link import Link, open_port
from drivers.simulators.grbl.controller import SimulatedGrbl
from drivers.simulators.grbl.firmware import Firmware
from drivers.simulators.plc import SimulatedPlc
from drivers.simulators.wire import on_pty

KINDS = {
    "grbl": (Grbl, SimulatedGrbl),
    "grblHAL": (Grbl, lambda: SimulatedGrbl(firmware=Firmware(hal=True, door_pin=True))),
    "plc": (Plc, SimulatedPlc),
}


def wanted():
    return True


class Bench:
    """Positions are from the home switch, which is 1 mm behind where homing ends."""

    def __init__(self, kind, wire):
        driver, simulator = KINDS[kind]
        self.device = simulator()
        self.carriage = self.device.carriage
        self.cutter = driver(wire(self.device), CutterSetup())
        self.cutter.connect()
        self.settings = self.cutter.read_settings()

    def home(self):
        self.switch_mm = self.cutter.home(self.settings) - 1
        return self

    def move(self, position_mm):
        self.cutter.move(self.switch_mm + position_mm)
        return self

    def report(self, **changes):
        """From now on each status says this, whatever the machine does."""
        ask = self.cutter._ask_status
        self.cutter._ask_status = lambda: type(status := ask())(**vars(status) | changes)


@pytest.fixture(params=KINDS)
def bench(request, wire):
    return Bench(request.param, wire)


def test_a_move_and_a_stroke_cut_once_at_the_target(bench):
    assert bench.home().move(123.44).cutter.stroke(wanted)
    carriage = bench.carriage
    assert (carriage.strokes_mm, carriage.offences, carriage.blade_on) == ([123.44], set(), False)
    with pytest.raises(InterlockError, match="not moved to a cut"):
        bench.cutter.stroke(wanted)
    assert len(carriage.strokes_mm) == 1


def test_homing_forgets_the_target(bench):
    bench.home().move(1).home()
    with pytest.raises(InterlockError, match="not moved to a cut"):
        bench.cutter.stroke(wanted)


def test_a_stroke_that_is_not_wanted_at_the_last_moment_is_not_made(bench):
    assert not bench.home().move(50).cutter.stroke(lambda: False)
    assert bench.carriage.strokes_mm == []


def test_nothing_moves_before_homing_or_after_a_fault(bench):
    with pytest.raises(InterlockError, match="not been homed"):
        bench.cutter.move(10)
    with pytest.raises(InterlockError, match="was stopped"):
        bench.home()
    assert bench.carriage.position_mm == 10


@pytest.mark.parametrize("position_mm", [0.5, 902, float("nan")])
def test_no_move_leaves_the_travel(bench, position_mm):
    with pytest.raises(InterlockError, match="outside the cutter's travel"):
        bench.home().move(position_mm)
    assert bench.carriage.position_mm == pytest.approx(1)


def test_a_carriage_that_has_left_its_target_is_not_cut(bench):
    bench.home().move(50).carriage.position_mm = 49.9
    with pytest.raises(InterlockError, match="not at its target"):
        bench.cutter.stroke(wanted)
    assert bench.carriage.strokes_mm == []


def test_a_move_that_ends_elsewhere_is_a_fault(bench):
    bench.home().report(position_mm=bench.switch_mm + 1)
    with pytest.raises(InterlockError, match="not at its target"):
        bench.move(50)


def test_a_stroke_after_which_the_carriage_has_shifted_does_not_count(bench):
    bench.home().move(50).carriage.after(0.3, lambda: setattr(bench.carriage, "position_mm", 51))
    with pytest.raises(InterlockError, match="not at its target"):
        bench.cutter.stroke(wanted)


@pytest.mark.parametrize("step", ["home", "move", "stroke"])
def test_a_controller_that_is_not_idle_is_given_no_work(bench, step):
    bench.home().move(50).report(state="Jog", idle=False)
    with pytest.raises(InterlockError, match="not at rest: Jog"):
        {"home": bench.home, "move": lambda: bench.move(90), "stroke": lambda: bench.cutter.stroke(wanted)}[step]()
    assert (bench.carriage.strokes_mm, bench.carriage.position_mm < 51) == ([], True)


def test_a_blade_that_is_on_unasked_is_a_fault(bench):
    bench.home().move(50).cutter.stroke(wanted)
    bench.report(blade_on=True)
    with pytest.raises(InterlockError, match="is on, unasked"):
        bench.cutter.watch()


def test_a_stroke_after_which_the_blade_is_still_on_does_not_count(bench):
    bench.home().move(50).carriage.after(0.3, lambda: bench.report(blade_on=True))
    with pytest.raises(InterlockError, match="its blade is on"):
        bench.cutter.stroke(wanted)


@pytest.mark.parametrize("step", ["read_settings", "home", "move", "stroke"])
def test_no_step_begins_with_the_guard_open(bench, step):
    bench.home().move(50).report(guard_open=True)
    steps = {"home": bench.home, "move": lambda: bench.move(90), "stroke": lambda: bench.cutter.stroke(wanted)}
    assert bench.cutter.watch(guard_may_open=True).guard_open
    with pytest.raises(GuardOpenError, match="was opened"):
        steps.get(step, bench.cutter.read_settings)()
    assert (bench.carriage.strokes_mm, bench.carriage.position_mm) == ([], pytest.approx(50))


def test_homing_may_begin_on_the_switch_and_must_end_off_it(bench):
    bench.carriage.position_mm = 0
    bench.home().home()
    bench.report(limit_pressed=True)
    with pytest.raises(InterlockError, match="limit switch"):
        bench.home()


def test_homing_again_is_not_stopped_by_its_own_switch(bench):
    bench.home().report(limit_pressed=True)
    bench.carriage.after(0.1, lambda: bench.report(limit_pressed=False))
    bench.carriage.position_mm = 100
    assert bench.home().carriage.position_mm == pytest.approx(1)


def test_a_slow_status_is_asked_for_again_and_never_fires_the_blade(bench):
    cutter = bench.home().move(50).cutter
    ask, slow = cutter._ask_status, [True]

    def slowly():
        status = ask()
        cutter.link.clock.sleep(0.4 * bool(slow and slow.pop()))
        return status

    cutter._ask_status = slowly
    assert cutter.stroke(wanted)
    bench.move(60)
    slow += [True] * 3
    with pytest.raises(InterlockError, match="too slowly"):
        cutter.stroke(wanted)
    assert bench.carriage.strokes_mm == [50]


def test_a_carriage_that_makes_no_headway_is_given_up_on(bench):
    bench.home().carriage.step = lambda *_: False
    with pytest.raises(InterlockError, match="did not finish in time"):
        bench.move(50)


def test_a_move_has_time_for_as_long_as_it_makes_headway(bench):
    step = bench.home().carriage.step
    bench.carriage.step = lambda target, speed, acceleration: step(target, speed / 20, acceleration)
    assert bench.move(50).carriage.position_mm == pytest.approx(50)


def test_stop_during_a_stroke_switches_the_blade_off(bench):
    cutter = bench.home().move(5).cutter
    bench.carriage.after(0.2, cutter.stop.set)
    began = cutter.link.clock()
    with pytest.raises(StoppedError):
        cutter.stroke(wanted)
    assert (bench.carriage.strokes_mm, bench.carriage.blade_on) == ([5], False)
    assert cutter.link.clock() - began < 0.45


def test_stop_at_the_last_moment_comes_before_the_stroke(bench):
    cutter = bench.home().move(5).cutter
    with pytest.raises(StoppedError):
        cutter.stroke(lambda: cutter.stop.set() or True)
    assert bench.carriage.strokes_mm == []


def test_closing_resets_the_controller_once_and_keeps_the_first_fault(bench):
    resets = bench.home().device.resets
    bench.cutter.abort("The first.")
    bench.cutter.close()
    assert (bench.device.resets, bench.cutter.fault) == (resets + 1, "The first.")


def test_closing_at_rest_resets_it_too(bench):
    resets = bench.home().device.resets
    bench.cutter.close()
    assert bench.device.resets == resets + 1


def test_the_blade_goes_off_though_the_cable_is_pulled_in_the_stroke(bench):
    cutter = bench.home().move(5).cutter

    def unplugged(_data):
        raise OSError("unplugged")

    bench.carriage.after(0.1, lambda: setattr(bench.device, "receive", unplugged))
    with pytest.raises(DriverError, match="connection"):
        cutter.stroke(wanted)
    bench.device.advance(cutter.link.clock() + 1)
    assert (bench.carriage.strokes_mm, bench.carriage.blade_on) == ([5], False)


def test_a_port_is_held_exclusively_and_let_go_on_closing():
    with on_pty(SimulatedGrbl()) as name:
        with (
            closing(Grbl(Link(open_port(name, FRAMING), name), CutterSetup())) as cutter,
            pytest.raises(PortError, match=name),
        ):
            open_port(name, FRAMING)
        open_port(name, FRAMING).close()
    assert cutter.fault
