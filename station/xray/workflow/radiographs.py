"""From an export file to numbered, measured seeds, and back to a picture. Nothing here changes a record."""

from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from calibration.suggestion import LearnedFinder
from drivers.xray import exports
from drivers.xray.radiograph import Radiograph
from station import SOFTWARE
from station.core.errors import InputError
from station.core.language import shown_text, tr
from station.core.records.outputs import write_output
from station.imaging import finder, learned, measure, overlay
from station.imaging.numbering import lay_out
from station.imaging.outlines import centre_of, sizes_of
from station.imaging.region import Region
from station.xray.records.sheets import MeasuredSeed, PlacedSeed, SheetSearch, SkippedObject

MAX_SEEDS_PER_SHEET = 2000


@dataclass(frozen=True, kw_only=True)
class Search:
    """How seeds are looked for: everywhere or in a region, and with or without a learned finder."""

    region: Region | None = None
    finder: LearnedFinder | None = None


EVERYWHERE = Search()


@dataclass(frozen=True, kw_only=True)
class Survey:
    """What was found in one frame."""

    seeds: list[PlacedSeed]
    """In the order of their numbers."""
    skipped: list[SkippedObject]
    field_box: list[int]
    dark_seeds: bool
    tissue_level: float | None
    is_learned: bool
    """Whether the learned finder was used. It is not for seeds of another size than it knows."""


def survey(grey: np.ndarray, search: Search = EVERYWHERE) -> Survey:
    """Find, measure and order the seeds of one frame."""
    found = finder.find_seeds(grey, search.region)
    is_learned = False
    if search.finder and learned.suits(search.finder, found):
        found = learned.find_with(search.finder, grey, found)
        is_learned = True
    bright = -grey if found.dark_seeds else grey
    tissue = measure.tissue_level(bright, found.outlines)
    box = [int(edge) for edge in found.field_box]
    seeds = [describe(bright, outline, tissue, box) for outline in found.outlines]
    placed = [
        PlacedSeed(**vars(seeds[index]), row=row, column=column)
        for index, row, column in arrange([(seed.x, seed.y) for seed in seeds])
    ]
    return Survey(
        seeds=placed,
        skipped=[_skipped_object(each) for each in found.skipped],
        field_box=box,
        dark_seeds=bool(found.dark_seeds),
        tissue_level=tissue,
        is_learned=is_learned,
    )


def check_size(found: Survey, name: object) -> None:
    if len(found.seeds) > MAX_SEEDS_PER_SHEET:
        raise InputError(
            tr(
                "{path} shows {count} seeds, and a sheet may hold {max_seeds_per_sheet}. Radiograph fewer at a time.",
                path=name,
                count=len(found.seeds),
                max_seeds_per_sheet=MAX_SEEDS_PER_SHEET,
            )
        )


def record_of(search: Search, found: Survey) -> SheetSearch:
    """What a sheet keeps of a search."""
    learned_from = f", learned from {search.finder.sheets} sheets" if search.finder and found.is_learned else ""
    return SheetSearch(
        region=list(astuple(search.region)) if search.region else None,
        skipped=found.skipped,
        field_box=found.field_box,
        dark_seeds=found.dark_seeds,
        tissue_level=found.tissue_level,
        method=f"seed finder {finder.RECIPE}{learned_from}, {SOFTWARE}",
    )


def _skipped_object(skipped: finder.Skipped) -> SkippedObject:
    x, y = centre_of(skipped.outline).round(1).tolist()
    return SkippedObject(x=x, y=y, why=skipped.why.value, outline=skipped.outline.astype(float).round(1).tolist())


def describe(bright: np.ndarray, outline: np.ndarray, tissue: float | None, field_box: list[int]) -> MeasuredSeed:
    """Measure one seed. ``bright`` is the sheet with dense tissue brighter than the background."""
    x, y = centre_of(outline).round(1).tolist()
    interior = measure.interior_of(bright, outline, tissue, field_box)
    return MeasuredSeed(
        x=x,
        y=y,
        outline=outline.astype(float).round(1).tolist(),
        density=interior.density,
        fill=interior.fill,
        cut_by_frame=interior.cut_by_frame,
    )


def arrange(centres: list[tuple[float, float]]) -> list[tuple[int, int | None, int | None]]:
    """The index, row and column of each seed, from first to last."""
    layout = lay_out(np.array(centres).reshape(-1, 2))
    order = layout.order.tolist()
    if layout.cells is None:
        return [(index, None, None) for index in order]
    cells = layout.cells[order].tolist()
    return [(index, row, column) for index, (row, column) in zip(order, cells, strict=True)]


def inspect(path: Path, overlay_path: Path | None = None, search: Search = EVERYWHERE) -> dict[str, Any]:
    """What a file holds, and the seeds of its first frame."""
    radiograph = exports.read(path)
    grey = radiograph.grey()
    scale = radiograph.scale
    x_mm = scale.column_mm if scale else None
    y_mm = scale.row_mm if scale else None
    found = survey(grey, search)
    seeds = []
    marks = []
    for number, seed in enumerate(found.seeds, start=1):
        outline = np.array(seed.outline)
        marks.append(overlay.Mark(number, outline, flagged=seed.cut_by_frame))
        fields = {name: value for name, value in vars(seed).items() if name != "outline"}
        seeds.append({"number": number, **fields, **sizes_of(outline, x_mm, y_mm)})
    if overlay_path:
        write_output(
            overlay_path,
            overlay.draw(grey, marks, ".png", passed_over=[np.array(each.outline) for each in found.skipped]),
        )
    return _header(radiograph) | {
        "seeds": seeds,
        "skipped": [each.document() for each in found.skipped],
        "learned_finder": found.is_learned,
    }


def _header(radiograph: Radiograph) -> dict[str, Any]:
    stored = radiograph.stored
    scale = radiograph.scale
    finite = stored[np.isfinite(stored)] if stored.dtype.kind == "f" else stored
    return {
        "format": radiograph.format,
        "width": radiograph.width,
        "height": radiograph.height,
        "frames": radiograph.frames,
        "stored": {
            "min": finite.min().item(),
            "max": finite.max().item(),
            "mean": float(finite.mean(dtype=float)),
        },
        "higher_is_brighter": radiograph.higher_is_brighter,
        "mm_per_pixel": [scale.row_mm, scale.column_mm] if scale else None,
        "scale_source": shown_text(scale.source) if scale else None,
        "exposure": shown_text(radiograph.exposure),
        "sample": radiograph.sample or None,
        "species": radiograph.species or None,
        "simulated": radiograph.simulated,
    }
