"""Flags that a report names outside a command: in a title, a table, a build file or a reply."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from triage.core.case import Command, flag_name
from triage.projects.iree.calls import is_run_flag
from triage.projects.iree.tools import COMPILER, OPTIMIZER, RUNTIME
from triage.projects.mlir import OPTIMIZER as UPSTREAM_OPTIMIZER
from triage.projects.table import project_of
from triage.sources.commands.shell import read_words
from triage.sources.commands.steps import PastedCommand, split_by_tool, steps_of
from triage.sources.text.document import Document, Span, clauses, line_before
from triage.sources.text.reported_outcome import ReportedOutcome, outcome_in
from triage.system.errors import TriageError

_FLAG = re.compile(
    r"(?<![\w/.<>=+-])(?:--?(?P<compiling>iree-\w+-|compile-(?:to|from|mode)\b)"
    r"|--(?P<running>(?:device|function|input|expected_output)=)|--[a-z]{3}|-[a-z]+-[a-z])",
    re.ASCII,
)
_IN_A_LOG = re.compile(r"(?:error|note|warning): |\w: .*'\Z")
_WITHOUT = re.compile(r"(?i)\b(?:without|remov\w+|drop\w*|omit\w*) (?:\w+ ){0,2}FLAGS")
_IF_LEFT_OUT = {
    ReportedOutcome.GOOD: ReportedOutcome.CAUSE,
    ReportedOutcome.BAD: ReportedOutcome.GOOD,
}
_MOST_LISTS = 100


def find_flag_lists(document: Document, gaps: Sequence[Span]) -> Iterator[PastedCommand]:
    """Yields a step for each run of flags in `gaps`, with what is said of it.

    Flags that belong to neither the compiler nor the runtime by their names may be passes.
    """
    text, position = document.text, 0
    flags = ((flag, end) for start, end in gaps for flag in _FLAG.finditer(text, start, end))
    for flag, end in islice(flags, _MOST_LISTS):
        before = line_before(document.text, flag.start())
        if flag.start() < position or _IN_A_LOG.search(before.rpartition("`")[2]):
            continue
        start = flag.start() - before.endswith(("'", '"'))
        words, position, _ = read_words(text[:end], start, fenced=document.is_fenced(start))
        words = [part for word in words for part in re.split(r"(?:,? |;)(?=--\w)", word)]
        line = f"{before}FLAGS{text[position : position + 400]}".partition("\n")[0]
        parts = (part for each in clauses(line) for part in re.split(r" and (?=with|it )", each))
        clause = next((part for part in parts if "FLAGS" in part), "").replace("`", "")
        said = outcome_in(rest := _WITHOUT.sub("", clause))
        if rest != clause:
            said = _IF_LEFT_OUT.get(said, said)
        is_compiling = any(word.lstrip("-").startswith("iree-") for word in words)
        tool = RUNTIME if flag["running"] else COMPILER if flag["compiling"] else OPTIMIZER
        place = PastedCommand(start, position, Command(""), reported=said)
        for step in steps_of([COMPILER if is_compiling else tool, *words], place, lambda _: None):
            is_mixed = step.command.tool == COMPILER and any(map(is_run_flag, step.command.flags))
            for command in split_by_tool(step.command) if is_mixed else [step.command]:
                yield replace(step, command=command)


def missing_steps(
    shown: list[PastedCommand], lists: list[PastedCommand], text: str
) -> Iterator[PastedCommand]:
    """The steps that the flags stand for, where the report shows no command of that kind."""
    if not any(step.is_run for step in shown):
        yield from _together([step for step in lists if step.is_run])
    if not all(step.is_run for step in shown):
        return
    compiling = [step for step in lists if not step.is_run]
    flags = dict.fromkeys(flag for step in compiling for flag in step.command.flags)
    passes = _passes_among(list(flags), text) if flags else None
    if passes:
        note = f"The report names passes but no tool; they were given to {passes.tool}."
        yield replace(compiling[0], command=passes, notes=(note,), reported=ReportedOutcome.BAD)
    names = [flag_name(flag) for flag in passes.flags] if passes else []
    rest = [replace(step, command=step.command.without(*names)) for step in compiling]
    yield from _together([s for s in rest if s.command.tool == COMPILER and s.command.flags])


def _passes_among(flags: Sequence[str], text: str) -> Command | None:
    """The flags that only an `opt` tool takes, with the tool that takes most of them."""
    compiler = project_of(COMPILER).installed(COMPILER)
    wanted = [flag for flag in flags if not compiler.known(COMPILER, flag)]
    commands = []
    for tool in sorted((OPTIMIZER, UPSTREAM_OPTIMIZER), key=lambda tool: tool not in text):
        with suppress(TriageError):
            known = project_of(tool).installed(tool).known(tool, *wanted) if wanted else ()
            commands += [Command(tool, known)] if known else []
    return max(commands, key=lambda command: len(command.flags), default=None)


def _together(lists: Sequence[PastedCommand]) -> Iterator[PastedCommand]:
    """The first list, with what the later ones add to it. The search tries it without each."""
    likely = [step for step in lists if step.reported is not ReportedOutcome.GOOD] or lists[:1]
    for first in likely[:1]:
        command = first.command
        for step in likely[1:]:
            added = [
                f for f in step.command.flags if "-input=" in f or not command.has(flag_name(f))
            ]
            command = replace(command, flags=(*command.flags, *added))
        note = f"The report gives flags but no command; they were passed to {command.tool}."
        yield replace(first, command=command, notes=(note,), reported=ReportedOutcome.UNSAID)
