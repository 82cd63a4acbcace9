"""Which cases are one bug, which only look alike, and which of a corpus match a failure.

A wrong merge hides a bug, while a missed one costs a line that says "possibly related". So the
less a failure says about its cause, the more the reduced programs must agree.
"""

import contextlib
import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from pathlib import Path
from typing import Self

from reducers.mlir.types import SCALAR, plainest
from triage.core.blame import Nature
from triage.core.case import ToolCase
from triage.core.failure.messages import is_custom_call, mask, split_printed_op
from triage.core.failure.stacks import telling_frames
from triage.core.kinds import table as kinds
from triage.core.kinds.interface import Level
from triage.core.kinds.table import headline, kind_of, same_bug, signature_of
from triage.core.outcome import Failure, Stage
from triage.corpus.entries import (
    PASSES,
    SAME,
    Entry,
    history_of,
    read_corpus,
    read_entry,
    shipped_corpus,
    text_in,
    users_corpus,
)
from triage.projects.table import project_of
from triage.reproduction.attempts import Occurrence
from triage.system.errors import TriageError

_LONGEST = 1 << 20
_NOT_CODE = re.compile(r"//.*|\bloc\(.*|\{-#[\s\S]*|\"0x\w+\"?")
# An op's name is neither a type (!), an attribute (#), a value (%), a symbol (@) nor a key (=).
_OP = re.compile(r"(?<![\w.!#%@$-])[a-z_]\w*+(?:\.\w++)++(?!\"? =|<)")
# What chooses an op's work: a mode, an attribute of ONNX's, or the target of a custom call.
_MODE = re.compile(
    r'(?:mode = |constant\.str )("\w+")|\b(torch\.onnx\.\w+)"? = '
    r'|(?:custom_call @"?|call_target_name = ")([\w.]+)'
)
_SCAFFOLDING = re.compile(
    r"builtin\.module|func\.\w+|util\.func|cf\.br|tensor\.empty"
    r"|torch\.(?:operator|prim\.ListConstruct)"
    r"|.*\.(?:[cC]onstant(?:\.\w+)?|const|const_shape|literal|yield|return)"
)
_MOST_RELATED = 10
_FRAMES_COMPARED = 6
_FRAMES_THAT_TELL = 2
# These find damage that was done elsewhere.
_MESSENGER = re.compile(r"Verifier|::verify|Printer|malloc|free\b|operator (?:new|delete)")


@dataclass(frozen=True)
class Traits:
    """What a reduced program is made of, which tells two bugs with one message apart."""

    ops: frozenset[str]
    """Without constants and terminators, but with the modes that choose what an op does."""
    types: tuple[str, ...]
    """Element types as they first appear, so that f32 to i32 is not i32 to f32."""

    @classmethod
    def of(cls, entry: Entry) -> Self:
        return cls.of_text(text_in(entry, entry.record.case.program.name, _LONGEST))

    @classmethod
    def of_text(cls, text: str) -> Self:
        code = _NOT_CODE.sub("", text)
        ops = {name for name in _OP.findall(code) if not _SCAFFOLDING.fullmatch(name)}
        of_values = re.sub(r"= -?[\d.]+ : \w+|array<\w+", "", code)
        types = dict.fromkeys(SCALAR.findall(of_values))
        return cls(frozenset({*ops, *map("".join, _MODE.findall(code))}), tuple(types))

    def is_within(self, other: Self) -> bool:
        """Whether the other program has all that this one has."""
        has_ops = bool(self.ops) or not other.ops
        return has_ops and self.ops <= other.ops and self.has_types_within(other)

    def has_types_within(self, other: Self) -> bool:
        """Whether the other program has each unusual type. A failure for f32 is for any float."""
        return {each for each in self.types if each != plainest(each)} <= set(other.types)

    def with_types_in(self, failure: Failure) -> Self:
        """The same with the types that a failure names, which a pass may have brought in."""
        return replace(self, types=(*self.types, *SCALAR.findall(str(signature_of(failure)))))

    @property
    def modes(self) -> set[str]:
        """The strings and the attributes that choose what an op does."""
        return {each for each in self.ops if each.startswith(('"', "torch.onnx."))}


def is_one_bug(one: Entry, other: Entry) -> bool:
    """Whether two reduced cases are one bug: the same failure, from programs that are alike."""
    first, second = one.record.failure, other.record.failure
    passes = {each.record.blame.pass_name for each in (one, other)} - {None}
    if not (first and second and first.stage is second.stage):
        return False
    untyped = without_types(first), without_types(second)
    if not same_bug(*untyped) or len(passes) > 1 or _part_ways(one, other):
        return False
    if bool(one.record.unconfirmed) != bool(other.record.unconfirmed):
        return False  # A program that may be invalid must not stand for a valid one.
    if has_telling_stack(first) and stack_of(first) == stack_of(second):
        return first.signal == second.signal
    if names_what_is_missing(first) and same_bug(first, second, Level.SIGNATURE):
        return True
    ours, theirs = Traits.of(one), Traits.of(other)
    if _has_generic_signature(first) or _has_generic_signature(second):
        return ours == theirs and _are_built_alike(one, other)
    ours, theirs = ours.with_types_in(first), theirs.with_types_in(second)
    if not same_bug(*untyped, Level.SIGNATURE):
        # Wording drifts between releases, and the top of a corrupted stack between runs.
        may_drift = one.record.toolchain != other.record.toolchain or kinds.is_crash(first)
        has_types = ours.has_types_within(theirs) or theirs.has_types_within(ours)
        return may_drift and ours.ops == theirs.ops and has_types
    if (missing := _op_not_lowered(one)) and missing == _op_not_lowered(other):
        # The ops that it was made from, or that stand beside it, play no part.
        ours, theirs = (replace(t, ops=frozenset({missing, *t.modes})) for t in (ours, theirs))
    return ours.is_within(theirs) or theirs.is_within(ours)


def without_types(failure: Failure) -> Failure:
    """The failure with every element type as f32, to compare all else about it."""
    if kinds.is_link_failure(failure):  # Its types are part of a symbol's name.
        return failure
    operation = failure.operation and SCALAR.sub("f32", failure.operation)
    return replace(failure, message=SCALAR.sub("f32", failure.message), operation=operation)


def _op_not_lowered(entry: Entry) -> str | None:
    cause = entry.record.blame.cause
    return cause.op if cause and cause.nature is Nature.UNIMPLEMENTED else None


def _has_generic_signature(failure: Failure) -> bool:
    return kind_of(failure).has_generic_signature(failure)


def names_what_is_missing(failure: Failure) -> bool:
    """Whether it names a symbol or a call target, which is missing for every program alike."""
    is_undefined = kinds.is_link_failure(failure) and bool(failure.symbols)
    return is_undefined or is_custom_call(f"{failure.message} {failure.operation}")


def title_by_cause(failure: Failure) -> str:
    """The failure in one line, which names the op that causes it and not a constant beside it."""
    if failure.culprit:
        return f"error: '{failure.culprit}' makes a later pass fail"
    # Every ONNX op goes by one name.
    name, *details = signature_of(failure).operation.split() or [""]
    own = next((each for each in details if each.startswith("onnx.")), None)
    return headline(failure).replace(name, own) if own else headline(failure)


def marks_of_failure(failure: Failure) -> set[Hashable]:
    """What it would share with a failure that is possibly related."""
    if _has_generic_signature(failure):
        return {(failure.kind, failure.pass_name)} if failure.pass_name else set()
    if failure.culprit:
        return {failure.culprit}
    if failure.message:
        return {SCALAR.sub("", mask(split_printed_op(failure.message)[0]))}
    return {telling_frames(failure)[0]}


def marks_of(entry: Entry) -> set[Hashable]:
    """What it would share with a case that is possibly related."""
    if not (failure := entry.record.failure):
        return set()
    marks = marks_of_failure(failure)
    if _has_generic_signature(failure):
        marks |= {(failure.stage, failure.kind, entry.target, op) for op in Traits.of(entry).ops}
    return marks


def related(entries: Sequence[Entry]) -> dict[str, list[str]]:
    """For each case, a few that look like it; by name."""
    marks = {entry.name: marks_of(entry) for entry in entries}
    bearers = defaultdict(list)
    for name, own in marks.items():
        for mark in own:
            bearers[mark].append(name)

    def near(name: str) -> list[str]:
        names = itertools.chain(*(bearers[mark][: _MOST_RELATED + 1] for mark in marks[name]))
        return sorted(set(names) - {name})[:_MOST_RELATED]

    return {name: near(name) for name in marks}


def stack_of(failure: Failure) -> list[str]:
    """The frames down to the pass. Those that ran the pass differ with threads and releases."""
    frames = telling_frames(failure)[:_FRAMES_COMPARED]
    ends = (at + 1 for at, name in enumerate(frames) if name.endswith("::runOnOperation"))
    return frames[: next(ends, None)]


def has_telling_stack(failure: Failure) -> bool:
    """Whether its stack alone tells it from other bugs."""
    if failure.stage is not Stage.COMPILE or not kinds.is_crash(failure) or failure.message:
        return False
    stack = stack_of(failure)
    return len(stack) >= _FRAMES_THAT_TELL and not any(map(_MESSENGER.search, stack))


def _part_ways(one: Entry, other: Entry) -> bool:
    """Whether some release is known to have the one and not the other."""
    if one.target != other.target:
        return False
    ours, theirs = history_of(one), history_of(other)
    return any({result, theirs.get(release)} == {SAME, PASSES} for release, result in ours.items())


def _are_built_alike(one: Entry, other: Entry) -> bool:
    flags = [
        set(filterfalse(project_of(each.tool).is_needed_by_target, each.record.case.command.flags))
        for each in (one, other)
    ]
    spans_both = all(
        a.record.targets.get(b.target or "") == SAME for a, b in ((one, other), (other, one))
    )
    return flags[0] == flags[1] and (one.target == other.target or spans_both)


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
        if _has_generic_signature(failure) or not same_bug(theirs, failure, Level.SIGNATURE):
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
