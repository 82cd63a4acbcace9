"""The problem for a script: its files, the place where it fails, and its passes."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any, Self

import libcst
import psutil

from reducers.engine import Effort, Engine
from reducers.model import Answer, Schedule
from reducers.python.passes import FILES, SCHEDULE
from reducers.python.program import ScriptProgram, needed_by, spelling, statements
from triage.core.case import ScriptCase
from triage.core.kinds import table as kinds
from triage.core.kinds.table import Sought, kind_of, same_bug
from triage.core.outcome import Failure, Frame, Outcome
from triage.execution.runner import Runner
from triage.projects.flag_roles import is_file
from triage.reduction.oracles import FailureOracle, UserTest
from triage.reduction.problem import Form, Guard, Problem, Shortcuts, Trial, judged
from triage.sources.scripts.running import ForkServer, run_in, run_script, through
from triage.sources.scripts.workspace import imports_in, imports_of, mentioned, text_of
from triage.system import process
from triage.system.errors import TriageError
from triage.system.host.table import HOST
from triage.system.privacy import is_credential

_LARGEST_TO_BRING = 128 << 20
ScriptProblem = Problem[ScriptProgram, ScriptCase]
_Stacks = list[list[ast.stmt]]


class ScriptForm(Form[ScriptProgram, ScriptCase]):
    def realize(self, candidate: ScriptProgram, case: ScriptCase, folder: Path) -> ScriptCase:
        candidate.write(folder / case.stored_name)
        kept = set(candidate.files)
        files = tuple(each for each in case.files if each[0] in kept)
        return replace(case, program=folder / case.stored_name, files=files)

    def presentations(self, problem: ScriptProblem, candidate: ScriptProgram) -> Iterator[Any]:
        """Paths in the user's home become names beside the script, or else begin with `~`."""
        in_home = re.compile(rf"""(\b[rf]{{1,2}})?(["']){re.escape(str(Path.home()))}(/.*?|)\2""")
        home, text = Path.home(), candidate.text
        if paths := [Path(f"{home}{found[3]}") for found in in_home.finditer(text)]:
            beside = in_home.sub(lambda s: f"{s[1] or ''}{s[2]}{Path(s[3]).name}{s[2]}", text)
            case = problem.to_keep(replace(candidate, text=beside))
            fit = (p for p in paths if is_file(p) and p.stat().st_size <= _LARGEST_TO_BRING)
            brought = {p.name: p for p in fit if not is_credential(str(p.relative_to(home)), p)}
            yield replace(case, files=tuple({**brought, **dict(case.files)}.items()))
            expanded = in_home.sub(r"os.path.expanduser(\1\2~\3\2)", text)
            yield problem.to_keep(replace(candidate, text=f"import os\n{expanded}"))
        yield problem.to_keep(candidate)


_EXITS = ("sys.exit(", "exit(", "raise SystemExit")


@dataclass(frozen=True)
class Site:
    """The place of a script's failure. Statements are given by their `spelling`."""

    function: tuple[str, str | None] | None = None
    """Where in a library the exception is raised."""
    statement: str | None = None
    """The one that is running."""
    kept: frozenset[str] = frozenset()
    """Those that no candidate may lack."""
    is_check: bool = False

    @classmethod
    def of(cls, script: ScriptProgram, failure: Failure) -> Self:
        stacks = _running(script, failure)
        if kinds.is_at_a_limit(failure) and stacks:
            # With any part cut out of it, a loop may never end for a reason of our own.
            around = [each for stack in stacks for each in stack]
            loops: list[ast.stmt] = [each for each in around if isinstance(each, ast.While)]
            loops = loops or [each for each in around if isinstance(each, ast.For)]
            stuck = loops[-1] if loops else around[0]
            return cls(None, spelling(stuck), frozenset(map(spelling, statements(stuck))))
        if not kinds.is_exception(failure):
            return cls()
        is_own = not failure.frames or failure.frames[0].file == ScriptCase.stored_name
        function = None if is_own else _named(failure.frames[0])
        if checks := _failed_checks(script, failure, stacks):
            # A check fails just as well on any other value, so its values must stay what they are.
            kept = frozenset(map(spelling, needed_by(checks, script.syntax)))
            return cls(function, spelling(stacks[0][0]) if stacks else None, kept, is_check=True)
        return cls(function)

    def is_in(self, script: ScriptProgram) -> bool:
        return not self.kept or self.kept <= set(map(spelling, statements(script.syntax)))

    def is_where_it_fails(self, trial: Trial[ScriptProgram, ScriptCase], outcome: Outcome) -> bool:
        script, failure = trial.candidate, outcome.failure
        if failure is None:
            return False
        if self.function and self.function not in map(_named, failure.frames[:1]):
            return False
        running = (each for stack in _running(script, failure) for each in stack)
        return self.statement is None or self.statement in map(spelling, running)


def _named(frame: Frame) -> tuple[str, str | None]:
    return PurePath(frame.file or "").name, frame.function


def _running(script: ScriptProgram, failure: Failure) -> _Stacks:
    """For each of the script's frames, the statements around its line. All innermost first."""
    inside_out = statements(script.syntax)[::-1]
    own = (frame for frame in failure.frames if frame.file == ScriptCase.stored_name)
    lines = dict.fromkeys(frame.line for frame in own if frame.line)
    stacks = ([s for s in inside_out if s.lineno <= at <= (s.end_lineno or 0)] for at in lines)
    return list(filter(None, stacks))


def _failed_checks(script: ScriptProgram, failure: Failure, stacks: _Stacks) -> list[ast.stmt]:
    """What was running, if the script itself decided that it had failed."""
    if not failure.frames:
        return [each for each in statements(script.syntax) if ast.unparse(each).startswith(_EXITS)]
    if not stacks:
        return []
    last, *around = stacks[0]
    if failure.frames[0].file == ScriptCase.stored_name:
        is_guarded = isinstance(last, ast.Raise) and bool(around) and isinstance(around[0], ast.If)
        is_check = is_guarded or isinstance(last, ast.Assert)
    else:  # NumPy's, PyTorch's and unittest's helpers.
        is_helper = any(part in (failure.frames[0].file or "") for part in ("testing", "unittest"))
        is_check = is_helper and failure.message.startswith("AssertionError")
    return [stack[0] for stack in stacks] if is_check else []


@dataclass(frozen=True)
class ScriptOracle(FailureOracle[ScriptProgram, ScriptCase]):
    """While there are shortcut limits, candidates are forked from `server`, under those.

    `since` is when the whole script first ran. A candidate may not change older files.
    """

    since: float
    server: ForkServer | None = None
    enough_imports: set[frozenset[tuple[str, str]]] = field(default_factory=set)

    def judge(self, trial: Trial[ScriptProgram, ScriptCase]) -> tuple[Answer, Outcome]:
        runner, limits = trial.runner, trial.shortcuts.limits
        short = replace(runner, limits=limits or runner.limits)
        if not (limits and self.server and self.server.is_ready()):
            return self._judged(self.fresh(short, trial.case))
        with process.scratch() as folder:
            found = self._judged(run_in(folder, trial.case, self.server.forked(short, self.since)))
        # A fork has all that the whole script imports, so it cannot miss an import.
        imports = frozenset(imports_in(trial.candidate.text))
        if found[0] is Answer.SAME and imports not in self.enough_imports:
            found = self._judged(self.fresh(runner, trial.case))
            self.enough_imports.update([imports] if found[0] is Answer.SAME else ())
        return found

    def fresh(self, runner: Runner, case: ScriptCase) -> Outcome:
        """Runs a candidate in a new interpreter, with the user's files guarded."""
        return run_script(runner, case, through("candidate", str(self.since)))

    def _judged(self, outcome: Outcome) -> tuple[Answer, Outcome]:
        return judged(outcome, self.sought.matches(outcome.failure))


_RUNS_TO_SEE_IT_AGAIN = 5
_A_CHECK = "What fails is the script's own check, so all that its values depend on was kept."
_UNCHECKED = "ONNX's checker did not accept the original's model, so this one may be invalid too."
_CHECKING_ONNX = """import onnx.checker, onnx.helper, onnx.parser
def _checked(make, check=onnx.checker.check_model):
    def checking(*args, **kwargs):
        check(model := make(*args, **kwargs), full_check=True)
        return model
    return checking
onnx.helper.make_model = _checked(onnx.helper.make_model)
onnx.parser.parse_model = _checked(onnx.parser.parse_model)
del onnx
"""


def for_script_failure(runner: Runner, case: ScriptCase, failure: Failure) -> ScriptProblem:
    kind, script = kind_of(failure), _read(case)
    # A fork has imported everything already, and its memory is not watched.
    can_fork = not kinds.is_load_failure(failure) and not kind.exceeded_limits(runner.limits).memory
    can_fork &= HOST.can_fork
    imports = imports_of(case)
    server = ForkServer(runner, [statement for _, statement in imports]) if can_fork else None
    oracle = ScriptOracle(Sought(failure), psutil.Process().create_time() - 1, server)
    as_candidate = ScriptForm().realize(script, case, process.lasting_scratch())
    failure, misses = _seen_again(oracle, runner, as_candidate)
    oracle, site = replace(oracle, sought=Sought(failure)), Site.of(script, failure)
    oracle.enough_imports.add(frozenset(imports_in(script.text)))
    problem = Problem(script, SCHEDULE, runner, case, ScriptForm(), oracle, tries=1 + 3 * misses)
    guard = Guard("fails in the same place", site.is_in, site.is_where_it_fails)
    problem = problem.guarded(guard, *([_A_CHECK] if site.is_check else []))
    if server and server.is_ready(within=60 + (runner.limits.seconds or 0)):
        # Fork, and wait less for a hang, if the whole script still fails that way.
        limits = dict.fromkeys([kind.early_limits(runner.limits) or runner.limits, runner.limits])
        quicker = (replace(problem, shortcuts=Shortcuts(limits=each)) for each in limits)
        problem = next((each for each in quicker if each.accepts(script)), problem)
    if any(package == "onnx" for package, _ in imports):
        problem = _keeping_models_valid(problem)
    # Before the first gain is saved, since that copies the files.
    return replace(problem, start=Engine(script, problem, Effort()).run(Schedule([[FILES]])))


def _keeping_models_valid(problem: ScriptProblem) -> ScriptProblem:
    """Adds ONNX's checker as a guard, since an importer gives the same error for invalid nodes."""

    def fails_when_checked(script: ScriptProgram) -> bool:
        checking = replace(script, text=_CHECKING_ONNX + script.text)
        return replace(problem, guards=()).trial(checking)[0] is Answer.SAME

    if not fails_when_checked(problem.start):
        return replace(problem, notes=(*problem.notes, _UNCHECKED))
    name = "builds valid ONNX models"
    return problem.guarded(Guard(name, accepts=lambda run, _: fails_when_checked(run.candidate)))


def for_script_test(runner: Runner, case: ScriptCase, oracle: UserTest) -> ScriptProblem:
    script = _read(case)
    script = replace(script, files=tuple(mentioned(script.files, script.text)))
    return Problem(script, SCHEDULE, runner, case, ScriptForm(), oracle)


def _read(case: ScriptCase) -> ScriptProgram:
    script = ScriptProgram(text_of(case.program), tuple(name for name, _ in case.files))
    try:
        _ = script.syntax, script.tree
    except (SyntaxError, RecursionError, libcst.ParserSyntaxError) as error:
        raise TriageError(
            f"{case.program.name} cannot be parsed, so it cannot be reduced: {error}.",
            "If its syntax is a newer Python's, install iree-triage in that Python.",
        ) from error
    return script


def _seen_again(oracle: ScriptOracle, runner: Runner, case: ScriptCase) -> tuple[Failure, int]:
    """The script's failure when it is run as a candidate, and how many runs missed it first."""
    first = oracle.sought.failure
    for misses in range(1 if kinds.is_at_a_limit(first) else _RUNS_TO_SEE_IT_AGAIN):
        failure = oracle.fresh(runner, case).failure
        if failure and (oracle.sought.matches(failure) or same_bug(first, failure)):
            return failure, misses
    raise TriageError(
        "The script failed once, but not that way when run again.",
        "Seed its random numbers, and keep it from reading what it wrote; or give your own --test.",
    )
