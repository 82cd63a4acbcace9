"""The problem for a script."""

from dataclasses import replace

import libcst
import psutil

from reducers.engine import Effort, Engine
from reducers.model import Schedule
from reducers.python.program import Script
from reducers.python.schedule import FILES, SCHEDULE
from triage import process
from triage.errors import TriageError
from triage.failure.model import Failure
from triage.host.table import HOST
from triage.kinds.sameness import Sought, same_bug
from triage.kinds.table import kind_of
from triage.model.case import ScriptCase
from triage.model.outcome import Failed
from triage.reduction.forms.script import ScriptForm
from triage.reduction.guards.script_site import Site
from triage.reduction.oracles.script import ScriptOracle
from triage.reduction.oracles.user_test import UserTest
from triage.reduction.problem import Problem, Shortcuts, for_candidates
from triage.runner import Runner
from triage.scripts.forking import ForkServer
from triage.scripts.workspace import imports_in, imports_of, mentioned, text_of

_RUNS_TO_SEE_IT_AGAIN = 5
_A_CHECK = "What fails is the script's own check, so all that its values depend on was kept."
ScriptProblem = Problem[Script, ScriptCase]


def for_script_failure(runner: Runner, case: ScriptCase, failed: Failed) -> ScriptProblem:
    kind, script = kind_of(failed.failure), _read(case)
    runner = for_candidates(runner, failed.seconds)
    # A fork has imported everything already, and its memory is not watched.
    can_fork = not kind.is_in_loading and not kind.exceeded_limits(runner.limits).memory
    can_fork &= HOST.can_fork
    server = (
        ForkServer(runner, [statement for _, statement in imports_of(case)]) if can_fork else None
    )
    oracle = ScriptOracle(Sought(failed.failure), psutil.Process().create_time() - 1, server)
    failure, misses = _seen_again(oracle, runner, script, case)
    oracle, site = replace(oracle, sought=Sought(failure)), Site.of(script, failure)
    oracle.enough_imports.add(frozenset(imports_in(script.text)))
    notes = (_A_CHECK,) if site.is_check else ()
    problem = Problem(
        script,
        SCHEDULE,
        runner,
        case,
        ScriptForm(),
        oracle,
        (site.as_guard(),),
        tries=1 + 3 * misses,
        notes=notes,
    )
    if server and server.is_ready(within=60 + (runner.limits.seconds or 0)):
        # Forks and a shorter wait for a hang, as far as the whole script bears them.
        limits = dict.fromkeys([kind.hasty_limits(runner.limits) or runner.limits, runner.limits])
        hasty = (replace(problem, shortcuts=Shortcuts(limits=each)) for each in limits)
        problem = next((each for each in hasty if each.accepts(script)), problem)
    # Before the first gain is saved, since that copies the files.
    return replace(problem, start=Engine(script, problem, Effort()).run(Schedule([[FILES]])))


def for_script_test(runner: Runner, case: ScriptCase, oracle: UserTest) -> ScriptProblem:
    script = _read(case)
    script = replace(script, files=tuple(mentioned(script.files, script.text)))
    return Problem(script, SCHEDULE, runner, case, ScriptForm(), oracle)


def _read(case: ScriptCase) -> Script:
    script = Script(text_of(case.program), tuple(name for name, _ in case.files))
    try:
        _ = script.syntax, script.tree
    except (SyntaxError, RecursionError, libcst.ParserSyntaxError) as error:
        raise TriageError(
            f"{case.program.name} cannot be parsed, so it cannot be reduced: {error}.",
            "If its syntax is a newer Python's, install iree-triage in that Python.",
        ) from error
    return script


def _seen_again(
    oracle: ScriptOracle, runner: Runner, script: Script, case: ScriptCase
) -> tuple[Failure, int]:
    """The failure under a candidate's name and guard, which is the standard; and the misses."""
    first = oracle.sought.failure
    for misses in range(1 if kind_of(first).is_runaway else _RUNS_TO_SEE_IT_AGAIN):
        with process.scratch() as folder:
            failure = oracle.fresh(runner, ScriptForm().realize(script, case, folder)).failure
        if failure and (oracle.sought.matches(failure) or same_bug(first, failure)):
            return failure, misses
    raise TriageError(
        "The script failed once, but not that way when run again.",
        "Seed its random numbers, and keep it from reading what it wrote; or give your own --test.",
    )
