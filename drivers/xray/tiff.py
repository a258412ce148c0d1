"""TIFF exports."""

import io
import logging
import struct
from typing import Any

import numpy as np
import tifffile
from tifffile import PHOTOMETRIC, RESUNIT

from drivers import orientation
from drivers.messages import Message
from drivers.xray.radiograph import (
    MAX_FRAMES,
    MM_PER_INCH,
    SIMULATED_MARK,
    Decoding,
    OverLimitError,
    PixelScale,
    Radiograph,
    UnsupportedError,
    check_size,
)

# tifffile logs what it finds damaged. The checks here turn that into one error.
logging.getLogger("tifffile").addHandler(logging.NullHandler())

# What programs write when they know nothing of the real size: a screen's at any zoom, a printer's or a camera's.
_PLACEHOLDER_DPI = (1, 2.54, *range(72, 385, 24), 75, 90, 100, 110, 150, 180, 200, 300, 350)
_GREY_OR_RGB = (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE)
_MM_PER_RESOLUTION_UNIT = {
    RESUNIT.INCH: MM_PER_INCH,
    RESUNIT.CENTIMETER: 10.0,
    RESUNIT.MILLIMETER: 1.0,
    RESUNIT.MICROMETER: 0.001,
}
_IMAGEJ_INCHES = ("inch", "inches")
_IMAGEJ_MICROMETRES = ("micron", "microns", "um", "µm", "\\u00B5m")
_MM_PER_IMAGEJ_UNIT = {
    "m": 1000.0,
    "cm": 10.0,
    "mm": 1.0,
    "nm": 1e-6,
    **dict.fromkeys(_IMAGEJ_INCHES, MM_PER_INCH),
    **dict.fromkeys(_IMAGEJ_MICROMETRES, 0.001),
}


def decode(data: bytes, decoding: Decoding) -> Radiograph:
    with tifffile.TiffFile(io.BytesIO(data)) as file:
        pages = _frames(_whole_pages(file, data), decoding)
        first = pages[0]
        if decoding is not Decoding.AS_STORED:
            _check_supported(first)
        check_size(len(pages), first.imagelength, first.imagewidth)
        stored = np.stack([_pixels(page) for page in pages])
        palette = first.colormap if first.photometric == PHOTOMETRIC.PALETTE else None
        says_polarity = "PhotometricInterpretation" in first.tags
        radiograph = Radiograph(
            format="TIFF",
            stored=stored,
            values=stored if palette is None else palette.mean(axis=0, dtype=np.float32)[stored],
            higher_is_brighter=first.photometric != PHOTOMETRIC.MINISWHITE if says_polarity else None,
            scale=_scale(first, file.imagej_metadata or {}),
            simulated=SIMULATED_MARK in first.description,
        )
        if decoding is Decoding.AS_STORED:
            return radiograph
        return radiograph.upright(first.tags.valueof(orientation.TAG))


def _whole_pages(file: tifffile.TiffFile, data: bytes) -> list[tifffile.TiffPage]:
    """The file's pages, if none is cut short. tifffile itself passes over what lies beyond the file's end."""
    if len(file.pages) > 2 * MAX_FRAMES:
        raise OverLimitError(Message("{count} pages", count=len(file.pages)))
    pages = [page.aspage() for page in file.pages]
    if not pages:
        raise ValueError(Message("it has no page"))
    (offset_after_last,) = struct.unpack_from(file.tiff.offsetformat, data, file.pages.next_page_offset or 0)
    if offset_after_last:
        raise ValueError(Message("a page is missing"))
    for page in pages:
        strips = list(zip(page.dataoffsets, page.databytecounts, strict=True))
        if not strips or any(count == 0 or offset + count > len(data) for offset, count in strips):
            raise ValueError(Message("part of the pixels is missing"))
        (tags_announced,) = struct.unpack_from(file.tiff.tagnoformat, data, page.offset)
        if len(page.tags) < tags_announced:
            raise ValueError(Message("part of the header is missing"))
    return pages


def _frames(pages: list[tifffile.TiffPage], decoding: Decoding) -> list[tifffile.TiffPage]:
    """The radiographs among the pages: no mask, and no thumbnail, whether or not it is marked as one."""
    pages = [page for page in pages if not page.is_reduced] or pages
    if decoding is not Decoding.AS_STORED:
        pages = [page for page in pages if not page.is_mask and page.photometric != PHOTOMETRIC.MASK] or pages
    largest = max(pages, key=lambda page: page.imagewidth * page.imagelength)
    frames = [page for page in pages if not _is_thumbnail(page, largest)]
    if len({page.shape for page in frames}) > 1:
        raise UnsupportedError(Message("pages of different sizes"))
    return frames


def _is_thumbnail(page: tifffile.TiffPage, largest: tifffile.TiffPage) -> bool:
    share = page.imagewidth / largest.imagewidth
    return share <= 0.5 and abs(page.imagelength - share * largest.imagelength) <= 2


def _check_supported(page: tifffile.TiffPage) -> None:
    if page.compression not in tifffile.TIFF.DECOMPRESSORS:
        raise UnsupportedError(
            Message("the compression {name}", name=getattr(page.compression, "name", page.compression))
        )
    is_made_rgb = page.photometric == PHOTOMETRIC.YCBCR and page.compression == tifffile.COMPRESSION.JPEG
    if page.photometric not in _GREY_OR_RGB and not is_made_rgb:
        raise UnsupportedError(Message("the colours {name}", name=getattr(page.photometric, "name", page.photometric)))
    if page.imagedepth > 1:
        raise UnsupportedError(Message("a volume"))


def _pixels(page: tifffile.TiffPage) -> np.ndarray:
    pixels = page.asarray()
    if page.axes == "YX":
        return pixels
    samples = np.moveaxis(pixels, page.axes.index("S"), -1)
    return samples[..., :3] if samples.shape[-1] >= 3 else samples[..., 0]


def _scale(page: tifffile.TiffPage, imagej: dict[str, Any]) -> PixelScale | None:
    """The scale by ImageJ's calibration, or else by the resolution tags, unless those hold a placeholder."""
    if "XResolution" not in page.tags:
        return None
    per_column, per_row = page.resolution
    if min(per_column, per_row) <= 0:
        return None
    if "unit" in imagej:
        across_mm = _MM_PER_IMAGEJ_UNIT.get(imagej["unit"], 0)
        down_mm = _MM_PER_IMAGEJ_UNIT.get(imagej.get("yunit", imagej["unit"]), 0)
        if imagej["unit"] in _IMAGEJ_INCHES and _is_placeholder(per_column):
            return None
        return PixelScale.of(down_mm / per_row, across_mm / per_column, Message("ImageJ calibration"))
    unit_mm = _MM_PER_RESOLUTION_UNIT.get(RESUNIT(page.resolutionunit), 0)
    if not unit_mm or _is_placeholder(per_column * MM_PER_INCH / unit_mm):
        return None
    return PixelScale.of(unit_mm / per_row, unit_mm / per_column, Message("TIFF resolution"))


def _is_placeholder(dpi: float) -> bool:
    return bool(np.isclose(dpi, _PLACEHOLDER_DPI, rtol=0.002).any())
