"""An .mlir file that says how it is run: by `// RUN:` lines, or as a crash reproducer.

lit's own reader needs a test suite's configuration, and puts no limit on what a line expands to.
"""

import mmap
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from triage.core.case import Call
from triage.execution.gate import Trust
from triage.projects.flag_roles import bare_name, rewritten
from triage.projects.iree.tools import COMPILER, TARGET_BACKENDS
from triage.sources.attempts import MOST_STEPS, Contents
from triage.sources.cases import make_cases
from triage.sources.commands import pipes
from triage.sources.commands.steps import ANY_COMPILER, KNOWN_COMPILERS, OTHER_TOOLS, PastedCommand
from triage.sources.fetch.attachments import Attachments
from triage.sources.source import Source, program_file
from triage.sources.text.candidates import Candidate, from_files
from triage.sources.text.document import Document
from triage.system.errors import NeedsConsentError, NoCommandError, TriageError

_DIRECTIVE = re.compile(r"(RUN|(?:RE)?DEFINE):(.*)|END\.[ \t]*$", re.MULTILINE)
_UNMARKED_CONTINUATION = re.compile(r"\\\n[ \t]*+//(?=[ \t]*+-)")
_DEFINITION = re.compile(r"\s*+(%\{[\w:-]++\})\s*+=(.*)")
_BRANCH = r"%\{((?:(?!%if |%\}).)*+)%\}"
_INNERMOST_IF = re.compile(rf"%if [^%]*+{_BRANCH}(?:\s*+%else\s*+{_BRANCH})?")
_PATH = re.compile(r"%[/:]([sSpt])|%\{/?([sSpt]):real\}")
_MOST_DIRECTIVES = 1000
_LONGEST_LINE = 100_000
_DEEPEST_IF = 8


def run_commands(text: str) -> list[str]:
    """The shell command of each `RUN:` line, with lit's definitions expanded.

    Paths stay `%s`, `%S`, `%p` and `%t`. A line with `%if` is given once for each branch.
    """
    commands: list[str] = []
    definitions: dict[str, str] = {}
    for keyword, line in _directives(text):
        if keyword == "RUN":
            # Which features the suite has is in its configuration, which is code.
            lines = (_expanded(line, definitions, branch) for branch in (1, 2))
            commands += dict.fromkeys(lines)
        elif definition := _DEFINITION.match(line):
            definitions[definition[1]] = definition[2].strip()
    return commands


def _directives(text: str) -> Iterator[tuple[str, str]]:
    """Each keyword with its line, continuations included."""
    line, unwrapped = "", _UNMARKED_CONTINUATION.sub("", text)
    for found in islice(_DIRECTIVE.finditer(unwrapped), _MOST_DIRECTIVES):
        if not found[1]:
            return
        line = (line + found[2].rstrip())[:_LONGEST_LINE]
        if line.endswith("\\"):
            line = line[:-1]
        else:
            yield found[1], line
            line = ""
    if line:
        yield "RUN", line


def _expanded(line: str, definitions: Mapping[str, str], branch: int) -> str:
    """Later definitions are applied first, so each can use those before it."""
    line = line.replace("%%", "\0")
    for _ in range(_DEEPEST_IF):
        line = _INNERMOST_IF.sub(lambda found: found[branch] or "", line)
    for name, value in reversed(list(definitions.items())):
        if len(line) + line.count(name) * len(value) <= _LONGEST_LINE:
            line = line.replace(name, value.replace("%%", "\0"))
    return _PATH.sub(lambda found: f"%{found[1] or found[2]}", line).replace("\0", "%").strip()


_THIS_FILE = "%s"
_QUOTED = re.compile(r"""'[^']*+'|"[^"]*+["]""")
_SEPARATOR = re.compile(r"\|[|&]?|&&|;")
_KNOWN_COMMAND = re.compile(
    r"[\s(]*+(?:not\s+(?:--crash\s+)?)?(?:$|(?:rm|mkdir|cd|true|cat %s\s*$)(?!\S)"
    rf"|(?:\S*/)?(?:{ANY_COMPILER}|{OTHER_TOOLS})(?![\w-]))"
)
_COMMAND_LINES = re.compile(
    rb"//[^\r\n]{0,20}?(?:RUN:|DEFINE:|END\.|configuration:|iree-|CHECK)(?:\\\r?\n|[^\r\n])*+"
    rb"|mlir_reproducer: \{[^\n]*+(?:\n[^\n]*+){0,4}"
)


def read_test(path: Path, label: str, run: Call | None, *, allow_exec: bool) -> Source:
    """Reads a lit test or a crash reproducer into cases.

    The file may have come from a report, so its commands get no more trust than a report's.
    """
    program, folder = program_file(str(path)), path.absolute().parent
    text, attachments = _command_lines(program), Attachments(folder)
    steps = _steps(text, folder, ANY_COMPILER if allow_exec else KNOWN_COMPILERS)
    if not steps and (command := pipes.reproducer_command(text)):
        steps = [PastedCommand(0, 0, command, input=_THIS_FILE)]
    if not steps:
        raise _no_command(label, text, folder)
    others = list(from_files("", attachments, steps))
    steps = [step if step.is_run else _with_input(step, program, others) for step in steps]
    contents = Contents(attachments, steps, [Candidate(label, text, program, _THIS_FILE), *others])
    source = make_cases(contents, run, allow_exec=allow_exec, most=MOST_STEPS)
    lacks = tuple(_lines_not_run(text, len(steps)))
    cases = tuple(replace(case, omitted=(*case.omitted, *lacks)) for case in source.cases)
    source = replace(source, cases=cases, incomplete=(*source.incomplete, *lacks))
    return replace(source, is_test=True, trust=Trust(folder=folder))


def _lines_not_run(text: str, steps: int) -> Iterator[str]:
    if steps > MOST_STEPS:
        yield f"Only the first {MOST_STEPS} commands of the test were run."
    for line in run_commands(text):
        if not all(map(_KNOWN_COMMAND.match, _SEPARATOR.split(_QUOTED.sub("''", line)))):
            yield f"A RUN line has a command that we do not know, and did not run: {line[:100]}"


def _steps(text: str, folder: Path, compilers: str) -> list[PastedCommand]:
    """Those of the `RUN:` lines, else of other comments. Empty if nothing is compiled."""
    comments = re.sub(r"(?m)^//\s*CHECK.*", "", text)
    for commands in (";\n".join(run_commands(text)), comments):
        document = Document(re.sub(r"%[Sp]/", "", commands))
        steps = pipes.find_cases(document, Attachments(folder).text_of, compilers)
        if not all(step.is_run for step in steps):
            return steps
    return []


def _with_input(step: PastedCommand, program: Path, others: Sequence[Candidate]) -> PastedCommand:
    """The step on the file beside the test that it names, else on the test itself."""
    *before, command = (
        rewritten(each, lambda found: program.name if found.text == _THIS_FILE else found.text)
        for each in (*step.before, step.command)
    )
    step = replace(step, before=tuple(before))
    name = step.input or ""
    if any(other.name == bare_name(name) and other.path != program.resolve() for other in others):
        return replace(step, command=command, checks=None)  # That file has no CHECK lines.
    lacks = step.lacks
    if name.startswith("%t") or (step.piped and not name):
        lacks += (f"{command.tool} was given the test itself, not what another program makes.",)
    return replace(step, command=command, input=_THIS_FILE, lacks=lacks)


def _command_lines(program: Path) -> str:
    """Only the lines that say how to run the file, since the rest may be gigabytes of weights."""
    with program.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        lines: list[bytes] = _COMMAND_LINES.findall(data)
    return b"\n".join(lines).decode(errors="replace").replace("\r", "") + "\n"


def _no_command(label: str, text: str, folder: Path) -> TriageError:
    if steps := _steps(text, folder, ANY_COMPILER):
        return NeedsConsentError(
            f"{label} calls {steps[0].command.tool}, which is not a known MLIR tool.",
            "If you trust it, pass --allow-exec.",
        )
    example = f"-- {COMPILER} {label} {TARGET_BACKENDS}=llvm-cpu"
    next_step = f"Put the command that fails after `--`, as in: {example}"
    if "RUN:" in text:
        cause = f"No `// RUN:` line of {label} calls {COMPILER} or a known MLIR *-opt tool."
        return TriageError(cause, next_step)
    cause = f"{label} is IR with no command: it has no `// RUN:` line and no reproducer pipeline."
    return NoCommandError(cause, next_step)
