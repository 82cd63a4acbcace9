"""The lines of the input that stand behind a failure."""

from collections.abc import Iterable
from pathlib import Path

from reducers.mlir.ir import Op
from reducers.mlir.module import Module
from triage.core.failure.model import Failure


def pointed_at(failure: Failure, program: Path) -> list[int]:
    """The lines of `program` that the failure's own locations name."""
    return [place.line for place in failure.locations if Path(place.file).name == program.name]


def telling(lines: Iterable[int], program: Path, module: Module | None) -> tuple[int, ...]:
    """The lines, without those that only begin a function or the module."""
    wholes = [op for op in module.root.walk() if op.symbol or op is module.root] if module else []
    return tuple(sorted(set(lines) - set(lines_of(module, wholes, program) if module else ())))


def lines_of(module: Module, ops: Iterable[Op], program: Path) -> list[int]:
    """The lines of `program` that these ops came from."""
    places = (place for op in ops for place in module.places(op))
    return sorted({line for file, line, _ in places if Path(file).name == program.name and line})
