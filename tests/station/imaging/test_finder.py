import csv

import cv2
import numpy as np
import pytest
from scipy.spatial.distance import cdist

from drivers.simulators.xray import draw_sheet
from drivers.xray import exports
from station.imaging.finder import find_seeds
from station.imaging.measure import interior_of, tissue_level
from station.imaging.numbering import lay_out
from station.imaging.outlines import centre_of, extent_of

# With the rows and columns of the sheets' truth.csv.
REAL = {
    "sheets/sheet_01.png": (7, None),
    "sheets/sheet_03.png": (7, 7),
    "sheets/sheet_05.png": (8, 6),
    "sheets/sheet_08.png": (None, 6),
    "sheets/sheet_09.png": (7, 6),
    "sheets/sheet_10.png": (7, 6),
    "sheets/sheet_6x6.png": (6, 6),
    "faxitron/adansonia.jpg": None,
    "faxitron/thespesia.jpg": None,
    "faxitron/ochna.jpg": None,
    "faxitron/dish.png": None,
}
CHANGES = {
    "negative": lambda grey, points: (255 - grey, points),
    "half size": lambda grey, points: (
        cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
        points / 2,
    ),
    "dim": lambda grey, points: (np.round(grey / 4 + 10), points),
    "noisy": lambda grey, points: (
        grey + np.random.default_rng(0).normal(0, 8, grey.shape).astype("f"),
        points,
    ),
    "domed": lambda grey, points: ((0.7 * grey + 60 * np.outer(*map(np.hanning, grey.shape))).astype("f"), points),
    "uneven": lambda grey, points: (0.7 * grey + np.linspace(0, 70, grey.shape[1], dtype="f"), points),
}


def real(shared, name):
    folder = shared / "xray/radiographs"
    with (folder / "seeds.csv").open() as file:
        points = [(float(row["x"]), float(row["y"])) for row in csv.DictReader(file) if row["file"] == name]
    return exports.read(folder / name).grey(), np.array(points)


def assert_finds(grey, points):
    """Every true point has one find of its own within half the median spacing, and there is no other find."""
    centres = np.array([centre_of(outline) for outline in find_seeds(grey).outlines])
    assert len(centres) == len(points)
    spacing = np.median(np.sort(cdist(points, points), axis=1)[:, 1]) if len(points) > 1 else 40
    distances = cdist(points, centres)
    assert distances.min(axis=1).max() < spacing / 2
    assert len(set(distances.argmin(axis=1))) == len(points)
    return centres


def exposed(drawing):
    noise = np.random.default_rng(0).normal(0, 3, drawing.shape)
    return (cv2.GaussianBlur(drawing, (0, 0), 1.2) + 30 + np.linspace(0, 15, drawing.shape[1]) + noise).astype("f")


@pytest.mark.parametrize("name", REAL)
def test_real_radiographs_are_wholly_right_and_keep_their_grid(shared, name):
    cells = lay_out(assert_finds(*real(shared, name))).cells
    if REAL[name] is None:
        assert cells is None
    else:
        assert all(true in (None, found) for true, found in zip(REAL[name], cells.max(axis=0), strict=True))


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", ["sheets/sheet_08.png", "faxitron/adansonia.jpg", "faxitron/ochna.jpg"])
def test_other_exposures_of_real_radiographs(shared, name, change):
    assert_finds(*CHANGES[change](*real(shared, name)))


@pytest.mark.parametrize(("empty_share", "coat"), [(0.3, 0.05), (0.96, 0.2), (1, 0.2)])
def test_faint_empty_seeds_are_not_missed(empty_share, coat):
    rng = np.random.default_rng(3)
    sheet = draw_sheet(["empty" if rng.random() < empty_share else "full" for _ in range(50)], rng, coat=coat)
    assert_finds(sheet.pixels.astype("f"), sheet.centres)


@pytest.mark.parametrize(("seeds", "columns"), [(1, 4), (3, 4), (400, 25)])
def test_any_number_of_seeds(seeds, columns):
    rng = np.random.default_rng(seeds)
    sheet = draw_sheet(
        list(rng.choice(["full", "full", "partially full", "damaged", "empty"], seeds)), rng, columns=columns
    )
    assert_finds(sheet.pixels.astype("f"), sheet.centres)


def test_overlapping_hollow_and_cracked_seeds_against_a_thick_rim():
    drawing = np.zeros((900, 900), "f")
    cv2.circle(drawing, (450, 450), 410, 90, 50)
    points = [(x, y) for x in (250, 300, 450, 600) for y in (250, 380, 510, 640)] + [(450, 95), (805, 450)]
    for index, point in enumerate(points):
        cv2.circle(drawing, point, 30, *((40, 3) if index == 9 else (150, -1)))
    cv2.line(drawing, (560, 375), (640, 385), 0, 4)
    assert_finds(exposed(drawing), np.array(points))


@pytest.mark.parametrize("content", ["flat", "noise", "dish", "banner", "tiny"])
def test_no_seeds_is_a_result(content):
    drawing = np.zeros((700, 900), "f")
    if content == "dish":
        cv2.circle(drawing, (450, 350), 330, 90, 14)
    grey = {"flat": drawing, "tiny": exposed(drawing)[:3, :40]}.get(content, exposed(drawing))
    if content == "banner":
        grey[:60] = draw_sheet(["full"], np.random.default_rng(0)).pixels[:60, :900] / 40
    assert find_seeds(grey).outlines == []


def test_a_seed_cut_by_the_frame_is_counted_and_flagged():
    sheet = draw_sheet(["full"] * 20, np.random.default_rng(1), columns=5)
    grey = sheet.pixels[:, : sheet.centres[4::5, 0].min() + 8].astype("f")
    finding = find_seeds(grey)
    cut = [interior_of(grey, outline, None, finding.field_box).cut_by_frame for outline in finding.outlines]
    assert (len(cut), sum(cut)) == (20, 4)


def test_size_density_and_fill_of_drawn_seeds():
    drawing = np.zeros((400, 900), "f")
    for x, level in ((150, 200), (350, 200), (550, 200), (750, 50)):
        cv2.ellipse(drawing, (x, 200), (80, 40), 60, 0, 360, level, -1)
    cv2.circle(drawing, (550, 200), 28, 20, -1)
    grey = exposed(drawing)
    finding = find_seeds(grey)
    outlines = sorted(finding.outlines, key=lambda outline: outline[0, 0])
    extent = extent_of(outlines[0], 0.1, 0.1)
    # Within a pixel of the drawn edge all round.
    assert (extent.length, extent.width) == pytest.approx((16.1, 8.1), abs=0.3)
    assert np.pi * 8 * 4 < extent.area < np.pi * 8.15 * 4.15
    tissue = tissue_level(grey, outlines)
    interiors = [interior_of(grey, outline, tissue, finding.field_box) for outline in outlines]
    assert [interior.fill for interior in interiors] == pytest.approx([1, 1, 0.75, 0], abs=0.06)
    assert [interior.density for interior in interiors] == pytest.approx([1, 1, 0.78, 0.25], abs=0.08)
