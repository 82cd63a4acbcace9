"""Everything that a report's text shows, before any of it is put together."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from triage.core.failure.logs import is_wrapper, read_failures
from triage.core.kinds.table import kind_of
from triage.core.kinds.wrong_result import wrong_result
from triage.core.outcome import Failure, Stage
from triage.projects.interface import Target
from triage.projects.iree.targets import find_target, target_of
from triage.projects.table import is_compiler
from triage.sources.commands import pipes
from triage.sources.commands.flag_lists import find_flag_lists, missing_steps
from triage.sources.commands.steps import KNOWN_COMPILERS, PastedCommand, find_steps
from triage.sources.fetch.attachments import Attachments
from triage.sources.python import steps as python_steps
from triage.sources.python.snippets import Snippet, find_snippets
from triage.sources.text import candidates
from triage.sources.text.candidates import Candidate
from triage.sources.text.claims import quoted_phrases, read_claims
from triage.sources.text.document import Document
from triage.sources.text.inputs import find_inputs, with_saved
from triage.sources.text.ir_blocks import Flaw, IrBlock, find_blocks, function_names
from triage.sources.text.reported_outcome import ReportedOutcome, reported_outcomes
from triage.sources.text.results import (
    Expectation,
    find_expectations,
    find_shown_results,
    has_results,
)

Span = tuple[int, int]

_FOREIGN_TOOL = re.compile(r"(?<![\w-])([a-z][\w-]{0,60}-opt) (?=[^\n`]*\.mlir)(?=[^\n`]*(?<!\w)-)")
_MOST_BLOCKS = 100
_EDGE = 50_000


@dataclass(frozen=True)
class Contents:
    """The commands, programs, failures and values that a report shows."""

    steps: Sequence[PastedCommand]
    programs: Sequence[Candidate]
    claimed: Sequence[Failure] = ()
    expectations: Sequence[Expectation] = ()
    inputs: Sequence[str] = ()
    snippets: Sequence[Snippet] = ()
    flaws: frozenset[Flaw] = frozenset()
    """What was wrong with the IR that is not among the programs."""
    prose: str = ""
    """What the author says."""
    words: str = ""
    """That and what they pasted, but for the IR."""
    flags: Sequence[PastedCommand] = ()
    """The flags that it names outside its commands."""
    quotes: tuple[str, ...] = ()
    foreign_tool: str | None = None
    """The only tool that it gives IR to, if that is none which a report may start."""

    @property
    def is_about_binaries(self) -> bool:
        """Whether it claims a failure to build, link or load something other than a module."""
        others = (claim for claim in self.claimed if claim.stage is not Stage.COMPILE)
        return any(kind_of(claim).is_in_binaries for claim in others)


def targets_named(prose: str) -> list[Target]:
    """The targets that the prose names, in order."""
    words = re.findall(r"[a-z]+(?:-[a-z]+)*", prose[:100_000].lower())
    return list(dict.fromkeys(filter(None, map(find_target, words))))


def read_contents(text: str, attachments: Attachments, tools: Sequence[str] = ()) -> Contents:
    """Finds all that a report's text and attachments show."""
    document = Document(text)
    snippets = list(find_snippets(document))
    blocks = _blocks(text)
    functions = [name for block in blocks for name in function_names(block.text)]
    scripted, saved = python_steps.read_steps(snippets, functions)
    if any(
        step.program for step in scripted
    ):  # The script's own reading of its strings is better than ours.
        blocks = [block for block in blocks if not _within(block.start, snippets)]
    compilers = "|".join([KNOWN_COMPILERS, *map(re.escape, filter(is_compiler, tools))])
    shown = pipes.joined(find_steps(document, attachments.text_of, compilers))
    shown = [replace(step, command=with_saved(step.command, saved)) for step in shown]
    steps = sorted([*shown, *scripted], key=lambda step: step.start)

    spans = _merged([*blocks, *steps, *snippets])
    said = reported_outcomes(document, spans)
    gaps = list(_gaps(spans, len(text)))
    words = "\n".join(text[start:end] for start, end in _gaps(_merged(blocks), len(text)))

    def reported_at(position: int) -> ReportedOutcome:
        return next(
            reported for (_, end), reported in zip(spans, said, strict=True) if position < end
        )

    steps = [
        replace(step, reported=ReportedOutcome.SHOWN if step.logged else reported_at(step.start))
        for step in steps
    ]
    foreign = _FOREIGN_TOOL.search(words) if all(step.is_run for step in steps) else None
    flags = list(find_flag_lists(document, gaps)) if not foreign else []
    steps = sorted([*steps, *missing_steps(steps, flags, words)], key=lambda step: step.start)
    said_of_blocks = [reported_at(block.start) for block in blocks]
    prose = "\n".join(document.narration(*gap) for gap in gaps)
    programs = [
        *candidates.from_files(words, attachments, steps),
        *candidates.from_blocks(document, blocks, said_of_blocks, steps),
    ]
    # A traceback that is cut off before its exception claims nothing.
    logged = [f for f in read_failures(text) if f.message or not kind_of(f).is_raised]
    logged = [failure for failure in logged if not is_wrapper(failure)]
    spoken = sorted([*gaps, *((snippet.start, snippet.end) for snippet in snippets)])
    claimed = [*logged, *read_claims(document, spoken, steps, logged)]
    expectations, inputs = find_expectations(text, gaps), find_inputs(words)
    has_values = any(step.is_run for step in steps) and has_results(text, gaps, inputs)
    is_expected = any(each.is_tensor for each in expectations)
    is_in_words = not any(c.message or c.excerpt or kind_of(c).is_in_results for c in claimed)
    if (has_values and not claimed) or (is_expected and is_in_words and not logged):
        claimed.append(wrong_result())
    # With two targets, what is pasted may be the right results of the other one.
    targets = {*targets_named(prose), *filter(None, (target_of(step.command) for step in steps))}
    if len(targets) < 2 or any(kind_of(each).is_in_results for each in logged):
        working = [step.end for step in steps if step.is_run and _works(step)]
        wrong = find_shown_results(document, [g for g in gaps if g[0] not in working], expectations)
        claimed = [replace(c, results=wrong) if kind_of(c).is_in_results else c for c in claimed]
    return Contents(
        steps,
        programs or list(candidates.only_one_beside(attachments, steps)),
        claimed,
        expectations,
        inputs,
        snippets,
        frozenset(block.flaw for block in blocks if block.flaw),
        prose,
        words,
        flags,
        quoted_phrases(document, gaps),
        foreign and foreign[1],
    )


def _works(step: PastedCommand) -> bool:
    return step.reported is ReportedOutcome.GOOD


def _blocks(text: str) -> list[IrBlock]:
    """A log of a thousand dumps must not crowd out the input that follows it."""
    counts: Counter[Flaw | None] = Counter()
    blocks = []
    for block in find_blocks(text):
        counts[block.flaw] += 1
        blocks += [block] if counts[block.flaw] <= _MOST_BLOCKS else []
    return blocks


def _within(position: int, snippets: Sequence[Snippet]) -> bool:
    return any(snippet.start <= position < snippet.end for snippet in snippets)


def _merged(items: Iterable[IrBlock | PastedCommand | Snippet]) -> list[Span]:
    spans: list[Span] = []
    for start, end in sorted((item.start, max(item.end, item.start + 1)) for item in items):
        if spans and start < spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def _gaps(spans: Sequence[Span], length: int) -> Iterator[Span]:
    """The ranges between `spans`, without the middle of a long log: nobody speaks there."""
    edges = [0, *(edge for span in spans for edge in span), length]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        is_long = end - start > 2 * _EDGE
        yield from [(start, start + _EDGE), (end - _EDGE, end)] if is_long else [(start, end)]
