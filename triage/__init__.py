"""Reproduce, minimize and audit IREE failures. docs/api.md describes these names."""

import importlib
import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from triage.errors import DoesNotFailError, TriageError
    from triage.options import Options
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
_HOMES = {
    "DoesNotFailError": "errors",
    "Options": "options",
    "Reduction": "workflows.reduce",
    "Reproduction": "workflows.repro",
    "TriageError": "errors",
    "audit": "workflows.audit",
    "reduce": "workflows.reduce",
    "reproduce": "workflows.repro",
}


class _Api(ModuleType):
    """Imports each name on first use, so that the command line starts fast."""

    # Not `__getattr__`, since the subpackage `audit` would hide the function once it is imported.
    def __getattribute__(self, name: str) -> Any:
        if name not in _HOMES:
            return super().__getattribute__(name)
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


sys.modules[__name__].__class__ = _Api
