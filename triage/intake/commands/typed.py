"""The user's own command, as typed after `--`. It is trusted."""

from collections.abc import Sequence
from pathlib import Path

from triage.errors import TriageError
from triage.files import decode
from triage.intake.commands import arguments
from triage.intake.programs import STDIN, opened, program_file
from triage.intake.source import Source
from triage.model.case import RUNTIME, Case, Command
from triage.projects.flag_roles import anchored, is_file

_MAX_FLAG_FILE = 16 << 20
_EXAMPLE = "iree-compile model.mlir --iree-hal-target-backends=llvm-cpu"


def read_command(argv: Sequence[str], run: str | None = None) -> Source:
    """Reads the command that the user typed into a source with one case.

    `run` is the text of the iree-run-module command that follows, if there is one.
    """
    if not argv:
        raise TriageError("No command follows `--`.", f"Put the one that fails there: {_EXAMPLE}")
    _check_tool(argv[0])
    invocation = arguments.parse(argv, _read_flag_file, lambda word: is_file(Path(word)))
    if len(invocation.inputs) > 1:
        raise TriageError(
            f"The command names several inputs: {', '.join(invocation.inputs)}.",
            "Name one, and write each flag as --name=value.",
        )
    name = invocation.inputs[0] if invocation.inputs else STDIN
    run_step = None if run is None else read_run(run)
    program = program_file(name)
    origin = "stdin" if name == STDIN else name
    return Source(
        cases=(Case(program, anchored(invocation.command, Path.cwd()), run_step, origin=origin),),
        typed_tool=argv[0],
        name=program.stem,
        origin=origin,
    )


def read_run(text: str) -> Command:
    """Reads the value of `--run` into a run step. The tool's name may be left out."""
    words = arguments.split_words(text)
    if not words or arguments.is_flag(words[0]):
        words.insert(0, RUNTIME)
    if arguments.tool_name(words[0]) not in arguments.MODULE_RUNNERS:
        raise TriageError(
            f"--run takes an {RUNTIME} command, not {words[0]}.",
            f"Write --run '{RUNTIME} --function=main --input=4xf32=1', or use --test SCRIPT.",
        )
    command = arguments.parse(words, _read_flag_file).command
    return anchored(arguments.as_run_step(command), Path.cwd())


def parse_flags(text: str) -> tuple[str, ...]:
    """Splits compiler flags that were given as one quoted argument."""
    words = arguments.split_words(text)
    if words and arguments.is_compiler(arguments.tool_name(words[0])):
        del words[0]
    invocation = arguments.parse(["flags", *words], _read_flag_file)
    stray = [word for word in invocation.inputs if not word.endswith(arguments.IR_SUFFIXES)]
    if stray:
        raise TriageError(f"{stray[0]} is not a flag.", "Write each flag as --name=value.")
    return anchored(invocation.command, Path.cwd()).flags


def _check_tool(word: str) -> None:
    tool = arguments.tool_name(word)
    if tool in arguments.MODULE_RUNNERS:
        raise TriageError(
            f"{tool} runs a module that is already compiled, and we need its source.",
            f"Put the iree-compile command after `--`, and this one in --run '{tool} ...'.",
        )
    if not arguments.is_compiler(tool):
        raise TriageError(
            f"{word} is not iree-compile, iree-opt or another MLIR *-opt tool.",
            f"Put one of those first after `--`, as in: {_EXAMPLE}",
        )


def _read_flag_file(name: str) -> str:
    with opened(name) as stream:
        text = decode(stream.read(_MAX_FLAG_FILE))
    if text is None:
        raise TriageError(f"The flag file {name} is binary.", "Name a text file of flags.")
    return text
