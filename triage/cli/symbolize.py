"""`iree-triage symbolize`."""

from pathlib import Path
from typing import Annotated

import typer

from triage.cli import output
from triage.cli.options import AsJson, FindLinks, Offline, ToolchainName
from triage.core.outcome import Frame
from triage.projects.releases import Downloads
from triage.report.json_forms import frame_json
from triage.workflows import symbolize as workflow
from triage.workflows.symbolize import NamedStack


def symbolize(
    log: Annotated[
        str, typer.Argument(metavar="LOG", help="A log or report with a stack dump; - for stdin.")
    ],
    binaries: Annotated[
        list[Path] | None,
        typer.Option("--binary", metavar="FILE", help="The executable or library that crashed."),
    ] = None,
    toolchain: ToolchainName = None,
    offline: Offline = False,
    find_links: FindLinks = None,
    as_json: AsJson = False,
) -> None:

    text = workflow.read_log(log)
    with output.progress() as progress:
        downloads = Downloads(offline, tuple(find_links or ()), progress)
        stacks = workflow.symbolize(
            text, binaries=binaries or (), toolchain=toolchain, downloads=downloads
        )
    answer = next((stack for stack in stacks if not stack.problem), stacks[0])
    if as_json:
        others = [_stack_json(stack) for stack in stacks if stack is not answer]
        output.print_json({**_stack_json(answer), "other_stacks": others})
    else:
        output.say("\n\n".join(map(_stack_text, stacks)))
    raise typer.Exit(1 if answer.problem else 0)


def _stack_json(stack: "NamedStack") -> dict[str, object]:

    frames = [frame_json(frame) for frame in stack.frames]
    return {"toolchain": stack.toolchain, "reason": stack.problem, "frames": frames}


def _stack_text(stack: "NamedStack") -> str:
    lines = [f"Stack from IREE {stack.toolchain}:"] if stack.toolchain else []
    lines += [f"#{frame.index:<3} {_frame_text(frame)}" for frame in stack.frames]
    if any(frame.doubtful for frame in stack.frames):
        lines.append("This build has no symbol table: a nearest export is not the real function.")
    if stack.problem:
        lines.append(f"The frames marked ? could not be named. {stack.problem}")
    return "\n".join(lines)


def _frame_text(frame: Frame) -> str:
    if frame.function and not frame.doubtful:
        place = f" at {frame.file}:{frame.line}" if frame.line else ""
        return f"{frame.function}{place}{' (inlined)' if frame.inlined else ''}"
    words = ["?", frame.module]
    if frame.offset is not None:
        words.append(f"+{frame.offset:#x}")
    elif frame.address is not None:
        words.append(f"{frame.address:#x}")
    if frame.function_start is not None:
        words.append(f"in the function at +{frame.function_start:#x}")
    if frame.doubtful:
        words.append(f"(nearest export: {frame.function})")
    return " ".join(filter(None, words))
