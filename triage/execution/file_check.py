"""Runs the FileCheck step of a lit test, with LLVM's FileCheck wherever there is one."""

import re
import sys
from dataclasses import replace
from pathlib import Path

from triage.core.case import FileCheck, ToolCase, flag_name
from triage.core.outcome import Cause, Failed, Outcome, Passed, Stage, cannot_run, wrong_result
from triage.execution.references.builds import other_cpu_targets
from triage.execution.runner import Runner
from triage.projects.flag_roles import with_commands
from triage.projects.lookup import numbered_on_path, which
from triage.projects.mlir_driver import SPLIT, split_at, splits_of
from triage.projects.toolchain import Toolchain, ask
from triage.system import process

_ERROR = re.compile(r"^(?P<file>.*?):(?P<line>\d+):(?:\d+:)? error: (?P<text>.*)", re.MULTILINE)
_NO_OUTPUT = re.compile(r"FileCheck error: '.*' is empty")
_MATCHING_FLAG = re.compile(
    r"--(?:check-prefix(?:es)?|comment-prefixes|implicit-check-not|match-full-lines|ignore-case"
    r"|strict-whitespace|enable-var-scope|allow-empty|allow-unused-prefixes)|--?D\w+"
)
_STAND_IN_FLAGS = ("--check-prefix", "--check-prefixes", "--enable-var-scope", "--allow-empty")
# PyPI's filecheck has no numeric expressions.
_BEYOND_THE_STAND_IN = re.compile(rb"\[\[#|\[\[@LINE")
# After CHECK-NEXT it goes on from a line's last match, where LLVM's goes on from the first.
_MAY_FAIL_THE_STAND_IN = re.compile(rb"-NEXT:")


def only_matching(flags: tuple[str, ...]) -> tuple[str, ...]:
    """Those of FileCheck's flags that say how to match. The others name files, or only print."""
    kept = (flag for flag in flags if _MATCHING_FLAG.fullmatch(flag_name(flag)))
    return tuple(re.sub(r"^--D", "-D", flag) for flag in kept)


def file_checked(runner: Runner, case: ToolCase, checks: FileCheck, printed: Path) -> Outcome:
    """What FileCheck says of `printed`. A failure names its line and its split."""
    real, flags = _llvm_file_check(runner.toolchain), only_matching(checks.flags)
    stage = Stage.RUN if case.call else Stage.COMPILE
    tool = [str(real)] if real else [sys.executable, "-m", "filecheck"]
    finished = runner.start([*tool, str(case.program), *flags], stdin=printed)
    if not real and not _stand_in_is_right(case.program, flags, passes=finished.succeeded):
        message = "its CHECK lines need LLVM's FileCheck, on PATH or in the toolchain"
        return cannot_run(stage, Cause.NO_TOOL, message)
    if finished.succeeded:
        return Passed(True)
    log = (finished.stderr + finished.stdout).strip()
    if _NO_OUTPUT.search(log):
        return Failed(wrong_result("FileCheck fails: there is no output", stage))
    if not (error := _ERROR.search(log)):
        return cannot_run(stage, Cause.BAD_FLAG, f"FileCheck: {log[-200:]}")
    if error["file"] == "command line":
        return Failed(wrong_result(f"FileCheck fails: {error['text']}", stage))
    plain, where = _failing_part(case, int(error["line"]))
    message = f"FileCheck fails at line {error['line']}{where}: {error['text']}"
    return Failed(wrong_result(message, stage), plain=plain)


def _llvm_file_check(toolchain: Toolchain) -> Path | None:
    names = (FileCheck.tool, *numbered_on_path(FileCheck.tool))
    found = filter(None, (toolchain.executable(FileCheck.tool), *map(which, names)))
    # Where file names have no case, PyPI's `filecheck` goes by that name too.
    return next((path for path in found if "LLVM" in ask(str(path), "--version")), None)


def _stand_in_is_right(program: Path, flags: tuple[str, ...], *, passes: bool) -> bool:
    """Whether PyPI's filecheck was measured to agree with LLVM's on such a test and result."""
    text = program.read_bytes()
    has_flags = all(flag_name(flag) in _STAND_IN_FLAGS for flag in flags)
    if not has_flags or _BEYOND_THE_STAND_IN.search(text):
        return False
    return passes or not _MAY_FAIL_THE_STAND_IN.search(text)


def _failing_part(case: ToolCase, line: int) -> tuple[ToolCase | None, str]:
    """A smaller case for the CHECK line that fails, and words for where that line is."""
    splits = splits_of(case.program, case.first)
    if len(splits) > 1:
        at = split_at(splits, line)
        (program := process.lasting_scratch() / case.program.name).write_bytes(splits[at])
        split = with_commands(replace(case, program=program), lambda each: each.without(SPLIT))
        return split, f", in split {at + 1} of {len(splits)}"
    if case.call and not case.before:  # Another target may know what the CHECK lines do.
        reference = other_cpu_targets(case.command)[0]
        return replace(case, checks=None, call=replace(case.call, reference=reference)), ""
    return None, ""
