"""`iree-triage repro`"""

import itertools
import shlex
from collections import Counter
from dataclasses import replace

import typer

from triage.cli import output
from triage.cli.output import say, say_table
from triage.cli.request import Request, taking_a_source
from triage.cli.showing import command_line, run_json, run_words, say_evidence, say_known, say_run
from triage.core.failure.advice import advice_for
from triage.core.kinds.table import headline
from triage.corpus import dedup, gathering
from triage.report.json_forms import failure_json
from triage.reproduction.controls import difference
from triage.reproduction.verdicts import Verdict
from triage.system.errors import TriageError
from triage.workflows.repro import Grounds, Reproduction, reproduce, reproduce_each

_EXIT_CODES = {"reproduced": 0, "different": 1, "not-reproduced": 1, "cannot-tell": 2}
_MOST_CLAIMS_SHOWN = 8


@taking_a_source
def repro(request: Request) -> None:
    try:
        found = gathering.gather(request.sources, request.options)
        if found.is_batch:
            raise typer.Exit(_repro_each(request, found))
        with request.working() as options:
            answer = reproduce(found.members[0].source, options)
    except TriageError as error:
        if not request.as_json:
            raise
        output.complain(error)
        answer = Reproduction(Verdict.CANNOT_TELL, str(error))
    if request.as_json:
        output.print_json(_as_json(answer))
    else:
        _say(answer)
    raise typer.Exit(_EXIT_CODES[answer.verdict])


def _repro_each(request: Request, found: gathering.Gathered) -> int:
    """Answers for each source, ends with a table, and gives the highest of their exit codes."""

    answers = []
    with request.working() as options:
        each_answer = reproduce_each(found.members, options)
        for member, answer in zip(found.members, each_answer, strict=True):
            answers.append((str(member), answer))
            if not request.as_json:
                output.say(f"== {member}", "bold")
                _say(answer)
                output.say()
    counts = Counter(answer.cause[0] for _, answer in answers if answer.cause)
    ranks = {key: rank for rank, (key, _) in enumerate(counts.most_common(), 1)}
    ranked = [(each.cause and ranks[each.cause[0]], name, each) for name, each in answers]
    if request.as_json:
        sources = [{"source": name, "cause": at, **_as_json(a)} for at, name, a in ranked]
        output.print_json({"sources": sources, "ignored": found.ignored})
    else:
        ranked.sort(key=lambda each: each[0] or len(ranks) + 1)
        rows = [(str(at or "-"), name, *_as_row(answer)) for at, name, answer in ranked]
        say_table([("cause", "source", "verdict", "release", "today", "why"), *rows])
        verdicts = Counter(answer.verdict for _, answer in answers)
        output.say(f"\n{', '.join(f'{count} {verdict}' for verdict, count in verdicts.items())}.")
        if found.ignored:
            output.say(f"{len(found.ignored)} left out as no reports, such as {found.ignored[0]}.")
    return max(_EXIT_CODES[answer.verdict] for _, answer in answers)


def _as_row(answer: Reproduction) -> tuple[str, ...]:

    run = answer.found or next(iter(answer.runs), None)
    why = dedup.title_by_cause(answer.cause[1]) if answer.cause else answer.reason
    today = answer.latest.result if answer.latest else "-"
    return answer.verdict, run.version if run else "-", today, why


def _as_json(answer: Reproduction) -> dict[str, object]:

    found, grounds = answer.found, answer.grounds
    claimed = [{**(failure_json(c) or {}), "advice": advice_for(c)} for c in answer.claimed]
    controls = [run_json(c) | {"control": difference(found, c)} for c in answer.controls if found]
    return {
        "verdict": answer.verdict,
        "reason": answer.reason,
        "grounds": grounds
        and {"run": run_json(grounds.run), "matched": grounds.matched, "assumed": grounds.assumed},
        "claimed": claimed,
        "runs": [*map(run_json, answer.runs), *controls],
        "latest": answer.latest.result if answer.latest else None,
        "failure": failure_json(found.failure) if found else None,
        "rate": answer.rate,
        "notes": answer.notes,
        "known": answer.known,
    }


def _say(answer: Reproduction) -> None:

    say(f"{answer.verdict.replace('-', ' ').capitalize()}. {answer.reason}", "bold")
    said = answer.grounds.assumed if answer.grounds else ()
    if answer.grounds:
        _say_grounds(answer.grounds)
    if (found := answer.found) and found.failure:
        say()
        say_evidence(found.failure)
    if answer.rate:
        say(f"\nIt is flaky: {answer.rate[0]} of {answer.rate[1]} runs failed.")
    if len(answer.runs) > 1 or any(set(run.notes) - set(said) for run in answer.runs):
        say("\nRuns:")
        has_several_commands = len({run.original.command for run in answer.runs}) > 1
        for run in answer.runs:
            label = run.version + (" (today)" if run is answer.latest else "")
            line = [command_line(run)[:200]] if has_several_commands else []
            say_run(label, replace(run, notes=(*line, *(n for n in run.notes if n not in said))))
    for control, failing in itertools.product(answer.controls, filter(None, [found])):
        say(f"\nThe report says that it works {difference(failing, control)}:")
        say_run(control.version, control)
    if not found:
        _say_claims(answer)
    for note in (note for note in answer.notes if note not in answer.reason and note not in said):
        say(f"\nNote: {note}")
    say_known(answer.known)


def _say_grounds(grounds: Grounds) -> None:

    run = grounds.run
    commands = (command_line(run), shlex.join(run_words(run.case) or ()))
    rows = [
        ("program", run.original.origin),
        *(("command", line[:2000]) for line in commands),
        ("release", run.runner.toolchain.description),
        ("matched", grounds.matched),
        *(("assumed", each) for each in grounds.assumed),
    ]
    say()
    for label, text in rows:
        if text:
            say(f"  {label:<8} {text}")


def _say_claims(answer: Reproduction) -> None:

    advised = set()
    if answer.claimed:
        say("\nThe report shows:")
    for claim in answer.claimed[:_MOST_CLAIMS_SHOWN]:
        say(f"  - {headline(claim)}")
        for label, names in (("symbols", claim.symbols), ("files", claim.files)):
            if names:
                say(f"    {label}: {', '.join(names[:4])}{', ...' if names[4:] else ''}"[:600])
        if (advice := advice_for(claim)) and advice not in advised:
            advised.add(advice)
            say(f"    Likely cause: {advice.cause}\n    Next: {advice.next_step}")
