"""What DICOM, TIFF and Exif say of pixels, orientation and scale."""

import io

import imagecodecs
import numpy as np
import pydicom
import pytest
import tifffile
from PIL import Image, ImageOps
from pydicom import uid

from drivers.errors import UnreadableExportError
from drivers.xray import exports
from drivers.xray.radiograph import Decoding
from tests.drivers.test_exports import PIXELS, dicom, picture, tiff

BYTES = (PIXELS >> 6).astype(np.uint8)


def grey(data):
    return exports.decode(data, "a").grey()


def item(**tags):
    dataset = pydicom.Dataset()
    dataset.update(tags)
    return dataset


def compressed(syntax, stream, **tags):
    dataset = pydicom.dcmread(io.BytesIO(dicom(**tags)))
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.PixelData = pydicom.encaps.encapsulate([stream])
    dataset["PixelData"].VR = "OB"
    output = io.BytesIO()
    dataset.save_as(output, implicit_vr=False)
    return output.getvalue()


@pytest.mark.parametrize("kind", ["TIFF", "PNG", "JPEG"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_shown_as_pillow_shows_it(kind, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    data = picture(kind, BYTES, exif=exif)
    shown = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))))
    assert np.abs(grey(data) - shown).max() <= 1
    assert exports.decode(data, "a", Decoding.AS_STORED).grey().shape == BYTES.shape


def test_a_quarter_turn_swaps_the_scales():
    data = tiff(resolution=(200, 100), resolutionunit="CENTIMETER", extratags=[(274, "H", 1, 6)])
    scale = exports.decode(data, "a").scale
    assert (scale.row_mm, scale.column_mm) == (0.05, 0.1)


@pytest.mark.parametrize("high_bit", [11, 13, 15])
@pytest.mark.parametrize("signed", [False, True])
def test_the_stored_bits_end_at_the_high_bit(high_bit, signed):
    values = (PIXELS >> 2).astype(np.int16) - (2048 if signed else 0)
    cells = (values.astype(np.uint16) & 0xFFF) << (high_bit - 11)
    data = dicom(PixelData=cells.tobytes(), BitsStored=12, HighBit=high_bit, PixelRepresentation=int(signed))
    assert np.array_equal(grey(data), values)


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"ImagerPixelSpacing": [0.1, 0.1], "DistanceSourceToDetector": 600, "DistanceSourceToPatient": 150}, 0.025),
        ({"ImagerPixelSpacing": [0.1, 0.1], "DistanceSourceToDetector": 600}, 0.1),
        ({"NominalScannedPixelSpacing": [0.1, 0.1], "EstimatedRadiographicMagnificationFactor": 2}, 0.05),
        ({"PerFrameFunctionalGroupsSequence": [item(PixelMeasuresSequence=[item(PixelSpacing=[0.02, 0.02])])]}, 0.02),
    ],
)
def test_spacing_and_magnification_wherever_they_stand(tags, expected):
    assert exports.decode(dicom(**tags), "a").scale.row_mm == pytest.approx(expected)


def test_an_enhanced_image_is_rescaled_and_an_inverse_presentation_is_inverted():
    group = item(PixelValueTransformationSequence=[item(RescaleSlope=2, RescaleIntercept=-10)])
    assert np.array_equal(grey(dicom(SharedFunctionalGroupsSequence=[group])), 2.0 * PIXELS - 10)
    assert exports.decode(dicom(PresentationLUTShape="INVERSE"), "a").higher_is_brighter is False


@pytest.mark.parametrize("dpi", [72, 96, 120, 144, 168, 192, 240, 288, 300])
def test_a_screens_resolution_is_no_scale(dpi):
    assert exports.decode(tiff(resolution=(dpi, dpi), resolutionunit="INCH"), "a").scale is None
    assert exports.decode(tiff(resolution=(dpi / 2.54,) * 2, resolutionunit="CENTIMETER"), "a").scale is None


def test_a_twelve_bit_jpeg_is_read_whole_or_not_at_all():
    values = (np.indices(PIXELS.shape).sum(axis=0) * 25 + (PIXELS >> 9)).astype(np.uint16)
    stream = imagecodecs.jpeg8_encode(values, level=98, bitspersample=12)
    depth = {"BitsStored": 12, "HighBit": 11}
    assert np.abs(grey(compressed(uid.JPEGExtended12Bit, stream, **depth)) - values).max() < 20
    with pytest.raises(UnreadableExportError, match="cut short"):
        grey(compressed(uid.JPEGExtended12Bit, stream[: len(stream) // 2] + b"\xff\xd9", **depth))


def two_sizes():
    output = io.BytesIO()
    with tifffile.TiffWriter(output) as writer:
        writer.write(PIXELS)
        writer.write(PIXELS[:, :70])
    return output.getvalue()


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (lambda: compressed(uid.MPEG2MPML, b"film"), "MPEG2"),
        (lambda: picture("BMP", BYTES), "BMP"),
        (lambda: tiff(np.dstack([BYTES] * 4), photometric="separated"), "SEPARATED"),
        (lambda: imagecodecs.jpeg8_encode(PIXELS >> 2, bitspersample=12), "12 bits"),
        (two_sizes, "different sizes"),
    ],
)
def test_a_whole_file_that_cannot_be_read_is_unsupported_by_name(make, named):
    with pytest.raises(UnreadableExportError, match=f"unsupported kind .*{named}"):
        grey(make())
