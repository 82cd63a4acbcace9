"""Runs a test in the check dialect, as iree-check-module does.

The wheels lack that tool, so each function is made to return the operands of its checks, and we
compare those by the rules of IREE's `runtime/src/iree/modules/check/module.cc`.
"""

import re
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reducers.mlir import functions
from reducers.mlir.ir import Op, Value
from reducers.mlir.module import Module
from triage.core.call import Call, Tolerance, Verbatim
from triage.core.case import ToolCase
from triage.core.failure.model import Cause, Stage
from triage.core.kinds.not_started import cannot_run
from triage.core.kinds.wrong_result import wrong_result
from triage.core.outcome import Failed, Outcome, Passed
from triage.execution.runtime.comparison import Comparison, is_float
from triage.execution.runtime.compiled import Compiled, compiling
from triage.execution.runtime.entry import public_functions
from triage.execution.runtime.values import Array, ValueType, type_of
from triage.projects.iree.calls import for_the_runtime
from triage.projects.iree.tools import CHECKER, RUNTIME
from triage.system import process
from triage.system.progress import counted

_DEFAULT_ATOL = 1e-4
_FAILED_TEST = re.compile(r"^\[  FAILED  \] \w+\.(\S+)", re.MULTILINE)


@dataclass(frozen=True)
class Check:
    """A check op with the values that it looks at, and any op that has to make one of them."""

    op: Op
    values: tuple[Value, ...]
    constant: Op | None = None

    @property
    def tolerance(self) -> Tolerance:
        if "almost" not in self.op.name:
            return Tolerance(0, 0)
        return Tolerance(self._number("rtol", 0), self._number("atol", _DEFAULT_ATOL))

    def expected(self, arrays: Sequence[Array]) -> Array:
        """What the first of its values should be."""
        if len(arrays) == 2:
            return arrays[1]
        is_false = self.op.name.endswith("_false")
        return np.where(arrays[0] != 0, arrays[0], True) * (not is_false)

    def complaint(self, actual: Array, expected: Array) -> str | None:
        """How the values differ, if the check fails."""
        compared = Comparison(0, actual, expected, self.tolerance)
        wrong = compared.wrong()
        if compared.are_alike and is_float(actual) and "almost" not in self.op.name:
            bits = f"V{actual.dtype.itemsize}"  # Even 0 and -0 differ.
            wrong = np.asarray(actual.view(bits) != expected.view(bits))
        return compared.describe(wrong).replace("result 0", "its operand") if wrong.any() else None

    def _number(self, key: str, default: float) -> float:
        text = (self.op.get(key) or str(default)).partition(" :")[0]
        return struct.unpack(">f", bytes.fromhex(text[2:]))[0] if "x" in text else float(text)


def has_checks(module: Module | None) -> bool:
    return module is not None and any(map(_is_check, module.root.walk()))


def run_checks(module: Compiled, call: Call) -> Outcome:
    """Runs every test function. The first check that fails is the failure."""
    is_real = call.launcher.name == CHECKER and (
        call.launcher.path or module.runner.toolchain.launcher(CHECKER)
    )
    if not is_real:
        return _by_returning(module, for_the_runtime(call))
    outcome = module.run(call)
    if not outcome.failure or not (failed := _FAILED_TEST.search(outcome.log)):
        return outcome
    ours = _by_returning(module, replace(for_the_runtime(call), function=failed[1]))
    theirs = Failed(wrong_result(f"{CHECKER} fails @{failed[1]}"), ran=True, log=outcome.log)
    return ours if isinstance(ours, Failed) else theirs


def _by_returning(module: Compiled, call: Call) -> Outcome:
    runner, folder = module.runner, process.lasting_scratch()
    if not (whole := runner.read(module.program, module.command, folder / "tree")):
        return Passed(omitted=(f"{CHECKER} is not here, and the test cannot be printed.",))
    ids = functions.fresh_ids(whole)
    tests = [op for op in public_functions(whole) if not _is_skipped(op)]
    if refused := next((op for op in tests if functions.arguments(op) or _has_results(op)), None):
        message = f"{CHECKER} refuses a test with arguments or results, such as @{refused.symbol}"
        return cannot_run(Stage.RUN, Cause.BAD_INPUT, message)
    chosen = {op: list(_checks(op, ids)) for op in tests if call.function in (None, op.symbol)}
    returning = _returning(whole, chosen)
    returning.write(program := folder / "returning.mlir")
    with compiling(runner, program, module.command, returning) as results:
        for function, checks in chosen.items():
            own = replace(call, function=function.symbol, reference=None)
            if isinstance(seen := results(own), Failed):
                return replace(seen, plain=_alone(module, whole, function, checks, own))
            if seen.failure:
                return seen
            outputs = iter(seen.outputs)
            for check in checks:
                arrays = [next(outputs) for _ in check.values]
                if complaint := check.complaint(arrays[0], expected := check.expected(arrays)):
                    stated = replace(own, expect=_stated(check, expected), reference=call.reference)
                    first = replace(check, values=check.values[:1], constant=None)
                    where = "".join(f" at line {place[1]}" for place in whole.places(check.op)[:1])
                    message = f"{check.op.name}{where} fails in @{function.symbol}: {complaint}"
                    plain = _alone(module, whole, function, [first], stated)
                    return Failed(wrong_result(message), plain=plain, ran=True, call=own)
    return _passed(whole, tests, chosen, call)


def _passed(whole: Module, tests: list[Op], chosen: dict[Op, list[Check]], call: Call) -> Passed:
    done = sum(map(len, chosen.values()))
    others = (op for function in tests if function not in chosen for op in function.walk())
    left = sum(map(_is_check, whole.root.walk())) - sum(map(_is_check, others)) - done
    omitted = [f"Without {CHECKER}, {counted(left, 'check')} could not be made."] * bool(left)
    omitted += [] if chosen else ["The module has no function that is a test."]
    note = f"{counted(done, 'check')} in {counted(len(chosen), 'function')} held, by {RUNTIME}."
    return Passed(True, (*call.omitted, *omitted), ran=True, notes=(note,))


def _is_skipped(function: Op) -> bool:
    name = function.symbol or ""
    return name.startswith("__") or "$" in name


def _has_results(function: Op) -> bool:
    return any(end.operands for end in functions.returns(function))


def _is_check(op: Op) -> bool:
    return op.name.startswith("check.expect_")


def _checks(function: Op, ids: Iterator[int]) -> Iterator[Check]:
    """Those whose operands can be returned: in the one block that returns, of a type we read."""
    ends = functions.returns(function)
    last = (op for block in function.blocks if [*block.ops[-1:]] == ends for op in block.ops)
    for op in filter(_is_check, last):
        values = tuple(value for value in op.operands if value.type != "!hal.device")
        if not ValueType.of(values[0].type):
            continue
        if given := op.get("value"):
            result = Value(next(ids), values[0].type)
            constant = Op("arith.constant", (), (result,), attributes={"value": given})
            yield Check(op, (*values, result), constant)
        else:
            yield Check(op, values)


def _returning(whole: Module, chosen: dict[Op, list[Check]]) -> Module:
    """The program with each of these functions returning what its checks look at."""

    def changed(function: Op, checks: list[Check]) -> Op:
        if not checks:
            return function
        end, values = functions.returns(function)[0], [v for each in checks for v in each.values]
        made = [each.constant for each in checks if each.constant]
        edits: dict[Op, list[Op]] = {op: [] for op in function.children() if _is_check(op)}
        edits[end] = [*made, replace(end, operands=tuple(values))]
        return functions.with_body(function, function.replacing(edits).regions[0])

    edits = {function: [changed(function, checks)] for function, checks in chosen.items()}
    return whole.with_root(whole.root.replacing(edits))


def _stated(check: Check, expected: Array) -> Verbatim:
    """What the check expects, as the runtime's flags say it."""
    element, bounds = type_of(expected).rpartition("x")[2], check.tolerance
    declared = ValueType.of(check.values[0].type) or ValueType(element, ())
    type_ = replace(declared, element=element) if is_float(expected) else declared
    flags = (f"--expected_{element}_threshold={bounds.atol:g}", f"--expected_rtol={bounds.rtol:g}")
    has_threshold = element in ("f16", "f32", "f64")
    return Verbatim((type_.holding(expected),), flags[: 1 + bool(bounds.rtol)] * has_threshold)


def _alone(
    module: Compiled, whole: Module, function: Op, checks: list[Check], call: Call
) -> ToolCase:
    """One test function as an ordinary case."""
    others = [op for op in public_functions(whole) if op.symbol not in whole.root.references]
    root = whole.root.replacing({op: [] for op in others if op is not function})
    kept = next(op for op in root.children() if op.symbol == function.symbol)
    program: Path = process.lasting_scratch() / module.program.with_suffix(".mlir").name
    _returning(whole.with_root(root), {kept: checks}).write(program)
    return ToolCase(program, module.command, call)
