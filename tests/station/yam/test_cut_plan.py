import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from station.core.errors import RejectedError
from station.yam.analysis import drift
from station.yam.analysis.cut_plan import Order, plan

ROD = np.linspace(0, 430, 101)
"""430 mm of it weigh 430 g."""


def test_a_rod_is_cut_as_by_hand():
    assert plan(430, ROD, Order(100)).cuts_mm == [107.5, 215, 322.5]
    fixed = plan(430, ROD, Order(100, 50, fixed=True, kerf_mm=2))
    assert (fixed.cuts_mm, fixed.offcut_g) == ([51, 153, 255, 357], pytest.approx(72))
    assert plan(430, ROD, Order(2000)).pieces_g == [430]
    with pytest.raises(RejectedError, match="beyond the machine"):
        plan(430, ROD, Order(100, travel_mm=300))


@given(
    st.integers(0, 999),
    st.floats(15, 400),
    st.none() | st.floats(15, 200),
    st.booleans(),
    st.floats(0, 3),
    st.floats(1, 40),
)
def test_every_plan_adds_up_and_respects_the_machine(seed, target, neck, fixed, kerf, shortest):
    slices = np.interp(range(100), [0, 30, 70, 99], np.random.default_rng(seed).uniform(1, 12, 4))
    weights = np.append(0, slices.cumsum())
    made = plan(400, weights, Order(target, neck, fixed, kerf, shortest))
    cuts = np.array(made.cuts_mm)
    assert sum(made.pieces_g) + made.offcut_g + made.kerf_g == pytest.approx(weights[-1])
    assert (np.append(cuts - kerf / 2, 400) - np.append(0, cuts + kerf / 2)).min() >= shortest
    if not fixed:
        shares = np.array(made.pieces_g) / [neck or target, *[target] * len(cuts)]
        assert made.offcut_g == 0 and shares == pytest.approx(shares.mean(), 0.01)


def test_the_chart_is_quiet_in_control_and_soon_shows_a_drift():
    rng = np.random.default_rng(0)
    alarms = [
        np.mean([drift.chart(rng.normal(shift, 0.07, (10, 1)), 0.07).drifted for _ in range(400)])
        for shift in (0, 0.12)
    ]
    assert alarms[0] < 0.015 and alarms[1] > 0.9
