"""Looks for a source's failure: in its likeliest case and release first, and then in the others."""

import itertools
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from triage.core.case import Case, ScriptCase, ToolCase
from triage.core.failure.symbols import name_frames
from triage.core.kinds.messages import Diagnostic
from triage.core.kinds.table import is_at_a_limit, is_bug, is_slow, is_wrong_result, kind_of
from triage.core.outcome import REFUSALS, Cause, Failure, Stage, as_bug
from triage.execution.options import Options
from triage.execution.runner import Runner
from triage.projects.mlir_driver import BYTECODE_MAGIC
from triage.projects.table import DEFAULT, toolchain_for
from triage.projects.toolchain import Toolchain, tool_at
from triage.reproduction import guesses, matching, scripts, versions
from triage.reproduction.attempts import Attempt, Result, attempt, script_attempt
from triage.reproduction.sources import as_asked, open_source, with_run
from triage.sources.models.importing import model_of
from triage.sources.scripts.replay import Replay
from triage.sources.source import Source, new_program
from triage.sources.text.candidates import readings
from triage.sources.text.versions import VersionRole
from triage.system.errors import OutOfTimeError, TriageError

_MOST_RELEASES = 6
_MOST_GUESSES = 24
_GUESSING_SECONDS = 60
"""Both are for each release."""
_PATIENCE_SECONDS = 300
"""For a report's first run, which may hang whatever the report says."""
_HANG_SECONDS, _HANG_SECONDS_PER_OP = 60, 1
"""Twenty times what makes a compile slow."""
_TIMES_THE_LONGEST_RUN = 20
_RETRY_SECONDS = 1.0
_MOST_RETRIES = 9
_EITHER_MAY_BE_RIGHT = "No values show which release is right. Name the right one with --against."
_LONGEST_BLOCK = 1 << 20


@dataclass
class Search:
    """The runs made for a source. In `claimed`, dumps from a release that was tried are named."""

    source: Source
    options: Options
    claimed: tuple[Failure, ...]
    attempts: list[Attempt] = field(default_factory=list)
    """The runs of what may be the reporter's own case, and the one that reproduced."""
    unavailable: dict[str, str] = field(default_factory=dict)
    """Releases that could not be had, and why."""
    implied: tuple[Failure, ...] = ()
    """What a script's claimed failure is when its IR is compiled and run without it."""
    nearest: Toolchain | None = None
    """The one that a script has used itself."""
    downloads: int = 0
    may_retry: bool = True
    is_limit_guessed: bool = False
    """Whether the time limit is ours, with neither the user's word nor a pasted hang behind it."""
    unproven_reference: str | None = None
    """The reference release, if the opening post names two and does not say which is right."""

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
        bugs = [claim for claim in claims if is_bug(claim)]
        return bugs or [as_bug(claim) for claim in claims if claim.cause in REFUSALS]

    @property
    def lacks_consent(self) -> bool:
        """Whether there is a script that may not be run."""
        return self.source.script is not None and not self.options.trust.may_run_code

    @property
    def is_toolchain_chosen(self) -> bool:
        """Whether the user, and not the source, has said what to run."""
        has_python = self.source.script and not self.source.cases and self.options.python
        return bool(self.options.toolchain or self.source.typed_tool or has_python)

    @property
    def reported(self) -> list[str]:
        """The versions that the reporter had, and that a verdict must therefore have tried."""
        nightly = versions.nightlies(self.source, self.options.downloads)[:1]
        return [] if self.is_toolchain_chosen else nightly + versions.reported_versions(self.source)

    @property
    def basis(self) -> list[Attempt]:
        """The runs that decide if none has reproduced: those nearest to the reporter's build."""
        reported, nearest = self.reported, versions.nearest_versions(self.source)
        if runs := [each for each in self.attempts if each.version in reported]:
            return runs
        runs = [each for each in self.attempts if each.version in nearest] or self.attempts
        builds = [list(group) for _, group in itertools.groupby(runs, lambda run: run.version)]
        whole = [build for build in builds if all(map(_has_run, build))]
        different = [b for b in whole if nearest and any(r.result is Result.DIFFERENT for r in b)]
        return next(iter(different or whole or builds), [])

    @property
    def likeliest(self) -> list[Attempt]:
        """Each command of the basis with its likeliest program. The others may be fragments."""
        first: dict[object, Attempt] = {}
        for run in self.basis:
            first.setdefault((run.version, run.original.command), run)
        return self.basis if self.source.is_test else list(first.values())

    @property
    def best_attempt(self) -> Attempt | None:
        """The run that ended the search, else the first that got somewhere, else the first."""
        faults = (each for each in self.attempts if each.machine_fault)
        failing = (a for a in self.likeliest if a.result is Result.DIFFERENT and not a.is_guess)
        ran = filter(_has_run, [*self.basis, *self.attempts])
        return self.found or next(itertools.chain(faults, failing, ran, self.basis), None)


def _has_run(run: Attempt) -> bool:
    return run.result is not Result.CANNOT_RUN or not run.failure


def search(source: Source, options: Options, *, retries: bool = True) -> Search:
    """Runs the source's cases, and its script if need be, until its failure shows.

    With `retries`, a case that passes is run again in case its failure is flaky.
    """
    if options.checkout:  # Before the long work that its answer would be added to.
        DEFAULT.check_clone(options.checkout)
    if source.version:
        source = guesses.with_stand_ins(source, lambda: _toolchain_here(source, options))
    state = Search(source, options, source.claimed, may_retry=retries)
    state = _try_cases(_against_the_other_release(_with_limits(state)))
    if source.script and _needs_the_script(state):
        return _try_script(state, scripts.script_case(source, source.script))
    return state


def search_with_avoided(source: Source, options: Options) -> Search:
    """The same. If nothing fails, it turns to the failure that reading the source got around."""
    state = search(source, options)
    if state.found or not source.avoided:
        return state
    return search(*open_source(source.avoided(), options))


def _with_limits(state: Search) -> Search:
    options, kinds = state.options, list(map(kind_of, state.claimed))
    # Beside another claim it would stop the compile before that failure could come.
    if any(map(is_slow, state.claimed)) and all(map(is_at_a_limit, state.claimed)):
        options = replace(options, slow=options.slow or not options.cpu_seconds)
    pasted = [kind_of(claim) for claim in state.claimed if matching.is_pasted(claim)]
    patience = _PATIENCE_SECONDS if state.source.words and not (pasted or options.slow) else None
    seconds = next(filter(None, (kind.claimed_seconds for kind in kinds)), patience)
    is_guessed = not (options.timeout or any(kind.claimed_seconds for kind in pasted))
    options = replace(options, timeout=options.timeout or seconds)
    return replace(state, options=options, is_limit_guessed=is_guessed)


def _against_the_other_release(state: Search) -> Search:
    """Where a report of wrong results names two releases, one is the other's reference."""
    source, chosen = state.source, state.options.toolchain
    right, releases = versions.reference_version(source), source.project.releases
    if not (right and releases and source.cases) or right == releases.pip_version(chosen or ""):
        return state
    cases = tuple(guesses.compared_with(right, case) for case in source.cases)
    if cases == source.cases or not release_if_available(state, right):
        return state
    note = f"The results were compared with those of {source.project.name} {right}."
    unproven = right if right in versions.published(source, VersionRole.REPORTED) else None
    doubt = [] if unproven or right in versions.working_versions(source) else [_EITHER_MAY_BE_RIGHT]
    source = replace(source, cases=cases, notes=(*source.notes, note, *doubt))
    return replace(state, source=source, unproven_reference=unproven)


def _try_cases(state: Search) -> Search:
    source, options = state.source, state.options
    for toolchain in _toolchains(state) if source.cases else ():
        state.claimed = _claims_on(state, toolchain)
        runner = options.runner(toolchain)
        for case in source.required_cases:
            options.progress(f"running {case.origin or 'the case'} on {toolchain.description}")
            _record(state, _run_with_ir_repairs(state, runner, case))
            if state.is_over:
                return state
        _try_guesses(state, runner)
        # Other releases cannot help with a broken install or a missing device.
        if state.is_over or source.broken_install or _lacks_the_device(state):
            return state
    if state.may_retry:
        _retry_in_case_it_is_flaky(state)
    return state


def _record(state: Search, made: Attempt) -> None:
    state.attempts.append(made)
    if made.is_quoted and made.failure and not any(map(matching.is_shown, state.claimed)):
        state.claimed += (made.failure,)


def _claims_on(state: Search, toolchain: Toolchain) -> tuple[Failure, ...]:
    """The claims with what this build's binaries tell: the names of frames, and its messages."""
    tool, claims = tool_at(state.source.tool), list(state.claimed)
    for at, claim in enumerate(claims):
        if not all(frame.function and not frame.doubtful for frame in claim.frames):
            claims[at] = replace(claim, frames=name_frames(claim.frames, toolchain.binaries(tool)))
    if not any(matching.is_pasted(claim) or is_wrong_result(claim) for claim in claims):
        quotes = (each for each in state.source.quotes if toolchain.has_message(tool, each))
        claims += (Failure(Stage.COMPILE, Diagnostic.name, quote) for quote in quotes)
    return tuple(claims)


def _try_guesses(state: Search, runner: Runner) -> None:
    """A guess reproduces only what the report claims, since we could make any program fail."""
    deadline = time.monotonic() + _GUESSING_SECONDS
    tried = set(state.source.required_cases)
    for guess in itertools.islice(
        guesses.for_source(state.source, runner.toolchain), _MOST_GUESSES
    ):
        if guess.case in tried or (time.monotonic() > deadline and not guess.is_required):
            continue
        tried.add(guess.case)
        state.options.progress(f"trying another reading on {runner.toolchain.description}")
        made = _run_with_ir_repairs(state, runner, guess.case)
        made = replace(made, notes=(guess.assumed, *made.notes), is_guess=True)
        is_claimed = state.sought or made.is_quoted or guess.is_said_to_fail
        if made.result is Result.SAME and not is_claimed:
            made = replace(made, result=Result.DIFFERENT)
        # A flag that this build refuses cannot have been the reporter's on it.
        is_required = guess.is_required and made.obstacle is not Cause.BAD_FLAG
        if made.result is Result.SAME or is_required:
            _record(state, made)
        if state.is_over:
            return


def _lacks_the_device(state: Search) -> bool:
    """Whether two releases, as one may hide a device, could not run any case for want of it."""
    lacking = [a for a in state.attempts if a.obstacle is Cause.NO_DEVICE and not a.is_guess]
    return len(lacking) >= 2 * len(state.source.required_cases)


def _attempt(state: Search, runner: Runner, case: Case) -> Attempt:
    fit = state.source.typed_tool is None or state.options.toolchain is not None
    given = runner.limits.seconds
    runner = runner.within(given or _limit_for_a_report(state))
    made = attempt(runner, case, state.sought, fit=fit, words=state.source.words)
    seconds = made.failure and kind_of(made.failure).exceeded_limits(runner.limits).seconds
    if not seconds:
        return made if given else replace(made, runner=made.runner.within(None))
    if not state.is_limit_guessed:
        return made
    # Words chose the limit, and only the program's size may say that it is long enough.
    outline = runner.outline(made.case) if isinstance(made.case, ToolCase) else None
    patience = _HANG_SECONDS + _HANG_SECONDS_PER_OP * (outline.op_count if outline else 0)
    if seconds >= patience:
        return made
    state.options.progress(f"waiting up to {patience} s to tell a hang from a slow step")
    again = attempt(runner.within(patience), case, state.sought, fit=fit, words=state.source.words)
    if again.failure and kind_of(again.failure).exceeded_limits(again.runner.limits).seconds:
        return replace(made, notes=(*made.notes, f"It did not end within {patience} s either."))
    return again


def _limit_for_a_report(state: Search) -> float | None:
    """Any release or reading may hang, though the report is of another failure."""
    if not state.source.words:
        return None
    if ended := [run.outcome.seconds for run in state.attempts if not is_at_a_limit(run.failure)]:
        return _HANG_SECONDS + _TIMES_THE_LONGEST_RUN * max(ended)
    return None if state.options.slow and not state.attempts else _PATIENCE_SECONDS


def _run_with_ir_repairs(state: Search, runner: Runner, case: ToolCase) -> Attempt:
    """Runs the case; if its block of IR does not parse, the first other reading that does."""
    spare, made = state.source.spare_ir, _attempt(state, runner, case)
    if made.obstacle is not Cause.BAD_IR or case.program.stat().st_size > _LONGEST_BLOCK:
        return made
    text = case.program.read_bytes().decode(errors="replace")
    for reading, notes in readings(text, spare) if text in spare else ():
        program = new_program(reading.encode(errors="replace"))
        again = _attempt(state, runner, replace(case, program=program))
        if again.obstacle is not Cause.BAD_IR:
            return replace(again, notes=(*notes, *again.notes))
    return made


def _needs_the_script(state: Search) -> bool:
    """A report's script runs only if what was read from it cannot settle the matter."""
    best = state.best_attempt
    if state.is_over or state.lacks_consent:
        return False
    if best is None or best.result is Result.CANNOT_RUN or state.source.incomplete:
        return True
    return not state.sought or any(claim.stage is not Stage.COMPILE for claim in state.sought)


def _try_script(before: Search, script: ScriptCase) -> Search:
    """Goes on with the cases that the script gives, else with the script as the case."""
    options = before.options
    state = replace(before, attempts=[], source=replace(before.source, cases=(), required=None))
    for runner in _script_runners(state, script):
        outcome, replay, notes = scripts.run_once(script, runner, options)
        state.attempts.append(script_attempt(runner, script, outcome, before.sought))
        state.source = replace(state.source, notes=(*before.source.notes, *notes))
        if replay:
            return _try_replay(state, replay)
        if state.is_over:
            break
    if options.toolchain and not _is_on_the_toolchain(state, script):
        if before.attempts:
            return before
        raise TriageError(
            f"--toolchain cannot act on {script.origin}, since no IR was captured from it.",
            "Give --python an interpreter that has that build.",
        )
    is_answer = state.is_over or not before.attempts or any(map(_has_run, state.attempts))
    return state if is_answer else replace(before, attempts=[*before.attempts, *state.attempts])


def _is_on_the_toolchain(state: Search, script: ScriptCase) -> bool:
    """A model's importer is given the toolchain, and an interpreter may have that very release."""
    releases, chosen = state.source.project.releases, state.options.toolchain or ""
    if model_of(script) or not (releases and releases.by_version(ran := state.attempts[0].version)):
        return True  # A script that uses no release has nothing for the option to act on.
    return releases.pip_version(chosen) == ran


def _script_runners(state: Search, script: ScriptCase) -> Iterator[Runner]:
    own, releases = scripts.script_runner(script, state.options), state.source.project.releases
    is_named = state.source.version and not state.is_toolchain_chosen
    if is_named and releases and releases.are_packages:
        for toolchain in _releases(state, own.toolchain):
            yield scripts.on_release(own, script, releases, toolchain.version)
    if not state.attempts:
        yield own


def _try_replay(ran: Search, replay: Replay) -> Search:
    options, cases = ran.options, replay.cases
    if ran.source.version:  # An older release reads no bytecode of today's.
        cases = tuple(_as_text(replay.runner, case) for case in cases)
    source = replace(ran.source, cases=cases, incomplete=(), missing=None, flags=())
    source = as_asked(with_run(source, options) if options.run else source, options)
    options = replace(options, rtol=replay.runner.tolerance.rtol, atol=replay.runner.tolerance.atol)
    implied = (replay.failure,) if replay.failure and ran.sought and ran.found else ()
    state = replace(ran, source=source, options=options, attempts=[], implied=implied)
    return _try_cases(replace(state, nearest=replay.runner.toolchain))


def _as_text(runner: Runner, case: ToolCase) -> ToolCase:
    with case.program.open("rb") as file:
        if file.read(len(BYTECODE_MAGIC)) != BYTECODE_MAGIC:
            return case
    printed = runner.reprint(case.program, case.command, text := new_program(b""))
    return replace(case, program=text) if printed and printed.succeeded else case


def _retry_in_case_it_is_flaky(state: Search) -> None:
    first = state.best_attempt
    if not first or (first.failure and first.result is not Result.PASSES):
        return
    deadline = time.monotonic() + _RETRY_SECONDS - first.outcome.seconds
    for _ in range(_MOST_RETRIES):
        if time.monotonic() > deadline:
            return
        if (again := _attempt(state, first.runner, first.original)).result is Result.SAME:
            state.attempts.append(again)
            return


def _toolchain_here(source: Source, options: Options) -> Toolchain:
    if options.toolchain or source.typed_tool:
        return toolchain_for(source.tool, options.toolchain, options.downloads)
    return source.project.installed(source.tool, source.version.versions if source.version else ())


def _toolchains(state: Search) -> Iterator[Toolchain]:
    source, options = state.source, state.options
    if state.is_toolchain_chosen:
        yield _toolchain_here(source, options)
    elif not (source.version and source.project.releases):
        yield state.nearest or _toolchain_here(source, options)
    else:
        here = state.nearest
        with suppress(TriageError):  # A project's releases can be fetched without one installed.
            here = here or source.project.installed(source.project.compiler or source.tool)
        yield from _releases(state, here)
        if not state.attempts:
            yield here or _toolchain_here(source, options)


def _releases(state: Search, here: Toolchain | None) -> Iterator[Toolchain]:
    """Those to try. The one that is `here` costs nothing, so it comes right after the report's."""
    own = {here.version: here} if here else {}
    likely = versions.likely_versions(state.source)
    order = state.reported or versions.nearest_versions(state.source) or likely[:1]
    # With no claim any failure would count, and an old release has many that are not the report's.
    if state.sought:
        order = list(dict.fromkeys([*order[: len(state.reported) or 1], *own, *order, *likely]))
    found = (own.get(version) or release_if_available(state, version) for version in order)
    return itertools.islice(filter(None, found), _MOST_RELEASES)


def release_if_available(state: Search, version: str) -> Toolchain | None:
    """The release, fetched if the limit on downloads allows. If not, `state` has the reason."""
    if not (releases := state.source.project.releases) or version in state.unavailable:
        return None
    if not releases.is_cached(version):
        if state.downloads == state.options.max_downloads:
            state.unavailable[version] = "It takes one download too many. Raise --max-downloads."
            return None
        state.downloads += 1
    try:
        return releases.resolve(version, state.options.downloads)
    except OutOfTimeError:
        raise
    except TriageError as error:
        state.unavailable[version] = str(error)
        return None
