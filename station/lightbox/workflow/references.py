"""Reference seeds, captured into a collection or read from folders, and turned into rows for training."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from calibration.cultivar import folds
from calibration.cultivar.model import background_tone
from calibration.cultivar.training import Seeds
from calibration.lightbox import Lightbox
from drivers.camera import photos
from station.core.errors import InputError
from station.core.lab import Lab, Progress
from station.core.language import plural, tr
from station.core.text import name_key, printable, reason_for, required, tidy
from station.imaging import repeats
from station.imaging.histograms import Ellipse, histograms
from station.lightbox.files import list_references
from station.lightbox.records.captures import LightboxRecords, StoredCapture, Withdrawal
from station.lightbox.workflow import captures
from station.lightbox.workflow.rig import Rig, load_calibration
from station.lightbox.workflow.scenes import PhotoScene

LEAST_SEEDS = 5
MOST_SEEDS = 10_000
MOST_OF_ONE = 3000
MOST_CULTIVARS = 100


def capture(lab: Lab, rig: Rig, ellipse: Ellipse, collection: str, cultivar: str, origin: str = "") -> int:
    """Returns how many seeds it added. ``origin`` is the lot that they came from."""
    collection = required(collection, tr("name of the reference set"))
    cultivar = required(cultivar, tr("cultivar's name"))
    origin = tidy(origin, tr("lot of origin"), 100)
    taken = rig.capture(ellipse)
    with lab.database.writing(lab.stamp()) as records:
        collection = _as_before(collection, LightboxRecords(records).collections())
        earlier = LightboxRecords(records).captures(collection=collection)
        key = earlier[-1].calibration_sha256 if earlier else None
        if earlier and (difference := _difference(load_calibration(lab, key) if key else None, taken.scene.lightbox)):
            raise InputError(
                tr(
                    "The set {collection!r} is from another set-up: {difference}. Start a new set.",
                    collection=collection,
                    difference=difference,
                )
            )
        cultivar = _as_before(cultivar, (c.cultivar for c in earlier))
        origin = _as_before(origin, (c.origin for c in earlier))
        captures.store(lab, records, taken, cultivar, origin, collection=collection)
    rig.kept(taken)
    return len(taken.scene.whole)


def collections(lab: Lab) -> list[str]:
    with lab.database.reading() as records:
        return LightboxRecords(records).collections()


def captured(lab: Lab, collection: str) -> list[StoredCapture]:
    with lab.database.reading() as records:
        return LightboxRecords(records).captures(
            collection=_as_before(tidy(collection, "name"), LightboxRecords(records).collections())
        )


def withdraw(lab: Lab, collection: str, capture_id: int, reason: str) -> None:
    if capture_id not in [stored.id for stored in captured(lab, collection)]:
        raise InputError(
            tr(
                "The set {collection!r} has no capture {capture_id}. Check the number.",
                collection=collection,
                capture_id=capture_id,
            )
        )
    reason = reason_for(tr("This takes capture {capture_id} out of the set.", capture_id=capture_id), reason)
    with lab.database.writing(lab.stamp()) as records:
        LightboxRecords(records).withdraw_reference(capture_id, reason)


def withdrawals(lab: Lab, collection: str) -> list[Withdrawal]:
    with lab.database.reading() as records:
        lightbox = LightboxRecords(records)
        return lightbox.withdrawals(_as_before(tidy(collection, "name"), lightbox.collections()))


def _as_before(name: str, known: Iterable[str]) -> str:
    return next((other for other in set(known) if name_key(other) == name_key(name)), name)


def _difference(first: Lightbox | None, second: Lightbox | None) -> str | None:
    if first and second:
        return first.difference(second)
    return None if first is second else tr("only one of the two is calibrated")


@dataclass(frozen=True)
class ReferencePicture:
    name: str
    cultivar: str
    origin: str
    load: Callable[[], tuple[PhotoScene, np.ndarray, str]]
    """Gives the scene, its histograms and its day."""


@dataclass(frozen=True)
class Origin:
    """Where references are, before any is read."""

    name: str
    cultivars: list[str]
    pictures: list[ReferencePicture]
    ellipse: Ellipse
    simulated: bool = False


def in_folder(folder: Path, ellipse: Ellipse) -> Origin:
    def load(path: Path) -> tuple[PhotoScene, np.ndarray, str]:
        photo = photos.read(path)
        rgb = photo.in_srgb()
        return PhotoScene(rgb), histograms(rgb, ellipse), photo.taken_on

    found = list_references(folder)
    pictures = [
        ReferencePicture(printable(str(f.path)), cultivar, f.origin, partial(load, f.path))
        for cultivar, files in found.items()
        for f in files
    ]
    return Origin(printable(folder.resolve().name), list(found), pictures, ellipse.checked())


def in_collection(lab: Lab, collection: str) -> Origin:
    def load(stored: StoredCapture) -> tuple[PhotoScene, np.ndarray, str]:
        return *reader.read(stored, ellipse), stored.taken_on

    stored = captured(lab, collection)
    reader = captures.CaptureReader(lab)
    if not stored:
        raise InputError(
            tr(
                "There is no reference set {collection!r}. Check its name, or capture its seeds first.",
                collection=collection,
            )
        )
    ellipse = Ellipse(*stored[-1].ellipse)
    pictures = [
        ReferencePicture(captures.title_of(each), each.cultivar, each.origin, partial(load, each)) for each in stored
    ]
    return Origin(
        str(stored[0].collection),
        sorted({each.cultivar for each in stored}),
        pictures,
        ellipse,
        any(each.simulated for each in stored),
    )


@dataclass(frozen=True)
class References:
    seeds: Seeds
    names: list[str]
    """Of each seed's first picture."""
    backgrounds: np.ndarray
    lightbox: Lightbox | None
    held_out: str


def gather(origin: Origin, progress: Progress, *, single: bool) -> References:
    """Reads one picture at a time. ``single`` refuses trays, in which an ellipse means nothing."""
    _check_sizes(origin, Counter(picture.cultivar for picture in origin.pictures), least=1)
    rows = []
    tones = []
    lightbox = None
    for index, picture in enumerate(origin.pictures):
        progress(index / len(origin.pictures))
        scene, counts, day = picture.load()
        if not scene.whole:
            raise InputError(
                tr(
                    "No whole seed was found in {name}. Replace it, or take it out of the references.",
                    name=picture.name,
                )
            )
        if single and len(scene.whole) > 1:
            raise InputError(
                tr(
                    "{name} shows {count} seeds, and histograms are of one. Take it out, or use the default method.",
                    name=picture.name,
                    count=len(scene.whole),
                )
            )
        for outline, features in zip(scene.whole.values(), scene.features(disturbed=True), strict=True):
            rows.append(
                repeats.Sighting(
                    index,
                    origin.cultivars.index(picture.cultivar),
                    picture.name,
                    np.concatenate([outline.min(axis=0), outline.max(axis=0)]),
                    features,
                    counts.ravel(),
                    picture.origin,
                    day,
                )
            )
        if len(rows) > 2 * MOST_SEEDS:
            raise InputError(
                tr(
                    "{name} holds more than {most_seeds:,} seeds. Train on fewer.",
                    name=origin.name,
                    most_seeds=MOST_SEEDS,
                )
            )
        tones.append(background_tone(np.array(scene.found.background)))
        lightbox = scene.lightbox

    seeds = repeats.one_per_seed(rows)
    _check_sizes(origin, Counter(origin.cultivars[seed.label] for seed in seeds), LEAST_SEEDS)
    labels = np.array([seed.label for seed in seeds])
    groups, held_out = folds.choose_groups(labels, [seed.origin for seed in seeds], [seed.day for seed in seeds])
    table = Seeds(
        labels,
        groups,
        np.array([seed.features for seed in seeds]),
        np.array([seed.histograms for seed in seeds], float),
    )
    return References(
        table,
        [seed.name for seed in seeds],
        np.array([np.min(tones, axis=0), np.max(tones, axis=0)]),
        lightbox,
        held_out,
    )


def _check_sizes(origin: Origin, counts: Counter[str], least: int) -> None:
    if not 2 <= len(origin.cultivars) <= MOST_CULTIVARS:
        raise InputError(
            tr(
                "{name} holds {cultivars}, and a model needs 2 to {most_cultivars}. In a folder, each cultivar has a "
                "folder of its own.",
                name=origin.name,
                cultivars=plural(len(origin.cultivars), "cultivar", "cultivars"),
                most_cultivars=MOST_CULTIVARS,
            )
        )
    for cultivar in origin.cultivars:
        if counts[cultivar] < least:
            raise InputError(
                tr(
                    "The cultivar {cultivar!r} has {seeds}. It needs {least_seeds}, and 100 are better. Add more.",
                    cultivar=cultivar,
                    seeds=plural(counts[cultivar], "distinct seed", "distinct seeds"),
                    least_seeds=LEAST_SEEDS,
                )
            )
    if least > 1 and (counts.total() > MOST_SEEDS or max(counts.values()) > MOST_OF_ONE):
        raise InputError(
            tr(
                "{name} holds more than {most_seeds:,} seeds, or {most_of_one:,} of one cultivar. Train on fewer.",
                name=origin.name,
                most_seeds=MOST_SEEDS,
                most_of_one=MOST_OF_ONE,
            )
        )
