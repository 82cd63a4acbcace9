"""The IR that the compiler prints around its passes, and the pass that first makes an op."""

import re
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from reducers.mlir import parser
from reducers.mlir.ir import Module
from triage.core.case import Command, ToolCase
from triage.core.outcome import Failure
from triage.execution.runner import Runner
from triage.projects import mlir_driver
from triage.system import process
from triage.system.process import Pool

HEADER = re.compile(r"// -----// IR Dump \w+ (?:\S*::)?(\w+)(.*?)(?: \(|: )([\w.-]+)")
_DIAGNOSTIC = re.compile(
    r"\S.*?: (?:error|note|warning|remark): |Please report|Stack dump|LLVM ERR"
)
_ANCHOR = re.compile(r"\('([\w.]+)' operation")
_POLL_SECONDS = 0.01
_ACTIONS = "actions.log"
_MOST_OPS_TO_LOG = 500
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

    def parsed(self) -> Module | None:
        """The IR as a tree. None if a pass has left it too broken to print whole."""
        try:
            return parser.parse("".join(self.lines))
        except parser.ParseError:
            return None


def dumps_of(
    runner: Runner, program: Path, command: Command, folder: Path, *, with_weights: bool = False
) -> Generator[Dump, None, None]:
    """Each dump that `command` asks for. Closing the generator stops the compiler."""
    quiet = () if with_weights else runner.quiet(command)
    command = command.setting(mlir_driver.GENERIC, mlir_driver.SINGLE_THREADED, *quiet)
    (log := folder / "dumps.log").touch()
    with Pool(1) as pool:
        compiling = replace(runner, cancel=pool.cancel).compile
        job = pool.submit(compiling, program, command, folder, log)
        yield from split_dumps(_follow(log, job.done))
        job.result()  # What kept it from its end is raised.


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


def _follow(path: Path, is_complete: Callable[[], bool]) -> Iterator[str]:
    with path.open(encoding="latin-1") as file:
        line = ""
        while True:
            complete = is_complete()
            while (line := line + file.readline()).endswith("\n"):
                yield line
                line = ""
            if complete:
                return
            time.sleep(_POLL_SECONDS)


_QUOTED_OP = re.compile(r"'([a-z]\w*\.[\w.]+)'")
_PRINTED_OP = re.compile(r'(?:^|= )"(\w+\.[\w.]+)"\(')


def op_named_by(failure: Failure) -> str | None:
    """The op that an error quotes, or else the one that it prints."""
    found = _QUOTED_OP.search(failure.message) or _PRINTED_OP.search(failure.operation or "")
    return found[1] if found else None


@contextmanager
def dumping(
    runner: Runner, case: ToolCase, *flags: str, with_weights: bool = False
) -> Iterator[Iterator[Dump]]:
    """The dumps that these flags add to the case's compile step, which is stopped on leaving."""
    command = case.command.setting(*flags)
    with (
        process.scratch() as folder,
        closing(
            dumps_of(runner, case.program, command, folder, with_weights=with_weights)
        ) as dumps,
    ):
        yield dumps


def first_maker(runner: Runner, case: ToolCase, op: str, types: str = "") -> str | None:
    """The first pass after which the IR holds `op`, with this function type if one is given."""
    wanted = f'"{op}"('
    flags = ("--mlir-print-ir-after-all", "--mlir-print-ir-after-change")
    with dumping(runner, case, *flags) as dumps:
        holding = (d for d in dumps if any(wanted in line and types in line for line in d.lines))
        return next((dump.pass_name for dump in holding), None)


def passes_run(runner: Runner, case: ToolCase) -> list[str]:
    """The passes that the case's compile step begins, in order."""
    brief = runner.toolchain.known(case.command.tool, WITHOUT_REGIONS)
    with dumping(runner, case, "--mlir-print-ir-before-all", *brief) as dumps:
        return [dump.pass_name for dump in dumps]


def patterns_tried(runner: Runner, case: ToolCase, op: str) -> list[tuple[str, str]]:
    """Each pass and rewrite pattern that is tried on an op of this name, from MLIR's action log."""
    outline = runner.outline(case)
    if not outline or outline.op_count > _MOST_OPS_TO_LOG:  # The log takes quadratic time.
        return []
    flags = (f"--log-actions-to={_ACTIONS}", "--mlir-print-ir-before-all", WITHOUT_REGIONS)
    with process.scratch() as folder:
        dumps = dumps_of(runner, case.program, case.command.setting(*flags), folder)
        names = {dump.pass_class: dump.pass_name for dump in dumps}
        log = (folder / _ACTIONS).read_text("latin-1") if names else ""
    tried = re.compile(rf'apply-pattern pattern: (.+?) \((?:%[^=]+= )?"{re.escape(op)}"')
    parts = re.split(r"`pass-execution` running `(?:[^`]*::)?([^`]*)`", log)[1:]
    runs = zip(parts[::2], parts[1::2], strict=True)
    return [(names.get(name, name), each) for name, text in runs for each in tried.findall(text)]
