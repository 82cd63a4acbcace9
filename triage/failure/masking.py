"""Takes out of a message what changes as a program shrinks, and keeps what tells bugs apart.

SSA names, symbols, locations, numbers, dimensions and rank go. Op names, element types and address
spaces stay.
"""

import re

from reducers.mlir.types import SCALAR

_LONGEST = 4000
_PRINTED_OP = re.compile(r'(?:%[\w#:, %]{1,80} = )?"(\w+\.[\w.]+)"\(')
# One op stands for every ONNX op, and one for every custom call.
_STANDS_FOR = re.compile(r'(?:\bname = "(?=\w+\.)|call_target_name = ")([\w.]+)"')
_CUSTOM_CALL = re.compile(r'call_target_name = "')
_ADDRESS_SPACE = re.compile(
    r"address_space<\w+>|storage_class<\w+>|ptr<\d+>|(?<=\d), \d+(?: : i\d+)?(?=>)"
)
_MASKS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^loc\(.*?\): | ?loc\([^)]*\)+", ""),
        (r"(?<![\w.])(?:[A-Za-z]:)?(?:[\\/][\w.+-]+)*[\\/](?=[\w.+-]+)", ""),
        (r"(?<=\w):\d+(?::\d+)?\b", ""),
        (r"[\w$@]{0,200}_dispatch_\d[\w$]*|@[\w$.]+|(?<=function ')[\w$]+", "@"),
        (r"%(?!llvm\.)[\w#]+", "%"),
        (r"(?:affine_map|strided)<(?:->|[^<>])*>", "map"),
        (r"(?<=<)(?:(?:\d+|\?|\[\d+\])x)+", ""),
        (r"\b0x[0-9a-fA-F]+\b|\bt\d+\b|(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?(?:x\d+)*\b", "N"),
        (r"\bv\d+(?=[if]\d)", "v"),
        (r"\[(?:[N?], ?)*[N?]?\]", "[]"),
        (r"\s+", " "),
    )
]


def split_printed_op(message: str) -> tuple[str, str]:
    """The words of a message, and the op that recent releases print after them."""
    match = _PRINTED_OP.search(message[:_LONGEST])
    if not match:
        return message, ""
    return message[: match.start()].rstrip(": "), message[match.start() :]


def mask(message: str) -> str:
    """The message without the names, numbers and shapes that change as a program shrinks."""
    text = message[:_LONGEST]
    spaces = [space for space in _ADDRESS_SPACE.findall(text) if "_" not in space]
    for pattern, replacement in _MASKS:
        text = pattern.sub(replacement, text)
    return " ".join([text.strip(), *dict.fromkeys(spaces)])


def is_custom_call(printed: str) -> bool:
    """Whether the op calls a target by name. A compiler lacks such a target for all types alike."""
    return bool(_CUSTOM_CALL.search(printed))


def summarize_op(printed: str) -> str:
    """An op's name with the element types and address spaces that it works on."""
    if not (match := _PRINTED_OP.search(printed[:_LONGEST])):
        return ""
    stands_for = _STANDS_FOR.findall(printed)
    _, found, types = printed.rpartition(" : (")
    is_typed = found and not is_custom_call(printed)
    details = [*SCALAR.findall(types), *_ADDRESS_SPACE.findall(types)] if is_typed else []
    return " ".join([match[1], *stands_for, *dict.fromkeys(details)])
