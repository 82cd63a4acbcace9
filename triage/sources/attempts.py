"""Putting a report's programs, compile steps and run steps together, the likeliest first."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from triage.core.case import Command
from triage.core.kinds.table import is_in_binaries, is_link_failure
from triage.core.outcome import Failure, Stage
from triage.projects.flag_roles import bare_name
from triage.projects.interface import Target
from triage.projects.iree.targets import TARGETS, find_target, target_of
from triage.projects.iree.tools import COMPILER, RUNTIME, makes_module
from triage.sources.commands import pipes
from triage.sources.commands.steps import PastedCommand
from triage.sources.fetch.attachments import Attachments
from triage.sources.text.candidates import Candidate, programs_for
from triage.sources.text.reported_outcome import ReportedOutcome, outcome_on
from triage.sources.text.values import Value

Steps = Sequence[PastedCommand]
Chain = tuple[PastedCommand, PastedCommand | None]
"""A compile step, and a run of its module if there is one."""

_CPU = TARGETS[0]
_MOST_PROGRAMS = 4
MOST_STEPS = 40
_NO_FILES = ("/dev/null", "NUL")
_ANY_INPUT = re.compile(r"(?i)\b(?:an empty|(?:with|on) any) (?:\.?mlir )?(?:input|file|module)\b")


@dataclass(frozen=True)
class Contents:
    """The commands, programs, failures and values that a report shows."""

    files: Attachments
    steps: Steps
    programs: Sequence[Candidate]
    claimed: tuple[Failure, ...] = ()
    expected: Mapping[int, list[Value]] = field(default_factory=dict)
    """The results that it expects, by their position in the text."""
    inputs: Sequence[str] = ()
    prose: str = ""
    flags: Steps = ()
    """The flags that it names outside its commands."""
    foreign_tool: str | None = None
    """The only tool that it gives IR to, if that is none which a report may start."""

    @property
    def is_about_binaries(self) -> bool:
        """Whether it claims a failure to build, link or load something other than a module."""
        return any(is_in_binaries(c) for c in self.claimed if c.stage is not Stage.COMPILE)


@dataclass(frozen=True)
class ReportedCase:
    """A case as the report has it, not yet made safe."""

    program: Candidate
    compile: PastedCommand
    run: PastedCommand | None = None
    reported: ReportedOutcome = ReportedOutcome.UNSAID
    rank: int = 0
    """How many programs are likelier for this command."""
    is_optional: bool = False
    """Whether the report shows that another command or program is the one that fails."""

    @property
    def command_offsets(self) -> tuple[int, int | None]:
        """Where its compile command and its run command start in the report's text."""
        return self.compile.start, self.run.start if self.run else None


def targets_named(prose: str) -> list[Target]:
    """The targets that the prose names, in order."""
    words = re.findall(r"[a-z]+(?:-[a-z]+)*", prose[:100_000].lower())
    return list(dict.fromkeys(filter(None, map(find_target, words))))


def find_attempts(contents: Contents) -> list[ReportedCase]:
    """Pairs the report's commands with its programs. Those said to work come last."""
    steps = list(contents.steps[:MOST_STEPS])
    compiles = [step for step in steps if not step.is_run]
    # Loose flags are a whole command only if they name a target.
    named = {step.start for step in contents.flags}
    loose = [step for step in compiles if step.start in named and not target_of(step.command)]
    is_compiled = any(step.command.tool == COMPILER for step in compiles)
    if loose == compiles or is_compiled:
        steps = [*_guessed_compile(contents, is_needed=loose == compiles), *steps]
    has_command = bool(compiles) and not (loose == compiles and is_compiled)
    stages = {failure.stage for failure in contents.claimed}
    if stages == {Stage.COMPILE} and any(f.message or f.frames for f in contents.claimed):
        steps = [step for step in steps if not step.is_run]
    chains = _chains(steps, stages)
    attempts = [each for chain in chains for each in _with_programs(chain, contents, steps)]
    attempts = _distinct(_by_target(attempts, contents.prose))
    if all(attempt.reported is ReportedOutcome.GOOD for attempt in attempts):
        attempts = [replace(attempt, reported=ReportedOutcome.UNSAID) for attempt in attempts]
    # A command with a failure pasted under it must be run on each of its candidate programs,
    # even on one that the prose says works.
    shown = {each.command_offsets for each in attempts if each.reported is ReportedOutcome.SHOWN}
    for at, attempt in enumerate(attempts):
        is_ours = has_command and attempt.compile.start < 0
        if is_ours or (shown and attempt.command_offsets not in shown):
            attempts[at] = replace(attempt, is_optional=True)

    def likelihood(attempt: ReportedCase) -> tuple[int, ...]:
        is_good = attempt.reported is ReportedOutcome.GOOD
        lacks_run = Stage.RUN in stages and attempt.run is None
        is_trusted = Stage.RUN in stages and target_of(attempt.compile.command) is _CPU
        rest = (attempt.rank, bool(attempt.compile.lacks), attempt.reported, is_trusted)
        return attempt.is_optional, is_good, lacks_run, *rest

    return sorted(attempts, key=likelihood)


def _guessed_compile(contents: Contents, *, is_needed: bool) -> Iterator[PastedCommand]:
    """A compile for each target that the report names with no command, or else for any target."""
    for program in contents.programs if is_needed else ():
        if command := pipes.reproducer_command(program.text):
            yield PastedCommand(program.start, program.end, command, input=program.name)
            return
    if contents.foreign_tool:
        return
    # The compiler has a linker of its own.
    if contents.is_about_binaries and not all(is_link_failure(c) for c in contents.claimed):
        return
    devices = (step.command.value("--device") or "" for step in contents.steps)
    targets = targets_named(f"{' '.join(devices)} {contents.prose}")
    if not is_needed:
        shown = {target_of(step.command) for step in contents.steps}
        targets = [target for target in targets if target not in shown]
    elif not targets:
        is_pasted = any(claim.message or claim.frames for claim in contents.claimed)
        targets = list(TARGETS) if is_pasted else [_CPU]
    has_own = is_needed and any("hal.device.target" in each.text for each in contents.programs)
    for target in [None] if has_own else targets:
        command = target.applied_to(Command(COMPILER)) if target else Command(COMPILER)
        name = target.name if target else "its own target"
        lack = f"The report shows no compile command, so the IR was compiled for {name}."
        lack = lack if is_needed else f"The report names {name} but shows no command for it."
        yield PastedCommand(-1, -1, command, lacks=(lack,))


def _chains(steps: Steps, stages: set[Stage]) -> Iterator[Chain]:
    """Each compile step with each run of its module."""
    compiles = [step for step in steps if not step.is_run]
    runs = [step for step in steps if step.is_run]
    owners = [(run, _compiled_for(run, steps)) for run in runs if compiles]
    for step in compiles:
        own = [run for run, owner in owners if (owner.start, owner.end) == (step.start, step.end)]
        own = [run for run, owner in owners if owner is step] or own
        if not own and Stage.RUN in stages and makes_module(step.command):
            own = [_borrowed(run) for run in runs[:1]] or [PastedCommand(-1, -1, Command(RUNTIME))]
        yield from ((step, run) for run in own) if own else [(step, None)]


def _borrowed(run: PastedCommand) -> PastedCommand:
    """The same call, for a module that the report compiles but is not shown to run."""
    return replace(run, command=run.command.without("--device"), reported=ReportedOutcome.UNSAID)


def _compiled_for(run: PastedCommand, steps: Steps) -> PastedCommand:
    position = next(index for index, step in enumerate(steps) if step is run)
    nearest = [*reversed(steps[:position]), *steps[position:]]
    module = bare_name(run.input or "")
    device = find_target((run.command.value("--device") or "").partition(":")[0])

    def misfits(step: PastedCommand) -> tuple[bool, ...]:
        is_loaded = run.input and bare_name(step.output or "") == module
        is_for_another_device = device is not None and target_of(step.command) is not device
        return not is_loaded, not makes_module(step.command), is_for_another_device

    return min((step for step in nearest if not step.is_run), key=misfits)


def _with_programs(chain: Chain, contents: Contents, steps: Steps) -> Iterator[ReportedCase]:
    compiling, run = chain
    reported = compiling.reported
    if run and reported is not ReportedOutcome.SHOWN:
        # That a module compiles says nothing of how it runs.
        reported = run.reported if run.start >= 0 else ReportedOutcome.UNSAID
        if reported is ReportedOutcome.UNSAID and sum(not step.is_run for step in steps) > 1:
            reported = compiling.reported
    programs = programs_for(compiling, contents.programs, steps)
    if compiling.input in _NO_FILES or (not programs and _ANY_INPUT.search(contents.prose)):
        programs = [Candidate("an empty input", "")]
    has_others = any(program.reported is not ReportedOutcome.GOOD for program in programs)
    is_named = bool(programs) and programs[0].name == bare_name(compiling.input or "")
    for rank, program in enumerate(programs[:_MOST_PROGRAMS]):
        step = replace(compiling, checks=(run or compiling).checks)
        if step.command.has(pipes.RUN_REPRODUCER):
            spelled = pipes.reproducer_command(program.text) or Command("")
            command = step.command.without(pipes.RUN_REPRODUCER).setting(*spelled.flags)
            step = replace(step, command=command)
        if step.checks and not (step.checks.flags or "CHECK" in program.text):
            step = replace(step, checks=None)  # The report left the CHECK lines out.
        works = program.reported is ReportedOutcome.GOOD and has_others
        said = ReportedOutcome.GOOD if works else reported
        yield ReportedCase(program, step, run, said, rank, rank > 0 and is_named)


def _by_target(attempts: Sequence[ReportedCase], prose: str) -> Iterator[ReportedCase]:
    """Prose such as "vmvx is right" tells apart commands of which nothing else is said."""
    targets = [target_of(attempt.compile.command) for attempt in attempts]
    is_split = len(set(targets)) > 1 and len({attempt.reported for attempt in attempts}) == 1
    for attempt, target in zip(attempts, targets, strict=True):
        said = outcome_on(prose, (target.name, *target.aliases)) if target and is_split else None
        yield attempt if said in (None, ReportedOutcome.UNSAID) else replace(attempt, reported=said)


def _distinct(attempts: Iterator[ReportedCase]) -> list[ReportedCase]:
    """A command that is shown twice fails if it is once said to."""
    seen: dict[object, ReportedCase] = {}
    order = sorted(ReportedOutcome, key=lambda each: each is ReportedOutcome.UNSAID)
    for attempt in attempts:
        program = "".join(attempt.program.text.split()) or attempt.program.path
        step, run = attempt.compile, attempt.run and attempt.run.command.flags
        flags = frozenset(step.command.flags)
        key = (program, step.command.tool, flags, run, step.before, step.checks)
        first = seen.setdefault(key, attempt)
        reported = min(first.reported, attempt.reported, key=order.index)
        seen[key] = replace(min(first, attempt, key=lambda each: each.rank), reported=reported)
    return list(seen.values())
