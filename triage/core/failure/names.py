"""C++ function names, cut down to what stays the same from build to build."""

import re
from functools import lru_cache

_NOISE = re.compile(
    r"\(anonymous namespace\)::|`anonymous namespace'::|\{anonymous\}::"
    r"|\[abi:\w+\]|\[clone [\w.]+\]"
)
_TOKEN = re.compile(
    r"""(?P<operator>(?<!\w)operator(?:
            \ ?(?:\(\)|\[\]|<=>|<<=?|>>=?|->\*?|&&|\|\||\+\+|--|[-+*/%^&|~!=<>]=?|,|""\ ?\w+)
            | (?:\ [\w:*&\[\]]+)+ ))
      | (?P<closure>'(?:lambda|unnamed)\d*'|\$_\d+|<lambda_\w+>|\{(?=lambda|unnamed))
      | (?P<open>[<(\[{]) | (?P<close>[>)\]}]) | (?P<space>\ +) | -> | :: | \w+ | .""",
    re.VERBOSE,
)
_QUALIFIER = re.compile(r"\) ?(?:(?:const|volatile|noexcept|&&|&) ?){1,4}(?=::|$| \(|\[)")
_MANGLED_START = re.compile(r"_ZZ*N?K?")
_LENGTH = re.compile(r"[1-9]\d{0,3}")
_PASS = re.compile(r"(\w+)::runOnOperation(?:::|$)")
_PASS_MACHINERY = ("OpToOpPassAdaptor", "Pass", "OperationPass", "InterfacePass")


@lru_cache(maxsize=4096)
def short_name(function: str) -> str:
    """The qualified name alone: `void a::B<int>::f(int) const` is `a::B::f`.

    Every compiler's spelling of a closure becomes `lambda`.
    """
    words = [""]
    depth = 0
    for token in _TOKEN.finditer(_QUALIFIER.sub(")", _NOISE.sub("", function))):
        kind, text = token.lastgroup, token[0]
        if depth == 0 and kind == "space":
            words.append("")
        elif depth == 0 and kind not in ("open", "close"):
            words[-1] += "lambda" if kind == "closure" else text
        if kind == "open" or text == "{":
            depth += 1
        elif kind == "close":
            depth = max(depth - 1, 0)
    # Whatever stands before the last word is the return type.
    name = next((word for word in reversed(words) if word), "").lstrip("*&")
    return name or function.strip()


def pass_of(function: str) -> str | None:
    """The MLIR pass whose `runOnOperation` this is, or is a closure in."""
    if "runOnOperation" not in function:
        return None
    found = _PASS.search(short_name(function))
    return found[1] if found and found[1] not in _PASS_MACHINERY else None


def readable(function: str) -> str:
    """The leading names of a mangled name that was cut short. Any other name is unchanged."""
    if not (start := _MANGLED_START.match(function)):
        return function
    parts, at = [], start.end()
    while length := _LENGTH.match(function, at):
        at = length.end() + int(length[0])
        if at <= len(function):
            parts.append(function[length.end() : at])
    return "::".join(parts) or function
