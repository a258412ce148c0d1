"""The line's state machine, with no cutter and no records."""

from dataclasses import replace

import pytest

from drivers.cutter.terms import Status
from drivers.simulators.wire import VirtualClock
from station.yam.workflow.planning import Planned
from station.yam.workflow.rules import Hindrance, Rules, StartBy, State
from tests.line_rig import plan_of

YAM = plan_of(100)


class Bench:
    def __init__(self, start_by=StartBy.KEY | StartBy.INPUT, **pins):
        self.clock = VirtualClock()
        self.rules = Rules(start_by, self.clock)
        self.status = Status("Idle", True, 0, **pins)
        self.see(3)
        self.rules.at_zero()

    def see(self, times=1, seconds=0.03, **pins):
        self.status = replace(self.status, **pins)
        for _ in range(times):
            self.clock.sleep(seconds)
            self.rules.observe(self.status)
        return self.rules.view.state

    def ask(self, planned=YAM):
        self.rules.offer(planned)
        assert self.see(2) is State.WAITING

    def press(self):
        self.rules.press_start(self.rules.view.question)

    def start(self, planned=YAM):
        self.ask(planned)
        self.press()
        assert self.see() is State.CUTTING


@pytest.fixture
def bench():
    return Bench()


def test_a_key_or_the_input_starts_the_yam_that_was_asked_about(bench):
    bench.start()
    assert (bench.rules.view.planned, bench.rules.view.yams_started) == (YAM, 1)
    bench.rules.count_cut()
    bench.rules.at_zero()
    bench.ask()
    assert (bench.see(start_input=True), bench.rules.view.cuts_done) == (State.CUTTING, 0)


def test_nothing_starts_by_itself_and_a_yam_is_used_up(bench):
    bench.start()
    bench.rules.at_zero()
    assert bench.see(50) is State.EMPTY
    bench.ask()
    assert bench.see(50) is State.WAITING


@pytest.mark.parametrize("start_by", [StartBy.KEY, StartBy.INPUT])
def test_only_the_chosen_way_starts(start_by):
    bench = Bench(start_by)
    bench.ask()
    if start_by is StartBy.KEY:
        bench.see(start_input=True)
    else:
        bench.press()
    assert bench.see(5) is State.WAITING


def test_a_key_before_the_question_or_during_a_cut_is_dropped(bench):
    bench.rules.offer(YAM)
    bench.press()
    assert bench.see(50) is State.WAITING
    bench.press()
    bench.see()
    bench.press()
    bench.rules.at_zero()
    bench.rules.offer(YAM)
    assert (bench.see(50), bench.rules.view.yams_started) == (State.WAITING, 1)


def test_a_key_meant_for_another_plan_does_not_start_this_one(bench):
    bench.ask()
    question = bench.rules.view.question
    bench.press()
    bench.ask(plan_of(50))
    bench.rules.press_start(question)
    assert bench.see(50) is State.WAITING


def test_offering_the_same_yam_again_loses_no_press(bench):
    bench.ask()
    bench.press()
    bench.rules.offer(YAM)
    assert bench.see() is State.CUTTING


def test_a_key_that_is_held_down_never_gets_its_question(bench):
    bench.start()
    for beat in range(40):
        if beat == 5:
            bench.rules.at_zero()
            bench.rules.offer(YAM)
        bench.press()
        bench.see(5)
    assert (bench.see(10), bench.rules.view.yams_started) == (State.WAITING, 1)


def test_an_input_that_is_held_down_must_be_released_and_not_just_bounce(bench):
    bench.see(start_input=True)
    bench.ask()
    assert bench.see(20) is State.WAITING
    bench.see(start_input=False)
    assert bench.see(3, start_input=True) is State.WAITING
    bench.see(2, start_input=False)
    assert bench.see(start_input=True) is State.CUTTING


def test_an_input_pressed_while_a_slow_status_was_on_its_way_starts_nothing(bench):
    bench.rules.offer(YAM)
    bench.see(seconds=0.9)
    assert bench.see(5, start_input=True) is State.WAITING


def test_an_input_with_no_yam_or_in_a_cut_starts_nothing(bench):
    assert bench.see(start_input=True) is State.EMPTY
    bench.see(3, start_input=False)
    bench.start()
    bench.see(start_input=True)
    assert bench.rules.view.yams_started == 1


@pytest.mark.parametrize("by_key", [True, False])
@pytest.mark.parametrize(
    ("pins", "hindrance"),
    [
        ({"guard_open": True}, Hindrance.GUARD_OPEN),
        ({"held": True}, Hindrance.HELD),
        ({"yam_present": False}, Hindrance.NO_YAM),
        ({}, Hindrance.PAUSED),
    ],
)
def test_a_start_that_is_hindered_is_refused_and_not_kept(bench, pins, hindrance, by_key):
    bench.ask()
    if not pins:
        bench.rules.pause()
    bench.see(**pins)
    assert bench.rules.view.hindrance is hindrance
    if by_key:
        bench.press()
    bench.see(start_input=not by_key)
    assert bench.rules.view.refusal is hindrance
    bench.rules.resume()
    assert bench.see(50, guard_open=False, held=False, yam_present=None) is State.WAITING
    assert bench.rules.view.hindrance is None


@pytest.mark.parametrize("by_key", [True, False])
def test_a_start_lapses_while_the_cutter_is_silent(bench, by_key):
    bench.ask()
    if by_key:
        bench.press()
    bench.see(seconds=1.5, start_input=not by_key)
    assert (bench.see(5), bench.rules.view.refusal) == (State.WAITING, Hindrance.LATE)
    bench.ask(plan_of(50))
    assert bench.rules.view.refusal is None


def test_a_wired_sensor_must_see_the_last_yam_go():
    bench = Bench(yam_present=True)
    bench.start()
    bench.rules.at_zero()
    bench.ask()
    bench.press()
    assert (bench.see(3), bench.rules.view.refusal) == (State.WAITING, Hindrance.LAST_YAM)
    bench.see(yam_present=False)
    bench.see(yam_present=True)
    bench.press()
    assert bench.see() is State.CUTTING


def test_no_other_yam_takes_the_place_of_one_being_cut(bench):
    bench.start()
    bench.rules.offer(plan_of(50))
    assert (bench.see(5), bench.rules.view.planned) == (State.CUTTING, YAM)


def test_a_refused_or_withdrawn_yam_is_not_asked_about(bench):
    bench.rules.offer(Planned(YAM.yam, refused="Too short."))
    assert bench.see(5) is State.EMPTY
    bench.ask()
    bench.rules.offer(None)
    bench.press()
    assert bench.see(20) is State.EMPTY


def test_nothing_is_offered_before_homing():
    rules = Rules(StartBy.KEY, VirtualClock())
    rules.offer(YAM)
    assert (rules.view.state, rules.view.planned, rules.view.hindrance) == (State.HOMING, None, None)


def test_paused_shows_only_once_the_line_is_at_rest(bench):
    bench.start()
    bench.rules.pause()
    assert bench.see() is State.CUTTING
    assert (bench.rules.may_go_on(), bench.see()) == (False, State.PAUSED)
    bench.rules.resume()
    assert (bench.rules.may_go_on(), bench.see()) == (True, State.CUTTING)
