from contextlib import closing

import cv2
import numpy as np
import pytest

from calibration.cultivar.training import CultivarMethod, Recipe
from calibration.errors import CalibrationError
from calibration.lightbox import GREY, UnusualScaleError
from drivers.camera import backends
from drivers.camera.webcam import Webcam
from drivers.simulators.lightbox import CULTIVARS, NAME, STRANGER
from station.core.errors import InputError, ReasonNeededError, RejectedError, StaleError
from station.imaging.histograms import Ellipse
from station.lightbox import demo
from station.lightbox.lot_test import PHOTOGRAPH
from station.lightbox.workflow import captures, correcting, cultivars, purity, references, results
from station.lightbox.workflow.rig import Rig, open_recording
from station.lots.report import lot as lot_report
from station.lots.workflow import reporting, status

ELLIPSE = Ellipse(0.5, 0.5, 0.05, 0.09)
A, _, C = CULTIVARS


@pytest.fixture
def model(lab, rig):
    for cultivar in (A, C):
        rig.simulator.put([cultivar] * 24)
        references.capture(lab, rig, ELLIPSE, "Set", cultivar)
    return cultivars.keep(lab, cultivars.train(references.in_collection(lab, "set"), Recipe(), lambda _: None), "M")


def test_a_capture_keeps_five_frames_histograms_and_the_devices_settings(lab, rig):
    rig.simulator.put([A])
    references.capture(lab, rig, ELLIPSE, "Set", A, "Lot 1")
    with pytest.raises(RejectedError, match="just been captured"):
        references.capture(lab, rig, ELLIPSE, "Set", A)
    (stored,) = references.captured(lab, "Set")
    assert (stored.device.locks["exposure"], stored.taken_on, stored.simulated) == ("locked", "2026-03-02", True)
    scene, counts = captures.CaptureReader(lab).read(stored, ELLIPSE)
    assert counts.shape == (7, 256) and counts.sum(axis=1) == pytest.approx(np.pi * 16 * 16.2, rel=0.02)
    assert (counts % 1).any() and 5 * counts == pytest.approx((5 * counts).round(), abs=1e-3)
    assert scene.measurements()[0]["length_mm"] == pytest.approx(0.09 * 125, rel=0.1)
    assert np.ptp(scene.rgb[120:350:40, 10:630:200].mean(axis=2)) < 8


@pytest.mark.parametrize(
    ("fault", "value", "cause"),
    [
        ("lamp", np.full(3, 0.9), "lamp or exposure has changed"),
        ("lamp", np.array([1.03, 1, 0.97]), "lamp or exposure has changed"),
        ("zoom", 1.03, "moved, zoomed"),
        ("zoom", 0.97, "moved, zoomed"),
        ("blur_px", 2.0, "blurred|lost focus"),
    ],
)
def test_a_changed_set_up_is_caught_at_capture(rig, fault, value, cause):
    assert rig.check() == pytest.approx(0, abs=0.005)
    rig.simulator.put([A])
    setattr(rig.simulator, fault, value)
    with pytest.raises(RejectedError, match=cause):
        rig.capture(ELLIPSE)


def test_without_locks_the_card_corrects_the_light(lab, rig):
    box = rig.simulator
    unlocked = Rig(lab, Webcam("Mac", box.plug_in, backends.AVFOUNDATION, (640, 360), {}), "Mac", box)
    with pytest.raises(InputError, match="not calibrated"):
        unlocked.capture(ELLIPSE)
    demo.calibrate(unlocked)
    box.put([A] * 24)
    box.lamp = np.array([1.05, 1, 0.95])
    taken = unlocked.capture(ELLIPSE)
    assert max(taken.gains) < 0.98 and taken.scene.rgb[40, 55].tolist() == pytest.approx([118] * 3, abs=3)
    assert "camera is Mac" in rig.lightbox.difference(unlocked.lightbox)


def test_a_video_goes_the_same_way_and_keeps_each_still_seed_once(lab, rig, tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "run.avi"), cv2.VideoWriter.fourcc(*"FFV1"), 30, (640, 360))
    for seeds in ([], [A], [], [A]):
        rig.simulator.put(seeds)
        for _ in range(16):
            writer.write(rig.simulator.read()[1])
    writer.release()
    with closing(open_recording(lab, tmp_path / "run.avi", NAME)) as video:
        taken = captures.take_all(video, lambda: references.capture(lab, video, ELLIPSE, "Set", A), lambda _: None)
    assert taken.captures == 2
    assert all(any(cause in text for text in taken.rejected) for cause in ("No whole seed", "just been", "moved"))


def test_blurred_and_clipped_photographs_are_rejected(lab, rice, tmp_path):
    picture = cv2.imread(str(rice["Arborio"][0]))
    for name, changed in {
        "1": cv2.GaussianBlur(picture, (0, 0), 4),
        "2": cv2.multiply(picture, (2,) * 3),
        "3": picture,
    }.items():
        cv2.imwrite(str(tmp_path / f"{name}.png"), changed)
    album = open_recording(lab, tmp_path)
    taken = captures.take_all(album, lambda: references.capture(lab, album, Ellipse(), "Set", "X"), lambda _: None)
    assert taken.captures == 1
    assert "1.png: The picture is blurred" in taken.rejected[0] and "2.png: The seed is clipped" in taken.rejected[1]


def test_a_lot_is_read_reported_and_read_anew(lab, rig, model):
    with pytest.raises(InputError, match="no cultivar on its label"):
        purity.start(lab, "L1", model, limit_percent=90)
    purity.start(lab, "L1", model, A.upper(), 90)
    assert status.status(lab, "L1").step == PHOTOGRAPH
    run = purity.PurityRun(lab, "L1")
    for _ in range(2):
        rig.simulator.put([A] * 12 + [C] * 10 + [STRANGER] * 2)
        seeds = run.capture(rig)
    assert [seed.cultivar for seed in seeds[-2:]] == [None, None]
    report = lot_report.build(reporting.dossier(lab, "L1"))
    assert report.data["purity"]["purity"]["mean"] == pytest.approx(0.5, abs=0.08)
    assert report.data["findings"][0]["headline"].endswith("%: fail") and report.data["simulated"]
    assert (status.status(lab, "L1").step, report.data["purity"]["model"]["name"]) == (status.REPORT, "M")

    first, _ = results.current(lab, "L1").captures
    with pytest.raises(ReasonNeededError):
        purity.start(lab, "L1", model, C, 90)
    purity.withdraw(lab, "L1", first.id, "another lot's tray")
    purity.start(lab, "L1", model, C, 90, "the label was misread")
    assert [read.cultivar for read in results.current(lab, "L1").reads] == [seed.cultivar for seed in seeds]


def test_a_model_refuses_another_set_up(lab, rig, model, tmp_path):
    purity.start(lab, "L1", model, A, 90)
    rig.simulator.put([A])
    rig.save_snapshot(tmp_path / "seed.png")
    ((_, seed),) = cultivars.identify_files(cultivars.load(lab, model), [tmp_path / "seed.png"], lambda _: None)
    assert (seed.nearest, seed.refused) == (A, None)
    with pytest.raises(RejectedError, match="trained in a calibrated lightbox"):
        purity.PurityRun(lab, "L1").capture(open_recording(lab, tmp_path / "seed.png"))

    rig.calibrate(rig.picture(), GREY, rig.lightbox.box, 256, 55)
    with pytest.raises(RejectedError, match="zoom or resolution differs"):
        purity.PurityRun(lab, "L1").capture(rig)
    with pytest.raises(InputError, match="another set-up"):
        references.capture(lab, rig, ELLIPSE, "Set", A)
    with pytest.raises(InputError, match="shows 24 seeds"):
        cultivars.train(references.in_collection(lab, "Set"), Recipe(CultivarMethod.PLS_DA), lambda _: None)


def test_a_calibration_on_no_card_or_with_a_slipped_length_is_refused(rig):
    rig.simulator.put()
    picture = rig.picture()
    box = rig.lightbox.box
    left, top, width, height = box
    for cover in ((215, 215, 215), (190, 140, 110)):  # A slip of paper, and a hand.
        covered = cv2.rectangle(picture.copy(), (left - 4, top - 4, width + 8, height + 8), cover, cv2.FILLED)
        with pytest.raises(CalibrationError, match=r"grey card|No edge"):
            rig.calibrate(covered, GREY, box, 256, 50)
    for bare in ([20, 280, 77, 58], [280, 200, 120, 100], [470, 230, 160, 120]):
        with pytest.raises(CalibrationError, match="No edge"):
            rig.calibrate(picture, GREY, bare, 256, 50)
    for length_mm in (5, 500):
        with pytest.raises(UnusualScaleError):
            rig.calibrate(picture, GREY, box, 256, length_mm)
    rig.calibrate(picture, GREY, box, 256, 5, unusual_scale=True)
    assert rig.lightbox.mm_per_pixel == pytest.approx(5 / 256)


def test_one_reference_with_another_ellipse_is_read_anew_and_can_be_corrected(lab, rig):
    for index, cultivar in enumerate([A, C] * 5):
        rig.simulator.put([cultivar])
        references.capture(lab, rig, ELLIPSE if index < 9 else Ellipse(0.9, 0.9, 0.02, 0.02), "Set", cultivar)
    model = cultivars.train(references.in_collection(lab, "Set"), Recipe(CultivarMethod.PLS_DA), lambda _: None)
    assert model.card.ellipse == list(ELLIPSE) and model.card.assessment.accuracy > 0.8

    first = correcting.of_set(lab, "Set", 1)
    correcting.save(lab, first, correcting.Edits(add=[(500, 250)]).applied_to(first.scene), "a pale seed")
    assert references.captured(lab, "Set")[0].seeds == 2
    with pytest.raises(StaleError):
        correcting.save(lab, first, first.scene.found, "from another PC")
