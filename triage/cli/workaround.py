"""`iree-triage workaround`"""

import itertools
import re
import shlex
import shutil
import textwrap
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from triage.cli.options import positive
from triage.cli.output import print_json, say
from triage.cli.request import Request, taking_a_source
from triage.core.kinds.table import headline
from triage.diagnosis.workarounds.search import Workaround, Workarounds
from triage.execution.runner import output_name
from triage.projects.iree.find import installed
from triage.report.json_forms import failure_json
from triage.report.workaround_folder import EXPORT_LINES
from triage.system.progress import counted
from triage.workflows import workaround as workflow

_MOST_NOTES = 4
_OUTPUT = "For a repaired model and its IR. [default: NAME-workaround]"
_NOT_COMPARED = " The model still fails, so this repair's results were not confirmed."


@taking_a_source
def workaround(
    request: Request,
    output: Annotated[Path | None, Option("--output", "-o", metavar="DIR", help=_OUTPUT)] = None,
    max_time: Annotated[
        float | None,
        Option(metavar="S", callback=positive, help="Stop after S seconds, with what was found."),
    ] = None,
) -> None:
    with request.working() as options:
        answer = workflow.workaround(request.source, options, output=output, max_time=max_time)
    if request.as_json:
        print_json(_as_json(answer, request))
    else:
        _say(answer, request)
    raise typer.Exit(0 if answer.found else 1)


def _argv(found: Workaround, request: Request) -> list[str]:
    """The whole command, with the input and the output as the user has named them."""
    program, module = found.case.program, found.repaired and found.seen.module
    output = str(module or output_name(found.case.command))
    words = [request.source] if isinstance(request.source, str) else request.source
    for flag, following in itertools.pairwise([*words, ""]):
        if named := re.fullmatch(r"--?o(?:=(.+))?", flag):
            output = named[1] or following
    spellings = (*words, *(str(Path(word, program.name)) for word in words[:1]))
    typed = (word for word in spellings if Path(word).absolute() == program.absolute())
    tool, *arguments = found.case.argv(next(typed, str(program)), output)
    is_on_path = found.toolchain.folder == installed().folder and shutil.which(tool)
    return [*([tool] if is_on_path else found.toolchain.launcher(tool) or [tool]), *arguments]


def _run_flags(found: Workaround) -> list[str]:
    flags = found.case.call.flags if found.case.call else ()
    return [flag for flag in flags if flag.startswith("--parameters")]


def _as_json(answer: Workarounds, request: Request) -> dict[str, object]:
    return {
        "toolchain": answer.seen.runner.toolchain.version,
        "failure": failure_json(answer.seen.failure),
        "workarounds": [
            {
                "kind": each.extent.kind,
                "toolchain": each.toolchain.version,
                "argv": _argv(each, request),
                "ran": each.seen.ran,
                "compared": each.seen.compared,
                "change": _summary(each),
                "cost": _cost(each),
                "evidence": each.seen.evidence,
                "run_flags": _run_flags(each),
                "model": each.repaired and str(each.repaired.model),
                "module": each.repaired and each.seen.module and str(each.seen.module),
                "export_lines": each.repaired and each.repaired.lines,
            }
            for each in answer.found
        ],
        "repaired": [{"op": op, "by": how} for op, how in answer.repaired],
        "remaining": [{"op": op, "reason": why} for op, why in answer.remaining],
        "tried": answer.tried,
        "finished": answer.finished,
        "notes": answer.notes,
        "seconds": round(answer.seconds, 2),
    }


def _summary(found: Workaround) -> str:
    return ", and ".join(change.summary for change in found.changes)


def _cost(found: Workaround) -> str:
    return " ".join(dict.fromkeys(change.cost for change in found.changes if change.cost))


def _say(answer: Workarounds, request: Request) -> None:
    toolchain = answer.seen.runner.toolchain
    say(f"On {toolchain.description}: {headline(answer.seen.failure)}", "bold")
    for number, each in enumerate(answer.found, 1):
        summary = _summary(each)
        say(f"\n{number}. {summary[0].upper()}{summary[1:]}", "bold")
        if (version := each.toolchain.version) != toolchain.version:
            names = "iree" if version.startswith("20") else "iree-base"
            wheels = (f"{names}-{part}=={version}" for part in ("compiler", "runtime"))
            say(f"   $ pip install {' '.join(wheels)}", "cyan")
        say(f"   $ {shlex.join(_argv(each, request))}", "cyan")
        say(f"   {each.seen.evidence} {_cost(each)}".rstrip())
        if flags := _run_flags(each):
            say(f"   Run the module with {shlex.join(flags)}.")
        if each.repaired:
            say(f"   The repaired model is {each.repaired.model}.")
            say(f"   For your export script, {answer.folder / EXPORT_LINES} has:")
            say(textwrap.indent(each.repaired.lines.rstrip(), "     "), "dim")
    say()
    is_offered = any(each.repaired for each in answer.found)
    for op, how in answer.repaired:
        say(f"Repaired: {op}, by {how}.{'' if is_offered else _NOT_COMPARED}")
    for name, why in answer.remaining:
        say(f"No repair helps{f' {name}' if name else ''}: {why}")
    for note in answer.notes[:_MOST_NOTES]:
        say(f"Note: {note}", "dim")
    ending = "" if answer.finished else " --max-time cut the search short."
    say(f"{counted(answer.tried, 'change')} tried in {answer.seconds:.0f} s.{ending}")
    if not answer.found:
        step = "" if answer.remaining else " `reduce --all` lists what stands in the way."
        say(f"None of them works.{step}", "bold")
