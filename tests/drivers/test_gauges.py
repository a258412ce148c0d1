import struct
from decimal import Decimal

import pytest

from drivers import link
from drivers.errors import PortError, ReplyError
from drivers.gauges import frames
from drivers.gauges.gauge import DIALECTS, Gauge, RegisterMap, Setup
from drivers.modbus import Master, framed
from drivers.simulators.gauges import SimulatedGauge
from drivers.simulators.wire import on_pty

PARSERS = {
    "digimatic": frames.digimatic,
    "keyboard_wedge": frames.typed,
    "opto_rs": frames.opto_rs,
    "keyence_dl_rs1a": frames.keyence,
    "mt_sics": frames.mt_sics,
}


@pytest.fixture
def gauge(wire):
    return lambda device, protocol, **setup: Gauge(Setup(protocol, 5, 150, **setup), lambda: wire(device))


@pytest.mark.parametrize("protocol", PARSERS)
def test_every_example_frame(cases, protocol):
    for case in cases[protocol]:
        expect = case["expect"]
        if expect["kind"] in ("error", "malformed") or expect.get("stable") is False:
            with pytest.raises(ReplyError):
                PARSERS[protocol](case["reply"])
        else:
            values = expect.get("values", [expect["value"]] if "value" in expect else [])
            grams = 1000 if expect.get("unit") == "kg" else 1
            assert PARSERS[protocol](case["reply"]) == [Decimal(value) * grams for value in values]


def test_every_example_modbus_exchange(cases, wire, script):
    for case in cases["modbus_rtu"]:
        request = bytes.fromhex(case.get("request_hex", cases["modbus_rtu"][0]["request_hex"]))
        device, expect = script(bytes.fromhex(case["reply_hex"])), case["expect"]
        master, (_, function, address, count) = Master(wire(device), 1), struct.unpack(">BBHH", request[:6])
        try:
            if function in (3, 4):
                registers = expect.get("registers") or [1000 * Decimal(value) for value in expect.get("values", [])]
                assert master.read(address, count, function) == registers
            else:
                master.write(address, [count] if function == 6 else struct.unpack(f">{count}H", request[7:-2]))
            assert expect["kind"] not in ("error", "malformed")
        except ReplyError:
            assert expect["kind"] in ("error", "malformed")
        assert device.heard == [request]


@pytest.mark.parametrize("protocol", ["digimatic", "opto-rs", "keyence", "mt-sics", "modbus"])
def test_a_gauge_reads_over_a_real_port_and_again_after_closing_it(protocol):
    framing = DIALECTS[protocol].framing if protocol in DIALECTS else link.Framing(19200, "8E1")
    with on_pty(SimulatedGauge(protocol, 45.5)) as name:
        gauge = Gauge(Setup(protocol, 5, 150), lambda: link.Link(link.open_port(name, framing), name))
        for _ in range(2):
            assert gauge.measure() == 45.5
            gauge.close()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(b"911\r", "no data"), (b"01A+005.1234\r", "inches"), (b"01A+00000.02\r", "range"), (b"01A+000", "no whole")],
)
def test_a_bad_reply_is_no_diameter_and_does_not_spoil_the_next(gauge, reply, cause):
    device = SimulatedGauge("digimatic", 41.2)
    device.faults.append(reply)
    caliper = gauge(device, "digimatic")
    with pytest.raises((ReplyError, PortError), match=cause):
        caliper.measure()
    assert caliper.measure() == 41.2


def test_a_reading_that_was_waiting_or_frozen_is_not_used(gauge, script):
    device = script(b"+033.00\r", b"+041.20\r", b"+041.20\r")
    device.output = b"+033.00\r"
    assert gauge(device, "opto-rs").measure() == 41.2


@pytest.mark.parametrize("protocol", ["digimatic", "opto-rs", "keyence", "mt-sics"])
def test_no_lost_byte_changes_a_value(gauge, wire, protocol):
    device = SimulatedGauge(protocol, 45.67)
    device.receive(DIALECTS[protocol].request)
    whole = device.advance(0)
    for lost in range(len(whole)):
        device.faults.append(whole[:lost] + whole[lost + 1 :])
        try:
            assert gauge(device, protocol).measure() == 45.67
        except (ReplyError, PortError):
            continue


def test_two_opposed_heads_add_up(gauge, script):
    laser = gauge(script(*[b"M0,+12.000,+10.500\r\n"] * 2), "keyence", heads=2, head_sign=-1, offset=80)
    assert laser.measure() == 57.5


def test_a_register_map_gives_type_order_and_scale(gauge, script):
    layout = RegisterMap(function=4, address=14, type="int32", low_word_first=True, scale=0.001)
    device = script(framed(bytes.fromhex("01 04 04 11 70 00 01")), framed(bytes.fromhex("01 04 04 ff ff 7f ff")))
    laser = gauge(device, "modbus", registers=layout)
    assert laser.read() == 70
    with pytest.raises(ReplyError, match="no value"):
        laser.read()
