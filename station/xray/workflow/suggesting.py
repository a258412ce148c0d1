"""Learning to grade, from a table of points or from the lab's own grades, and suggesting grades."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from calibration import archive, suggestion
from calibration.suggestion import GradeModel
from drivers.files import read_limited
from drivers.xray import exports
from drivers.xray.radiograph import Radiograph
from station import SOFTWARE
from station.core.errors import InputError
from station.core.lab import Lab, Progress, part_of, unwatched
from station.core.language import tr
from station.core.records.lots import Lot
from station.core.reports.model import Cell, Table, percent
from station.core.tables.account import Reader
from station.core.text import first_few, printable
from station.imaging import rings
from station.imaging.outlines import extent_of
from station.xray.files.points import SeedPoint, read_points
from station.xray.records.grades import ASSISTED, GradeRecords
from station.xray.records.learning import LearningRecords
from station.xray.records.sheets import Seed, Sheet, SheetRecords
from station.xray.workflow import earlier_lots, grading
from station.xray.workflow.sheets import radiograph_of

_SEED_RADIUS_PX = 30
_MOST_LEARNED = 8000


@dataclass(frozen=True)
class Suggestion:
    label: str
    probability: float
    confident: bool


def _features(radiograph: Radiograph, points: np.ndarray, frame: int = 0, sign: int = 1, zoom: float = 1) -> np.ndarray:
    depth = 255 if radiograph.stored.dtype.itemsize == 1 else 65_535
    return rings.features(radiograph.grey(frame) * np.float32(sign * 255 / depth), points, zoom)


def _of_points(points: Sequence[SeedPoint], zoom: float, progress: Progress) -> np.ndarray:
    if len(points) > suggestion.MOST_SEEDS:
        raise InputError(
            tr("The table has more than {most_seeds:,} points. Split it.", most_seeds=suggestion.MOST_SEEDS)
        )
    by_file = defaultdict(list)
    found = dict[int, np.ndarray]()
    for index, point in enumerate(points):
        by_file[point.file].append(index)
    for path, own in by_file.items():
        progress(len(found) / len(points))
        radiograph = exports.read(path)
        for point in (points[index] for index in own):
            if not (0 <= point.x < radiograph.width and 0 <= point.y < radiograph.height):
                raise point.row.error(
                    tr(
                        "the point lies outside {name}, of {width} × {height} pixels.",
                        name=path.name,
                        width=radiograph.width,
                        height=radiograph.height,
                    )
                )
        places = np.array([(points[index].x, points[index].y) for index in own])
        found |= zip(own, _features(radiograph, places, zoom=zoom), strict=True)
    return np.array([found[index] for index in range(len(points))])


def _radius(seeds: Sequence[Seed]) -> float:
    return float(np.sqrt(np.median([extent_of(np.array(seed.outline)).area for seed in seeds]) / np.pi))


def _of_sheet(lab: Lab, sheet: Sheet, seeds: Sequence[Seed], zoom: float) -> np.ndarray:
    radiograph = radiograph_of(lab, sheet)
    return _features(
        radiograph, np.array([(seed.x, seed.y) for seed in seeds]), sheet.frame, -1 if sheet.dark_seeds else 1, zoom
    )


def _learn(
    features: np.ndarray, labels: Sequence[str], groups: Sequence[str], progress: Progress, **origin: object
) -> GradeModel:
    return suggestion.learn(
        features,
        labels,
        groups,
        part_of(progress, 0.6, 1),
        recipe=rings.RECIPE,
        software=SOFTWARE,
        **origin,
    )


def learn_from_table(path: Path, reader: Reader, progress: Progress = unwatched) -> GradeModel:
    points = read_points(path, reader, labelled=True)
    features = _of_points(points, 1, part_of(progress, 0, 0.6))
    labels = [point.label for point in points]
    groups = [str(point.file) for point in points]
    return _learn(features, labels, groups, progress, seed_radius_px=None, source=printable(path.name), simulated=False)


def _consensus(lab: Lab, lot: Lot) -> Iterator[tuple[Sheet, list[Seed], dict[int, str]]]:
    """The grade of more than half of a seed's evaluators. Assisted grades would only teach the model itself."""
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    with lab.database.reading() as records:
        for grade in GradeRecords(records).in_force(lot.id):
            if grade.source not in ASSISTED:
                votes[grade.seed_id][grade.grade] += 1
        sheets = [(sheet, SheetRecords(records).seeds(sheet)) for sheet in SheetRecords(records).of_lot(lot.id)]
    agreed = {seed: own.most_common(1)[0][0] for seed, own in votes.items() if 2 * max(own.values()) > own.total()}
    for sheet, seeds in sheets:
        if labels := {
            at: agreed[seed.id] for at, seed in enumerate(seeds) if seed.id in agreed and not seed.cut_by_frame
        }:
            yield sheet, seeds, labels


def learn_from_lots(lab: Lab, species: str, progress: Progress = unwatched) -> GradeModel:
    """From the species' newest closed lots. Simulated ones count only where there are no others."""
    lots = earlier_lots.closed_lots(lab, species, simulated=False) or earlier_lots.closed_lots(
        lab, species, simulated=True
    )
    features = []
    labels = list[str]()
    groups = list[tuple[str, int]]()
    radii = []
    for done, lot in enumerate(
        own for own in lots if grading.scheme_name(lab, own) == lab.rules.rules_for(species).scheme
    ):
        for sheet, seeds, agreed in _consensus(lab, lot) if len(labels) < _MOST_LEARNED else ():
            progress(0.6 * min(max(len(labels) / _MOST_LEARNED, done / len(lots)), 1))
            radii.append(_radius(seeds))
            features.append(_of_sheet(lab, sheet, [seeds[at] for at in agreed], radii[-1] / _SEED_RADIUS_PX))
            labels += agreed.values()
            groups += [(lot.code, sheet.number)] * len(agreed)
    if not labels:
        raise InputError(
            tr(
                "No lot of {species} has been graded blind and closed, so there is nothing to learn from.",
                species=species,
            )
        )
    codes = list(dict.fromkeys(code for code, _ in groups))
    held = [code if len(codes) >= 3 else f"{code} {number}" for code, number in groups]
    origin = {"seed_radius_px": float(np.median(radii)), "source": first_few(codes), "simulated": lots[0].simulated}
    return _learn(np.concatenate(features), labels, held, progress, **origin)


def _suggestions(model: GradeModel, features: np.ndarray) -> list[Suggestion]:
    pairs = zip(model.rule.chances(features), model.rule.is_confident(features).tolist(), strict=True)
    return [Suggestion(model.card.labels[own.argmax()], float(own.max()), sure) for own, sure in pairs]


def suggest_for_table(
    model: GradeModel, path: Path, reader: Reader, progress: Progress = unwatched
) -> list[tuple[SeedPoint, Suggestion]]:
    points = read_points(path, reader, labelled=False)
    zoom = (model.card.seed_radius_px or _SEED_RADIUS_PX) / _SEED_RADIUS_PX
    return list(zip(points, _suggestions(model, _of_points(points, zoom, progress)), strict=True))


def as_table(found: Sequence[tuple[SeedPoint, Suggestion]]) -> Table:
    rows: list[list[Cell]] = [
        [at.row.number, at.row.text("file"), said.label, percent(said.probability)] for at, said in found
    ]
    return Table(tr("Suggestions"), [tr("Row"), tr("File"), tr("Grade"), tr("Chance, %")], rows)


def suggest_for_sheet(lab: Lab, model: GradeModel, sheet: Sheet, seeds: Sequence[Seed]) -> list[Suggestion]:
    """A model from the lab's lots follows the size of the seeds, and so any magnification."""
    zoom = _radius(seeds) / _SEED_RADIUS_PX if model.card.seed_radius_px else 1
    return _suggestions(model, _of_sheet(lab, sheet, seeds, zoom))


def read_model(path: Path) -> GradeModel:
    return GradeModel.from_bytes(read_limited(path, archive.MAX_BYTES, tr("It is no grade model.")), str(path))


def keep(lab: Lab, species: str, model: GradeModel) -> GradeModel:
    """As the species' model from now on."""
    key = lab.models.put(model.to_bytes())
    with lab.database.writing(lab.stamp()) as records:
        LearningRecords(records).add_model(lab.rules.species_key(species), key)
    return model


def kept(lab: Lab, species: str) -> GradeModel | None:
    with lab.database.reading() as records:
        key = LearningRecords(records).model(lab.rules.species_key(species))
    return GradeModel.from_bytes(lab.models.get(key, species), species) if key else None
