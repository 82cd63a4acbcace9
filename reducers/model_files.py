"""Drops the nodes of a model file, such as an `.onnx` one, that only its framework can read."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from reducers.model import Pass, Schedule
from reducers.search import narrowing


@dataclass(frozen=True, eq=False)
class ModelFile:
    path: Path
    nodes: int

    @cached_property
    def size(self) -> tuple[int, ...]:
        return self.nodes, self.path.stat().st_size

    @cached_property
    def digest(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def schedule(cut: Callable[[ModelFile, Sequence[int]], ModelFile | None]) -> Schedule[ModelFile]:
    """`cut` makes a valid model of the nodes at these positions, if it can."""

    def apply(model: ModelFile, dropped: Sequence[int]) -> ModelFile | None:
        kept = sorted(set(range(model.nodes)) - set(dropped))
        return cut(model, kept) if kept else None

    return Schedule([[Pass("nodes", lambda model: range(model.nodes), apply, narrowing)]])
