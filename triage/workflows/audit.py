"""Will these binaries load, and load safely together?"""

from triage.auditing.environments import audit
from triage.auditing.result import Audit

__all__ = ["Audit", "audit"]
