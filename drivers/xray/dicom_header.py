"""The numbers in a DICOM header: spacing, magnification and rescaling, wherever the standard lets them stand."""

import numpy as np
from pydicom import Dataset

from drivers.messages import Message
from drivers.xray.radiograph import PixelScale

_FUNCTIONAL_GROUPS = ("SharedFunctionalGroupsSequence", "PerFrameFunctionalGroupsSequence")


def numbers(dataset: Dataset, keyword: str, frame: int = 0) -> list[float]:
    """An attribute's numbers, or none if it is absent or blank.

    An enhanced image has it in a functional group, shared or the frame's own.
    """
    holders = [dataset]
    for name in _FUNCTIONAL_GROUPS:
        if groups := dataset.get(name):
            group = groups[min(frame, len(groups) - 1)]
            holders += [macro.value[0] for macro in group if macro.VR == "SQ" and macro.value]
    for holder in holders:
        written = [str(part).strip() for part in np.ravel(holder.get(keyword)) if part is not None]
        if any(written):
            return [float(part.replace(",", ".")) for part in written]  # Some writers use their PC's decimal comma.
    return []


def number(dataset: Dataset, keyword: str, frame: int = 0) -> float | None:
    return next(iter(numbers(dataset, keyword, frame)), None)


def detector_spacing(dataset: Dataset, frame: int = 0) -> PixelScale | None:
    """The pixels' spacing at the detector, or on the film that was scanned."""
    return _spacing(dataset, "ImagerPixelSpacing", frame) or _spacing(dataset, "NominalScannedPixelSpacing", frame)


def scale(dataset: Dataset, frames: int) -> PixelScale | None:
    """The scale at the seeds. None if the file gives none, or if its frames differ in it."""
    scales = {_scale(dataset, frame) for frame in range(frames)}
    return scales.pop() if len(scales) == 1 else None


def _scale(dataset: Dataset, frame: int) -> PixelScale | None:
    """One frame's scale. By PS3.3 10.7, PixelSpacing is corrected for magnification if it is not the detector's."""
    spacing = _spacing(dataset, "PixelSpacing", frame)
    detector = detector_spacing(dataset, frame)
    if detector is None:
        return spacing
    if spacing and not _is_same(spacing, detector):
        return spacing
    magnification = _magnification(dataset, frame)
    if magnification is None:
        source = Message("{spacing}, not corrected for magnification", spacing=detector.source)
        return PixelScale(detector.row_mm, detector.column_mm, source)
    source = Message(
        "{spacing} at {magnification:g}× magnification", spacing=detector.source, magnification=magnification
    )
    return PixelScale(detector.row_mm / magnification, detector.column_mm / magnification, source)


def _is_same(first: PixelScale, second: PixelScale) -> bool:
    return np.allclose((first.row_mm, first.column_mm), (second.row_mm, second.column_mm), rtol=1e-4, atol=0)


def _magnification(dataset: Dataset, frame: int) -> float | None:
    """The magnification as stated, or else the source's distance from the detector over that from the seeds."""
    stated = number(dataset, "EstimatedRadiographicMagnificationFactor", frame) or 0
    if stated > 0:
        return stated
    to_detector = number(dataset, "DistanceSourceToDetector", frame) or 0
    to_seeds = number(dataset, "DistanceSourceToPatient", frame) or 0
    return to_detector / to_seeds if 0 < to_seeds <= to_detector else None


def _spacing(dataset: Dataset, keyword: str, frame: int) -> PixelScale | None:
    spacing = numbers(dataset, keyword, frame)
    return PixelScale.of(spacing[0], spacing[-1], keyword) if spacing else None
