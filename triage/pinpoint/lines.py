"""The lines of the input that stand behind a failure."""

import re
from collections.abc import Iterable
from pathlib import Path

from reducers.mlir import parser
from reducers.mlir.ir import Op
from reducers.mlir.module import Module
from triage.failure.model import Failure
from triage.pinpoint.passes import FailingPass

# These carry the location of the whole function, or of wherever a constant was first used.
_SCAFFOLDING = re.compile(r"(?:hal|flow|stream|util|func|builtin|iree_\w+)\.|.*constant", re.I)


def pointed_at(failure: Failure, program: Path, module: Module | None) -> list[int]:
    """The lines that a diagnostic names, unless that is only a function or the module."""
    named = [place.line for place in failure.locations if Path(place.file).name == program.name]
    wholes = [op for op in module.root.walk() if op.symbol or op is module.root] if module else []
    skipped = lines_of(module, wholes, program) if module else []
    return sorted(set(named) - set(skipped))


def in_dispatch(failed: FailingPass, program: Path) -> list[int]:
    """The lines that went into the failing dispatch. `failed.before` must be generic."""
    try:
        module = parser.read(failed.before)
    except parser.ParseError:
        return []
    owners = [op for op in module.root.walk() if failed.dispatch and op.symbol == failed.symbol]
    ops = [op for owner in owners for op in owner.walk() if not _SCAFFOLDING.match(op.name)]
    return lines_of(module, ops, program)


def lines_of(module: Module, ops: Iterable[Op], program: Path) -> list[int]:
    places = (place for op in ops for place in module.places(op))
    return sorted({line for file, line, _ in places if Path(file).name == program.name and line})
