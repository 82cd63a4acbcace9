"""Flags that a report gives without a tool: in a list, or in a sentence about a command."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from triage.core.command import Command, flag_name
from triage.projects.iree.tools import COMPILER, RUNTIME
from triage.sources.commands.shell import read_words
from triage.sources.commands.steps import Step, steps_of
from triage.sources.text.document import Document, clauses
from triage.sources.text.reported_outcome import ReportedOutcome, outcome_in

_FLAG = re.compile(
    r"""(?<![^\s`'"(\[])(?:--?(?P<compiling>iree-(?:hal|\w+-)|compile-(?:to|from|mode)\b)"""
    r"|--(?:device|function|input|expected_output)=)"
)
_ANOTHER_TOOL = re.compile(
    r"\b(?:cmake|python3?|pytest|bazel|iree-(?!compile|run-module)[a-z-]+)\s|error: |\w: .*'\Z"
)
_REMOVAL = re.compile(
    r"\b(?:without|remov\w+|drop\w*|omit\w*|(?:leav|tak)\w+ out|(?:not|n't) (?:pass|use|set)\w*)"
    r"(?: \w+){0,2} \W?\Z",
    re.IGNORECASE,
)
_NEEDED = re.compile(r"\b(?:only|also|same)\b.{0,30}\b(?:with|when|if|under)\b", re.IGNORECASE)
_ADVICE = re.compile(r"(?i)\b(?:you|try|tried|maybe|perhaps|please|for now|suggest\w*|instead)\b")
_MOST_LISTS = 50


def find_flag_lists(document: Document, gaps: Sequence[tuple[int, int]]) -> Iterator[Step]:
    """Yields a step for each run of flags in the ranges of `gaps`."""
    text = document.text
    position = 0
    flags = (flag for start, end in gaps for flag in _FLAG.finditer(text, start, end))
    for flag in islice(flags, _MOST_LISTS):
        before = document.line_before(flag.start())
        if flag.start() < position or _ANOTHER_TOOL.search(before.rpartition("`")[2]):
            continue
        start = flag.start() - before.endswith(("'", '"'))
        read = read_words(text, start, fenced=document.is_fenced(start))
        position = read.end
        words = [part for word in read.words for part in re.split(r",? (?=--\w)", word)]
        tool = COMPILER if flag["compiling"] else RUNTIME
        yield from steps_of([tool, *words], Step(start, read.end, Command("")), lambda name: None)


def with_flag_lists(document: Document, steps: Sequence[Step], lists: Sequence[Step]) -> list[Step]:
    """Adds the steps that lists of flags imply: a missing command, or a variant of one."""
    result = list(steps)
    for is_run in (False, True):
        shown = [step for step in steps if step.is_run == is_run]
        said = [_in_its_sentence(document, step) for step in lists if step.is_run == is_run]
        if not shown:
            needed = [
                step for step, removed in said if (step.reported is ReportedOutcome.GOOD) == removed
            ]
            own = [step for step in needed if _is_the_reporters(document, needed[0], step)]
            shown = [_together(own)] if own else []
            result += shown
            for suggested in (step for step in needed if step not in own):
                result += _varied(shown, suggested, removed=False)
        for step, removed in said:
            if shown and step.reported is not ReportedOutcome.UNSAID:
                result += _varied(shown, step, removed=removed)
    return sorted(result, key=lambda step: step.start)


def _is_the_reporters(document: Document, first: Step, step: Step) -> bool:
    """Whether a list belongs to the failing command, as opposed to being something to try."""
    is_advice = _ADVICE.search(document.line_before(step.start))
    return step is first or step.reported is ReportedOutcome.BAD or not is_advice


def _in_its_sentence(document: Document, step: Step) -> tuple[Step, bool]:
    """The list with what is said of it, and whether that is said of leaving it out."""
    before = document.line_before(step.start)
    after = document.text[step.end : step.end + 400].partition("\n")[0]
    sentence = next((c for c in clauses(f"{before}FLAGS{after}") if "FLAGS" in c), "")
    part = next((p for p in re.split(r",? and (?=with|it )", sentence) if "FLAGS" in p), "")
    reported = outcome_in(part.replace("`", ""))
    if reported is ReportedOutcome.UNSAID and _NEEDED.search(part):
        reported = ReportedOutcome.BAD
    return replace(step, reported=reported), bool(_REMOVAL.search(before))


def _together(lists: Sequence[Step]) -> Step:
    """The first list, with what the later ones add to it."""
    command = lists[0].command
    for step in lists[1:]:
        added = (f for f in step.command.flags if "--input=" in f or not command.has(flag_name(f)))
        command = replace(command, flags=(*command.flags, *added))
    note = f"The report gives flags but no command; they were passed to {command.tool}."
    return replace(lists[0], command=command, notes=(note,), reported=ReportedOutcome.UNSAID)


def _varied(shown: Sequence[Step], change: Step, *, removed: bool) -> Iterator[Step]:
    failing = [step for step in shown if step.reported is not ReportedOutcome.GOOD] or shown
    base = next((step for step in reversed(failing) if step.start <= change.start), failing[0])
    names = [flag_name(flag) for flag in change.command.flags]
    if removed:
        command = base.command.without(*names)
    elif all(flag in base.command.flags or base.command.has(flag) for flag in change.command.flags):
        return
    else:
        command = base.command.setting(*change.command.flags)
    if command != base.command and not (command.tool.endswith("-opt") and not removed):
        yield replace(base, command=command, reported=change.reported, logged=False, varied=True)
