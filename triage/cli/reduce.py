"""`iree-triage reduce`"""

import shlex
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from triage.cli.options import positive
from triage.cli.output import print_json, say
from triage.cli.request import Request, taking_a_source
from triage.cli.showing import run_words, say_blame, say_known
from triage.core.blame import Nature
from triage.execution.runner import output_name
from triage.report.issue import short_text, title
from triage.report.json_forms import blame_json, failure_json
from triage.report.steps import steps
from triage.sources.folder.record import OTHERS, ZIP
from triage.system.errors import TriageError
from triage.system.progress import counted
from triage.workflows import reduce as workflow
from triage.workflows.reduce import AllCases, Reduction

_MOST_LINES_SHOWN = 60
# The keys of the JSON that are fields of the same name.
_KEYS_OF_THE_ANSWER = "folder oracle_calls speculative_calls history stages known"
_KEYS_OF_THE_RECORD = "toolchain ops_before ops_after finished rate targets own_data needs"


@taking_a_source
def reduce(
    request: Request,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", help="The case folder. [default: NAME-reduced]"),
    ] = None,
    test: Annotated[
        Path | None,
        Option(metavar="SCRIPT", help="Your own test: given a candidate's path, exit 0 keeps it."),
    ] = None,
    max_time: Annotated[
        float | None,
        Option(metavar="S", callback=positive, help="Stop after S seconds, with the best case."),
    ] = None,
    every: Annotated[
        bool, Option("--all", help="Go on past each culprit: one case for each distinct failure.")
    ] = False,
) -> None:
    if every and test:
        raise TriageError("--all tells failures apart, which --test cannot.", "Leave one out.")
    try:
        with request.working() as options:
            verb = workflow.reduce_all if every else partial(workflow.reduce, test=test)
            done = verb(request.source, options, output=output, max_time=max_time)
    except workflow.Interrupted as interrupt:
        _show(interrupt.reduction, request)
        raise typer.Exit(130) from None
    _show(done, request)


def _show(done: Reduction | AllCases, request: Request) -> None:
    if request.as_json:
        print_json(_as_json(done) if isinstance(done, Reduction) else _all_as_json(done))
    elif isinstance(done, Reduction):
        _say(done)
    else:
        _say_all(done)


def _all_as_json(done: AllCases) -> dict[str, object]:
    cases = [_as_json(case) | {"op": each.op, "count": each.count} for each, case in done.cases]
    rest = {"rest_passes": done.blockers.rest_passes, "rest": done.blockers.rest}
    return {"folder": str(done.folder), "cases": cases, **rest, "seconds": round(done.seconds, 2)}


def _say_all(done: AllCases) -> None:

    rows = [("Op", "Times", "In the corpus", "Case")]
    for each, case in done.cases:
        known = next((near.folder.name for near in case.known if near.same), "new")
        rows.append((each.op or "?", str(each.count or "?"), known, str(case.folder)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    say(lines[0], "bold")
    for line, (_, case) in zip(lines[1:], done.cases, strict=True):
        say(line)
        say(f"  {title(case.record)}{'' if case.record.finished else ' (cut short)'}", "dim")
    say(f"\n{counted(len(done.cases), 'distinct failure')} in {done.seconds:.1f} s.")
    say(done.blockers.rest, "bold")


def _as_json(done: Reduction) -> dict[str, object]:

    record, case = done.record, done.record.case
    return {
        **{key: getattr(done, key) for key in _KEYS_OF_THE_ANSWER.split()},
        **{key: getattr(record, key) for key in _KEYS_OF_THE_RECORD.split()},
        "seconds": round(done.seconds, 2),
        "argv": case.argv(case.program.name, output_name(case.command)),
        "run_argv": run_words(case),
        "failure": failure_json(record.failure),
        "blame": blame_json(done.blame),
        "other_failures": list(map(failure_json, done.other_failures)),
        "notes": (*record.doubts, *record.notes, *record.lacks),
    }


def _say(done: Reduction) -> None:

    record, case = done.record, done.record.case
    say(title(record), "bold")
    say(f"  {'toolchain':<10} {record.toolchain}")
    say_blame(done.blame)
    if affected := [name for name, result in record.targets.items() if result == "same"]:
        say(f"  {'targets':<10} {', '.join(affected)}")
    if record.newest and record.newest[1] == "passes":
        say(f"  It passes on {record.newest[0]}: try upgrading before you file it.", "green")
    for sentence in record.needs:
        say(f"  {sentence}")
    if record.rate:
        say(f"  {'flaky':<10} {record.rate[0]} of {record.rate[1]} runs failed")
    for note in (*record.doubts, *record.notes, *record.lacks):
        say(f"Note: {note}")
    say_known(done.known)
    if count := len(done.other_failures):
        others = done.folder / OTHERS
        where = f"; see {others}" if others.exists() else ", but they need your own data"
        say(f"Note: other failures were met on the way ({count}){where}.")
    say()
    for words in steps(record, case.program.name, output_name(case.command)):
        say(f"$ {shlex.join(words)}", "cyan")
    if (ir := short_text(case.program)) and ir.count("\n") <= _MOST_LINES_SHOWN:
        say(f"\n{ir.rstrip()}")
    before = f"{record.ops_before} ops to " if record.ops_before != record.ops_after else ""
    sizes = f"{before}{record.ops_after}{'' if before else ' ops'}, " if record.ops_after else ""
    ending = "no edit makes it smaller" if done.oracle_calls and not case.checks else "finished"
    ending = ending if record.finished else "cut short; run it again to resume"
    say(f"\n{sizes}{counted(done.oracle_calls, 'candidate')}, {done.seconds:.1f} s: {ending}.")
    if record.own_data:
        say(f"Before you post it, know that it holds {'; '.join(record.own_data)}.", "yellow")
    where = "the thread" if record.is_filed else "a new issue"
    attach = f", and attach {ZIP}" if (done.folder / ZIP).exists() else ""
    then = f"paste {done.folder / 'issue.md'} into {where}{attach}"
    if done.blame.cause and done.blame.cause.nature is Nature.REFUSAL:
        then = f"the compiler means to refuse it, but if you think it should not, {then}"
    then = then if record.finished else "finish it before you post it"
    say(f"The case is in {done.folder}; {then}.", "bold")
