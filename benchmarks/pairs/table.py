"""The stored failures of the programs, their pairs, and what each judge says of a pair."""

import itertools
import json
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from benchmarks.pairs.programs import GROUPS
from triage.core.blame import Blame, RootCause
from triage.core.case import Command, ToolCase
from triage.core.kinds.table import same_bug
from triage.core.outcome import Failure
from triage.corpus.dedup import is_one_bug
from triage.corpus.entries import Entry
from triage.sources.folder.record import Record

STORED = Path(__file__).with_name("failures.jsonl")

JUDGES = {
    "corpus add": is_one_bug,
    "repro": lambda one, other: same_bug(one.record.failure, other.record.failure),
}
"""The first has both programs. The second has only a quoted log and a run's."""


@dataclass(frozen=True)
class Pair:
    one: Entry
    other: Entry
    is_one_bug: bool

    def __str__(self):
        return f"{self.one.name} and {self.other.name}"


def cases(folder):
    """Saves each program, and yields its group, its bug, and its entry, with no failure yet."""
    for group, bugs in GROUPS.items():
        for bug, programs in bugs.items():
            for number, program in enumerate(programs):
                path = folder / f"{bug}-{number}" / "reduced.mlir"
                path.parent.mkdir()
                path.write_text(program.text)
                case = ToolCase(path, Command("iree-compile", tuple(program.flags.split())))
                yield group, bug, Entry(path.parent, Record(case, None, program.release))


def pairs(folder):
    """Every two failures of one group."""
    stored = {row["name"]: row for row in map(json.loads, STORED.read_text().splitlines())}
    failed = []
    for group, bug, entry in cases(folder):
        row = stored[entry.name]
        failure = msgspec.convert(row["failure"], Failure)
        blame = Blame(pass_name=row["pass"], cause=msgspec.convert(row["cause"], RootCause | None))
        record = replace(entry.record, failure=failure, blame=blame)
        failed.append((group, bug, Entry(entry.folder, record)))
    both = itertools.combinations(failed, 2)
    return [Pair(a[2], b[2], a[1] == b[1]) for a, b in both if a[0] == b[0]]


def mistakes(judge, all_pairs):
    """The pairs that the judge wrongly calls the same, and those it wrongly calls different."""
    wrong = [pair for pair in all_pairs if judge(pair.one, pair.other) != pair.is_one_bug]
    return [p for p in wrong if not p.is_one_bug], [p for p in wrong if p.is_one_bug]
