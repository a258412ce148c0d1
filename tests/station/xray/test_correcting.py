"""Regions, undo, what is passed over, and exports of another sample."""

import csv

import cv2
import numpy as np
import pydicom
import pytest

from calibration import detector
from station.core.errors import InputError, ReasonNeededError
from station.imaging.finder import Why, find_seeds
from station.xray.workflow import grading, seed_edits, sheets
from tests.benchmarks.finder import matched


def marks(lab, sheet=1):
    return [(seed.id, seed.number, seed.x, seed.y) for seed in sheets.one(lab, "L1", sheet).seeds]


def test_any_run_of_edits_is_undone_and_redone_step_by_step(either_database, xrayed):
    rng = np.random.default_rng(3)
    states = [(marks(xrayed), marks(xrayed, 2))]
    while len(states) < 9:
        (key, _, x, y), (other, *_) = (
            marks(xrayed)[index] for index in rng.choice(len(marks(xrayed)), 2, replace=False)
        )
        edit, *arguments = [
            (seed_edits.remove, key),
            (seed_edits.split, key, None),
            (seed_edits.move, key, x + 5, y),
            (seed_edits.merge, [key, other]),
            (seed_edits.add, x + 65, y + 70),
            (seed_edits.search_again, None),
        ][rng.integers(6)]
        try:
            edit(xrayed, "L1", 1, *arguments)
        except InputError:
            continue
        states.append((marks(xrayed), marks(xrayed, 2)))
    for state in reversed(states[:-1]):
        seed_edits.undo(xrayed, "L1", 1)
        assert (marks(xrayed), marks(xrayed, 2)) == state
    with pytest.raises(InputError, match="no edit to undo"):
        seed_edits.undo(xrayed, "L1", 1)
    for state in states[1:]:
        seed_edits.redo(xrayed, "L1", 1)
        assert (marks(xrayed), marks(xrayed, 2)) == state


def test_a_fixed_sheet_undoes_a_slip_at_once_and_anything_older_with_a_reason(xrayed, three_evaluators, table):
    seed_edits.move(xrayed, "L1", 1, marks(xrayed)[0][0], *(np.array(marks(xrayed)[0][2:]) + 3))
    grading.import_table(xrayed, "L1", three_evaluators)
    before = marks(xrayed)
    with pytest.raises(InputError, match="no edit to undo"):
        seed_edits.undo(xrayed, "L1", 1)
    seed_edits.remove(xrayed, "L1", 1, before[3][0], "a husk")
    seed_edits.undo(xrayed, "L1", 1)
    assert (marks(xrayed), grading.panel(xrayed, "L1").graded["A"]) == (before, 20)
    grading.import_table(xrayed, "L1", table("seed,evaluator,grade", "4,D,full"))
    with pytest.raises(ReasonNeededError):
        seed_edits.redo(xrayed, "L1", 1)


def test_edits_by_command(seedlab, xrayed):
    def count():
        return len(seedlab("xray", "seeds", "L1", 1, "--json")["seeds"])

    seedlab("xray", "split", "L1", 1)
    assert "lie together" in seedlab("xray", "merge", "L1", "1,11", status=2).err
    assert "several sheets" in seedlab("xray", "remove", "L1", "11-12", status=2).err
    seedlab("xray", "undo", "L1", 1)
    seedlab("xray", "remove", "L1", "2,4-5")
    counts = [count()]
    for command in ("undo", "redo", "search"):
        seedlab("xray", command, "L1", 1)
        counts.append(count())
    assert counts == [7, 10, 7, 10]


def test_a_region_is_remembered_for_the_species_and_tells_what_it_leaves_out(seedlab, lab, exports):
    everywhere = seedlab("xray", "inspect", exports[0], "--json")
    rows = sorted(seed["y"] for seed in everywhere["seeds"])
    top = round((rows[0] + rows[-1]) / 2)
    region = f"0,{top},{everywhere['width']},{everywhere['height'] - top}"
    within = seedlab("xray", "inspect", exports[0], "--region", region, "--json")
    assert [seed["y"] for seed in within["seeds"]] == pytest.approx(
        [seed["y"] for seed in everywhere["seeds"][5:]], abs=2
    )
    assert [each["why"] for each in within["skipped"]] == ["outside the region"] * 5

    seedlab("xray", "import", "L1", exports[0], "--region", region)
    second = seedlab("xray", "import", "L1", exports[1], "--json")
    assert (second["sheets"][0]["seeds"], len(second["skipped"])) == (5, 5)
    assert "Left outside it: 5 possible seeds" in second["notices"][0]
    seedlab("lot", "add", "M", "--species", "Zea mays")
    assert seedlab("xray", "import", "M", exports[2], "--json")["sheets"][0]["seeds"] == 10
    assert seedlab("xray", "import", "L1", exports[2], "--region", "whole", "--json")["sheets"][0]["seeds"] == 10
    for bad in ("1,2,3", "-5,0,100,100", "9000,0,100,100"):
        assert "region" in seedlab("xray", "inspect", exports[0], f"--region={bad}", status=2).err


def test_label_tape_hides_no_seed(seedlab, shared):
    found = seedlab("xray", "inspect", shared.parent / "cases/xray/packet_with_label_tape.png", "--json")
    assert (len(found["seeds"]), [each["why"] for each in found["skipped"]]) == (12, ["tape or label"] * 2)


def drawn(add, seed_axes=(20, 9)):
    """Twelve seeds in two rows, over whatever ``add`` draws."""
    seeds = np.zeros((900, 800), np.float32)
    for index in range(12):
        cv2.ellipse(seeds, (150 + 100 * (index % 6), 560 + 90 * (index // 6)), seed_axes, 37 * index, 0, 360, 110, -1)
    other = np.zeros_like(seeds)
    add(other)
    noise = np.random.default_rng(0).normal(40, 3, seeds.shape)
    return (cv2.GaussianBlur(seeds + other, (0, 0), 1) + noise).astype(np.float32)


def box(centre, size, angle, level):
    return lambda image: cv2.fillPoly(image, [np.rint(cv2.boxPoints((centre, size, angle))).astype(np.int32)], level)


@pytest.mark.parametrize(
    ("add", "why"),
    [
        (box((400, 250), (2000, 150), 7, 90), Why.TAPE),
        (box((400, 565), (2000, 110), -4, 60), Why.TAPE),
        (box((300, 600), (120, 2000), 2, 45), Why.TAPE),
        (box((500, 250), (260, 110), 25, 200), Why.TAPE),
        (
            lambda image: cv2.polylines(
                image, [np.array([(300, 200), (300, 235), (420, 235), (420, 200)])], False, 900, 5
            ),
            Why.STAPLE,
        ),
    ],
    ids=["askew tape", "tape under a row", "tape across both rows", "a dense label", "a staple"],
)
def test_tape_labels_and_staples_are_passed_over_and_named(add, why):
    found = find_seeds(drawn(add))
    assert (len(found.outlines), [each.why for each in found.skipped]) == (12, [why])


def test_long_seeds_with_straight_sides_are_no_tape():
    image = np.zeros((700, 900), np.float32)
    for index in range(12):
        box((90 + 140 * (index % 6), 200 + 300 * (index // 6)), (22, 190), 4 * index - 20, 100)(image)
    found = find_seeds(
        (cv2.GaussianBlur(image, (0, 0), 1) + np.random.default_rng(0).normal(40, 3, image.shape)).astype("f")
    )
    assert not {each.why for each in found.skipped} & {Why.TAPE, Why.STAPLE}


@pytest.mark.parametrize(
    ("sample", "name", "status"),
    [
        ("OTHER-LOT-7", "Panicum maximum", 2),
        ("", "BRACHIARIA^DECUMBENS", 2),
        ("l2", "", 2),
        ("l 1", "Panicum maximum", 0),
        ("4711", "Urochloa brizantha", 0),
        ("4711", "Brachiaria", 0),
    ],
)
def test_an_export_of_another_sample_is_asked_about(seedlab, lab, exports, tmp_path, sample, name, status):
    seedlab("lot", "add", "L2", "--species", "Brachiaria brizantha")
    for index in range(2):
        dataset = pydicom.dcmread(exports[index])
        dataset.PatientID = sample
        dataset.PatientName = name
        dataset.save_as(tmp_path / f"{index}.dcm")
    said = seedlab("xray", "import", "L1", tmp_path / "0.dcm", status=status).err
    if status:
        assert sample in said and "--same-sample" in said and sheets.of_lot(lab, "L1") == []
        said = seedlab("xray", "import", "L1", tmp_path / "0.dcm", "--same-sample").err
    assert said == seedlab("xray", "import", "L1", tmp_path / "1.dcm").err == ""


def test_a_genus_that_does_not_fit_is_told(seedlab, lab, shared):
    assert "0983279, OCHNA" in seedlab("xray", "import", "L1", shared / "xray/radiographs/faxitron/ochna.jpg").err


def test_the_networks_gradient_is_that_of_its_loss():
    rng = np.random.default_rng(0)
    network = detector._initial(rng)
    network.head[:] = rng.normal(0, 0.3, network.head.shape)
    pixels = rng.normal(0, 8, (2, 24, 24))
    targets = rng.random((2, 24, 24)).astype(np.float32)

    def loss():
        heat = detector._Pass(network, pixels).heat.reshape(targets.shape).astype(float)
        return -np.mean((targets * np.log(heat) + (1 - targets) * np.log1p(-heat))[:, 5:-5, 5:-5])

    gradient = detector._Pass(network, pixels).gradient(targets)
    for name, weights in vars(network).items():
        direction = getattr(gradient, name) / np.linalg.norm(getattr(gradient, name))
        weights += 1e-3 * direction
        above = loss()
        weights -= 2e-3 * direction
        assert (above - loss()) / 2e-3 == pytest.approx(np.linalg.norm(getattr(gradient, name)), rel=0.02)
        weights += 1e-3 * direction


def test_a_learned_finder_does_better_on_a_packet_that_it_has_not_seen(
    seedlab, lab, shared, table, tmp_path, monkeypatch
):
    monkeypatch.setattr(detector, "_STEPS", 700)
    folder = shared / "xray/radiographs"
    with (folder / "seeds.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith("echinacea")]
    unseen = folder / "echinacea/packet_13.jpg"
    truth = np.array([(float(row["x"]), float(row["y"])) for row in rows if folder / row["file"] == unseen])
    lines = [
        f"{folder / row['file']},{row['x']},{row['y']},{row['label']}" for row in rows if folder / row["file"] != unseen
    ]
    learning = (
        "xray",
        "learn",
        table("file,x,y,label", *lines),
        "--out",
        tmp_path / "model",
        "--species",
        "Brachiaria brizantha",
    )
    assert seedlab(*learning, "--json")["finds_seeds"]

    def mistakes(seeds):
        found = np.array([(seed["x"], seed["y"]) for seed in seeds])
        return len(truth) + len(found) - 2 * matched(truth, found)

    learned = seedlab("xray", "inspect", unseen, "--model", tmp_path / "model", "--json")["seeds"]
    assert mistakes(learned) < mistakes(seedlab("xray", "inspect", unseen, "--json")["seeds"]) * 0.75
    assert seedlab("xray", "import", "L1", unseen, "--json")["sheets"][0]["seeds"] == len(learned)
    other = seedlab("xray", "import", "L1", folder / "sheets/sheet_6x6.png", "--json")
    assert other["sheets"][0]["seeds"] == 36 and "another size" in other["notices"][0]


def test_nothing_is_learned_where_the_plain_finder_is_right(demo_folder, lab, operator, window):
    operator.open()
    operator.click(window.xray.sheets.teach)
    operator.submit()
    assert "plain seed finder stays" in operator.notice
