"""Judges a script by how it ends."""

from dataclasses import dataclass, field, replace

from reducers.model import Answer
from reducers.python.program import Script
from triage.core.case import ScriptCase
from triage.core.kinds.table import Sought
from triage.core.outcome import Outcome
from triage.execution.runner import Runner
from triage.reduction.problem import CaseOracle, Trial, answer_to
from triage.sources.scripts.forking import ForkServer
from triage.sources.scripts.running import run_in, run_script, through
from triage.sources.scripts.workspace import imports_in
from triage.system import process


@dataclass(frozen=True)
class ScriptOracle(CaseOracle[Script, ScriptCase]):
    """While there are shortcut limits, candidates are forked from `server`, under those.

    `since` is when the whole script first ran. A candidate may not change older files.
    """

    sought: Sought
    since: float
    server: ForkServer | None = None
    enough_imports: set[frozenset[tuple[str, str]]] = field(default_factory=set)

    @property
    def key(self) -> str:
        return str(self.sought)

    def judge(self, trial: Trial[Script, ScriptCase]) -> tuple[Answer, Outcome]:
        runner, limits = trial.runner, trial.shortcuts.limits
        short = replace(runner, limits=limits or runner.limits)
        if not (limits and self.server and self.server.is_ready()):
            return self._judged(self.fresh(short, trial.case))
        with process.scratch() as folder:
            judged = self._judged(run_in(folder, trial.case, self.server.forked(short, self.since)))
        # A fork has all that the whole script imports, so it cannot miss an import.
        imports = frozenset(imports_in(trial.candidate.text))
        if judged[0] is Answer.SAME and imports not in self.enough_imports:
            judged = self._judged(self.fresh(runner, trial.case))
            self.enough_imports.update([imports] if judged[0] is Answer.SAME else ())
        return judged

    def confirm(self, runner: Runner, case: ScriptCase) -> Outcome | None:
        outcome = run_script(runner, case)
        return outcome if self.sought.shared_with(outcome.failure) else None

    def fresh(self, runner: Runner, case: ScriptCase) -> Outcome:
        """Runs a candidate in a new interpreter, with the user's files guarded."""
        return run_script(runner, case, through("candidate", str(self.since)))

    def _judged(self, outcome: Outcome) -> tuple[Answer, Outcome]:
        return Answer.SAME if self.sought.matches(outcome.failure) else answer_to(outcome), outcome
