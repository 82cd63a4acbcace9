"""What the bug needs, as near cases that pass tell it. The search has run most of them already."""

import itertools
import re
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from reducers.mlir.cut import working_ops
from reducers.mlir.functions import straight_entry_points
from reducers.mlir.module import Module
from reducers.mlir.passes.element_types import ELEMENT_TYPES
from reducers.mlir.passes.ranks import RANKS
from reducers.mlir.passes.sizes import ALL_SIZES, SIZES
from reducers.mlir.passes.window import WINDOW
from reducers.mlir.schedule import Passes
from reducers.mlir.types import SCALAR, dims_of, plainest
from reducers.model import Answer
from reducers.text import Text
from triage.core.command import Command
from triage.projects.iree.tools import COMPILE_TO
from triage.reduction.op_names import name_of
from triage.reduction.problem import Problem, Shortcuts

_CALLS_FOR_EACH_MORE = 10
_MOST_OPS = 3
_LARGEST = 200
_SHRINKING: tuple[Passes, ...] = ((SIZES, ALL_SIZES), (RANKS,))


@dataclass
class _Runs:
    """Answers from the search, and from as many more runs as are `left`."""

    problem: Problem[Any, Any]
    left: int

    def passed(self, candidate: Module | None) -> bool:
        return bool(candidate and self.problem.answer_given(candidate) is Answer.PASSES)

    def passes(self, candidate: Module | Text | None) -> bool:
        if candidate is None:
            return False
        if not (answer := self.problem.answer_given(candidate)) and self.left >= self.problem.tries:
            self.left -= self.problem.tries
            answer = self.problem(candidate, threading.Event())
        return answer is Answer.PASSES


def needs_of(problem: Problem[Any, Any], best: Any, calls: int) -> tuple[str, ...]:
    """A sentence for each thing that `best` cannot do without. It adds a tenth to the `calls`."""
    if not isinstance(best, Module) or best.op_count > _LARGEST:
        return ()
    runs = _Runs(problem, calls // _CALLS_FOR_EACH_MORE)
    finders: tuple[Callable[[Module, _Runs], Iterator[str]], ...] = (_types, _shapes, _ops)
    return tuple(sentence for find in finders for sentence in find(best, runs))


def how_they_ran(searched: Command, final: Command, shortcuts: Shortcuts) -> Iterator[str]:
    """A sentence on the runs of the near cases, unless they were with the case's own command."""
    stop = Command(searched.tool, shortcuts.flags).value(COMPILE_TO)
    dropped = [flag for flag in searched.flags if flag not in final.flags and "/" not in flag]
    ways = [f"through the phase {stop}"] * bool(stop) + [f"with {' '.join(dropped)}"] * bool(
        dropped
    )
    if ways:
        yield f"What passes here was compiled {', and '.join(ways)}."


def _types(best: Module, runs: _Runs) -> Iterator[str]:
    for scalar in ELEMENT_TYPES.sites(best):
        passing = [plainest(scalar)] * runs.passes(ELEMENT_TYPES.apply(best, [scalar]))
        # Recorded values and weights have their types, and attributes are written with i64.
        if passing and not best.data and "resource" not in best.text and scalar != "i64":
            passing += [s for s in _siblings(scalar) if runs.passes(_retyped(best, scalar, s))]
        if passing:
            yield f"It fails for {scalar}, and passes for {_listed(passing)}."


def _retyped(module: Module, old: str, new: str) -> Text:
    return Text(SCALAR.sub(lambda found: new if found[0] == old else found[0], module.text))


def _siblings(scalar: str) -> list[str]:
    """The types that differ from it in one respect."""
    if integer := re.fullmatch(r"([su]?)i(\d+)", scalar):
        near = [f"i{integer[2]}", f"{integer[1]}i32", *["i8"] * (int(integer[2]) < 8)]
    else:
        near = {"f16": ["bf16"], "bf16": ["f16"]}.get(scalar, ["f16"] * ("E" in scalar))
    return [each for each in dict.fromkeys(near) if each not in (scalar, plainest(scalar))]


def _shapes(best: Module, runs: _Runs) -> Iterator[str]:
    for passes in _SHRINKING:
        made = (each.apply(best, [site]) for each in passes for site in each.sites(best))
        passing = [each for each in made if each and runs.passed(each)]
        if passing and (change := _largest_change(best, max(passing, key=lambda m: m.size))):
            yield f"It fails at {change[0]}, and passes at {change[1]}."
            return


def _largest_change(before: Module, after: Module) -> tuple[str, str] | None:
    new = {value.id: dims_of(value.type) for value in after.root.defined()}
    pairs = ((dims_of(value.type), new.get(value.id)) for value in before.root.defined())
    changed = [(old, now) for old, now in pairs if now is not None and now != old]
    if not changed:
        return None
    old, now = max(changed, key=lambda pair: len(pair[0]))
    return _spelled(old), _spelled(now)


def _spelled(dims: tuple[int | None, ...]) -> str:
    sizes = "x".join("?" if dim is None else str(dim) for dim in dims)
    return f"size {sizes}" if len(dims) == 1 else sizes or "rank 0"


def _ops(best: Module, runs: _Runs) -> Iterator[str]:
    entries = straight_entry_points(best)
    ops = list(itertools.chain(*(working_ops(entry.blocks[0]) for entry in entries)))
    if not 1 < len(ops) <= _MOST_OPS or len(set(map(name_of, ops))) < len(ops):
        return
    if needed := [name_of(op) for op in ops if runs.passed(WINDOW.apply(best, [op]))]:
        yield f"It passes without {_listed(needed, 'or without')}."


def _listed(words: list[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, (", ".join(words[:-1]), words[-1])))
