"""Answers already given, kept in a journal so that a reduction can resume.

The search is deterministic, so resuming is running it again: known answers cost nothing.
"""

from pathlib import Path

from reducers.model import Answer


class Cache:
    """The journal is one `KEY ANSWER` line each. A line torn by a crash is ignored."""

    def __init__(self, journal: Path | None = None) -> None:
        self._journal = journal
        self._answers: dict[str, Answer] = {}
        if journal and journal.exists():
            known = {answer.value: answer for answer in Answer}
            for line in journal.read_text(errors="replace").splitlines():
                key, _, word = line.partition(" ")
                if word in known:
                    self._answers[key] = known[word]

    def get(self, key: str) -> Answer | None:
        return self._answers.get(key)

    def put(self, key: str, answer: Answer) -> None:
        self._answers[key] = answer
        if self._journal:
            with self._journal.open("a") as journal:
                journal.write(f"\n{key} {answer}")
