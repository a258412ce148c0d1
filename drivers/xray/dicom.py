"""DICOM exports. Run as a module, it decodes the pixels of the file on standard input."""

import io
import subprocess
import sys
import warnings

import numpy as np
import pydicom
from pydicom.encaps import generate_frames
from pydicom.pixels import apply_color_lut, apply_modality_lut
from pydicom.uid import ExplicitVRBigEndian, ExplicitVRLittleEndian, ImplicitVRLittleEndian, RLELossless

from drivers.xray.radiograph import SIMULATED_MARK, Radiograph, Scale, check_size
from languages import fill_in, tr

_DECODE_SECONDS = 120


def decode(data: bytes) -> Radiograph:
    # pydicom warns of every departure from the standard; those that matter here end in an error.
    with warnings.catch_warnings(action="ignore"):
        dataset = _parse(data)
        if not any(key in dataset for key in ("PixelData", "FloatPixelData", "DoubleFloatPixelData")):
            raise ValueError(tr("it has no pixel data"))
        frames = int(dataset.get("NumberOfFrames") or 1)
        check_size(frames, dataset.Rows, dataset.Columns)
        if dataset.file_meta.TransferSyntaxUID.is_compressed:
            pixels = _decompress(data, dataset, frames)
        else:
            pixels = dataset.pixel_array
        colour = (3,) if dataset.get("SamplesPerPixel") == 3 else ()
        stored = pixels.reshape(frames, dataset.Rows, dataset.Columns, *colour)
        photometric = dataset.PhotometricInterpretation
        look_up = apply_color_lut if photometric == "PALETTE COLOR" else apply_modality_lut
        detector = _spacing(dataset, "ImagerPixelSpacing")
        return Radiograph(
            format="DICOM",
            stored=stored,
            values=look_up(stored, dataset),
            higher_is_brighter=photometric != "MONOCHROME1",
            scale=_scale(dataset, detector),
            detector_pitch_mm=detector.column_mm if detector else None,
            exposure=fill_in("{kvp:g} kV", kvp=float(dataset.KVP)) if dataset.get("KVP") else "",
            simulated=SIMULATED_MARK in str(dataset.get("ImageComments", "")),
        )


def _parse(data: bytes) -> pydicom.FileDataset:
    dataset = pydicom.dcmread(io.BytesIO(data), force=True)
    if "TransferSyntaxUID" not in dataset.file_meta:
        implicit, little_endian = dataset.original_encoding
        explicit = ExplicitVRLittleEndian if little_endian else ExplicitVRBigEndian
        dataset.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian if implicit else explicit
    return dataset


def _decompress(data: bytes, dataset: pydicom.FileDataset, frames: int) -> np.ndarray:
    """GDCM accepts half a JPEG stream and aborts its process on some damaged ones, so it gets its own."""
    if dataset.file_meta.TransferSyntaxUID != RLELossless:
        for frame in generate_frames(dataset.PixelData, number_of_frames=frames):
            if b"\xff\xd9" not in frame[-16:]:
                raise ValueError(tr("a compressed frame has no end marker"))
    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__], input=data, capture_output=True, timeout=_DECODE_SECONDS
    )
    # The JPEG library inside GDCM tells of missing data only on standard error.
    if child.returncode or b"Corrupt JPEG" in child.stderr:
        raise ValueError(tr("its compressed pixels cannot be decoded"))
    pixels: np.ndarray = np.load(io.BytesIO(child.stdout), allow_pickle=False)
    return pixels


def _spacing(dataset: pydicom.Dataset, keyword: str) -> Scale | None:
    spacing = np.ravel(dataset.get(keyword) or ())
    return Scale.of(float(spacing[0]), float(spacing[-1]), keyword) if spacing.size else None


def _scale(dataset: pydicom.Dataset, detector: Scale | None) -> Scale | None:
    """PS3.3 10.7: PixelSpacing has been corrected for magnification if it differs from the detector's."""
    spacing = _spacing(dataset, "PixelSpacing")
    if detector is None:
        return spacing
    if spacing and not np.allclose(
        (spacing.row_mm, spacing.column_mm), (detector.row_mm, detector.column_mm), rtol=1e-4, atol=0
    ):
        return spacing
    magnification = float(dataset.get("EstimatedRadiographicMagnificationFactor") or 0)
    if magnification > 0:
        source = tr("ImagerPixelSpacing at {magnification:g}× magnification", magnification=magnification)
        return Scale(detector.row_mm / magnification, detector.column_mm / magnification, source)
    return Scale(detector.row_mm, detector.column_mm, tr("ImagerPixelSpacing, not corrected for magnification"))


if __name__ == "__main__":
    output = io.BytesIO()
    np.save(output, _parse(sys.stdin.buffer.read()).pixel_array)
    sys.stdout.buffer.write(output.getvalue())
