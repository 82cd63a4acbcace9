"""Watches a compile step: the IR around its passes, the patterns that they try, and its output."""

import re
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from reducers.mlir import parser
from reducers.mlir.ir import Module
from triage.core.case import ToolCase
from triage.core.outcome import Failure, Outcome
from triage.execution.runner import MODULE, Runner
from triage.projects import mlir_driver
from triage.system import process

HEADER = re.compile(r"// -----// IR Dump \w+ (?:\S*::)?(\w+)(.*?)(?: \(|: )([\w.-]+)")
_DIAGNOSTIC = re.compile(r"\S.*?: (error|note|warning|remark): |Please report|Stack dump|LLVM ERR")
_ANCHOR = re.compile(r"\('([\w.]+)' operation")
_POLL_SECONDS = 0.01
LOG = "dumps.log"
_MOST_OPS_TO_LOG = 500
BEFORE_ALL = "--mlir-print-ir-before-all"
WITHOUT_REGIONS = "--mlir-print-skip-regions"
"""It makes each dump one line, where printing all would take ten times as long as compiling."""


@dataclass(frozen=True)
class Dump:
    """The IR around one pass. `pass_name` is as a flag has it, and `pass_class` as a stack does."""

    pass_name: str
    pass_class: str
    lines: list[str]
    anchor: str | None = None
    """The op that the pass runs on, if the dump is of the whole module."""

    @cached_property
    def module(self) -> Module | None:
        """The IR as a tree. None if a pass has left it too broken to print whole."""
        try:
            return parser.parse("".join(self.lines))
        except parser.ParseError:
            return None


def split_dumps(lines: Iterable[str]) -> Iterator[Dump]:
    """The dumps among the lines of a log."""
    current = None
    for line in lines:
        header = HEADER.match(line)
        if current and (header or _DIAGNOSTIC.match(line)):
            yield current
            current = None
        if header:
            current = Dump(header[3], header[1], [], next(iter(_ANCHOR.findall(line)), None))
        elif current:
            current.lines.append(line)
    if current:
        yield current


def _follow(path: Path, job: Future[Outcome]) -> Generator[str, None, None]:
    """The lines of a job's log, as they are written."""
    with path.open(encoding="latin-1") as file:
        line, is_done = "", False
        while not is_done:
            is_done = job.done()
            while (line := line + file.readline()).endswith("\n"):
                yield line
                line = ""
            wait([job], _POLL_SECONDS)
    job.result()  # This raises whatever kept the job from its end.


_QUOTED_OP = re.compile(r"'([a-z]\w*\.[\w.]+)'")
_PRINTED_OP = re.compile(r'(?:^|= )"(\w+\.[\w.]+)"\(')


def op_named_by(failure: Failure) -> str | None:
    """The op that an error quotes, or else the one that it prints."""
    found = _QUOTED_OP.search(failure.message) or _PRINTED_OP.search(failure.operation or "")
    return found[1] if found else None


@dataclass(frozen=True)
class Compilation:
    """A case's compile step on a runner. Each question about it takes one more run."""

    runner: Runner
    case: ToolCase

    def setting(self, *flags: str) -> Self:
        return replace(self, case=replace(self.case, command=self.case.command.setting(*flags)))

    def known(self, *flags: str) -> tuple[str, ...]:
        """Those of these flags that the tool has in this release."""
        return self.runner.toolchain.known(self.case.command.tool, *flags)

    @cached_property
    def outline(self) -> Module | None:
        return self.runner.outline(self.case)

    @contextmanager
    def started(self, folder: Path, *, with_weights: bool = False) -> Iterator[Future[Outcome]]:
        """The step on one thread in the background, writing to LOG. Leaving the block stops it."""
        quiet = () if with_weights else self.runner.quiet(self.case.command)
        command = self.case.command.setting(mlir_driver.SINGLE_THREADED, *quiet)
        (folder / LOG).touch()
        with process.Pool(1) as pool:
            runner = replace(self.runner, cancel=pool.cancel)
            yield pool.submit(runner.compile, self.case.program, command, folder, folder / LOG)

    @contextmanager
    def dumps(
        self, *flags: str, folder: Path | None = None, with_weights: bool = False
    ) -> Iterator[Iterator[Dump]]:
        """The dumps that these flags add. Other files go into `folder`, if one is given."""
        printing = self.setting(*flags, mlir_driver.GENERIC)
        with ExitStack() as stack:
            folder = folder or stack.enter_context(process.scratch())
            job = stack.enter_context(printing.started(folder, with_weights=with_weights))
            yield split_dumps(stack.enter_context(closing(_follow(folder / LOG, job))))

    def output(self, *flags: str) -> Iterator[str]:
        """The lines of IR that the step writes with these flags. There are none if it fails."""
        quiet = self.runner.quiet(self.case.command)
        command = self.case.command.setting(*flags, "--mlir-print-local-scope", *quiet)
        with process.scratch() as folder:
            if not self.runner.compile(self.case.program, command, folder).failure:
                with (folder / MODULE).open(encoding="utf-8", errors="replace") as lines:
                    yield from lines

    def rejection(self, module: Module) -> Failure | None:
        """The error that merely verifying this IR gives."""
        with process.scratch() as folder:
            module.write(path := folder / "verified.mlir")
            return self.runner.rejection(path, self.case.command)

    def first_maker(self, op: str, types: str = "") -> str | None:
        """The first pass after which the IR holds `op`, with this function type if one is given."""
        with self.dumps("--mlir-print-ir-after-all", "--mlir-print-ir-after-change") as dumps:
            lines = ((dump.pass_name, text) for dump in dumps for text in dump.lines)
            return next((by for by, text in lines if f'"{op}"(' in text and types in text), None)

    def passes(self) -> list[str]:
        """The passes that the step begins, in order."""
        with self.dumps(BEFORE_ALL, *self.known(WITHOUT_REGIONS)) as dumps:
            return [dump.pass_name for dump in dumps]

    def patterns_tried(self, op: str) -> list[tuple[str, str]]:
        """Each pass and rewrite pattern that is tried on ops of this name, by MLIR's action log."""
        if not self.outline or self.outline.op_count > _MOST_OPS_TO_LOG:  # It takes quadratic time.
            return []
        flags = ("--log-actions-to=actions.log", BEFORE_ALL, WITHOUT_REGIONS)
        with process.scratch() as folder, self.dumps(*flags, folder=folder) as dumps:
            names = {dump.pass_class: dump.pass_name for dump in dumps}
            log = (folder / "actions.log").read_text("latin-1") if names else ""
        tried = re.compile(rf'apply-pattern pattern: (.+?) \((?:%[^=]+= )?"{re.escape(op)}"')
        parts = re.split(r"`pass-execution` running `(?:[^`]*::)?([^`]*)`", log)[1:]
        runs = zip(parts[::2], parts[1::2], strict=True)
        return [(names.get(run, run), each) for run, text in runs for each in tried.findall(text)]
