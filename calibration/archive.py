"""The file of a fitted model: NumPy arrays and JSON in one ZIP, with a format version and never a pickle."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from calibration.errors import CalibrationError
from calibration.messages import Message

MAX_BYTES = 200_000_000
_INDEX = "index.json"

Parts = Mapping[str, Mapping[str, Any]]
"""By part and field, an array or anything that JSON can hold."""


def pack(kind: str, version: int, parts: Parts) -> bytes:
    """Write the parts as a file's bytes. The same content always gives the same bytes."""
    json_parts = {}
    arrays = {}
    for part, values in parts.items():
        json_parts[part] = {name: value for name, value in values.items() if not isinstance(value, np.ndarray)}
        for name in sorted(values.keys() - json_parts[part].keys()):
            arrays[f"{part}/{name}.npy"] = values[name]
    index = json.dumps({"kind": kind, "format": version, "parts": json_parts}, allow_nan=False)

    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as file:
        file.writestr(zipfile.ZipInfo(_INDEX), index)  # A bare ZipInfo has a fixed date.
        for path, array in arrays.items():
            with file.open(zipfile.ZipInfo(path), "w") as entry:
                np.save(entry, array, allow_pickle=False)
    return output.getvalue()


@contextmanager
def unpacking(data: bytes, name: str, kind: str, version: int) -> Iterator[Parts]:
    """Give a file's parts to a ``with`` block.

    Whatever goes wrong in the block, such as a missing field, is told as damage to the file.
    """
    try:
        file = zipfile.ZipFile(io.BytesIO(data))
        if sum(entry.file_size for entry in file.infolist()) > MAX_BYTES:
            raise ValueError(Message("it is too large"))
        index = json.loads(file.read(_INDEX))
        if index["kind"] != kind:
            raise ValueError(Message("it holds something else"))
        if index["format"] > version:
            raise CalibrationError(
                Message("{name} was saved by a newer Seedlab. Install that release to use it.", name=name)
            )
        for entry in set(file.namelist()) - {_INDEX}:
            part, field = entry.removesuffix(".npy").split("/")
            array = np.load(io.BytesIO(file.read(entry)), allow_pickle=False)
            if not np.isfinite(array).all():
                raise ValueError(Message("it holds values that are not numbers"))
            index["parts"][part][field] = array
        yield index["parts"]
    except CalibrationError:
        raise
    except Exception as error:  # A damaged ZIP or array header raises nearly every built-in kind.
        raise CalibrationError(
            Message(
                "{name} is not a whole {kind}: it is damaged, or another kind of file. Use a good copy, or make it "
                "again.",
                name=name,
                kind=Message(kind),
            )
        ) from error
