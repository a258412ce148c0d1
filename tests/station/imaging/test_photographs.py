import csv

import cv2
import numpy as np
import pytest

from drivers.camera import photos
from station.imaging import features
from station.imaging.histograms import Ellipse, histograms, region
from station.imaging.outlines import extent_of
from station.imaging.photo_seeds import find_photo_seeds


def test_histograms_are_of_true_hsi():
    assert histograms(np.full((9, 9, 3), (200, 100, 50), np.uint8), Ellipse()).argmax(axis=1).tolist() == [
        124,
        200,
        100,
        50,
        14,
        146,
        117,
    ]
    rgb, ellipse = np.random.default_rng(0).integers(0, 256, (300, 400, 3), np.uint8), Ellipse(0.4, 0.6, 0.5, 0.9)
    rgb[150:170] = rgb[150:170, :, :1]
    y, x = (np.mgrid[:300, :400] + 0.5) / np.reshape((300, 400), (2, 1, 1))
    r, g, b = rgb[((x - 0.4) / 0.25) ** 2 + ((y - 0.6) / 0.45) ** 2 <= 1].astype(float).T
    with np.errstate(invalid="ignore"):
        theta = np.arccos(np.clip((2 * r - g - b) / 2 / np.sqrt((r - g) ** 2 + (r - b) * (g - b)), -1, 1))
        hsi = (
            255 * (np.where(b <= g, theta, 2 * np.pi - theta) / (2 * np.pi)),
            255 * (1 - 3 * np.min([r, g, b], axis=0) / (r + g + b)),
            (r + g + b) / 3,
        )
    expected = [np.bincount(np.rint(np.nan_to_num(plane)).astype(int), minlength=256) for plane in (r, g, b, *hsi)]
    assert (histograms(rgb, ellipse)[1:] == expected).all()
    assert region(Ellipse(0, 0, 0.02, 0.02), 10, 10)[1].sum() == 1


def test_real_trays_are_counted(shared):
    with (shared / "photos/trays/counts.csv").open() as file:
        truth = {row["file"]: int(row["count"]) for row in csv.DictReader(file)}
    errors = {
        name: abs(len(find_photo_seeds(photos.read(shared / "photos/trays" / name).rgb).outlines) / count - 1)
        for name, count in truth.items()
    }
    assert round(max(errors.values()), 6) <= 0.02
    assert errors["beans_colour_card.jpg"] == errors["lentils_graph_paper.jpg"] == 0


def drawn(background, colour, seeds=((200, 150),)):
    picture = np.full((300, 640, 3), background, np.uint8)
    for x, y in seeds:
        cv2.ellipse(picture, (x + 6, y + 6), (50, 30), 30, 0, 360, np.multiply(background, 0.8).tolist(), -1)
        cv2.ellipse(picture, (x, y), (50, 30), 30, 0, 360, colour, -1)
    return picture


def exposed(picture):
    return np.clip(
        cv2.GaussianBlur(picture, (0, 0), 0.8) + np.random.default_rng(0).normal(0, 2, picture.shape), 0, 255
    ).astype(np.uint8)


@pytest.mark.parametrize(
    ("background", "colour"),
    [
        ((230, 230, 230), (150, 110, 60)),
        ((230, 230, 230), (25, 25, 25)),
        ((10, 10, 10), (220, 220, 225)),
        ((60, 150, 220), (200, 170, 90)),
    ],
)
def test_a_seed_is_measured_without_its_shadow_or_the_card_and_ruler(background, colour):
    picture = drawn(background, colour)
    for index in range(6):
        cv2.rectangle(
            picture, (380 + 75 * (index % 3), 30 + 75 * (index // 3), 62, 62), (40 * index, 200 - 30 * index, 90), -1
        )
    cv2.rectangle(picture, (20, 255, 600, 30), (240, 220, 40), -1)
    (outline,) = find_photo_seeds(exposed(picture)).outlines
    assert (extent_of(outline).length, extent_of(outline).width) == pytest.approx((101, 61), abs=2.5)


@pytest.mark.parametrize(
    "picture", [exposed(drawn((200, 200, 200), 0, ())), np.zeros((50, 50, 3), np.uint8), np.zeros((1, 1, 3), np.uint8)]
)
def test_no_seeds_is_a_result(picture):
    assert find_photo_seeds(picture).outlines == []


def test_features_do_not_depend_on_how_a_seed_lies(shared):
    def describe(rgb):
        return features.describe(rgb, find_photo_seeds(rgb).outlines[0])[0]

    pictures = [photos.read(path).rgb for path in sorted((shared / "photos/coffee/premium").iterdir())[:12]]
    plain, turned = (
        np.array([describe(np.ascontiguousarray(turn(rgb))) for rgb in pictures])
        for turn in (np.asarray, lambda rgb: np.rot90(rgb)[::-1, ::-1])
    )
    assert np.median(np.abs(turned - plain) / plain.std(axis=0)) < 0.1
