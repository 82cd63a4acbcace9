"""Groups sources by the cause of their failure, and checks a source against its group's case.

A group is only a guess, from one run of each source. A source joins a case once a second run shows
that it no longer fails in that way without the case's cause.
"""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from reducers.mlir.cut import working_ops
from reducers.mlir.functions import straight_entry_points
from reducers.mlir.ir import Op
from reducers.mlir.locations import op_name
from reducers.mlir.module import Module
from reducers.mlir.passes.inline import without_calls
from reducers.mlir.passes.settings import ATTRIBUTES
from reducers.mlir.passes.window import WINDOW
from triage.core.call import Call
from triage.core.case import Case, ToolCase
from triage.core.failure.model import Cause, Failure, Stage
from triage.core.kinds.table import kind_of, signature_of
from triage.core.outcome import CannotRun
from triage.corpus.dedup import (
    Traits,
    has_telling_stack,
    names_what_is_missing,
    stack_of,
    without_types,
)
from triage.corpus.entries import Entry
from triage.corpus.gathering import Opened
from triage.execution.pinpoint.cause import may_name_a_bystander, offending_op
from triage.execution.pinpoint.dumps import op_named_by
from triage.execution.runner import Runner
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
    if random and kind_of(seen.failure).is_in_results and seen.case.call and seen.case.call.expect:
        raise TriageError(notes[-1], "No compiler can give the values that it expects.")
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
    if not kind_of(failure).is_mute(failure):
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


@dataclass
class Exemplar:
    """A group's reduced case, on the toolchain on which the group's sources fail."""

    entry: Entry
    runner: Runner

    def check(self, seen: Occurrence[Case], failure: Failure) -> Membership:
        """Takes the cause out of a source whose run was `seen`, and runs what is left."""
        own, case = self.entry.record.failure, _failing_step(seen)
        if not (own and case and self._module):
            return Membership(False)
        is_decisive = has_telling_stack(failure) or names_what_is_missing(failure)
        if not (module := _tree(seen.runner, case)):
            return Membership(is_decisive)
        ours, theirs = Traits.of_text(self._module.text), Traits.of_text(module.text)
        is_mute = kind_of(failure).is_mute(failure)
        if is_mute and not set(self._case.command.flags) <= set(case.command.flags):
            return Membership(False)
        if is_mute and (ours == theirs or not set(ours.types) <= set(theirs.types)):
            return Membership(ours == theirs)
        needed = replace(ours, ops=ours.ops - {key for _, key in self._idle_attributes})
        if not needed.with_types_in(own).is_within(theirs.with_types_in(failure)):
            return Membership(is_decisive)
        if not (rest := self._without_the_cause(module)):
            return Membership(is_decisive)
        if not _working(rest) and len(straight_entry_points(rest)) == _functions(rest):
            return Membership(not is_mute)
        if case.call and not case.call.reference and kind_of(failure).is_in_results:
            return Membership(False)  # Nothing knows the right results of what is left.
        left = _as_case(rest, case, keeps_call=bool(self._triggers))
        fails_alike = _fails_alike(seen.runner, left, failure)
        return Membership(fails_alike is False, left if fails_alike else None)

    @cached_property
    def _case(self) -> ToolCase:
        case = read_case_folder(self.entry.folder, allow_exec=self.runner.trust.may_run_code).case
        if not isinstance(case, ToolCase):
            raise TriageError("It is a script.", "")
        return case

    @cached_property
    def _module(self) -> Module | None:
        """None if the case cannot be read, or does not fail on this toolchain."""
        record, trust = self.entry.record, self.runner.trust
        if not trust.is_own:
            self.runner = replace(self.runner, trust=replace(trust, folder=self.entry.folder))
        try:
            case = self._case
        except TriageError:
            return None
        is_seen = record.toolchain == self.runner.toolchain.version
        if is_seen or (record.failure and _fails_alike(self.runner, case, record.failure)):
            return _tree(self.runner, case)
        return None

    @cached_property
    def _attributes(self) -> list[tuple[Op, str]]:
        """ONNX's attributes, which one op has for what are several ops in other dialects."""
        ops = _working(self._module) if self._module else ()
        return [(op, key) for op in ops for key in op.settings if key.startswith("torch.onnx.")]

    @cached_property
    def _idle_attributes(self) -> list[tuple[Op, str]]:
        module, failure = self._module, self.entry.record.failure
        if not (module and failure) or failure.stage is Stage.RUN:
            return []
        edits = ((site, ATTRIBUTES.apply(module, [site])) for site in self._attributes)
        return [
            site
            for site, edited in edits
            if edited and _fails_alike(self.runner, _as_case(edited, self._case), failure)
        ]

    @property
    def _triggers(self) -> set[tuple[str, str]]:
        needed = (site for site in self._attributes if site not in self._idle_attributes)
        return {(op_name(op), key) for op, key in needed}

    def _without_the_cause(self, module: Module) -> Module | None:
        """Without the attributes that the case needs, else without the rarest of its ops."""
        ops = _working(module)
        if sites := [
            (op, k) for op in ops for k in op.settings if (op_name(op), k) in self._triggers
        ]:
            return ATTRIBUTES.apply(module, sites)
        kinds = map(_names_in, _working(self._module) if self._module else ())
        alike = [[op for op in ops if kind <= _names_in(op)] for kind in kinds]
        return WINDOW.apply(module, min(alike, key=len)) if alike and all(alike) else None


def _tree(runner: Runner, case: ToolCase) -> Module | None:
    module = runner.read(case.program, case.command, process.lasting_scratch() / "generic.mlir")
    return module and without_calls(module)


def _working(module: Module) -> list[Op]:
    return [op for entry in straight_entry_points(module) for op in working_ops(entry.blocks[0])]


def _functions(module: Module) -> int:
    return sum(bool(op.regions) for op in module.root.children())


def _names_in(op: Op) -> set[str]:
    return {op_name(each) for each in op.walk() if not each.is_terminator}


def _as_case(module: Module, case: ToolCase, *, keeps_call: bool = False) -> ToolCase:
    """The case with another program. Its inputs are seeded, unless it `keeps_call`."""
    module.write(path := process.lasting_scratch() / case.stored_name)
    call = case.call
    if call and not keeps_call:
        call = Call(reference=call.reference, flags=call.flags, launcher=call.launcher)
    return replace(case, program=path, call=call, model=None)


def _fails_alike(runner: Runner, case: ToolCase, failure: Failure) -> bool | None:
    """Whether the case fails with the same cause. None if it cannot be run."""
    outcome = execute(runner, case)
    if isinstance(outcome, CannotRun):
        return None
    if not (seen := outcome.failure):
        return False
    seen = _with_culprit(runner, case, seen) if failure.culprit else seen
    return cause_of(seen, case) == cause_of(failure, case)
