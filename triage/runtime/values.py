"""Tensors in the forms that iree-run-module takes and gives."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from reducers.mlir.types import shaped
from triage.errors import TriageError

Array = NDArray[Any]

_NUMPY_TYPES = {
    "i1": "bool",
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"{sign}i{bits}": f"int{bits}" for sign in ("", "s") for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    "index": "int64",
    "complex<f32>": "complex64",
    "complex<f64>": "complex128",
}
_DTYPES = _NUMPY_TYPES | {
    "bf16": "bfloat16",
    "f8E4M3FN": "float8_e4m3fn",
    "f8E4M3FNUZ": "float8_e4m3fnuz",
    "f8E5M2": "float8_e5m2",
    "f8E5M2FNUZ": "float8_e5m2fnuz",
    "f8E8M0FNU": "float8_e8m0fnu",
    "i4": "int4",
    "si4": "int4",
    "ui4": "uint4",
}
_LITERAL = re.compile(r"&?((?:\d+x)*)([a-z][\w<>]*)(?:=(.*))?", re.DOTALL)
_MOST_ELEMENTS = 1 << 31
_MOST_WRITTEN_OUT = 64


@dataclass(frozen=True)
class ValueType:
    """The type of an argument or a result. `dims` is None for a plain scalar."""

    element: str
    dims: tuple[int | None, ...] | None

    @classmethod
    def of(cls, mlir_type: str) -> Self | None:
        """None for what cannot be given or read on a command line."""
        shape = shaped(mlir_type)
        element, dims = (shape.element, shape.dims) if shape else (mlir_type, None)
        return cls(element, dims) if element in _DTYPES else None

    @property
    def dtype(self) -> np.dtype[Any]:
        if not self.fits_npy:
            import ml_dtypes  # noqa: F401 (it teaches numpy the other names, and takes 0.6 s)
        return np.dtype(_DTYPES[self.element])

    @property
    def fits_npy(self) -> bool:
        return self.element in _NUMPY_TYPES

    @property
    def is_integer(self) -> bool:
        return "f" not in self.element


def parse(text: str) -> list[Array]:
    """The value of an `--input=` or `--expected_output=` flag. One .npy file may hold several."""
    try:
        if text.startswith(("@", "+", "*")):
            return load_npy(Path(text[1:]))
        match = _LITERAL.fullmatch(text.strip())
        if not match or match[2] not in _DTYPES:
            return [np.array(float(text) if re.search("[.en]", text) else int(text, 0))]
        dims = tuple(map(int, re.findall(r"\d+", match[1])))
        return [_contents(match[3] or "0", ValueType(match[2], dims), dims)]
    except (ValueError, OverflowError, EOFError, OSError) as error:
        raise TriageError(
            f"Cannot read the value {text[:80]!r}: {error}.",
            "Write it as 2x2xf32=1 2 3 4, as 2x2xf32=@file.bin or as @file.npy.",
        ) from error


def _contents(text: str, type_: ValueType, dims: tuple[int, ...]) -> Array:
    if math.prod(dims) > _MOST_ELEMENTS:
        raise ValueError("it is too large")
    if text.startswith("@"):
        return load_bin(Path(text[1:]), type_).reshape(dims)
    words = re.findall(r"[^\s,\[\]]+", text)
    numbers = np.array([int(w) if type_.is_integer else complex(w).real for w in words])
    numbers = numbers.astype(type_.dtype)
    return np.broadcast_to(numbers[0], dims) if len(words) == 1 else numbers.reshape(dims)


def load_npy(path: Path) -> list[Array]:
    arrays = []
    with path.open("rb") as file:
        while file.peek(1):
            arrays.append(np.lib.format.read_array(file, allow_pickle=False))
    return arrays


def load_bin(path: Path, type_: ValueType) -> Array:
    raw = np.fromfile(path, np.uint8)
    if type_.element.endswith("i4"):
        raw = np.stack([raw & 15, raw >> 4], axis=-1).ravel()[
            : math.prod(n or 1 for n in type_.dims or ())
        ]
    values = raw.view(type_.dtype)
    dims = [-1 if dim is None else dim for dim in type_.dims or ()]
    return values.reshape(dims) if dims.count(-1) < 2 else values


def spell(array: Array, type_: ValueType, stem: Path) -> str:
    """The value of a flag that passes `array`, which is saved at `stem` unless it is a scalar."""
    array = np.asarray(array).astype(type_.dtype)
    if type_.dims is None:
        return _number(array)
    if not type_.fits_npy:
        return spell_raw(array, type_.element, stem)
    stem.parent.mkdir(parents=True, exist_ok=True)
    np.save(stem.with_suffix(".npy"), np.array(array, order="C"))
    return f"@{stem.with_suffix('.npy')}"


def spell_raw(array: Array, element: str, stem: Path) -> str:
    """Unlike a .npy file, this can name any element type, the signless integers too."""
    raw: Array = np.frombuffer(array.tobytes(), np.uint8)
    if element.endswith("i4"):
        raw = np.pad(raw & 15, (0, raw.size % 2))
        raw = raw[::2] | raw[1::2] << 4
    stem.parent.mkdir(parents=True, exist_ok=True)
    raw.tofile(stem.with_suffix(".bin"))
    return f"{'x'.join([*map(str, array.shape), element])}=@{stem.with_suffix('.bin')}"


def written_out(text: str) -> str:
    """The value of a flag with its numbers in place of its file, if they are few or all alike."""
    if "@" not in text or len(arrays := parse(text)) != 1:
        return text
    array = arrays[0]
    element = next((name for name, dtype in _DTYPES.items() if array.dtype.name == dtype), "")
    numbers = array.ravel()
    numbers = numbers[:1] if numbers.tobytes() == numbers[:1].tobytes() * array.size else numbers
    if not 0 < numbers.size <= _MOST_WRITTEN_OUT or not element.isalnum():
        return text
    type_ = "x".join([*map(str, array.shape), element])
    return f"{text.partition('@')[0] or type_ + '='}{' '.join(map(_number, numbers))}"


def _number(value: Array) -> str:
    return str(value) if "float" in value.dtype.name else str(int(value))
