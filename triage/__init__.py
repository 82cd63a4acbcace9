"""Reproduce, minimize and audit IREE failures. docs/api.md describes these names."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from triage.execution.options import Options
    from triage.system.errors import DoesNotFailError, TriageError
    from triage.workflows.audit import audit
    from triage.workflows.reduce import Reduction, reduce
    from triage.workflows.repro import Reproduction, reproduce

__all__ = [
    "DoesNotFailError",
    "Options",
    "Reduction",
    "Reproduction",
    "TriageError",
    "audit",
    "reduce",
    "reproduce",
]
_MODULES = {
    "DoesNotFailError": "system.errors",
    "Options": "execution.options",
    "Reduction": "workflows.reduce",
    "Reproduction": "workflows.repro",
    "TriageError": "system.errors",
    "audit": "workflows.audit",
    "reduce": "workflows.reduce",
    "reproduce": "workflows.repro",
}


def __getattr__(name: str) -> Any:
    """Imports each name on first use, so that the command line starts fast."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
