"""A bug report's text, read into cases."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

from triage.core.failure.logs import is_wrapper, read_failures
from triage.core.kinds.table import is_exception, is_load_failure, is_wrong_result
from triage.core.outcome import wrong_result
from triage.execution.options import Options
from triage.projects.interface import tools_in
from triage.projects.iree.targets import target_of
from triage.projects.table import is_compiler
from triage.sources import cases, machine
from triage.sources.attempts import Contents, targets_named
from triage.sources.commands import flag_lists, pipes
from triage.sources.commands.steps import KNOWN_COMPILERS, PastedCommand
from triage.sources.commands.typed import read_run
from triage.sources.fetch.attachments import Attachments
from triage.sources.python.snippets import Snippet, find_snippets, script_among
from triage.sources.python.steps import ScriptReader
from triage.sources.source import Source
from triage.sources.text import candidates, claims, values, versions
from triage.sources.text.document import UNSPACED, Document, Span, clean
from triage.sources.text.ir_blocks import Flaw, IrBlock, find_blocks, function_names
from triage.sources.text.reported_outcome import ReportedOutcome, outcome_at

_ASK = "Ask the reporter for the input .mlir file"
_FLAWS = {
    Flaw.CUT_OFF: "The report's IR is cut off or has parts left out.",
    Flaw.DUMP: "The only IR in the report is a dump from between passes, not the input.",
    Flaw.ECHO: "The only IR in the report is what a diagnostic printed, not the input.",
}
_FOREIGN_TOOL = re.compile(r"(?<![\w-])([a-z][\w-]{0,60}-opt) (?=[^\n`]*\.mlir)(?=[^\n`]*(?<!\w)-)")
_LOGGED_ERROR = re.compile(r"^.*: (?:error|note): .*", re.MULTILINE)
# It ends a message, unless it is in a path or in the name of a location.
_UNSPACED_PROSE = re.compile(rf"""[{UNSPACED}]++(?!\S{{0,200}}(?:[/\\]|"[):]))""")
_MOST_BLOCKS = 100
_EDGE = 500_000


def read_report(text: str, files: Attachments, options: Options, day: date | None = None) -> Source:
    """Reads a report into cases, claimed failures and clues to its release.

    `day` is when it was written, if that is known from elsewhere.
    """
    document = Document(clean(text))
    snippets = list(find_snippets(document))
    blocks, steps = _blocks_and_steps(document, snippets, files, options.toolchain)
    gaps = list(document.gaps(_spans([*blocks, *steps, *snippets])))
    words = "\n".join(document.text[start:end] for start, end in document.gaps(_spans(blocks)))
    for at, step in enumerate(steps):
        said = ReportedOutcome.SHOWN if step.logged else outcome_at(document, gaps, step.start)
        steps[at] = replace(step, reported=said)
    foreign = _FOREIGN_TOOL.search(words) if all(step.is_run for step in steps) else None
    flags = [] if foreign else list(flag_lists.find_flag_lists(document, gaps))
    steps = sorted([*steps, *flag_lists.missing_steps(steps, flags, words)], key=lambda s: s.start)
    programs = list(candidates.from_files(words, files, steps))
    programs += candidates.from_blocks(document, gaps, blocks, steps)
    contents = Contents(
        files,
        steps,
        programs or list(candidates.only_one_beside(files, steps)),
        expected=values.find_expected(document.text, gaps),
        inputs=values.find_inputs(words),
        prose="\n".join(document.narration(*gap) for gap in gaps),
        flags=flags,
        foreign_tool=foreign and foreign[1],
    )
    contents = _with_claims(contents, document, gaps, snippets)

    run = read_run(options.run) if options.run else None
    source = cases.make_cases(contents, run, allow_exec=options.allow_exec)
    pasted = [program for program in programs if not program.path]
    named = {program.name: program.text for program in pasted if program.name}
    source = replace(source, script=script_among(snippets, document, named))
    if not (source.cases or source.missing or (source.script and options.allow_exec)):
        source = replace(source, missing=_why_nothing_runs(source, contents, blocks))
    if len(words) > 2 * _EDGE:  # The middle of a long log has no prose.
        words = f"{words[:_EDGE]}\n{words[-_EDGE:]}"
    source = replace(
        source,
        version=versions.read_clues(words, day, source.project),
        versions=versions.read_versions(words, source.project),
        words=_LOGGED_ERROR.sub("", words),
        quotes=claims.quoted_phrases(document, gaps),
        spare_ir=(*candidates.alias_lines(words), *(program.text for program in pasted)),
        broken_install=versions.broken_install(words, source.claimed),
    )
    return machine.for_the_reporters_machine(source, words)


def _spans(items: Iterable[IrBlock | PastedCommand | Snippet]) -> list[Span]:
    return [(item.start, item.end) for item in items]


def _blocks_and_steps(
    document: Document, snippets: Sequence[Snippet], files: Attachments, toolchain: str | None
) -> tuple[list[IrBlock], list[PastedCommand]]:
    """The report's IR and commands. It may also start the tools of the user's own `toolchain`."""
    counts: Counter[Flaw | None] = Counter()
    blocks = []
    for block in find_blocks(document.text):
        counts[block.flaw] += 1  # By flaw, so that a thousand dumps do not crowd out the input.
        blocks += [block] if counts[block.flaw] <= _MOST_BLOCKS else []
    script = ScriptReader(snippets, [name for b in blocks for name in function_names(b.text)])
    if any(step.program for step in script.steps):  # It has read the strings as Python does.
        blocks = [b for b in blocks if not any(s.start <= b.start < s.end for s in snippets)]
    own = filter(is_compiler, tools_in(toolchain) if toolchain else ())
    compilers = "|".join([KNOWN_COMPILERS, *map(re.escape, own)])
    shown = pipes.find_cases(document, files.text_of, compilers)
    steps = [*map(script.with_saved_arrays, shown), *script.steps]
    return blocks, sorted(steps, key=lambda step: step.start)


def _with_claims(
    contents: Contents, document: Document, gaps: list[Span], snippets: Sequence[Snippet]
) -> Contents:
    """Adds the failures that the report's logs, its words and its values show."""
    text, steps = document.text, contents.steps
    failures = read_failures(text if text.isascii() else _UNSPACED_PROSE.sub("\n", text))
    # A traceback that is cut off before its exception claims nothing.
    logged = [f for f in failures if f.message or not is_exception(f)]
    logged = [failure for failure in logged if not is_wrapper(failure)]
    claimed = logged + claims.read_claims(document, sorted(gaps + _spans(snippets)), steps, logged)
    right = [value for each in contents.expected.values() for value in each]
    runs = [step for step in steps if step.is_run]
    inputs = [*contents.inputs, *(each for run in runs for each in run.command.values("--input"))]
    pasted = values.pasted_results(text, gaps, inputs) if runs else []
    has_values = any(value.type for value in pasted)
    # A lone number may be anything: a size, a count, an exit code.
    is_expected = any(value.type or len(value.numbers) > 1 for value in right)
    is_in_words = not any(c.message or c.excerpt or is_wrong_result(c) for c in claimed)
    if (has_values and not claimed) or (is_expected and is_in_words and not logged):
        claimed.append(wrong_result())
    # With two targets, what is pasted may be the right results of the other one.
    targets = {*targets_named(contents.prose), *(target_of(step.command) for step in steps)}
    if len(targets - {None}) < 2 or any(is_wrong_result(each) for each in logged):
        working = [run.end for run in runs if run.reported is ReportedOutcome.GOOD]
        wrong = values.find_wrong(document, [gap for gap in gaps if gap[0] not in working], right)
        if not (wrong or right or working or any("@" in each for each in inputs)):
            wrong = values.contrasted(pasted)
        claimed = [replace(c, results=wrong) if is_wrong_result(c) else c for c in claimed]
    return replace(contents, claimed=tuple(claimed))


def _why_nothing_runs(source: Source, contents: Contents, blocks: Sequence[IrBlock]) -> str:
    if source.script:
        return (
            "The reproducer is a Python script, and reading it gave no IR to compile. "
            "Look it over, then pass --allow-exec to run it."
        )
    if any(is_load_failure(claim) for claim in contents.claimed):
        return (
            "The failure lies in the reporter's own binaries, which the report does not have. "
            "Ask them to run `iree-triage audit` on the library, plugin or wheel."
        )
    if contents.is_about_binaries and not contents.steps:
        return (
            "The failure is in a build, which a report cannot repeat. "
            "Ask the reporter for the commit, the build settings and the whole log."
        )
    if contents.foreign_tool:
        return f"The report runs {contents.foreign_tool}. Give its build folder to --toolchain."
    if flaw := next((flaw for flaw in _FLAWS if any(b.flaw is flaw for b in blocks)), None):
        return f"{_FLAWS[flaw]} {_ASK}, and put it beside the report."
    names = [step.input for step in contents.steps if step.input and not step.is_run]
    if name := next((name for name in names if "." in name), None):
        return (
            f"The report compiles {name[:200]}, which is neither in it nor beside it. "
            "Put that file beside the report, or ask the reporter for it."
        )
    if contents.steps:
        return f"The report has a command but no IR. {_ASK}."
    return f"The report has no IR and no command. {_ASK} and the command that fails."
