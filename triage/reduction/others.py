"""Other failures met on the way. Each may be a bug of its own."""

import shutil
import threading
from dataclasses import replace

from triage import process
from triage.failure.model import Failure
from triage.kinds.interface import Signature
from triage.kinds.sameness import same_bug
from triage.kinds.table import kind_of, signature_of
from triage.model.case import Case

_MOST = 8
_LARGEST_PROGRAM = 16 << 20


class Others:
    """The first case of each signature. Threads may share it."""

    def __init__(self) -> None:
        self.found: list[tuple[Case, Failure]] = []
        self._seen: set[Signature] = set()
        self._lock = threading.Lock()

    def would_keep(self, failure: Failure) -> bool:
        """Whether the failure is worth keeping. It is true only once for each signature."""
        signature, kind = signature_of(failure), kind_of(failure)
        with self._lock:
            is_new = signature not in self._seen
            self._seen.add(signature)
        return is_new and (kind.is_fatal or kind.is_reported_by_a_pass) and len(self.found) < _MOST

    def unlike(self, own: Failure) -> list[tuple[Case, Failure]]:
        """Those that were kept, except for any that are the bug being reduced."""
        return [each for each in self.found if not same_bug(own, each[1])]

    def keep(self, case: Case, failure: Failure) -> None:
        if case.program.stat().st_size <= _LARGEST_PROGRAM:
            copy = process.lasting_scratch() / case.program.name
            shutil.copy(case.program, copy)
            self.found.append((replace(case, program=copy), failure))
