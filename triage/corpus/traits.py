"""What a reduced program is made of. Little is left in one that its bug does not need."""

import re
from dataclasses import dataclass
from typing import Self

from reducers.mlir.types import SCALAR
from triage.corpus.entries import Entry, text_in

_LONGEST = 1 << 20
_NOT_CODE = re.compile(r"//.*|\bloc\(.*|\{-#[\s\S]*|\"0x\w+\"?")
# An op's name is neither a type (!), an attribute (#), a value (%), a symbol (@) nor a key (=).
_OP = re.compile(r"(?<![\w.!#%@$-])[a-z_]\w*+(?:\.\w++)++(?!\"? =|<)")
# What chooses an op's work: a mode, an attribute of ONNX's, or the target of a custom call.
_MODE = re.compile(
    r'(?:mode = |constant\.str )("\w+")|\b(torch\.onnx\.\w+)"? = '
    r'|(?:custom_call @"?|call_target_name = ")([\w.]+)'
)
_SCAFFOLDING = re.compile(
    r"builtin\.module|func\.\w+|util\.func|cf\.br|tensor\.empty"
    r"|torch\.(?:operator|prim\.ListConstruct)"
    r"|.*\.(?:[cC]onstant(?:\.\w+)?|const|const_shape|literal|yield|return)"
)


@dataclass(frozen=True)
class Traits:
    """What a reduced program is made of, which tells two bugs with one message apart."""

    ops: frozenset[str]
    """Without constants and terminators, but with the modes that choose what an op does."""
    types: tuple[str, ...]
    """Element types as they first appear, so that f32 to i32 is not i32 to f32."""

    @classmethod
    def of(cls, entry: Entry) -> Self:
        return cls.of_text(text_in(entry, entry.record.case.program.name, _LONGEST))

    @classmethod
    def of_text(cls, text: str) -> Self:
        code = _NOT_CODE.sub("", text)
        ops = {name for name in _OP.findall(code) if not _SCAFFOLDING.fullmatch(name)}
        of_values = re.sub(r"= -?[\d.]+ : \w+|array<\w+", "", code)
        types = dict.fromkeys(SCALAR.findall(of_values))
        return cls(frozenset({*ops, *map("".join, _MODE.findall(code))}), tuple(types))

    def is_within(self, other: Self) -> bool:
        """Whether the other program has all that this one has."""
        has_ops = bool(self.ops) or not other.ops
        return has_ops and self.ops <= other.ops and set(self.types) <= set(other.types)
