"""The lines of the input that stand behind a failure, or that went into a dispatch."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from reducers.mlir.ir import Module, Op
from reducers.mlir.locations import places
from triage.core.case import Command
from triage.core.outcome import Failure, Location
from triage.execution.pinpoint.dumps import Compilation, Dump
from triage.projects import mlir_driver
from triage.projects.iree.tools import COMPILE_TO, COMPILER, OPTIMIZER, dispatch_in
from triage.projects.toolchain import Toolchain

PHASES_OF_ONE_DISPATCH = ("executable-configurations", "executable-targets")
"""In these a single thread takes the dispatches one after the other."""
UNTIL_CONFIGURED = f"{COMPILE_TO}={PHASES_OF_ONE_DISPATCH[0]}"
_FIRST_PASSES = (
    "iree-hal-configure-target-executable-variants",
    "iree-hal-translate-target-executable-variants",
)
_PLACE = re.compile(r'"([^"]*)":(\d+):\d+')
# These carry the location of the whole function, or of wherever a constant was first used.
_SCAFFOLDING = re.compile(
    r'(?:^\s*|= )"?(?:hal|flow|stream|util|func|builtin|iree_(?!linalg)\w+)\.|(?i:constant)'
    r"|^\s*(?:[}^#]|return|module)"
)


def pointed_at(failure: Failure, program: Path) -> list[int]:
    """The lines of `program` that the failure's own locations name."""
    return [place.line for place in failure.locations if Path(place.file).name == program.name]


def telling(lines: Iterable[int], program: Path, module: Module | None) -> tuple[int, ...]:
    """The lines, without those that only begin a function or the module."""
    wholes = [op for op in module.root.walk() if op.symbol or op is module.root] if module else []
    return tuple(sorted(set(lines) - set(lines_of(module, wholes, program) if module else ())))


def lines_of(module: Module, ops: Iterable[Op], program: Path) -> list[int]:
    """The lines of `program` that these ops came from."""
    found = (place for op in ops for place in places(module, op))
    return sorted({line for file, line, _ in found if Path(file).name == program.name and line})


def printing_each_dispatch(toolchain: Toolchain, command: Command) -> Command:
    """`command` printing each dispatch as its turn comes, if this release can."""
    known = toolchain.known(OPTIMIZER, *(f"--{name}" for name in _FIRST_PASSES))
    if command.tool != COMPILER or not known:
        return command
    passes = ",".join(flag.removeprefix("--") for flag in known)
    return command.setting(f"--mlir-print-ir-before={passes}", mlir_driver.LOCATIONS)


def names_in(dump: Dump) -> set[str]:
    """The dispatches that the dump defines."""
    defining = (line for line in dump.lines if "sym_name" in line or " @" in line)
    return {name for line in defining if (name := dispatch_in(line))}


def dispatches_at(step: Compilation, wanted: Sequence[Location]) -> list[str]:
    """The dispatches with an op whose location has all these places, from a run up to flow."""
    texts = [f'{Path(at.file).name}":{at.line}:' if at.line else f'"{at.file}"' for at in wanted]
    dispatch, found = None, []
    for line in step.output(f"{COMPILE_TO}=flow", mlir_driver.LOCATIONS) if wanted else ():
        if function := re.match(r"\s*(?:func|util)\.func (?:\w+ )?@(\S+?)\(", line):
            dispatch = dispatch_in(function[1])
        elif dispatch and line.lstrip().startswith(("%", "}")):
            found += [dispatch] if all(each in line for each in texts) else []
    return list(dict.fromkeys(found))


def number_of(dispatch: str) -> str:
    """The name without what it says of the ops, which is that of the dispatch's executable."""
    return re.sub(r"(?<=_dispatch_)(\d+).*", r"\1", dispatch)


def dump_for(dumps: Iterable[Dump], dispatch: str | None) -> Dump | None:
    """The last dump of that dispatch, or with None, of any."""
    wanted = dispatch and number_of(dispatch)
    found = (each for each in dumps if not wanted or wanted in map(number_of, names_in(each)))
    return next(reversed(list(found)), None)


def lines_in(dump: Dump, program: Path) -> tuple[int, ...]:
    """The lines of `program` that the working ops of the dump came from."""
    working = (line for line in dump.lines if not _SCAFFOLDING.search(line))
    places = (place for line in working for place in _PLACE.findall(line))
    return tuple(sorted({int(line) for file, line in places if Path(file).name == program.name}))


def innermost_lines_in(dump: Dump, program: Path) -> tuple[int, ...]:
    """The same, without the calls that led there."""
    cut = [re.sub(r' at (?:callsite\(|")[^\n]*', "", line) for line in dump.lines]
    return lines_in(Dump(dump.pass_name, dump.pass_class, cut), program)
