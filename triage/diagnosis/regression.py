"""regression.mlir, as IREE's tests are: a pass into FileCheck, or checks of a wrong result."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from pathlib import Path

from reducers.engine import Engine
from reducers.flags import passes
from reducers.mlir import functions
from reducers.mlir.ir import Block, Module, Op, Value
from reducers.mlir.passes.erase import CALLERS, SYMBOLS
from reducers.mlir.passes.window import WINDOW
from reducers.mlir.types import shaped
from reducers.model import Answer, Schedule
from triage.core.blame import Blame, Nature
from triage.core.case import Build, Call, Command, FileCheck, Launcher, ToolCase, Verbatim
from triage.core.failure.messages import split_printed_op
from triage.core.kinds.table import is_at_a_limit, is_crash, same_bug
from triage.core.outcome import Failed, Passed
from triage.execution.pinpoint.cause import ONLY_CHECKS, must_remove
from triage.execution.pinpoint.dumps import Compilation
from triage.execution.pinpoint.trace import input_of, stored_pipeline, without_pipeline
from triage.execution.references.builds import compiler_of
from triage.execution.runner import Runner
from triage.execution.runtime.comparison import Comparison, comparisons_in, is_float
from triage.execution.runtime.entry import find_entry
from triage.execution.runtime.values import Array, ValueType, arrays_of, spelled, written_out
from triage.execution.steps import execute
from triage.projects.flag_roles import files_read
from triage.projects.iree.devices import run_step
from triage.projects.iree.tools import CHECKER, COMPILE_TO, COMPILER, RUNTIME
from triage.projects.table import project_of
from triage.reduction.forms import as_people_write_it, generic_form
from triage.reproduction.attempts import Occurrence
from triage.sources.commands.pipes import PIPELINE
from triage.sources.folder.record import REGRESSION
from triage.system import process

_LARGEST = 100_000
_MOST_CHECKS = 4
_MOST_ELEMENTS = 4096
_FUNCTION = re.compile(r"\bfunc (?:public |private )?@([\w$.-]+)")
_OP = re.compile(r'^\s*(?:%[^=\n]+ = )?"?([a-z]\w*\.[\w.]+)', re.MULTILINE)
_SUPPORT = re.compile(
    r"const|empty|func$|module|return$|yield$|condition$|^(?:hal|builtin|check)\."
)
_PASS_OPTIONS = re.compile(r"\{(?:[^{}]|\{[^{}]*\})*\}")
_VERIFY_DIAGNOSTICS = "--verify-diagnostics"


@dataclass(frozen=True)
class RegressionTest:
    """The file, and a sentence on what it was seen to do or on why there is none."""

    path: Path | None
    seen: str


def regression_test(
    seen: Occurrence[ToolCase], blame: Blame, one_pass: Path | None, newer: Sequence[Runner]
) -> RegressionTest | None:
    """The narrowest test that fails and passes on one of `newer`, else that a fix can make pass."""
    runner, failure, cause = seen.runner, seen.failure, blame.cause
    if is_at_a_limit(failure):  # A test suite has its own limits, and we would wait for ours.
        return None
    if cause and cause.nature is Nature.REFUSAL:
        return RegressionTest(None, f"There is no {REGRESSION}, since no fix is to be expected.")
    gone = [f"//   CHECK-NOT:   {cause.op}"] if cause and must_remove(cause) else []
    fails, failing = f"{REGRESSION} fails on {runner.toolchain.version}", []
    for test in _forms(seen, blame, one_pass):
        outcome = execute(runner, test)
        is_left = gone and isinstance(outcome, Passed) and not _holds_on(runner, test, gone)
        failing += [test] if is_left or same_bug(failure, outcome.failure) else []
        # A wider form is only of use if it can be seen to pass.
        if failing and not newer and _can_be_fixed(failing[-1], seen):
            break
    # The nearest release with the fix has the fewest other changes.
    for fixed, test in product(reversed(newer), failing):
        if (checks := _checks_from(fixed, test)) and _holds_on(fixed, test, [*gone, *checks]):
            path = _written(test, [*gone, *checks]).program
            return RegressionTest(path, f"{fails}, and passes on {fixed.toolchain.version}.")
    hopeful = next((test for test in failing if _can_be_fixed(test, seen)), None)
    if not hopeful:
        return RegressionTest(None, f"There is no {REGRESSION}: a fix could pass none of ours.")
    # SPIR-V alone spells its terminator in another way.
    returns = re.search(r"\breturn\b", hopeful.program.read_text(encoding="latin-1"))
    ends = ["//       CHECK:   return"] if returns and "spirv" not in str(hopeful.command) else []
    said = f"{fails}. No build with the fix was at hand, so it was never seen to pass."
    if not is_crash(failure):
        comments = [] if gone else ["// This must not give an error."]
        return RegressionTest(_written(hopeful, gone or ends, *comments).program, said)
    if refusal := _as_a_refusal(hopeful, newer, fails):
        return refusal
    op = cause.op if cause and cause.op in ops_in(hopeful.program.read_text("latin-1")) else "op"
    alternative = (
        "If this input should be refused instead, put `// expected-error @+1 {{MESSAGE}}` above "
        f"the {op}, and run it with {_VERIFY_DIAGNOSTICS} in place of FileCheck."
    )
    path = _written(hopeful, ends, "// This must not crash.").program
    return RegressionTest(path, f"{said} {alternative}")


def _can_be_fixed(test: ToolCase, seen: Occurrence[ToolCase]) -> bool:
    """Whether the test runs more than a pass that is right to refuse what it is given."""
    pipeline = test.command.value(PIPELINE) or ""
    if test.command.tool == COMPILER or not pipeline or len(passes(pipeline)) > 1:
        return True
    name = _PASS_OPTIONS.sub("", pipeline)
    is_crash_in_it = is_crash(seen.failure) and "serializ" not in name
    return test.command == seen.case.command or is_crash_in_it or not ONLY_CHECKS.search(name)


def _checks_from(fixed: Runner, test: ToolCase) -> list[str]:
    """CHECK lines for the first few ops that `fixed` leaves: those that it made, if it made any."""
    given = test.program.read_text(encoding="latin-1")
    outcome, output = fixed.compile_text(given, test.command)
    below = output.partition(_label(given))[2].partition("\n")[2]
    telling = ops_in(below)
    made = [name for name in telling if name not in given] or telling or _OP.findall(below)
    names = islice(dict.fromkeys(made or re.findall(r"\breturn\b", below)), _MOST_CHECKS)
    return [] if outcome.failure else [f"//       CHECK:   {name}" for name in names] or [""]


def _holds_on(runner: Runner, test: ToolCase, checks: Sequence[str]) -> bool:
    return isinstance(execute(runner, replace(_written(test, checks), checks=FileCheck())), Passed)


def _as_a_refusal(test: ToolCase, newer: Sequence[Runner], fails: str) -> RegressionTest | None:
    """The test with `expected-error`, if a newer release gives an error in place of the crash."""
    for fixed in newer if test.command.tool != COMPILER else ():
        outcome = execute(fixed, test)
        if not isinstance(outcome, Failed) or not (places := outcome.failure.locations):
            continue
        lines = test.program.read_text(encoding="latin-1").splitlines()
        words = split_printed_op(outcome.failure.message)[0]
        lines.insert(places[0].line - 1, f"  // expected-error @+1 {{{{{words}}}}}")
        command = test.command.setting(_VERIFY_DIAGNOSTICS)
        refusal = _saved("\n".join([f"// RUN: {_run_line(command)} %s", "", *lines, ""]), command)
        if isinstance(execute(fixed, refusal), Passed):
            version = fixed.toolchain.version
            return RegressionTest(refusal.program, f"{fails}, and passes on {version}.")
    return None


def _label(text: str) -> str:
    return next((f"@{name}" for name in _FUNCTION.findall(text)), "module")


def _forms(seen: Occurrence[ToolCase], blame: Blame, one_pass: Path | None) -> Iterator[ToolCase]:
    """The causing pass alone, first without the options that a reproducer spells out."""
    runner, case, cause = seen.runner, seen.case, blame.cause
    tool = project_of(case.command.tool).printer(case.command.tool)
    program: Path | None = one_pass or case.program
    pipeline = stored_pipeline(one_pass) if one_pass else case.command.value(PIPELINE)
    if cause and cause.op and cause.is_left_over:
        program, pipeline = _before_the_cause(Compilation(runner, case), cause.pass_name, cause.op)
    commands: list[tuple[Path, Command]] = []
    if program and pipeline:
        pipelines = dict.fromkeys([_PASS_OPTIONS.sub("", pipeline), pipeline])
        # A pass may read a flag, such as the target that a test stands in.
        kept = case.command.flags if tool == case.command.tool else ()
        flags = [flag for flag in kept if "=" in flag and "pipeline" not in flag]
        for more, each in product(dict.fromkeys([(), tuple(flags)]), pipelines):
            commands.append((program, Command(tool, (*more, f"{PIPELINE}={each}"))))
    stop = [f"{COMPILE_TO}={blame.phase or 'vm'}"] if case.command.tool == COMPILER else []
    commands.append((case.program, case.command.setting(*stop)))
    for path, command in commands:
        if path.stat().st_size <= _LARGEST and not files_read(command):
            text = without_pipeline(path.read_text(encoding="latin-1"))
            yield _saved(_with_descriptive_name(text, case.program), command)


def _before_the_cause(step: Compilation, pass_name: str, op: str) -> tuple[Path | None, str | None]:
    """The IR around `op`, as it is before the pass that leaves it, and its pipeline."""
    if not (found := input_of(step, pass_name, op)):
        return None, None
    module, pipeline = found
    # A fix may as well decompose the op as lower it.
    decomposes = re.compile(rf"{op.partition('.')[0]}-.*decompos").match
    before = next(filter(decomposes, step.passes()), None)
    if before not in (None, pass_name):
        pipeline = pipeline.replace(pass_name, f"{before},{pass_name}")

    def has_the_op(candidate: Module, _cancel: object) -> Answer:
        return Answer.SAME if f'"{op}"' in candidate.text else Answer.PASSES

    small = Engine(module, has_the_op).run(Schedule([[SYMBOLS, CALLERS, WINDOW]]))
    text = _custom_form(step.runner, small, step.case.command)
    return (_saved(text, step.case.command).program, pipeline) if text else (None, None)


def _custom_form(runner: Runner, module: Module, command: Command) -> str | None:
    module.write(path := process.lasting_scratch() / REGRESSION)
    return as_people_write_it(runner, ToolCase(path, command))


def ops_in(text: str) -> list[str]:
    """The names of the ops that do the work of some IR in custom form, in order."""
    return [name for name in _OP.findall(text) if not _SUPPORT.search(name)]


def _with_descriptive_name(text: str, program: Path) -> str:
    """The IR with its first function named after the last op of `program`, and its element type."""
    with program.open(encoding="latin-1") as file:
        source = file.read(_LARGEST)
    ops = [found for found in _OP.finditer(source) if not _SUPPORT.search(found[1])]
    if not ops or not (function := _FUNCTION.search(text)):
        return text
    line = source[ops[-1].start(1) :].partition("\n")[0]
    quoted = re.match(r'[\w.]+ "([\w.]+)"', line)  # As in torch.operator "onnx.Resize".
    element = re.findall(r"(?<![a-wyz_])(?:[su]?i|b?f)\d+\w*", line.rpartition(" : ")[2])[:1]
    name = "_".join([(quoted or ops[-1])[1].rpartition(".")[2].lower(), *element])
    is_taken = re.search(rf"@{re.escape(name)}(?![\w$.-])", text)
    return text if is_taken else re.sub(rf"@{re.escape(function[1])}(?![\w$.-])", f"@{name}", text)


def _written(test: ToolCase, checks: Sequence[str], *comments: str) -> ToolCase:
    text, header = test.program.read_text("latin-1"), f"{_run_line(test.command)} %s"
    lines = [f"// RUN: {header} | {FileCheck.tool} %s", "", *comments, text.rstrip()]
    return _saved("\n".join([*lines, f"// CHECK-LABEL: {_label(text)}", *checks, ""]), test.command)


def _run_line(command: Command) -> str:
    """The command as a RUN line has it, with quotes around values only."""
    pairs = (flag.partition("=") for flag in command.flags)
    flags = (f"{name}{mark}{value and shlex.quote(value)}" for name, mark, value in pairs)
    return " ".join([command.tool, *flags]).replace("%", "%%").replace("\n", " ")


def _saved(text: str, command: Command) -> ToolCase:
    (path := process.lasting_scratch() / REGRESSION).write_text(text, encoding="latin-1")
    return ToolCase(path, command)


def check_test(runner: Runner, case: ToolCase, failed: Failed) -> RegressionTest | None:
    """The test, if it was seen to fail. The reference stands in for a build with the fix."""
    if not (case.call and failed.call and (module := generic_form(runner, case))):
        return None
    call = Call(flags=case.call.flags, launcher=replace(case.call.launcher, tool=CHECKER))
    if files_read(case.command) or files_read(Command(RUNTIME, call.flags)):
        return None
    seen = f"{REGRESSION} fails on {runner.toolchain.version}"
    if not (checking := _with_checks(module, runner, failed.call, failed)):
        path = _with_expected_output(runner, case, case.call)
        return RegressionTest(path, f"{seen}. It was never seen to pass.") if path else None
    if not (text := _custom_form(runner, checking, case.command)):
        return None
    test = _running(_with_descriptive_name(text, case.program), case.command, call)
    if not same_bug(failed.failure, execute(runner, test).failure):
        return None
    path = test.program
    if isinstance(build := case.call.reference, Build):
        other, command = compiler_of(build, runner)
        on_it = Call(flags=build.run_flags, launcher=Launcher(CHECKER))
        outcome = execute(other, ToolCase(path, command, on_it))
        if isinstance(outcome, Passed) and not outcome.omitted:
            return RegressionTest(path, f"{seen}, and passes as the reference compiles it.")
    return RegressionTest(path, f"{seen}. It was never seen to pass.")


def _with_expected_output(runner: Runner, case: ToolCase, call: Call) -> Path | None:
    """For types that no check takes, such as torch's: the case itself, with its values inline."""
    if not isinstance(call.expect, Verbatim):
        return None
    call = spelled(call, process.lasting_scratch(), written_out)
    if files_read(run_step(case.command, call, "-")):
        return None
    test = _running(case.program.read_text(encoding="latin-1"), case.command, call)
    return test.program if execute(runner, test).failure else None


def _running(text: str, command: Command, call: Call) -> ToolCase:
    """A test that compiles the program, and pipes the module into the call."""
    first, second = _run_line(command), _run_line(run_step(command, call, "-"))
    test = _saved(f"// RUN: {first} %s | \\\n// RUN:   {second}\n\n{text}", command)
    return replace(test, call=call)


def _with_checks(module: Module, runner: Runner, call: Call, failed: Failed) -> Module | None:
    """The program with constants for its arguments, and checks in place of its results."""
    entry = find_entry(module, call.function)
    if not entry or len(entry.function.blocks) > 1:
        return None
    function, ids = entry.function, functions.fresh_ids(module)
    arguments, results = function.arguments, function.returned
    inputs = [array for array in arrays_of(call.inputs) if array is not None]
    pairs = [(results[each.index], each) for each in comparisons_in(failed, runner.tolerance)]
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
