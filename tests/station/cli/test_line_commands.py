import io

import numpy as np
import pytest
from pypdf import PdfReader

from drivers.simulators.wire import on_pty
from station.workflows import configuration
from station.workflows.line import devices, shapes


@pytest.fixture
def files(tmp_path, table, shape_model, yams):
    """A model, and a table of two ordinary yams with a short one between them."""
    shapes.write_model(shape_model, tmp_path / "model")
    rows = [
        ",".join(
            map(
                str,
                [
                    y.name,
                    y.length_mm,
                    y.weight_g,
                    *np.interp(shape_model.card.key_positions_mm, y.positions_mm, y.diameters_mm),
                ],
            )
        )
        for y in yams[:2]
    ]
    return tmp_path / "model", table("Yam,Length_mm,weight_g,d1_mm,d2_mm", rows[0], "stub,90,80,,", rows[1])


@pytest.fixture(params=["grbl", "modbus"])
def machine(request, lab, files, seedlab):
    configuration.save_devices(lab, {"cutter": {"feed_mm_min": 30_000, "stroke_seconds": 0.1, "return_seconds": 0.1}})
    device = devices.SIMULATED_CUTTERS[request.param]()
    device.carriage.acceleration = 20_000
    with on_pty(device) as port:
        arguments = ["line", "run", *files, "--target", 250, "--lot", "Y1", "--cutter", request.param, "--port", port]
        yield device, lambda *more, status=0: seedlab(*arguments, *more, status=status)


def cuts_of(seedlab, files):
    return [yam["cuts_mm"] for yam in seedlab("yam", "plan", *files, "--target", 250, "--json")["yams"]]


def test_fit_and_plan_leave_the_data_folder_alone(seedlab, shared, tmp_path, files, data_folder):
    card = seedlab(
        "yam", "fit", shared / "yam/sim_club_train.csv", "--out", tmp_path / "m", "--method", "m-rm", "--json"
    )
    assert (card["method"], card["key_positions_mm"], round(card["mse_cv"], 2)) == ("m-rm", [145, 255], 11.96)
    first, stub, _ = seedlab("yam", "plan", *files, "--target", 100, "--json")["yams"]
    assert len(first["pieces_g"]) == len(first["cuts_mm"]) + 1 and "shorter" in stub["refused"]
    assert not data_folder.exists()


def test_a_lot_runs_to_its_report_and_a_rerun_cuts_nothing(machine, seedlab, files, tmp_path):
    device, run = machine
    for _ in range(2):
        run("--auto-feed")
        assert device.carriage.strokes == [cut for cuts in cuts_of(seedlab, files) for cut in cuts]
    seedlab("line", "weigh", "Y1", "y0", 1, 243.5)
    seedlab("report", "Y1", "--out", tmp_path / "r.pdf")
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "r.pdf").pages).lower()
    assert [part for part in ("243.5", "shorter than", "simulated") if part not in text] == []


def test_only_a_letter_starts_a_yam(machine, seedlab, files, monkeypatch):
    device, run = machine
    monkeypatch.setattr("sys.stdin", io.StringIO("\n41.25\ny\n\n"))
    run()
    assert device.carriage.strokes == cuts_of(seedlab, files)[0]


def test_a_fault_stops_the_lot_until_the_operator_settles_the_yam(machine, seedlab, files):
    device, run = machine
    switch, (first, _, second) = device.carriage.switch_blade, cuts_of(seedlab, files)

    def jam(on):
        switch(on)
        device.carriage.guard_open |= on

    device.carriage.switch_blade = jam
    assert "'y0' is unknown" in run("--auto-feed", status=3).err
    device.carriage.switch_blade, device.carriage.guard_open = switch, False
    assert "line resolve" in run("--auto-feed", status=3).err
    seedlab("line", "resolve", "Y1", "set-aside")
    run("--auto-feed")
    assert device.carriage.strokes == first[:1] + second


def test_a_missing_port_is_a_device_fault(seedlab, files, tmp_path):
    run = seedlab("line", "run", *files, "--target", 100, "--lot", "Y", "--port", tmp_path / "tty", status=3)
    assert "cannot be opened" in run.err


def test_a_pin_check_is_stored_and_applied(seedlab, lab, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("20,30\n60.70\n"))
    seedlab("line", "gauge", "diameter", "--pin", 20, "--pin", 60)
    assert devices.Instrument(lab, "diameter").typed("40.5") == 40
