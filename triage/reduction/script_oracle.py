"""Judges the candidates of a script."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from reducers.model import Answer
from reducers.python.program import Script
from triage import process
from triage.folder.record import REDUCED_SCRIPT
from triage.model.case import Case
from triage.reduction.oracle import Candidate, Judge, answer_to
from triage.reduction.script_site import Site
from triage.reduction.user_test import UserTest
from triage.runner import Outcome, Runner
from triage.scripts.forking import ForkServer
from triage.scripts.running import run_in, run_script, through
from triage.scripts.workspace import imports_in, lay_out


def as_case(original: Case, script: Candidate, folder: Path) -> Case:
    assert isinstance(script, Script)
    script.write(folder / REDUCED_SCRIPT)
    kept = set(script.files)
    files = tuple(each for each in original.files if each[0] in kept)
    return replace(original, program=folder / REDUCED_SCRIPT, files=files)


@dataclass(frozen=True, kw_only=True)
class ScriptJudge(Judge):
    """While there is `impatience`, candidates are forked from `server`, under those limits.

    `since` is when the whole script first ran. A candidate may not change older files.
    """

    since: float
    site: Site = field(default_factory=Site)
    server: ForkServer | None = None
    enough_imports: set[frozenset[tuple[str, str]]] = field(default_factory=set)

    def realize(self, candidate: Candidate, folder: Path) -> Case:
        return as_case(self.case, candidate, folder)

    def confirm(self, case: Case) -> Outcome | None:
        outcome = run_script(self.runner, case)
        return outcome if self.signature.shared_with(outcome.failure) else None

    def answer(self, candidate: Candidate, folder: Path) -> Answer:
        assert isinstance(candidate, Script)
        if not self.site.is_in(candidate):
            return Answer.INVALID
        case = self.realize(candidate, folder)
        hasty = replace(self.runner, limits=self.impatience or self.runner.limits)
        if not (self.impatience and self.server and self.server.is_ready()):
            return self._judged(candidate, self.fresh(hasty, case))
        answer = self._judged(candidate, self.forked(hasty, case))
        # A fork has all that the whole script imports, so it cannot miss an import.
        imports = frozenset(imports_in(candidate.text))
        if answer is Answer.SAME and imports not in self.enough_imports:
            answer = self._judged(candidate, self.fresh(self.runner, case))
            if answer is Answer.SAME:
                self.enough_imports.add(imports)
        return answer

    def fresh(self, runner: Runner, case: Case) -> Outcome:
        return run_script(runner, case, through("candidate", str(self.since)))

    def forked(self, runner: Runner, case: Case) -> Outcome:
        assert self.server
        with process.scratch() as folder:
            return run_in(folder, case, self.server.forked(runner, self.since))

    def shows_it(self, script: Script, outcome: Outcome) -> bool:
        seen = outcome.failure
        return bool(seen and self.signature.matches(seen) and self.site.is_that_of(script, seen))

    def _judged(self, script: Script, outcome: Outcome) -> Answer:
        return Answer.SAME if self.shows_it(script, outcome) else answer_to(outcome.failure)


@dataclass(frozen=True, kw_only=True)
class ScriptTest(UserTest):
    """The user's own test, which finds the script's files beside each candidate."""

    def realize(self, candidate: Candidate, folder: Path) -> Case:
        case = as_case(self.case, candidate, folder)
        lay_out(case, folder / "work")
        return replace(case, program=folder / "work" / REDUCED_SCRIPT)

    def confirm(self, case: Case) -> Outcome | None:
        return run_script(self.runner, case) if self.run(case.program).succeeded else None
