"""What a search amounts to, and why."""

import re
from enum import StrEnum

from triage.errors import DoesNotFailError, TriageError
from triage.failure.advice import advice_for
from triage.failure.model import Cause, Kind, Stage
from triage.kinds.likeness import needs_assertions
from triage.kinds.wording import headline, sentence
from triage.projects.iree import releases
from triage.projects.iree.translate import suggest
from triage.reproduction.attempts import Attempt, Result
from triage.reproduction.search import Search, likely_versions
from triage.scripts import obstacles

_OR_RUN_IT = "The report's script was only read: look it over, then pass --allow-exec to run it."


class Verdict(StrEnum):
    REPRODUCED = "reproduced"
    DIFFERENT = "different"
    NOT_REPRODUCED = "not-reproduced"
    CANNOT_TELL = "cannot-tell"


def verdict_of(search: Search) -> tuple[Verdict, str]:
    best = search.most_telling
    if best is None:
        return Verdict.CANNOT_TELL, search.source.missing or "There is nothing to run."
    where = best.runner.toolchain.description
    if best.failure and best.result is Result.SAME:
        return Verdict.REPRODUCED, sentence(f"On {where}: {headline(best.failure)}")
    if best.result is Result.CANNOT_RUN:
        return Verdict.CANNOT_TELL, _why_not_run(best) + (
            f" {_OR_RUN_IT}" if search.lacks_consent else ""
        )
    seen = f"it fails differently: {headline(best.failure)}" if best.failure else "it passes"
    if best.result is Result.PASSES:
        seen = "it passes" if best.outcome.ran else "it compiles"
    said = sentence(f"{'Ported to' if best.was_ported else 'On'} {where}, {seen}")
    if doubt := _doubt(search, best):
        return Verdict.CANNOT_TELL, f"{doubt} {said}"
    return Verdict.DIFFERENT if best.result is Result.DIFFERENT else Verdict.NOT_REPRODUCED, said


def failing(search: Search, *, or_script: bool = False) -> Attempt:
    """The attempt that shows the failure, for the verbs that need one."""
    if search.found:
        return search.found if or_script else _with_ir(search.found)
    verdict, reason = verdict_of(search)
    if verdict is Verdict.CANNOT_TELL:
        raise TriageError(reason, "")
    if verdict is Verdict.DIFFERENT:
        raise DoesNotFailError(reason, "To work on that failure, give its command after `--`.")
    if search.most_telling and search.most_telling.case.is_script:
        raise DoesNotFailError(reason, "Check --python. For a hang, add --timeout.")
    raise DoesNotFailError(
        reason,
        "Check the flags and --toolchain. For a failure at run time, add --run or --against; "
        "for a hang, --timeout.",
    )


def runnable(search: Search) -> Attempt:
    """For the verbs that can also answer about a case that passes."""
    best = search.most_telling
    cause = best and best.failure and best.failure.cause
    if best and (best.result is not Result.CANNOT_RUN or cause is Cause.NO_DEVICE):
        return _with_ir(best)
    raise TriageError(verdict_of(search)[1], "")


def _with_ir(seen: Attempt) -> Attempt:
    if not seen.case.is_script:
        return seen
    ending = f"ends in {headline(seen.failure)}" if seen.failure else "passes"
    raise TriageError(
        f"{sentence(f'The script {ending}')} It gives IREE no IR that does so by itself.",
        "This verb needs IR; `repro` and `reduce` work on the script as it is.",
    )


def _doubt(search: Search, best: Attempt) -> str | None:
    """Why not having seen the failure proves nothing."""
    source, sought = search.source, search.sought
    clues = None if search.options.toolchain or best.case.is_script else source.version
    if clues and releases.older_than_all(clues):
        return "The report is older than every release on the package index."
    if clues and clues.is_known and (first := likely_versions(source)[0]) in search.unavailable:
        return f"IREE {first} could not be tried. {search.unavailable[first]}"
    if source.incomplete:
        return source.incomplete[0]
    if search.lacks_consent and sought and all(claim.stage is Stage.SCRIPT for claim in sought):
        return _OR_RUN_IT
    if best.was_ported:
        return "The IR as it was given parses on no release that was tried."
    if sought and all(map(needs_assertions, sought)) and not best.runner.toolchain.has_assertions():
        check = "a sanitizer" if sought[0].cause is Cause.SANITIZER else "assertions"
        return f"The report comes from a build with {check}: give one to --toolchain."
    claims_wrong = any(claim.kind is Kind.WRONG_RESULT for claim in sought)
    if claims_wrong and best.case.reference is not best.original.reference and not best.failure:
        return "No expected values are given, and two targets can agree on a wrong result."
    if sought and all(claim.kind in (Kind.IMPORT, Kind.ODR, Kind.BUILD) for claim in sought):
        return "The failure is in building or loading binaries, which the report does not hold."
    return None


def _why_not_run(best: Attempt) -> str:
    assert best.failure
    failure, toolchain = best.failure, best.runner.toolchain
    said = sentence(f"It cannot run on {toolchain.description}: {headline(failure)}")
    if best.case.is_script and failure.cause is None:
        return f"{said} {obstacles.NEXT_STEP}"
    flag = re.search(r"argument '([^'=]+)", failure.message)
    if (
        flag
        and not best.case.is_script
        and (meant := suggest(flag[1], toolchain, best.case.compile.tool))
    ):
        return f"{said} Did you mean {meant}?"
    advice = advice_for(failure)
    return f"{said} {advice.next_step}" if advice else said
