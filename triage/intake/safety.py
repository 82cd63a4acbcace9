"""Makes a stranger's command fit to run: what it may load, read and write."""

import mmap
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from triage.case import Command, flag_name
from triage.intake import expected
from triage.intake.flag_roles import Mention, Role, bare_name, is_file, mentions, rewritten, role_of

FindFile = Callable[[str], Path | None]

_LEAVES_SCRATCH = re.compile(r"(?<![\w.-])(?:/|\.\.(?![\w.]))")
_STOCK_LINKERS = re.compile(r"(?:iree-lld|ld\.lld|lld|lld-link|ld|wasm-ld)(?:-\d+|\.exe)?")
_BUILT_IN = ("-bc-dir", "-object-search-path", "_dylib_path", "_search_path")
_INPUT = "--input"
_CHECK_FLAGS = re.compile(
    r"--(?:check-prefix(?:es)?|comment-prefixes|implicit-check-not|match-full-lines"
    r"|strict-whitespace|enable-var-scope|allow-empty|allow-unused-prefixes|D\w+)"
)
# IR can name passes to run, and object files to link in. A string can hide letters as `\2F`.
_STRING = rb'"((?:[^"\\\n]++|\\.)*+)"'
_NAMES_PASSES = re.compile(rb"preprocessing_pipeline|apply_registered_pass")
_PIPELINE = re.compile(rb"(?:preprocessing_pipeline\s{0,9}<|pass|options ?=)\s{0,9}" + _STRING)
_SUSPECT = re.compile(rb"""with-tool|\\(?!22)[2-7][0-9A-Fa-f]|(?:["'=]|= )\.{0,2}/""")
_LOCATION = re.compile(rb'"[^"\n]{1,500}":\d+:\d+')
_OBJECT = re.compile(rb"executable\.object\s*<[^>]{0,2000}?path\W{0,9}=\s*" + _STRING)


class Refused(Exception):
    """The case cannot run as it is. The message says what it would take."""


@dataclass(frozen=True)
class Confined:
    command: Command
    notes: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()


def confine(command: Command, find: FindFile, *, allow_exec: bool) -> Confined:
    """`command` reading only what `find` gives, and writing only to the scratch folder."""

    def place(mention: Mention) -> str:
        if mention.role is Role.WRITES:
            return bare_name(mention.text)
        found = find(mention.text)
        if mention.role is Role.EXECUTES:
            return str(found or mention.text)
        return str(found)

    kept, notes, lacks = [], [], []
    for flag in command.flags:
        if _is_stock(flag) and not (allow_exec and _is_installed(flag.partition("=")[2])):
            notes.append(f"Left out {flag_name(flag)}: the toolchain brings its own.")
        elif problem := _problem(flag, find, allow_exec=allow_exec):
            lacks.append(f"Left out {flag_name(flag)}: {problem}.")
        else:
            kept.append(flag)
    safe = Command(command.tool, tuple(kept))
    if len(safe.values(_INPUT)) < len(command.values(_INPUT)):
        safe = safe.without(_INPUT, expected.FLAG)
        lacks.append("Seeded values stand in for the report's inputs.")
    elif len(safe.values(expected.FLAG)) < len(command.values(expected.FLAG)):
        safe = safe.without(expected.FLAG)
    return Confined(rewritten(safe, place), tuple(notes), tuple(lacks))


def _is_stock(flag: str) -> bool:
    """The Python API adds the path of its own linker to every command."""
    name, _, value = flag.partition("=")
    if name.endswith("-linker-path"):
        return _STOCK_LINKERS.fullmatch(bare_name(value)) is not None
    return name.endswith(_BUILT_IN)


def _is_installed(program: str) -> bool:
    return "\0" not in program and (is_file(Path(program)) or shutil.which(program) is not None)


def _problem(flag: str, find: FindFile, *, allow_exec: bool) -> str | None:
    found = mentions(flag)
    runs = [mention for mention in found if mention.role is Role.EXECUTES]
    if (runs or role_of(flag) is Role.EXECUTES) and not allow_exec:
        raise Refused(
            f"The command has {flag[:200]}, which loads code or chooses a program. "
            "If you trust it, pass --allow-exec."
        )
    for mention in found:
        if mention.role is Role.READS and not find(mention.text):
            return f"{mention.text[:200]} is not among the files that came with the report"
    rest = flag
    for mention in reversed(found):
        rest = rest[: mention.start] + rest[mention.end :]
    if (
        flag_name(flag) == "--flagfile"
        or "\0" in flag
        or (not runs and _LEAVES_SCRATCH.search(rest))
    ):
        return "it names a path outside the report's folder"
    return None


def confine_checks(command: Command) -> Command:
    """FileCheck with only the flags that say how to match."""
    flags = (flag for flag in command.flags if _CHECK_FLAGS.fullmatch(flag_name(flag)))
    return Command("FileCheck", tuple(re.sub(r"^--D", "-D", flag) for flag in flags))


def check_program(program: Path, *, allow_exec: bool) -> None:
    """Refuses IR that makes the compiler start a program or open a file."""
    if allow_exec or not program.stat().st_size:
        return
    with program.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        reason = _reach_of(data)
    if reason:
        raise Refused(f"The IR {reason}. If you trust it, pass --allow-exec.")


def _reach_of(data: mmap.mmap) -> str | None:
    for path in _OBJECT.finditer(data):
        if _LEAVES_SCRATCH.search(unescaped(path[1].decode(errors="replace"))):
            return "links in an object file from outside the report's folder"
    if not _NAMES_PASSES.search(data):
        return None
    pipelines = (unescaped(text.decode(errors="replace")) for text in _PIPELINE.findall(data))
    is_plain = not any(
        mentions(f"--p={text}") or _LEAVES_SCRATCH.search(text) for text in pipelines
    )
    # Bytecode and dictionaries of options spell a pipeline in ways that we do not parse.
    if is_plain and not _SUSPECT.search(_LOCATION.sub(b"", data)):
        return None
    return "names passes that may run a program or open a file"


def unescaped(literal: str) -> str:
    """The content of an MLIR string literal."""
    named = {"n": "\n", "t": "\t"}
    return re.sub(
        r"\\(?:([0-9A-Fa-f]{2})|(.))",
        lambda found: chr(int(found[1], 16)) if found[1] else named.get(found[2], found[2]),
        literal,
    )
