"""Reads an export file by its content, whatever its name says."""

import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from drivers.errors import UnreadableExportError
from drivers.files import read_limited
from drivers.messages import Message
from drivers.xray.radiograph import (
    MAX_FILE_BYTES,
    MAX_FRAMES,
    MAX_PIXELS,
    Decoding,
    OverLimitError,
    Radiograph,
    UnsupportedError,
)

_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# With no preamble, a DICOM file opens on a tag of group 0002 or 0008.
_BARE_DICOM_SIGNATURES = (b"\x02\0", b"\x08\0", b"\0\x08")


def read_bytes(path: Path) -> bytes:
    return read_limited(path, MAX_FILE_BYTES, Message("Export one radiograph per file."), UnreadableExportError)


def read(path: Path) -> Radiograph:
    return decode(read_bytes(path), str(path))


def decode(data: bytes, name: str, decoding: Decoding = Decoding.AS_SHOWN) -> Radiograph:
    """Decode an export's bytes, or raise ``UnreadableExportError``, whose message calls the file ``name``."""
    kind, decoder = _decoder_for(data, name)
    try:
        radiograph = decoder(data, decoding)
        frames_have_values = np.isfinite(radiograph.values).any(axis=(1, 2))
        if not frames_have_values.all():
            raise ValueError(Message("a frame holds no values"))
    except OverLimitError as error:
        raise UnreadableExportError(
            Message(
                "{name} holds {error}. The limit is {max_pixels} megapixels and {max_frames} frames in one file. "
                "Export a smaller image.",
                name=name,
                error=error,
                max_pixels=MAX_PIXELS // 1_000_000,
                max_frames=MAX_FRAMES,
            )
        ) from None
    except UnsupportedError as error:
        raise _unsupported(name, Message("{kind}, {cause}", kind=kind, cause=error)) from None
    except Exception as error:  # On damaged input the decoders raise nearly every built-in kind.
        cause = _cause(error)
        raise UnreadableExportError(
            Message(
                "{name} is not a whole {kind} image: it is cut short or damaged ({cause}). Export it again.",
                name=name,
                kind=kind,
                cause=cause,
            )
        ) from error
    return radiograph


def _decoder_for(data: bytes, name: str) -> tuple[str, Callable[[bytes, Decoding], Radiograph]]:
    """The format's name and its decoder, of which only the one that is needed is imported.

    DICOM is tried first, since its preamble may be a TIFF header.
    """
    if data[128:132] == b"DICM" or data.startswith(_BARE_DICOM_SIGNATURES):
        from drivers.xray import dicom

        return "DICOM", dicom.decode
    if data.startswith(_TIFF_SIGNATURES):
        from drivers.xray import tiff

        return "TIFF", tiff.decode
    if data.startswith(b"\xff\xd8\xff"):
        from drivers.xray import jpeg

        return "JPEG", jpeg.decode
    if data.startswith(b"\x89PNG\r\n\x1a\n"):
        from drivers.xray import png

        return "PNG", png.decode
    kind = None
    with suppress(Exception), Image.open(io.BytesIO(data)) as other:
        kind = other.format
    if kind:
        raise _unsupported(name, kind)
    what = Message("is not a DICOM, TIFF, JPEG or PNG image") if data else Message("is empty")
    raise UnreadableExportError(
        Message("{name} {what}. Choose a file that the X-ray software exported.", name=name, what=what)
    )


def _cause(error: Exception) -> str:
    """One of the readers' own messages, or else the start of what a decoder said."""
    if error.args and isinstance(error.args[0], Message):
        return error.args[0]
    return str(error).partition("\n")[0][:160].rstrip(". ") or type(error).__name__


def _unsupported(name: str, kind: str) -> UnreadableExportError:
    return UnreadableExportError(
        Message(
            "{name} is of an unsupported kind ({kind}). Export it as uncompressed grey DICOM, TIFF or PNG.",
            name=name,
            kind=kind,
        )
    )
