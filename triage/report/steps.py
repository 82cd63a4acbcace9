"""The commands that show a case's failure, for a shell, for lit and for the issue."""

import math
import re
from dataclasses import dataclass, replace
from pathlib import Path

from triage.core.case import Build, Call, Command, Ending, Finite, ScriptCase, ToolCase
from triage.core.outcome import Stage
from triage.execution.runner import output_name
from triage.projects.flag_roles import commands_of, with_each_path
from triage.projects.iree import calls, devices
from triage.projects.table import project_importing
from triage.report.templating import shell
from triage.sources.folder.record import FILES, Record, is_moved
from triage.sources.scripts import running, workspace
from triage.system.process import Limits

# Stand-ins that quoting leaves alone, for what a shell or lit must expand.
_PROGRAM, _HERE, _OUTPUT = "@PROGRAM@", "@HERE@", "@OUTPUT@"
_PYTHON = "python3"
_TIMER = "within"  # A function of repro.sh, since macOS has no such command.
_STATUS = {Ending.SUCCESS: "-eq 0", Ending.ERROR: "-eq 1", Ending.CRASH: "-gt 128"}
_ALL_ELEMENTS = "--output_max_element_count=1000000000"


@dataclass(frozen=True)
class ShellStep:
    """A command. It succeeds if it prints `pattern`, or without one if it exits with 0."""

    words: list[str]
    seconds: float | None = None
    pattern: str = ""
    success_is_failure: bool = False


def steps(record: Record, program: str, output: str, timer: str = "timeout") -> list[list[str]]:
    """The words of each step. Each exits non-zero if it fails; one that runs away has a limit."""
    case = record.case
    if isinstance(case, ToolCase):
        commands = _tool_steps(case, program, output)
    else:
        commands = [_script_step(record, case, program)]
    failing = _failing_step(record)
    commands[failing] = _limiting(record.limits, timer) + commands[failing]
    return commands


def _script_step(record: Record, case: ScriptCase, program: str) -> list[str]:
    needed = project_importing(name for name, _ in workspace.imports_of(case)).variables
    is_silent_without = needed and record.failure and running.is_from_tvmscript(record.failure)
    environment = ["env", *map("=".join, needed.items())] if is_silent_without else []
    return [*environment, _PYTHON, program, *case.arguments]


def _tool_steps(case: ToolCase, program: str, output: str) -> list[list[str]]:
    """Each step writes a file that the next one reads, so that no pipe hides an exit status."""
    files = [program, *(f"{output}.{number + 1}.mlir" for number in range(len(case.before)))]
    commands = [each.argv(*files[at : at + 2]) for at, each in enumerate(case.before)]
    checks, printed = case.checks, f"{output}.txt"
    is_piped = checks and checks.sees_output and not case.call
    commands.append(case.command.argv(files[-1], "-" if is_piped else output))
    if case.call:
        commands.append(_run_words(case.command, case.call, output))
    if checks or case.ends is not Ending.SUCCESS:
        redirection = f' >"$0"{" 2>&1" * checks.sees_errors}' if checks else ""
        commands[-1][:0] = ["sh", "-c", f'"$@"{redirection}; test $? {_STATUS[case.ends]}', printed]
    if checks:
        commands.append([checks.tool, program, "--input-file", printed, *checks.flags])
    return commands


def _failing_step(record: Record) -> int:
    return -1 if record.failure and record.failure.stage is Stage.RUN else 0


def _limiting(limits: Limits, timer: str) -> list[str]:
    """The words that hold the command after them to the limits."""
    words = [timer, str(math.ceil(limits.seconds))] if limits.seconds else []
    for option, amount in (("-d", (limits.memory or 0) >> 10), ("-t", limits.cpu_seconds)):
        if amount:
            words += ["sh", "-c", f'ulimit {option} {math.ceil(amount)}; exec "$@"', "sh"]
    return words


def reference_steps(call: Call | None, program: str) -> list[list[str]]:
    """The steps that give the right results, if the reference is a build."""
    if not call or not isinstance(build := call.reference, Build):
        return []
    output, there = "reference.vmfb", calls.on_build(call, build)
    if repeats := [flag for flag in call.flags if flag.startswith("--benchmark_")]:
        timer = replace(there.launcher, tool=call.launcher.tool)
        there = replace(there, flags=(*there.flags, *repeats), launcher=timer)
    return [build.compile.argv(program, output), _run_words(build.compile, there, output)]


def compilers_of(record: Record) -> list[str]:
    """The tools that read IR, which `repro.sh` looks for before it runs them."""
    case = record.case
    is_own = record.test or isinstance(case, ScriptCase)
    return [] if is_own else sorted({each.tool for each in (*case.before, case.command)})


def for_shell(record: Record) -> list[str]:
    """The lines to run in the case folder, with `$out` set to a scratch folder."""
    case, name = record.case, record.case.program.name
    if record.test:
        return [f"! ./{shell(own_test_step(record))}"]
    if isinstance(case, ScriptCase):  # In a copy, since it may write where it runs.
        copying = f'cp -RL {FILES}/. {name} "$out"' if is_moved(case) else 'cp -RL . "$out"'
        return [copying, f'(cd "$out" && {shell(steps(record, name, "", _TIMER)[0])})']
    output = f"{_OUTPUT}/{output_name(case.command)}"
    lines = list(map(shell, steps(record, name, output, _TIMER)))
    if search := _search_for_nan(record, output):
        negation = "! " if search.success_is_failure else ""
        lines.append(f"{negation}{shell(search.words)} | grep -iE {shell([search.pattern])}")
    return [line.replace(_OUTPUT, '"$out"') for line in lines]


def for_windows(record: Record) -> list[ShellStep]:
    """The steps to run in a copy of the case folder, which is where a script's files are too."""
    case, limits = record.case, record.limits
    if record.test:
        return [ShellStep(own_test_step(record), success_is_failure=True)]
    output = output_name(case.command)
    commands = steps(replace(record, limits=Limits()), case.program.name, output)
    if isinstance(case, ScriptCase):
        commands[0] = ["python", *commands[0][commands[0].index(_PYTHON) + 1 :]]
    found, failing = list(map(ShellStep, commands)), _failing_step(record)
    found[failing] = ShellStep(commands[failing], limits.seconds or limits.cpu_seconds)
    return [*found, *filter(None, [_search_for_nan(record, output)])]


def own_test_step(record: Record) -> list[str]:
    """The user's own test with its argument."""
    return [Path(record.test or "").as_posix(), (record.case.model or record.case.program).name]


def _search_for_nan(record: Record, output: str) -> ShellStep | None:
    """A look at the printed results, where needed: before 3.12 a NaN matches any number."""
    call = record.case.call
    is_finite = call and isinstance(call.reference, Finite)
    if not call or not (is_finite or record.expects_nan is not None):
        return None
    words = [*_run_words(record.case.command, replace(call, expect=None), output), _ALL_ELEMENTS]
    pattern = "[=[ -](nan|inf)" if is_finite else "[=[ -]nan"
    return ShellStep(words, pattern=pattern, success_is_failure=not record.expects_nan)


def fits_lit(record: Record) -> bool:
    """Whether each step can be a RUN line. Otherwise the lit test runs `repro.sh`."""
    words = (word for each in commands_of(record.case) for word in each.flags)
    is_plain = all(word.isprintable() and "RUN:" not in word for word in words)
    needs_shell = record.test or record.limits.seconds or _search_for_nan(record, _OUTPUT)
    return is_plain and isinstance(record.case, ToolCase) and not needs_shell


def for_lit(record: Record, repeats: int, *, embedded: bool) -> list[str]:
    """The RUN lines. The program is `embedded` in the test, or else lies beside it."""
    if not fits_lit(record):
        return ["sh '%S/repro.sh'"]
    program = _PROGRAM if embedded else f"{_HERE}/{record.case.program.name}"
    case = with_each_path(record.case, lambda path: f"{_HERE}/{path.as_posix()}")
    commands = steps(replace(record, case=case), program, _OUTPUT)
    lines = (shell(words).replace("%", "%%") for words in commands)
    # Quoted, since the folder's path may have spaces.
    lines = (re.sub(rf"(?<!\S)[^\s']*{_HERE}[^\s']*", r"'\g<0>'", line) for line in lines)
    lines = (line.replace(_PROGRAM, "'%s'").replace(_OUTPUT, "'%t'") for line in lines)
    return [line.replace(_HERE, "%S") for line in lines] * repeats


def _run_words(compiled_with: Command, call: Call, module: str) -> list[str]:
    step = devices.run_step(compiled_with, call, module)
    return [*call.launcher.prefix, step.tool, *step.flags]
