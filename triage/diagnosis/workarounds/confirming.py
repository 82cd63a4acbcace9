"""Confirms a change on the whole model: it makes a module, whose results are right if it runs."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from mmap import ACCESS_READ, mmap
from pathlib import Path

from triage.core.case import Build, Call, Case, Command, Framework, ToolCase
from triage.core.kinds.table import is_slow, is_wrong_result
from triage.core.outcome import Cause, Failed, Outcome, Passed, Stage, cannot_run
from triage.diagnosis.workarounds.changes import Extent
from triage.execution.references.builds import other_cpu_targets
from triage.execution.runner import MODULE, Runner
from triage.execution.runtime.entry import public_functions
from triage.execution.steps import execute
from triage.projects.iree.devices import is_gpu
from triage.projects.iree.targets import TARGETS, target_of
from triage.projects.iree.tools import COMPILE_MODE, makes_module
from triage.projects.toolchain import Toolchain
from triage.reproduction.attempts import Occurrence
from triage.reproduction.variants import Variant
from triage.system import process

_SECONDS_TO_RUN = 60
_PROMOTING = ("--iree-input-promote-f16-to-f32", "--iree-input-promote-bf16-to-f32")


@dataclass(frozen=True)
class Confirmation:
    """What was seen of a changed command. `evidence` says so in a sentence."""

    ran: bool
    compared: bool
    evidence: str
    module: Path | None = None


@dataclass(frozen=True)
class _Remembering(Runner):
    """Compiles each command once, since one reference serves for all the changes."""

    compiler: Runner | None = None
    made: dict[object, tuple[Outcome, Path]] = field(default_factory=dict)

    def module(self, program: Path, command: Command) -> tuple[Outcome, Path]:
        if (key := (self.toolchain, program, command)) not in self.made:
            compiler, kept = self.compiler or Runner(self.toolchain), process.lasting_scratch()
            outcome = replace(compiler, toolchain=self.toolchain).compile(program, command, kept)
            self.made[key] = outcome, kept / MODULE
        return self.made[key]

    def compile(
        self, program: Path, command: Command, folder: Path, stderr: Path | None = None
    ) -> Outcome:
        outcome, module = self.module(program, command)
        if not outcome.failure and module.exists():
            shutil.copy(module, folder)
        return outcome


class Confirmer:
    """Judges changes to the command of the failure that was `seen`."""

    def __init__(self, seen: Occurrence[Case], compiler: Runner) -> None:
        self._seen, self._compiler = seen, compiler
        running = compiler.within(seen.runner.limits.seconds or _SECONDS_TO_RUN)
        self._runner = _Remembering(**running.settings, compiler=compiler)
        outline = compiler.outline(seen.case) if isinstance(seen.case, ToolCase) else None
        self._has_half_floats = not outline or "f16" in outline.text
        self._exports = [op.symbol or "" for op in public_functions(outline)] if outline else []

    def __call__(
        self, extent: Extent, toolchain: Toolchain, case: ToolCase
    ) -> Confirmation | Outcome:
        """What was seen if `case`, the changed one, works on `toolchain`; else what went wrong."""
        own = replace(self._runner, toolchain=toolchain)
        compiled, module = own.module(case.program, case.command)
        is_module = makes_module(case.command) and not case.command.has(COMPILE_MODE)
        if not (compiled.failure or is_module):
            return Confirmation(False, False, "The command succeeds; it makes no module.")
        if compiled.failure or not self._has_every_function(module):
            return compiled
        result = self._confirmed(extent, own, case)
        return replace(result, module=module) if isinstance(result, Confirmation) else result

    def of_repaired(self, case: ToolCase) -> Confirmation | Outcome:
        """The same for a repaired model. If its module cannot run here, one for the CPU does."""
        result = self(Extent.REWRITE, self._runner.toolchain, case)
        if not isinstance(result, Confirmation) or result.ran or not case.call:
            return result
        on_cpu = execute(self._runner, Variant(TARGETS[0]).of(case))
        if isinstance(on_cpu, Passed) and on_cpu.compared:
            more = f"Compiled for {TARGETS[0].name}, its results match the original model's."
            return replace(result, evidence=f"{result.evidence} {more}")
        is_wrong = is_wrong_result(on_cpu.failure)
        wrong = f"compiled for {TARGETS[0].name}, the repaired model gives wrong results"
        return cannot_run(Stage.RUN, Cause.BAD_INPUT, wrong) if is_wrong else result

    def _confirmed(self, extent: Extent, own: Runner, case: ToolCase) -> Confirmation | Outcome:
        if self._seen.failure.stage is Stage.RUN:  # Only the run that failed can tell.
            is_timed = is_slow(self._seen.failure)
            runner = replace(self._compiler, toolchain=own.toolchain) if is_timed else own
            outcome = execute(runner, case)
            return _ran(outcome, case.call) if outcome.ran and not outcome.failure else outcome
        target = target_of(case.command)
        gpu_flag = target.architecture_flag if target and is_gpu(target.driver) else None
        is_for_one_gpu = gpu_flag and case.command.has(gpu_flag)
        if is_for_one_gpu and (not case.call or extent >= Extent.ARCHITECTURE):
            return Confirmation(False, False, "It compiles. It was not run, as it is for one GPU.")
        return self._by_its_results(own, case)

    def _has_every_function(self, module: Path) -> bool:
        if not module.exists() or not module.stat().st_size:
            return False
        with module.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:
            return all(data.find(name.encode()) >= 0 for name in self._exports)

    def _by_its_results(self, runner: Runner, case: ToolCase) -> Confirmation | Outcome:
        """A reference can have a bug of its own, so one that agrees is enough."""
        call = case.call or Call()
        alone = execute(runner, replace(case, call=replace(call, expect=None, reference=None)))
        if alone.failure and not isinstance(alone, Failed):
            why = alone.failure.message.removeprefix("compiled, not run: ")
            return Confirmation(False, False, f"It compiles. It was not run: {why}.")
        if alone.failure:
            is_our_call = not case.call and self._no_build_takes(runner, case, call)
            unknown = "It compiles. It was not run, as seeded inputs do not suit the model."
            return Confirmation(False, False, unknown) if is_our_call else alone
        wrong = None
        for each in [call] if call.expect or call.reference else self._compared(case, call):
            outcome = execute(runner, replace(case, call=each))
            if isinstance(outcome, Passed):
                return _ran(outcome, each)
            wrong = outcome if isinstance(outcome, Failed) else wrong
        return wrong or _ran(alone)

    def _compared(self, case: ToolCase, call: Call) -> Iterator[Call]:
        """The call against each reference: those without the change first."""
        own = target_of(case.command)
        builds = [*other_cpu_targets(self._seen.case.command), *other_cpu_targets(case.command)]
        if self._has_half_floats:  # vmvx has none of its own.
            builds += [Build(build.compile.setting(*_PROMOTING)) for build in builds]
        for build in dict.fromkeys(builds):
            if target_of(build.compile) is not own:
                yield replace(call, reference=build)

    def _no_build_takes(self, runner: Runner, case: ToolCase, call: Call) -> bool:
        commands = (build.compile for build in other_cpu_targets(case.command))
        outcomes = (execute(runner, replace(case, command=each, call=call)) for each in commands)
        ran = [outcome for outcome in outcomes if outcome.ran]
        return bool(ran) and all(outcome.failure for outcome in ran)


def _ran(outcome: Outcome, call: Call | None = None) -> Confirmation:
    if not (isinstance(outcome, Passed) and outcome.compared):
        return Confirmation(True, False, "It ran. There was no reference for its results.")
    reference, whose, more = call and call.reference, "the reference", ""
    if isinstance(reference, Build) and not reference.toolchain:
        whose = f"those on {target.name}" if (target := target_of(reference.compile)) else whose
    elif isinstance(reference, Framework) and reference.model and not (call and call.expect):
        whose, more = f"those of {reference.model.name} in {reference.name}", outcome.notes[0]
    return Confirmation(True, True, f"It ran, and its results match {whose}. {more}".rstrip())
