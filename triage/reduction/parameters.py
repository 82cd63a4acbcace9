"""Cuts parameter archives down to the entries that a program reads, or makes their values up."""

import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar, cast

import numpy as np

from reducers.brackets import STRING
from reducers.mlir.weights import read_without_weights
from triage.core.case import Case, ToolCase
from triage.execution.runtime.seeded_parameters import entries_of
from triage.execution.runtime.values import ValueType
from triage.projects.flag_roles import paths_read, with_commands, with_paths
from triage.system import process

_NAMED = re.compile(r'parameter\.named<(?:"[^"]*"::)?"([^"]*)"[^\n]*? : (tensor<[^>]*>+)')
C = TypeVar("C", bound=Case)
_ARCHIVES = (".irpa", ".safetensors", ".gguf")


def archives_of(case: Case) -> list[Path]:
    return [path for path in paths_read(case) if path.suffix in _ARCHIVES and path.is_file()]


def with_needed_parameters(
    case: C, *, seeded: bool = False, keys: Mapping[str, str] | None = None, text: str | None = None
) -> C:
    """The case reading archives that have only the entries which its program names.

    `keys` has new names for some entries, and `text` is the program if it is not the case's.
    """
    if not (archives := archives_of(case)) or not isinstance(case, ToolCase):
        return case
    text = text or read_without_weights(case.program)
    named = frozenset(string[1:-1] for string in re.findall(STRING, text))
    types = tuple(_NAMED.findall(text)) if seeded else None

    def cut(archive: Path) -> str:
        renamed = ((key, (keys or {}).get(key, key)) for key in entries_of(archive))
        return str(_cut(archive, frozenset(pair for pair in renamed if pair[1] in named), types))

    moves = {path: cut(path) for path in archives}
    return cast(C, with_commands(case, lambda command: with_paths(command, moves)))


@functools.lru_cache(maxsize=16)
def _cut(
    archive: Path, keys: frozenset[tuple[str, str]], types: tuple[tuple[str, str], ...] | None
) -> Path:
    """`keys` pairs old names with new. With `types`, the type of each, floats get seeded values."""
    from iree.runtime import ParameterIndex  # type: ignore[import-untyped]  # Seldom needed.

    whole, kept = entries_of(archive), ParameterIndex()
    new = dict(keys)
    entries = ((new[key], entry) for key, entry in whole.items() if key in new)
    for number, (key, entry) in enumerate(entries):
        type_ = ValueType.of(dict(types or ()).get(key, ""))
        if entry.is_splat:
            kept.add_splat(key, np.frombuffer(entry.splat_pattern, np.uint8), entry.length)
        elif type_ and not type_.is_integer:
            seeded = np.random.default_rng(number).normal(size=entry.length // type_.dtype.itemsize)
            kept.add_buffer(key, seeded.astype(type_.dtype).view(np.uint8))
        else:
            kept.add_buffer(key, entry.file_view)
    path = process.lasting_scratch() / "parameters.irpa"
    kept.create_archive_file(str(path))
    return path
