"""Training cultivar models, keeping them, and identifying seeds with them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from calibration import archive
from calibration.cultivar import folds, training
from calibration.cultivar.card import ModelCard
from calibration.cultivar.chemometrics import channel_columns
from calibration.cultivar.model import Model
from calibration.cultivar.training import CultivarMethod, Recipe
from calibration.errors import CalibrationError
from drivers.camera import photos
from drivers.files import read_limited
from station import SOFTWARE
from station.core.errors import InputError
from station.core.lab import Lab, Progress, part_of
from station.core.language import shown_text, tr
from station.core.records.outputs import write_output
from station.core.records.store import sha256
from station.core.text import name_key, printable, required
from station.imaging import features
from station.imaging.histograms import Ellipse, histograms
from station.imaging.outlines import centre_of
from station.lightbox.records.captures import LightboxRecords, StoredModel
from station.lightbox.workflow import references
from station.lightbox.workflow.scenes import PhotoScene


def train(origin: references.Origin, recipe: Recipe, progress: Progress) -> Model:
    channel_columns(recipe.channels)
    reading = 0.85 if recipe.method is CultivarMethod.FEATURES else 0.5
    gathered = references.gather(
        origin, part_of(progress, 0, reading), single=recipe.method is not CultivarMethod.FEATURES
    )
    seeds = gathered.seeds
    rng = np.random.default_rng(1)
    assessment = training.assess(seeds, recipe, rng, part_of(progress, reading, 0.99))
    classifier, description = training.fit(seeds, recipe, rng, lambda: progress(0.99))
    able = folds.can_hold_out(seeds.labels, seeds.groups)
    card = ModelCard(
        cultivars=origin.cultivars,
        seeds=np.bincount(seeds.labels).tolist(),
        method=recipe.method.value,
        description=shown_text(description),
        assessment=assessment,
        held_out=gathered.held_out,
        not_held_out=[cultivar for cultivar, spared in zip(origin.cultivars, able, strict=True) if not spared],
        references=origin.name,
        trained_at=datetime.now().astimezone().isoformat(timespec="seconds"),
        software=SOFTWARE,
        feature_recipe=features.RECIPE,
        ellipse=list(origin.ellipse),
        simulated=origin.simulated,
    )
    return Model(card, classifier, gathered.backgrounds, gathered.lightbox)


def read_model(path: Path) -> Model:
    return _usable(read_limited(path, archive.MAX_BYTES, tr("It is no cultivar model.")), str(path))


def write_model(model: Model, path: Path) -> None:
    write_output(path, model.to_bytes())


def _usable(data: bytes, name: str) -> Model:
    model = Model.from_bytes(data, name)
    if model.card.feature_recipe not in (features.RECIPE, features.RECIPE_WITHOUT_PROFILES):
        raise CalibrationError(
            tr("{name} measures seeds in another way than this Seedlab does. Train it again.", name=name)
        )
    return model


def reads_srgb(model: Model) -> bool:
    """Otherwise it was taught each photograph in its camera's own colours, and must be shown them so."""
    return model.card.feature_recipe != features.RECIPE_WITHOUT_PROFILES


def keep(lab: Lab, model: Model, name: str) -> StoredModel:
    """Adds it to the lab's models, with a number after a name that is taken. One that is there stays as it is."""
    name = required(printable(name)[:90], tr("model's name"))
    data = model.to_bytes()
    with lab.database.writing(lab.stamp()) as records:
        if known := LightboxRecords(records).models(sha256=sha256(data)):
            return known[0]
        taken = {name_key(stored.name) for stored in LightboxRecords(records).models()}
        free = next(
            option
            for option in (name, *(f"{name} {n}" for n in range(2, len(taken) + 3)))
            if name_key(option) not in taken
        )
        return LightboxRecords(records).add_model(free, lab.models.put(data), asdict(model.card))


def kept(lab: Lab) -> list[StoredModel]:
    with lab.database.reading() as records:
        return LightboxRecords(records).models()


def find(lab: Lab, name: str) -> StoredModel:
    """By its name in the lab, or else by its file, which is then added."""
    for stored in kept(lab):
        if name_key(stored.name) == name_key(name):
            if Path(name).is_file() and sha256(read_model(Path(name)).to_bytes()) != stored.sha256:
                break
            return stored
    if not Path(name).exists():
        raise InputError(
            tr("There is no model or file {name!r}. See seedlab cultivar list for the lab's models.", name=name)
        )
    return keep(lab, read_model(Path(name)), Path(name).stem)


def load(lab: Lab, stored: StoredModel) -> Model:
    return _usable(
        lab.models.get(stored.sha256, tr("the model {name}", name=stored.name)),
        tr("The model {name}", name=stored.name),
    )


@dataclass(frozen=True)
class Identity:
    number: int | None
    x: float | None
    y: float | None
    cultivar: str | None = None
    """None for a seed unlike every known cultivar, and for one that is refused."""
    nearest: str | None = None
    probability: float | None = None
    """Of the nearest, given that the seed is of a known cultivar."""
    refused: str | None = None


def refusal(model: Model, scene: PhotoScene) -> str | None:
    if mismatch := model.mismatch(scene.found.background, scene.lightbox):
        return tr("the set-up does not match the model: {mismatch}", mismatch=mismatch)
    if model.classifier.preparation and len(scene.whole) > 1:
        return tr("it shows {count} seeds, and this model reads the histograms of one", count=len(scene.whole))
    return None if scene.found.outlines else tr("no seed was found")


def identify(model: Model, scene: PhotoScene, counts: np.ndarray, refused: str | None = None) -> list[Identity]:
    """One entry for each seed, or a single one that says why there is none."""
    refused = refused or refusal(model, scene)
    read = {}
    cultivars = model.card.cultivars
    if scene.whole:
        rows = scene.features()[:, 0]
        chances, unknown = model.classifier.read(rows, np.tile(counts.ravel().astype(float), (len(rows), 1)))
        for number, chance, strange in zip(scene.whole, chances, unknown, strict=True):
            nearest = cultivars[int(chance.argmax())]
            read[number] = None if strange or refused else nearest, nearest, float(chance.max()), refused
    seeds = [
        Identity(
            number,
            *centre_of(outline).round(1).tolist(),
            *read.get(number, (None, None, None, tr("the frame cuts it"))),
        )
        for number, outline in enumerate(scene.found.outlines, start=1)
    ]
    return seeds or [Identity(None, None, None, refused=refused)]


def identify_files(model: Model, paths: Sequence[Path], progress: Progress) -> list[tuple[Path, Identity]]:
    """A model from a calibrated lightbox checks and corrects each photograph by its own calibration."""
    seeds = []
    for index, path in enumerate(paths):
        progress(index / len(paths))
        photo = photos.read(path)
        scene = PhotoScene(photo.in_srgb() if reads_srgb(model) and not model.lightbox else photo.rgb)
        refused = None
        if lightbox := model.lightbox:
            try:
                scene = PhotoScene(lightbox.correct(scene.rgb, lightbox.gains(scene.rgb)), lightbox)
            except CalibrationError as error:
                refused = tr("the set-up does not match the model: {error}", error=error)
        seeds += [
            (path, seed)
            for seed in identify(model, scene, histograms(scene.rgb, Ellipse(*model.card.ellipse)), refused)
        ]
    return seeds
