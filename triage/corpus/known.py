"""Have we seen it?"""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from triage.corpus.dedup import is_mute, is_one_bug, marks_of, marks_of_failure
from triage.corpus.entries import Entry, read_corpus, read_entry, shipped_corpus, users_corpus
from triage.errors import TriageError
from triage.failure.model import Failure
from triage.kinds.signature import Signature
from triage.kinds.wording import headline


@dataclass(frozen=True)
class Known:
    """If it is not `same`, it is possibly related."""

    folder: Path
    title: str
    same: bool


def known_cases(
    failure: Failure, corpus: Path | None = None, *, reduced: Path | None = None
) -> list[Known]:
    """The cases like `failure` in the user's corpus and the shipped one, the same ones first.

    A failure alone is the same if it has the same signature, and that says something. Given the
    case folder that it was `reduced` to, it is the same if `corpus add` would merge them.
    """
    own = read_entry(reduced) if reduced else None
    marks = marks_of(own) if own else marks_of_failure(failure)
    found = []
    for entry in _entries(corpus or users_corpus()):
        theirs = entry.record.failure
        if not theirs or (reduced and entry.folder == reduced.resolve()):
            continue
        same = is_one_bug(own, entry) if own else _has_one_signature(failure, theirs)
        if same or marks & marks_of(entry):
            found.append(Known(entry.folder, headline(theirs), same))
    return sorted(found, key=lambda known: not known.same)


def _has_one_signature(one: Failure, other: Failure) -> bool:
    return not is_mute(one) and Signature.of(one) == Signature.of(other)


def _entries(corpus: Path) -> Iterator[Entry]:
    for folder in dict.fromkeys(path.resolve() for path in (corpus, shipped_corpus())):
        with contextlib.suppress(TriageError, OSError):  # Most users have no corpus.
            yield from read_corpus(folder).entries
