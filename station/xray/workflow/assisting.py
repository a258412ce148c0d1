"""Assisted grading: one person confirms galleries of confident suggestions, and grades the rest.

Such grades are not independent, so they never stand beside a blind evaluator's. And whoever has seen a lot's
suggestions cannot grade it blind.
"""

from collections.abc import Collection
from dataclasses import dataclass

import cv2
import numpy as np

from station.core.errors import InputError
from station.core.lab import Lab, Progress, unwatched
from station.core.language import phrase, plural, tr
from station.core.records.store import sha256
from station.core.settings.species import spellings
from station.core.text import fold, reason_for
from station.xray.records.grades import ASSISTED, CONFIRMED, GRADED_BY_HAND, GradeRecords
from station.xray.records.sheets import Seed
from station.xray.workflow import grading, sheets, suggesting
from station.xray.workflow.grading import Session

GALLERY_SEEDS = 40
THUMBNAIL_PX = 120


@dataclass(frozen=True)
class SuggestedGroup:
    grade: str
    seeds: list[Seed]
    """The least sure first, where they get the closest look."""


class AssistedSession(Session):
    source = GRADED_BY_HAND

    def __init__(self, lab: Lab, code: str, name: str, progress: Progress = unwatched) -> None:
        super().__init__(lab, code, name)
        with lab.viewing(code) as (_, lot):
            model = suggesting.kept(lab, lot.species)
        if model is None or (model.card.simulated and not lot.simulated):
            raise InputError(
                tr("There is no model for {species} yet. Learn one from the graded lots first.", species=lot.species)
            )
        meant = spellings(self.scheme)
        if strange := [label for label in model.card.labels if fold(label) not in meant]:
            raise InputError(
                tr(
                    "The model's label {strange!r} is not a grade of this lot. Add it as an alias in species.toml.",
                    strange=strange[0],
                )
            )
        self.thumbnails: dict[int, np.ndarray] = {}
        sure: dict[str, list[tuple[float, Seed]]] = {grade: [] for grade in self.scheme}
        for done, sheet in enumerate(every := list({sheet.id: sheet for sheet, _ in self.seeds}.values())):
            progress(done / len(every))
            seeds = [seed for own, seed in self.seeds if own.id == sheet.id]
            picture = sheets.picture(lab, sheet).shown()
            side = round(1.35 * np.median([np.ptp(seed.outline, axis=0).max() for seed in seeds])) + 2
            for seed, said in zip(seeds, suggesting.suggest_for_sheet(lab, model, sheet, seeds), strict=True):
                patch = cv2.getRectSubPix(picture, (side, side), (seed.x, seed.y))
                self.thumbnails[seed.id] = cv2.resize(
                    patch, (THUMBNAIL_PX,) * 2, interpolation=cv2.INTER_AREA if side > THUMBNAIL_PX else cv2.INTER_CUBIC
                )
                if said.confident and not seed.cut_by_frame and seed.id not in self._graded:
                    sure[meant[fold(said.label)]].append((said.probability, seed))
        ranked = {grade: [seed for _, seed in sorted(own, key=lambda pair: pair[0])] for grade, own in sure.items()}
        self.galleries = [
            SuggestedGroup(grade, own[at : at + GALLERY_SEEDS])
            for grade, own in ranked.items()
            for at in range(0, len(own), GALLERY_SEEDS)
        ]
        with lab.changing(code, by=self.evaluator) as (records, lot):
            grading.check_may_grade(records, lot, self.evaluator, self.source)
            records.lots.log(lot.id, grading.SAW_SUGGESTIONS, sha256(model.to_bytes())[:12])

    def confirm(self, gallery: SuggestedGroup, rejected: Collection[int] = ()) -> None:
        """``rejected`` are seed numbers. Those are left to be graded one by one."""
        seeds = [seed.id for seed in gallery.seeds if seed.number not in rejected and seed.id not in self._graded]
        self._record(dict.fromkeys(seeds, gallery.grade), CONFIRMED)
        self._graded.update(seeds)
        self._undoable += seeds
        self._advance()

    def picture_of(self, seeds: list[Seed]) -> bytes:
        """Numbered, as PNG."""
        tiles = [
            cv2.putText(self.thumbnails[seed.id].copy(), str(seed.number), (3, 14), 0, 0.45, (255,)) for seed in seeds
        ]
        tiles += [0 * tiles[0]] * (-len(tiles) % 8)
        return cv2.imencode(".png", np.vstack([np.hstack(tiles[at : at + 8]) for at in range(0, len(tiles), 8)]))[
            1
        ].tobytes()


def withdraw(lab: Lab, code: str, reason: str) -> None:
    """So that the lot can be graded blind, by others."""
    with lab.changing(code) as (records, lot):
        grading.check_open(lot)
        if not (given := [grade for grade in GradeRecords(records).in_force(lot.id) if grade.source in ASSISTED]):
            raise InputError(tr("The lot {code!r} has no assisted grades.", code=lot.code))
        reason = reason_for(tr("This withdraws all the lot's assisted grades."), reason)
        who = GradeRecords(records).evaluator(given[0].evaluator)
        GradeRecords(records).add(
            lot.id, [(grade.seed_id, who, None) for grade in given], source=GRADED_BY_HAND, reason=reason
        )
        records.lots.log(lot.id, phrase("Withdrew the assisted grades"), plural(len(given), "grade", "grades"), reason)
