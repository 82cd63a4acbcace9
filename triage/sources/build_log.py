"""The failures in a log of ninja, ctest, pytest or lit, and the local files that they name."""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import dropwhile, groupby
from pathlib import Path, PurePosixPath

from triage.core.case import Call
from triage.core.failure.logs import read_failures
from triage.projects.arguments import IR_SUFFIXES, tool_name
from triage.projects.flag_roles import bare_name, is_file
from triage.projects.iree.tools import MODULE_RUNNERS
from triage.projects.table import is_compiler
from triage.sources.commands.typed import read_command, read_run
from triage.sources.source import Source
from triage.sources.text.document import clean
from triage.system.progress import counted


@dataclass(frozen=True)
class LogFormat:
    """How a tool starts and ends the output of a failure, and how it lists the failure's name."""

    start: str
    end: str
    listed: str
    verbose_flag: str
    """What makes the tool print that output."""


LIT = LogFormat(
    r"\*+ TEST '(.{1,500})' FAILED \*+",
    r"\*{20}$",
    r"(?:FAIL|TIMEOUT|UNRESOLVED|XPASS): (.{1,500} :: .{1,500}) \(\d+ of \d+\)",
    "-v",
)
_CTEST_RESULT = r" *\d+/\d+ Test +#\d+: "
CTEST = LogFormat(
    rf"{_CTEST_RESULT}(.{{1,500}}?) \.+ ?(?:\*\*\*(?!Skipped|Not Run \(Disabled)|\w[\w ]*\*\*\*).*",
    rf"{_CTEST_RESULT}| +Start +\d+: |\d+% tests passed",
    r"[ \t]+\d+ - (.{1,500}) \((?:Failed|Timeout|Not Run|[A-Z_]{4,}|Subprocess \w+)\).*",
    "--output-on-failure",
)
_PYTEST_START = r"_+ (?!_ )(?:ERROR (?:at \w+ of|collecting) )?(\S.{0,500}?) _+$"
PYTEST = LogFormat(
    _PYTEST_START,
    rf"{_PYTEST_START}|=+ .* =+$|-+ generated ",
    r"(?:FAILED|ERROR) (\S+::.{1,500}?)(?: - .*)?$",
    "--tb=short",
)
NINJA = LogFormat(
    r"FAILED: (?:\[code=\d+\] )?(\S+).*", r"\[\d+/\d+\] |FAILED: |ninja: ", r"(?!)", "-v"
)
_PYTEST_FAILURES = re.compile(r"^=+ (?:FAILURES|ERRORS) =+$", re.MULTILINE)
_PYTEST_HEADING = re.compile(r"^=+ (?!FAILURES|ERRORS).* =+$", re.MULTILINE)
_RUNS_TESTS = re.compile(r"\A.*\n.*\b(?:lit|ctest|pytest)\b")
_LONGEST_COMMAND = 100_000


@dataclass(frozen=True)
class LoggedFailure:
    """A test or a build step that failed. `output` is empty if the log only names it."""

    name: str
    output: str
    format: LogFormat
    span: range = range(0)
    folder: str = ""
    """Where ninja says that it ran."""
    ending: str = ""
    """What ctest says of a test that did not end by itself."""

    def why_it_cannot_run(self, step: "FailedStep | None") -> str:
        """The cause and the next step, if its output alone does not give a case."""
        if step:
            return "Its files are on this machine. If the log is your own, pass --allow-exec."
        if self.ending and not self.output:
            return f'ctest says "{self.ending}", and it printed nothing. Run that test alone.'
        if not self.output:
            flag = self.format.verbose_flag
            return f"The log has no output of it. If it prints any, run the tests with {flag}."
        if re.search(r"\.mlir\b", self.output):
            return "Its IR is not in the log or here. Run this in the checkout, or pass --checkout."
        return "Its output has no command that compiles IR, so there is nothing to reduce."


def failures_in(text: str) -> list[LoggedFailure]:
    """Every failure in a cleaned log, in order. Where one tool ran another, the inner one's."""
    text = _with_ctest_output_after_its_result(text)
    found = sorted(
        (each for format_ in (NINJA, CTEST, PYTEST, LIT) for each in _sections(text, format_)),
        key=lambda each: each.span.start,
    )
    has_tests = any(each.format is not NINJA for each in found)
    failures = [
        each
        for each, following in zip(found, [*found[1:], None], strict=False)
        if not (following and following.span.start in each.span)
        if not (has_tests and each.format is NINJA and _RUNS_TESTS.match(each.output))
    ]
    for format_ in (CTEST, PYTEST, LIT):
        listed = dict.fromkeys(re.findall(rf"(?m)^{format_.listed}", text))
        shown = {each.name for each in found if each.format is format_}
        # pytest lists a test under another name than it heads its output with.
        names = () if format_ is PYTEST and shown else (n for n in listed if n not in shown)
        failures += (LoggedFailure(name, "", format_) for name in names)
    endings = dict(re.findall(r"(?m)^[ \t]+\d+ - (.{1,500}) \((Timeout|Not Run)\)", text))
    failures = [replace(each, ending=endings.get(each.name, "")) for each in failures]
    # A test that is tried again is printed again. Only pytest gives two tests one name.
    return list({(f.name, f.format is PYTEST and f.output): f for f in failures}.values())


def _sections(text: str, format_: LogFormat) -> Iterator[LoggedFailure]:
    starts = re.compile(f"^{format_.start}", re.MULTILINE)
    ends = re.compile(f"^(?:{format_.end}|{format_.start})", re.MULTILINE)
    entered = (
        re.search(r"(?m)^ninja: Entering directory `(.*)'", text) if format_ is NINJA else None
    )
    for first, last in _pytest_failures(text) if format_ is PYTEST else [(0, len(text))]:
        for start in starts.finditer(text, first, last):
            end = ends.search(text, start.end(), last)
            span = range(start.start(), end.start() if end else last)
            has_output = text[start.end() : span.stop].strip()
            output = text[span.start : span.stop] if has_output else ""
            yield LoggedFailure(start[1], output, format_, span, entered[1] if entered else "")


def _pytest_failures(text: str) -> Iterator[tuple[int, int]]:
    """Where pytest prints its failures. It heads the output of passing tests alike."""
    stop = 0
    while start := _PYTEST_FAILURES.search(text, stop):
        end = _PYTEST_HEADING.search(text, start.end())
        yield start.end(), (stop := end.start() if end else len(text))


def _with_ctest_output_after_its_result(text: str) -> str:
    """`ctest -V` prints a test's lines as they come, each after the test's number."""
    if ": Test command: " not in text:
        return text
    held, lines = defaultdict[str, list[str]](list), []
    for line in text.splitlines(keepends=True):
        if numbered := re.match(r"(\d+): ?", line):
            held[numbered[1]].append(line[numbered.end() :])
        else:
            result = re.match(r" *\d+/\d+ Test +#(\d+): ", line)
            lines += [line, *(held.pop(result[1], ()) if result else ())]
    return "".join(lines)


@dataclass(frozen=True)
class FailedStep:
    """A failure's compile command, whose input is on this machine, and the run step after it."""

    failure: LoggedFailure
    argv: list[str]
    folder: Path
    program: Path
    run_argv: Sequence[str] = ()
    notes: tuple[str, ...] = ()

    @property
    def how_to_consent(self) -> str:
        return (
            f"The log compiles {self.program}, which is on this machine. If the log is your own, "
            "pass --allow-exec to run its command with its local tools and files."
        )

    def as_source(self, run: Call | None) -> Source:
        """The command as if the user had typed it, or the whole test that it is a line of."""
        from triage.sources.lit import read_test  # Slow to import, and a command needs none.

        if self.failure.format is LIT:
            source = read_test(self.program, self.program.name, run, allow_exec=True)
            typed = self.argv[0] if tool_name(self.argv[0]) == source.tool else None
            notes = (*source.notes, *self.notes)
            return replace(source, typed_tool=typed, name=self.program.stem, notes=notes)
        source = read_command(self.argv, folder=self.folder)
        if self.run_argv and not run:
            run = read_run(shlex.join(self.run_argv), folder=self.folder)
        cases = tuple(replace(case, call=run) for case in source.cases)
        claimed = tuple(read_failures(self.failure.output))
        name = self.folder.name if self.folder == self.program.parent != Path.cwd() else source.name
        return replace(source, cases=cases, claimed=claimed, notes=self.notes, name=name)


def find_failed_step(text: str) -> FailedStep | None:
    """The first step whose IR is here, if the text is such a log."""
    if "FAIL" not in text:
        return None
    failures = failures_in(clean(text))
    step = next(filter(None, (local_step(each, [Path.cwd()]) for each in failures)), None)
    if step and len(failures) > 1:
        note = (
            f"This is {step.failure.name}, and the log has "
            f"{counted(len(failures) - 1, 'other failure')}. `corpus add` takes them all."
        )
        return replace(step, notes=(note,))
    return step


def local_step(failure: LoggedFailure, roots: Sequence[Path]) -> FailedStep | None:
    """The failure's step. A path of another machine is looked for under each of `roots`."""
    step, folder = None, roots[0] / failure.folder
    commands = list(_commands(failure.output))
    if failure.format is LIT:
        return _local_test(failure, [word for words in commands for word in words], roots)
    for words in commands:
        if words[0] == "cd":
            folder = _found_here(words[-1], folder, roots) or folder / words[-1]
        # IREE's Python API prints a tool's name, and then its command.
        elif argv := list(dropwhile(lambda word: not _is_tool(word), words)):
            tools = list(filter(_is_tool, argv[:2]))
            tool, arguments = _tool_here(tools[-1], folder), argv[len(tools) :]
            if step and tool_name(tool) in MODULE_RUNNERS:
                return replace(step, run_argv=[tool, *arguments])
            name = next((word for word in arguments if word.endswith(IR_SUFFIXES)), None)
            program = name and _found_here(name, folder, roots)
            if program and is_file(program) and not step and is_compiler(tool_name(tool)):
                argv = [tool, *(str(program) if word == name else word for word in arguments)]
                step = FailedStep(failure, argv, folder, program)
    return step


def _local_test(
    failure: LoggedFailure, words: Sequence[str], roots: Sequence[Path]
) -> FailedStep | None:
    """A lit test's file is the word that ends as the test's name does."""
    name = bare_name(failure.name.rpartition(" :: ")[2])
    paths = (_found_here(word, roots[0], roots) for word in words if bare_name(word) == name)
    program, tool = next(filter(None, paths), None), next(filter(_is_tool, words), None)
    if not (program and tool and is_file(program) and program.suffix in IR_SUFFIXES):
        return None
    return FailedStep(failure, [_tool_here(tool, roots[0])], roots[0], program)


def _tool_here(word: str, folder: Path) -> str:
    return str(folder / word) if os.sep in word and is_file(folder / word) else tool_name(word)


def _is_tool(word: str) -> bool:
    name = tool_name(word)
    is_other = word.startswith("-") or word.endswith(IR_SUFFIXES)
    return not is_other and (is_compiler(name) or name in MODULE_RUNNERS)


def _found_here(path: str, folder: Path, roots: Sequence[Path]) -> Path | None:
    """The path itself, else the longest end of it, of two parts or more, that is under a root."""
    parts = PurePosixPath(path.replace("\\", "/")).parts
    moved = (root.joinpath(*parts[at:]) for at in range(1, len(parts) - 1) for root in roots)
    return next(filter(os.path.exists, (folder / path, *moved)), None)


def _commands(output: str) -> Iterator[list[str]]:
    """The words of each command that a line gives: as a shell has them, or as a Python list."""
    for line in output.splitlines():
        if len(line) > _LONGEST_COMMAND or not re.search(r"\.mlir|\.vmfb", line):
            continue
        if listed := re.search(r"\[(?:\w+Path\()?'.*['.)]\]", line):
            is_whole = "..." not in listed[0]  # pytest cuts long values short.
            line = shlex.join(re.findall("'([^']*)'", listed[0])) if is_whole else ""
        with suppress(ValueError):
            words = shlex.split(re.sub(r"\s\d?>.*?(?=\s[|&]|$)|\s<(?=\s)", "", line))
            for is_join, joined in groupby(words, lambda word: word in ("&&", "|", ";")):
                if not is_join:
                    yield list(joined)
