"""Replaces the ops of a model that IREE fails on, one blocker after the other."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import Template

import msgspec
import tomli

from reducers.mlir.cut import is_support
from reducers.mlir.ir import Op
from reducers.mlir.locations import op_name
from reducers.mlir.module import Module
from reducers.mlir.passes.inline import without_calls
from triage.core.blame import Blame, ModelOp
from triage.core.call import Framework
from triage.core.case import Case, ToolCase
from triage.core.failure.messages import operator_in
from triage.core.failure.model import Failure, Stage
from triage.core.kinds.table import kind_of, same_bug
from triage.core.kinds.wording import headline
from triage.core.outcome import Failed, Outcome, Passed
from triage.diagnosis.locating import with_culprits
from triage.diagnosis.workarounds.changes import Change, Extent, Repaired
from triage.diagnosis.workarounds.confirming import Confirmation, Confirmer
from triage.diagnosis.workarounds.search import Findings, Workaround, patient, search_changes
from triage.execution.frameworks import triage_worker
from triage.execution.frameworks.worker import RefusedError, Worker
from triage.execution.options import Options
from triage.execution.pinpoint.cause import may_name_a_bystander, offending_op
from triage.execution.pinpoint.dumps import op_named_by
from triage.execution.pinpoint.model_ops import model_op, ops_at
from triage.execution.steps import execute
from triage.projects.iree.calls import PARAMETERS
from triage.reduction.blockers import without_ops
from triage.reproduction.attempts import Occurrence
from triage.sources.models.importing import NotAModelError, frontend_for, imported
from triage.system import process

_MOST_TRIES = 60


class Equivalent(msgspec.Struct, frozen=True):
    """The lines that replace an op whose name matches `when`. `how` says what replaces it."""

    when: str
    how: str
    lines: str
    keeps_op: bool = False


class Equivalents(msgspec.Struct, frozen=True):
    """One framework's part of `repairs.toml`."""

    framework: str
    header: str
    archive: str
    repairs: list[Equivalent]
    footer: str = ""
    helper: str | None = None


@functools.cache
def equivalents() -> dict[str, Equivalents]:
    text = Path(__file__).with_name("repairs.toml").read_text()
    return msgspec.convert(tomli.loads(text), dict[str, Equivalents])


_Step = tuple[str, Equivalent]
"""An op, as the IR names it, and what replaces it."""
_Place = tuple[str, str]
"""An op and where the model has it, in terms that repairs of other ops leave as they are."""


@dataclass(frozen=True)
class _Version:
    """The model after some repairs, and how it fares with the ops named in `skipped` cut out."""

    steps: tuple[_Step, ...]
    case: ToolCase
    result: Confirmation | Outcome
    skipped: frozenset[str] = frozenset()
    places: frozenset[_Place] = frozenset()
    suspects: tuple[_Place, ...] = ()
    """The ops behind its failure."""

    @property
    def works(self) -> bool:
        return isinstance(self.result, Confirmation)

    @property
    def failure(self) -> Failure | None:
        return None if isinstance(self.result, Confirmation) else self.result.failure


@dataclass
class Repairer:
    """Repairs `model`, which gave the failure `seen`. `case_of` opens another in its place."""

    seen: Occurrence[Case]
    model: Path
    case_of: Callable[[Path], ToolCase | None]
    options: Options
    found: Findings
    _digests: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        frontend = frontend_for(self.model)
        assert frontend
        self._frontend, self._table = frontend, equivalents()[frontend.suffix]
        self._runner = patient(self.seen)
        self._worker = Worker(frontend.framework, self._runner)
        self._confirm = Confirmer(self.seen, self._runner)

    def run(self) -> None:
        """Adds to `found` the repaired model if it works, and the ops repaired and remaining."""
        if not (version := self._first()):
            return
        while not (version := self._furthest(version)).works:
            failure = version.failure
            names = list(dict.fromkeys(name for name, _ in version.suspects))
            why = headline(failure) if failure else "it was not seen to work"
            self.found.remaining.append((" and ".join(names) or None, why))
            # Other blockers may hide behind this one.
            is_early = failure and failure.stage is Stage.COMPILE
            if not (is_early and (rest := self._without(version, version.skipped.union(names)))):
                break
            version = rest
        self.found.repaired += [(op, each.how) for op, each in version.steps]
        if version.steps or not version.skipped:
            self._offer(self._judged(version.steps, version.case) if version.skipped else version)

    def _offer(self, version: _Version) -> None:
        """A model that still fails may work with a flag as well."""
        case, result, steps = version.case, version.result, version.steps
        assert case.model
        has_archive = case.program.with_suffix(".irpa").exists()
        lines = "\n".join([self._lines(steps), *[self._table.archive] * has_archive])
        helper = Path(triage_worker.__file__).with_name(self._table.helper or "-")
        repaired = Repaired(case.model, f"{lines}\n", helper if self._table.helper else None)
        done = "; ".join(f"{op} by {each.how}" for op, each in steps)
        summary = f"replace {done}" if steps else "put the weights in a parameter archive"
        change = Change(
            Extent.REWRITE, summary, "The module's speed may change.", repaired=repaired
        )
        if isinstance(result, Confirmation):
            toolchain = self._runner.toolchain
            self.found.workarounds.append(Workaround((change,), toolchain, case, result))
        elif steps and isinstance(result, Failed):
            seen = Occurrence(self.seen.runner, case, case, result)
            search_changes(seen, self.options, self.found, (change,))

    def _first(self) -> _Version | None:
        """The model as it is. If the importer fails, the ops that it may fail on are replaced."""
        if seen := self.seen.of_ir():
            return self._diagnosed(_Version((), seen.case, seen.outcome))
        action, model = f"repairing.unimportable_{self._table.framework}", self.model
        steps: list[_Step] = []
        for op in dict.fromkeys(self._worker.ask(action, str(model), self.seen.failure.message)):
            for step in self._steps_for([op]):
                if not step[1].keeps_op and (made := self._applied((*steps, step))):
                    steps, model = [*steps, step], made
                    break
        case = None
        with suppress(NotAModelError):
            case = self.case_of(model)
        if case:
            return self._diagnosed(self._judged(tuple(steps), self._against_the_original(case)))
        self.found.remaining.append((None, headline(self.seen.failure)))
        return None

    def _furthest(self, version: _Version) -> _Version:
        """Repairs blockers until one is left that the model had from the start, or none is."""
        for step in self._steps_for(name for name, _ in version.suspects):
            if step in version.steps[-1:] or self.found.tried >= _MOST_TRIES:
                continue
            if not (after := self._after(version, step)) or _is_as_before(version, after):
                continue
            left = set((final := self._furthest(after)).suspects)
            # Else the step has only traded its blocker for another, or gives wrong results.
            if final.works or (left and left <= version.places - set(version.suspects)):
                return final
        return version

    def _steps_for(self, ops: Iterator[str] | Sequence[str]) -> Iterator[_Step]:
        for op in dict.fromkeys(each for each in ops if re.fullmatch(r"[\w.]+", each)):
            yield from ((op, e) for e in self._table.repairs if re.fullmatch(e.when, op))

    def _lines(self, steps: Sequence[_Step]) -> str:
        def spelled(op: str) -> str:
            name = op.partition(".")[2]
            return f"{name}.default" if name.count(".") == 1 else name

        own = (Template(each.lines.strip()).substitute(op=spelled(op)) for op, each in steps)
        return "\n".join([self._table.header, *own, self._table.footer]).strip()

    def _applied(self, steps: Sequence[_Step]) -> Path | None:
        """The model after the steps. None if they fail, or give a model that has been tried."""
        target = process.lasting_scratch() / f"{self.model.stem}-repaired{self._frontend.suffix}"
        arguments = str(self.model), self._lines(steps), str(target), self._digests
        with suppress(RefusedError):
            self._digests.append(
                self._worker.ask(f"repairing.repair_{self._table.framework}", *arguments)
            )
            return target
        return None

    def _after(self, version: _Version, step: _Step) -> _Version | None:
        self.options.progress(f"replacing {step[0]} by {step[1].how}")
        if not (model := self._applied(steps := (*version.steps, step))):
            return None
        self.found.tried += 1
        if not (made := imported(self._frontend, model, self._runner)):
            return None
        case = replace(version.case, program=made.program, model=model)
        if call := case.call:
            flags = [flag for flag in call.flags if not flag.startswith(PARAMETERS)]
            case = replace(case, call=replace(call, flags=(*flags, *made.run_flags)))
        case = self._against_the_original(case)
        if version.skipped:
            return self._without(
                replace(version, steps=steps, case=case, skipped=frozenset()), version.skipped
            )
        return self._diagnosed(self._judged(steps, case))

    def _against_the_original(self, case: ToolCase) -> ToolCase:
        reference = Framework(self._frontend.framework.name, self.model, case.program)
        return replace(case, call=case.call and replace(case.call, reference=reference))

    def _judged(self, steps: tuple[_Step, ...], case: ToolCase) -> _Version:
        return _Version(steps, case, self._confirm.of_repaired(case))

    def _without(self, version: _Version, skipped: frozenset[str]) -> _Version | None:
        """The same version, only compiled, with these ops cut out. None if no more can be."""
        case, folder = version.case, process.lasting_scratch()
        whole = skipped > version.skipped and self._runner.read(
            case.program, case.command, folder / "whole"
        )
        ops = (whole := without_calls(whole)).root.walk() if whole else ()
        if not (
            whole and (rest := without_ops(whole, [op for op in ops if op_name(op) in skipped]))
        ):
            return None
        rest.write(program := folder / case.program.name)
        outcome = execute(self._runner, cut := ToolCase(program, case.command))
        result = Confirmation(False, False, "") if isinstance(outcome, Passed) else outcome
        return self._diagnosed(_Version(version.steps, case, result, skipped), cut)

    def _diagnosed(self, version: _Version, failing: ToolCase | None = None) -> _Version:
        case, result = failing or version.case, version.result
        if not isinstance(result, Failed) or not (outline := self._runner.outline(case)):
            return version
        places = frozenset(_place(model_op(outline, op)) for op in _working_ops(outline))
        self.options.progress(f"looking for the op behind: {headline(result.failure)}")
        ops = _suspects(
            Occurrence(self.seen.runner, case, case, result), outline, self.options.jobs
        )
        return replace(version, places=places, suspects=tuple(dict.fromkeys(map(_place, ops))))


def _working_ops(outline: Module) -> list[Op]:
    """An op that ONNX does not define has results of no type, and so looks like a constant."""
    ops = (op for op in outline.root.walk() if op.results)
    return [op for op in ops if not is_support(op) or (op.operands and op_name(op) != op.name)]


def _place(op: ModelOp) -> _Place:
    """PyTorch numbers its nodes afresh at each decomposition, but keeps their lines."""
    return op.op, op.line or op.name


def _is_as_before(before: _Version, after: _Version) -> bool:
    if not (before.failure and after.failure):
        return False
    return before.suspects == after.suspects and same_bug(before.failure, after.failure)


def _suspects(seen: Occurrence[ToolCase], outline: Module, jobs: int) -> Sequence[ModelOp]:
    """The op that the error names or points at, else those that `blame` finds by cutting."""
    failure, ops = seen.failure, dict.fromkeys(_working_ops(outline))
    # The ops after one whose result has no type have none either, and may be the first to fail.
    if untyped := [op for op in ops if op.results[0].type == "!torch.none"]:
        return [model_op(outline, untyped[0])]
    there = [op for op in ops_at(outline, failure.locations[:1]) if op in ops]
    name = operator_in(failure) or op_named_by(failure)
    if kind_of(failure).is_said_by_verifiers and may_name_a_bystander(failure):
        name, there = offending_op(seen.runner, seen.case, failure), []
    if named := [op for op in (*there, *ops) if op_name(op) == name]:
        return [model_op(outline, named[0])]
    if len(set(map(op_name, there))) == 1:
        return [model_op(outline, there[0])]
    unlocated = replace(seen.outcome, failure=replace(failure, locations=()))
    blame = with_culprits(Blame(), replace(seen, outcome=unlocated), outline, jobs)
    if blame.first_wrong:
        return [blame.first_wrong, *blame.model_ops]
    return blame.model_ops[::-1] or [model_op(outline, op) for op in there]
