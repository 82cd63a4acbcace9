"""The shell commands that lit makes of a test's `RUN:`, `DEFINE:` and `REDEFINE:` lines.

lit's own reader needs a test suite's configuration, and puts no limit on what a line expands to.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

_DIRECTIVE = re.compile(r"(RUN|(?:RE)?DEFINE):(.*)|END\.[ \t]*$", re.MULTILINE)
_UNMARKED_CONTINUATION = re.compile(r"\\\n[ \t]*+//(?=[ \t]*+-)")
_DEFINITION = re.compile(r"\s*+(%\{[\w:-]++\})\s*+=(.*)")
_BRANCH = r"%\{((?:(?!%if |%\}).)*+)%\}"
_INNERMOST_IF = re.compile(rf"%if [^%]*+{_BRANCH}(?:\s*+%else\s*+{_BRANCH})?")
_PATH = re.compile(r"%[/:]([sSpt])|%\{/?([sSpt]):real\}")
_MOST_DIRECTIVES = 1000
_LONGEST_LINE = 100_000
_DEEPEST_IF = 8


def run_commands(text: str) -> list[str]:
    """The shell command of each `RUN:` line, with lit's definitions expanded.

    Paths stay `%s`, `%S`, `%p` and `%t`. A line with `%if` is given once for each branch.
    """
    commands: list[str] = []
    definitions: dict[str, str] = {}
    for keyword, line in _directives(text):
        if keyword == "RUN":
            # Which features the suite has is in its configuration, which is code.
            lines = (_expanded(line, definitions, branch) for branch in (1, 2))
            commands += dict.fromkeys(lines)
        elif definition := _DEFINITION.match(line):
            definitions[definition[1]] = definition[2].strip()
    return commands


def _directives(text: str) -> Iterator[tuple[str, str]]:
    """Each keyword with its line, continuations included."""
    line = ""
    for found in islice(
        _DIRECTIVE.finditer(_UNMARKED_CONTINUATION.sub("", text)), _MOST_DIRECTIVES
    ):
        if not found[1]:
            return
        line = (line + found[2].rstrip())[:_LONGEST_LINE]
        if line.endswith("\\"):
            line = line[:-1]
        else:
            yield found[1], line
            line = ""
    if line:
        yield "RUN", line


def _expanded(line: str, definitions: Mapping[str, str], branch: int) -> str:
    """Later definitions are applied first, so each can use those before it."""
    line = line.replace("%%", "\0")
    for _ in range(_DEEPEST_IF):
        line = _INNERMOST_IF.sub(lambda found: found[branch] or "", line)
    for name, value in reversed(list(definitions.items())):
        if len(line) + line.count(name) * len(value) <= _LONGEST_LINE:
            line = line.replace(name, value.replace("%%", "\0"))
    return _PATH.sub(lambda found: f"%{found[1] or found[2]}", line).replace("\0", "%").strip()
