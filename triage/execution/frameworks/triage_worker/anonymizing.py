"""Gives a cut model stand-ins for its owner's names and values, and lists those that stay."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection
from typing import Any

import numpy as np

from .arithmetic import is_float

_FEWEST_FLOATS, _FEWEST_INTEGERS = 8, 17  # Fewer are settings: scales, pads, shapes and axes.


class Anonymizer:
    """An item is `KIND` or `KIND KEY`. `dropped` names single items, or whole kinds of them."""

    def __init__(self, dropped: Collection[str]) -> None:
        self._dropped, self._names = set(dropped), dict[str, str]()
        self.kept: dict[str, None] = {}

    def keeps(self, kind: str, key: str = "") -> bool:
        item = f"{kind} {key}".strip()
        if kind in self._dropped or item in self._dropped:
            return False
        self.kept[item] = None
        return True

    def name(self, name: str) -> str:
        if not name or (not re.fullmatch(r"anon\d+", name) and self.keeps("name", name)):
            return name
        return self._names.setdefault(name, f"anon{len(self._names)}")

    def values(self, kind: str, array: Any) -> Any:
        """The array itself, or a seeded one of its shape and type."""
        if array.size < (_FEWEST_FLOATS if is_float(array) else _FEWEST_INTEGERS):
            return array
        random = np.random.default_rng(0)
        if not is_float(array):
            seeded = random.integers(0, 2, array.shape)
        elif array.ndim < 2:  # It may be a variance.
            seeded = random.uniform(0.5, 1, array.shape)
        else:
            seeded = random.normal(0, (array.size / len(array)) ** -0.5, array.shape)
        seeded, data = seeded.astype(array.dtype), array.tobytes()
        is_own = data != seeded.tobytes()
        return array if is_own and self.keeps(kind, hashlib.sha256(data).hexdigest()) else seeded
