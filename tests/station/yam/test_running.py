"""The line on cutters that pass for real. What is asserted is what the machine physically did."""

import random
import threading
import time

import pytest

from drivers.errors import GuardOpenError, InterlockError, StoppedError
from drivers.simulators.plc import SimulatedPlc
from station.core.errors import InputError, NotCommissionedError, RecordsError, UnknownOutcomeError
from station.lots.workflow import status
from station.yam.analysis.cut_plan import Order
from station.yam.records.line import EventKind
from station.yam.workflow import journal, tally
from station.yam.workflow.commissioned import CommissionedCutter
from station.yam.workflow.planning import Planned
from station.yam.workflow.rules import Hindrance, State
from tests.line_rig import BUILDS, Rig, plan_of, set_later


def facts(rig):
    return tally.current(rig.lab, "L1")


def states(rig):
    return [entry.state for entry in facts(rig).entries]


@pytest.mark.parametrize("build", BUILDS)
def test_cuts_land_where_planned_on_every_build(homed, build):
    rig = homed(build)
    rig.cut(plan_of(176.75, 254.9, 321.22))
    assert rig.cuts_mm == pytest.approx([176.75, 254.9, 321.22], abs=0.01)
    assert (rig.along_mm, rig.carriage.offences, rig.rules.view.cuts_done) == (0, set(), 3)
    (entry,) = facts(rig).entries
    assert (entry.state, entry.intents, entry.strokes, entry.yam.name) == (EventKind.CUT, 3, 3, "1")
    assert entry.yam.run.commissioning.recorded_by == rig.lab.operator


@pytest.mark.parametrize("reports", [1, 0])
def test_a_changed_work_zero_shifts_no_cut(homed, reports):
    rig = homed("grbl" if reports else "door pin, work positions")
    rig.cut(plan_of(254.9))
    rig.device.firmware.work_offset_mm -= 30
    rig.device.reporter.offset_changed()
    rig.cut(plan_of(254.9))
    assert rig.cuts_mm == [254.9, 254.9]


@pytest.mark.parametrize("delay", [0.01, 0.2, 0.45])
@pytest.mark.parametrize("build", ["grbl", "door pin, work positions", "plc"])
def test_a_guard_opened_in_a_stroke_resets_within_half_a_second(homed, build, delay):
    rig = homed(build, stroke_seconds=0.5)
    seen = []

    def open_briefly():
        set_later(rig.carriage, delay, guard_open=True)
        set_later(rig.carriage, delay + 0.3, guard_open=False)
        rig.carriage.after(delay + 0.5, lambda: seen.append((rig.carriage.blade_on, rig.device.resets - resets)))

    resets = rig.device.resets
    rig.when(lambda: rig.carriage.blade_on, open_briefly)
    with pytest.raises(UnknownOutcomeError, match="guard"):
        rig.cut(plan_of(50, 100))
    rig.wait(1)
    assert (seen, rig.cuts_mm) == ([(False, 1)], [50])
    assert ["guard" in fault.detail for fault in facts(rig).faults] == [True]


@pytest.mark.parametrize("build", ["no limits, switch at the high end", "grbl", "plc"])
@pytest.mark.parametrize("moment", ["move", "stroke", "pause", "between yams"])
def test_a_limit_pin_is_a_fault_at_any_moment(homed, build, moment):
    rig = homed(build)
    conditions = {
        "move": lambda: rig.along_mm > 20,
        "stroke": lambda: rig.carriage.blade_on,
        "pause": lambda: rig.rules.view.state is State.PAUSED,
        "between yams": lambda: True,
    }
    if moment == "pause":
        rig.when(lambda: rig.along_mm > 20, rig.rules.pause)
    rig.when(conditions[moment], lambda: setattr(rig.carriage, "switch_jammed", True))
    with pytest.raises(Exception, match="limit"):
        rig.cut(plan_of(300, 400))
    assert (rig.cuts_mm, rig.carriage.blade_on) == ([300] * (moment == "stroke"), False)
    assert rig.along_mm < 100 or moment != "move"
    assert "limit" in facts(rig).faults[0].detail


def test_no_stroke_follows_a_pause_pressed_in_a_move(rig):
    seen = []
    rig.when(lambda: rig.along_mm > 190, rig.rules.pause)
    rig.carriage.after(20, lambda: seen.append((rig.cuts_mm, rig.rules.view.state)))
    rig.carriage.after(21, rig.rules.resume)
    rig.cut(plan_of(200, 300))
    assert (seen, rig.cuts_mm) == ([([], State.PAUSED)], [200, 300])


def test_a_pause_in_a_stroke_lets_it_finish_and_begins_no_move(rig):
    seen = []
    rig.when(lambda: rig.carriage.blade_on, rig.rules.pause)
    rig.carriage.after(20, lambda: seen.append((rig.cuts_mm, rig.along_mm, rig.carriage.blade_on)))
    rig.carriage.after(21, rig.rules.resume)
    rig.cut(plan_of(200, 300))
    assert seen == [([200], 200, False)]


@pytest.mark.parametrize("paused_in", ["move", "stroke"])
def test_a_guard_opened_in_a_pause_ends_the_yam(rig, paused_in):
    rig.when(lambda: rig.carriage.blade_on if paused_in == "stroke" else rig.along_mm > 10, rig.rules.pause)
    set_later(rig.carriage, 10, guard_open=True)
    set_later(rig.carriage, 10.2, guard_open=False)
    rig.carriage.after(10.3, rig.release_hold)
    rig.carriage.after(11, rig.rules.resume)
    with pytest.raises(UnknownOutcomeError, match="guard"):
        rig.cut(plan_of(100, 200))
    assert (rig.cuts_mm, states(rig)) == ([100] * (paused_in == "stroke"), [EventKind.UNKNOWN])
    assert "guard" in facts(rig).faults[0].detail


def test_a_yam_does_not_go_on_after_the_program_was_held_up(rig):
    def held_up_in_the_pause():
        if rig.rules.view.state is State.PAUSED:
            rig.wait(10)
            rig.rules.resume()

    rig.wait(10)
    rig.cut(plan_of(50))
    rig.when(lambda: rig.carriage.blade_on, rig.rules.pause)
    rig.line.attend = held_up_in_the_pause
    with pytest.raises(UnknownOutcomeError, match="unwatched for 10 s"):
        rig.cut(plan_of(100, 200))
    assert rig.cuts_mm == [50, 100]


def test_an_open_guard_between_yams_is_no_fault_and_the_view_follows_it(rig):
    rig.offer(plan_of(50))
    rig.carriage.guard_open = True
    rig.run(1)
    assert rig.rules.view.hindrance is Hindrance.GUARD_OPEN
    rig.carriage.guard_open = False
    rig.run(1)
    assert rig.rules.view.hindrance is (Hindrance.HELD if rig.build.protocol == "grbl" else None)
    rig.release_hold()
    rig.run(1)
    rig.carriage.tap_start()
    rig.run(0.2)
    assert (rig.cuts_mm, facts(rig).faults) == ([50], [])


def test_a_guard_opened_on_the_way_back_stops_the_line_and_the_yam_stays_cut(rig):
    rig.when(lambda: rig.cuts_mm and rig.along_mm < 250, lambda: setattr(rig.carriage, "guard_open", True))
    with pytest.raises(GuardOpenError):
        rig.cut(plan_of(300))
    assert (states(rig), len(facts(rig).faults)) == ([EventKind.CUT], 1)


def test_no_tap_of_a_tenth_of_a_second_is_missed(rig):
    rng = random.Random(1)
    for number in range(1, 21):
        rig.offer(plan_of(5))
        rig.carriage.after(rng.uniform(0, 0.4), rig.carriage.tap_start)
        rig.run(0.6)
        assert len(rig.cuts_mm) == number


def test_a_foot_on_the_switch_cuts_one_yam(rig):
    rig.offer(plan_of(5))
    rig.carriage.start_input = True
    rig.run(0.2)
    rig.offer(plan_of(10))
    rig.run(5)
    assert rig.cuts_mm == [5]


def test_grbl_is_asked_at_most_five_times_a_second_while_it_moves(homed):
    rig = homed(feed_mm_min=3000)
    asked, receive = [], rig.device.receive

    def note(data):
        asked.extend([rig.clock()] * (data == b"?" and rig.carriage.speed_mm_s > 0))
        receive(data)

    rig.device.receive = note
    rig.cut(plan_of(500))
    assert 80 < len(asked) <= 5 * 20


def test_a_setting_changed_between_yams_stops_the_next(rig):
    rig.cut(plan_of(50))
    if rig.build.protocol == "grbl":
        rig.device.firmware.settings[100] = 125
    else:
        rig.device.program.checksum = 2
    with pytest.raises(NotCommissionedError, match="have changed"):
        rig.cut(plan_of(50))
    assert (rig.cuts_mm, states(rig)) == ([50], [EventKind.CUT])
    assert rig.cutter.fault is not None


def test_no_cut_is_made_beyond_the_travel_that_was_run(homed):
    rig = homed(travel_mm=300)
    with pytest.raises(InterlockError, match="beyond the travel"):
        rig.cut(plan_of(100, 301))
    assert rig.cuts_mm == []


def test_stop_is_on_record_only_where_it_interrupts_a_yam(homed):
    rig = homed()
    rig.cutter.stop.set()
    with pytest.raises(StoppedError):
        rig.line.step()
    assert facts(rig).faults == []
    rig = homed()
    rig.when(lambda: rig.carriage.blade_on, rig.cutter.stop.set)
    with pytest.raises(UnknownOutcomeError, match="Stop was pressed"):
        rig.cut(plan_of(50, 100))
    assert (rig.cuts_mm, rig.carriage.blade_on, len(facts(rig).faults)) == ([50], False, 1)


def test_a_yam_of_unknown_outcome_holds_the_lot_until_it_is_settled(homed, shape_model):
    rig, other = homed(), homed("plc")
    rig.when(lambda: rig.carriage.blade_on, rig.device.power_cycle)
    with pytest.raises(UnknownOutcomeError):
        rig.cut(plan_of(50, name="a"))
    with pytest.raises(UnknownOutcomeError):
        other.cut(plan_of(50, name="b"))
    with pytest.raises(UnknownOutcomeError):
        other.make_line(shape_model)
    with pytest.raises(UnknownOutcomeError):
        journal.still_to_do(rig.lab, "L1", [plan_of(50, name="b")])
    assert other.cuts_mm == []
    tally.resolve(rig.lab, "L1", cut=False)
    again = homed()
    with pytest.raises(InputError, match="had the yam 'a' already"):
        again.cut(plan_of(50, name="a"))
    assert again.cuts_mm == []


def test_a_rerun_skips_what_is_done_and_notices_another_yam_of_one_name(homed):
    rig = homed()
    done, stub, new = plan_of(50, name="a"), plan_of(name="b"), plan_of(70, name="c")
    rig.cut(done)
    rig.line.journal.refuse(Planned(stub.yam, refused="Too short."))
    longer_stub = plan_of(60, name="b")
    assert journal.still_to_do(rig.lab, "L1", [done, stub, new]) == [new]
    assert journal.still_to_do(rig.lab, "L1", [done, stub], measured_again=["a", "b"]) == [stub]
    assert journal.still_to_do(rig.lab, "L1", [longer_stub]) == [longer_stub]
    with pytest.raises(InputError, match="another yam named 'a'"):
        journal.still_to_do(rig.lab, "L1", [plan_of(90, name="a")])


@pytest.mark.parametrize("simulated", [None, "cutter", "gauges"])
def test_a_yam_gets_a_free_number_its_reason_and_the_mark_of_a_simulator(lab, shape_model, simulated):
    rig = Rig(lab, "plc")
    if simulated == "cutter":
        rig.device = SimulatedPlc()
    else:
        rig.commission()
    journal.register_if_new(lab, "New")
    machine = CommissionedCutter(lab, rig.connect(), rig.settings)
    records = journal.Journal(
        lab, "New", shape_model, Order(100, travel_mm=800), machine, lambda: simulated == "gauges"
    )
    for name in ("2", ""):
        records.refuse(Planned(plan_of(name=name).yam, refused="Too short."))
    entries = tally.current(lab, "New").entries
    assert [(entry.yam.name, entry.detail) for entry in entries] == [("2", "Too short."), ("3", "Too short.")]
    assert status.status(lab, "New").lot.simulated == bool(simulated)


@pytest.mark.parametrize("record", ["begin", "note_intent"])
def test_nothing_is_cut_that_could_not_be_written_down_first(homed, record):
    rig = homed()

    def fail(*_):
        raise RecordsError("The disk is full.")

    setattr(rig.line.journal, record, fail)
    resets = rig.device.resets
    with pytest.raises(RecordsError):
        rig.cut(plan_of(50))
    assert (rig.along_mm, rig.cuts_mm, rig.device.resets) == (0, [], resets + 1)


def test_the_guard_is_watched_while_a_record_is_slow(homed):
    rig = homed("plc")
    note_stroke, stalled, faults_meanwhile = rig.line.journal.note_stroke, threading.Event(), []

    def slowly(*arguments):
        stalled.set()
        deadline = time.monotonic() + 5
        while rig.cutter.fault is None and time.monotonic() < deadline:
            time.sleep(0.01)
        faults_meanwhile.append(rig.cutter.fault)
        note_stroke(*arguments)

    rig.line.journal.note_stroke = slowly
    rig.when(stalled.is_set, lambda: setattr(rig.carriage, "guard_open", True))
    with pytest.raises(UnknownOutcomeError, match="guard"):
        rig.cut(plan_of(50, 100))
    assert (rig.cuts_mm, facts(rig).entries[0].strokes, faults_meanwhile) == ([50], 1, [rig.cutter.fault])


@pytest.fixture(params=["grbl with sensors", "plc with sensors"])
def sensed(request, homed):
    return homed(request.param)


def test_the_carriage_waits_for_a_slow_blade_to_come_clear(sensed):
    sensed.carriage.blade_return_seconds = 1
    sensed.cut(plan_of(50, 100))
    assert (sensed.cuts_mm, sensed.carriage.offences) == ([50, 100], set())


def test_a_blade_that_stays_down_is_not_dragged(sensed):
    sensed.when(lambda: sensed.carriage.blade_on, lambda: setattr(sensed.carriage, "blade_stuck", True))
    with pytest.raises(UnknownOutcomeError, match="not clear"):
        sensed.cut(plan_of(50, 100))
    assert (sensed.along_mm, sensed.carriage.offences) == (50, set())


def test_a_blade_that_drops_between_yams_stops_the_line(sensed):
    sensed.cut(plan_of(50))
    sensed.carriage.blade_stuck = True
    with pytest.raises(InterlockError, match="not clear"):
        sensed.run(1)


def test_a_stroke_in_which_the_blade_never_left_its_place_is_no_cut(sensed, monkeypatch):
    def fail():
        monkeypatch.setattr(type(sensed.carriage), "blade_clear", True)

    sensed.when(lambda: sensed.along_mm > 60, fail)
    with pytest.raises(UnknownOutcomeError, match="not seen to move"):
        sensed.cut(plan_of(50, 100))
    assert facts(sensed).entries[0].strokes == 1


def test_a_yam_that_leaves_the_carriage_is_not_cut_further(sensed):
    sensed.when(lambda: sensed.along_mm > 60, lambda: setattr(sensed.carriage, "yam_present", False))
    with pytest.raises(UnknownOutcomeError, match="sees no yam"):
        sensed.cut(plan_of(50, 100))
    assert sensed.cuts_mm == [50]
