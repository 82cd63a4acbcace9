r"""MLIR's string literals, in which `\XX` stands for one byte."""

import re

CONTENT = r'(?:[^"\\\n]++|\\.)*+'
"""A pattern for what stands between the quotes."""

_ESCAPE = re.compile(rb"\\(?:([0-9A-Fa-f]{2})|(.))")
_NAMED = {b"n": b"\n", b"t": b"\t"}
_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')


def unescaped(content: str) -> str:
    """The text that a literal with this content stands for."""

    def byte(escape: re.Match[bytes]) -> bytes:
        return bytes([int(escape[1], 16)]) if escape[1] else _NAMED.get(escape[2], escape[2])

    return _ESCAPE.sub(byte, content.encode(errors="replace")).decode(errors="replace")


def escaped(text: str) -> str:
    """The content of a literal for `text`, in ASCII."""
    data = text.encode(errors="replace")
    return _NEEDS_ESCAPE.sub(lambda found: b"\\%02X" % ord(found[0]), data).decode()
