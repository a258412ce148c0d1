"""DICOM exports. Run as a module, it decodes the pixels of the file on standard input."""

import io
import subprocess
import sys
import warnings

import cv2
import numpy as np
import pydicom
from pydicom.encaps import generate_frames
from pydicom.pixels import apply_color_lut, apply_modality_lut, get_decoder, pixel_array
from pydicom.uid import (
    ExplicitVRBigEndian,
    ExplicitVRLittleEndian,
    ImplicitVRLittleEndian,
    JPEGExtended12Bit,
    RLELossless,
)

from drivers.messages import Message
from drivers.xray import dicom_header as header
from drivers.xray.radiograph import SIMULATED_MARK, Decoding, Radiograph, UnsupportedError, check_size

_DECODE_SECONDS = 120
_END_OF_JPEG = b"\xff\xd9"
# Padding surrounds an image, and is not the air between seeds, if one unpadded region has these shares.
_SHARE_OF_UNPADDED = 0.9
_SHARE_OF_FRAME = 0.1


def decode(data: bytes, decoding: Decoding) -> Radiograph:
    # pydicom warns of every departure from the standard; those that matter here end in an error.
    with warnings.catch_warnings(action="ignore"):
        dataset = _parse(data)
        _check_supported(dataset)
        frames = int(dataset.get("NumberOfFrames") or 1)
        check_size(frames, dataset.Rows, dataset.Columns)
        if dataset.file_meta.TransferSyntaxUID.is_compressed:
            pixels = _decompress(data, dataset, frames)
        elif decoding is Decoding.AS_STORED:
            pixels = dataset.pixel_array
        else:
            pixels = _native_pixels(dataset)
        colour = (3,) if dataset.get("SamplesPerPixel") == 3 else ()
        stored = pixels.reshape(frames, dataset.Rows, dataset.Columns, *colour)

        values = _values(stored, dataset, decoding)
        is_inverted = dataset.PhotometricInterpretation == "MONOCHROME1"
        if decoding is not Decoding.AS_STORED:
            values = _without_padding(values, stored, dataset)
            is_inverted |= dataset.get("PresentationLUTShape") == "INVERSE"  # With MONOCHROME1 it says the same.

        detector = header.detector_spacing(dataset)
        kilovolts = header.number(dataset, "KVP")
        return Radiograph(
            format="DICOM",
            stored=stored,
            values=values,
            higher_is_brighter=not is_inverted,
            scale=header.scale(dataset, frames),
            detector_pitch_mm=detector.column_mm if detector else None,
            exposure=Message("{kvp:g} kV", kvp=kilovolts) if kilovolts else "",
            sample=str(dataset.get("PatientID") or "").strip(),
            species=_species(dataset),
            simulated=SIMULATED_MARK in str(dataset.get("ImageComments", "")),
        )


def _parse(data: bytes) -> pydicom.FileDataset:
    """Read the dataset, and give it the transfer syntax that it was found to have if it names none."""
    dataset = pydicom.dcmread(io.BytesIO(data), force=True)
    if "TransferSyntaxUID" not in dataset.file_meta:
        implicit, little_endian = dataset.original_encoding
        explicit = ExplicitVRLittleEndian if little_endian else ExplicitVRBigEndian
        dataset.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian if implicit else explicit
    return dataset


def _check_supported(dataset: pydicom.FileDataset) -> None:
    if not any(key in dataset for key in ("PixelData", "FloatPixelData", "DoubleFloatPixelData")):
        kind = dataset.get("SOPClassUID") or dataset.file_meta.get("MediaStorageSOPClassUID")
        if kind and kind.keyword and "Image" not in kind.name:
            raise UnsupportedError(kind.name)
        raise ValueError(Message("it has no pixel data"))
    syntax = dataset.file_meta.TransferSyntaxUID
    try:
        is_decodable = get_decoder(syntax).is_available
    except NotImplementedError:
        is_decodable = False
    if not is_decodable:
        raise UnsupportedError(syntax.name)
    if dataset.get("SamplesPerPixel", 1) not in (1, 3):
        raise UnsupportedError(str(dataset.PhotometricInterpretation))


def _native_pixels(dataset: pydicom.FileDataset) -> np.ndarray:
    """The uncompressed pixels, from the bits of each cell that HighBit names.

    Older writers put the stored bits anywhere in the cell, and pydicom takes the lowest.
    """
    bits = dataset.get("BitsStored") or 0
    shift = (dataset.get("HighBit") or 0) + 1 - bits
    if "PixelData" not in dataset or shift <= 0:
        return dataset.pixel_array
    cells = pixel_array(dataset, correct_unused_bits=False)
    uses_high_bits = (cells >> bits).any()
    uses_low_bits = (cells % 2**shift).any()
    if uses_low_bits and not uses_high_bits:  # HighBit is wrong.
        return dataset.pixel_array
    spare = dataset.BitsAllocated - bits
    at_top_of_cell = cells << (spare - shift)
    return at_top_of_cell >> spare  # This shift keeps the sign.


def _values(stored: np.ndarray, dataset: pydicom.FileDataset, decoding: Decoding) -> np.ndarray:
    """The pixels after the file's palette, look-up table or rescaling."""
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        return apply_color_lut(stored, dataset)
    if dataset.get("ModalityLUTSequence") or decoding is Decoding.AS_STORED:
        return apply_modality_lut(stored, dataset)
    frames = range(len(stored))
    slopes = np.array([header.number(dataset, "RescaleSlope", frame) or 1 for frame in frames])
    intercepts = np.array([header.number(dataset, "RescaleIntercept", frame) or 0 for frame in frames])
    if (slopes == 1).all() and not intercepts.any():
        return stored
    within_frame = tuple(range(1, stored.ndim))
    return stored * np.expand_dims(slopes, within_frame) + np.expand_dims(intercepts, within_frame)


def _without_padding(values: np.ndarray, stored: np.ndarray, dataset: pydicom.FileDataset) -> np.ndarray:
    """The values with NaN for padding (PS3.3 C.7.5.1.1.2).

    Where padding stands for all the air between the seeds, it is their background, and stays.
    """
    ends = [dataset.get(keyword) for keyword in ("PixelPaddingValue", "PixelPaddingRangeLimit")]
    ends = [end for end in ends if isinstance(end, int)]
    if not ends or values.ndim != 3:
        return values
    limits = np.array(ends).astype(stored.dtype)  # Signed padding is often written as unsigned.
    values = values.astype(np.float32)
    padding = (stored >= limits.min()) & (stored <= limits.max())
    for frame, is_padding in enumerate(padding):
        _, _, regions, _ = cv2.connectedComponentsWithStats((~is_padding).astype(np.uint8))
        areas = regions[1:, cv2.CC_STAT_AREA]
        if areas.size and areas.max() > max(_SHARE_OF_UNPADDED * areas.sum(), _SHARE_OF_FRAME * is_padding.size):
            values[frame, is_padding] = np.nan
    return values


def _decompress(data: bytes, dataset: pydicom.FileDataset, frames: int) -> np.ndarray:
    """Decode the pixels in a child process. GDCM accepts half a JPEG stream, and aborts on some damaged ones."""
    if dataset.file_meta.TransferSyntaxUID != RLELossless:
        for frame in generate_frames(dataset.PixelData, number_of_frames=frames):
            if _END_OF_JPEG not in frame[-16:]:
                raise ValueError(Message("a compressed frame has no end marker"))
    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__], input=data, capture_output=True, timeout=_DECODE_SECONDS
    )
    # The JPEG library inside GDCM tells of missing data only on standard error.
    if child.returncode or b"Corrupt JPEG" in child.stderr:
        raise ValueError(Message("its compressed pixels cannot be decoded"))
    pixels: np.ndarray = np.load(io.BytesIO(child.stdout), allow_pickle=False)
    return pixels


def _compressed_pixels(dataset: pydicom.FileDataset) -> np.ndarray:
    if dataset.file_meta.TransferSyntaxUID != JPEGExtended12Bit or dataset.BitsStored <= 8:
        return dataset.pixel_array
    frames = generate_frames(dataset.PixelData, number_of_frames=int(dataset.get("NumberOfFrames") or 1))
    return np.stack([_twelve_bit_jpeg(frame) for frame in frames])


def _twelve_bit_jpeg(stream: bytes) -> np.ndarray:
    """Decode a 12-bit JPEG stream, and refuse one that is cut short.

    The decoder makes up what is missing without a word. But bytes put before the end marker change only a stream that
    is cut short.
    """
    import imagecodecs

    pixels = imagecodecs.jpeg8_decode(stream)
    lengthened = stream[: stream.rindex(_END_OF_JPEG)] + bytes(range(1, 200)) + _END_OF_JPEG
    if not np.array_equal(pixels, imagecodecs.jpeg8_decode(lengthened)):
        raise ValueError
    return pixels


if __name__ == "__main__":
    output = io.BytesIO()
    np.save(output, _compressed_pixels(_parse(sys.stdin.buffer.read())))
    sys.stdout.buffer.write(output.getvalue())


def _species(dataset: pydicom.Dataset) -> str:
    """DICOM has a field for an animal's species. Units without it put the seed's in the patient's name."""
    name = dataset.get("PatientSpeciesDescription") or dataset.get("PatientName") or ""
    return " ".join(str(name).replace("^", " ").split())
