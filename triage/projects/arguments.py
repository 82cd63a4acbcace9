"""A command line's words, sorted into tool, flags, input and output."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from triage.core.case import Command, flag_name
from triage.projects.flag_roles import anchored, bare_name, role_of
from triage.projects.iree.calls import MODULE_FLAGS
from triage.projects.table import is_compiler
from triage.projects.toolchain import tool_at
from triage.system.errors import TriageError
from triage.system.files import decode, opened
from triage.system.host.table import HOST

IR_SUFFIXES = (".mlir", ".mlirbc")

_FLAG = re.compile(r"--?[A-Za-z]")
_ATTACHED_OUTPUT = re.compile(r"-o[^=]*(?:/[^=]*|\.(?:vmfb|mlir|mlirbc))")
_ALWAYS_VALUED = ("--o", "--pass-pipeline", "--flagfile", *MODULE_FLAGS)
_FLAG_FILE = ("--flagfile", "-flagfile")
_MAX_FLAG_FILES = 64
_MAX_FLAG_FILE = 16 << 20

ReadText = Callable[[str], str]


@dataclass(frozen=True)
class Invocation:
    """A command with its input and output paths, which are still as they were written."""

    command: Command
    inputs: tuple[str, ...] = ()
    output: str | None = None


def tool_name(word: str) -> str:
    """The tool that a word names, without its folder or `.exe`."""
    return tool_at(bare_name(word))


def is_flag(word: str) -> bool:
    return _FLAG.match(word) is not None


def split_words(text: str) -> list[str]:
    """The words that a shell would make of `text`, with nothing expanded."""
    text = text.replace("\\\n", " ")
    try:
        # On Windows a backslash is part of a path, unless a quote follows it.
        return shlex.split(text if HOST.has_shell else re.sub(r"""\\(?!["'])""", "/", text))
    except ValueError as error:
        raise TriageError(
            f"Cannot split {text[:80]!r} into arguments: {str(error).lower()}.",
            "Check its quotes.",
        ) from error


def parse(
    argv: Sequence[str],
    read_flag_file: ReadText,
    is_input: Callable[[str], bool] = lambda word: False,
) -> Invocation:
    """Sorts a command line into tool, flags, inputs and output, with flag files expanded.

    `is_input` tells an input with an unusual name from the value in `--flag value`.
    """
    words = list(_with_flag_files(argv[1:], read_flag_file, []))
    ends_flags = words.index("--") if "--" in words else len(words)
    flags: list[str] = []
    inputs = words[ends_flags + 1 :]
    undecided: dict[int, str] = {}
    open_flag = False
    for word in words[:ends_flags]:
        if is_flag(word):
            flags.append(_long_form(word))
        elif not open_flag:
            inputs.append(word)
        elif flags[-1] in _ALWAYS_VALUED or role_of(flags[-1]):
            flags[-1] += f"={word}"
        elif word in ("-", "%s") or word.endswith((*IR_SUFFIXES, ".vmfb")):
            inputs.append(word)
        else:
            undecided[len(flags) - 1] = word
        open_flag = is_flag(word) and "=" not in flags[-1]
    for position, word in undecided.items():
        if not inputs and is_input(word):
            inputs.append(word)
        else:
            flags[position] += f"={word}"
    command = Command(tool_name(argv[0]), tuple(flags))
    return Invocation(command.without("--o"), tuple(inputs), command.value("--o"))


def parse_flags(text: str) -> tuple[str, ...]:
    """Compiler flags that the user gives as one quoted argument."""
    words = split_words(text)
    if words and is_compiler(tool_name(words[0])):
        del words[0]
    invocation = parse(["flags", *words], read_own_flag_file)
    if stray := [word for word in invocation.inputs if not word.endswith(IR_SUFFIXES)]:
        raise TriageError(f"{stray[0]} is not a flag.", "Write each flag as --name=value.")
    return anchored(invocation.command, Path.cwd()).flags


def read_own_flag_file(name: str) -> str:
    """The text of a flag file that the user has named."""
    with opened(name) as stream:
        text = decode(stream.read(_MAX_FLAG_FILE))
    if text is None:
        raise TriageError(f"The flag file {name} is binary.", "Name a text file of flags.")
    return text


def modules_run(invocation: Invocation) -> list[str]:
    """The compiled modules that a run command loads, by flag or as arguments."""
    named = (invocation.command.values(name) for name in MODULE_FLAGS)
    return [*(module for modules in named for module in modules), *invocation.inputs]


def _long_form(word: str) -> str:
    if _ATTACHED_OUTPUT.fullmatch(word):
        return f"--o={word[2:]}"
    flag = "--" + word.lstrip("-")
    return "--pass-pipeline" + flag[3:] if flag_name(flag) == "--p" else flag


def _with_flag_files(words: Sequence[str], read: ReadText, opened: list[str]) -> Iterator[str]:
    previous = ""
    for word in words:
        is_value = is_flag(previous) and "=" not in previous and role_of(previous)
        if word.startswith("@") and not is_value:
            yield from _with_flag_files(split_words(_open(word[1:], read, opened)), read, opened)
        elif ("=" in word and flag_name(word) in _FLAG_FILE) or previous in _FLAG_FILE:
            lines = _open(word.split("flagfile=", 1)[-1], read, opened).splitlines()
            yield from _with_flag_files(list(map(_unquoted, lines)), read, opened)
        elif word and word not in _FLAG_FILE:
            yield word
        previous = word


def _open(name: str, read: ReadText, opened: list[str]) -> str:
    """The text of a flag file, without its comment lines."""
    opened.append(name)
    if len(opened) > _MAX_FLAG_FILES:
        raise TriageError(f"The flag file {name} includes itself.", "Remove that line from it.")
    lines = (line.strip() for line in read(name).splitlines())
    return "\n".join(line for line in lines if not line.startswith(("#", "//")))


def _unquoted(line: str) -> str:
    return re.sub(r"""^([^=]*=)(["'])(.*)\2$""", r"\1\3", line)
