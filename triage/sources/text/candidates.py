"""The programs that a report offers, other ways to read each, and which a command was given."""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from triage.projects.flag_roles import Role, bare_name, mentions
from triage.projects.mlir_driver import BYTECODE_MAGIC
from triage.sources.commands.steps import PastedCommand
from triage.sources.fetch.attachments import UPLOAD_SUFFIX, Attachments, names_in
from triage.sources.source import program_file
from triage.sources.text.document import Document, Span
from triage.sources.text.ir_blocks import Flaw, IrBlock, find_blocks
from triage.sources.text.reported_outcome import ReportedOutcome, outcome_at
from triage.system.errors import TriageError

_IR_SUFFIX = re.compile(r"\.mlir(?:bc)?\b")
_HEAD = 1 << 20
_MOST_FILES = 20
_ALIAS = re.compile(r"^[ \t]*([#!][\w$.-]+) ?= ?\S.*", re.MULTILINE)
_USED_ALIAS = re.compile(r"[#!][A-Za-z_][\w$]*(?![\w.<])")
_CALLED = re.compile(r"\bcall (@[\w$.]+)\(")
_LOCATION_ALIAS = re.compile(r" ?loc\((#\w+)\)")
_MARKDOWN_ESCAPE = re.compile(r"\\([_<>#*\[\]])")
_NARROWEST_TERMINAL = 72
_MOST_ALIASES = 1000
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


@dataclass(frozen=True)
class Candidate:
    """A program that a command may have been given. With a `path`, `text` is its beginning."""

    origin: str
    text: str
    path: Path | None = None
    name: str | None = None
    start: int = 0
    end: int = 0
    reported: ReportedOutcome = ReportedOutcome.UNSAID
    notes: tuple[str, ...] = ()


def from_blocks(
    document: Document, gaps: Sequence[Span], blocks: list[IrBlock], steps: list[PastedCommand]
) -> Iterator[Candidate]:
    """The candidates among a report's blocks of IR.

    A pass dump counts only where the report says that it is the input of a command.
    """
    inputs = {bare_name(step.input) for step in steps if step.input}
    ends = [*(block.end for block in blocks), *(step.end for step in steps)]
    runs_a_pass = bool(steps) and all(step.command.tool.endswith("-opt") for step in steps)
    usable = []
    for block in blocks:
        name = _name_of(document, block, max((e for e in ends if e <= block.start), default=0))
        is_before_pass = runs_a_pass and len(blocks) == 1 and "Dump Before" in block.text[:200]
        is_input = block.flaw is Flaw.DUMP and (name in inputs or is_before_pass)
        if is_input or block.flaw in (None, Flaw.UNCLOSED):
            usable.append((block, name))
    for at, (block, name) in enumerate(usable):
        ordinal = _ORDINALS[at] if at < len(_ORDINALS) else f"no. {at + 1}"
        origin = f"the {ordinal} IR block" if len(usable) > 1 else "the IR block"
        notes = (f"Added the closing braces that {origin} lacks.",) * (block.flaw is Flaw.UNCLOSED)
        said = outcome_at(document, gaps, block.start)
        yield Candidate(origin, block.text, None, name, block.start, block.end, said, notes)


def _name_of(document: Document, block: IrBlock, floor: int) -> str | None:
    """The file name in the block's first comment, or in the lines that lead up to it."""
    if comment := re.match(r"// ?(?:\w+: )?(\S+\.mlir)\b", block.text):
        return bare_name(comment[1])
    lead = document.text[max(floor, block.start - 300) : block.start].split("\n")
    line = next((line for line in reversed(lead) if re.search(r"\w\W+\w", line)), "")
    return None if ": error" in line else next(reversed(names_in(line, _IR_SUFFIX)), None)


def from_files(text: str, files: Attachments, steps: list[PastedCommand]) -> Iterator[Candidate]:
    """The files that the report names or links to, if they hold IR."""
    names = [step.input for step in steps if step.input and not step.is_run]
    names += names_in(text, _IR_SUFFIX)[:_MOST_FILES]
    names += [path.name.removesuffix(UPLOAD_SUFFIX) for path in files.fetched]
    first_spellings: dict[str, str] = {}
    for name in names:
        first_spellings.setdefault(bare_name(name), name)
    for name, given in first_spellings.items():
        if (path := files.find(given)) and (head := head_if_ir(path)) is not None:
            yield Candidate(f"the file {name}", head, path, name)


def only_one_beside(attachments: Attachments, steps: list[PastedCommand]) -> Iterator[Candidate]:
    """The one file of IR in the report's folder, for a command that names no input."""
    if attachments.beside and steps and not any(s.input for s in steps if not s.is_run):
        names = [path.name for path in islice(attachments.beside.glob("*.mlir*"), 2)]
        for found in from_files(names[0], attachments, []) if len(names) == 1 else ():
            yield replace(found, notes=(f"Took {names[0]} for the file that the report means.",))


def head_if_ir(path: Path) -> str | None:
    """The beginning of a file that is one program; empty for bytecode."""
    try:
        program_file(str(path))
    except TriageError:
        return None
    with path.open("rb") as stream:
        head = stream.read(_HEAD)
    if head.startswith(BYTECODE_MAGIC):
        return ""
    text = head.decode(errors="replace")
    first = next(find_blocks(text[:100_000]), None)
    if first and first.flaw in (Flaw.DUMP, Flaw.ECHO) and "IR Dump" in text[first.end :]:
        return None
    return text if path.suffix == ".mlir" or (first and not text[: first.start].strip()) else None


def programs_for(
    step: PastedCommand, candidates: Sequence[Candidate], steps: Sequence[PastedCommand]
) -> list[Candidate]:
    """What `step` may have compiled, the likeliest first."""
    if step.program is not None:
        return [Candidate("the IR in the script", step.program, start=step.start, end=step.end)]
    if around := [c for c in candidates if c.start <= step.start < c.end and not c.path]:
        return around
    wanted = bare_name(step.input) if step.input else None
    other_inputs = {bare_name(other.input) for other in steps if other.input} - {wanted}
    found = (m for other in steps for flag in other.command.flags for m in mentions(flag))
    libraries = {bare_name(mention.text) for mention in found if mention.role is Role.READS}
    usable = [c for c in candidates if not (libraries and (c.name in libraries or _is_library(c)))]
    free = [candidate for candidate in usable if candidate.name not in other_inputs]

    def likelihood(candidate: Candidate) -> tuple[bool, bool, int]:
        distance = min(abs(step.start - candidate.end), 2 * abs(candidate.start - step.end))
        works = candidate.reported is ReportedOutcome.GOOD
        is_other = wanted is None or candidate.name != wanted
        return is_other, works and step.reported is not ReportedOutcome.GOOD, distance

    return sorted(free or (usable if wanted is None or step.logged else []), key=likelihood)


def _is_library(candidate: Candidate) -> bool:
    return "transform.named_sequence" in candidate.text and "func.func" not in candidate.text


def alias_lines(text: str) -> list[str]:
    """The lines that define an alias, such as `#map = affine_map<...>`."""
    return [found[0].strip() for found in _ALIAS.finditer(text)][:_MOST_ALIASES]


def readings(program: str, spare_ir: Sequence[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yields the text after each repair that changes it, and a note for each repair so far.

    `spare_ir` is the report's other IR.
    """
    notes: tuple[str, ...] = ()
    for repair, note in _REPAIRS:
        if (repaired := repair(program, spare_ir)) != program:
            program, notes = repaired, (*notes, note)
            yield program, notes


def _unescaped(program: str, _spare_ir: Sequence[str]) -> str:
    plain = re.sub(r"&(?:lt|gt|amp|quot|#\d+);", lambda entity: html.unescape(entity[0]), program)
    return _MARKDOWN_ESCAPE.sub(r"\1", plain)


def _unwrapped(program: str, _spare_ir: Sequence[str]) -> str:
    """A terminal breaks every long line at one column."""
    lengths = Counter(map(len, program.split("\n")))
    width = max(lengths)
    if width < _NARROWEST_TERMINAL or lengths[width] < 2:
        return program
    return re.sub(rf"(?m)^(.{{{width}}})\n(?!  +(?:%|return|\}}))", r"\1", program)


def _with_callees(program: str, spare_ir: Sequence[str]) -> str:
    for name in dict.fromkeys(_CALLED.findall(program)):
        defined = re.compile(rf"\bfunc (?:\w+ )?{re.escape(name)}\(")
        if not defined.search(program):
            program += next(filter(defined.search, spare_ir), "")
    return program


def _with_aliases(program: str, spare_ir: Sequence[str]) -> str:
    known = {m[1]: m[0].strip() for text in reversed(spare_ir) for m in _ALIAS.finditer(text)}
    for _ in known:
        missing = set(_USED_ALIAS.findall(program)) - set(_ALIAS.findall(program))
        if not (lines := [known[name] for name in sorted(missing & known.keys())]):
            break
        program = "\n".join([*lines, program])
    return program


def _without_lost_locations(program: str, _spare_ir: Sequence[str]) -> str:
    defined = set(_ALIAS.findall(program))
    return _LOCATION_ALIAS.sub(lambda used: used[0] if used[1] in defined else "", program)


_REPAIRS: tuple[tuple[Callable[[str, Sequence[str]], str], str], ...] = (
    (_unescaped, "Undid the HTML or Markdown escapes in the IR."),
    (_with_callees, "Took the functions that the IR calls from another block of the report."),
    (_with_aliases, "Took the aliases that the IR lacks from elsewhere in the report."),
    (_without_lost_locations, "Left out the locations that the IR does not define."),
    (_unwrapped, "Joined the lines of the IR that a terminal had wrapped."),
)
