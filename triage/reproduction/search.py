"""Looks for a source's failure on the toolchains that are likely to have it."""

import itertools
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from triage.core.case import ScriptCase, ToolCase
from triage.core.command import Command, flag_name
from triage.core.failure.model import REFUSALS, Cause, Failure, Stage
from triage.core.failure.symbols import name_frames
from triage.core.kinds.not_started import as_bug
from triage.core.kinds.table import kind_of
from triage.execution.options import Options
from triage.execution.references.table import compared
from triage.execution.runner import Runner
from triage.projects.iree import find, releases
from triage.projects.iree.checkout import Checkout
from triage.projects.iree.tools import COMPILER, OPTIMIZER
from triage.projects.table import IREE, project_of, toolchain_for
from triage.projects.toolchain import Toolchain
from triage.reproduction.attempts import Attempt, Result, attempt, script_attempt
from triage.reproduction.matching import is_shown
from triage.reproduction.scripts import run_once, script_case
from triage.reproduction.sources import as_asked, with_run
from triage.reproduction.versions import compared_releases, likely_versions
from triage.sources.programs import new_program
from triage.sources.source import Source
from triage.sources.text.readings import readings
from triage.system.errors import OutOfTimeError, TriageError

# Neither an op that passes are nested in, nor an option of a pass.
_PASS_IN_PIPELINE = re.compile(r"\{[^{}]*\}|([\w-]+)(?![\w.(-])(?<!\.)|[\w.-]+")


def with_stand_ins(source: Source, options: Options) -> Source:
    """The source with iree-opt in the place of a tool such as `torch-mlir-opt`."""
    tool = source.tool
    if source.version is None or not tool.endswith("-opt") or _is_here(tool, options):
        return source

    def moved(case: ToolCase) -> ToolCase:
        if case.command.tool != tool or case.feed or not _has_its_passes(case.command):
            return case
        command = replace(case.command, tool=OPTIMIZER)
        return replace(case, command=command, omitted=(*case.omitted, note))

    note = f"{tool} is not here, so {OPTIMIZER} ran its own copy of those passes."
    if (cases := tuple(map(moved, source.cases)))[0] == source.cases[0]:
        return source
    controls = tuple(map(moved, source.controls))
    return replace(source, cases=cases, controls=controls, notes=(*source.notes, note))


def _is_here(tool: str, options: Options) -> bool:
    try:
        return project_of(tool) is IREE or bool(
            toolchain_for(tool, options.toolchain, options.downloads)
        )
    except TriageError:
        return False


def _has_its_passes(command: Command) -> bool:
    names = {f"--{flag_name(flag).lstrip('-')}" for flag in command.flags}
    pipelines = (flag.partition("=")[2] for flag in command.flags if "-pass-pipeline=" in flag)
    names |= {f"--{name}" for text in pipelines for name in _PASS_IN_PIPELINE.findall(text) if name}
    return names <= find.installed().known_flags(OPTIMIZER)


_MOST_RELEASES = 6
_RETRY_SECONDS = 1.0
_MOST_RETRIES = 9
_LONGEST_BLOCK = 1 << 20


@dataclass
class Search:
    """The runs made for a source. In `claimed`, dumps from a release that was tried are named."""

    source: Source
    options: Options
    claimed: tuple[Failure, ...]
    attempts: list[Attempt] = field(default_factory=list)
    unavailable: dict[str, str] = field(default_factory=dict)
    """Releases that could not be had, and why."""
    implied: tuple[Failure, ...] = ()
    """What a script's claimed failure is when its IR is compiled and run without it."""
    nearest: Toolchain | None = None
    """The one that a script has used itself."""
    downloads: int = 0

    @property
    def found(self) -> Attempt | None:
        """The run that reproduced."""
        return next((each for each in self.attempts if each.result is Result.SAME), None)

    @property
    def is_over(self) -> bool:
        """Whether more runs would tell nothing: it reproduced, or the machine is at fault."""
        return any(each.result is Result.SAME or each.machine_fault for each in self.attempts)

    @property
    def sought(self) -> list[Failure]:
        """The claims that can be a bug. A rejected flag or input is one only if it is all."""
        claims = (*self.claimed, *self.implied)
        bugs = [claim for claim in claims if kind_of(claim).is_bug]
        return bugs or [as_bug(claim) for claim in claims if claim.cause in REFUSALS]

    @property
    def lacks_consent(self) -> bool:
        """Whether there is a script that may not be run."""
        return self.source.script is not None and not self.options.trust.may_run_code

    @property
    def most_telling(self) -> Attempt | None:
        """The run that ended the search, else the first that got somewhere, else the first."""
        faults = (each for each in self.attempts if each.machine_fault)
        ran = (a for a in self.attempts if a.result is not Result.CANNOT_RUN or not a.failure)
        return self.found or next(itertools.chain(faults, ran, self.attempts), None)


def search(source: Source, options: Options) -> Search:
    """Runs the source's cases, and its script if need be, until its failure shows."""
    if options.checkout:  # Before the long work that its answer would be added to.
        Checkout(options.checkout).check()
    limits = (kind_of(claim).claimed_seconds for claim in source.claimed)
    options = replace(options, timeout=options.timeout or next(filter(None, limits), None))
    kinds = list(map(kind_of, source.claimed))
    # Beside another claim it would stop the compile before that failure could come.
    if any(k.is_measured for k in kinds) and all(k.is_runaway for k in kinds):
        options = replace(options, slow=options.slow or not options.cpu_seconds)
    state = Search(with_stand_ins(source, options), options, source.claimed)
    state = _try_cases(_against_the_other_release(state))
    if source.script and _needs_the_script(state):
        return _try_script(state, script_case(source, source.script))
    return state


def _against_the_other_release(state: Search) -> Search:
    """Where results are said to differ between two releases, one is the other's reference."""
    if not (pair := compared_releases(state.source)) or not state.source.cases:
        return state
    right = pair[0].version
    if state.options.toolchain and find.pip_version(state.options.toolchain) == right:
        return state
    if not release_if_available(state, right):
        return state

    def compared_there(case: ToolCase) -> ToolCase:
        is_judged = not case.call or case.call.expect or case.call.reference
        return case if is_judged or case.command.tool != COMPILER else compared(case, right)

    cases = tuple(map(compared_there, state.source.cases))
    note = f"The results were compared with those of IREE {right}."
    notes = (*state.source.notes, *[note] * (cases != state.source.cases))
    return replace(state, source=replace(state.source, cases=cases, notes=notes))


def _try_cases(state: Search) -> Search:
    source, options = state.source, state.options
    fit = source.typed_tool is None or options.toolchain is not None
    for toolchain in _toolchains(state) if source.cases else ():
        state.claimed = tuple(_named(claim, toolchain, source.tool) for claim in state.claimed)
        for case in source.cases:
            options.progress(f"running {case.origin or 'the case'} on {toolchain.description}")
            made = _in_a_reading_that_parses(state, options.runner(toolchain), case, fit=fit)
            state.attempts.append(made)
            if made.is_quoted and made.failure and not any(map(is_shown, state.claimed)):
                state.claimed += (made.failure,)
            if state.is_over:
                return state
        # No release that is installed whole would show the one, and none brings a device.
        if source.broken_install or _lacks_the_device(state):
            return state
    _retry_without_unknown_flags(state)
    _retry_in_case_it_is_flaky(state, fit=fit)
    return state


def _lacks_the_device(state: Search) -> bool:
    """Whether two releases, as one may hide a device, could not run any case for want of it."""
    refused = (a for a in state.attempts if a.result is Result.CANNOT_RUN)
    lacking = [a for a in refused if a.failure and a.failure.cause is Cause.NO_DEVICE]
    return len(lacking) >= 2 * len(state.source.cases)


def _in_a_reading_that_parses(
    state: Search, runner: Runner, case: ToolCase, *, fit: bool
) -> Attempt:
    """Runs the case; if its block of IR does not parse, the first other reading that does."""
    source = state.source
    made = attempt(runner, case, state.sought, fit=fit, words=source.words)
    if not _is_unparsed(made) or case.program.stat().st_size > _LONGEST_BLOCK:
        return made
    text = case.program.read_bytes().decode(errors="replace")
    for reading, notes in readings(text, source.spare_ir) if text in source.spare_ir else ():
        program = new_program(reading.encode(errors="replace"))
        other = replace(case, program=program)
        again = attempt(runner, other, state.sought, fit=fit, words=source.words)
        if not _is_unparsed(again):
            return replace(again, notes=(*notes, *again.notes))
    return made


def _is_unparsed(made: Attempt) -> bool:
    cause = made.failure.cause if made.failure else None
    return made.result is Result.CANNOT_RUN and cause is Cause.BAD_IR


def _needs_the_script(state: Search) -> bool:
    """A report's script runs only if what was read from it cannot settle the matter."""
    best = state.most_telling
    if state.is_over or state.lacks_consent:
        return False
    if best is None or best.result is Result.CANNOT_RUN or state.source.incomplete:
        return True
    return not state.sought or any(claim.stage is not Stage.COMPILE for claim in state.sought)


def _try_script(before: Search, script: ScriptCase) -> Search:
    """Goes on with the cases that the script gives, else with the script as the case."""
    options, ran = before.options, run_once(script, before.options)
    own = script_attempt(ran.runner, ran.case, ran.outcome, before.sought)
    source = replace(before.source, notes=(*before.source.notes, *ran.notes))
    if not (replay := ran.replay):
        return replace(before, source=source, attempts=[own, *before.attempts])
    source = replace(source, cases=replay.cases, incomplete=(), missing=None)
    source = as_asked(with_run(source, options) if options.run else source, options)
    options = replace(options, rtol=replay.runner.tolerance.rtol, atol=replay.runner.tolerance.atol)
    is_claimed = before.sought and own.result is Result.SAME
    implied = (replay.failure,) if replay.failure and is_claimed else ()
    nearest = replay.runner.toolchain
    return _try_cases(Search(source, options, before.claimed, implied=implied, nearest=nearest))


def _retry_without_unknown_flags(state: Search) -> None:
    """No release has the flags of a fork, nor does a compiler take the passes that prose names."""
    runs = tuple(state.attempts)
    is_refused = all(run.failure and run.failure.cause is Cause.BAD_FLAG for run in runs)
    for run in runs if is_refused and state.source.version else ():
        if (again := _without_unknown_flags(state, run)) and again.result is Result.SAME:
            state.attempts.append(again)
            return


def _without_unknown_flags(state: Search, refused: Attempt) -> Attempt | None:
    if not isinstance(case := refused.case, ToolCase):
        return None
    known = refused.runner.toolchain.known_flags(case.command.tool)
    names = {flag: f"--{flag_name(flag).lstrip('-')}" for flag in case.command.flags}
    unknown = [flag for flag, name in names.items() if flag.startswith("-") and name not in known]
    are_passes = {names[flag] for flag in unknown} <= find.installed().known_flags(OPTIMIZER)
    # With any other flag gone, only the report's own message or stack can show its bug.
    sought = [claim for claim in state.sought if are_passes or is_shown(claim)]
    if not unknown or not (sought or are_passes):
        return None
    note = f"Left out {' '.join(unknown)}, which no release that was tried takes."
    command = replace(case.command, flags=tuple(f for f in names if f not in unknown))
    case = replace(case, command=command, omitted=(*case.omitted, note))
    again = attempt(refused.runner, case, sought, words=state.source.words)
    return replace(again, notes=(*refused.notes, note, *again.notes))


def _retry_in_case_it_is_flaky(state: Search, *, fit: bool) -> None:
    first = state.most_telling
    if not first or (first.failure and first.result is not Result.PASSES):
        return
    deadline = time.monotonic() + _RETRY_SECONDS - first.outcome.seconds
    for _ in range(_MOST_RETRIES):
        if time.monotonic() > deadline:
            return
        again = attempt(first.runner, first.original, state.sought, fit=fit)
        if again.result is Result.SAME:
            state.attempts.append(again)
            return


def _named(claim: Failure, toolchain: Toolchain, tool: str) -> Failure:
    if all(frame.function and not frame.doubtful for frame in claim.frames):
        return claim
    return replace(claim, frames=name_frames(claim.frames, toolchain.binaries(tool)))


def _toolchains(state: Search) -> Iterator[Toolchain]:
    source, options = state.source, state.options
    project = project_of(source.tool)
    if options.toolchain or source.typed_tool:
        yield toolchain_for(source.tool, options.toolchain, options.downloads)
    elif state.nearest:
        yield state.nearest
        if source.version:
            yield from _releases(state, likely_versions(source))
    elif source.version is None or not project.has_releases:
        yield project.installed(source.tool)
    else:
        yield from _releases(state, _unpublished(state) + likely_versions(source))


def _unpublished(state: Search) -> list[str]:
    """Nightlies that the report names, if the user has said where to find them."""
    named = state.source.version.versions if state.source.version else ()
    others = (v for v in named if releases.parse_version(v) and not releases.by_version(v))
    return [version for version in others if state.options.find_links or find.is_cached(version)]


def _releases(state: Search, versions: Sequence[str]) -> Iterator[Toolchain]:
    """Our own wheels cost nothing, so they come second at the latest."""
    in_order = dict.fromkeys([*versions[:1], find.installed().version, *versions])
    toolchains = (release_if_available(state, version) for version in in_order)
    return itertools.islice(filter(None, toolchains), _MOST_RELEASES)


def release_if_available(state: Search, version: str) -> Toolchain | None:
    """The release, fetched if the limit on downloads allows. If not, `state` has the reason."""
    if not find.is_cached(version):
        if state.downloads == state.options.max_downloads:
            state.unavailable.setdefault(version, "The limit on downloads was reached.")
            return None
        state.downloads += 1
    try:
        return find.resolve(version, state.options.downloads)
    except OutOfTimeError:
        raise
    except TriageError as error:
        state.unavailable[version] = str(error)
        return None
