import io
import json
import struct
import zlib

import numpy as np
import pydicom
import pytest
import tifffile
from PIL import Image

from drivers.errors import UnreadableExportError
from drivers.simulators.xray import draw_sheet, export_dicom
from drivers.xray import exports

PIXELS = np.random.default_rng(1).integers(0, 2**14, (60, 80)).astype(np.uint16)


@pytest.fixture
def formats(shared):
    folder = shared / "xray/formats"
    return {folder / name: entry for name, entry in json.loads((folder / "expected.json").read_text())["files"].items()}


def tiff(pixels=PIXELS, **options):
    output = io.BytesIO()
    tifffile.imwrite(output, pixels, **options)
    return output.getvalue()


def picture(kind, pixels, **options):
    output = io.BytesIO()
    Image.fromarray(pixels).save(output, kind, **options)
    return output.getvalue()


def dicom(**tags):
    dataset = pydicom.dcmread(io.BytesIO(export_dicom(PIXELS)))
    del dataset.ImagerPixelSpacing, dataset.EstimatedRadiographicMagnificationFactor
    dataset.update(tags)
    output = io.BytesIO()
    dataset.save_as(output)
    return output.getvalue()


def test_every_reference_file_reads_to_its_expected_values(formats):
    assert len(formats) > 20
    for path, expected in formats.items():
        image = exports.read(path)
        assert (image.frames, image.height, image.width) == (
            expected["frames"],
            expected["rows"],
            expected["cols"],
        ), path
        assert image.stored.dtype.name == expected["dtype"], path
        statistics = [image.stored.min(), image.stored.max(), image.stored.mean(dtype=float)]
        assert statistics == pytest.approx([expected[key] for key in ("min", "max", "mean")], abs=1e-4), path
        assert image.higher_is_brighter is expected["higher_is_brighter"], path
        scale = image.scale and [image.scale.row_mm, image.scale.column_mm]
        spacing = expected["mm_per_pixel"]
        assert scale == (spacing and pytest.approx(spacing, rel=1e-5)), path


def test_grey_follows_polarity_and_the_modality_table(formats):
    for path, expected in formats.items():
        if expected["higher_is_brighter"] is False:
            image = exports.read(path)
            assert np.corrcoef(image.grey().ravel(), image.stored[0].ravel())[0, 1] < -0.999
        if path.name == "mlut_18.dcm":
            assert exports.read(path).grey().mean() == pytest.approx(expected["after_lut"]["mean"], rel=1e-5)


@pytest.mark.parametrize("kept", [0.02, 0.5, 0.9])
def test_a_truncated_reference_file_is_refused_by_name(formats, shared, kept):
    radiographs = shared / "xray/radiographs"
    for path in [*formats, radiographs / "faxitron/ochna.jpg", radiographs / "sheets/sheet_01.png"]:
        data = path.read_bytes()
        with pytest.raises(UnreadableExportError, match=path.name):
            exports.decode(data[: int(len(data) * kept)], path.name)


@pytest.mark.parametrize("name", ["JPEG-LL.dcm", "MR_small_jpeg_ls_lossless.dcm", "MR_small_jp2klossless.dcm"])
@pytest.mark.parametrize("ending", [b"", b"\xff\xd9"])
def test_half_a_compressed_stream_in_a_whole_container_is_refused(shared, name, ending):
    dataset = pydicom.dcmread(shared / "xray/formats" / name)
    frame = next(pydicom.encaps.generate_frames(dataset.PixelData, number_of_frames=1))
    dataset.PixelData = pydicom.encaps.encapsulate([frame[: len(frame) // 4 * 2] + ending])
    output = io.BytesIO()
    dataset.save_as(output)
    with pytest.raises(UnreadableExportError, match=name):
        exports.decode(output.getvalue(), name)


@pytest.mark.parametrize("filler", ["end marker", "zeros"])
def test_half_a_jpeg_is_refused_however_it_ends(filler):
    data = picture("JPEG", (PIXELS >> 6).astype(np.uint8))
    half = data[: len(data) // 2]
    with pytest.raises(UnreadableExportError, match="cut short"):
        exports.decode(half + (b"\xff\xd9" if filler == "end marker" else bytes(len(half))), "half.jpg")


@pytest.mark.parametrize("data", [b"", b"seed,grade\n1,full\n", b"%PDF-1.4" + bytes(300), b"\x08\0" + bytes(99)])
def test_a_foreign_file_is_refused_by_name(data):
    with pytest.raises(UnreadableExportError, match=r"notes\.dcm"):
        exports.decode(data, "notes.dcm")


def test_an_oversized_image_is_refused_from_its_header():
    data = bytearray(picture("PNG", PIXELS))
    data[16:24] = struct.pack(">II", 50_000, 50_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(UnreadableExportError, match="100 megapixels"):
        exports.decode(bytes(data), "huge.png")


def test_png_keeps_sixteen_bits_and_drops_alpha():
    assert np.array_equal(exports.decode(picture("PNG", PIXELS), "a").stored[0], PIXELS)
    rgba = np.dstack([np.full((4, 5), level, np.uint8) for level in (30, 30, 30, 255)])
    assert exports.decode(picture("PNG", rgba), "a").grey().max() == 30


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({}, None),
        ({"PixelSpacing": [0, 0]}, None),
        ({"PixelSpacing": [0.1, 0.2]}, (0.1, 0.2)),
        (
            {
                "PixelSpacing": [0.03, 0.03],
                "ImagerPixelSpacing": [0.1, 0.1],
                "EstimatedRadiographicMagnificationFactor": 2,
            },
            (0.03, 0.03),
        ),
        (
            {
                "PixelSpacing": [0.1, 0.1],
                "ImagerPixelSpacing": [0.1, 0.1],
                "EstimatedRadiographicMagnificationFactor": 2,
            },
            (0.05, 0.05),
        ),
    ],
)
def test_dicom_spacing_is_corrected_for_magnification_once(tags, expected):
    scale = exports.decode(dicom(**tags), "a").scale
    assert (scale and (scale.row_mm, scale.column_mm)) == expected


def test_tiff_scale_keeps_rows_and_columns_apart_and_ignores_placeholders():
    scale = exports.decode(tiff(resolution=(200, 100), resolutionunit="CENTIMETER"), "a").scale
    assert (scale.row_mm, scale.column_mm) == (0.1, 0.05)
    assert exports.decode(tiff(resolution=(96, 96), resolutionunit="INCH"), "a").scale is None
    assert exports.decode(tiff(), "a").scale is None


def test_a_tiff_thumbnail_is_not_a_frame():
    output = io.BytesIO()
    with tifffile.TiffWriter(output) as writer:
        writer.write(PIXELS[::4, ::4], subfiletype=1)
        writer.write(PIXELS)
    assert exports.decode(output.getvalue(), "a").stored.shape == (1, 60, 80)


def test_jpeg_scale_needs_the_magnification_comment(shared):
    folder = shared / "xray/radiographs/faxitron"
    ochna = exports.read(folder / "ochna.jpg")
    assert ochna.scale.row_mm == pytest.approx(0.031514, rel=1e-4)
    assert ochna.exposure.startswith("30.0 kV")
    assert exports.read(folder / "adansonia.jpg").scale is None


def test_the_simulator_exports_a_marked_file():
    sheet = draw_sheet(["full", "empty"], np.random.default_rng(0))
    image = exports.decode(export_dicom(sheet.pixels), "a")
    assert image.simulated
    assert np.array_equal(image.grey(), sheet.pixels)
