import socket
import struct
import threading
import time
from contextlib import closing, suppress
from decimal import Decimal
from types import SimpleNamespace

import pytest
import serial
from serial import rfc2217

from drivers import link
from drivers.errors import PortError, ReplyError, UnsteadyError
from drivers.gauges import balances, frames
from drivers.gauges.bus import Bus
from drivers.gauges.dialects import DIALECTS
from drivers.gauges.gauge import Gauge, RegisterMap, Setup
from drivers.modbus import Master, framed
from drivers.simulators.gauges import SimulatedGauge
from drivers.simulators.wire import LoopPort, SharedWire, VirtualClock, on_pty

PARSERS = {
    "digimatic": frames.digimatic,
    "keyboard_wedge": frames.typed,
    "opto_rs": frames.opto_rs,
    "keyence_dl_rs1a": frames.keyence,
    "mt_sics": balances.mt_sics,
    "and_standard": balances.a_and_d,
}
SPOKEN = [protocol for protocol, dialect in DIALECTS.items() if dialect.request]


@pytest.fixture
def gauge(wire):
    return lambda device, protocol, **setup: Gauge(Setup(protocol, 5, 150, **setup), Bus(lambda: wire(device)))


def over_port(name, protocol):
    framing = DIALECTS[protocol].framing if protocol in DIALECTS else link.Framing(19200, "8E1")
    return Gauge(Setup(protocol, 5, 150), Bus(lambda: link.Link(link.open_port(name, framing), name)))


@pytest.mark.parametrize("protocol", PARSERS)
def test_every_example_frame(cases, protocol):
    for case in cases[protocol]:
        expect = case["expect"]
        if expect["kind"] in ("error", "malformed") or expect.get("stable") is False or case["reply"].startswith("QT"):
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


@pytest.mark.parametrize("protocol", [*SPOKEN, "modbus"])
def test_a_gauge_reads_over_a_real_port_and_again_after_closing_it(protocol):
    with on_pty(SimulatedGauge(protocol, 45.5)) as name:
        gauge = over_port(name, protocol)
        for _ in range(2):
            assert gauge.measure() == 45.5
            gauge.bus.close()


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
    caliper = gauge(device, "opto-rs")
    caliper.pressed()
    device.output = b"+033.00\r"
    assert caliper.measure() == 41.2


@pytest.mark.parametrize("protocol", SPOKEN)
def test_no_lost_byte_changes_a_value(gauge, wire, protocol):
    device = SimulatedGauge(protocol, 45.67)
    device.receive(DIALECTS[protocol].request_for(1))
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


def test_a_missing_head_is_no_reading(gauge, script):
    with pytest.raises(ReplyError, match="2 heads are set"):
        gauge(script(b"M0,+12.000\r\n"), "keyence", heads=2).read()


def test_a_jaw_that_is_still_moving_gives_no_value(gauge, script):
    with pytest.raises(ReplyError, match="not steady: 38, then 41"):
        gauge(script(b"+033.00\r", b"+038.00\r", b"+041.20\r"), "opto-rs").measure()


@pytest.mark.parametrize(("protocol", "unit"), [("mt-sics", "g"), ("modbus", "mm")])
def test_four_decimals_mean_inches_only_from_a_caliper(protocol, unit):
    assert Setup(protocol, 5, 150, unit).accept([Decimal("41.2345")]) == 41.2345


def test_only_gauges_that_send_by_themselves_have_a_button(gauge):
    assert [gauge(None, protocol).has_button for protocol in ("typed", "keyence", "ohaus")] == [False, False, True]


def test_a_simplex_cable_is_asked_by_a_pulse_of_110_ms_on_dtr():
    clock, caliper, levels = VirtualClock(), SimulatedGauge("opto-rs-simplex", 41.2), []

    class Cable(LoopPort):
        def __setattr__(self, name, value):
            if name == "dtr":
                levels.append((value, clock()))
                if [level for level, _ in levels[-2:]] == [False, True] and clock() - levels[-2][1] >= 0.11:
                    caliper.press_button()
            super().__setattr__(name, value)

    bus = Bus(lambda: link.Link(Cable(caliper, clock, clock.sleep), "the test port", clock))
    assert Gauge(Setup("opto-rs-simplex", 5, 150), bus).measure() == 41.2


def test_a_line_that_only_informs_is_passed_over(gauge, script):
    assert gauge(script(b"SY233.1\r+041.20\r"), "opto-rs").read() == 41.2


def test_a_register_map_gives_type_order_and_scale(gauge, script):
    layout = RegisterMap(function=4, address=14, type="int32", low_word_first=True, scale=0.001)
    device = script(framed(bytes.fromhex("01 04 04 11 70 00 01")), framed(bytes.fromhex("01 04 04 ff ff 7f ff")))
    laser = gauge(device, "modbus", registers=layout)
    assert laser.read() == 70
    with pytest.raises(ReplyError, match="no value"):
        laser.read()


@pytest.mark.parametrize("protocol", [*SPOKEN, "modbus"])
def test_an_adapter_that_echoes_needs_no_setting(gauge, protocol):
    assert gauge(SharedWire(SimulatedGauge(protocol, 45.5), echoes=True), protocol).measure() == 45.5


def test_an_echo_alone_is_no_answer(gauge):
    with pytest.raises(PortError, match="does not answer"):
        gauge(SharedWire(echoes=True), "modbus").read()


@pytest.fixture
def rfc2217_url():
    """pyserial's own RFC 2217 server on loopback, with a simulated caliper behind it."""
    caliper = SimulatedGauge("opto-rs", 45.5)

    def serve():
        with listener.accept()[0] as connection:
            connection.settimeout(0.01)
            manager = rfc2217.PortManager(serial.serial_for_url("loop://"), SimpleNamespace(write=connection.sendall))
            while True:
                with suppress(TimeoutError):
                    if not (data := connection.recv(1024)):
                        return
                    caliper.receive(b"".join(manager.filter(data)))
                connection.sendall(b"".join(manager.escape(caliper.advance(time.monotonic()))))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"rfc2217://127.0.0.1:{listener.getsockname()[1]}"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_gauge_reads_through_a_serial_device_server(rfc2217_url):
    gauge = over_port(rfc2217_url, "opto-rs")
    with closing(gauge.bus):
        assert gauge.measure() == 45.5


def test_each_digimatic_channel_is_asked_for_and_checked(gauge, script):
    interface = SharedWire(SimulatedGauge("digimatic", 41.2), SimulatedGauge("digimatic", 104.5, address=3))
    assert [gauge(interface, "digimatic", channel=channel).measure() for channel in (1, 3)] == [41.2, 104.5]
    assert gauge(script(b"03A+00104.50\r01A+00041.20\r"), "digimatic").read() == 41.2
    with pytest.raises(ReplyError, match="came from channel 3"):
        gauge(script(b"03A+00104.50\r"), "digimatic").read()


@pytest.mark.parametrize("protocol", [protocol for protocol, dialect in DIALECTS.items() if dialect.has_button])
def test_a_gauges_own_button_gives_one_reading(gauge, protocol):
    device = SimulatedGauge(protocol, 41.2)
    caliper = gauge(device, protocol)
    assert caliper.pressed() is None
    device.press_button()
    assert (caliper.pressed(), caliper.pressed()) == (41.2, None)


def test_a_press_from_before_anyone_listened_is_not_used(gauge):
    device = SimulatedGauge("digimatic", 41.2)
    caliper = gauge(device, "digimatic")
    caliper.pressed()
    device.press_button()
    caliper.bus.link.clock.sleep(2)
    assert (caliper.pressed(), caliper.pressed()) == (None, None)


@pytest.mark.parametrize(
    ("sent", "cause"),
    [(b"03A+00041.20\r", "channel 3"), (b"01A+000", "not a whole"), (b"01A+00041.20\r01A+00055.00\r", "both")],
)
def test_a_press_that_is_not_understood_is_said_to_be_so(gauge, script, sent, cause):
    caliper = gauge(device := script(), "digimatic")
    caliper.pressed()
    device.output = sent
    with pytest.raises(ReplyError, match=cause):
        caliper.pressed()


def test_a_sylvac_is_unfrozen_after_its_button(gauge, script):
    caliper = gauge(device := script(b"+041.20\r"), "opto-rs")
    caliper.pressed()
    device.output = b"+041.20\r"
    assert (caliper.pressed(), device.heard, caliper.pressed()) == (41.2, [b"?\r"], None)


class Streaming:
    """An A&D balance in stream mode, at 240 characters a second."""

    sent = 0

    def receive(self, data):
        pass

    def advance(self, now):
        first, self.sent = self.sent, int(240 * now)
        return bytes(b"ST,+00045.50  g\r\n"[at % 17] for at in range(first, self.sent))


def test_a_balance_that_streams_is_read_when_asked_and_never_by_itself(gauge):
    balance = gauge(Streaming(), "a-and-d")
    for _ in range(5):
        assert balance.pressed() is None
        balance.bus.link.clock.sleep(0.113)
    assert balance.bus.streams and balance.bus.link.clock() < 3, "Listening must not hold the gauges up."
    assert [balance.measure() for _ in range(5)] == [45.5] * 5


@pytest.mark.parametrize(
    ("parse", "line", "grams"),
    [
        # The examples of the makers' manuals, and lines laid out by their tables of positions.
        (balances.sartorius_sbi, "+   123.56 g  ", "123.56"),
        (balances.sartorius_sbi, "N     +   123.56 g  ", "123.56"),
        (balances.sartorius_sbi, "N     +  123.5[6]g  ", "123.56"),
        (balances.sartorius_sbi, "-    1.250 kg ", "-1250"),
        (balances.sartorius_sbi, "T1    +    50.00 g  ", None),
        (balances.a_and_d, "ST,+001.2346 kg", "1234.6"),
        (balances.a_and_d, "WT,+001.2346 kg", "1234.6"),
        (balances.a_and_d, "ST,+001234,5  g", "1234.5"),
        (balances.a_and_d, "\x06", None),
        (balances.ohaus, "     192.21 g", "192.21"),
        (balances.ohaus, "        0.00 g     ", "0"),
        (balances.ohaus, "     192.08 g   00:00:30", "192.08"),
        (balances.ohaus, "-   12.75 kg    NET", "-12750"),
        (balances.ohaus, "      50.00     g    T", None),
    ],
)
def test_a_balances_line_is_read_as_its_maker_describes(parse, line, grams):
    assert parse(f"{line}\r\n") == ([] if grams is None else [Decimal(grams)])


@pytest.mark.parametrize(
    ("parse", "line", "cause"),
    [
        (balances.sartorius_sbi, "+   123.56    ", "not stable"),
        (balances.sartorius_sbi, "Stat        High    ", "overload"),
        (balances.sartorius_sbi, "      L       ", "underload"),
        (balances.sartorius_sbi, "Stat     ERR 054    ", "ERR 054"),
        (balances.sartorius_sbi, "Qnt   +      235 pcs", "not a plain weight"),
        (balances.sartorius_sbi, "+    4.358 oz ", "weighs in oz"),
        (balances.sartorius_sbi, "+   13.56 g  ", "not a whole"),
        (balances.a_and_d, "OL,-9999999E+19", "underload"),
        (balances.a_and_d, "EC,E01", "E01"),
        (balances.a_and_d, "ST,+000123.4  %", "weighs in %"),
        (balances.ohaus, "       12.73 g    ?", "not stable"),
        (balances.ohaus, "      12.73     g?", "not stable"),
        (balances.ohaus, "     176.30 g ? 00:00:15", "not stable"),
        (balances.ohaus, "     207.80 g TOTAL", "not a plain weight"),
        (balances.ohaus, "           3 PCS   ", "weighs in PCS"),
        (balances.ohaus, "ES", "never stable"),
    ],
)
def test_a_balances_line_that_is_no_steady_weight_is_refused_with_the_cause(parse, line, cause):
    with pytest.raises(ReplyError, match=cause):
        parse(f"{line}\r\n")


def test_a_swinging_balance_is_waited_for_but_not_for_ever(gauge):
    device = SimulatedGauge("a-and-d", 45.5)
    device.faults.extend([b"US,+00030.00  g\r\n"] * 4)
    assert gauge(device, "a-and-d").measure() == 45.5
    device.faults.extend([b"US,+00030.00  g\r\n"] * 100)
    with pytest.raises(UnsteadyError):
        gauge(device, "a-and-d").measure()


def test_a_gross_weight_is_not_taken_for_the_net(gauge, script):
    printout = b"      95.50     g    G\r\n      50.00     g    T\r\n      45.50     g    N\r\n"
    with pytest.raises(ReplyError, match="only the net"):
        gauge(script(printout), "ohaus").read()
