"""A reduction, composed of three parts: the candidates' form, an oracle, and guards."""

import json
import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic

from reducers.engine import Effort, Engine
from reducers.mlir.ir import Module
from reducers.model import Answer, P, Program, Schedule
from triage.core.blame import FirstWrong
from triage.core.case import C, ToolCase
from triage.core.kinds.table import is_at_a_limit
from triage.core.outcome import Failed, Failure, Outcome, Passed
from triage.execution.runner import Runner
from triage.system import process

_log = logging.getLogger(__name__)
OtherFailure = tuple[ToolCase, Failure]


@dataclass(frozen=True)
class Shortcuts:
    """What makes candidates cheaper to run, and is no part of the case."""

    flags: tuple[str, ...] = ()
    limits: process.Limits | None = None
    """Lower limits for a hang: a candidate that is in the failing pass by then counts as hung."""
    skips_poison: bool = False
    """Looking for poison takes two more compiles, so at first only the result is looked at."""


@dataclass(frozen=True)
class Trial(Generic[P, C]):
    """A candidate as a case whose files are in `folder`, and how it is to be run."""

    candidate: P
    case: C
    folder: Path
    runner: Runner
    shortcuts: Shortcuts


class Form(ABC, Generic[P, C]):
    """Turns candidates into cases."""

    @abstractmethod
    def realize(self, candidate: P, case: C, folder: Path) -> C:
        """`case` with the candidate, written into `folder`, as its program."""

    @abstractmethod
    def presentations(self, problem: "Problem[P, C]", candidate: P) -> Iterator[C]:
        """Cases to hand over, the best first. None of them has been run yet."""


class CaseOracle(ABC, Generic[P, C]):
    """Runs a case, and says whether it shows the failure."""

    first_wrong: FirstWrong | None = None
    """Where the original's results go wrong, if that was found."""

    @property
    @abstractmethod
    def key(self) -> str:
        """Names the question, so that the journal keeps the answers to different ones apart."""

    @abstractmethod
    def judge(self, trial: Trial[P, C]) -> tuple[Answer, Outcome]:
        """Runs a candidate, with the trial's shortcuts."""

    @abstractmethod
    def confirm(self, runner: Runner, case: C) -> Outcome | None:
        """Runs exactly this case afresh. None unless it shows the failure."""

    def completed(self, case: C, outcome: Outcome) -> C:
        """The case with all that it takes to show this outcome without us."""
        return case

    def other_failures(self) -> list[OtherFailure]:
        """What else has failed on the way."""
        return []


@dataclass(frozen=True)
class Guard(Generic[P, C]):
    """A condition on candidates. `admits` is asked before a run, and `accepts` after a failure."""

    name: str
    admits: Callable[[P], bool] = lambda _candidate: True
    accepts: Callable[[Trial[P, C], Outcome], bool] = lambda _trial, _outcome: True


@dataclass(frozen=True)
class Problem(Generic[P, C]):
    """What the engine needs to reduce `start`, which is known to pass the oracle and the guards."""

    start: P
    schedule: Schedule[P]
    runner: Runner
    case: C
    form: Form[P, C]
    oracle: CaseOracle[P, C]
    guards: tuple[Guard[P, C], ...] = ()
    shortcuts: Shortcuts = field(default_factory=Shortcuts)
    tries: int = 1
    """A flaky failure gets so many runs to show itself."""
    notes: tuple[str, ...] = ()
    ops_before: int | None = None
    """Of the user's program, where that is not `start`'s own count."""
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    """Of the candidates that have shown the failure, by digest."""
    _answers: dict[tuple[object, ...], Answer] = field(default_factory=dict)

    @property
    def key(self) -> str:
        """Names all that the answers depend on, besides the job and the candidate."""
        guards = [guard.name for guard in self.guards]
        has_shortcuts = bool(self.shortcuts.limits or self.shortcuts.skips_poison)
        # Journals store this text, so its words must not change.
        return json.dumps({"oracle": self.oracle.key, "guards": guards, "hasty": has_shortcuts})

    @property
    def ops(self) -> int | None:
        """How many ops the user's program has."""
        return self.ops_before or ops_of(self.start)

    def __call__(self, candidate: P, cancel: threading.Event) -> Answer:
        if known := self.answer_given(candidate):
            return known
        for _ in range(self.tries):
            answer, _outcome = self.trial(candidate, cancel)
            if answer not in (Answer.PASSES, Answer.DIFFERENT):
                break
        self.remember({candidate.digest: answer})
        return answer

    def guarded(self, guard: Guard[P, Any], *notes: str) -> "Problem[P, C]":
        """The same with one more guard, and with what the user should know of that."""
        guards: tuple[Guard[P, Any], ...] = (*self.guards, guard)
        return replace(self, guards=guards, notes=(*self.notes, *notes))

    def cut_down(self, tiers: int, effort: Effort) -> P:
        """What is left after only the opening and the first tiers, which keep shapes and types."""
        cuts = Schedule(self.schedule.tiers[:tiers], self.schedule.opening)
        return Engine(self.start, self, effort).run(cuts)

    def remember(self, answers: Mapping[str, Answer]) -> None:
        """Notes the answers for candidates that have been run, by digest."""
        self._answers.update({self._question(each): answers[each] for each in answers})

    def answer_given(self, candidate: P) -> Answer | None:
        """What a run of this candidate has shown, if there has been one."""
        return self._answers.get(self._question(candidate.digest))

    def _question(self, digest: str) -> tuple[object, ...]:
        return self.key, self.case, self.shortcuts, digest

    def accepts(self, candidate: P) -> bool:
        return self(candidate, threading.Event()) is Answer.SAME

    def trial(self, candidate: P, cancel: threading.Event | None = None) -> tuple[Answer, Outcome]:
        """Runs the candidate once, if the guards admit it."""
        outcome: Outcome = Passed()
        refusal = next((guard for guard in self.guards if not guard.admits(candidate)), None)
        if not refusal:
            with process.scratch() as folder:
                case = self.form.realize(candidate, self.case, folder)
                runner = replace(self.runner, cancel=cancel)
                trial = Trial(candidate, case, folder, runner, self.shortcuts)
                answer, outcome = self.oracle.judge(trial)
                guards = self.guards if answer is Answer.SAME else ()
                refusal = next((g for g in guards if not g.accepts(trial, outcome)), None)
        if refusal:
            answer = Answer.INVALID
        elif answer is Answer.SAME:  # The results are not kept, since they can be large.
            self.outcomes[candidate.digest] = replace(outcome, outputs=(), expected=(), allowed=())
        why = f" (guard: {refusal.name})" if refusal else ""
        _log.debug("candidate of size %s: %s%s", candidate.size, answer, why)
        return answer, outcome

    def to_keep(self, candidate: P, folder: Path | None = None) -> C:
        """The candidate as a case that stands alone, by default in a scratch folder that lasts."""
        case = self.form.realize(candidate, self.case, folder or process.lasting_scratch())
        if case.call and candidate.digest not in self.outcomes:
            self.trial(candidate)
        shown = self.outcomes.get(candidate.digest)
        return self.oracle.completed(case, shown) if shown else case


AnyProblem = Problem[Any, Any]


def judged(outcome: Outcome, is_same: bool) -> tuple[Answer, Outcome]:
    """The outcome with its answer. `is_same` is whether it shows the failure that is sought."""
    if is_same:
        return Answer.SAME, outcome
    if not isinstance(outcome, Failed):
        return Answer.INVALID if outcome.failure else Answer.PASSES, outcome
    return Answer.INCONCLUSIVE if is_at_a_limit(outcome.failure) else Answer.DIFFERENT, outcome


def for_candidates(runner: Runner, original_seconds: float) -> Runner:
    """The runner with a limit: a candidate that takes much longer has a problem of its own."""
    return runner.within(runner.limits.seconds or 10 + 5 * original_seconds)


def ops_of(program: Program) -> int | None:
    return program.op_count if isinstance(program, Module) else None
