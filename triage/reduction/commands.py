"""Reduces the commands of a case, to ones that a fixed compiler would pass on any machine."""

import re
import threading
from dataclasses import replace

from reducers import flags
from reducers.engine import Effort, Engine
from reducers.flags import Flags
from reducers.model import Answer
from triage import process
from triage.model.case import COMPILER, Command, flag_name
from triage.pinpoint.phases import COMPILE_TO
from triage.projects.iree.targets import TARGETS, is_about_targets, is_needed_by_target, target_of
from triage.reduction.oracle import Candidate, Judge
from triage.runner import MODULE, SINGLE_THREADED, Runner

_CPU = "--iree-llvmcpu-target-cpu"
_FEATURES = "--iree-llvmcpu-target-cpu-features"
# Without these a command does more than the user asked for, which need not work.
_BOUNDS = (COMPILE_TO, "--compile-from", "--compile-mode", "--allow-unregistered-dialect")
_THE_CALL = ("--function", "--input", "--expected_output", "--device")
_HARMLESS_PROGRAM = """func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.addf %a, %a : tensor<4xf32>
  return %0 : tensor<4xf32>
}"""


def reduce_commands(judge: Judge, program: Candidate, effort: Effort, context: str) -> Judge:
    """`judge` with the commands that are left."""
    command = judge.case.compile

    def compiling(candidate: Flags) -> Judge:
        return _with_compile(judge, replace(command, flags=candidate.items))

    context = f"{context} {program.digest}"
    kept = Engine(Flags(command.flags), lambda f, c: compiling(f)(program, c), effort, context).run(
        flags.schedule(lambda flag: flag_name(flag) in _BOUNDS or is_needed_by_target(flag))
    )
    judge = _portable(compiling(kept), program)
    if not (run := judge.case.run):
        return judge

    def running(candidate: Flags) -> Judge:
        return replace(judge, case=replace(judge.case, run=replace(run, flags=candidate.items)))

    engine = Engine(Flags(run.flags), lambda f, c: running(f)(program, c), effort, f"{context} run")
    return running(engine.run(flags.schedule(lambda flag: flag_name(flag) in _THE_CALL)))


def _with_compile(judge: Judge, command: Command) -> Judge:
    # The flag stays only if the failure needs it.
    has_it = judge.case.compile.has(SINGLE_THREADED)
    shortcuts = tuple(f for f in judge.shortcuts if not (has_it and f == SINGLE_THREADED))
    return replace(judge, case=replace(judge.case, compile=command), shortcuts=shortcuts)


def _portable(judge: Judge, program: Candidate) -> Judge:
    command = judge.case.compile
    if command.tool != COMPILER:
        return judge
    options = _without_host(judge.runner, command)
    if not (target_of(command) or any(map(command.has, _BOUNDS)) or "#hal.device" in program.text):
        # With no target, even a fixed compiler fails.
        particular = tuple(filter(is_about_targets, command.flags))
        stops = [flag for flag in judge.shortcuts if flag_name(flag) == COMPILE_TO]
        options = [TARGETS[0].applied_to(command).setting(*particular), command.setting(*stops)]
    judges = (_with_compile(judge, option) for option in options)
    return next((j for j in judges if j(program, threading.Event()) is Answer.SAME), judge)


def _without_host(runner: Runner, command: Command) -> list[Command]:
    """Commands that name this CPU in place of `host`, the shortest first."""
    if "host" not in (command.value(_CPU), command.value(_FEATURES)):
        return []
    about_targets = tuple(filter(is_about_targets, command.flags))
    asking = Command(COMPILER, (*about_targets, f"{COMPILE_TO}=executable-sources"))
    with process.scratch() as folder:
        (folder / "input.mlir").write_text(_HARMLESS_PROGRAM)
        failed = runner.compile(folder / "input.mlir", asking, folder).failure
        printed = "" if failed else (folder / MODULE).read_text(errors="replace")
    if not (found := re.search(r'\bcpu = "([^"]*)", cpu_features = "([^"]*)"', printed)):
        return []
    named = command.setting(f"{_CPU}={found[1]}") if command.value(_CPU) == "host" else command
    in_full = named.setting(f"{_FEATURES}={found[2]}")
    return [in_full] if command.value(_FEATURES) == "host" else [named, in_full]
