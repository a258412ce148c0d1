import tomllib
from contextlib import closing

import pytest

from drivers.simulators.gauges import SimulatedGauge
from drivers.simulators.wire import SharedWire, on_pty
from station.core import configuration
from station.core.errors import InputError
from station.yam.workflow.gauges import Instruments


@pytest.mark.parametrize("echoes", [False, True])
def test_two_gauges_share_one_bus(lab, shared, echoes):
    bus = SharedWire(SimulatedGauge("modbus", 45.5), SimulatedGauge("modbus", 412, address=2), echoes=echoes)
    case = (shared.parent / "cases/line/two_gauges_one_bus.toml").read_text()
    with on_pty(bus) as port, closing(Instruments(lab)) as instruments:
        gauges = tomllib.loads(case.replace("COM3", port))["gauges"]
        configuration.save_devices(lab, {f"gauges.{role}": values for role, values in gauges.items()})
        assert [instruments[role].measure() for role in ("diameter", "length", "diameter")] == [45.5, 412, 45.5]


def test_two_calipers_share_one_interface_and_follow_a_change_of_settings(lab):
    interface = SharedWire(SimulatedGauge("digimatic", 45.5), SimulatedGauge("digimatic", 112, address=2))
    with on_pty(interface) as port, closing(Instruments(lab)) as instruments:
        caliper = {"protocol": "digimatic", "port": port}
        configuration.save_devices(lab, {"gauges.diameter": caliper, "gauges.length": caliper | {"channel": 2}})
        assert [instruments[role].measure() for role in ("diameter", "length")] == [45.5, 112]
        instruments["diameter"].store_pins([[20, 21], [60, 61]])
        configuration.save_devices(lab, {"gauges.diameter": {"channel": 2}})
        assert instruments["diameter"].measure() == 112, "The other caliper's correction does not apply."


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ({"gauges.length": {"protocol": "opto-rs", "port": "com3"}}, "line settings"),
        ({"cutter": {"port": "COM3"}}, "cutter"),
    ],
)
def test_a_port_that_cannot_be_shared_is_refused_with_the_cause(lab, other, cause):
    configuration.save_devices(lab, {"gauges.diameter": {"protocol": "modbus", "port": "COM3"}} | other)
    with pytest.raises(InputError, match=cause):
        Instruments(lab)["diameter"].measure()
