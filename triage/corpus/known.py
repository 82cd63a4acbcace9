"""Have we seen it?"""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from triage.core.case import ToolCase
from triage.core.failure.model import Failure
from triage.core.kinds.interface import Level
from triage.core.kinds.table import kind_of, same_bug
from triage.core.kinds.wording import headline
from triage.corpus.dedup import Traits, has_telling_stack, is_one_bug, marks_of, marks_of_failure
from triage.corpus.entries import Entry, read_corpus, read_entry, shipped_corpus, users_corpus
from triage.reproduction.attempts import Occurrence
from triage.system.errors import TriageError


@dataclass(frozen=True)
class Known:
    """A case in a corpus. If it is not the `same` bug, it is possibly related."""

    folder: Path
    title: str
    same: bool


def known_cases(
    failure: Failure,
    corpus: Path | None = None,
    *,
    seen: Occurrence[ToolCase] | None = None,
    reduced: Path | None = None,
) -> list[Known]:
    """The cases like `failure` in the user's corpus and the shipped one, the same ones first.

    A failure is the same if it has the same signature, that says something, and the program in
    which it was `seen` has the known case's ops. Given the case folder that it was `reduced` to,
    it is the same if `corpus add` would merge them.
    """
    own = read_entry(reduced) if reduced else None
    marks = marks_of(own) if own else marks_of_failure(failure)
    outline = functools.cache(lambda: seen and seen.runner.outline(seen.case))

    def is_same(entry: Entry, theirs: Failure) -> bool:
        if kind_of(failure).is_mute(failure) or not same_bug(theirs, failure, Level.SIGNATURE):
            return False
        module = None if has_telling_stack(failure) else outline()
        return not module or Traits.of(entry).ops <= Traits.of_text(module.text).ops

    found = []
    for entry in _entries(corpus or users_corpus()):
        theirs = entry.record.failure
        if not theirs or (reduced and entry.folder == reduced.resolve()):
            continue
        same = is_one_bug(own, entry) if own else is_same(entry, theirs)
        if same or marks & marks_of(entry):
            found.append(Known(entry.folder, headline(theirs), same))
    return sorted(found, key=lambda known: not known.same)


def _entries(corpus: Path) -> Iterator[Entry]:
    for folder in dict.fromkeys(path.resolve() for path in (corpus, shipped_corpus())):
        with contextlib.suppress(TriageError, OSError):  # Most users have no corpus.
            yield from read_corpus(folder).entries
