"""Cuts parameter archives down to the entries that a program reads, or makes their values up."""

import functools
import re
from pathlib import Path
from typing import Any

import numpy as np

from reducers.brackets import STRING
from reducers.mlir.weights import read_without_weights
from triage.core.case import Case
from triage.execution.runtime.values import ValueType
from triage.projects.case_paths import paths_read, with_commands
from triage.projects.flag_roles import with_paths
from triage.system import process
from triage.system.errors import TriageError

_NAMED = re.compile(r'parameter\.named<(?:"[^"]*"::)?"([^"]*)"[^\n]*? : (tensor<[^>]*>+)')
_ARCHIVES = (".irpa", ".safetensors", ".gguf")


def archives_of(case: Case) -> list[Path]:
    return [path for path in paths_read(case) if path.suffix in _ARCHIVES and path.is_file()]


def with_needed_parameters(case: Case, *, seeded: bool = False) -> Case:
    """The case reading archives that have only the entries which its program names."""
    if not (archives := archives_of(case)):
        return case
    text = read_without_weights(case.program)
    keys = frozenset(string[1:-1] for string in re.findall(STRING, text))
    types = tuple(_NAMED.findall(text)) if seeded else None
    moves = {path: str(_cut(path, keys & _keys_in(path), types)) for path in archives}
    return with_commands(case, lambda command: with_paths(command, moves))


@functools.cache
def _index(archive: Path) -> Any:
    from iree.runtime import ParameterIndex  # type: ignore[import-untyped]  # Seldom needed.

    index = ParameterIndex()
    try:
        index.load(str(archive))
    except (RuntimeError, ValueError, LookupError) as error:
        raise TriageError(
            f"The parameters in {archive} cannot be read: {error}.", "Get the whole file again."
        ) from error
    return index


def _keys_in(archive: Path) -> set[str]:
    return {key for key, _ in _index(archive).items()}


@functools.lru_cache(maxsize=16)
def _cut(archive: Path, keys: frozenset[str], types: tuple[tuple[str, str], ...] | None) -> Path:
    """With `types`, which has the type of each key, floats get seeded values."""
    whole = _index(archive)
    kept = type(whole)()
    for number, (key, entry) in enumerate(each for each in whole.items() if each[0] in keys):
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
