from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from calibration.cultivar.model import Model
from calibration.cultivar.training import Recipe
from calibration.errors import CalibrationError
from drivers.camera import photos
from station.core.errors import InputError
from station.imaging.histograms import Ellipse
from station.lightbox.workflow import cultivars, references
from station.lightbox.workflow.references import ReferenceSource
from tests.drivers.test_photos import display_p3_profile


def train(folder):
    return cultivars.train(references.in_folder(folder, Ellipse()), Recipe(), lambda _: None)


def identify(model, paths):
    return [seed for _, seed in cultivars.identify_files(model, paths, lambda _: None)]


@pytest.fixture(scope="module")
def model(shared, rice):
    rice_folder = references.in_folder(shared / "photos/rice", Ellipse())
    first = {str(path) for paths in rice.values() for path in paths[:40]}
    source = ReferenceSource(
        "rice", rice_folder.cultivars, [picture for picture in rice_folder.pictures if picture.name in first], Ellipse()
    )
    return Model.from_bytes(cultivars.train(source, Recipe(), lambda _: None).to_bytes(), "rice")


def test_real_rice_singly_under_another_lamp_and_on_a_tray(model, rice, tmp_path):
    truth, paths = zip(*((name, path) for name, paths in rice.items() for path in paths[-10:]), strict=True)
    pictures = [cv2.imread(str(path)) for path in paths]
    cv2.imwrite(
        str(tmp_path / "tray.jpg"), np.vstack([np.hstack(pictures[row : row + 10]) for row in range(0, 50, 10)])
    )
    for index, picture in enumerate(pictures):
        cv2.imwrite(
            str(tmp_path / f"{index:02}.png"), cv2.multiply(picture, (0.9, 0.9, 0.9) if index % 2 else (0.97, 1, 1.03))
        )
    for files in (paths, sorted(tmp_path.glob("*.png")), [tmp_path / "tray.jpg"]):
        seeds = identify(model, files)
        assert sum(seed.nearest == name for seed, name in zip(seeds, truth, strict=True)) >= 49
        assert sum(seed.cultivar is None for seed in seeds) <= 4


def test_other_species_are_unknown_and_another_background_is_refused(model, shared):
    maize = identify(model, [shared / "photos/trays/maize_50.jpg"])
    assert len(maize) > 45 and {(seed.cultivar, seed.refused) for seed in maize} == {(None, None)}
    (bean,) = identify(model, [min((shared / "photos/coffee/premium").iterdir())])
    assert bean.cultivar is None and "background" in bean.refused


def test_a_damaged_model_file_is_named(model):
    data = model.to_bytes()
    middle = len(data) // 2
    for damaged in (b"", data[:middle], data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]):
        with pytest.raises(CalibrationError, match=r"m\.model is not a whole cultivar model"):
            Model.from_bytes(damaged, "m.model")


@pytest.mark.parametrize("species", ["rice", "coffee"])
def test_frames_of_one_seed_count_once_whatever_their_names(shared, tmp_path, species):
    rng = np.random.default_rng(0)
    for folder in sorted((shared / "photos" / species).iterdir())[:2]:
        (tmp_path / folder.name).mkdir()
        for path in sorted(folder.iterdir())[:8]:
            for _ in range(3):
                frame = np.roll(cv2.imread(str(path)), rng.integers(2), axis=0)
                cv2.imwrite(
                    str(tmp_path / folder.name / f"{rng.integers(10**9)}.jpg"),
                    np.clip(frame + rng.normal(0, 2, frame.shape), 0, 255).astype(np.uint8),
                )
    assert train(tmp_path).card.seeds == [8, 8]


def test_folders_within_a_cultivar_are_held_out_whole(rice, folder_of):
    card = train(
        folder_of("r", {"A/1": rice["Arborio"][:5], "A/2": rice["Arborio"][5:10], "B": rice["Basmati"][:6]})
    ).card
    assert (card.held_out, card.not_held_out, card.seeds) == ("lots", ["B"], [10, 6])


def test_bad_references_are_named(rice, folder_of):
    enough = {"A": rice["Arborio"][:5], "B": rice["Basmati"][:5]}
    for name, folders, cause in (
        ("one", {"A": enough["A"]}, "holds 1 cultivar"),
        ("few", enough | {"C": rice["Ipsala"][:4]}, "'C' has 4 distinct seeds"),
        ("none", enough | {"C": []}, "'C' has 0"),
        ("twice", enough | {"C": enough["A"]}, "same seed as two cultivars"),
    ):
        with pytest.raises(InputError, match=cause):
            train(folder_of(name, folders))
    folder = folder_of("damaged", enough)
    (folder / "A/notes.txt").write_text("passed over")
    cv2.imwrite(str(folder / "B/blank.png"), np.zeros((250, 250, 3), np.uint8))
    with pytest.raises(InputError, match=r"No whole seed.*blank\.png"):
        train(folder)
    (folder / "A/half.jpg").write_bytes(rice["Jasmine"][0].read_bytes()[:900])
    with pytest.raises(InputError, match=r"2 pictures.*\n.*half\.jpg.*\n.*blank\.png"):
        train(folder)


def test_a_model_reads_colours_as_it_was_taught_them(model, rice, tmp_path, monkeypatch):
    path = tmp_path / "wide.png"
    seen = []
    pixels = np.asarray(Image.open(rice["Basmati"][-1]).convert("RGB")) * (1, 0.8, 0.6)
    Image.fromarray(pixels.astype(np.uint8)).save(path, icc_profile=display_p3_profile())
    released = replace(model, card=replace(model.card, feature_recipe="1"))
    monkeypatch.setattr(cultivars, "identify", lambda _, scene, *rest: seen.append(scene.rgb) or [])
    for each in (released, model):
        cultivars.write_model(each, tmp_path / "m.model")
        identify(cultivars.read_model(tmp_path / "m.model"), [path])
    assert np.array_equal(seen[0], photos.read(path).rgb)
    assert np.array_equal(seen[1], photos.read(path).in_srgb())
    assert not np.array_equal(*seen)
