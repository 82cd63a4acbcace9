"""Tensors in the forms that iree-run-module takes and gives."""

import contextlib
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from reducers.mlir.types import shaped
from triage.core.case import Call, Datum, Tensor
from triage.projects.iree.calls import IGNORED
from triage.system.errors import TriageError
from triage.system.privacy import without_folders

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
_KINDS_OF_F8 = ("E4M3FN", "E4M3FNUZ", "E5M2", "E5M2FNUZ", "E8M0FNU")
_DTYPES = _NUMPY_TYPES | {
    "bf16": "bfloat16",
    **{f"f8{name}": f"float8_{name.lower()}" for name in _KINDS_OF_F8},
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

    def takes(self, shape: Sequence[int]) -> bool:
        """Whether a value of this type can have that shape."""
        dims = self.dims or ()
        pairs = zip(dims, shape, strict=False)
        return len(dims) == len(shape) and all(dim in (None, size) for dim, size in pairs)

    def cannot_hold(self, array: Array) -> str | None:
        """The first of these values that the type would turn into another, beyond rounding it."""
        is_same_bits = self.element in ("i8", "i16", "i32", "i64") and array.dtype.kind == "u"
        if array.dtype == self.dtype or (is_same_bits and array.itemsize == self.dtype.itemsize):
            return None
        is_real = self.dtype.kind != "c"
        held = self.holding(array.real if is_real else array).array
        if self.is_integer:
            lost = held != array
        else:
            lost = (np.isfinite(array) & ~np.isfinite(held)) | (is_real & (array.imag != 0))
        return f"the value {array[lost][0]}" if lost.any() else None

    def with_own_sign(self, array: Array) -> Array:
        """Signed integers as the unsigned ones of this type that have their bits."""
        is_unsigned = self.element.startswith("ui") and array.dtype.kind == "i"
        return array.view(f"u{array.itemsize}") if is_unsigned else array

    def holding(self, array: Array) -> Tensor:
        """The array as a value of this type."""
        with np.errstate(all="ignore"):
            return Tensor(np.asarray(array).astype(self.dtype), self.element, self.dims is None)


def tensor_of(array: Array) -> Tensor:
    return Tensor(array, element_of(array.dtype))


def known_arrays(data: Sequence[Datum]) -> list[Array]:
    """The arrays of inputs. None at all if the runtime reads a spelling that we do not."""
    with contextlib.suppress(TriageError):
        return [array for array in arrays_of(data) if array is not None]
    return []


def arrays_of(data: Sequence[Datum]) -> list[Array | None]:
    """The arrays of inputs or expected values. None stands for a result that is ignored."""
    arrays: list[Array | None] = []
    for each in data:
        if isinstance(each, Tensor):
            arrays.append(each.array)
        else:
            arrays += [None] if each == IGNORED else parse(each)
    return arrays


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
            f"Cannot read the value {without_folders(text)[:80]!r}: {error}.",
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
    if not arrays:
        raise ValueError(f"{path.name} is empty")
    return arrays


def load_bin(path: Path, type_: ValueType) -> Array:
    raw, dims = np.fromfile(path, np.uint8), [-1 if n is None else n for n in type_.dims or ()]
    if type_.element.endswith("i4"):
        raw = np.stack([raw & 15, raw >> 4], axis=-1).ravel()
        raw = raw if -1 in dims else raw[: math.prod(dims)]
    values = raw.view(type_.dtype)
    # A raw file has no shape, so it stays flat where that cannot be worked out.
    is_whole = dims.count(-1) < 2 and raw.size and not values.size % abs(math.prod(dims))
    return values.reshape(dims) if is_whole else values


def spelled(call: Call, folder: Path, change: Callable[[str], str] = str) -> Call:
    """The call with each tensor saved below `folder`, spelled as in the runtime's flags.

    `change` is applied to each spelling, as `written_out` is to put small values in their flags.
    """

    def saved(data: Sequence[Datum], name: str, *, raw: bool) -> tuple[Datum, ...]:
        return tuple(change(_spell(e, folder / name / str(i), raw=raw)) for i, e in enumerate(data))

    if expect := call.expect:  # Only a raw file can say that integers are signless.
        expect = replace(expect, values=saved(expect.values, "expected", raw=True))
    return replace(call, inputs=saved(call.inputs, "inputs", raw=False), expect=expect)


def _spell(value: Datum, stem: Path, *, raw: bool) -> str:
    if not isinstance(value, Tensor):
        return value
    if value.is_scalar:
        return _number(value.array)
    stem.parent.mkdir(parents=True, exist_ok=True)
    if not raw and value.element in _NUMPY_TYPES:
        np.save(stem.with_suffix(".npy"), np.array(value.array, order="C"))
        return f"@{stem.with_suffix('.npy')}"
    data: Array = np.frombuffer(value.array.tobytes(), np.uint8)
    if value.element.endswith("i4"):
        data = np.pad(data & 15, (0, data.size % 2))
        data = data[::2] | data[1::2] << 4
    data.tofile(stem.with_suffix(".bin"))
    return f"{value}=@{stem.with_suffix('.bin')}"


def written_out(text: str) -> str:
    """The value of a flag with its numbers in place of its file, if they are few or all alike."""
    if len(arrays := known_arrays([text]) if "@" in text else []) != 1:
        return text
    array = arrays[0]
    numbers = array.ravel()
    numbers = numbers[:1] if numbers.tobytes() == numbers[:1].tobytes() * array.size else numbers
    if not 0 < numbers.size <= _MOST_WRITTEN_OUT or not (type_ := type_of(array)).isalnum():
        return text
    return f"{text.partition('@')[0] or type_ + '='}{' '.join(map(_number, numbers))}"


def element_of(dtype: np.dtype[Any]) -> str:
    """The element type as the runtime spells it, such as `f32`."""
    return next((name for name, known in _DTYPES.items() if dtype.name == known), dtype.name)


def type_of(array: Array) -> str:
    """The array's type as the runtime spells it, such as `2x3xf32`."""
    return str(tensor_of(array))


def _number(value: Array) -> str:
    return str(value) if "float" in value.dtype.name else str(int(value))
