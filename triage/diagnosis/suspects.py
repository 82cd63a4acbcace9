"""Ranks the commits between two releases by how likely each is to have changed a failure."""

import math
import re
from collections import Counter
from pathlib import PurePosixPath

from triage.diagnosis.source_places import Places
from triage.projects.iree.checkout import LLVM, Checkout, Commit

_MOST = 25
_FURTHER_OUT = 0.75
"""The weight of each place on the stack, against the place inside it."""
_NEIGHBOUR, _TEST_OF_THE_PASS = 0.1, 1.0
_SYMBOL = re.compile(r"[@%^]\"?[\w$.-]+|\bsym_name = \"[^\"]*\"|\bloc\(.*")
_WORD = re.compile(r"[A-Z]?[a-z]{3,}\d*")
_OF_A_FIX = re.compile(r"(?i)\b(?:fix|avoid|guard|handle|bail|ignore|skip|prevent|check)")
_OF_A_CRASH = re.compile(r"(?i)crash|segfault|segmentation|sigsegv|assert|null|out.of.bounds")
_NO_CHANGE = re.compile(r"(?i)\bNFC\b|\btypos?\b|\brenam|clang-tidy|\[docs?\]|\bclean ?up")


def rank_commits(
    checkout: Checkout, span: tuple[str, str], places: Places, case: str, *, is_fix: bool
) -> list[Commit]:
    """The commits in `span` that bear on the places, the likeliest first.

    `case` is the text of the failing program and its command.
    """
    changes = checkout.changes(*span, [place.file for place in places.own]) if places.own else {}
    tests = _tests_of_the_pass(checkout, span[1], places.pass_flag)
    commits = checkout.commits(*span)
    words, used = (
        _words(_SYMBOL.sub("", case)),
        Counter(w for c in commits for w in _words(c.subject)),
    )
    # The deeper the crash lies in LLVM or MLIR, the less IREE's own code has to do with it.
    upstream = min(len(places.upstream), 4) / (8 if places.own else 1)

    def score(commit: Commit) -> float:
        bearing = _bearing(commit, changes.get(commit.hash, ""), places)
        bearing += _TEST_OF_THE_PASS * bool(tests.intersection(commit.files))
        if LLVM in commit.files:
            return upstream + bearing / 4
        # A word of the case in the subject counts for more, the fewer subjects have it.
        likeness = sum(used[word] ** -0.5 for word in words & _words(commit.subject))
        if not places.own:
            bearing += likeness / 4
        return bearing * (1 + likeness) * _plausibility(commit, is_fix=is_fix)

    scored = sorted(((score(commit), commit) for commit in commits), key=lambda pair: -pair[0])
    return [commit for value, commit in scored if value][:_MOST]


def _words(text: str) -> set[str]:
    """The words of prose and of identifiers alike, cut to their stems."""
    return {word.lower()[:6].removesuffix("s") for word in _WORD.findall(text)}


def _tests_of_the_pass(checkout: Checkout, commit: str, flag: str | None) -> set[str]:
    matches = checkout.grep(commit, filter(None, [flag]), ["compiler/*.mlir"])
    return {match.file for match in matches if "RUN:" in match.text}


def _bearing(commit: Commit, change: str, places: Places) -> float:
    """How much the commit changes or names the files and the functions of the failure."""
    folders = {PurePosixPath(file).parent for file in commit.files if file.endswith((".cpp", ".c"))}
    by_file: dict[str, float] = {}
    for depth, place in enumerate(places.own):
        # A method such as matchAndRewrite goes by its class.
        name = re.escape((place.function or "\0").split("::")[0].removesuffix("Pass"))
        is_named = bool(re.search(name, f"{commit.subject} {commit.body}"))
        if place.file in commit.files:
            weight = 1.0 + bool(re.search(name, change))
        else:
            weight = _NEIGHBOUR * (PurePosixPath(place.file).parent in folders)
        weight = (weight + is_named) * _FURTHER_OUT**depth
        by_file[place.file] = max(weight, by_file.get(place.file, 0))
    return sum(by_file.values())


def _plausibility(commit: Commit, *, is_fix: bool) -> float:
    """A sweep over many files seldom is the cause, and a fix mostly says that it is one."""
    value = 1 / math.log2(3 + len(commit.files) / 4)
    if _NO_CHANGE.search(commit.subject):
        value /= 3
    if is_fix:
        value *= 1 + bool(_OF_A_FIX.search(commit.subject)) / 2
        value *= 1 + bool(_OF_A_CRASH.search(f"{commit.subject} {commit.body}")) / 2
    return value
