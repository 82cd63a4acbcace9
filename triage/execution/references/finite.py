"""`--finite`: the results need only be finite, though another reference may stand beside that."""

from dataclasses import replace

from triage.core.call import Call, Finite
from triage.core.case import ToolCase
from triage.projects.iree.tools import COMPILER, makes_module
from triage.system.errors import TriageError


def held_finite(case: ToolCase) -> ToolCase:
    """The case with a NaN or an infinity in a result as its failure."""
    if not makes_module(case.command):
        raise TriageError(
            "--finite looks at the results of a module, and this command makes none.",
            f"Use it with {COMPILER}, and without --compile-to.",
        )
    call = case.call or Call()
    finite = call.reference if isinstance(call.reference, Finite) else Finite(call.reference)
    return replace(case, call=replace(call, expect=None, reference=finite))
