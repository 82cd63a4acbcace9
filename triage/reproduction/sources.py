"""Reads any SOURCE, and applies the options that add to it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from triage.errors import TriageError
from triage.execution import EXPECTED
from triage.folder.reading import as_source, read_case_folder
from triage.intake.commands.typed import parse_flags, read_command, read_run
from triage.intake.source import Source
from triage.model.case import COMPILER, RUNTIME, Case, Command, Reference
from triage.options import Options
from triage.projects.iree import releases
from triage.projects.iree.targets import TARGETS, find_target, target_of

SourceName = str | os.PathLike[str] | Sequence[str] | Source
"""A path, `-` or an issue's URL; the words of a command; or what was read already."""


def open_source(name: SourceName, options: Options) -> tuple[Source, Options]:
    """The source, and the options with the limits and tolerances that a case folder stores."""
    if isinstance(name, Source):
        source = name
    elif not isinstance(name, str | os.PathLike):
        source = read_command(name, options.run)
    elif os.fspath(name) and os.path.isdir(name):  # noqa: PTH112 (pathlib raises for a long name)
        record = read_case_folder(Path(name), allow_exec=options.allow_exec)
        source = as_source(record, Path(name))
        if options.run and source.cases:
            source = replace(source, cases=(replace(record.case, run=read_run(options.run)),))
        options = replace(
            options,
            timeout=options.timeout or record.limits.seconds,
            memory=options.memory or record.limits.memory,
            rtol=record.tolerance.rtol if options.rtol is None else options.rtol,
            atol=record.tolerance.atol if options.atol is None else options.atol,
        )
    else:
        from triage.intake.reading import read_source  # Slow to import, and a command needs none.

        source = read_source(
            os.fspath(name), allow_exec=options.allow_exec, offline=options.offline, run=options.run
        )
    if against := options.against:
        source = replace(source, cases=tuple(compared(case, against) for case in source.cases))
    return source, options


def compared(case: Case, against: str) -> Case:
    """`case` with its results compared to those of a target, a release or other flags."""
    if case.compile.tool != COMPILER:
        raise TriageError(
            f"--against compares the results of modules, and {case.compile.tool} makes none.",
            f"Use it with {COMPILER}.",
        )
    run = case.run or Command(RUNTIME)
    if target := find_target(against):
        reference = Reference(target.applied_to(case.compile), Command(RUNTIME))
    elif releases.parse_version(against) or Path(against[:4000]).is_dir():
        reference = Reference(case.compile, run, against)
    elif against.lstrip().startswith(("-", COMPILER)):
        reference = _with_flags(case, run, parse_flags(against))
    else:
        raise TriageError(
            f"--against {against} is no target, release or list of flags.",
            f"Choose from {', '.join(target.name for target in TARGETS)}; a release such as 3.9.0; "
            "or quoted compiler flags.",
        )
    if reference.compile == case.compile and reference.toolchain is None:
        raise TriageError(
            f"--against {against} is what the command compiles already.",
            "Name another target, a release, or other flags.",
        )
    return replace(case, run=run.without(EXPECTED), reference=reference)


def _with_flags(case: Case, run: Command, flags: tuple[str, ...]) -> Reference:
    """Flags that name a target are a whole command; others are changes to the case's."""
    whole = Command(COMPILER, flags)
    if not target_of(whole):
        return Reference(case.compile.setting(*flags), run)
    input_type = [flag for flag in case.compile.flags if flag.startswith("--iree-input-type=")]
    return Reference(Command(COMPILER, tuple(input_type)).setting(*flags), Command(RUNTIME))
