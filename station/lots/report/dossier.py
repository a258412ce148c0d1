"""Everything that is known of a lot, as the workflows hand it to the reports and the window."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

import numpy as np

from calibration.cultivar.card import ModelCard
from languages import tr
from station.core.records.lots import Event, Lot
from station.core.settings import LabIdentity, SpeciesRules
from station.germination.analysis.progress import Box, Standing
from station.germination.records.counts import GerminationTest, SeedOutcome
from station.lightbox.analysis import Purity
from station.lightbox.records.captures import StoredCapture, StoredModel
from station.lightbox.records.purity import PurityTest, SeedRead
from station.xray.analysis.grades import GradeAnalysis
from station.xray.records.grades import GivenGrade
from station.xray.records.learning import StoredForecast
from station.xray.records.sheets import Seed, SeedPlace, Sheet
from station.yam.results import LineFacts

_LARGE = 1.7
"""Times the sheet's median area."""


@dataclass(frozen=True)
class SheetSeeds:
    sheet: Sheet
    seeds: list[Seed]

    @property
    def flags(self) -> dict[int, str]:
        """Why a seed needs a second look, by its id."""
        from station.imaging.outlines import extent_of

        areas = [extent_of(np.array(seed.outline)).area for seed in self.seeds]
        limit = _LARGE * median(areas) if areas else 0
        large = {seed.id: tr("large: two seeds?") for seed, area in zip(self.seeds, areas, strict=True) if area > limit}
        return large | {seed.id: tr("cut by the frame") for seed in self.seeds if seed.cut_by_frame}

    @property
    def unit(self) -> str:
        return "mm" if self.sheet.row_mm else "px"

    def size(self, seed: Seed) -> tuple[float, float, float]:
        """Length, width and area, in ``unit``."""
        from station.imaging.outlines import extent_of

        extent = extent_of(np.array(seed.outline), self.sheet.column_mm or 1, self.sheet.row_mm or 1)
        return extent.length, extent.width, extent.area


@dataclass(frozen=True)
class FollowUp:
    test: GerminationTest
    places: list[SeedPlace]
    outcomes: dict[int, SeedOutcome]
    """By seed id. Like ``places``, empty for a test of plain replicates."""
    boxes: list[Box]
    finished_days: list[int]
    standing: Standing

    @property
    def next_day(self) -> int | None:
        """The count that is due next. The final one stays due until every seed has its outcome."""
        if not self.standing.waiting:
            return None
        last = max(self.finished_days, default=0)
        return next((day for day in self.test.count_days if day > last), self.test.count_days[-1])

    @property
    def has_counts(self) -> bool:
        return bool(self.standing.sown and self.standing.by_day)

    def by_number(self) -> dict[int, SeedOutcome]:
        return {place.number: self.outcomes[place.id] for place in self.places if place.id in self.outcomes}


@dataclass(frozen=True)
class PurityFindings:
    test: PurityTest
    model: StoredModel
    card: ModelCard
    captures: list[StoredCapture]
    reads: list[SeedRead]
    result: Purity | None
    """None until a seed has been read."""
    picture: Callable[[str], bytes]


@dataclass(frozen=True)
class Dossier:
    lab: LabIdentity
    lot: Lot
    rules: SpeciesRules
    history: list[Event]
    sheets: list[SheetSeeds]
    grades: list[GivenGrade]
    analysis: GradeAnalysis | None
    tests: list[FollowUp]
    """The last is in force."""
    numbered_picture: Callable[[SheetSeeds], bytes]
    purity: PurityFindings | None
    line: LineFacts | None
    forecast: StoredForecast | None

    @property
    def seeds(self) -> int:
        return sum(len(content.seeds) for content in self.sheets)
