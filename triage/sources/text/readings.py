"""Other ways to read a block of IR, for when the compiler cannot parse it as it stands."""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

_ALIAS = re.compile(r"^[ \t]*([#!][\w$.-]+) ?= ?\S.*", re.MULTILINE)
_USED_ALIAS = re.compile(r"[#!][A-Za-z_][\w$]*(?![\w.<])")
_CALLED = re.compile(r"\bcall (@[\w$.]+)\(")
_LOCATION_ALIAS = re.compile(r" ?loc\((#\w+)\)")
_MARKDOWN_ESCAPE = re.compile(r"\\([_<>#*\[\]])")
_NARROWEST_TERMINAL = 72
_MOST_ALIASES = 1000


def alias_lines(text: str) -> list[str]:
    """The lines that define an alias, such as `#map = affine_map<...>`."""
    return [found[0].strip() for found in _ALIAS.finditer(text)][:_MOST_ALIASES]


def readings(program: str, spare_ir: Sequence[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yields the text after each repair that changes it, and a note for each repair so far.

    `spare_ir` is the report's other IR.
    """
    notes: tuple[str, ...] = ()
    for repair, note in _REPAIRS:
        if (repaired := repair(program, spare_ir)) != program:
            program, notes = repaired, (*notes, note)
            yield program, notes


def _unescaped(program: str, _spare_ir: Sequence[str]) -> str:
    plain = re.sub(r"&(?:lt|gt|amp|quot|#\d+);", lambda entity: html.unescape(entity[0]), program)
    return _MARKDOWN_ESCAPE.sub(r"\1", plain)


def _unwrapped(program: str, _spare_ir: Sequence[str]) -> str:
    """A terminal breaks every long line at one column."""
    lengths = Counter(map(len, program.split("\n")))
    width = max(lengths)
    if width < _NARROWEST_TERMINAL or lengths[width] < 2:
        return program
    return re.sub(rf"(?m)^(.{{{width}}})\n(?!  +(?:%|return|\}}))", r"\1", program)


def _with_callees(program: str, spare_ir: Sequence[str]) -> str:
    for name in dict.fromkeys(_CALLED.findall(program)):
        defined = re.compile(rf"\bfunc (?:\w+ )?{re.escape(name)}\(")
        if not defined.search(program):
            program += next(filter(defined.search, spare_ir), "")
    return program


def _with_aliases(program: str, spare_ir: Sequence[str]) -> str:
    known = {m[1]: m[0].strip() for text in reversed(spare_ir) for m in _ALIAS.finditer(text)}
    for _ in known:
        missing = set(_USED_ALIAS.findall(program)) - set(_ALIAS.findall(program))
        if not (lines := [known[name] for name in sorted(missing & known.keys())]):
            break
        program = "\n".join([*lines, program])
    return program


def _without_lost_locations(program: str, _spare_ir: Sequence[str]) -> str:
    defined = set(_ALIAS.findall(program))
    return _LOCATION_ALIAS.sub(lambda used: used[0] if used[1] in defined else "", program)


_REPAIRS: tuple[tuple[Callable[[str, Sequence[str]], str], str], ...] = (
    (_unescaped, "Undid the HTML or Markdown escapes in the IR."),
    (_with_callees, "Took the functions that the IR calls from another block of the report."),
    (_with_aliases, "Took the aliases that the IR lacks from elsewhere in the report."),
    (_without_lost_locations, "Left out the locations that the IR does not define."),
    (_unwrapped, "Joined the lines of the IR that a terminal had wrapped."),
)
