"""Reads and writes the few attribute forms that passes must keep consistent."""

import re
from collections.abc import Collection, Sequence

from reducers.brackets import split_list
from reducers.mlir.types import Shaped, shape_of

_ARRAY = re.compile(r"array<(i\d+)(?::(.*))?>")
_ELEMENTS = re.compile(r"(dense|dense_resource)<(.*)> : ((?:tensor|vector)<.*>)", re.DOTALL)
_INTEGER_LIST = re.compile(r"\[?-?\d+(?:, -?\d+)*\]?")
_LONGEST_LIST = 64
SLICE_LISTS = ("static_offsets", "static_sizes", "static_strides")


def elements(attribute: str) -> tuple[str, Shaped] | None:
    """The literal and the type of a tensor constant. A resource's literal is its quoted key."""
    match = _ELEMENTS.fullmatch(attribute)
    if not match or not (shape := shape_of(match[3])):
        return None
    return (match[2] if match[1] == "dense" else f'"{match[2]}"'), shape


def is_splat(literal: str) -> bool:
    """Whether the literal of a tensor constant is one value for all its elements."""
    return not literal.startswith(("[", '"'))


def fits_any_shape(literal: str) -> bool:
    """Whether a constant's literal can stay as it is when the constant's shape changes."""
    return is_splat(literal) or literal == '"__elided__"'


def splat(shape: Shaped) -> str:
    """A constant of this shape with one value. Where it can, it avoids zero, which folds."""
    element = shape.element
    if element.startswith("complex"):
        literal = "(2.0,2.0)" if "f" in element else "(2,2)"
    else:
        literal = "true" if element == "i1" else "2.0" if "f" in element else "1"
    return f"dense<{literal}> : {shape}"


def integers(attribute: str | None) -> list[int] | None:
    """The numbers of `array<i64: 1, 2>`, `[1, 2]` or a short, flat `dense<[1, 2]>`."""
    if attribute is None:
        return None
    if match := _ARRAY.fullmatch(attribute):
        return [int(number) for number in re.findall(r"-?\d+", match[2] or "")]
    literal, count = attribute, 1
    if match := _ELEMENTS.fullmatch(attribute):
        length = re.match(r"\w+<(\d+)x[a-z]", match[3])
        if not length or int(length[1]) > _LONGEST_LIST:
            return None
        literal, count = match[2], int(length[1]) if is_splat(match[2]) else 1
    elif not attribute.startswith("["):
        return None
    if not _INTEGER_LIST.fullmatch(literal):
        return None
    return [int(number) for number in re.findall(r"-?\d+", literal)] * count


def with_integers(attribute: str, numbers: Sequence[int]) -> str:
    """`attribute`, which `integers` could read, in the same form with other numbers."""
    listed = ", ".join(map(str, numbers))
    if match := _ARRAY.fullmatch(attribute):
        return f"array<{match[1]}: {listed}>" if numbers else f"array<{match[1]}>"
    if match := _ELEMENTS.fullmatch(attribute):
        type_ = re.sub(r"\d+", str(len(numbers)), match[3], count=1)
        return f"dense<[{listed}]> : {type_}" if numbers else f"dense<> : {type_}"
    return f"[{listed}]"


def without_entries(attribute: str, positions: Collection[int]) -> str:
    """A list of attributes or of integers, less the entries at these positions."""
    if (numbers := integers(attribute)) is not None:
        return with_integers(attribute, [n for at, n in enumerate(numbers) if at not in positions])
    entries = enumerate(split_list(attribute[1:-1]))
    return f"[{', '.join(entry for at, entry in entries if at not in positions)}]"


def reassociation(attribute: str | None) -> list[list[int]] | None:
    """The groups of axes that an expand_shape or a collapse_shape merges."""
    if attribute is None:
        return None
    return [integers(group) or [] for group in split_list(attribute[1:-1])]


def affine_map(loops: Sequence[int], results: Sequence[str]) -> str:
    """A map over these loops, numbered afresh. In the results, any other loop becomes zero."""
    names = {f"d{old}": f"d{new}" for new, old in enumerate(loops)}
    written = re.sub(r"d\d+", lambda name: names.get(name[0], "0"), ", ".join(results))
    return f"affine_map<({', '.join(names.values())}) -> ({written})>"


def indexing_maps(attribute: str | None) -> list[list[str]]:
    """The result expressions of each affine map in a list of them."""
    results = re.findall(r"affine_map<[^>]*-> \((.*?)\)>", attribute or "")
    return [result.split(", ") if result else [] for result in results]


def convolution_layouts(attribute: str | None) -> list[list[str]]:
    """The role of each axis, such as `b` or `0`, in a convolution's input, kernel and result."""
    found = re.fullmatch(r"#\w+\.conv<\[(.*)\]x\[(.*)\]->\[(.*)\]>", attribute or "")
    return [each.split(", ") for each in found.groups()] if found and "?" not in found[0] else []
