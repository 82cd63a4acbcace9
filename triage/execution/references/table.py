"""The kinds of reference. The first that knows a value of `--against` has it."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from reducers.mlir.ir import Module
from triage.core.case import Build, Call, Finite, Reference, ToolCase
from triage.core.outcome import Passed
from triage.execution.frameworks.reference import FRAMEWORK_REFERENCES
from triage.execution.references.builds import OTHER_FLAGS, OTHER_RELEASE, OTHER_TARGET
from triage.execution.references.interface import Evaluate
from triage.execution.runner import Runner
from triage.projects.iree.tools import COMPILER, makes_module
from triage.system.errors import TriageError

REFERENCES = {
    kind.name: kind for kind in (OTHER_TARGET, *FRAMEWORK_REFERENCES, OTHER_RELEASE, OTHER_FLAGS)
}


def evaluating(
    runner: Runner, program: Path, outline: Module | None, reference: Reference
) -> AbstractContextManager[Evaluate]:
    """Gets the reference ready to evaluate calls of `program`."""
    if isinstance(reference, Finite):
        if not reference.beside:
            return nullcontext(lambda _call: Passed())
        reference = reference.beside
    if reference.name not in REFERENCES:
        raise TriageError(f"{reference.name!r} is no known reference.", "Upgrade iree-triage.")
    return REFERENCES[reference.name].evaluating(runner, program, outline, reference)


def compared(case: ToolCase, against: str) -> ToolCase:
    """The case with its results held against the reference that `--against` names."""
    if case.command.tool != COMPILER:
        raise TriageError(
            f"--against compares the results of modules, and {case.command.tool} makes none.",
            f"Use it with {COMPILER}.",
        )
    chosen = (kind.choose(against, case) for kind in REFERENCES.values())
    if not (reference := next(filter(None, chosen), None)):
        raise TriageError(
            f"--against {against} is no target, release or other reference.",
            f"Give one of these: {'; '.join(kind.usage for kind in REFERENCES.values())}.",
        )
    call = case.call or Call()
    is_own = reference in (Build(case.command), Build(case.command, call.flags))
    if is_own and not call.launcher.is_foreign:
        raise TriageError(
            f"--against {against} is what the command compiles already.",
            "Name another target, a release, or other flags.",
        )
    before = tuple(replace(each, expect=None) for each in call.before)
    call = replace(call, expect=None, reference=reference, before=before)
    return replace(case, call=call, checks=None)


def held_finite(case: ToolCase) -> ToolCase:
    """The case with a NaN or an infinity in a result as its failure, as `--finite` asks."""
    if not makes_module(case.command):
        return case
    call = case.call or Call()
    finite = call.reference if isinstance(call.reference, Finite) else Finite(call.reference)
    return replace(case, call=replace(call, expect=None, reference=finite))
