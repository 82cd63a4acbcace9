"""A ninja or ctest log of a build on this machine, whose paths lead to the user's own files."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from triage.core.call import Call
from triage.core.failure.logs import read_failures
from triage.projects.arguments import IR_SUFFIXES, tool_name
from triage.projects.flag_roles import is_file
from triage.projects.table import is_compiler
from triage.sources.commands.typed import read_command
from triage.sources.lit import read_test
from triage.sources.source import Source
from triage.sources.text.cleaning import clean

_NINJA = re.compile(r"^FAILED: .*\n(.{1,100000})$", re.MULTILINE)
_LIT = re.compile(r"TEST '.{1,500}' FAILED")
_LIT_COMMAND = re.compile(r"RUN: at line \d+'?[:;\n]\s*(.{1,100000})")


@dataclass(frozen=True)
class FailedStep:
    """The first command of the log that failed, in the folder where it ran."""

    argv: list[str]
    folder: Path
    program: Path
    log: str
    is_test: bool

    @property
    def how_to_consent(self) -> str:
        return (
            f"The log compiles {self.program}, which is on this machine. If the log is your own, "
            "pass --allow-exec to run its command with its local tools and files."
        )

    def as_source(self, run: Call | None) -> Source:
        """The command as if the user had typed it, or the whole test that it is a line of."""
        if self.is_test:
            source = read_test(self.program, self.program.name, run, allow_exec=True)
            typed = self.argv[0] if tool_name(self.argv[0]) == source.tool else None
            return replace(source, typed_tool=typed, name=self.program.stem)
        source = read_command(self.argv, folder=self.folder)
        cases = tuple(replace(case, call=run) for case in source.cases)
        return replace(source, cases=cases, claimed=tuple(read_failures(self.log)))


def find_failed_step(text: str) -> FailedStep | None:
    """The step, if the text is such a log and the IR that it names is here."""
    if "FAILED" not in text:
        return None
    text = clean(text)
    lines = [(found, False) for found in _NINJA.finditer(text)]
    if failed := _LIT.search(text):
        lines += [(found, True) for found in _LIT_COMMAND.finditer(text, failed.end())]
    for found, is_test in lines:
        folder = Path.cwd()
        for words in _commands(found[1]):
            if words[0] == "cd":
                folder /= words[-1]
            programs = (folder / word for word in words[1:] if word.endswith(IR_SUFFIXES))
            if is_compiler(tool_name(words[0])) and (here := next(filter(is_file, programs), None)):
                argv = [str(folder / words[0]) if os.sep in words[0] else words[0], *words[1:]]
                log = text[found.end() :].partition("\nFAILED: ")[0]
                return FailedStep(argv, folder, here, log, is_test)
    return None


def _commands(line: str) -> Iterator[list[str]]:
    """The words of each command that `&&` or a pipe joins."""
    with suppress(ValueError):
        for joins, words in groupby(shlex.split(line), lambda word: word in ("&&", "|")):
            if not joins:
                yield list(words)
