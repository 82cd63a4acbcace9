"""Other ways to put a report's pieces together, for when its likeliest cases show nothing."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from triage.core.case import Build, Call, Case, Command, ToolCase, flag_name
from triage.projects.table import makes_module, project_of, runtime_of
from triage.projects.toolchain import Toolchain
from triage.reproduction.matching import is_pasted
from triage.reproduction.variants import Variant
from triage.reproduction.versions import is_compared
from triage.sources.commands.steps import PastedCommand
from triage.sources.source import Source
from triage.sources.text.reported_outcome import ReportedOutcome

_MOST_CHANGES = 3


@dataclass(frozen=True)
class Guess:
    """A case that the report does not show, and a sentence on what was assumed for it."""

    case: ToolCase
    assumed: str
    is_required: bool = False
    """Whether it may be the reporter's own command, and so must pass if nothing is to fail."""
    is_said_to_fail: bool = False


def guesses(source: Source, case: ToolCase, toolchain: Toolchain) -> Iterator[Guess]:
    """The case with each named flag added or left out, and then with two or three of them."""
    named = [flags for flags in source.flags if toggled(case, flags, toolchain) != case]
    is_shown = source.is_shown_failing
    if source.words and any(map(is_pasted, source.claimed)):
        yield from _without_unknown_flags(case, toolchain)
    for count in range(1, _MOST_CHANGES + 1):
        for chosen in itertools.combinations(named, count):
            other = case
            for flags in chosen:
                other = toggled(other, flags, toolchain)
            assumed = f"It was run {difference(case, other)}, as the report names that elsewhere."
            adds = count == 1 and not set(_flags_of(other)) <= set(_flags_of(case))
            is_bad = all(each.reported <= ReportedOutcome.BAD for each in chosen)
            yield Guess(other, assumed, adds and not is_shown, is_bad or not adds)
            if is_compared(source) and case.call and other.call and not case.call.expect:
                call = replace(case.call, reference=Build(other.command, other.call.flags))
                assumed = f"Its results were compared with those {difference(case, other)}."
                yield Guess(replace(case, call=call), assumed)
        if count == 1 and source.words and not is_shown:
            yield from _without_naming(source, case)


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
    if not any(map(is_pasted, source.claimed)):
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
        run = _toggled(Command(tool, case.call.flags), _of_the_device(tool, flags))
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


def _of_the_device(tool: str, flags: Sequence[str]) -> list[str]:
    return [flag for flag in flags if flag_name(flag) == runtime_of(tool).device_flag]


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
