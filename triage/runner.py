"""Runs the tools of one toolchain under limits. A tool's failure is data, not an exception."""

import os
import re
import sys
import threading
from dataclasses import dataclass, field, replace
from pathlib import Path

from triage import process
from triage.failure.classify import classify
from triage.failure.model import RUNAWAYS, Cause, Failure, Kind, Stage
from triage.failure.symbols import HANDLER_FRAMES
from triage.model.case import Case, Command
from triage.model.tolerance import Tolerance
from triage.process import Finished, Limits
from triage.runtime.values import Array
from triage.toolchain import forms
from triage.toolchain.downloads import Downloads
from triage.toolchain.model import Toolchain

MODULE = "out.vmfb"
SINGLE_THREADED = "--mlir-disable-threading"


@dataclass(frozen=True, eq=False)
class Outcome:
    """`seconds` is the time of the slowest step; `log` is what the last one printed."""

    failure: Failure | None
    seconds: float = 0.0
    log: str = ""
    ran: bool = False
    outputs: tuple[Array, ...] = ()
    compared: bool = False
    seed: int = 0
    """Of the inputs, if the case gives none."""

    @property
    def could_not_run(self) -> bool:
        return self.failure is not None and self.failure.kind is Kind.NOT_STARTED


def not_started(stage: Stage, cause: Cause, message: str) -> Outcome:
    return Outcome(Failure(stage, Kind.NOT_STARTED, message, cause))


def _stopped_where_no_stack_unwinds(failure: Failure) -> bool:
    """About one stop in 300 lands in a PLT stub, and so does not tell where the tool is stuck."""
    return failure.kind in RUNAWAYS and 0 < len(failure.frames) <= HANDLER_FRAMES + 1


@dataclass(frozen=True)
class Stuck:
    """A compile that is in this pass at these lower limits is taken to stay there."""

    pass_name: str
    limits: Limits


@dataclass(frozen=True)
class Runner:
    """`limits` hold for each step. `downloads` is for a reference on another release."""

    toolchain: Toolchain
    limits: Limits = field(default_factory=Limits)
    tolerance: Tolerance = field(default_factory=Tolerance)
    downloads: Downloads = field(default_factory=Downloads)
    cancel: threading.Event | None = None
    stuck: Stuck | None = None

    def within(self, seconds: float | None) -> "Runner":
        return replace(self, limits=replace(self.limits, seconds=seconds))

    def start(self, argv: list[str], folder: Path, stderr: Path | None = None) -> Finished:
        return process.run(
            argv,
            cwd=folder,
            env=forms.ENVIRONMENT,
            stderr=stderr,
            limits=self.limits,
            cancel=self.cancel,
        )

    def compile(
        self, program: Path, command: Command, folder: Path, stderr: Path | None = None
    ) -> Outcome:
        """Leaves the output in `folder`, as MODULE."""
        if self.stuck:
            hasty = replace(self, limits=self.stuck.limits, stuck=None)
            seen = (outcome := hasty.compile(program, command, folder, stderr)).failure
            if not seen or seen.kind not in RUNAWAYS or seen.pass_name == self.stuck.pass_name:
                return outcome
        if not (launcher := self.toolchain.launcher(command.tool)):
            message = f"{self.toolchain.description} has no {command.tool}"
            return not_started(Stage.COMPILE, Cause.NO_TOOL, message)
        argv = [*launcher, *command.argv(str(program), MODULE)[1:]]
        for _ in range(2):
            finished = self.start(argv, folder, stderr)
            failure = classify(finished, Stage.COMPILE, self.toolchain.binaries(command.tool))
            if not (failure and _stopped_where_no_stack_unwinds(failure)):
                break
        return Outcome(failure, finished.seconds, finished.stderr)

    def check(self, output: Path, case: Case, checks: Command) -> Failure | None:
        """What FileCheck says of the compile step's output."""
        argv = [sys.executable, "-m", "filecheck", str(case.program), *checks.flags]
        finished = process.run(argv, stdin=output, limits=self.limits, cancel=self.cancel)
        if finished.succeeded:
            return None
        log = (finished.stderr + finished.stdout).strip()
        if not (error := re.search(r":\d+: error: (.*)", log)):
            return not_started(Stage.COMPILE, Cause.BAD_FLAG, f"FileCheck: {log[-200:]}").failure
        return Failure(Stage.COMPILE, Kind.WRONG_RESULT, f"FileCheck: {error[1]}")

    def rejection(self, program: Path, command: Command) -> Failure | None:
        """The error that merely parsing and verifying `program` gives."""
        quiet = forms.known(self.toolchain, command.tool, *forms.WITHOUT_WEIGHTS)
        finished = forms.reprint(
            self.toolchain, command, program, Path(os.devnull), *quiet, cancel=self.cancel
        )
        failure = finished and classify(finished, Stage.COMPILE)
        if failure and (failure.kind is Kind.DIAGNOSTIC or failure.cause is Cause.BAD_IR):
            return replace(failure, kind=Kind.NOT_STARTED, cause=Cause.BAD_IR)
        return None
