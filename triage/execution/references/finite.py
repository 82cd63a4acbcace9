"""`--finite`: the results need only be finite, though another reference may stand beside that."""

from dataclasses import replace

from triage.core.case import Call, Finite, ToolCase
from triage.projects.iree.tools import makes_module


def held_finite(case: ToolCase) -> ToolCase:
    """The case with a NaN or an infinity in a result as its failure."""
    if not makes_module(case.command):
        return case
    call = case.call or Call()
    finite = call.reference if isinstance(call.reference, Finite) else Finite(call.reference)
    return replace(case, call=replace(call, expect=None, reference=finite))
