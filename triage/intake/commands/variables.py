"""The shell variables of a report, and commands with them filled in."""

import re
from collections.abc import Iterator, Sequence

_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:\$ )?(?:export |set )?(\w+)=(?:"([^"]{0,4000})"|'([^']{0,4000})'"""
    r"""|\(([^()]{0,4000})\)|(\S+))[ \t]*$"""
    r"""|\bfor (\w+) in ([\w ,.=-]{1,200}?)[ ]?(?:;|\n\s{0,9}do\b)""",
    re.MULTILINE,
)
_VARIABLE = re.compile(r"\$\{(\w+)(?:\[@\]|\?)?\}|\$(\w+)")
_LONGEST_VALUE = 8000
_MOST_USES = 16


def find_variables(text: str) -> dict[str, list[str]]:
    """Shell variables that the report sets. A loop's has several values."""
    variables: dict[str, list[str]] = {}
    for found in _ASSIGNMENT.finditer(text):
        if found[1]:
            value = next((group for group in found.groups()[1:5] if group), "")
            known = {name: variables[name][0] for name in _used(value) if variables.get(name)}
            variables[found[1]] = [_substituted(value.replace("\\\n", " "), known)[:_LONGEST_VALUE]]
        else:
            variables[found[6]] = found[7].split()[:8]
    return variables


def expansions(words: Sequence[str], variables: dict[str, list[str]]) -> Iterator[list[str]]:
    """A command's words with the variables filled in, once for each turn of a loop."""
    used = _used(" ".join(words))
    for turn in range(max((len(variables.get(name, "x")) for name in used), default=1)):
        known = [name for name in used if variables.get(name)]
        values = {name: variables[name][turn % len(variables[name])] for name in known}
        yield [piece for word in words for piece in _expanded(word, values)]


def _used(text: str) -> list[str]:
    return [braced or plain for braced, plain in _VARIABLE.findall(text)]


def _substituted(text: str, values: dict[str, str]) -> str:
    return _VARIABLE.sub(lambda found: values.get(found[1] or found[2], found[0]), text, _MOST_USES)


def _expanded(word: str, values: dict[str, str]) -> list[str]:
    expanded = _substituted(word, values)
    if _VARIABLE.fullmatch(word):
        return [piece.strip("\"'") for piece in expanded.split()]
    return [expanded]
