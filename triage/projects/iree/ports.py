"""Mechanical ports of IR that a release no longer parses, or does not parse yet.

A port changes spelling only, and is a guess until a toolchain has parsed it.
"""

import functools
import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from triage.projects.interface import Port
from triage.system.files import table_of

# Weights and comments are passed over: nothing in them is spelling.
_OPAQUE = re.compile(r'("0x[0-9A-Fa-f]*"|(?<![:"\w])//[^\n]*)')
# StableHLO's.
_INTEGER_LIST = (
    r"\b(broadcast_(?:dimensions|sizes)|dimensions|permutation|(?:start|limit)_indices|strides"
    r"|slice_sizes|edge_padding_(?:low|high)|interior_padding|window_(?:dimensions|strides)"
    r"|(?:base|window)_dilations|[lr]hs_dilation|fft_length|known_(?:non)?expanding_dimensions) = "
)
_ONE_OP = 300

_Rewrite = tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]


@dataclass(frozen=True)
class _Change:
    note: str
    rewrites: tuple[_Rewrite, ...]

    def applied_to(self, text: str) -> str:
        pieces = _OPAQUE.split(text)
        for pattern, replacement in self.rewrites:
            pieces[::2] = [pattern.sub(replacement, piece) for piece in pieces[::2]]
        return "".join(pieces)


def ports(text: str) -> Iterator[Port]:
    """Versions of `text`, from one for the newest release to one for the oldest. All differ."""
    seen = {text}
    for port in itertools.chain(reversed([*_walk(text, "newer")]), _walk(text, "older")):
        if port.text not in seen:
            seen.add(port.text)
            yield port


def _walk(text: str, direction: str) -> Iterator[Port]:
    notes: tuple[str, ...] = ()
    for change in _changes(direction):
        if (changed := change.applied_to(text)) != text:
            text, notes = changed, (*notes, change.note)
            yield Port(text, notes)


@functools.cache
def _changes(direction: str) -> tuple[_Change, ...]:
    table = table_of(__file__)

    def compiled(pattern: str) -> re.Pattern[str]:
        for name, phrase in table["phrases"].items():
            pattern = pattern.replace(f"@{name}@", f"(?:{phrase})")
        return re.compile(pattern, re.MULTILINE)

    changes = []
    for change in table[direction]:
        rewrites: list[_Rewrite] = [(compiled(old), new) for old, new in change.get("rewrites", ())]
        if "function" in change:
            rewrites.append(_FUNCTIONS[change["function"]])
        changes.append(_Change(change["note"], tuple(rewrites)))
    return tuple(changes)


def _is_linalgs(match: re.Match[str]) -> bool:
    """Convolutions have `strides` as slices do, but theirs stay dense."""
    around = match.string[max(match.start() - _ONE_OP, 0) : match.end() + _ONE_OP]
    return match[1] == "strides" and "limit_indices" not in around


def _dense_to_array(match: re.Match[str]) -> str:
    name, listed, count = match.groups()
    if _is_linalgs(match):
        return match[0]
    values = re.findall(r"-?\d+", listed)
    values *= int(count) if len(values) == 1 else 1
    return f"{name} = array<i64{': ' if values else ''}{', '.join(values)}>"


def _array_to_dense(match: re.Match[str]) -> str:
    name, listed = match.groups()
    if _is_linalgs(match):
        return match[0]
    contents, count = (f"[{listed}]", listed.count(",") + 1) if listed else ("", 0)
    return f"{name} = dense<{contents}> : tensor<{count}xi64>"


def _init_tensor_to_empty(match: re.Match[str]) -> str:
    dynamic_sizes = re.findall(r"%[\w#]+", match[1])
    return f"tensor.empty({', '.join(dynamic_sizes)})"


def _add_output_shape(match: re.Match[str]) -> str:
    sizes = match["sizes"].rstrip("x").replace("x", ", ")
    return f"{match['op']} output_shape [{sizes}]{match['types']}"


_FUNCTIONS: dict[str, _Rewrite] = {
    "add_output_shape": (
        re.compile(
            r"(?P<op>\btensor\.expand_shape %[\w#]+ \[[\d, \[\]]*\])"
            r"(?P<types>\s+: tensor<[^<>]*> into tensor<(?P<sizes>(?:\d+x)*)(?=[a-z]))"
        ),
        _add_output_shape,
    ),
    "dense_to_array": (
        re.compile(_INTEGER_LIST + r"dense<([-\d, \[\]]*)> : tensor<(\d\d?)xi64>"),
        _dense_to_array,
    ),
    "array_to_dense": (
        re.compile(_INTEGER_LIST + r"array<i64(?:: ([-\d, ]+))?>"),
        _array_to_dense,
    ),
    "init_tensor_to_empty": (
        re.compile(r"\blinalg\.init_tensor ?\[([^\[\]\n]*)\]"),
        _init_tensor_to_empty,
    ),
}
