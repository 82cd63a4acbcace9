"""The verdict on a search, and the conditions that each verdict must meet."""

import re
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import NamedTuple

from triage.core.case import Case, Command, ToolCase
from triage.core.failure.advice import advice_for
from triage.core.kinds import table as kinds
from triage.core.kinds.crash import needs_assertions
from triage.core.kinds.table import headline, same_bug, sentence
from triage.core.outcome import Cause, Failure, Stage
from triage.execution.runner import Runner
from triage.execution.runtime.entry import unchecked_indexing
from triage.execution.steps import invalidity
from triage.projects.table import project_of
from triage.reproduction import versions
from triage.reproduction.attempts import Attempt, Occurrence, Result
from triage.reproduction.matching import contradicts, is_shown
from triage.reproduction.search import Search
from triage.sources.scripts import running
from triage.sources.source import is_cut_short
from triage.system.errors import DoesNotFailError, TriageError

_OR_RUN_IT = "The report's script was only read: look it over, then pass --allow-exec to run it."
_OR_COMPLETE_IT = "Ask the reporter for the whole command and its files."
_OR_THEIR_BUILD = "Give the reporter's own build to --toolchain."
_OR_NAME_THE_RIGHT_ONE = "Give the right one to --against, and the other to --toolchain."
_OR_TYPE_IT = "Ask the reporter for the whole log, or give the command after `--`."


class Verdict(StrEnum):
    REPRODUCED = "reproduced"
    DIFFERENT = "different"
    NOT_REPRODUCED = "not-reproduced"
    CANNOT_TELL = "cannot-tell"


def _unless_the_programs(search: Search, best: Attempt) -> str | None:
    is_ours = best.is_guess or best.case.omitted
    if not (best.failure and is_ours) or best.is_quoted or any(map(is_shown, search.sought)):
        return None
    if not same_bug(best.failure, _failure_of_a_sum(best.runner, best.case.command)):
        return None
    return f"The command is partly ours, and a plain sum fails with it too. {_OR_TYPE_IT}"


def _unless_the_reporters_build(search: Search, best: Attempt) -> str | None:
    source, name = search.source, search.source.project.name
    if search.is_toolchain_chosen or not source.version:
        return None
    ran = [run.version for run in search.attempts if run.result is not Result.CANNOT_RUN]
    if not search.reported and (gap := versions.why_no_release_fits(source, [best.version, *ran])):
        return gap
    for version in search.reported or versions.nearest_versions(source):
        if reason := search.unavailable.get(version):
            return f"{name} {version} could not be tried. {reason}"
        if not any(run.version == version for run in search.attempts):
            return f"{name} {version} was not tried. Give it to --toolchain."
    return None


def _unless_it_ran_whole(search: Search, best: Attempt) -> str | None:
    if omitted := (*search.source.incomplete, *best.omitted):
        return f"{omitted[0]} {_OR_COMPLETE_IT}" if search.source.words else omitted[0]
    for run in search.likeliest:
        if run.result is Result.CANNOT_RUN:
            return _why_not_run(run)
        if run.was_ported:
            return f"The IR as it was given does not parse on {run.version}. {_OR_THEIR_BUILD}"
    sought, stage = search.sought, best.failure and best.failure.stage
    if search.lacks_consent and sought and all(claim.stage is Stage.SCRIPT for claim in sought):
        return _OR_RUN_IT
    if search.lacks_consent and stage is Stage.RUN:
        return f"Python's bindings may show the same bug in another way. {_OR_RUN_IT}"
    return None


def _unless_it_could_show(search: Search, best: Attempt) -> str | None:
    checked = next(filter(needs_assertions, search.sought), None)
    if checked and not best.runner.toolchain.has_assertions():
        check = "a sanitizer" if checked.cause is Cause.SANITIZER else "assertions"
        return f"The report comes from a build with {check}: give one to --toolchain."
    sought = search.sought
    given, used = (case.call and case.call.reference for case in (best.original, best.case))
    if any(map(kinds.is_wrong_result, sought)) and used is not given and not best.failure:
        return (
            "No expected values are given, and two targets can agree on a wrong result. "
            "Name a release that is right with --against."
        )
    if sought and all(
        kinds.is_in_binaries(each) and not kinds.is_link_failure(each) for each in sought
    ):
        return "The failure lies in the reporter's binaries. Ask them to run `iree-triage audit`."
    return None


def _unless_all_pass(search: Search, _best: Attempt) -> str | None:
    other = next((run for run in search.basis if run.result is Result.DIFFERENT), None)
    if not other or not other.failure:
        return None
    said = sentence(f"On {other.version}, one reading fails with {headline(other.failure)}")
    return " ".join([said, *other.notes[:1], _OR_TYPE_IT])


def _unless_contradicted(search: Search, best: Attempt) -> str | None:
    seen, claims = best.failure, search.sought
    if seen and any(contradicts(seen, claim) for claim in claims):
        return None
    return f"The report has nothing that this failure can be compared with. {_OR_TYPE_IT}"


class Condition(NamedTuple):
    """What some verdicts need. `unless` says what is missing and what to do, if it is not met."""

    verdicts: tuple[Verdict, ...]
    needs: str
    unless: Callable[[Search, Attempt], str | None]


_REFUTING = (Verdict.NOT_REPRODUCED, Verdict.DIFFERENT)
CONDITIONS = (
    Condition((Verdict.REPRODUCED,), "The failure is the program's", _unless_the_programs),
    Condition(_REFUTING, "The reporter's release was tried", _unless_the_reporters_build),
    Condition(_REFUTING, "The program and the whole command ran", _unless_it_ran_whole),
    Condition(_REFUTING, "The run could have shown the claim", _unless_it_could_show),
    Condition((Verdict.NOT_REPRODUCED,), "Each likely reading passes", _unless_all_pass),
    Condition((Verdict.DIFFERENT,), "The run contradicts the evidence", _unless_contradicted),
)
_PROPOSED = {
    Result.SAME: Verdict.REPRODUCED,
    Result.DIFFERENT: Verdict.DIFFERENT,
    Result.PASSES: Verdict.NOT_REPRODUCED,
    Result.CANNOT_RUN: Verdict.NOT_REPRODUCED,  # It passed, with something left out.
}


def verdict_of(search: Search) -> tuple[Verdict, str]:
    """The verdict that the best run proposes if it meets its conditions, and the reason."""
    best, source = search.best_attempt, search.source
    if source.broken_install and not search.found:
        return Verdict.CANNOT_TELL, source.broken_install
    if best is None:
        return Verdict.CANNOT_TELL, source.missing or "There is nothing to run."
    verdict, said = _PROPOSED[best.result], _what_was_seen(best)
    if disagreement := _disagreement(search):
        said = f"{disagreement} {_OR_NAME_THE_RIGHT_ONE}"
    between = [] if search.found else list(_between_releases(search))
    if best.failure and best.result is Result.CANNOT_RUN:
        script = [_OR_RUN_IT] if search.lacks_consent else []
        return Verdict.CANNOT_TELL, " ".join([_why_not_run(best), *script, *between])
    for condition in CONDITIONS:
        if verdict in condition.verdicts and (missing := condition.unless(search, best)):
            return Verdict.CANNOT_TELL, " ".join([missing, said, *between])
    remarks = best.occurrence.outcome.doubts if best.occurrence else best.outcome.notes
    return verdict, " ".join([said, *remarks, *between])


def _disagreement(search: Search) -> str | None:
    """A sentence that blames neither release, if all that was seen is that two of them differ."""
    other, run = search.unproven_reference, search.found
    if not (other and run and run.failure and kinds.is_wrong_result(run.failure)):
        return None
    both = f"{search.source.project.name} {other} and {run.version}"
    return f"{both} give different results, and nothing shows which is right."


def _check_the_reference(search: Search) -> None:
    """Refuses to work on a wrong result if the release that it is compared with may be at fault."""
    if disagreement := _disagreement(search):
        raise TriageError(disagreement, _OR_NAME_THE_RIGHT_ONE)


def _between_releases(search: Search) -> Iterator[str]:
    """A sentence on the two releases that stand in for the reporter's build, if two do."""
    pair = versions.nearest_versions(search.source)
    if len(pair) == 2 and not (search.is_toolchain_chosen or search.reported):
        yield (
            f"The report lies between {pair[0]} and {pair[1]}, and a bug can come and go between "
            "them. Give the reporter's build to --toolchain, or name its nightly with --nightlies."
        )


def _what_was_seen(run: Attempt) -> str:
    where = run.runner.toolchain.description
    if run.failure and run.result is Result.SAME:
        return sentence(f"On {where}: {headline(run.failure)}")
    seen = "it passes" if run.outcome.ran or not run.case.is_plain else "it compiles"
    if run.failure and run.result is Result.DIFFERENT:
        seen = f"it fails differently: {headline(run.failure)}"
    return sentence(f"{'Ported to' if run.was_ported else 'On'} {where}, {seen}")


def failing(search: Search, *, may_change: bool = True) -> Occurrence[Case]:
    """The failure, for the verbs that need one. Most `may_change` the program as they work."""
    _check_the_reference(search)
    verdict, reason = verdict_of(search)
    if verdict is Verdict.REPRODUCED and (found := search.found and search.found.occurrence):
        if found.failure.results and may_change:
            raise TriageError(
                "The report shows the wrong results, but not the right ones.",
                "Name a release or a target that gives the right ones with --against.",
            )
        return found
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
    _check_the_reference(search)
    best = search.best_attempt
    is_refused = best and best.result is Result.CANNOT_RUN and best.failure
    if not best or (is_refused and best.obstacle is not Cause.NO_DEVICE):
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


def _why_not_run(best: Attempt) -> str:
    """What kept the run from an answer, and the next step."""
    if not (failure := best.failure):
        return f"{best.omitted[0]} {_OR_COMPLETE_IT}"
    toolchain = best.runner.toolchain
    if failure.cause is Cause.UNDEFINED:
        return f"{sentence(failure.message)} Give --run other inputs, or the expected values."
    said = best.machine_fault or sentence(headline(failure))
    said = f"It cannot run on {toolchain.description}: {said}"
    if failure.stage is Stage.SCRIPT and failure.cause is None:
        return f"{said} {running.NEXT_STEP}"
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
        if meant := project_of(tool).meant_flag(flag[1], toolchain, tool):
            return f"{said} Did you mean {meant}?"
    advice = advice_for(failure)
    return said if best.machine_fault else f"{said} {advice.next_step if advice else _OR_TYPE_IT}"


def cautions(seen: Occurrence[ToolCase]) -> Iterator[str]:
    """Reasons to think that a failure which was seen is not the compiler's bug."""
    runner, case, failure = seen.runner, seen.case, seen.failure
    if invalidity(runner, case, failure):
        yield "The error comes from verifying the input, before any pass has run."
    if kinds.is_at_a_limit(failure):
        return
    if failure.stage is not Stage.RUN:
        yield from _of_the_architecture(seen)
    elif (module := runner.outline(case)) and (ops := unchecked_indexing(module)):
        yield (
            f"The input may itself read out of bounds: {ops[0].name} does not check its indices, "
            "and a select after it does not undo the read. Check the index values first."
        )


def _of_the_architecture(seen: Occurrence[ToolCase]) -> Iterator[str]:
    project = project_of(seen.case.command.tool)
    if not (target := project.target_of(seen.case.command)):
        return
    flags = tuple(filter(project.is_about_targets, seen.case.command.flags))
    usual = target.applied_to(Command(project.compiler))
    if set(flags) <= set(usual.flags):
        return
    if all(map(project.is_needed_by_target, flags)) and not target.default_architecture:
        return
    if same_bug(seen.failure, _failure_of_a_sum(seen.runner, Command(project.compiler, flags))):
        is_cured = not _failure_of_a_sum(seen.runner, usual)
        cure = f" It compiles with {' '.join(usual.flags)}." * is_cured
        yield f"The flags are the cause: a plain sum of two tensors fails the same way.{cure}"


def _failure_of_a_sum(runner: Runner, command: Command) -> Failure | None:
    project = project_of(command.tool)
    if not project.simplest_program:
        return None
    fitted = project.fitted(command, runner.toolchain)[0]
    return runner.compile_text(project.simplest_program, fitted)[0].failure
