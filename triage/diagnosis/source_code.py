"""What `--checkout` adds to a blame: the place in IREE's source, and the suspect commits."""

import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import PurePosixPath
from typing import Literal

from triage.core.blame import Blame, Nature, SourcePlace, Suspect
from triage.core.case import ToolCase
from triage.core.failure.logs import is_follow_on
from triage.core.failure.messages import split_printed_op
from triage.core.failure.stacks import is_named, telling_frames
from triage.core.kinds.table import is_diagnostic
from triage.core.outcome import Failure, Stage
from triage.diagnosis.bisection import Bisection, bisect_releases
from triage.execution.options import Options
from triage.projects.iree import releases
from triage.projects.iree.checkout import LLVM, URL, Checkout, Commit, Match
from triage.projects.iree.targets import is_source_of_other_targets, target_of
from triage.projects.releases import Release
from triage.projects.table import IREE, project_of
from triage.projects.toolchain import Toolchain
from triage.reproduction.attempts import Occurrence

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
Change = Literal["fix", "break"]
Seen = Occurrence[ToolCase]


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
    lines_of = cache(partial(checkout.lines, commit))
    defined = [_definition(name, matches, of_pass, lines_of) for name in frames]
    inner = next((at for at, place in enumerate(defined) if place), len(frames))
    said = _message_place(checkout, commit, failure, of_pass) if not any(defined) else None
    own: dict[tuple[str, str | None], SourcePlace] = {}
    for place in filter(None, (*defined, said, of_pass)):
        own.setdefault((place.file, place.function), place)
    # The verifier only finds what the pass before it has broken.
    upstream = [] if _VERIFIER in frames else [n for n in frames[:inner] if "iree" not in n]
    return Places(tuple(own.values()), tuple(upstream), flag)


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

    def first(pattern: str, texts: list[str], paths: Sequence[str]) -> tuple[Match, str] | None:
        for match in checkout.grep(commit, texts, paths)[:_MOST_FRAMES]:
            around = checkout.lines(commit, match.file)[max(0, match.line - 4) : match.line + 3]
            if found := re.search(pattern, "\n".join(around)):
                return match, found[1]
        return None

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


_MOST = 25
_FURTHER_OUT = 0.75
"""The weight of each place on the stack, against the place inside it."""
_NEIGHBOUR, _TEST_OF_THE_PASS = 0.1, 1.0
_SYMBOL = re.compile(r"[@%^]\"?[\w$.-]+|\bsym_name = \"[^\"]*\"|\bloc\(.*")
_WORD = re.compile(r"[A-Z]?[a-z]{3,}\d*")
_OF_A_FIX = re.compile(r"(?i)\b(?:fix|avoid|guard|handle|bail|ignore|skip|prevent|check)")
_OF_A_CRASH = re.compile(r"(?i)crash|segfault|segmentation|sigsegv|assert|null|out.of.bounds")
_NO_CHANGE = re.compile(r"(?i)\bNFC\b|\btypos?\b|\brenam|clang-tidy|\[docs?\]|\bclean ?up")


def _rank_commits(
    checkout: Checkout, span: tuple[str, str], places: Places, seen: Seen, change: Change
) -> list[Commit]:
    """The commits in `span` that bear on the places and on the case, the likeliest first."""
    changes = checkout.changes(*span, [place.file for place in places.own]) if places.own else {}
    tests = _tests_of_the_pass(checkout, span[1], places.pass_flag)
    commits = [c for c in checkout.commits(*span) if any(_may_matter(seen, f) for f in c.files)]
    module = seen.runner.outline(seen.case)
    case = " ".join([*seen.case.command.flags, module.text[:_MOST_READ] if module else ""])
    words = _words(_SYMBOL.sub("", case))
    used = Counter(word for commit in commits for word in _words(commit.subject))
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
        return bearing * (1 + likeness) * _plausibility(commit, is_fix=change == "fix")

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


_RUNTIME = re.compile(r"runtime/src/iree/(?:async|hal|io|modules|task|tooling|vm)/")
_SHARED_RUNTIME = re.compile(r"runtime/src/iree/(?:base|builtins|schemas)/")
"""The compiler is built with these too."""
_MOST_READ = 1 << 20
_COMMIT_IN_BANNER = re.compile(r"IREE compiler version \S+ @ ([0-9a-f]{7,40})")


def with_source(
    blame: Blame, seen: Seen, options: Options, found: Bisection | None = None
) -> Blame:
    """The blame with what `options.checkout` tells, if there is one.

    Unless a bisection has `found` where the behaviour changes, releases are tried until it is.
    """
    if not options.checkout:
        return blame
    if project_of(seen.case.command.tool) is not IREE:
        return replace(blame, source_notes=("--checkout is only for failures of IREE's tools.",))
    (checkout := Checkout(options.checkout)).check()
    options.progress("looking for the place in the source")
    toolchain, notes = seen.runner.toolchain, []
    own = _commit_of(toolchain)
    commit = checkout.find(own) if own else None
    if not commit:
        notes.append(f"The checkout lacks the commit of {toolchain.version}, so its HEAD was read.")
    failure, guilty = seen.failure, blame.cause.pass_name if blame.cause else blame.pass_name
    is_invalid_ir = is_diagnostic(failure) and blame.cause and blame.cause.nature is Nature.BUG
    if guilty != blame.pass_name or is_invalid_ir:  # The message is of whatever noticed the damage.
        failure = replace(failure, message="")
    places = find_places(checkout, commit or "HEAD", failure, guilty)
    notes += _on_the_places(places)
    found = found or bisect_releases(seen, options, stops_at_a_fix=True)
    options.progress("looking for the suspect commits")
    suspects: list[Suspect] = []
    # A release that passes is at one end of an edge. None stands for a build that is no release.
    passing: dict[Change, Release | None] = {"fix": found.first_fixed, "break": found.last_good}
    for change in filter(passing.get, passing):
        older, newer = edge = found.edges[change]
        between = (older or toolchain).version, (newer or toolchain).version
        start, end = (checkout.find(each.commit if each else own or "HEAD") for each in edge)
        if not start or not end:
            lacking = between[bool(start)]
            notes.append(f"The checkout ends before {lacking}: `git fetch` brings its commits.")
        if start:
            ranked = _rank_commits(checkout, (start, end or "HEAD"), places, seen, change)
            suspects += (Suspect(each.hash, each.subject, change, between) for each in ranked)
    if not any(passing.values()):
        notes.append("No release was seen to pass, so there are no suspect commits.")
    source = _linked(places.own[0], own, is_exact=bool(commit)) if places.own else None
    return replace(blame, source=source, suspects=tuple(suspects), source_notes=tuple(notes))


def _may_matter(seen: Seen, file: str) -> bool:
    """Whether the file can be a part of what compiles or runs the case, for its target."""
    target = target_of(seen.case.command)
    if target and is_source_of_other_targets(file, target):
        return False
    if file.startswith("runtime/"):
        is_run = seen.failure.stage is Stage.RUN
        return bool(_SHARED_RUNTIME.match(file) or (is_run and _RUNTIME.match(file)))
    return file.startswith(("compiler/", "third_party/", "llvm-external-projects/", "tools/"))


def _commit_of(toolchain: Toolchain) -> str | None:
    release = releases.by_version(toolchain.version)
    printed = None if release and release.commit else _COMMIT_IN_BANNER.search(toolchain.banner())
    return printed[1] if printed else release.commit if release else None


def _on_the_places(places: Places) -> list[str]:
    if places.upstream:
        caller = f", under IREE's {places.own[0].function}" if places.own else ""
        return [f"It is inside LLVM or MLIR, in {places.upstream[0]}{caller}."]
    return [] if places.own else ["No function, message or pass of it is in IREE's source."]


def _linked(place: SourcePlace, commit: str | None, *, is_exact: bool) -> SourcePlace:
    """A line's number holds only in the commit that was read."""
    url = f"{URL}/blob/{commit or 'main'}/{place.file}"
    if is_exact:
        return replace(place, url=f"{url}#L{place.line}")
    return replace(place, line=None, url=url)
