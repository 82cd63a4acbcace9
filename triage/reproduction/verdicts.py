"""What a search amounts to, and why."""

import re
from collections.abc import Iterator
from enum import StrEnum

from triage.core.case import Case, ToolCase
from triage.core.command import Command
from triage.core.failure.advice import advice_for
from triage.core.failure.model import Cause, Failure, Stage
from triage.core.kinds.crash import needs_assertions
from triage.core.kinds.table import kind_of, same_bug
from triage.core.kinds.wording import headline, sentence
from triage.execution.runtime.entry import unchecked_indexing
from triage.execution.steps import invalidity
from triage.projects.iree.targets import is_about_targets, is_needed_by_target, target_of
from triage.projects.iree.tools import COMPILER, SIMPLEST_PROGRAM
from triage.projects.iree.translate import suggest, translate
from triage.projects.table import IREE
from triage.reproduction.attempts import Attempt, Occurrence, Result
from triage.reproduction.search import Search
from triage.reproduction.versions import likely_versions
from triage.sources.programs import is_cut_short
from triage.sources.scripts import obstacles
from triage.system.errors import DoesNotFailError, TriageError


def cautions(seen: Occurrence[ToolCase]) -> Iterator[str]:
    """Each in a sentence or two."""
    runner, case, failure = seen.runner, seen.case, seen.failure
    if invalidity(runner, case, failure):
        yield "The error comes from verifying the input, before any pass has run."
    if kind_of(failure).is_runaway:
        return
    if failure.stage is not Stage.RUN:
        yield from _of_the_architecture(seen)
    elif (module := runner.outline(case)) and (ops := unchecked_indexing(module)):
        yield (
            f"The input may itself read out of bounds: {ops[0].name} does not check its indices, "
            "and a select after it does not undo the read. Check the index values first."
        )


def _of_the_architecture(seen: Occurrence[ToolCase]) -> Iterator[str]:
    command, target = seen.case.command, target_of(seen.case.command)
    flags = tuple(filter(is_about_targets, command.flags))
    if not target or set(flags) <= set(target.applied_to(Command(COMPILER)).flags):
        return

    def failure_with(flags: tuple[str, ...]) -> Failure | None:
        fitted = translate(Command(COMPILER, flags), seen.runner.toolchain)[0]
        return seen.runner.compile_text(SIMPLEST_PROGRAM, fitted)[0].failure

    if all(map(is_needed_by_target, flags)) and not target.default_architecture:
        return
    if same_bug(seen.failure, failure_with(flags)):
        usual = target.applied_to(Command(COMPILER)).flags
        cure = "" if failure_with(usual) else f" It compiles with {' '.join(usual)}."
        yield f"The flags are the cause: a plain sum of two tensors fails the same way.{cure}"


_OR_RUN_IT = "The report's script was only read: look it over, then pass --allow-exec to run it."


class Verdict(StrEnum):
    REPRODUCED = "reproduced"
    DIFFERENT = "different"
    NOT_REPRODUCED = "not-reproduced"
    CANNOT_TELL = "cannot-tell"


_UNDOUBTED = {
    Result.DIFFERENT: Verdict.DIFFERENT,
    Result.PASSES: Verdict.NOT_REPRODUCED,
    Result.CANNOT_RUN: Verdict.CANNOT_TELL,
}


def verdict_of(search: Search) -> tuple[Verdict, str]:
    """The verdict, and its reason in a sentence or two."""
    best = search.most_telling
    if search.source.broken_install and not search.found:
        return Verdict.CANNOT_TELL, " ".join(search.source.broken_install)
    if best is None:
        return Verdict.CANNOT_TELL, search.source.missing or "There is nothing to run."
    where = best.runner.toolchain.description
    if found := best.occurrence:
        said = sentence(f"On {where}: {headline(found.failure)}")
        return Verdict.REPRODUCED, " ".join([said, *found.outcome.doubts])
    if best.failure and best.result is Result.CANNOT_RUN:
        more = f" {_OR_RUN_IT}" if search.lacks_consent else ""
        return Verdict.CANNOT_TELL, _why_not_run(best, best.failure) + more
    seen = "it passes" if best.outcome.ran else "it compiles"
    if best.failure and best.result is Result.DIFFERENT:
        seen = f"it fails differently: {headline(best.failure)}"
    said = sentence(f"{'Ported to' if best.was_ported else 'On'} {where}, {seen}")
    if doubt := _doubt(search, best):
        return Verdict.CANNOT_TELL, f"{doubt} {said}"
    return _UNDOUBTED[best.result], " ".join([said, *best.outcome.notes])


def failing(search: Search, *, may_change: bool = True) -> Occurrence[Case]:
    """The failure, for the verbs that need one. Most `may_change` the program as they work."""
    if found := search.found and search.found.occurrence:
        if found.failure.results and may_change:
            raise TriageError(
                "The report shows the wrong results, but not the right ones.",
                "Name a release or a target that gives the right ones with --against.",
            )
        return found
    verdict, reason = verdict_of(search)
    if verdict is Verdict.CANNOT_TELL:
        raise TriageError(reason, "")
    if verdict is Verdict.DIFFERENT:
        raise DoesNotFailError(reason, "To work on that failure, give its command after `--`.")
    if not search.source.cases:
        raise DoesNotFailError(reason, "Check --python. For a hang, add --timeout.")
    raise DoesNotFailError(
        reason,
        "Check the flags and --toolchain. For a failure at run time, add --run or --against; "
        "for a hang, --timeout; for slowness, --slow.",
    )


def failing_ir(search: Search, *, may_change: bool = True) -> Occurrence[ToolCase]:
    """The failure, for the verbs that need one in IR."""
    if of_ir := (found := failing(search, may_change=may_change)).of_ir():
        return of_ir
    raise _needs_ir(found.failure)


def runnable(search: Search) -> tuple[Attempt, ToolCase]:
    """A run and its IR, for the verbs that can also answer about a case that passes."""
    best = search.most_telling
    is_refused = best and best.result is Result.CANNOT_RUN and best.failure
    if not best or (is_refused and is_refused.cause is not Cause.NO_DEVICE):
        raise TriageError(verdict_of(search)[1], "")
    if isinstance(best.case, ToolCase):
        return best, best.case
    raise _needs_ir(best.failure)


def _needs_ir(failure: Failure | None) -> TriageError:
    ending = f"ends in {headline(failure)}" if failure else "passes"
    return TriageError(
        f"{sentence(f'The script {ending}')} It gives IREE no IR that does so by itself.",
        "This verb needs IR; `repro` and `reduce` work on the script as it is.",
    )


def _doubt(search: Search, best: Attempt) -> str | None:
    """Why not having seen the failure proves nothing."""
    source, sought = search.source, search.sought
    is_release = best.runner.toolchain.is_release and not search.options.toolchain
    clues = source.version if is_release else None
    if clues and IREE.releases.position(clues) == 0:
        return "The report is older than every release on the package index."
    if clues and clues.is_known and (first := likely_versions(source)[0]) in search.unavailable:
        return f"IREE {first} could not be tried. {search.unavailable[first]}"
    if omitted := (*source.incomplete, *best.omitted):
        return omitted[0]
    unrun = (each for each in search.attempts if each.result is Result.CANNOT_RUN)
    if source.is_test and (line := next(unrun, None)):
        return _why_not_run(line, line.failure) if line.failure else line.omitted[0]
    if search.lacks_consent and sought and all(claim.stage is Stage.SCRIPT for claim in sought):
        return _OR_RUN_IT
    if search.lacks_consent and best.failure and best.failure.stage is Stage.RUN:
        return f"Python's bindings may show the same bug in another way. {_OR_RUN_IT}"
    if best.was_ported:
        return "The IR as it was given does not parse on the release that is nearest the report."
    if sought and all(map(needs_assertions, sought)) and not best.runner.toolchain.has_assertions():
        check = "a sanitizer" if sought[0].cause is Cause.SANITIZER else "assertions"
        return f"The report comes from a build with {check}: give one to --toolchain."
    kinds = list(map(kind_of, sought))
    given, used = (case.call and case.call.reference for case in (best.original, best.case))
    if any(kind.is_in_results for kind in kinds) and used is not given and not best.failure:
        return "No expected values are given, and two targets can agree on a wrong result."
    if kinds and all(kind.is_in_loading or kind.is_in_building for kind in kinds):
        return "The failure is in building or loading binaries, which the report does not hold."
    return None


def _why_not_run(best: Attempt, failure: Failure) -> str:
    toolchain = best.runner.toolchain
    if failure.cause is Cause.UNDEFINED:
        return sentence(failure.message)
    said = best.machine_fault or sentence(headline(failure))
    said = f"It cannot run on {toolchain.description}: {said}"
    if failure.stage is Stage.SCRIPT and failure.cause is None:
        return f"{said} {obstacles.NEXT_STEP}"
    if failure.cause is Cause.BAD_IR and is_cut_short(best.case.program):
        return f"{said} The IR is cut short: it ends inside a bracket. Get the whole file again."
    triples = (flag for flag in best.case.command.flags if "-target-triple=" in flag)
    triple = next(triples, "").partition("=")[2]
    if triple and failure.cause is Cause.NO_DEVICE and "llvm-cpu" in failure.message:
        return (
            f"The module is built for {triple}, which this machine cannot run. "
            "Run this on such a machine, or give an emulator to --runner."
        )
    flag = re.search(r"argument '([^'=]+)", failure.message)
    if flag and failure.stage is not Stage.SCRIPT:
        tool = best.case.command.tool
        if meant := suggest(flag[1], toolchain, tool):
            return f"{said} Did you mean {meant}?"
    advice = advice_for(failure)
    return f"{said} {advice.next_step}" if advice else said
