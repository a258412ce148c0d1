"""TIFF exports."""

import io
import logging
import struct

import numpy as np
import tifffile
from tifffile import PHOTOMETRIC, RESUNIT

from drivers.xray.radiograph import MAX_FRAMES, SIMULATED_MARK, OverLimitError, Radiograph, Scale, check_size
from languages import tr

# tifffile logs what it finds damaged. The checks here turn that into one error.
logging.getLogger("tifffile").addHandler(logging.NullHandler())

# What programs write when they know nothing of the real size.
_PLACEHOLDER_DPI = (1, 2.54, 72, 96, 150, 300)
_MM_PER_RESOLUTION_UNIT = {
    RESUNIT.INCH: 25.4,
    RESUNIT.CENTIMETER: 10.0,
    RESUNIT.MILLIMETER: 1.0,
    RESUNIT.MICROMETER: 0.001,
}
_MM_PER_IMAGEJ_UNIT = {"cm": 10.0, "mm": 1.0} | dict.fromkeys(("micron", "microns", "um", "µm", "\\u00B5m"), 0.001)


def decode(data: bytes) -> Radiograph:
    with tifffile.TiffFile(io.BytesIO(data)) as file:
        pages = _whole_pages(file, data)
        first = pages[0]
        check_size(len(pages), first.imagelength, first.imagewidth)
        stored = np.stack([_pixels(page) for page in pages])
        palette = first.colormap if first.photometric == PHOTOMETRIC.PALETTE else None
        says_polarity = "PhotometricInterpretation" in first.tags
        return Radiograph(
            format="TIFF",
            stored=stored,
            values=stored if palette is None else palette.mean(axis=0, dtype=np.float32)[stored],
            higher_is_brighter=first.photometric != PHOTOMETRIC.MINISWHITE if says_polarity else None,
            scale=_scale(first, (file.imagej_metadata or {}).get("unit")),
            simulated=SIMULATED_MARK in first.description,
        )


def _whole_pages(file: tifffile.TiffFile, data: bytes) -> list[tifffile.TiffPage]:
    """The full-size pages. tifffile itself passes over pages and strips that lie beyond the file's end."""
    if len(file.pages) > 2 * MAX_FRAMES:
        raise OverLimitError(tr("{count} pages", count=len(file.pages)))
    pages = [page.aspage() for page in file.pages]
    if not pages:
        raise ValueError(tr("it has no page"))
    if struct.unpack_from(file.tiff.offsetformat, data, file.pages.next_page_offset or 0)[0]:
        raise ValueError(tr("a page is missing"))
    for page in pages:
        strips = list(zip(page.dataoffsets, page.databytecounts, strict=True))
        if not strips or any(count == 0 or offset + count > len(data) for offset, count in strips):
            raise ValueError(tr("part of the pixels is missing"))
        if len(page.tags) < struct.unpack_from(file.tiff.tagnoformat, data, page.offset)[0]:
            raise ValueError(tr("part of the header is missing"))
    pages = [page for page in pages if not page.is_reduced] or pages
    if len({page.shape for page in pages}) > 1:
        raise ValueError(tr("its pages differ in size"))
    return pages


def _pixels(page: tifffile.TiffPage) -> np.ndarray:
    pixels = page.asarray()
    if page.axes == "YX":
        return pixels
    samples = np.moveaxis(pixels, page.axes.index("S"), -1)
    return samples[..., :3] if samples.shape[-1] >= 3 else samples[..., 0]


def _scale(page: tifffile.TiffPage, imagej_unit: str | None) -> Scale | None:
    if "XResolution" not in page.tags:
        return None
    per_column, per_row = page.resolution
    if min(per_column, per_row) <= 0:
        return None
    if imagej_unit in _MM_PER_IMAGEJ_UNIT:
        unit_mm = _MM_PER_IMAGEJ_UNIT[imagej_unit]
        return Scale.of(unit_mm / per_row, unit_mm / per_column, tr("ImageJ calibration"))
    unit_mm = 25.4 if imagej_unit == "inch" else _MM_PER_RESOLUTION_UNIT.get(RESUNIT(page.resolutionunit), 0)
    if not unit_mm or np.isclose(per_column * 25.4 / unit_mm, _PLACEHOLDER_DPI, rtol=0.002).any():
        return None
    return Scale.of(unit_mm / per_row, unit_mm / per_column, tr("TIFF resolution"))
