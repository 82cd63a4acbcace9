"""Runs the tools of one toolchain under limits. A tool's failure is data, not an exception."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from reducers.mlir import parser
from reducers.mlir.ir import Module
from triage.core.case import Command, FileCheck, Tolerance, ToolCase
from triage.core.failure.symbols import HANDLER_FRAMES
from triage.core.kinds.table import detect, is_at_a_limit, is_diagnostic, outcome_of
from triage.core.outcome import Cause, Failure, Outcome, Stage, as_refusal, cannot_run
from triage.execution.gate import STRANGER, Trust
from triage.projects import mlir_driver
from triage.projects.releases import Downloads
from triage.projects.table import makes_module, project_of
from triage.projects.toolchain import Toolchain
from triage.system import process
from triage.system.errors import NotAllowedError, TriageError
from triage.system.process import Finished, Limits

MODULE, PRINTED = "out.vmfb", "printed.txt"
_LONGEST_LOG = 16 << 20
_PRINTING_SECONDS = 600
_Item = TypeVar("_Item")
_Done = TypeVar("_Done")


def output_name(command: Command) -> str:
    """What the output is called in a command that is shown to the user."""
    return MODULE if makes_module(command) else "out.mlir"


@dataclass(frozen=True)
class EarlyTimeout:
    """A compile that is in this pass at these lower limits is taken to stay there."""

    pass_name: str
    limits: Limits


@dataclass(frozen=True)
class Runner:
    """A toolchain with the settings for its runs. `limits` hold for each step."""

    toolchain: Toolchain
    limits: Limits = field(default_factory=Limits)
    tolerance: Tolerance = field(default_factory=Tolerance)
    downloads: Downloads = field(default_factory=Downloads)
    """For a reference on another release."""
    deadline: float | None = None
    cancel: threading.Event | None = None
    early_timeout: EarlyTimeout | None = None
    python: Path | None = None
    """The interpreter that has the frameworks, if it is not our own."""
    printing_flags: tuple[str, ...] = ()
    """What else it takes to print the program."""
    piped_to: FileCheck | None = None
    """With this, a compile step leaves what FileCheck is to read in its folder, as PRINTED."""
    seeks_poison: bool = True
    """Whether a wrong result is checked for poison."""
    jobs: int = 1
    trust: Trust = STRANGER

    @property
    def settings(self) -> dict[str, Any]:
        """Its fields as a `Runner`, with which to make a runner of another class."""
        return {each.name: getattr(self, each.name) for each in fields(Runner)}

    def map(self, work: Callable[["Runner", _Item], _Done], items: Iterable[_Item]) -> list[_Done]:
        """Does `work` on each item: side by side, unless this runner is itself one of the jobs."""
        if self.jobs == 1 or self.cancel:
            return [work(self, item) for item in items]
        with process.Pool(self.jobs) as pool:
            return list(pool.map(partial(work, replace(self, cancel=pool.cancel)), items))

    def within(self, seconds: float | None) -> "Runner":
        """The same with another time limit."""
        return replace(self, limits=replace(self.limits, seconds=seconds))

    def start(self, argv: Sequence[str | Path], **settings: Any) -> Finished:
        """Runs any command to its end. `settings` are those of `process.run`."""
        settings.setdefault("env", mlir_driver.ENVIRONMENT)
        return process.run(
            argv, limits=self.limits, cancel=self.cancel, deadline=self.deadline, **settings
        )

    def compile(
        self, program: Path, command: Command, folder: Path, stderr: Path | None = None
    ) -> Outcome:
        """Runs a compile step, and leaves its output in `folder`, as MODULE."""
        if timeout := self.early_timeout:
            early = replace(self, limits=timeout.limits, early_timeout=None)
            seen = (outcome := early.compile(program, command, folder, stderr)).failure
            if not is_at_a_limit(seen) or seen.pass_name == timeout.pass_name:
                return outcome
        try:
            self.trust.admit_compile(program, command)
        except NotAllowedError as refusal:
            return cannot_run(Stage.COMPILE, Cause.NOT_ALLOWED, str(refusal).rstrip("."))
        if not (launcher := self.toolchain.launcher(command.tool)):
            message = f"{self.toolchain.description} has no {command.tool}"
            return cannot_run(Stage.COMPILE, Cause.NO_TOOL, message)
        output = "-" if self.piped_to and self.piped_to.sees_output else MODULE
        argv = [*launcher, *command.argv(str(program), output)[1:]]
        for _ in range(2):
            finished = self._start_in(folder, argv, stderr)
            failure = detect(finished, Stage.COMPILE, self.toolchain.binaries(command.tool))
            if not (failure and _stopped_where_no_stack_unwinds(failure)):
                break
        return replace(outcome_of(failure, finished.seconds, finished.stderr), usage=finished.usage)

    def _start_in(self, folder: Path, argv: Sequence[str], stderr: Path | None) -> Finished:
        printed = folder / PRINTED if self.piped_to else None
        if not (printed and self.piped_to and self.piped_to.sees_errors):
            return self.start(argv, cwd=folder, stdout=printed, stderr=stderr)
        finished = self.start(argv, cwd=folder, stdout=printed, stderr=printed)
        with printed.open(encoding="utf-8", errors="replace") as both:
            return replace(finished, stderr=both.read(_LONGEST_LOG))

    def compile_text(self, text: str, command: Command) -> tuple[Outcome, str]:
        """Compiles a few lines of IR, and also gives what the step wrote."""
        with process.scratch() as folder:
            (folder / "probe.mlir").write_text(text, "utf-8")
            outcome = self.compile(folder / "probe.mlir", command, folder)
            return outcome, "" if outcome.failure else (folder / MODULE).read_text("latin-1")

    def reprint(
        self, program: Path, command: Command, target: Path, *flags: str
    ) -> Finished | None:
        """Parses, verifies and prints `program` as `command` would read it, if a tool here can."""
        tool = project_of(command.tool).printer(command.tool)
        if not (launcher := self.toolchain.launcher(tool)):
            return None
        needed = [*filter(mlir_driver.NEEDED_TO_PARSE.match, command.flags), *self.printing_flags]
        self.trust.admit_command(Command(tool, tuple(needed)))
        argv = [*launcher, str(program), *needed, *flags, mlir_driver.SINGLE_THREADED]
        # By way of stdout, since LLVM would make a temporary file beside a named output.
        return replace(self, limits=Limits(_PRINTING_SECONDS)).start(argv, stdout=target)

    def read(self, program: Path, command: Command, printed: Path, *flags: str) -> Module | None:
        """The program as a tree, by way of the file `printed`. None if it cannot be printed."""
        flags = (mlir_driver.GENERIC, mlir_driver.LOCATIONS, *flags)
        done = self.reprint(program, command, printed, *flags)
        activity = "the program was being read"
        check = partial(process.raise_if_stopped, activity, self.deadline, self.cancel)
        try:
            return parser.read(printed, check) if done and done.succeeded else None
        except parser.TooDeepError:
            raise TriageError(
                f"{program.name} nests regions more than {parser.DEEPEST} deep.",
                "Take some of the outer levels away, and try again.",
            ) from None
        except parser.ParseError:
            return None

    def outline(self, case: ToolCase) -> Module | None:
        """The program without its weights, to read signatures and op names from."""
        with process.scratch() as folder:
            return self.read(case.program, case.first, folder / "outline", *self.quiet(case.first))

    def quiet(self, command: Command) -> tuple[str, ...]:
        """The flags that keep the command's tool from printing weights."""
        return self.toolchain.known(command.tool, *mlir_driver.WITHOUT_WEIGHTS)

    def rejection(self, program: Path, command: Command) -> Failure | None:
        """The error that merely parsing and verifying `program` gives."""
        if command.has(mlir_driver.VERIFY_DIAGNOSTICS):  # Such a test may be invalid on purpose.
            return None
        finished = self.reprint(program, command, Path(os.devnull), *self.quiet(command))
        failure = finished and detect(finished, Stage.COMPILE)
        if failure and (is_diagnostic(failure) or failure.cause is Cause.BAD_IR):
            return as_refusal(failure, Cause.BAD_IR)
        return None


def _stopped_where_no_stack_unwinds(failure: Failure) -> bool:
    """About one stop in 300 lands in a PLT stub, and so does not tell where the tool is stuck."""
    return is_at_a_limit(failure) and 0 < len(failure.frames) <= HANDLER_FRAMES + 1
