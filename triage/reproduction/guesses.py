"""Other ways to put a report's pieces together, for when its likeliest cases show nothing."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from triage.core.case import Build, Call, Case, Command, ToolCase, flag_name
from triage.execution.references.table import compared
from triage.projects.table import DEFAULT, makes_module, project_of, runtime_of
from triage.projects.toolchain import Toolchain
from triage.reproduction import matching, versions
from triage.reproduction.variants import Variant
from triage.sources.commands.steps import PastedCommand
from triage.sources.source import Source
from triage.sources.text.reported_outcome import ReportedOutcome
from triage.system.errors import TriageError

_MOST_CHANGES = 3
# Neither an op that passes are nested in, nor an option of a pass.
_PASS_IN_PIPELINE = re.compile(r"\{[^{}]*\}|([\w-]+)(?![\w.(-])(?<!\.)|[\w.-]+")


class Guess(NamedTuple):
    """A case that the report does not show, and a sentence on what was assumed for it."""

    case: ToolCase
    assumed: str
    is_required: bool = False
    """Whether it may be the reporter's own command, and so must pass if nothing is to fail."""
    is_said_to_fail: bool = False


def for_source(source: Source, toolchain: Toolchain) -> Iterator[Guess]:
    """Its other cases, and then the changes to each required one in turn."""
    for case in source.cases[len(source.required_cases) :]:
        yield Guess(case, "The likeliest command and program did not show it, so others were run.")
    if versions.is_compared(source) and source.words and source.project.releases:
        own, case = source.project.installed(source.tool), source.cases[0]
        if own.version != toolchain.version and not any(c.results for c in source.claimed):
            note = f"The results were compared with those of {own.description}."
            yield Guess(compared_with(own.version, case), note)
    each_case = [_changes(source, case, toolchain) for case in source.required_cases]
    yield from filter(None, itertools.chain.from_iterable(itertools.zip_longest(*each_case)))


def compared_with(version: str, case: ToolCase) -> ToolCase:
    """The case with that release as its reference, unless its results are judged already."""
    is_judged = not case.call or case.call.expect or case.call.reference
    is_compiled = case.command.tool == project_of(case.command.tool).compiler
    return compared(case, version) if is_compiled and not is_judged else case


def _changes(source: Source, case: ToolCase, toolchain: Toolchain) -> Iterator[Guess]:
    """The case with each named flag added or left out, and then with two or three of them."""
    named = [flags for flags in source.flags if toggled(case, flags, toolchain) != case]
    is_shown, has_evidence = source.is_shown_failing, any(map(matching.is_pasted, source.claimed))
    if source.words and has_evidence:
        yield from _without_unknown_flags(case, toolchain)
    in_prose = {flag for each in source.flags for flag in each.command.flags}
    if not is_shown and in_prose.issuperset(case.command.flags):
        yield from _without_asides(case, named, toolchain, has_evidence=has_evidence)
    for count in range(1, _MOST_CHANGES + 1):
        for chosen in itertools.combinations(named, count):
            other = case
            for flags in chosen:
                other = toggled(other, flags, toolchain)
            assumed = f"It was run {difference(case, other)}, as the report names that elsewhere."
            adds = count == 1 and not set(_flags_of(other)) <= set(_flags_of(case))
            is_bad = all(each.reported <= ReportedOutcome.BAD for each in chosen)
            yield Guess(other, assumed, adds and not is_shown, is_bad or not adds)
            if versions.is_compared(source) and case.call and other.call and not case.call.expect:
                call = replace(case.call, reference=Build(other.command, other.call.flags))
                assumed = f"Its results were compared with those {difference(case, other)}."
                yield Guess(replace(case, call=call), assumed)
        if count == 1 and source.words and not is_shown:
            yield from _without_naming(source, case)


def _without_asides(
    case: ToolCase, named: Sequence[PastedCommand], toolchain: Toolchain, *, has_evidence: bool
) -> Iterator[Guess]:
    """Changes to a command that we put together from flags in prose, any of which may be an aside.

    It is run with only the flags that stand beside its target, then with each other list of flags
    in turn, and then for the default target.
    """
    project = project_of(case.command.tool)
    if not project.target_of(case.command):
        return
    others = [n for n in named if not any(map(project.is_needed_by_target, n.command.flags))]
    names = (flag_name(flag) for each in others for flag in each.command.flags)
    bare = replace(case, command=case.command.without(*names))
    for other in [bare, *(toggled(bare, each, toolchain) for each in others)]:
        assumed = f"It was run {difference(case, other)}, as no command shows that it is meant."
        yield Guess(other, assumed, is_required=True, is_said_to_fail=other is bare)
    assumed = f"It was run for {project.targets[0].name}, as no command shows the target."
    yield Guess(Variant(project.targets[0]).of(bare), assumed, is_required=not has_evidence)


def _without_unknown_flags(case: ToolCase, toolchain: Toolchain) -> Iterator[Guess]:
    """No release has the flags of a fork, and the bug may not need them."""
    command = project_of(case.command.tool).fitted(case.command, toolchain)[0]
    known = toolchain.known_flags(command.tool)
    flags = (flag for flag in command.flags if known and flag.startswith("-"))
    if unknown := [flag for flag in flags if f"--{flag_name(flag).lstrip('-')}" not in known]:
        note = f"Left out {' '.join(unknown)}, which {toolchain.version} does not take."
        command = command.without(*map(flag_name, unknown))
        yield Guess(replace(case, command=command, omitted=(*case.omitted, note)), note)


def _without_naming(source: Source, case: ToolCase) -> Iterator[Guess]:
    """A crash in words may be the module's, and a command may have its cure in it already."""
    if not any(map(matching.is_pasted, source.claimed)):
        if source.claimed and not case.call and makes_module(case.command):
            yield Guess(replace(case, call=Call()), "The module was run too, on seeded inputs.")
        return
    project = project_of(case.command.tool)
    for flag in case.command.flags:
        if not project.is_needed_by_target(flag) and case.command.tool == project.compiler:
            command = case.command.without(flag_name(flag))
            yield Guess(replace(case, command=command), f"It was run without {flag}.")


def toggled(case: ToolCase, named: PastedCommand, toolchain: Toolchain) -> ToolCase:
    """The case without these flags if it has them all, else with them, if they are its tool's."""
    project, flags = project_of(tool := case.command.tool), named.command.flags
    if named.is_run:
        if not case.call:
            return case
        devices = [flag for flag in flags if flag_name(flag) == runtime_of(tool).device_flag]
        run = _toggled(Command(tool, case.call.flags), devices)
        return replace(case, call=replace(case.call, flags=run.flags))
    if named.command.tool != tool or tool != project.compiler:
        flags = toolchain.known(tool, *flags)
    if target := project.target_of(Command(tool, flags)):
        case = Variant(target).of(case)
    # A compiler needs its target, so such a flag is changed and never left out.
    needed = tuple(filter(project.is_needed_by_target, flags))
    command = _toggled(case.command, [flag for flag in flags if flag not in needed])
    settings = (flag for flag in needed if not project.target_of(Command(tool, (flag,))))
    changed = [flag for flag in settings if "=" in flag and flag not in command.flags]
    return replace(case, command=command.setting(*changed))


def _toggled(command: Command, flags: Sequence[str]) -> Command:
    if all(flag in command.flags or command.has(flag) for flag in flags):
        return command.without(*map(flag_name, flags))
    return command.setting(*flags)


def difference(one: Case, other: Case) -> str:
    """What the `other` case does otherwise, such as `without --flag`."""
    before, after = _flags_of(one), _flags_of(other)
    parts = [f"with {other.origin}"] if other.program != one.program else []
    if removed := [flag for flag in before if flag not in after]:
        parts.append(f"without {' '.join(removed)}")
    if added := [flag for flag in after if flag not in before]:
        parts.append(f"with {' '.join(added)}")
    return ", ".join(parts) or "with the same command"


def _flags_of(case: Case) -> tuple[str, ...]:
    running = runtime_of(case.command.tool).command_of(case.call).flags if case.call else ()
    return (*case.command.flags, *running)


def with_stand_ins(source: Source, find_own: Callable[[], Toolchain]) -> Source:
    """The source with iree-opt in the place of a tool that `find_own` cannot find."""
    stand_in, notes = DEFAULT.printer(DEFAULT.compiler), {}

    def moved(case: ToolCase) -> ToolCase:
        tool = case.command.tool
        if not tool.endswith("-opt") or project_of(tool) is DEFAULT or case.before:
            return case
        if project_of(tool) is source.project:
            with suppress(TriageError):
                find_own()
                return case
        if not _flags_and_passes(case.command) <= DEFAULT.installed(stand_in).known_flags(stand_in):
            return case
        notes[tool] = f"{tool} is not here, so {stand_in} ran its own copy of those passes."
        command = replace(case.command, tool=stand_in)
        return replace(case, command=command, omitted=(*case.omitted, notes[tool]))

    cases, controls = tuple(map(moved, source.cases)), tuple(map(moved, source.controls))
    return replace(source, cases=cases, controls=controls, notes=(*source.notes, *notes.values()))


def _flags_and_passes(command: Command) -> set[str]:
    names = {f"--{flag_name(flag).lstrip('-')}" for flag in command.flags}
    pipelines = (flag.partition("=")[2] for flag in command.flags if "-pass-pipeline=" in flag)
    return names | {f"--{n}" for text in pipelines for n in _PASS_IN_PIPELINE.findall(text) if n}
