"""The options that say how seeds are looked for."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from station.xray.workflow.importing import SheetOptions
    from station.xray.workflow.radiographs import Search


def search_for(region: str | None, model: Path | None) -> "Search":
    from station.imaging.region import Region
    from station.xray.workflow.radiographs import Search

    searched = None if region is None or region.casefold() == "whole" else Region.parse(region)
    if model is None:
        return Search(region=searched)
    from station.xray.workflow import suggesting

    return Search(region=searched, finder=suggesting.read_model(model).finder)


def sheet_options(region: str | None, model: Path | None, *, same_sample: bool = False) -> "SheetOptions":
    from station.xray.workflow.importing import SheetOptions

    search = search_for(region, model)
    is_whole = region is not None and search.region is None
    return SheetOptions(region=search.region, whole_image=is_whole, finder=search.finder, same_sample=same_sample)
