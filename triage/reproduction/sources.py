"""Reads any SOURCE, and applies the options that add to it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from triage.core.call import Call
from triage.core.case import ToolCase
from triage.execution.options import Options
from triage.execution.references.finite import held_finite
from triage.execution.references.table import compared
from triage.projects.flag_roles import is_file
from triage.projects.table import makes_module
from triage.reproduction import models
from triage.sources.commands.typed import read_command, read_prefix, read_run
from triage.sources.folder.reading import as_source, read_case_folder
from triage.sources.models.importing import frontend_for
from triage.sources.source import Source
from triage.system.errors import NoCommandError
from triage.system.files import decode

SourceName = str | os.PathLike[str] | Sequence[str] | Source
"""A path, `-` or an issue's URL; the words of a command; or what was read already."""


def open_source(name: SourceName, options: Options) -> tuple[Source, Options]:
    """The source, and the options with the limits and tolerances that a case folder stores."""
    if isinstance(name, Source):
        source = name
    elif not isinstance(name, str | os.PathLike):
        model = next((word for word in name[1:] if word[:1] != "-" and frontend_for(word)), None)
        source = (
            models.read_model(model, options, name) if model else read_command(name, options.run)
        )
    elif os.fspath(name) and os.path.isdir(name):  # noqa: PTH112 (pathlib raises for a long name)
        record = read_case_folder(Path(name), allow_exec=options.allow_exec)
        source = as_source(record, Path(name))
        if run := options.run:
            cases = tuple(replace(case, call=read_run(run)) for case in source.cases)
            source = replace(source, cases=cases)
        options = replace(
            options,
            timeout=options.timeout or record.limits.seconds,
            memory=options.memory or record.limits.memory,
            cpu_seconds=record.limits.cpu_seconds,
            rtol=record.tolerance.rtol if options.rtol is None else options.rtol,
            atol=record.tolerance.atol if options.atol is None else options.atol,
        )
    else:
        source = _read_file(os.fspath(name), options)
    return _as_asked(source, options), options


def _read_file(name: str, options: Options) -> Source:
    if frontend_for(name) and "://" not in name:
        return models.read_model(name, options)
    from triage.sources.reading import read_source  # Slow to import, and a command needs none.

    try:
        source = read_source(
            name, allow_exec=options.allow_exec, offline=options.offline, run=options.run
        )
    except NoCommandError:
        return models.read_bare_ir(name, options)
    if source.cases or source.script:
        return source
    if not is_file(Path(name)):
        return models.with_attached_model(source, None, source.words, options)
    text = decode(Path(name).read_bytes()) or ""
    return models.with_attached_model(source, Path(name).absolute().parent, text, options)


def _as_asked(source: Source, options: Options) -> Source:
    """The source with the target, the inputs, the runner and the reference that were given."""
    if options.target:
        source = models.with_target(source, options.target)
    if options.inputs or options.seed is not None:
        source = models.with_inputs(source, options)
    if options.run_prefix is not None:
        prefix = read_prefix(options.run_prefix)
        source = replace(source, cases=tuple(_under(prefix, case) for case in source.cases))
    if against := options.against:
        source = replace(source, cases=tuple(compared(case, against) for case in source.cases))
    if options.finite:
        source = replace(source, cases=tuple(map(held_finite, source.cases)))
    return source


def _under(prefix: tuple[str, ...], case: ToolCase) -> ToolCase:
    if not makes_module(case.command):
        return case
    call = case.call or Call()
    return replace(case, call=replace(call, launcher=replace(call.launcher, prefix=prefix)))
