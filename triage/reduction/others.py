"""Other failures met on the way. Each may be a bug of its own."""

import shutil
import threading
from dataclasses import replace

from triage import process
from triage.failure.model import Failure, Kind
from triage.kinds.likeness import resembles
from triage.kinds.signature import Signature
from triage.model.case import Case

_WORTH_KEEPING = (Kind.CRASH, Kind.LINK, Kind.DIAGNOSTIC)
_MOST = 8
_LARGEST_PROGRAM = 16 << 20


class Others:
    """The first case of each signature. Threads may share it."""

    def __init__(self) -> None:
        self.found: list[tuple[Case, Failure]] = []
        self._seen: set[Signature] = set()
        self._lock = threading.Lock()

    def would_keep(self, failure: Failure) -> bool:
        """True once for each signature."""
        signature = Signature.of(failure)
        with self._lock:
            is_new = signature not in self._seen
            self._seen.add(signature)
        return is_new and failure.kind in _WORTH_KEEPING and len(self.found) < _MOST

    def unlike(self, own: Failure | None) -> list[tuple[Case, Failure]]:
        """Without those that are only another face of the failure being reduced."""
        return [each for each in self.found if not own or not resembles(own, each[1])]

    def keep(self, case: Case, failure: Failure) -> None:
        if case.program.stat().st_size <= _LARGEST_PROGRAM:
            copy = process.lasting_scratch() / case.program.name
            shutil.copy(case.program, copy)
            self.found.append((replace(case, program=copy), failure))
