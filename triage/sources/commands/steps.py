"""Finds the commands that a report shows, with its shell variables filled in."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from triage.core.case import Command, Ending, FileCheck
from triage.projects import arguments
from triage.projects.iree.calls import MODULE_FLAGS, as_called_now, is_run_flag
from triage.projects.iree.tools import COMPILER, MODULE_RUNNERS, OPTIMIZER, RUN_MLIR, RUNTIME
from triage.projects.table import PROJECTS
from triage.sources.commands.shell import read_words
from triage.sources.text.document import Document, line_before
from triage.sources.text.reported_outcome import ReportedOutcome
from triage.system.errors import TriageError

_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:\$ )?(?:export |set )?(\w+)=(?:"([^"]{0,4000})"|'([^']{0,4000})'"""
    r"""|\(([^()]{0,4000})\)|(\S+))[ \t]*$"""
    r"""|\bfor (\w+) in ([\w ,.=-]{1,200}?)[ ]?(?:;|\n\s{0,9}do\b)""",
    re.MULTILINE,
)
_VARIABLE = re.compile(r"\$\{(\w+)(?:\[@\]|\?)?\}|\$(\w+)")
_LONGEST_VALUE = 8000
_MOST_USES = 16


def _variables(text: str) -> dict[str, list[str]]:
    """Shell variables that the report sets. A loop's has several values."""
    variables: dict[str, list[str]] = {}
    for found in _ASSIGNMENT.finditer(text):
        if found[1]:
            value = next((group for group in found.groups()[1:5] if group), "")
            value = _filled_in(value.replace("\\\n", " "), variables, 0)
            variables[found[1]] = [value[:_LONGEST_VALUE]]
        elif values := found[7].split()[:8]:
            variables[found[6]] = values
    return variables


def _filled_in(text: str, variables: dict[str, list[str]], turn: int) -> str:
    def value(found: re.Match[str]) -> str:
        values = variables.get(found[1] or found[2], [found[0]])
        return values[turn % len(values)]

    return _VARIABLE.sub(value, text, _MOST_USES)


def _expansions(words: Sequence[str], variables: dict[str, list[str]]) -> Iterator[list[str]]:
    """A command's words with the variables filled in, once for each turn of a loop."""
    used = (braced or plain for braced, plain in _VARIABLE.findall(" ".join(words)))
    for turn in range(max((len(variables[name]) for name in used if name in variables), default=1)):
        expanded: list[str] = []
        for word in words:
            text = _filled_in(word, variables, turn)
            is_split = _VARIABLE.fullmatch(word)
            expanded += (piece.strip("\"'") for piece in text.split()) if is_split else [text]
        yield expanded


FILECHECK, CHECKED_FILE = FileCheck.tool, "--input-file"
_ANY_FILECHECK = r"(?:FileCheck|filecheck)(?:-\d+)?"
KNOWN_COMPILERS = "|".join(filter(None, (project.tools_in_reports for project in PROJECTS)))
OTHER_TOOLS = "|".join((RUN_MLIR, *MODULE_RUNNERS, _ANY_FILECHECK))
"""The tools that can be a step besides the compilers."""
FlagFile = Callable[[str], str | None]
"""Gives the text of a flag file by its name, if the report has it."""
ANY_COMPILER = rf"{KNOWN_COMPILERS}|\w[\w-]{{0,60}}-opt(?:-\d+)?"


@dataclass(frozen=True)
class PastedCommand:
    """A command as the report has it: its paths are neither checked nor moved yet."""

    start: int
    end: int
    command: Command
    input: str | None = None
    output: str | None = None
    program: str | None = None
    """The IR itself, where a script passes it as a string."""
    expected: tuple[str, ...] = ()
    logged: bool = False
    """A tool printed it as it failed."""
    piped: bool = False
    """It reads from a pipe."""
    follows: bool = False
    """That pipe comes straight from the step before it, and not from some other program."""
    before: tuple[Command, ...] = ()
    """The tools that its input has been through."""
    ends: Ending = Ending.SUCCESS
    checks: FileCheck | None = None
    joins_errors: bool = False
    """Its errors go where its output does, as with `2>&1`."""
    notes: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    """Notes on what the reporter's command had, and this one has not."""
    reported: ReportedOutcome = ReportedOutcome.UNSAID

    @property
    def is_run(self) -> bool:
        """Whether it runs a module, as opposed to compiling one."""
        return self.command.tool in MODULE_RUNNERS


_LOGGED = re.compile(r"(?:Program arguments|Invoked with|FAILED):[^\n]*\n?[^\n]*\Z")
_PIPED = re.compile(r"(?<!\|)\|&?(?:\s|\\|//|RUN:)*(?:not (?:--crash )?)?\Z")
_JOINT = r"(?:[\s\\)]|//|RUN:)*+"
_ONLY_A_PIPE = re.compile(rf"{_JOINT}\|&?{_JOINT}(?:not (?:--crash )?)?")
# Only where a command begins, since prose has the word too.
_NEGATED = re.compile(r"(?:^|[|;&($]|RUN:)[ \t]*not[ \t]+(--crash[ \t]+)?\Z", re.MULTILINE)
_NAMES_A_FILE = re.compile(r"\.(?:mlir|vmfb|onnx)|%[st]")
_CAT = re.compile(r"\bcat (\S+) ?\|\s*\Z")
_UNKNOWN_VALUE = re.compile(r"=.*\$[\w{(]|=<[a-z][^<>]*>$")
# `$DIR/x.npy` can still be found by its name, and `main$async` is no variable.
_USABLE = re.compile(r"\$\{?\w+\}?/[^$]+$|\w\$[a-z]|^--module")
_INFORMING = ("--help", "--version", "--list_", "--dump_devices", "--iree-hal-list")
_XCOMPILER = re.compile(r"^--?Xcompiler(?:$|(,)-{0,2})")
_MOST_COMMANDS = 200


def find_steps(document: Document, flag_file: FlagFile, compilers: str) -> list[PastedCommand]:
    """Each command in the text. `compilers` matches the names of the tools that read IR."""
    text = document.text
    tools = re.compile(
        rf"(?<![A-Za-z\d_.-])(?:({compilers}|{OTHER_TOOLS})(?:\.exe)?"
        r"""["']?|(?<=// )configuration:)(?=[\s;|)`]|\\\n|</|[.,]?(?:\s|\Z))"""
    )
    variables = _variables(text) if "$" in text else {}
    steps: list[PastedCommand] = []
    position = 0
    for tool in islice(tools.finditer(text), 5 * _MOST_COMMANDS):
        if tool.start() < position or len(steps) >= _MOST_COMMANDS:
            continue
        words, end, output = read_words(text, tool.end(), fenced=document.is_fenced(tool.start()))
        name = tool[1] or OPTIMIZER
        if words and arguments.tool_name(words[0]) == name:
            continue  # "Invoked with:" prints the tool's name and then its path.
        folder = re.split(r"[\s`|]", line_before(text, tool.start()))[-1]
        start = max(position, tool.start() - len(folder))
        place = _place(text, start, end, output)
        if steps and _ONLY_A_PIPE.fullmatch(text, position, start):
            place = replace(place, follows=True)
        for argv in _expansions(words, variables):
            found = list(steps_of([name, *argv], place, flag_file))
            steps += found
            position = end if found else position
    return steps


def _place(text: str, start: int, end: int, output: str | None) -> PastedCommand:
    """What the surroundings tell of a command."""
    before = text[max(0, start - 300) : start]
    source = _CAT.search(before)
    logged, negated = _LOGGED.search(before), _NEGATED.search(before)
    return PastedCommand(
        start,
        end,
        Command(""),
        input=source[1] if source else None,
        output=output,
        logged=bool(logged and ("\n" not in logged[0] or not logged[0].startswith("Program"))),
        piped=not source and bool(_PIPED.search(before)),
        ends=(Ending.CRASH if negated[1] else Ending.ERROR) if negated else Ending.SUCCESS,
        joins_errors="2>&1" in text[start:end] or text[end : end + 9].lstrip().startswith("|&"),
    )


def steps_of(argv: list[str], place: PastedCommand, read: FlagFile) -> Iterator[PastedCommand]:
    """The compile and run steps that one command line stands for."""
    lacks = list(place.lacks)

    def flag_file(name: str) -> str:
        if (text := read(name)) is None:
            lacks.append(f"The flag file {name} did not come with the report, and was left out.")
        return text or ""

    try:
        invocation = arguments.parse(_without_xcompiler(argv), flag_file)
    except TriageError:
        return
    flags = list(map(as_called_now, invocation.command.flags))
    unknown = [flag for flag in flags if _UNKNOWN_VALUE.search(flag) and not _USABLE.search(flag)]
    lacks += [f"Left out {flag}: the report does not give its value." for flag in unknown]
    command = Command(invocation.command.tool, tuple(f for f in flags if f not in unknown))
    inputs = [name for name in invocation.inputs if name != "-"]
    is_mention = not command.flags and not any(map(_NAMES_A_FILE.search, inputs))
    if (is_mention and not place.piped) or any(flag.startswith(_INFORMING) for flag in flags):
        return
    if re.fullmatch(_ANY_FILECHECK, command.tool):  # What follows its own file was given with `<`.
        command = Command(FILECHECK, command.flags).setting(
            *(f"{CHECKED_FILE}={name}" for name in inputs[1:])
        )
        del inputs[1:]
    inputs.sort(key=lambda name: ".mlir" not in name)
    step = replace(place, command=command, output=invocation.output or place.output)
    step = replace(step, input=next(iter(inputs), place.input), lacks=tuple(lacks))
    if command.tool in MODULE_RUNNERS:
        modules = arguments.modules_run(invocation)
        lacks += [f"Left out the module {name}: only the last one is run." for name in modules[:-1]]
        run = command.without(*MODULE_FLAGS)
        yield replace(step, command=run, input=next(reversed(modules), None), lacks=tuple(lacks))
    elif command.tool == RUN_MLIR:
        note = f"{RUN_MLIR} was read as {COMPILER} followed by {RUNTIME}."
        compiling, run = split_by_tool(command)
        yield replace(step, command=compiling, notes=(*step.notes, note), ends=Ending.SUCCESS)
        yield replace(step, command=run, input=None, piped=False, follows=False)
    else:
        yield step


def split_by_tool(command: Command) -> tuple[Command, Command]:
    """The compile command and the run command whose flags are mixed in this one."""
    compiling = tuple(flag for flag in command.flags if not is_run_flag(flag))
    return Command(COMPILER, compiling), Command(RUNTIME, tuple(filter(is_run_flag, command.flags)))


def _without_xcompiler(argv: Sequence[str]) -> list[str]:
    words = (_XCOMPILER.sub(lambda found: "--" if found[1] else "", word) for word in argv)
    return [word for word in words if word and not (word == "--" and argv[0] == RUN_MLIR)]
