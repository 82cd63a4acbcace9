"""Finds a failure in IREE's source: by its stack, by the text of its message, or by its pass."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from triage.failure.logs import is_follow_on
from triage.failure.masking import split_printed_op
from triage.failure.model import Failure
from triage.failure.stacks import is_named, telling_frames
from triage.model.blame import SourcePlace
from triage.projects.iree.checkout import Checkout, Match

_CODE = ("compiler/*.cpp", "compiler/*.cc", "compiler/*.h", "runtime/src/*.c")
_MOST_FRAMES = 10
_DRIVER = re.compile(r"performActions|iree(?:Opt|Compiler)\w+|.*::(?:runIreecMain|runPipeline)")
_UPSTREAM = re.compile(r"llvm::|mlir::(?!iree_compiler)")
_CLOSURE = re.compile(r"(?:::(?:lambda|operator\(\)))+$")
_GENERATED = re.compile(r"detail::\w+Traits::")
_NOT_LITERAL = re.compile(r"'[^']*'(?: op )?|`[^`]*`|\S*[\d<>()%@#!=]\S*|[:;]")
_PHRASE_WORDS = 3


@dataclass(frozen=True)
class Places:
    """Where a failure lies in the source of one commit."""

    own: tuple[SourcePlace, ...]
    """The innermost first; the pass comes last."""
    upstream: tuple[str, ...] = ()
    """The frames in LLVM or MLIR that lie inside the innermost of those."""
    pass_flag: str | None = None


def find_places(checkout: Checkout, commit: str, failure: Failure, pass_name: str | None) -> Places:
    """`pass_name` is the flag or the class of the pass that failed, if that is known."""
    frames = [_CLOSURE.sub("", name) for name in telling_frames(failure) if is_named(name)]
    frames = [name for name in frames if not _DRIVER.match(name)][:_MOST_FRAMES]
    flag, pass_class = _pass_record(checkout, commit, pass_name or failure.pass_name)
    running = [f"{pass_class}::runOnOperation"] if pass_class else []
    names = {part for name in (*frames, *running) for part in name.split("::")[-2:]}
    matches = checkout.grep(commit, filter(_is_searchable, names), _CODE)
    of_pass = _definition(running[0], matches, None) if running else None
    defined = [_definition(name, matches, of_pass) for name in frames]
    inner = next((at for at, place in enumerate(defined) if place), len(frames))
    said = _message_place(checkout, commit, failure, of_pass) if not any(defined) else None
    places = {(p.file, p.function): p for p in reversed([*defined, said, of_pass]) if p}
    own = [p for p in (*defined, said, of_pass) if p and places[p.file, p.function] is p]
    upstream = (name for name in frames[:inner] if "iree" not in name)
    return Places(tuple(own), tuple(upstream), flag)


def _is_searchable(name: str) -> bool:
    return name.isidentifier() and name not in ("mlir", "llvm", "iree_compiler", "detail")


def _pass_record(
    checkout: Checkout, commit: str, name: str | None
) -> tuple[str | None, str | None]:
    """The flag and the class of the pass that goes by either name, from its TableGen record."""
    if not name:
        return None, None
    stem = name.removesuffix("Pass")
    for match in checkout.grep(commit, [f'"{name}"', f"def {stem}"], ["compiler/*Passes.td"]):
        lines = checkout.lines(commit, match.file)[max(0, match.line - 4) : match.line + 3]
        for record, flag in re.findall(r'def\s+(\w+)\s*:[^"{]*"([\w-]+)"', "\n".join(lines)):
            if name == flag or stem == record.removesuffix("Pass"):
                return flag, f"{record.removesuffix('Pass')}Pass"
    return (None, name) if name.isidentifier() else (name, None)


def _definition(
    name: str, matches: Sequence[Match], near: SourcePlace | None
) -> SourcePlace | None:
    """Where a function is defined, or else the class that it is a method of."""
    if _UPSTREAM.match(name) and not re.match(r"mlir::(?:torch|stablehlo)::\w+Pass", name):
        return None
    *scopes, function = name.split("::")
    owner = scopes[-1] if scopes else ""
    called, of = re.escape(function), re.escape(owner)
    patterns = [rf"^(?=\S)(?:[^=(/]*\W)?{of}::{called}\(", rf"^(?:struct|class) {of}\b[^;]*$"]
    if _GENERATED.search(name):  # A model of an interface is a class of any name.
        patterns = [rf"^ +(?:[\w:<>*&]+ )*{called}\((?!.*;$)"]
    elif not scopes or "iree_compiler" in scopes:
        patterns.append(rf"^(?=\S)(?:[^=(/]*[^\w:])?{called}\((?!.*;$)")
    for pattern in patterns:
        found = [match for match in matches if re.search(pattern, match.text)]
        if found:
            best = max(found, key=lambda match: _closeness(match.file, scopes, near))
            short = function if pattern.endswith(";$)") else f"{owner}::{function}"
            return SourcePlace(best.file, short, best.line)
    return None


def _closeness(file: str, scopes: Sequence[str], near: SourcePlace | None) -> tuple[int, ...]:
    """Several dialects have a class of one name, and a header only declares a function."""
    shared = len(posixpath.commonpath([file, near.file])) if near else 0
    return not file.endswith(".h"), len(set(scopes) & set(file.split("/"))), shared


def _message_place(
    checkout: Checkout, commit: str, failure: Failure, near: SourcePlace | None
) -> SourcePlace | None:
    """The string literal that has most of the message's phrases, if it has half of them."""
    if not failure.message or is_follow_on(failure):
        return None
    # What follows a status's first clause is added by its callers.
    message = re.sub(r"^[A-Z_]+; ([^;]*).*", r"\1", split_printed_op(failure.message)[0])
    phrases = set(_phrases(message))
    by_file: defaultdict[str, list[Match]] = defaultdict(list)
    for match in checkout.grep(commit, phrases, _CODE):
        if '"' in match.text:
            by_file[match.file].append(match)

    def coverage(file: str) -> int:
        return sum(any(phrase in match.text for match in by_file[file]) for phrase in phrases)

    file = max(by_file, key=lambda f: (coverage(f), _closeness(f, (), near)), default=None)
    if file is None or 2 * coverage(file) < len(phrases):
        return None
    line = max(by_file[file], key=lambda match: sum(each in match.text for each in phrases)).line
    return SourcePlace(file, _function_around(checkout.lines(commit, file)[:line]), line)


def _phrases(message: str) -> Iterator[str]:
    for words in map(str.split, _NOT_LITERAL.split(message[:1000])):
        for at in range(len(words) - _PHRASE_WORDS + 1):
            yield " ".join(words[at : at + _PHRASE_WORDS])


def _function_around(lines: Sequence[str]) -> str | None:
    """The function or class that the last of these lines is in. Both start in the first column."""
    starts = (re.match(r"(?:struct|class) (\w+)|(?=\w).*?([\w:]+)\(", s) for s in reversed(lines))
    return next((found[1] or found[2] for found in starts if found), None)
