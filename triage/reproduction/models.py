"""A model as a SOURCE, and the options that say how a model is compiled and called."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from triage.core.case import Call, Command, Framework, ToolCase
from triage.execution.frameworks.worker import Worker
from triage.execution.options import Options
from triage.execution.pinpoint.dumps import Compilation
from triage.execution.runner import Runner
from triage.execution.runtime.entry import find_entry
from triage.projects.flag_roles import bare_name
from triage.projects.mlir_driver import LOCATIONS
from triage.projects.table import DEFAULT, makes_module, toolchain_for
from triage.reproduction.variants import Variant
from triage.sources.commands.typed import read_command, read_run
from triage.sources.fetch.attachments import Attachments, names_in
from triage.sources.models import importing
from triage.sources.models.importing import FRONTENDS, Imported, frontend_for
from triage.sources.models.inputs import Arguments
from triage.sources.source import Source, program_file
from triage.system import process
from triage.system.errors import TriageError
from triage.system.files import opened

_DEFAULT_COMMAND = DEFAULT.targets[0].applied_to(Command(DEFAULT.compiler))
_SUFFIXES = [suffix for each in FRONTENDS for suffix in each.suffixes]
_MODEL_SUFFIX = re.compile(rf"(?:{'|'.join(map(re.escape, _SUFFIXES))})\b", re.I)
_VHLO = re.compile(rb"(?s)\AML\xefR.{1,9}StableHLO_v|\bvhlo\.func_v")
_SAVE_TO = "--save-params-to"
_FROM_VHLO = "vhlo-legalize-to-stablehlo"
_HEAD = 1 << 12


def read_bare_ir(name: str, options: Options) -> Source:
    """A file of IR that names no command. It is compiled, and run only if an option asks for it."""
    call = read_run(options.run) if options.run else None
    program = program_file(name)
    with program.open("rb") as file:  # Its checks ask for a run too.
        call = call or (Call() if any(b" check.expect_" in line for line in file) else None)
    case = ToolCase(program, _DEFAULT_COMMAND, call, origin=name)
    return Source((case,), name=Path(name).stem, origin=name)


def read_model(
    name: str, options: Options, command: Sequence[str] = (), more: Sequence[str] = ()
) -> Source:
    """Imports the model, and holds it against its own framework. `command` may name it as input.

    The importer is also given `more`. If it fails, the source is the importer's script.
    """
    frontend, model = frontend_for(name), Path(name).absolute()
    assert frontend
    with opened(name):
        runner = _runner(command[0] if command else DEFAULT.compiler, options)
    Worker(frontend.framework, runner).start()
    options.progress(f"importing {name}")
    model = importing.in_binary_form(frontend, model, runner)

    def failing_import() -> Source:
        note = f"The importer fails on {model.name}, so the case is a script that calls it."
        script = importing.as_script(frontend, model, runner, more)
        return Source(script=script, notes=(note,), name=model.stem, origin=name)

    if not (made := importing.imported(frontend, model, runner, more)):
        return failing_import()
    if command:
        words = [str(made.program) if word == name else word for word in command]
        source = read_command(words, options.run)
    else:
        source = read_bare_ir(str(made.program), options)
    case = replace(source.cases[0], origin=name, model=model)
    notes: Sequence[str] = ()
    if makes_module(case.command):
        reference = Framework(frontend.framework.name, model, made.program)
        call = case.call or Call()
        call = replace(call, reference=reference, flags=(*call.flags, *made.run_flags))
        case, notes = _with_inputs(replace(case, call=call), runner, options, made)
    source = replace(source, avoided=failing_import if made.fails_without_archive else None)
    return replace(source, cases=(case,), notes=(*made.notes, *notes), name=model.stem, origin=name)


def in_stablehlo(source: Source, options: Options) -> Source:
    """The source with StableHLO in place of its portable form, VHLO, which hides its functions."""
    if source.version or source.folder or len(source.cases) != 1:
        return source
    case = source.cases[0]
    if case.command.tool != DEFAULT.compiler or case.before:
        return source
    with case.program.open("rb") as file:
        if not _VHLO.search(file.read(_HEAD)):
            return source
    flags = ("--mlir-print-ir-after-all", LOCATIONS)
    with Compilation(_runner(source.tool, options), case).dumps(*flags, with_weights=True) as dumps:
        dump = next((each for each in dumps if each.pass_name == _FROM_VHLO), None)
    if not dump:  # The failure comes earlier.
        return source
    program = process.lasting_scratch() / f"{case.program.stem}.mlir"
    program.write_text("".join(dump.lines), "latin-1")
    note = f"The portable artifact was read as the StableHLO that {_FROM_VHLO} makes of it."
    return replace(source, cases=(replace(case, program=program),), notes=(*source.notes, note))


def with_attached_model(report: Source, folder: Path | None, text: str, options: Options) -> Source:
    """A report that has nothing else to run, with the model that it links to or has beside it."""
    names = names_in(" ".join([text, *(file.name for file in report.fetched)]), _MODEL_SUFFIX)
    attachments = Attachments(folder, report.fetched)
    if not (model := next(filter(None, map(attachments.find, names)), None)):
        return report
    return _by_its_own_commands(report, model, attachments, text, options)


def _by_its_own_commands(
    report: Source, model: Path, attachments: Attachments, text: str, options: Options
) -> Source:
    """The report's commands, on what its own import step makes of the model."""
    from triage.sources.commands.steps import KNOWN_COMPILERS, find_steps  # Slow to import.
    from triage.sources.report import read_report
    from triage.sources.text.document import Document, clean

    frontend = frontend_for(model)
    assert frontend
    tools = "|".join(filter(None, (KNOWN_COMPILERS, frontend.tool)))
    steps = find_steps(Document(clean(text)), attachments.text_of, tools)
    step = next((each for each in steps if each.command.tool == frontend.tool), None)
    given = step.command.without(_SAVE_TO).flags if step else ()
    flags = [flag for flag in given if re.fullmatch(frontend.tool_flags, flag)]
    lacks = tuple(f"Left out {each} of {frontend.tool}." for each in given if each not in flags)
    has_compile = DEFAULT.compiler in text
    is_its_import = frontend.tool and (step or has_compile)
    ours = read_model(str(model), options, more=("--", *flags) if is_its_import else ())
    said = [f"It was imported with {' '.join([frontend.tool, model.name, *flags])}."] * bool(step)
    if not (ours.cases and has_compile):
        own_flags = f"The report has no compile command, so {model.name} got our own flags."
        notes = (*said, *ours.notes, *lacks, *([own_flags] if ours.cases else ()))
        report = replace(report, cases=ours.cases, script=ours.script, notes=notes)
        return replace(report, incomplete=lacks, missing=None)
    made = ours.cases[0]
    compiled = (s.input for s in steps if s.command.tool == DEFAULT.compiler and s.input)
    program = process.lasting_scratch() / (bare_name(next(compiled, "")) or made.program.name)
    shutil.copyfile(made.program, program)
    files = [*report.fetched, program]
    if (archive := made.program.with_suffix(".irpa")).exists():
        # The importer names its archive after its output, unless it is told another name.
        name = (step and step.command.value(_SAVE_TO)) or f"{program.stem}_params.irpa"
        files.append(shutil.copyfile(archive, process.lasting_scratch() / bare_name(name)))
    theirs = read_report(text, Attachments(attachments.beside, tuple(files)), options)

    def of_the_model(case: ToolCase) -> ToolCase:
        call = case.call
        if call and made.call and not (call.expect or call.reference):
            own = made.call if not call.inputs else replace(call, reference=made.call.reference)
            has_archive = any(flag.endswith(".irpa") for flag in call.flags)
            call = replace(own, flags=call.flags if has_archive else call.flags + made.call.flags)
        case = replace(case, call=call, omitted=(*case.omitted, *lacks))
        return replace(case, program=made.program, origin=model.name, model=model)

    return replace(
        report,
        cases=tuple(map(of_the_model, theirs.cases)),
        required=theirs.required,
        flags=theirs.flags,
        notes=(*said, *ours.notes, *theirs.notes, *lacks),
        incomplete=(*theirs.incomplete, *lacks),
        missing=theirs.missing,
    )


def with_target(source: Source, name: str) -> Source:
    """The source, compiled for the target that `--target` names."""
    variant = Variant(DEFAULT.target_named(name))
    if others := [e.command.tool for e in source.cases if e.command.tool != DEFAULT.compiler]:
        raise TriageError(f"{others[0]} has no targets.", "Leave --target out.")
    return replace(source, cases=tuple(map(variant.of, source.cases)))


def with_inputs(source: Source, options: Options) -> Source:
    """The source, called with what `--input` and `--seed` say. A model has been given them."""
    if not source.cases or (source.cases[0].model and not source.folder):
        return source
    runner = _runner(source.tool, options)
    cases, notes = zip(*(_with_inputs(case, runner, options) for case in source.cases), strict=True)
    return replace(source, cases=cases, notes=(*source.notes, *notes[0]))


def _with_inputs(
    case: ToolCase, runner: Runner, options: Options, made: Imported | None = None
) -> tuple[ToolCase, Sequence[str]]:
    call, is_asked = case.call or Call(), bool(options.inputs) or options.seed is not None
    if not makes_module(case.command):
        return case, ()
    module = runner.outline(case)
    if not (module and (entry := find_entry(module, call.function))):
        return case, ()  # The compiler will say what is amiss.
    arguments = Arguments(module, entry, made or Imported(case.program))
    if not is_asked and (call.inputs or None in entry.arguments or not arguments.are_known_better):
        return case, ()
    sets, notes = arguments.chosen(options.inputs, options.seed)
    # What was expected of other inputs no longer holds.
    call = replace(call, inputs=sets[0], input_sets=tuple(sets), expect=None)
    return replace(case, call=call), notes


def _runner(tool: str, options: Options) -> Runner:
    return options.runner(toolchain_for(tool, options.toolchain, options.downloads))
