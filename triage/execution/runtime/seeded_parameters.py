"""Reads parameters from their archives, and seeds those whose archive is missing."""

import atexit
import functools
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from reducers.mlir.ir import Module
from triage.core.case import Call, Command, Framework, flag_name
from triage.execution.runtime.values import Array, ValueType
from triage.projects.flag_roles import files_read
from triage.projects.iree.calls import PARAMETERS
from triage.projects.iree.tools import RUNTIME
from triage.system import process
from triage.system.errors import TriageError

_NAMED = re.compile(r'parameter\.named<(?:"([^"]*)"::)?"([^"]*)"[^\n]*? : (tensor<[^>]*>+)')
_MOST_SEEDED_BYTES = 256 << 20


def with_seeded_parameters(call: Call, outline: Module | None) -> tuple[Call, str | None]:
    """The call with an archive for each scope that lacks one, and a sentence that says so."""
    named = dict.fromkeys(_NAMED.findall(outline.text) if outline else ())
    given = {flag for flag in call.flags if flag_name(flag) == PARAMETERS}
    absent = {flag for flag in given if not all(map(Path.exists, _archives(flag)))}
    served = set(map(_scope, given - absent))
    lacking = [each for each in named if each[0] not in served and ValueType.of(each[2])]
    # With all its archives at hand the command runs as written, even if it names a wrong scope.
    if not lacking or (given and not absent):
        return call, None
    flags = [flag for flag in call.flags if flag not in absent]
    for scope in dict.fromkeys(scope for scope, _, _ in lacking):
        archive = _archive(tuple((key, type_) for at, key, type_ in lacking if at == scope))
        flags.append(f"{PARAMETERS}={scope}={archive}" if scope else f"{PARAMETERS}={archive}")
    note = "The parameters were seeded from their declared types, since no archive has them."
    omitted = [f"{path.name} does not exist." for flag in absent for path in _archives(flag)]
    omitted += ["The expected values need the real parameters."] if call.expect else []
    if isinstance(call.reference, Framework):  # The model's own file has the real parameters.
        call = replace(call, reference=Framework(call.reference.name))
    return replace(call, flags=tuple(flags), expect=None, omitted=(*call.omitted, *omitted)), note


def parameter_value(attribute: str, flags: Sequence[str] | None) -> Array | None:
    """The tensor that an attribute names in the archives of a run's flags. Without flags, ones."""
    if not ((named := _NAMED.search(attribute)) and (type_ := ValueType.of(named[3]))):
        return None
    dims = [dim or 0 for dim in type_.dims or ()]
    if flags is None:
        return np.broadcast_to(np.ones((), type_.dtype), dims)
    own = (f for f in flags if flag_name(f) == PARAMETERS and _scope(f) == (named[1] or ""))
    paths = (path for flag in own for path in _archives(flag))
    if not (entry := next(filter(None, (entries_of(path).get(named[2]) for path in paths)), None)):
        raise ValueError(f"no archive has the parameter {named[2]}")
    if entry.is_splat:
        data = np.resize(np.frombuffer(entry.splat_pattern, np.uint8), entry.length)
    else:
        data = np.frombuffer(entry.file_view, np.uint8)
    return data.view(type_.dtype).reshape(dims)


@functools.cache
def entries_of(archive: Path) -> dict[str, Any]:
    """The entries of a parameter archive, by their keys."""
    from iree.runtime import ParameterIndex  # type: ignore[import-untyped]  # Seldom needed.

    index = ParameterIndex()
    try:
        index.load(str(archive))
    except (RuntimeError, ValueError, LookupError) as error:
        raise TriageError(
            f"The parameters in {archive} cannot be read: {error}.", "Get the whole file again."
        ) from error
    atexit.register(entries_of.cache_clear)  # Or nanobind reports the entries as leaked.
    return dict(index.items())


def _archives(flag: str) -> list[Path]:
    return files_read(Command(RUNTIME, (flag,)))


def _scope(flag: str) -> str:
    found = re.match(rf"{PARAMETERS}=([^=/]*)=", flag)
    return found[1] if found else ""


@functools.lru_cache(maxsize=8)
def _archive(entries: tuple[tuple[str, str], ...]) -> Path:
    """Past a total size, an entry repeats one value and takes no room."""
    from iree.runtime import ParameterIndex

    index, room = ParameterIndex(), _MOST_SEEDED_BYTES
    for number, (key, text) in enumerate(dict(entries).items()):
        if not (type_ := ValueType.of(text)):
            continue
        count, random = math.prod(n or 1 for n in type_.dims or ()), np.random.default_rng(number)
        size = count * type_.dtype.itemsize
        drawn = count if size <= room else 1
        values = random.integers(0, 2, drawn) if type_.is_integer else random.normal(0, 0.5, drawn)
        raw = values.astype(type_.dtype).view(np.uint8)
        if size <= room:
            index.add_buffer(key, raw)
            room -= size
        else:
            index.add_splat(key, raw, size)
    path = process.lasting_scratch() / "seeded.irpa"
    index.create_archive_file(str(path))
    return path
