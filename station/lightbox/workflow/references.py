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
from drivers.errors import UnreadableFileError
from station.core.errors import InputError
from station.core.lab import Lab, Progress
from station.core.language import plural, shown_text, tr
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
"""Seeds of any one cultivar."""
MOST_CULTIVARS = 100
_MOST_PROBLEMS_NAMED = 30


def capture(lab: Lab, rig: Rig, ellipse: Ellipse, collection: str, cultivar: str, origin: str = "") -> int:
    """Capture reference seeds into a collection, and give how many. ``origin`` is the lot that they came from."""
    collection = required(collection, tr("name of the reference set"))
    cultivar = required(cultivar, tr("cultivar's name"))
    origin = tidy(origin, tr("lot of origin"), 100)
    taken = rig.capture(ellipse)
    with lab.database.writing(lab.stamp()) as records:
        lightbox = LightboxRecords(records)
        collection = _spelled_as_before(collection, lightbox.collections())
        earlier = lightbox.captures(collection=collection)
        if earlier:
            _check_same_set_up(lab, collection, earlier[-1], taken.scene.lightbox)
        cultivar = _spelled_as_before(cultivar, (each.cultivar for each in earlier))
        origin = _spelled_as_before(origin, (each.origin for each in earlier))
        captures.store(lab, records, taken, cultivar, origin, collection=collection)
    rig.note_stored(taken)
    return len(taken.scene.complete_seeds)


def collections(lab: Lab) -> list[str]:
    with lab.database.reading() as records:
        return LightboxRecords(records).collections()


def captured(lab: Lab, collection: str) -> list[StoredCapture]:
    with lab.database.reading() as records:
        lightbox = LightboxRecords(records)
        collection = _spelled_as_before(tidy(collection, "name"), lightbox.collections())
        return lightbox.captures(collection=collection)


def capture_in(lab: Lab, collection: str, capture_id: int) -> StoredCapture:
    for stored in captured(lab, collection):
        if stored.id == capture_id:
            return stored
    raise InputError(
        tr(
            "The set {collection!r} has no capture {capture_id}. Check the number.",
            collection=collection,
            capture_id=capture_id,
        )
    )


def withdraw(lab: Lab, collection: str, capture_id: int, reason: str) -> None:
    capture_in(lab, collection, capture_id)
    reason = reason_for(tr("This takes capture {capture_id} out of the set.", capture_id=capture_id), reason)
    with lab.database.writing(lab.stamp()) as records:
        LightboxRecords(records).withdraw_reference(capture_id, reason)


def withdrawals(lab: Lab, collection: str) -> list[Withdrawal]:
    with lab.database.reading() as records:
        lightbox = LightboxRecords(records)
        collection = _spelled_as_before(tidy(collection, "name"), lightbox.collections())
        return lightbox.withdrawals(collection)


def _spelled_as_before(name: str, known: Iterable[str]) -> str:
    return next((other for other in set(known) if name_key(other) == name_key(name)), name)


def _check_same_set_up(lab: Lab, collection: str, last: StoredCapture, lightbox: Lightbox | None) -> None:
    """Refuse a capture that cannot be compared with the last one of its collection."""
    earlier = load_calibration(lab, last.calibration_sha256) if last.calibration_sha256 else None
    difference = None
    if earlier and lightbox:
        difference = earlier.difference(lightbox)
    elif earlier or lightbox:
        difference = tr("only one of the two is calibrated")
    if difference:
        raise InputError(
            tr(
                "The set {collection!r} is from another set-up: {difference}. Start a new set.",
                collection=collection,
                difference=difference,
            )
        )


@dataclass(frozen=True)
class ReferencePicture:
    """A picture of reference seeds, not yet read."""

    name: str
    cultivar: str
    origin: str
    """The lot that its seeds came from, or empty."""
    load: Callable[[], tuple[PhotoScene, np.ndarray, str]]
    """Gives the scene, its histograms and its day."""


@dataclass(frozen=True)
class ReferenceSource:
    """A folder or a collection of references, listed but not yet read."""

    name: str
    cultivars: list[str]
    pictures: list[ReferencePicture]
    ellipse: Ellipse
    simulated: bool = False


def in_folder(folder: Path, ellipse: Ellipse) -> ReferenceSource:
    def load(path: Path) -> tuple[PhotoScene, np.ndarray, str]:
        photo = photos.read(path)
        rgb = photo.in_srgb()
        return PhotoScene(rgb), histograms(rgb, ellipse), photo.taken_on

    found = list_references(folder)
    pictures = []
    for cultivar, files in found.items():
        for file in files:
            name = printable(str(file.path))
            pictures.append(ReferencePicture(name, cultivar, file.origin, load=partial(load, file.path)))
    return ReferenceSource(
        name=printable(folder.resolve().name), cultivars=list(found), pictures=pictures, ellipse=ellipse.checked()
    )


def in_collection(lab: Lab, collection: str) -> ReferenceSource:
    """List a collection's captures. All are read with the ellipse that most were taken with."""
    stored = captured(lab, collection)
    if not stored:
        raise InputError(
            tr(
                "There is no reference set {collection!r}. Check its name, or capture its seeds first.",
                collection=collection,
            )
        )
    ((ellipse, _),) = Counter(Ellipse(*each.ellipse) for each in reversed(stored)).most_common(1)
    reader = captures.CaptureReader(lab)

    def load(capture: StoredCapture) -> tuple[PhotoScene, np.ndarray, str]:
        scene, counts = reader.read(capture, ellipse)
        return scene, counts, capture.taken_on

    pictures = [
        ReferencePicture(captures.title_of(each), each.cultivar, each.origin, load=partial(load, each))
        for each in stored
    ]
    return ReferenceSource(
        name=str(stored[0].collection),
        cultivars=sorted({each.cultivar for each in stored}),
        pictures=pictures,
        ellipse=ellipse,
        simulated=any(each.simulated for each in stored),
    )


@dataclass(frozen=True)
class References:
    """Reference seeds, read and measured for training."""

    seeds: Seeds
    names: list[str]
    """Of each seed's first picture."""
    titles: list[str]
    """The same, with the seed's number where the picture has several."""
    thumbnails: list[bytes]
    merged: list[list[str]]
    """The pictures that were taken for frames of one seed by their likeness."""
    backgrounds: np.ndarray
    """The least and greatest ``background_tone``."""
    lightbox: Lightbox | None
    held_out: str
    """What the groups of ``seeds`` are: seeds, days, lots, or lots and days."""


def gather(source: ReferenceSource, progress: Progress, *, single: bool) -> References:
    """Read and measure the references one by one. ``single`` refuses trays, where an ellipse means nothing."""
    _check_sizes(source, Counter(picture.cultivar for picture in source.pictures), least=1)
    sightings = []
    tones = []
    lightbox = None
    problems = []
    for index, picture in enumerate(source.pictures):
        progress(index / len(source.pictures))
        try:
            scene, counts, day = picture.load()
            _check_seeds_shown(picture, scene, single=single)
        except (InputError, UnreadableFileError) as error:
            problems.append(shown_text(error))
            continue
        if problems:  # Nothing will be trained, and only the other bad pictures are of interest.
            continue
        numbered = scene.complete_seeds.items()
        for (number, outline), features in zip(numbered, scene.features(disturbed=True), strict=True):
            sightings.append(
                repeats.Sighting(
                    picture=index,
                    label=source.cultivars.index(picture.cultivar),
                    name=picture.name,
                    bounds=np.concatenate([outline.min(axis=0), outline.max(axis=0)]),
                    features=features,
                    histograms=counts.ravel(),
                    origin=picture.origin,
                    day=day,
                    number=number if len(scene.found.outlines) > 1 else None,
                    thumbnail=scene.thumbnail(number),
                )
            )
        if len(sightings) > 2 * MOST_SEEDS:  # Some may yet prove to be frames of the same seed.
            raise InputError(
                tr(
                    "{name} holds more than {most_seeds:,} seeds. Train on fewer.",
                    name=source.name,
                    most_seeds=MOST_SEEDS,
                )
            )
        tones.append(background_tone(np.array(scene.found.background)))
        lightbox = scene.lightbox

    if problems:
        raise InputError(_all_of(problems))
    seeds, merged = repeats.one_per_seed(sightings)
    _check_sizes(source, Counter(source.cultivars[seed.label] for seed in seeds), LEAST_SEEDS)
    labels = np.array([seed.label for seed in seeds])
    groups, held_out = folds.choose_groups(labels, [seed.origin for seed in seeds], [seed.day for seed in seeds])
    return References(
        seeds=Seeds(
            labels=labels,
            groups=groups,
            features=np.array([seed.features for seed in seeds]),
            histograms=np.array([seed.histograms for seed in seeds], float),
        ),
        names=[seed.name for seed in seeds],
        titles=[f"{seed.name} #{seed.number}" if seed.number else seed.name for seed in seeds],
        thumbnails=[seed.thumbnail for seed in seeds],
        merged=merged,
        backgrounds=np.array([np.min(tones, axis=0), np.max(tones, axis=0)]),
        lightbox=lightbox,
        held_out=held_out,
    )


def _all_of(problems: list[str]) -> str:
    """One message for all the bad pictures, a line to each."""
    if len(problems) == 1:
        return problems[0]
    lines = [tr("{count} pictures cannot be used:", count=len(problems)), *problems[:_MOST_PROBLEMS_NAMED]]
    if len(problems) > _MOST_PROBLEMS_NAMED:
        lines.append(tr("And {count} more.", count=len(problems) - _MOST_PROBLEMS_NAMED))
    return "\n".join(lines)


def _check_seeds_shown(picture: ReferencePicture, scene: PhotoScene, *, single: bool) -> None:
    if scene.found.uncountable:
        raise InputError(f"{picture.name}: {tr(scene.found.uncountable)}")
    seeds = len(scene.complete_seeds)
    if seeds == 0:
        raise InputError(
            tr("No whole seed was found in {name}. Replace it, or take it out of the references.", name=picture.name)
        )
    if single and seeds > 1:
        raise InputError(
            tr(
                "{name} shows {count} seeds, and histograms are of one. Take it out, or use the default method.",
                name=picture.name,
                count=seeds,
            )
        )


def _check_sizes(source: ReferenceSource, counts: Counter[str], least: int) -> None:
    """Refuse too few or too many references. With ``least`` at 1 the counts are of pictures, which have no cap here."""
    if not 2 <= len(source.cultivars) <= MOST_CULTIVARS:
        raise InputError(
            tr(
                "{name} holds {cultivars}, and a model needs 2 to {most_cultivars}. In a folder, each cultivar has a "
                "folder of its own.",
                name=source.name,
                cultivars=plural(len(source.cultivars), "cultivar", "cultivars"),
                most_cultivars=MOST_CULTIVARS,
            )
        )
    for cultivar in source.cultivars:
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
                name=source.name,
                most_seeds=MOST_SEEDS,
                most_of_one=MOST_OF_ONE,
            )
        )
