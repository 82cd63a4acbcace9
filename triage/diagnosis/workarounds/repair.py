"""Replaces the ops of a model that IREE fails on, one blocker after the other."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template

import msgspec
import tomli

from reducers.mlir.functions import is_support
from reducers.mlir.ir import Module, Op, op_name
from reducers.mlir.passes.inline import without_calls
from triage.core.blame import Blame, ModelOp
from triage.core.case import Framework, ToolCase
from triage.core.failure.messages import operator_in
from triage.core.kinds.table import headline, is_diagnostic, same_bug
from triage.core.outcome import Failed, Failure, Outcome, Stage
from triage.diagnosis.locating import with_culprits
from triage.diagnosis.workarounds.changes import MAY_CHANGE_SPEED, Change, Extent, Repaired
from triage.diagnosis.workarounds.confirming import Confirmation, Confirmer
from triage.diagnosis.workarounds.search import Workaround, Workarounds, patient, search_changes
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
    needs_archive: bool = False

    def fits(self, op: str) -> bool:
        # The name goes into code that is run, and the model may be a stranger's.
        return bool(re.fullmatch(r"[\w.]+", op) and re.fullmatch(self.when, op))


class Equivalents(msgspec.Struct, frozen=True):
    """One framework's part of `repairs.toml`."""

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
    """The model after some repairs, and how it fares."""

    steps: tuple[_Step, ...]
    case: ToolCase
    result: Confirmation | Outcome
    cut: ToolCase | None = None
    """What was compiled instead of `case`, if that has ops which no repair helps."""
    places: frozenset[_Place] = frozenset()
    suspects: tuple[_Place, ...] = ()
    """Those of `places` that are behind its failure."""

    @property
    def has_archive(self) -> bool:
        return self.case.program.with_suffix(".irpa").exists()

    @property
    def failure(self) -> Failure | None:
        return None if isinstance(self.result, Confirmation) else self.result.failure


class Repairer:
    """Repairs `model`, whose failure `answer` is about, and adds what comes of that to `answer`."""

    def __init__(self, model: Path, options: Options, answer: Workarounds) -> None:
        frontend = frontend_for(model)
        assert frontend
        self._seen, self._model, self._options, self._answer = answer.seen, model, options, answer
        self._frontend, self._table = frontend, equivalents()[frontend.suffix]
        self._runner = patient(self._seen)
        self._worker = Worker(frontend.framework, self._runner)
        self._confirm = Confirmer(self._seen, self._runner)
        self._digests, self._cut_ops = list[str](), set[str]()

    def run(self, case_of: Callable[[Path], ToolCase | None]) -> None:
        """`case_of` imports another model as the user has asked for this one."""
        seen, answer = self._seen.of_ir(), self._answer
        first = _Version((), seen.case, seen.outcome) if seen else self._importable(case_of)
        if not first:
            answer.remaining.append((None, headline(self._seen.failure)))
            return
        version = self._furthest(self._diagnosed(first))
        while failure := version.failure:
            names = dict.fromkeys(name for name, _ in version.suspects)
            answer.remaining.append((" and ".join(names) or None, headline(failure)))
            if failure.stage is not Stage.COMPILE or names.keys() <= self._cut_ops:
                break
            self._cut_ops.update(names)  # Other blockers may hide behind these.
            if not (rest := self._tried(version.steps, version.case)):
                break
            version = self._furthest(self._diagnosed(rest))
        answer.repaired += [(op, each.how) for op, each in version.steps]
        if version.steps or not answer.remaining:
            self._offer(version)

    def _offer(self, version: _Version) -> None:
        """A repaired model that still fails may work with a flag as well."""
        steps, case = version.steps, version.case
        result = self._confirm.of_repaired(case) if version.cut else version.result
        assert case.model
        lines = "\n".join([self._lines(steps), *[self._table.archive] * version.has_archive])
        helper = Path(triage_worker.__file__).with_name(self._table.helper or "-")
        repaired = Repaired(case.model, f"{lines}\n", helper if self._table.helper else None)
        ops = {e.how: ", ".join(op for op, same in steps if same.how == e.how) for _, e in steps}
        done = "; ".join(f"{names} by {how}" for how, names in ops.items())
        summary = f"replace {done}" if steps else "put the weights in a parameter archive"
        change = Change(Extent.REWRITE, summary, MAY_CHANGE_SPEED, repaired=repaired)
        if isinstance(result, Confirmation):
            toolchain = self._runner.toolchain
            self._answer.found.append(Workaround((change,), toolchain, case, result))
        elif isinstance(result, Failed):
            seen = Occurrence(self._seen.runner, case, case, result)
            search_changes(seen, self._options, self._answer, change)

    def _importable(self, case_of: Callable[[Path], ToolCase | None]) -> _Version | None:
        """The model without the ops that its importer may have failed on."""
        action, model = f"repairing.unimportable_{self._frontend.framework.extra}", self._model
        steps: tuple[_Step, ...] = ()
        for op in dict.fromkeys(self._worker.ask(action, str(model), self._seen.failure.message)):
            for step in self._steps_for([op]):
                if not step[1].keeps_op and (made := self._applied((*steps, step))):
                    steps, model = (*steps, step), made
                    break
        with suppress(NotAModelError):
            if case := case_of(model):
                return self._tried(steps, case)
        return None

    def _furthest(self, version: _Version) -> _Version:
        """Repairs blockers until none is left, or one that the model had from the start."""
        for after in self._successors(version):
            if _is_as_before(version, after := self._diagnosed(after)):
                continue
            left = set((final := self._furthest(after)).suspects)
            # Else the step has only traded its blocker for another.
            if not final.failure or (left and left <= version.places - set(version.suspects)):
                return final
            (op, step), then = after.steps[-1], headline(final.failure)
            self._answer.notes.append(f"If {op} is replaced by {step.how}, next is: {then}")
        return version

    def _successors(self, version: _Version) -> Iterator[_Version]:
        """The version after each step. Wrong results take long to trace, so those come last."""
        wrong = []
        for step in self._steps_for([name for name, _ in version.suspects]):
            is_archived = step[1].needs_archive and version.has_archive
            if is_archived or step in version.steps[-1:] or self._answer.tried >= _MOST_TRIES:
                continue
            self._options.progress(f"replacing {step[0]} by {step[1].how}")
            steps = (*version.steps, step)
            case = self._case(steps, version.case)
            if not (after := case and self._tried(steps, case)):
                continue
            if after.failure and after.failure.stage is Stage.RUN:
                wrong.append(after)
            else:
                yield after
        yield from wrong

    def _steps_for(self, ops: Sequence[str]) -> Iterator[_Step]:
        return ((op, e) for op in dict.fromkeys(ops) for e in self._table.repairs if e.fits(op))

    def _lines(self, steps: Sequence[_Step]) -> str:
        def spelled(op: str) -> str:
            name = op.partition(".")[2]
            return f"{name}.default" if name.count(".") == 1 else name

        own = (Template(each.lines.strip()).substitute(op=spelled(op)) for op, each in steps)
        return "\n".join([self._table.header, *own, self._table.footer]).strip()

    def _applied(self, steps: Sequence[_Step]) -> Path | None:
        """The model after the steps. None if they fail, or give a model that has been tried."""
        target = process.lasting_scratch() / f"{self._model.stem}-repaired{self._frontend.suffix}"
        action = f"repairing.repair_{self._frontend.framework.extra}"
        is_new = steps[-1][1].needs_archive  # It is the same model, imported in another way.
        arguments = str(self._model), self._lines(steps), str(target), self._digests * (not is_new)
        with suppress(RefusedError):
            self._digests.append(self._worker.ask(action, *arguments))
            self._answer.tried += 1
            return target
        return None

    def _case(self, steps: Sequence[_Step], like: ToolCase) -> ToolCase | None:
        model, archived = self._applied(steps), any(each.needs_archive for _, each in steps)
        if not (made := model and imported(self._frontend, model, self._runner, (), archived)):
            return None
        if call := like.call:
            flags = [flag for flag in call.flags if not flag.startswith(PARAMETERS)]
            call = replace(call, flags=(*flags, *made.run_flags))
        return replace(like, program=made.program, model=model, call=call)

    def _tried(self, steps: tuple[_Step, ...], case: ToolCase) -> _Version | None:
        """Holds the case against the original model. With ops cut out, it is only compiled."""
        reference = Framework(self._frontend.framework.name, self._model, case.program)
        case = replace(case, call=case.call and replace(case.call, reference=reference))
        if not self._cut_ops:
            return _Version(steps, case, self._confirm.of_repaired(case))
        cut = ToolCase(process.lasting_scratch() / case.program.name, case.command)
        tree = cut.program.with_name("ir")
        if not (whole := self._runner.read(case.program, case.command, tree)):
            return None
        ops = (whole := without_calls(whole)).root.walk()
        if not (rest := without_ops(whole, [op for op in ops if op_name(op) in self._cut_ops])):
            return None
        rest.write(cut.program)
        return _Version(steps, case, execute(self._runner, cut), cut)

    def _diagnosed(self, version: _Version) -> _Version:
        case, result = version.cut or version.case, version.result
        if not isinstance(result, Failed) or not (outline := self._runner.outline(case)):
            return version
        self._options.progress(f"looking for the op behind: {headline(result.failure)}")
        seen = Occurrence(self._seen.runner, case, case, result)
        suspects = map(_place, _suspects(seen, outline, self._options.jobs))
        places = frozenset(_place(model_op(outline, op)) for op in _working_ops(outline))
        return replace(version, places=places, suspects=tuple(dict.fromkeys(suspects)))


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
    if is_diagnostic(failure) and may_name_a_bystander(failure):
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
