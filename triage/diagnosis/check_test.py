"""regression.mlir for a wrong result: a test in the check dialect, as IREE's end-to-end ones."""

from collections.abc import Iterator
from dataclasses import replace

from reducers.mlir import functions
from reducers.mlir.ir import Block, Op, Value
from reducers.mlir.module import Module
from reducers.mlir.types import shaped
from triage.core.call import Build, Call, Launcher, Verbatim
from triage.core.case import ToolCase
from triage.core.command import Command
from triage.core.kinds.table import same_bug
from triage.core.outcome import Failed, Passed
from triage.diagnosis.regression import RegressionTest, run_line, with_descriptive_name
from triage.execution.runner import Runner
from triage.execution.runtime.comparison import Comparison, is_float
from triage.execution.runtime.entry import find_entry
from triage.execution.runtime.values import Array, ValueType, arrays_of, with_values_written_out
from triage.execution.steps import execute
from triage.projects.flag_roles import files_read
from triage.projects.iree import find
from triage.projects.iree.devices import run_step
from triage.projects.iree.tools import CHECKER, RUNTIME
from triage.projects.iree.translate import translate
from triage.reduction.forms import as_people_write_it, generic_form
from triage.sources.folder.record import REGRESSION
from triage.system import process

_MOST_ELEMENTS = 4096


def check_test(runner: Runner, case: ToolCase, failed: Failed) -> RegressionTest | None:
    """The test, if it was seen to fail. The reference stands in for a build with the fix."""
    if not (case.call and failed.call and (module := generic_form(runner, case))):
        return None
    call = Call(flags=case.call.flags, launcher=replace(case.call.launcher, tool=CHECKER))
    step = run_step(case.command, call, "-")
    if files_read(case.command) or files_read(Command(RUNTIME, call.flags)):
        return None
    if not (checking := _with_checks(module, runner, failed.call, failed)):
        return _with_expected_output(runner, case, case.call)
    checking.write(path := process.lasting_scratch() / REGRESSION)
    if not (text := as_people_write_it(runner, ToolCase(path, case.command))):
        return None
    header = f"// RUN: {run_line(case.command)} %s | \\\n// RUN:   {run_line(step)}"
    path.write_text(f"{header}\n\n{with_descriptive_name(text, case.program)}", encoding="latin-1")
    if not same_bug(failed.failure, execute(runner, ToolCase(path, case.command, call)).failure):
        return None
    seen = f"{REGRESSION} fails on {runner.toolchain.version}"
    if isinstance(build := case.call.reference, Build):
        toolchain = build.toolchain and find.resolve(build.toolchain, runner.downloads)
        other = replace(runner, toolchain=toolchain or runner.toolchain)
        on_it = Call(flags=build.run_flags, launcher=Launcher(CHECKER))
        command = translate(build.compile, other.toolchain)[0]
        outcome = execute(other, ToolCase(path, command, on_it))
        if isinstance(outcome, Passed) and not outcome.omitted:
            return RegressionTest(path, f"{seen}, and passes as the reference compiles it.")
    return RegressionTest(path, f"{seen}. It was never seen to pass.")


def _with_expected_output(runner: Runner, case: ToolCase, call: Call) -> RegressionTest | None:
    """For types that no check takes, such as torch's: the case itself, with its values inline."""
    if not isinstance(call.expect, Verbatim):
        return None
    call = with_values_written_out(call, process.lasting_scratch())
    if files_read(step := run_step(case.command, call, "-")):
        return None
    header = f"// RUN: {run_line(case.command)} %s | \\\n// RUN:   {run_line(step)}"
    text = f"{header}\n\n{case.program.read_text(encoding='latin-1')}"
    (path := process.lasting_scratch() / REGRESSION).write_text(text, encoding="latin-1")
    if not execute(runner, ToolCase(path, case.command, call)).failure:
        return None
    version = runner.toolchain.version
    return RegressionTest(path, f"{REGRESSION} fails on {version}. It was never seen to pass.")


def _with_checks(module: Module, runner: Runner, call: Call, failed: Failed) -> Module | None:
    """The program with constants for its arguments, and checks in place of its results."""
    entry = find_entry(module, call.function)
    if not entry or len(entry.function.blocks) > 1:
        return None
    function, ids = entry.function, functions.fresh_ids(module)
    arguments, results = functions.arguments(function), functions.returned(function)
    inputs = [array for array in arrays_of(call.inputs) if array is not None]
    pairs = [
        (value, Comparison(0, actual, expected, runner.tolerance))
        for value, actual, expected in zip(results, failed.outputs, failed.expected, strict=False)
        if expected is not None
    ]
    arrays = [*inputs, *(each.expected for _, each in pairs)]
    are_tensors = all(value.type.startswith("tensor<") for value in (*arguments, *results))
    is_small = sum(array.size for array in arrays) <= _MOST_ELEMENTS
    if not (pairs and are_tensors and is_small and len(inputs) == len(arguments)):
        return None
    *body, end = function.blocks[0].ops
    ops = [op for pair in zip(arguments, inputs, strict=True) for op in _given(*pair, ids)]
    ops += [*body, *(op for pair in pairs for op in _checked(*pair, ids))]
    test = functions.with_body(function, (Block("^bb0", (), (*ops, replace(end, operands=()))),))
    return module.with_root(module.root.replacing({function: [test]}))


def _given(argument: Value, array: Array, ids: Iterator[int]) -> list[Op]:
    static, literal = _literal(argument.type, array)
    constant = Value(next(ids), static) if static != argument.type else argument
    made = Op("util.unfoldable_constant", (), (constant,), attributes={"value": literal})
    if constant is argument:
        return [made]
    # A cast alone would be folded away, and the dimensions with it.
    cast = Value(next(ids), argument.type)
    hidden = Op("util.optimization_barrier", (cast,), (argument,))
    return [made, Op("tensor.cast", (constant,), (cast,)), hidden]


def _checked(result: Value, compared: Comparison, ids: Iterator[int]) -> list[Op]:
    static, literal = _literal(result.type, compared.expected)
    value = Value(next(ids), static) if static != result.type else result
    casts = [] if value is result else [Op("tensor.cast", (result,), (value,))]
    name, settings = "check.expect_eq_const", {"value": literal}
    if is_float(compared.actual):
        name, settings["atol"] = "check.expect_almost_eq_const", f"{compared.threshold():.1e} : f32"
    return [*casts, Op(name, (value,), attributes=settings)]


def _literal(type_: str, array: Array) -> tuple[str, str]:
    """The type with the array's dimensions, and the array as an attribute of that type."""
    shape, known = shaped(type_), ValueType.of(type_)
    static = str(shape.with_dims(array.shape)) if shape else type_
    array = known.holding(array).array if known else array
    elements = f'"0x{array.tobytes().hex()}"' if is_float(array) else str(array.tolist()).lower()
    return static, f"dense<{elements}> : {static}"
