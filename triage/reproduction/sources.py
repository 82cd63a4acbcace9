"""Reads any SOURCE, says who it came from, and applies the options that add to it."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from triage.core.case import Call, ToolCase
from triage.execution.gate import OWN, Trust
from triage.execution.options import Options
from triage.execution.references.table import compared, held_finite
from triage.projects import arguments
from triage.projects.flag_roles import is_file
from triage.projects.table import makes_module
from triage.reproduction import models
from triage.sources.commands.typed import read_command, read_prefix, read_run
from triage.sources.folder import case_file
from triage.sources.folder.reading import as_source, read_case_folder
from triage.sources.models.importing import frontend_for
from triage.sources.source import Source
from triage.system.errors import NoCommandError, TriageError
from triage.system.files import decode

SourceName = str | os.PathLike[str] | Sequence[str] | Source
"""A path, `-` or an issue's URL; the words of a command; or what was read already."""


@dataclass(frozen=True)
class SourceKind:
    """A kind of file or URL. What `read` gives is a stranger's, unless it sets `trust`."""

    matches: Callable[[str], bool]
    read: Callable[[str, Options], Source]


def open_source(name: SourceName, options: Options) -> tuple[Source, Options]:
    """The source, and the options with its trust and the limits that a case folder stores."""
    options = replace(options, trust=Trust(has_consent=options.allow_exec))
    if isinstance(name, Source):
        source = name
    elif isinstance(name, str | os.PathLike):
        path = os.fspath(name)
        kind = next(kind for kind in SOURCE_KINDS.values() if kind.matches(path))
        source = kind.read(path, options)
        options = _with_stored_limits(options, source.folder) if source.folder else options
    else:
        source = _read_words(name, options)
    trust = replace(source.trust, has_consent=options.allow_exec)
    if source.script and (source.script.trusted or options.allow_exec):
        trust = OWN  # What a script gives to the compiler can do no more than the script can.
    source = models.in_stablehlo(source, replace(options, trust=trust))
    asked = as_asked(source, replace(options, trust=trust))
    run = read_run(options.run) if options.run else None
    trust = trust.with_additions(source.cases, asked.cases, run)
    return replace(asked, trust=trust), replace(options, trust=trust)


def _read_words(words: Sequence[str], options: Options) -> Source:
    inputs = words and arguments.parse(words, arguments.read_own_flag_file, os.path.isfile).inputs
    if model := next(filter(frontend_for, inputs), None):
        return models.read_model(model, replace(options, trust=OWN), words)
    return read_command(words, options.run)


def _read_folder(name: str, options: Options) -> Source:
    source = as_source(read_case_folder(Path(name), allow_exec=options.allow_exec), Path(name))
    return with_run(source, options) if options.run else source


def _read_model(name: str, options: Options) -> Source:
    """To name a model that can run code is to consent to that."""
    frontend = frontend_for(name)
    trust = OWN if frontend and frontend.runs_code else options.trust
    return replace(models.read_model(name, replace(options, trust=trust)), trust=trust)


def _read_text(name: str, options: Options) -> Source:
    from triage.sources.reading import read_source  # Slow to import, and a command needs none.

    try:
        source = read_source(name, options)
    except NoCommandError:
        return models.read_bare_ir(name, options)
    if source.cases or source.script:
        return source
    if not is_file(Path(name)):
        return models.with_attached_model(source, None, source.words, options)
    text = decode(Path(name).read_bytes()) or ""
    return models.with_attached_model(source, Path(name).absolute().parent, text, options)


SOURCE_KINDS = {
    "case folder": SourceKind(os.path.isdir, _read_folder),
    "model": SourceKind(lambda name: bool(frontend_for(name)) and "://" not in name, _read_model),
    "text": SourceKind(lambda _name: True, _read_text),
}
"""The first that matches reads the source."""


def _with_stored_limits(options: Options, folder: Path) -> Options:
    record = case_file.load(folder)
    return replace(
        options,
        timeout=options.timeout or record.limits.seconds,
        memory=options.memory or record.limits.memory,
        cpu_seconds=record.limits.cpu_seconds,
        rtol=record.tolerance.rtol if options.rtol is None else options.rtol,
        atol=record.tolerance.atol if options.atol is None else options.atol,
    )


MODULE_OPTIONS = {
    "--run": "run",
    "--runner": "run_prefix",
    "--against": "against",
    "--input": "inputs",
    "--seed": "seed",
    "--finite": "finite",
}
"""The options that say how a module is run and judged, with their fields of `Options`."""
COMPILER_OPTIONS = {"--target": "target", "--slow": "slow", **MODULE_OPTIONS}
"""The options that mean nothing to a script, unless IR is captured from it."""


def given(options: Options, among: dict[str, str]) -> str | None:
    """The first of these options that the user has given."""
    changed = (n for n, key in among.items() if getattr(options, key) != getattr(Options, key))
    return next(changed, None)


def as_asked(source: Source, options: Options) -> Source:
    """The source with the target, the inputs, the runner and the reference that were given."""
    # With --slow, what is compared may be the compiler's time.
    among = {n: key for n, key in MODULE_OPTIONS.items() if not (options.slow and key == "against")}
    is_runnable = any(makes_module(case.command) for case in source.cases)
    if source.cases and not is_runnable and (option := given(options, among)):
        raise TriageError(
            f"{option} is for running a module, and this {source.tool} command makes none.",
            "Leave it out, or give a command that compiles to the end.",
        )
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


def with_run(source: Source, options: Options) -> Source:
    """The source with the call that `--run` gives in place of its own."""
    call = read_run(options.run or ())
    return replace(source, cases=tuple(replace(case, call=call) for case in source.cases))


def _under(prefix: tuple[str, ...], case: ToolCase) -> ToolCase:
    if not makes_module(case.command):
        return case
    call = case.call or Call()
    return replace(case, call=replace(call, launcher=replace(call.launcher, prefix=prefix)))
