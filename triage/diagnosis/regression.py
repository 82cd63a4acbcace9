"""regression.mlir for a failure of the compiler: one pass into FileCheck, as IREE's tests are."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from triage.core.case import ToolCase
from triage.core.command import Command
from triage.core.failure.model import Failure
from triage.core.kinds.table import kind_of, same_bug
from triage.core.outcome import Passed
from triage.execution.pinpoint.reproducer import stored_pipeline, without_pipeline
from triage.execution.runner import MODULE, Runner
from triage.execution.steps import execute
from triage.projects.flag_roles import files_read
from triage.projects.iree.tools import COMPILE_TO, COMPILER
from triage.projects.table import project_of
from triage.sources.commands.pipes import PIPELINE
from triage.sources.commands.steps import FILECHECK
from triage.sources.folder.record import REGRESSION
from triage.system import process

_LARGEST = 100_000
_MOST_CHECKS = 4
_FUNCTION = re.compile(r"\bfunc (?:public |private )?@([\w$.-]+)")
_OP = re.compile(r"^\s*(?:%[^=\n]+ = )?([a-z]\w*\.[\w.]+)", re.MULTILINE)
_SUPPORT = re.compile(r"const|empty|func$|module|return$|yield$|^(?:hal|builtin|check)\.")
_PASS_OPTIONS = re.compile(r"\{[^{}]*\}")


@dataclass(frozen=True)
class RegressionTest:
    """The file, and a sentence on what it was seen to do."""

    path: Path
    seen: str


def regression_test(
    runner: Runner,
    case: ToolCase,
    failure: Failure,
    phase: str | None,
    one_pass: Path | None,
    newer: Sequence[Runner],
) -> RegressionTest | None:
    """The narrowest test that fails this way and passes on one of `newer`, else the narrowest."""
    if kind_of(failure).is_runaway:  # A test suite has its own limits, and we would wait for ours.
        return None
    narrowest, fails = None, f"{REGRESSION} fails on {runner.toolchain.version}"
    for test in _forms(runner, case, phase, one_pass):
        if not same_bug(failure, execute(runner, test).failure):
            continue
        narrowest = narrowest or test
        if not newer:  # A wider form is only of use if it can be seen to pass.
            break
        for fixed in newer:
            if path := _passing_on(fixed, test):
                return RegressionTest(path, f"{fails}, and passes on {fixed.toolchain.version}.")
    if not narrowest:
        return None
    text = narrowest.program.read_text(encoding="latin-1")
    seen = (
        f"{fails}. No build with the fix was at hand, so it was never seen to pass, and it checks "
        "only a label."
    )
    labelled = _written(narrowest, text, [f"// CHECK-LABEL: {_label(text)}"])
    return RegressionTest(labelled.program, seen)


def _passing_on(fixed: Runner, test: ToolCase) -> Path | None:
    """The test with CHECK lines from what `fixed` makes of it, if it then passes there."""
    text = test.program.read_text(encoding="latin-1")
    with process.scratch() as folder:
        if fixed.compile(test.program, test.command, folder).failure:
            return None
        checks = _check_lines(_label(text), text, (folder / MODULE).read_text(encoding="latin-1"))
    checked = replace(_written(test, text, checks), checks=Command(FILECHECK))
    return checked.program if isinstance(execute(fixed, checked), Passed) else None


def _label(text: str) -> str:
    return next((f"@{name}" for name in _FUNCTION.findall(text)), "module")


def _forms(
    runner: Runner, case: ToolCase, phase: str | None, one_pass: Path | None
) -> Iterator[ToolCase]:
    """The guilty pass alone, first without the options that a reproducer spells out."""
    commands: list[tuple[Path, Command]] = []
    if one_pass and (pipeline := stored_pipeline(one_pass)):
        tool = project_of(case.command.tool).printer(case.command.tool)
        pipelines = dict.fromkeys([_PASS_OPTIONS.sub("", pipeline), pipeline])
        commands += [(one_pass, Command(tool, (f"{PIPELINE}={each}",))) for each in pipelines]
    stop = [f"{COMPILE_TO}={phase or 'vm'}"] if case.command.tool == COMPILER else []
    commands.append((case.program, case.command.setting(*stop)))
    for program, command in commands:
        if program.stat().st_size <= _LARGEST and not files_read(command):
            text = without_pipeline(program.read_text(encoding="latin-1"))
            yield _saved(with_telling_name(text, case.program), command)


def ops_in(text: str) -> list[str]:
    """The names of the ops that do the work of some IR in custom form, in order."""
    return [name for name in _OP.findall(text) if not _SUPPORT.search(name)]


def with_telling_name(text: str, program: Path) -> str:
    """The IR with its first function named after the last op of `program`, and its element type."""
    with program.open(encoding="latin-1") as file:
        source = file.read(_LARGEST)
    ops = [found for found in _OP.finditer(source) if not _SUPPORT.search(found[1])]
    if not ops or not (function := _FUNCTION.search(text)):
        return text
    line = source[ops[-1].start(1) :].partition("\n")[0]
    quoted = re.match(r'[\w.]+ "([\w.]+)"', line)  # As in torch.operator "onnx.Resize".
    element = re.findall(r"(?<=[x<, ])(?:[su]?i|b?f)\d+\w*", line)[-1:]
    name = "_".join([(quoted or ops[-1])[1].rpartition(".")[2].lower(), *element])
    is_taken = re.search(rf"@{re.escape(name)}(?![\w$.-])", text)
    return text if is_taken else re.sub(rf"@{re.escape(function[1])}(?![\w$.-])", f"@{name}", text)


def _check_lines(label: str, given: str, output: str) -> list[str]:
    """The label, then the first few ops below it: those that the pass made, if it made any."""
    label = label if label in output else "module"
    below = output.partition(label)[2].partition("\n")[2]
    telling = ops_in(below)
    made = [name for name in telling if name not in given] or telling or _OP.findall(below)
    made = made or re.findall(r"\breturn\b", below)
    names = islice(dict.fromkeys(made), _MOST_CHECKS)
    return [f"// CHECK-LABEL: {label}", *(f"//       CHECK:   {name}" for name in names)]


def _written(test: ToolCase, text: str, checks: Sequence[str]) -> ToolCase:
    command = run_line(test.command)
    lines = [f"// RUN: {command} %s | {FILECHECK} %s", "", text.rstrip(), *checks, ""]
    return _saved("\n".join(lines), test.command)


def run_line(command: Command) -> str:
    """The command as a RUN line has it, with quotes around values only."""
    pairs = (flag.partition("=") for flag in command.flags)
    flags = (f"{name}{mark}{value and shlex.quote(value)}" for name, mark, value in pairs)
    return " ".join([command.tool, *flags]).replace("%", "%%").replace("\n", " ")


def _saved(text: str, command: Command) -> ToolCase:
    (path := process.lasting_scratch() / REGRESSION).write_text(text, encoding="latin-1")
    return ToolCase(path, command)
