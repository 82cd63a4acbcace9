"""Failures and runs as the verbs print them."""

import itertools
import shlex
import textwrap
from collections.abc import Sequence

from triage.cli.output import say
from triage.core.blame import Blame
from triage.core.case import Case
from triage.core.kinds.table import headline, stack_lines
from triage.core.outcome import Failure, Passed
from triage.corpus.dedup import Known
from triage.projects.iree.calls import command_of
from triage.report.json_forms import failure_json
from triage.reproduction.attempts import Attempt, Result
from triage.system.privacy import without_folders

_MOST_KNOWN_SHOWN = 3
STYLES = {
    Result.SAME: "red",
    Result.DIFFERENT: "yellow",
    Result.PASSES: "green",
    Result.CANNOT_RUN: "dim",
}


def outcome_words(run: Attempt) -> str:
    """A run's result in a few words."""
    if run.result is Result.PASSES or not run.failure:
        agreed = isinstance(run.outcome, Passed) and run.outcome.compared
        said = "ran and agreed" if agreed else "ran" if run.outcome.ran else "compiled"
        return f"{said}, but not all was carried out" if run.omitted else said
    if run.result is Result.CANNOT_RUN:
        said = headline(run.failure)
        return said if said.startswith("compiled") else f"cannot run: {said}"
    return (
        "same failure" if run.result is Result.SAME else f"other failure: {headline(run.failure)}"
    )


def run_words(case: Case) -> list[str] | None:
    """The run step without its module, if the case has one."""
    if not case.call:
        return None
    step = command_of(case.call)
    return [*case.call.launcher.prefix, step.tool, *step.flags]


def command_line(run: Attempt) -> str:
    """The steps up to the compile step as a shell would take them, with pipes between them."""
    if not run.case.before:
        return shlex.join(run.argv)
    first, *later = ([each.tool, *each.flags] for each in (*run.case.before, run.case.command))
    return " | ".join(map(shlex.join, ([*first, run.original.program.name], *later)))


def run_json(run: Attempt) -> dict[str, object]:
    return {
        "toolchain": run.version,
        "argv": run.argv,
        "before": [[each.tool, *each.flags] for each in run.case.before],
        "run_argv": run_words(run.case),
        "input": run.original.origin,
        "result": run.result,
        "ran": run.outcome.ran,
        "failure": None if run.result is Result.PASSES else failure_json(run.failure),
        "notes": run.notes,
        "omitted": run.omitted,
        "seconds": round(run.outcome.seconds, 3),
    }


def say_run(label: str, run: Attempt) -> None:
    say(f"  {label:<16} {outcome_words(run)}", STYLES[run.result])
    for note in run.notes:
        say(f"  {'':<16} {note}", "dim")


def say_evidence(failure: Failure) -> None:
    if lines := [*without_folders(failure.excerpt).splitlines(), *stack_lines(failure)]:
        say(textwrap.indent("\n".join(line[:300] for line in lines), "  "))


def say_blame(blame: Blame) -> None:
    rows = {
        "phase": blame.phase,
        "dispatch": blame.dispatch,
        "pass": blame.pass_name,
        "cause": blame.cause and blame.cause.reason,
        "nature": blame.cause and blame.cause.nature,
        "made by": blame.introduced_by and f"{blame.introduced_by} (first makes {blame.op})",
    }
    for label, value in rows.items():
        if value:
            say(f"  {label:<10} {value}")
    if first := blame.first_wrong:
        error = "" if first.max_error is None else f", off by up to {first.max_error:g}"
        say(f"  {'begins at':<10} {first}{error}")
        say(f"  {'':<10} {first.explanation}")
    for each in blame.model_ops if not first else ():
        say(f"  {'op':<10} {each}")
    say_source(blame)
    for what, costs in (("pass", blame.costly_passes), ("dispatch", blame.costly_dispatches)):
        if costs:
            say(f"\n  {'CPU time':>10} {'memory':>10}  {what}")
        for cost in costs:
            say(f"  {cost.cpu_seconds:>8.3g} s {cost.memory >> 20:>+7,} MB  {cost.name}")


def say_source(blame: Blame) -> None:
    """Prints what `--checkout` found: the place in the source, and the suspect commits."""
    if place := blame.source:
        line = f":{place.line}" if place.line else ""
        function = f", in {place.function}" if place.function else ""
        say(f"  {'source':<10} {place.file}{line}{function}")
        if place.url:
            say(f"  {'':<10} {place.url}", "dim")
    for note in blame.source_notes:
        say(f"  {note}")
    edges = itertools.groupby(blame.suspects, lambda each: (each.change, each.between))
    for (change, (older, newer)), suspects in edges:
        verb = "fixed" if change == "fix" else "broken"
        say(f"  Commits that may have {verb} it between {older} and {newer}, the likeliest first:")
        for suspect in suspects:
            say(f"    {suspect.commit[:10]}  {suspect.subject}")


def say_known(cases: Sequence[Known]) -> None:
    for known in cases[:_MOST_KNOWN_SHOWN]:
        say(f"{'Matches the known case' if known.same else 'Possibly related to'} {known.folder}")
