"""Finds a failure in IREE's source: by its stack, by the text of its message, or by its pass."""

import functools
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from triage.core.blame import SourcePlace
from triage.core.failure.logs import is_follow_on
from triage.core.failure.messages import split_printed_op
from triage.core.failure.model import Failure
from triage.core.failure.stacks import is_named, telling_frames
from triage.projects.iree.checkout import Checkout, Match

_CODE = ("compiler/*.cpp", "compiler/*.cc", "compiler/*.h", "runtime/src/*.c")
_TABLES = ("compiler/*Passes.td",)
_MOST_FRAMES = 10
_CLASS = r"(?:struct|class) {}\b[^{{;]*?\b{}Base<"
_RECORD = r'def\s+{}\s*:[^"{{]*"{}"'
_VERIFIER = "mlir::verify"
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
    flag, of_pass = _pass_place(checkout, commit, pass_name or failure.pass_name)
    names = {part for name in frames for part in name.split("::")[-2:]}
    matches = checkout.grep(commit, filter(_is_searchable, names), _CODE)
    lines_of = functools.cache(functools.partial(checkout.lines, commit))
    defined = [_definition(name, matches, of_pass, lines_of) for name in frames]
    inner = next((at for at, place in enumerate(defined) if place), len(frames))
    said = _message_place(checkout, commit, failure, of_pass) if not any(defined) else None
    places = {(p.file, p.function): p for p in reversed([*defined, said, of_pass]) if p}
    own = [p for p in (*defined, said, of_pass) if p and places[p.file, p.function] is p]
    # The verifier only finds what the pass before it has broken.
    upstream = [] if _VERIFIER in frames else [n for n in frames[:inner] if "iree" not in n]
    return Places(tuple(own), tuple(upstream), flag)


def _is_searchable(name: str) -> bool:
    return name.isidentifier() and name not in ("mlir", "llvm", "iree_compiler", "detail")


def _pass_place(
    checkout: Checkout, commit: str, name: str | None
) -> tuple[str | None, SourcePlace | None]:
    """The flag of the pass that has this flag or class, and where it is defined.

    A pass has a TableGen record with its flag, and its class derives from that record's base.
    """
    if not name:
        return None, None

    def around(texts: list[str], paths: Sequence[str]) -> Iterator[tuple[Match, str]]:
        for match in checkout.grep(commit, texts, paths)[:_MOST_FRAMES]:
            lines = checkout.lines(commit, match.file)
            yield match, "\n".join(lines[max(0, match.line - 4) : match.line + 3])

    def first(pattern: str, texts: list[str], paths: Sequence[str]) -> tuple[Match, str] | None:
        found = ((match, re.search(pattern, text)) for match, text in around(texts, paths))
        return next(((match, each[1]) for match, each in found if each), None)

    base: str | None
    if name.isidentifier():
        declared = first(_CLASS.format(name, r"(\w+)"), [f"struct {name}", f"class {name}"], _CODE)
        base = declared[1] if declared else name
        record = first(_RECORD.format(base, r"([\w-]+)"), [f"def {base}"], _TABLES)
        flag, class_name = record[1] if record else None, name
    else:
        record = first(_RECORD.format(r"(\w+)", re.escape(name)), [f'"{name}"'], _TABLES)
        base = record[1] if record else None
        declared = first(_CLASS.format(r"(\w+)", base), [f"{base}Base<"], _CODE) if base else None
        flag, class_name = name, declared[1] if declared else ""
    if not declared:
        return flag, None
    return flag, SourcePlace(declared[0].file, f"{class_name}::runOnOperation", declared[0].line)


def _definition(
    name: str,
    matches: Sequence[Match],
    near: SourcePlace | None,
    lines_of: Callable[[str], Sequence[str]],
) -> SourcePlace | None:
    """Where a function is defined, or else the class that it is a method of."""
    if _UPSTREAM.match(name):
        return None
    *scopes, function = name.split("::")
    owner = scopes[-1] if scopes else ""
    called, of = re.escape(function), re.escape(owner)
    is_model = bool(_GENERATED.search(name))  # An interface's model is a class of any name.
    start, method = r"^(?=\S)(?:[^=(/]*", f"{owner}::{function}"
    ways = [(rf"{start}\W)?{of}::{called}\(", method), (rf"^(?:struct|class) {of}\b[^;]*$", method)]
    if is_model:
        ways = [(rf"^  (?:[\w:<>*&]+ )*{called}\((?!.*;$)", function)]
        matches = [match for match in matches if not match.file.endswith(".h")]
    elif not scopes:  # IREE's C++ is in a namespace, and has copies of some of MLIR's functions.
        ways = []
        matches = [m for m in matches if m.file.endswith(".c") or (near and m.file == near.file)]
    if not is_model and (not scopes or "iree_compiler" in scopes):
        ways.append((rf"{start}[^\w:])?{called}\((?!.*;$)", function))
    for pattern, label in ways:
        found = [match for match in matches if re.search(pattern, match.text)]
        if scopes and not is_model:
            found = [m for m in found if _may_be_in(scopes, m, lines_of(m.file)[: m.line - 1])]
        if found:
            best = max(found, key=lambda match: _closeness(match.file, scopes, near))
            return SourcePlace(best.file, label, best.line)
    return None


def _may_be_in(scopes: Sequence[str], match: Match, above: Sequence[str]) -> bool:
    """Whether the namespaces that are open at a definition, and its own name, give these scopes.

    That goes by the comment after a closing brace, which the formatter writes.
    """
    opened: list[str] = []
    for line in above:
        if found := re.match(r"namespace ([\w:]+) \{", line):
            opened.append(found[1])
        elif opened and re.match(r"\} *// *(?:end )?namespace \w", line):
            opened.pop()
    around = {part for name in opened for part in name.split("::")}
    is_named_there = not around or set(scopes) <= around | set(re.findall(r"\w+", match.text))
    return around <= set(scopes) and (is_named_there or "::" in match.text.partition("(")[0])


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
