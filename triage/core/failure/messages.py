"""Masks what changes in a message as a program shrinks, and compares messages across builds.

SSA names, symbols, locations, numbers, dimensions and rank go. Op names, element types and address
spaces stay.
"""

import itertools
import re
from difflib import SequenceMatcher

from reducers.mlir.types import SCALAR
from triage.core.outcome import Failure

_LONGEST = 4000
_PRINTED_OP = re.compile(r'(?:%[\w#:, %]{1,80} = )?"(\w+\.[\w.]+)"\(')
# One op stands for every ONNX op, and one for every custom call.
_STANDS_FOR = re.compile(r'(?:\bname = "(?=\w+\.)|call_target_name = ")([\w.]+)"')
_CUSTOM_CALL = re.compile(r'call_target_name = "')
_ADDRESS_SPACE = re.compile(
    r"address_space<\w+>|storage_class<\w+>|ptr<\d+>|(?<=\d), \d+(?: : i\d+)?(?=>)"
)
_MASKS = (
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
        text = re.sub(pattern, replacement, text)
    return " ".join([text.strip(), *dict.fromkeys(spaces)])


def is_custom_call(printed: str) -> bool:
    """Whether the op calls a target by name. A compiler lacks such a target for all types alike."""
    return bool(_CUSTOM_CALL.search(printed))


def operator_in(failure: Failure) -> str | None:
    """The ONNX or PyTorch op that the `torch.operator` of a diagnostic stands for."""
    printed = split_printed_op(failure.message)[1] or failure.operation or ""
    found = _STANDS_FOR.search(printed) if '"torch.operator"' in printed else None
    return found[1] if found else None


def summarize_op(printed: str) -> str:
    """An op's name with the element types and address spaces that it works on."""
    if not (match := _PRINTED_OP.search(printed[:_LONGEST])):
        return ""
    stands_for = _STANDS_FOR.findall(printed)
    _, found, types = printed.rpartition(" : (")
    is_typed = found and not is_custom_call(printed)
    details = [*SCALAR.findall(types), *_ADDRESS_SPACE.findall(types)] if is_typed else []
    return " ".join([match[1], *stands_for, *dict.fromkeys(details)])


_OP_NAME = re.compile(r"'(\w+\.[\w.]+)'")
_OP_PREFIX = re.compile(r"^'[\w.]+' op ")
_ONNX_ATTRIBUTE = re.compile(r"\btorch\.onnx\.(\w+) = ")
_SHORTEST_QUOTE = 4
_SIMILAR = 0.85
_NOT_WORDING = re.compile(r"(?a)[%@]\"?[\w$.#-]+|\b(?:[\d?]+x)+|\b\d\w*")
_WORD = re.compile(r"(?a)[a-z_]\w*(?:\.\w+)*")
_TELLING_QUOTE = range(5, 9)


def say_the_same(claim: Failure, seen: Failure) -> bool:
    """Whether two messages are one complaint about one thing. Either may be cut short."""
    return _have_one_subject(claim, seen) and _have_one_wording(claim, seen)


def are_about_other_things(claim: Failure, seen: Failure) -> bool:
    """Whether two messages are one complaint, but about other ops or types."""
    return not _have_one_subject(claim, seen) and (
        _have_one_wording(claim, seen)
        or is_quoted(seen, as_words(claim.message), with_its_op=False)
    )


def as_words(text: str) -> str:
    """The text's words in lower case, without numbers, shapes, names of values or punctuation."""
    return f" {' '.join(_WORD.findall(_NOT_WORDING.sub(' ', text.lower())))} "


def is_quoted(failure: Failure, words: str, *, with_its_op: bool = True) -> bool:
    """Whether `words`, from `as_words`, have half of the message or more, with the op it names."""
    message = _OP_PREFIX.sub("", split_printed_op(failure.message)[0])
    own = as_words(message).split()[:100]
    needed = {op.lower() for op in _OP_NAME.findall(message)[:1] if with_its_op}
    length = min(len(own), max(_TELLING_QUOTE[0], min(len(own) // 2, _TELLING_QUOTE[-1])))
    stretches = (own[at : at + length] for at in range(len(own) - length + 1))
    return length >= _SHORTEST_QUOTE and any(
        needed <= set(stretch) and f" {' '.join(stretch)} " in words for stretch in stretches
    )


def _have_one_subject(claim: Failure, seen: Failure) -> bool:
    (claimed, one_op), (said, other_op) = map(_words_and_op, (claim, seen))
    subjects = (
        (_OP_NAME.findall(claimed), _OP_NAME.findall(said)),
        (SCALAR.findall(claimed), SCALAR.findall(said)),
        (one_op.split(), other_op.split()),
        (_onnx_attributes(claim), _onnx_attributes(seen)),
    )
    return all(set(one) <= set(other) or set(other) <= set(one) for one, other in subjects)


def _onnx_attributes(failure: Failure) -> list[str]:
    """Each that an ONNX op's lowering lacks gives the same message."""
    return _ONNX_ATTRIBUTE.findall(f"{failure.message} {failure.operation}")


def _have_one_wording(claim: Failure, seen: Failure) -> bool:
    short, long = sorted((_words(_words_and_op(each)[0]) for each in (claim, seen)), key=len)
    if len(short) < _SHORTEST_QUOTE:
        return short == long
    blocks = SequenceMatcher(None, short, long, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) >= _SIMILAR * len(short)


def shares_a_phrase(one: Failure, other: Failure) -> bool:
    """Whether two messages could be one check reworded: alike in part, and not by a template."""
    first, second = (_words(_OP_NAME.sub("", failure.message)) for failure in (one, other))
    return first[:3] != second[:3] and bool(_phrases(first) & _phrases(second))


def _words_and_op(failure: Failure) -> tuple[str, str]:
    words, printed = split_printed_op(failure.message)
    return words, summarize_op(printed or failure.operation or "")


def _words(message: str) -> list[str]:
    return re.findall(r"\w+(?:\.\w+)*", mask(_OP_PREFIX.sub("", message)).lower())[:100]


def _phrases(words: list[str]) -> set[tuple[str, str]]:
    pairs = itertools.pairwise(word.removesuffix("s") for word in words)
    return {pair for pair in pairs if min(map(len, pair)) > 4}
