import pytest

from station.yam.records.line import EventKind
from tests.benchmarks import line_faults

FAULTS = 1000


@pytest.mark.parametrize(("protocol", "kinds"), [("grbl", 22), ("modbus", 20)])
def test_no_fault_and_no_operator_makes_a_wrong_stroke(lab, shape_model, protocol, kinds):
    struck, outcomes = line_faults.run(lab, shape_model, protocol, FAULTS, seed=4)
    assert len(struck) == kinds and min(struck.values()) > 3
    assert all(outcomes[EventKind.UNKNOWN, strokes] > 15 for strokes in range(3))
    assert all(outcomes[EventKind.CUT, strokes] > 30 for strokes in range(1, 4))
