import io
import threading

import pytest
from pypdf import PdfReader

from drivers.simulators.gauges import SimulatedGauge
from drivers.simulators.wire import on_pty
from station.core import configuration
from station.yam.workflow import training
from station.yam.workflow.gauges import Instruments


def test_fit_and_plan_leave_the_data_folder_alone(seedlab, shared, tmp_path, yam_files, data_folder):
    card = seedlab(
        "yam", "fit", shared / "yam/sim_club_train.csv", "--out", tmp_path / "m", "--method", "m-rm", "--json"
    )
    assert (card["method"], card["key_positions_mm"], round(card["mse_cv"], 2)) == ("m-rm", [145, 255], 11.96)
    assert card["suspects"] == []
    first, stub, _ = seedlab("yam", "plan", *yam_files, "--target", 100, "--json")["yams"]
    assert len(first["pieces_g"]) == len(first["cuts_mm"]) + 1 and "shorter" in stub["refused"]
    assert not data_folder.exists()


@pytest.fixture
def slipped(yams):
    return [yams[0].with_diameter(100, 315), *yams[1:]]


def test_fit_names_a_slip_and_leaves_it_out_unless_told(seedlab, table, tmp_path, slipped, shape_model):
    rows = [
        f"{yam.name},{yam.length_mm},{yam.weight_g},{position},{diameter}"
        for yam in slipped
        for position, diameter in zip(yam.positions_mm, yam.diameters_mm, strict=True)
    ]
    fit = ["yam", "fit", table("yam,length_mm,weight_g,position_mm,diameter_mm", *rows), "--out", tmp_path / "m"]
    card = seedlab(*fit, "--json", "--plots", tmp_path / "m.pdf")
    assert [(each["yam"], each["position_mm"]) for each in card["suspects"]] == [("y0", 100)]
    assert card["mse_cv"] == pytest.approx(shape_model.card.mse_cv, 0.02)
    assert "315" in " ".join(page.extract_text() for page in PdfReader(tmp_path / "m.pdf").pages)
    printed = seedlab(*fit).out
    assert printed.index("is 315 mm") < printed.index("Shape model")
    assert "y0" in seedlab(*fit, "--keep-suspects", status=2).err


def test_plan_refuses_a_slip_until_it_is_measured_again(seedlab, yam_files):
    model, measured = yam_files
    header, first, *_ = measured.read_text().splitlines()
    _, length, rest = first.split(",", 2)
    measured.write_text(f"{header}\n{first}\nb,{float(length) + 5},{rest}\n")
    plan = ["yam", "plan", model, measured, "--target", 100, "--json"]
    assert "is the last yam's" in seedlab(*plan)["yams"][1]["refused"]
    assert seedlab(*plan, "--measured-again", "b")["yams"][1]["cuts_mm"]


def test_a_stored_training_yam_is_shown_and_corrected(seedlab, lab, slipped):
    training.add(lab, "Field", slipped)
    shown = seedlab("line", "training", "Field", "y0").out
    assert "#" * 40 in shown and "neighbours suggest" in shown
    correct = ["line", "correct", "Field", "y0", "--diameter", 31.5]
    assert "Give a reason" in seedlab(*correct, "--at", 100, status=2).err
    assert "no reading at 101" in seedlab(*correct, "--at", 101, "--reason", "Point", status=2).err
    seedlab(*correct, "--at", 100, "--reason", "The point was missed", "--by", "Technician")
    seedlab("line", "correct", "Field", "y1", "--withdraw", "--reason", "Rotten")
    after = seedlab("line", "training", "Field", "--json")
    assert (len(after["yams"]), after["suspects"], after["corrections"][0]["recorded_by"]) == (39, [], "Technician")
    assert "315 → 31.5" in seedlab("line", "training", "Field").out


def test_a_pin_check_is_stored_and_applied(seedlab, lab, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("20,30\n60.70\n"))
    seedlab("line", "gauge", "diameter", "--pin", 20, "--pin", 60)
    assert Instruments(lab)["diameter"].typed("40.5") == 40


def test_a_balances_print_button_is_waited_for(seedlab, lab, monkeypatch):
    assert "no button" in seedlab("line", "gauge", "balance", "--button", status=2).err
    balance = SimulatedGauge("sartorius-sbi", 781.5)
    monkeypatch.setattr(
        "station.yam.commands.gauges.warn", lambda _: threading.Timer(0.1, balance.press_button).start()
    )
    with on_pty(balance) as port:
        configuration.save_devices(lab, {"gauges.balance": {"protocol": "sartorius-sbi", "port": port}})
        assert seedlab("line", "gauge", "balance", "--button").out == "781.5 g\n"
