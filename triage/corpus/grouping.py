"""Groups sources by the cause of their failure, and checks a source against its group's case.

A group is only a guess, from one run of each source. A source joins a case once a second run shows
that it no longer fails in that way without the case's cause.
"""

import re
from dataclasses import dataclass, replace

from reducers.mlir.functions import straight_entry_points, working_ops
from reducers.mlir.ir import Module, Op, op_name
from reducers.mlir.passes.inline import without_calls
from reducers.mlir.passes.settings import ATTRIBUTES
from reducers.mlir.passes.window import WINDOW
from triage.core.case import Case, Framework, ToolCase
from triage.core.kinds.table import is_wrong_result, kind_of, signature_of
from triage.core.outcome import CannotRun, Cause, Failure, Outcome, Passed, Stage
from triage.corpus.dedup import (
    Traits,
    has_telling_stack,
    names_what_is_missing,
    stack_of,
    without_types,
)
from triage.corpus.entries import Entry
from triage.corpus.gathering import Opened
from triage.execution.frameworks.checking import objection
from triage.execution.frameworks.table import framework_of
from triage.execution.frameworks.worker import Worker
from triage.execution.pinpoint.cause import may_name_a_bystander, offending_op
from triage.execution.pinpoint.dumps import op_named_by
from triage.execution.runner import Runner
from triage.execution.runtime.entry import find_entry
from triage.execution.runtime.values import arrays_of
from triage.execution.steps import execute
from triage.projects.table import project_of
from triage.reproduction.attempts import Attempt, Occurrence
from triage.reproduction.search import Search, search
from triage.reproduction.verdicts import failing
from triage.sources.folder.reading import read_case_folder
from triage.sources.suite import COMPILE_FAILURES, RUN_FAILURES
from triage.system import process
from triage.system.errors import DoesNotFailError, MachineError, TriageError

_RANDOM_OP = re.compile(
    rb'onnx\.(?:Bernoulli|Multinomial|Random\w+|Dropout(?="\(%\w+, %\w+, ))|stablehlo\.rng\b'
    rb"|torch\.aten\.(?:bernoulli|multinomial|normal|rand|uniform)\w*"
)


@dataclass(frozen=True)
class Sighting:
    """What one run of a source showed. It is plain data, to be stored and sent."""

    failure: Failure
    release: str
    cause: str | None
    """Equal for failures that may be one bug. None if the source is not to be grouped."""
    size: int
    notes: tuple[str, ...] = ()

    @property
    def is_telling(self) -> bool:
        """Whether others with this `cause` are likely to be the same bug."""
        return bool(self.cause) and not kind_of(self.failure).has_generic_signature(self.failure)


def first_run(opened: Opened) -> tuple[Sighting, Occurrence[Case]]:
    """Runs the source once. Raises `TriageError` unless that shows a bug."""
    state = search(opened.source, opened.options, retries=not opened.listed_in)
    if fault := state.best_attempt and state.best_attempt.machine_fault:
        raise MachineError(fault, "")
    notes = _against_its_list(opened.listed_in, state) if opened.listed_in else []
    seen = failing(state)
    with seen.case.program.open("rb") as file:
        if random := _RANDOM_OP.search(file.read(1 << 20)):
            notes.append(f"It draws random numbers ({random[0].decode()}).")
    if random and is_wrong_result(seen.failure) and seen.case.call and seen.case.call.expect:
        raise TriageError(notes[-1], "No compiler can give the values that it expects.")
    if opened.listed_in and (of_ir := seen.of_ir()) and (flaw := _flaw_of_the_test(of_ir)):
        raise TriageError(f"The test itself is invalid: {flaw}.", "Mend the test.")
    failure, cause = with_cause(seen)
    cause = None if opened.source.folder else cause
    size, release = seen.case.program.stat().st_size, seen.runner.toolchain.version
    sighting = Sighting(replace(failure, excerpt=""), release, cause, size, tuple(notes))
    return sighting, replace(seen, outcome=replace(seen.outcome, log="", outputs=(), expected=()))


def _against_its_list(listed_in: str, state: Search) -> list[str]:
    """Notes on a test that fails at another stage than its suite expects. Raises if it does not."""
    run: Attempt | None = state.best_attempt
    if not run:
        return []
    failure, is_to_compile = run.failure, listed_in == RUN_FAILURES
    if not failure and (run.outcome.ran or not is_to_compile):
        done = "passes" if run.outcome.ran else "compiles, and the config skips its run"
        raise DoesNotFailError(f"It {done}.", f"Strike it off {listed_in}.")
    if not failure:
        raise TriageError("The config skips its run.", f"Strike it off {listed_in}.")
    if failure.cause is Cause.NO_DEVICE and not is_to_compile:
        raise DoesNotFailError(
            "It compiles, and this machine lacks the device to run it.",
            f"Strike it off {listed_in}.",
        )
    if failure.cause in (Cause.BAD_IR, Cause.BAD_INPUT):
        raise TriageError(f"The test itself is invalid: {failure.message}.", "Mend the test.")
    if (failure.stage is Stage.RUN) == is_to_compile:
        return []
    return [f"It belongs in {COMPILE_FAILURES if is_to_compile else RUN_FAILURES} now."]


def _flaw_of_the_test(seen: Occurrence[ToolCase]) -> str | None:
    """Why a test's inputs or expected values are wrong, if a run failure is due to them."""
    runner, case, call = seen.runner, seen.case, seen.case.call
    if seen.failure.stage is not Stage.RUN or not call or not (module := runner.outline(case)):
        return None
    types = entry.arguments if (entry := find_entry(module, call.function)) else ()
    for at, (given, type_) in enumerate(zip(arrays_of(call.inputs), types, strict=False)):
        if type_ and given is not None and not type_.takes(given.shape):
            return f"its input {at} has the shape {list(given.shape)}, which the function refuses"
    kind = framework_of(module) if is_wrong_result(seen.failure) else None
    if kind and Worker(kind, runner).is_installed():
        against = replace(call, expect=None, reference=Framework(kind.name))
        if isinstance(execute(runner, replace(case, call=against)), Passed):
            return f"{kind.title} gives the same results as IREE, and not those that it expects"
    return None


def with_cause(seen: Occurrence[Case]) -> tuple[Failure, str | None]:
    """The failure with the op that causes it, and the key of its group.

    The key is None for a script, and for a test of which only the CHECK lines fail.
    """
    failure, case = seen.failure, _failing_step(seen)
    if not case:
        return failure, None
    failure = _with_culprit(seen.runner, case, failure)
    return failure, cause_of(failure, case)


def cause_of(failure: Failure, case: Case) -> str:
    """A key that is equal for failures that may be one bug."""
    if has_telling_stack(failure):
        return " ".join([failure.signal or "", *stack_of(failure)])
    key = str(signature_of(without_types(failure)))
    if not kind_of(failure).has_generic_signature(failure):
        return key
    target = project_of(case.command.tool).target_of(case.command)
    return f"{key} on {target.name if target else case.command.tool}"


def _failing_step(seen: Occurrence[Case]) -> ToolCase | None:
    case = seen.outcome.plain or seen.case
    if not isinstance(case, ToolCase) or not case.is_plain:
        return None
    return case if seen.failure.stage is Stage.RUN else replace(case, call=None)


def _with_culprit(runner: Runner, case: ToolCase, failure: Failure) -> Failure:
    op = offending_op(runner, case, failure) if may_name_a_bystander(failure) else None
    return replace(failure, culprit=op) if op and op != op_named_by(failure) else failure


@dataclass(frozen=True)
class Membership:
    """Whether a source has a case's bug and no other like it. If it has both, `rest` is without."""

    is_member: bool
    rest: ToolCase | None = None
    next_failure: Failure | None = None
    """How a member fails without the cause, if it does."""


class Exemplar:
    """A group's reduced case, on the toolchain on which the group's sources fail."""

    def __init__(self, entry: Entry, runner: Runner) -> None:
        """Raises `TriageError` if the case cannot be read, or does not fail on this toolchain."""
        record = read_case_folder(entry.folder, allow_exec=runner.trust.may_run_code)
        runner = replace(runner, trust=replace(runner.trust, folder=entry.folder))
        case, failure = record.case, record.failure
        is_new_here = record.toolchain != runner.toolchain.version
        if not (
            isinstance(case, ToolCase)
            and failure
            and (not is_new_here or _fails_alike(runner, case, failure))
            and (module := _tree(runner, case))
        ):
            raise DoesNotFailError(f"{entry.name} does not show its failure here.", "")
        self._case, self._ops, self._may_be_invalid = case, _working(module), record.unconfirmed
        self._reference = case.call.reference if case.call else None
        # One ONNX op has attributes for what are several ops in other dialects.
        sites = [(op, k) for op in self._ops for k in op.settings if k.startswith("torch.onnx.")]
        self._triggers, idle = set[tuple[str, str]](), set[str]()
        for op, key in sites:
            without = self._edited(case, ATTRIBUTES.apply(module, [(op, key)]), keeps_inputs=True)
            if without and _fails_alike(runner, without, failure):
                idle |= {key, op.settings[key]}
            else:
                self._triggers.add((op_name(op), key))
        traits = Traits.of_text(module.text).with_types_in(failure)
        self._traits, self._needed = traits, replace(traits, ops=traits.ops - idle)

    def check(self, seen: Occurrence[Case], failure: Failure) -> Membership:
        """Takes the cause out of a source whose run was `seen`, and runs what is left."""
        is_decisive = has_telling_stack(failure) or names_what_is_missing(failure)
        case = _failing_step(seen)
        if not (case and (module := _tree(seen.runner, case))):
            return Membership(is_decisive)
        if self._may_be_invalid and _is_valid(seen.runner, module):
            return Membership(False)
        theirs = Traits.of_text(module.text).with_types_in(failure)
        is_generic = kind_of(failure).has_generic_signature(failure)
        if is_generic:  # It says nothing, so all else must agree.
            has_flags = set(self._case.command.flags) <= set(case.command.flags)
            if not (has_flags and set(self._traits.types) <= set(theirs.types)):
                return Membership(False)
            if self._traits == theirs:
                return Membership(True)
        if not (self._needed.is_within(theirs) and (rest := self._without_the_cause(module))):
            return Membership(is_decisive)
        if not _working(rest) and len(straight_entry_points(rest)) == _functions(rest):
            return Membership(not is_generic or theirs.modes <= self._traits.modes)
        if not (left := self._edited(case, rest, keeps_inputs=bool(self._triggers))):
            return Membership(False)
        outcome = execute(seen.runner, left)
        if fails_alike := _is_alike(outcome, seen.runner, left, failure):
            return Membership(False, left)
        return Membership(fails_alike is False, next_failure=outcome.failure)

    def _without_the_cause(self, module: Module) -> Module | None:
        """Without the attributes that the case needs, else without the rarest of its ops."""
        ops, triggers = _working(module), self._triggers
        if sites := [(op, k) for op in ops for k in op.settings if (op_name(op), k) in triggers]:
            return ATTRIBUTES.apply(module, sites)
        alike = [[op for op in ops if _names_in(own) <= _names_in(op)] for own in self._ops]
        return WINDOW.apply(module, min(alike, key=len)) if alike and all(alike) else None

    def _edited(
        self, case: ToolCase, module: Module | None, *, keeps_inputs: bool
    ) -> ToolCase | None:
        """The case with another program. None if nothing knows the right results of that one."""
        call = case.call
        reference = self._reference or (call.reference if call else None)
        if not module or (call and call.expect and not reference):
            return None
        module.write(path := process.lasting_scratch() / case.stored_name)
        call = call and replace(call, expect=None, reference=reference)
        call = call if keeps_inputs else call and replace(call, inputs=())
        return replace(case, program=path, call=call, model=None)


def _tree(runner: Runner, case: ToolCase) -> Module | None:
    module = runner.read(case.program, case.command, process.lasting_scratch() / "generic.mlir")
    return module and without_calls(module)


def _is_valid(runner: Runner, module: Module) -> bool:
    """Whether the program's framework is here, and accepts it."""
    worker = (kind := framework_of(module)) and Worker(kind, runner)
    return bool(worker and worker.is_installed() and not objection(worker, module, {}))


def _working(module: Module) -> list[Op]:
    return [op for entry in straight_entry_points(module) for op in working_ops(entry.blocks[0])]


def _functions(module: Module) -> int:
    return sum(bool(op.regions) for op in module.root.children())


def _names_in(op: Op) -> set[str]:
    return {op_name(each) for each in op.walk() if not each.is_terminator}


def _fails_alike(runner: Runner, case: ToolCase, failure: Failure) -> bool | None:
    return _is_alike(execute(runner, case), runner, case, failure)


def _is_alike(outcome: Outcome, runner: Runner, case: ToolCase, failure: Failure) -> bool | None:
    """Whether the case has failed with the same cause. None if it could not be run."""
    if isinstance(outcome, CannotRun):
        return None
    if not (seen := outcome.failure):
        return False
    seen = _with_culprit(runner, case, seen) if failure.culprit else seen
    return cause_of(seen, case) == cause_of(failure, case)
