"""Will these binaries load, and load safely together?"""

from triage.audit.auditing import audit
from triage.audit.result import Audit

__all__ = ["Audit", "audit"]
