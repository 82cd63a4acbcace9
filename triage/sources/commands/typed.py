"""The user's own command, as typed after `--`. It is trusted."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from triage.core.case import Call, ToolCase
from triage.execution.gate import OWN
from triage.projects import arguments
from triage.projects.flag_roles import anchored, is_file
from triage.projects.iree.calls import MODULE_FLAGS, call_of
from triage.projects.iree.tools import COMPILER, MODULE_RUNNERS, RUNTIME, TARGET_BACKENDS
from triage.projects.lookup import on_path
from triage.projects.table import is_compiler
from triage.sources.source import Source, program_file
from triage.system.errors import TriageError
from triage.system.files import STDIN

_EXAMPLE = f"{COMPILER} model.mlir {TARGET_BACKENDS}=llvm-cpu"


def read_command(
    argv: Sequence[str], run: str | Sequence[str] | None = None, folder: Path | None = None
) -> Source:
    """Reads the command that the user typed into a source with one case.

    `run` has the values of `--run`. Paths start from `folder`, by default the working one.
    """
    if not argv:
        raise TriageError("No command follows `--`.", f"Put the one that fails there: {_EXAMPLE}")
    _check_tool(argv[0])
    invocation = arguments.parse(
        argv, arguments.read_own_flag_file, lambda word: is_file(Path(word))
    )
    if len(invocation.inputs) > 1:
        raise TriageError(
            f"The command names several inputs: {', '.join(invocation.inputs)}.",
            "Name one, and write each flag as --name=value.",
        )
    name = invocation.inputs[0] if invocation.inputs else STDIN
    call = None if run is None else read_run(run, invocation.output)
    program = program_file(str(folder / name) if folder else name)
    command = anchored(invocation.command, folder or Path.cwd())
    origin = "stdin" if name == STDIN else name
    return Source(
        cases=(ToolCase(program, command, call, origin=origin),),
        typed_tool=argv[0],
        trust=OWN,
        name=program.stem,
        origin=origin,
    )


def read_run(
    texts: str | Sequence[str], compiled_to: str | None = None, folder: Path | None = None
) -> Call:
    """The call that `--run` gives, after those of any earlier `--run`.

    The module under test is the one that was `compiled_to`, else the last. Paths start from
    `folder`, by default the working one.
    """
    texts = [texts] if isinstance(texts, str) else texts
    calls = [_call(text, compiled_to, folder or Path()) for text in texts]
    *before, last = calls
    if before and any(call.launcher.name not in ("", RUNTIME) for call in calls):
        raise TriageError(f"Only {RUNTIME} can make calls in order.", "Give --run once.")
    # One process makes them all, so it has the devices and the parameters of each.
    flags = (flag for call in before for flag in call.flags if flag not in last.flags)
    omitted = dict.fromkeys(each for call in calls for each in call.omitted)
    return replace(
        last,
        flags=(*dict.fromkeys(flags), *last.flags),
        omitted=tuple(omitted),
        before=tuple(before),
    )


def read_prefix(text: str) -> tuple[str, ...]:
    """The words of `--runner`, with a path to its program made absolute."""
    if not (words := arguments.split_words(text)):
        raise TriageError("--runner is empty.", "Write, say, --runner 'taskset -c 0'.")
    return _program(words[0]), *words[1:]


def _call(text: str, compiled_to: str | None, folder: Path) -> Call:
    """The tool's name may be left out."""
    words = arguments.split_words(text)
    if not words or arguments.is_flag(words[0]):
        words.insert(0, RUNTIME)
    if (tool := arguments.tool_name(words[0])) not in MODULE_RUNNERS:
        raise TriageError(
            f"--run takes an {RUNTIME} command, not {words[0]}.",
            f"Write --run '{RUNTIME} --function=main --input=4xf32=1'. What goes before that tool "
            "belongs in --runner, and anything else in --test SCRIPT.",
        )
    invocation = arguments.parse(
        words, lambda name: arguments.read_own_flag_file(str(folder / name))
    )
    modules = [os.path.abspath(each) for each in arguments.modules_run(invocation)]  # noqa: PTH100
    ours = os.path.abspath(compiled_to or "")  # noqa: PTH100
    position = modules.index(ours) if ours in modules else len(modules) - 1
    libraries = (f"{MODULE_FLAGS[0]}={module}" for module in modules[:position])
    step = invocation.command.without(*MODULE_FLAGS).setting(*libraries)
    step = replace(step, tool=_program(words[0]) if os.sep in words[0] else tool)
    omitted = (f"The module {Path(each).name} was not loaded." for each in modules[position + 1 :])
    return replace(call_of(anchored(step, folder.absolute())), omitted=tuple(omitted))


def _program(word: str) -> str:
    on_path(word)  # It says so if there is none.
    return str(Path(word).expanduser().absolute()) if os.sep in word else word


def _check_tool(word: str) -> None:
    tool = arguments.tool_name(word)
    if tool in MODULE_RUNNERS:
        raise TriageError(
            f"{tool} runs a module that is already compiled, and we need its source.",
            f"Put the {COMPILER} command after `--`, and this one in --run '{tool} ...'.",
        )
    if not is_compiler(tool):
        raise TriageError(
            f"{word} is not {COMPILER}, nor an MLIR *-opt or *-translate tool.",
            f"Put one of those first after `--`, as in: {_EXAMPLE}",
        )
