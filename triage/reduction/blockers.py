"""Finds each distinct failure of a model, by cutting one culprit after the other."""

import itertools
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from reducers.engine import Effort
from reducers.mlir import functions
from reducers.mlir.functions import is_support, isolate, working_ops
from reducers.mlir.ir import Module, Op, op_name
from reducers.mlir.passes.inline import without_calls
from reducers.mlir.types import SCALAR, can_be_argument, can_be_result
from triage.core.case import Call, ToolCase
from triage.core.kinds.table import headline, same_bug
from triage.core.outcome import Failed, Passed
from triage.execution.options import Options
from triage.execution.runtime.entry import public_arguments
from triage.execution.runtime.values import arrays_of
from triage.execution.steps import execute
from triage.execution.timing import lenient
from triage.reduction.forms import generic_form
from triage.reduction.problem import AnyProblem
from triage.reduction.problems.choosing import problem_for
from triage.reduction.recording import entry_of, given_values, values_of, with_recorded_inputs
from triage.reproduction.attempts import Occurrence
from triage.system import process

_MOST_LOOKALIKES = 24
_LONGEST_SETTING = 200
_Seen = Occurrence[ToolCase]


def _name(op: Op) -> str:
    """The op's name, with its target if it is a custom call."""
    target = (op.get("call_target_name") or "").strip('"')
    return f"{op.name} @{target}" if target else op_name(op)


@dataclass
class Blocker:
    """A failure with a small case for it. `count` is how often the model has its `op`."""

    small: _Seen
    op: str | None
    count: int
    ops_before: int | None


@dataclass
class Blockers:
    """Iterating finds them. Then each `count` is complete, and `rest` tells of what is left."""

    first: _Seen
    options: Options
    found: list[Blocker] = field(default_factory=list)
    rest_passes: bool = False
    rest: str = "The search was stopped before it came to the rest of the model."

    def __iter__(self) -> Iterator[Blocker]:
        seen: _Seen | None = self.first
        while seen:
            self.options.progress(f"looking for the culprit of: {headline(seen.failure)}")
            problem = problem_for(seen)
            left = problem.cut_down(2, Effort(self.options.jobs))
            whole = _whole(seen, problem) if isinstance(left, Module) else None
            culprits = _culprits(problem, whole, left) if whole else []
            if blocker := self._count(seen, problem, left, culprits):
                yield blocker
            seen = self._next(seen, whole, culprits)

    def _count(self, seen: _Seen, problem: AnyProblem, left: Any, ops: list[Op]) -> Blocker | None:
        """A new blocker, unless the culprit `ops` are more copies of an earlier one's."""
        name = _name(ops[0]) if ops else None
        for earlier in self.found:
            if earlier.op == name and same_bug(earlier.small.failure, seen.failure):
                earlier.count += len(ops)
                return None
        case = problem.to_keep(left)
        outcome = problem.oracle.confirm(lenient(problem.runner), case)
        if isinstance(outcome, Failed):
            seen = Occurrence(seen.runner, case, case, outcome)
        ops_before = self.found[0].ops_before if self.found else problem.ops
        self.found.append(Blocker(seen, name, len(ops), ops_before))
        return self.found[-1]

    def _next(self, seen: _Seen, whole: Module | None, culprits: list[Op]) -> _Seen | None:
        if not whole or (rest := without_ops(whole, culprits)) is None:
            self.rest = "The last culprit cannot be cut out, so the rest was not tried."
            return None
        rest.write(path := process.lasting_scratch() / seen.case.stored_name)
        case = ToolCase(path, seen.case.command, _call_of(rest, whole, seen))
        self.options.progress(f"trying the model without its {len(self.found)} culprits")
        outcome = execute(seen.runner, case)
        if isinstance(outcome, Failed):
            return Occurrence(seen.runner, case, case, outcome)
        self.rest_passes = isinstance(outcome, Passed)
        done = "compiles, and its results are right" if outcome.ran else "compiles"
        why_not = outcome.failure and f"cannot be tried: {headline(outcome.failure)}"
        self.rest = f"Without them, the rest {why_not or f'of the model {done}.'}"
        return None


def _whole(seen: _Seen, problem: AnyProblem) -> Module:
    """The whole program, which is printed again if the problem starts from a part of it."""
    whole = generic_form(seen.runner, seen.case) if problem.oracle.first_wrong else None
    return replace(without_calls(whole or problem.start), data=problem.start.data)


def _call_of(rest: Module, whole: Module, seen: _Seen) -> Call | None:
    """A call in which the reference's values stand in for the ops that were cut out.

    Without them there is none, since made-up values can fail as the model never would.
    """
    given = seen.case.call
    if not (given and given.reference and (entry := entry_of(whole, given.function))):
        return None
    inputs = (seen.outcome.call or given).inputs or with_recorded_inputs(whole, given).inputs
    call = Call(entry.function.symbol, inputs, None, given.reference, given.flags)
    data = given_values(entry, arrays_of(inputs))
    cut = [value for value in public_arguments(rest) if value.id not in data]
    if not entry.function.producers().keys() >= set(cut):
        return None
    if cut and len(entry.function.blocks) == 1:
        data |= values_of(seen.runner, call, whole, entry.function, cut, given.reference)
    is_known = all(value.id in data for value in cut)
    return with_recorded_inputs(replace(rest, data=data), call) if is_known else None


def _culprits(problem: AnyProblem, whole: Module, left: Module) -> list[Op]:
    """The ops of `whole` that fail as what is `left` does. Of several, the rarest is blamed."""
    producers = whole.root.producers()
    kinds = {op: _fingerprint(op, producers) for op in functions.editable(whole.root) if op.results}
    bodies = (block for entry in functions.entry_points(left) for block in entry.blocks)
    kept = [op for block in bodies for op in working_ops(block)]
    own = list(filter(None, (_original(op, kinds) for op in kept)))
    if not own:
        return []
    copies = Counter(kinds.values())
    chosen = min(reversed(own), key=lambda op: copies[kinds[op]])
    failing = {kinds[chosen]}
    # At other shapes it may well compile, so each is tried alone, which costs next to nothing.
    sought = _without_shapes(chosen)
    alike = {kinds[op]: op for op in kinds if len(own) == 1 and _without_shapes(op) == sought}
    for kind, op in itertools.islice(alike.items(), _MOST_LOOKALIKES):
        function = next((each for each in functions.entry_points(whole) if op in each.walk()), None)
        if kind not in failing and function and problem.accepts(isolate(whole, function, [op])):
            failing.add(kind)
    return [op for op, kind in kinds.items() if kind in failing]


def _original(op: Op, among: Collection[Op]) -> Op | None:
    """The op that `op` was made from. Edits keep locations, and all but inlining keep ids."""
    alike = [each for each in among if _name(each) == _name(op)]
    alike = [each for each in alike if each.location == op.location] or alike
    ids = {value.id for value in op.results}
    same = (each for each in alike if ids.intersection(value.id for value in each.results))
    typed = (e for e in alike if [v.type for v in e.results] == [v.type for v in op.results])
    return next(itertools.chain(same, typed, alike), None)


def _without_shapes(op: Op) -> tuple[object, ...]:
    types = " ".join(value.type for value in (*op.operands, *op.results))
    return _name(op), *dict.fromkeys(SCALAR.findall(types)), *(each.name for each in op.walk())


def _fingerprint(op: Op, producers: dict[Any, Op]) -> tuple[object, ...]:
    """Equal for copies of one op: those with the same types, settings and small constants."""
    behind = (producers.get(value) for value in op.operands)
    constants = (_fingerprint(each, producers) for each in behind if each and _is_setting(each))
    settings = (text for text in op.settings.values() if len(text) < _LONGEST_SETTING)
    types = (value.type for value in (*op.operands, *op.results))
    return *_without_shapes(op), *types, *settings, *constants


def _is_setting(op: Op) -> bool:
    return is_support(op) and not any("tensor<" in v.type and "f" in v.type for v in op.results)


def without_ops(module: Module, culprits: list[Op]) -> Module | None:
    """The culprits' results become arguments. Their operands are returned, and so stay alive."""
    changed, left = {}, set(culprits)
    for function in functions.entry_points(module):
        gone = [op for op in function.walk() if op in left]
        left -= set(gone)
        inner = {value for op in gone for value in op.defined()}
        cut = function.replacing(dict.fromkeys(gone, ()))
        entering = sorted(inner & cut.used())
        if not all(can_be_argument(value.type) for value in entering):
            return None
        computed = {value for op in working_ops(cut.blocks[0]) for value in op.results}
        leaving = {v for op in gone for v in op.inputs if v in computed and can_be_result(v.type)}
        if gone:
            ends = cut.returns
            more = sorted(leaving - set(cut.returned))
            cut = cut.replacing({e: [replace(e, operands=(*e.operands, *more))] for e in ends})
            arguments = (*cut.arguments, *entering)
            changed[function] = [functions.with_arguments(cut, arguments)]
    return functions.pruned(module, module.root.replacing(changed)) if changed else None
