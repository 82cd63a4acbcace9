"""Decides how to reduce a script."""

from dataclasses import replace
from pathlib import Path

import libcst
import psutil

from reducers.engine import Effort, Engine
from reducers.model import Schedule
from reducers.python.program import Script
from reducers.python.schedule import FILES, SCHEDULE
from triage import process
from triage.errors import TriageError
from triage.failure.model import RUNAWAYS, Kind
from triage.kinds.likeness import resembles
from triage.kinds.signature import Signature
from triage.model.case import Case
from triage.reduction.plan import Plan, for_candidates, impatience
from triage.reduction.script_oracle import ScriptJudge, ScriptTest
from triage.reduction.script_site import Site
from triage.runner import Outcome, Runner
from triage.scripts.forking import ForkServer
from triage.scripts.workspace import imports_in, imports_of, mentioned, text_of

_RUNS_TO_SEE_IT_AGAIN = 5
_A_CHECK = "What fails is the script's own check, so all that its values depend on was kept."
# A fork has imported everything already, and its memory is not watched.
_NOT_FORKED = (Kind.IMPORT, Kind.ODR, Kind.OUT_OF_MEMORY)


def plan_for_script(runner: Runner, case: Case, outcome: Outcome | None, test: Path | None) -> Plan:
    if outcome:
        return _for_failure(runner, case, outcome)
    assert test
    return _for_test(runner, case, test)


def _for_failure(runner: Runner, case: Case, outcome: Outcome) -> Plan:
    assert outcome.failure
    kind, script = outcome.failure.kind, _read(case)
    runner = for_candidates(runner, outcome.seconds)
    imports = [statement for _, statement in imports_of(case)]
    judge = ScriptJudge(
        runner,
        case,
        Signature.of(outcome.failure),
        since=psutil.Process().create_time() - 1,
        server=None if kind in _NOT_FORKED else ForkServer(runner, imports),
    )
    judge = _as_seen_again(judge, script, outcome)
    judge = _with_shortcuts(judge, script)
    # Before the first gain is saved, since that copies them.
    script = Engine(script, judge, Effort()).run(Schedule([[FILES]]))
    return Plan(script, judge, SCHEDULE, (_A_CHECK,) if judge.site.is_check else ())


def _for_test(runner: Runner, case: Case, test: Path) -> Plan:
    script = _read(case)
    script = replace(script, files=tuple(mentioned(script.files, script.text)))
    judge = ScriptTest(runner, case, Signature.unknown(), script=test.absolute())
    with process.scratch() as folder:
        judge = judge.tried_on(judge.realize(script, folder).program, test)
    return Plan(script, judge, SCHEDULE)


def _read(case: Case) -> Script:
    script = Script(text_of(case.program), tuple(name for name, _ in case.files))
    try:
        assert script.syntax and script.tree
    except (SyntaxError, RecursionError, libcst.ParserSyntaxError) as error:
        raise TriageError(
            f"{case.program.name} cannot be parsed, so it cannot be reduced: {error}.",
            "If its syntax is a newer Python's, install iree-triage in that Python.",
        ) from error
    return script


def _as_seen_again(judge: ScriptJudge, script: Script, first: Outcome) -> ScriptJudge:
    """Candidates run under another name and behind a guard, so the standard is such a run."""
    assert first.failure
    for misses in range(1 if first.failure.kind in RUNAWAYS else _RUNS_TO_SEE_IT_AGAIN):
        with process.scratch() as folder:
            failure = judge.fresh(judge.runner, judge.realize(script, folder)).failure
        if failure and (judge.signature.matches(failure) or resembles(first.failure, failure)):
            judge.enough_imports.add(frozenset(imports_in(script.text)))
            signature, site = Signature.of(failure), Site.of(script, failure)
            return replace(judge, signature=signature, site=site, tries=1 + 3 * misses)
    raise TriageError(
        "The script failed once, but not that way when run again.",
        "Seed its random numbers, and keep it from reading what it wrote; or give your own --test.",
    )


def _with_shortcuts(judge: ScriptJudge, script: Script) -> ScriptJudge:
    """With forks and a shorter wait for a hang, as far as the whole script bears them."""
    limits = judge.runner.limits
    if judge.server and judge.server.is_ready(within=60 + (limits.seconds or 0)):
        for tried in dict.fromkeys([impatience(limits, judge.signature.kind) or limits, limits]):
            with process.scratch() as folder:
                hasty, case = replace(judge.runner, limits=tried), judge.realize(script, folder)
                if any(
                    judge.shows_it(script, judge.forked(hasty, case)) for _ in range(judge.tries)
                ):
                    return replace(judge, impatience=tried)
    return replace(judge, server=None)
