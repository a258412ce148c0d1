"""A new gauge or cutter takes one entry in its table, and no other edit."""

from contextlib import closing
from decimal import Decimal

import pytest

from drivers.cutter.grbl import Grbl
from drivers.cutter.kinds import KINDS, CutterKind
from drivers.gauges.dialects import DIALECTS, Dialect
from drivers.link import Framing
from drivers.simulators.grbl.controller import SimulatedGrbl
from station.core import configuration
from station.core.errors import StationError
from station.yam.workflow import tally
from station.yam.workflow.gauges import Instruments

ACME_GAUGE = Dialect(
    framing=Framing(2400),
    request="D?;",
    ending=b";",
    parse=lambda line: [Decimal(line.removeprefix("D=").removesuffix(";"))],
    simulated_reply="D={value:.2f};",
)


def test_a_new_gauge_is_accepted_and_read(lab, monkeypatch):
    monkeypatch.setitem(DIALECTS, "acme", ACME_GAUGE)
    configuration.save_devices(lab, {"gauges.diameter": {"protocol": "acme", "port": "simulator"}})

    with closing(Instruments(lab)) as instruments:
        caliper = instruments["diameter"]
        caliper.simulator.value = 41.25
        assert caliper.measure() == 41.25
        assert list(caliper.gauge.bus.link.traffic)[-2:] == [(">", b"D?;"), ("<", b"D=41.25;")]


def test_a_new_cutter_is_accepted_and_cuts_a_lot(seedlab, lab, yam_files, monkeypatch):
    strokes_mm = []

    class AcmeCutter(Grbl):
        def _begin_stroke(self, position_mm):
            strokes_mm.append(position_mm)
            super()._begin_stroke(position_mm)

    machine = SimulatedGrbl()
    monkeypatch.setitem(KINDS, "acme", lambda: CutterKind(AcmeCutter, Framing(57600), lambda: machine))
    quick = {"feed_mm_min": 60_000, "stroke_seconds": 0.05, "return_seconds": 0.1}
    configuration.save_devices(lab, {"cutter": {"protocol": "acme", "port": "simulator", **quick}})

    run = seedlab("line", "run", *yam_files, "--target", 400, "--lot", "Y", "--auto-feed", "--json")

    assert run["counts"] == {"cut": 2, "refused": 1}
    cut = tally.current(lab, "Y").cut
    assert {entry.yam.run.cutter["protocol"] for entry in cut} == {"acme"}
    assert len(strokes_mm) == len(machine.carriage.strokes_mm) == sum(len(entry.cuts_mm) for entry in cut) > 0


@pytest.mark.parametrize("section", ["gauges.diameter", "gauges.balance", "cutter"])
def test_an_unknown_protocol_is_refused_by_name(lab, section):
    before = lab.settings
    with pytest.raises(StationError, match="'acme' is not one of"):
        configuration.save_devices(lab, {section: {"protocol": "acme"}})
    assert lab.settings == before
