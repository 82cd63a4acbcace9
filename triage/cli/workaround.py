"""`iree-triage workaround`"""

import itertools
import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from triage.cli.request import SETTINGS, Request, positive, taking_a_source
from triage.system.progress import counted

if TYPE_CHECKING:
    from triage.diagnosis.workarounds.search import Workaround
    from triage.workflows.workaround import Workarounds

_MOST_NOTES = 4


def register(app: typer.Typer) -> None:
    example = (
        "Example: iree-triage workaround -- iree-compile model.mlir --iree-hal-target-device=vulkan"
    )
    app.command(epilog=example, context_settings=SETTINGS)(taking_a_source(workaround))


def workaround(
    request: Request,
    max_time: Annotated[
        float | None,
        Option(metavar="S", callback=positive, help="Stop searching then, with what was found."),
    ] = None,
) -> None:
    """What can I change to get on? Tries flags, releases and targets on the whole model."""
    from triage.cli.output import print_json
    from triage.workflows import workaround as workflow

    with request.working() as options:
        answer = workflow.workaround(request.source, options, max_time=max_time)
    if request.as_json:
        print_json(_as_json(answer, request))
    else:
        _say(answer, request)
    raise typer.Exit(0 if answer.found else 1)


def _argv(found: "Workaround", request: Request) -> list[str]:
    """The whole command, with the input and the output as the user has named them."""
    from triage.report.steps import output_name

    program, output = found.case.program, output_name(found.case.command)
    words = [request.source] if isinstance(request.source, str) else request.source
    for flag, following in itertools.pairwise([*words, ""]):
        if named := re.fullmatch(r"--?o(?:=(.+))?", flag):
            output = named[1] or following
    spellings = (*words, *(str(Path(word, program.name)) for word in words[:1]))
    typed = (word for word in spellings if Path(word).absolute() == program.absolute())
    return found.case.argv(next(typed, program.name), output)


def _as_json(answer: "Workarounds", request: Request) -> dict[str, object]:
    from triage.report.json_forms import failure_json

    return {
        "toolchain": answer.seen.runner.toolchain.version,
        "failure": failure_json(answer.seen.failure),
        "workarounds": [
            {
                "kind": each.extent.kind,
                "toolchain": each.toolchain,
                "argv": _argv(each, request),
                "ran": each.seen.ran,
                "compared": each.seen.compared,
                "change": _summary(each),
                "cost": _cost(each),
                "evidence": each.seen.evidence,
            }
            for each in answer.found
        ],
        "tried": answer.tried,
        "finished": answer.finished,
        "notes": answer.notes,
        "seconds": round(answer.seconds, 2),
    }


def _summary(found: "Workaround") -> str:
    return ", and ".join(change.summary for change in found.changes)


def _cost(found: "Workaround") -> str:
    return " ".join(dict.fromkeys(change.cost for change in found.changes if change.cost))


def _say(answer: "Workarounds", request: Request) -> None:
    from triage.cli.output import say
    from triage.core.kinds.wording import headline

    toolchain = answer.seen.runner.toolchain
    say(f"On {toolchain.description}: {headline(answer.seen.failure)}", "bold")
    for number, each in enumerate(answer.found, 1):
        summary = _summary(each)
        say(f"\n{number}. {summary[0].upper()}{summary[1:]}", "bold")
        if each.toolchain != toolchain.version:
            names = "iree" if each.toolchain.startswith("20") else "iree-base"
            wheels = (f"{names}-{part}=={each.toolchain}" for part in ("compiler", "runtime"))
            say(f"   $ pip install {' '.join(wheels)}", "cyan")
        say(f"   $ {shlex.join(_argv(each, request))}", "cyan")
        say(f"   {each.seen.evidence} {_cost(each)}".rstrip())
    say()
    for note in answer.notes[:_MOST_NOTES]:
        say(f"Note: {note}", "dim")
    ending = "" if answer.finished else " --max-time cut the search short."
    say(f"{counted(answer.tried, 'change')} tried in {answer.seconds:.0f} s.{ending}")
    if not answer.found:
        say("None of them works. `reduce --all` lists what stands in the way.", "bold")
