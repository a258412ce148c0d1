from datetime import date

import pytest

from station.core import configuration, registering
from station.core.errors import InputError, SettingsError
from station.core.records.lots import LotDetails
from station.germination.workflow import counting, sowing
from station.lots.workflow import correcting, reporting
from station.lots.workflow import status as lots
from station.xray.workflow import grading, importing, sheets

pytestmark = pytest.mark.usefixtures("either_database")


def test_the_next_step_follows_the_job(lab, clock, exports, three_evaluators):
    def step():
        return lots.status(lab, "L1").step.name

    assert step() == "import radiographs"
    importing.import_files(lab, "L1", exports[:2])
    assert step() == "confirm the sheets"
    sheets.confirm(lab, "L1")
    grading.import_table(lab, "L1", three_evaluators)
    assert step() == "grade the seeds"
    grading.close(lab, "L1")
    assert step() == "sow"
    sowing.sow(lab, "L1")
    assert step() == "germinating"
    clock.skip(7)
    assert step() == "count due"
    counting.record_outcome(lab, "L1", range(1, 21), 7, "normal")
    assert step() == "issue the report"
    reporting.issue(lab, "L1")
    sheets.confirm(lab, "L1")
    assert step() == "reported"
    correcting.correct(lab, "L1", customer="Another")
    assert step() == "changed since its report"


def test_a_due_count_heads_the_list_however_old_its_lot(lab, clock):
    sowing.sow(lab, "L1", replicates=[100] * 4)
    for number in range(2, 6):
        registering.register(lab, f"L{number}", LotDetails("Zea mays", customer="Sementes São João" * (number == 3)))
    clock.skip(6)
    assert [status.lot.code for status in lots.listing(lab, newest=2)] == ["L5", "L4"]
    clock.skip(1)
    assert [status.lot.code for status in lots.listing(lab, newest=2)] == ["L1", "L5", "L4"]
    assert [status.lot.code for status in lots.listing(lab, "joao ZEA")] == ["L3"]


@pytest.mark.parametrize(
    ("code", "details", "cause"),
    [
        (" l1 ", LotDetails("x"), "already registered"),
        ("  ", LotDetails("x"), "lot code is empty"),
        ("L\x00", LotDetails("x"), "control character"),
        ("L" * 101, LotDetails("x"), "Shorten"),
        ("L2", LotDetails(""), "species is empty"),
        ("L2", LotDetails("x", received_on=date(2027, 1, 1)), "in the future"),
    ],
)
def test_a_bad_registration_is_refused(lab, code, details, cause):
    with pytest.raises(InputError, match=cause):
        registering.register(lab, code, details)
    assert len(lots.listing(lab)) == 1


def test_a_correction_keeps_the_old_value(lab):
    correcting.correct(lab, "L1", "misread label", species="Zea mays")
    event = reporting.dossier(lab, "L1").history[-1]
    assert (event.recorded_by, event.detail, event.reason) == (
        "Analyst",
        "species: Brachiaria brizantha → Zea mays",
        "misread label",
    )


def test_saving_settings_keeps_comments_and_a_bad_value_changes_nothing(lab):
    (lab.folder / "station.toml").write_text("# Ours\n" + (lab.folder / "station.toml").read_text())
    configuration.save(lab, {"lab": {"name": 'The "種子" lab'}, "xray": {"detector_pitch_mm": None}})
    saved = (lab.folder / "station.toml").read_text(encoding="utf-8")
    assert lab.settings.lab.name == 'The "種子" lab'
    assert "# Ours" in saved
    with pytest.raises(SettingsError, match="minimum_germination"):
        configuration.save(lab, {"lab": {"name": "Other"}}, "[default]\nminimum_germination = 160")
    assert (lab.folder / "station.toml").read_text(encoding="utf-8") == saved


def test_a_lot_of_yams_is_led_to_the_line_and_not_to_the_x_ray(lab, exports, three_evaluators):
    species = ["Yam", "Dioscorea alata L.", "inhame", "Cará-moela", "Yam bean"]
    for name in species:
        registering.register(lab, name, LotDetails(name))
    assert [lots.status(lab, name).step.name for name in species] == ["cut the yams"] * 4 + ["import radiographs"]

    importing.import_files(lab, "Yam", exports[:2])  # Its true seeds.
    sheets.confirm(lab, "Yam")
    grading.import_table(lab, "Yam", three_evaluators)
    grading.close(lab, "Yam")
    assert lots.status(lab, "Yam").step.name == "sow"
