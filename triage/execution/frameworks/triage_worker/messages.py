"""JSON in a file, with the bytes of its arrays in a second file beside it."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

_ALIGNMENT = 64
_LEAST_TO_MAP = 16 << 20
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.0005, 0.02


def write(path: Path, message: object) -> None:
    """Saves the message. Whatever JSON cannot hold must convert to an array."""
    with path.with_suffix(".bin").open("wb") as data:

        def saved(value: object) -> dict[str, object]:
            array = np.asarray(value)
            is_splat = array.size > 1 and not any(array.strides)
            data.write(bytes(-data.tell() % _ALIGNMENT))
            start = data.tell()
            data.write((array.flat[:1] if is_splat else array).tobytes())
            return {"array": array.dtype.name, "shape": array.shape, "bytes": [start, data.tell()]}

        (partial := path.with_suffix(".partial")).write_text(json.dumps(message, default=saved))
    partial.replace(path)


def receive(path: Path, is_sender_gone: Callable[[], bool]) -> Any:
    """Waits for the message, and looks less often the longer that takes."""
    started = time.monotonic()
    while not path.exists():
        if is_sender_gone() and not path.exists():
            raise EOFError
        time.sleep(min(_SHORTEST_PAUSE + (time.monotonic() - started) / 20, _LONGEST_PAUSE))
    return read(path)


def read(path: Path) -> Any:
    """The message. If its arrays are large, they stay on disk until they are used."""
    file = path.with_suffix(".bin")
    is_large = file.stat().st_size >= _LEAST_TO_MAP
    data = np.memmap(file, np.uint8, "c") if is_large else np.fromfile(file, np.uint8)

    def loaded(fields: dict[str, Any]) -> object:
        if fields.keys() != {"array", "shape", "bytes"}:
            return fields
        flat = np.asarray(data[slice(*fields["bytes"])]).view(dtype_named(fields["array"]))
        shape = fields["shape"]
        return flat.reshape(shape) if flat.size == np.prod(shape) else np.broadcast_to(flat, shape)

    return json.loads(path.read_text(), object_hook=loaded)


def dtype_named(name: str) -> np.dtype[Any]:
    try:
        return np.dtype(name)
    except TypeError:
        import ml_dtypes

        found: np.dtype[Any] = np.dtype(getattr(ml_dtypes, name))
        return found
