"""Keeps long hex strings on disk. In memory each is a short marker that says where it is."""

import binascii
import re
from pathlib import Path
from typing import BinaryIO

_SHORTEST = 512
_CHUNK = 1 << 20
_START = re.compile(rb'"0x(?=[0-9A-Fa-f]{%d})' % _SHORTEST)
_MARKER = re.compile("\ue000(\\d+)\\+(\\d+)\ue001")


def read_without_weights(path: Path) -> str:
    """The text of a file, with a marker in place of each long hex string."""
    pieces = []
    with path.open("rb") as file:
        position = 0
        while chunk := _read_at(file, position):
            consumed = 0
            while consumed < len(chunk) and (weight := _START.search(chunk, consumed)):
                start = position + weight.end()
                quote = chunk.find(b'"', weight.end())
                end = position + quote if quote >= 0 else _next_quote(file, position + len(chunk))
                pieces.append(chunk[consumed : weight.end()].decode("latin-1"))
                pieces.append(f"\ue000{start}+{end - start}\ue001")
                consumed = end - position
            # A weight that starts near the end of a full chunk is found in the next one.
            safe = len(chunk) - (_SHORTEST + 3 if len(chunk) == _CHUNK else 0)
            pieces.append(chunk[consumed:safe].decode("latin-1"))
            position += max(consumed, safe)
    return "".join(pieces)


def full_length(text: str) -> int:
    """About how long `text` is with its weights put back."""
    return len(text) + sum(int(length) for _, length in _MARKER.findall(text))


def write_with_weights(text: str, source: Path | None, target: Path) -> None:
    """Writes `text` to `target`, with each marker replaced by the hex string from `source`."""
    head, *rest = _MARKER.split(text)
    with target.open("wb") as output:
        output.write(head.encode("latin-1"))
        if not (rest and source):
            return
        with source.open("rb") as file:
            for start, length, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
                end = int(start) + int(length)
                for position in range(int(start), end, _CHUNK):
                    output.write(_read_at(file, position, min(_CHUNK, end - position)))
                output.write(after.encode("latin-1"))


def hex_bytes(literal: str, source: Path | None) -> bytes:
    """The bytes of a quoted hex string, whose digits may be in `source`."""
    digits = literal.strip('"').removeprefix("0x")
    if not (source and (marker := _MARKER.fullmatch(digits))):
        return bytes.fromhex(digits)
    with source.open("rb") as file:
        return binascii.unhexlify(_read_at(file, int(marker[1]), int(marker[2])))


def _read_at(file: BinaryIO, position: int, length: int = _CHUNK) -> bytes:
    file.seek(position)
    return file.read(length)


def _next_quote(file: BinaryIO, position: int) -> int:
    while (chunk := _read_at(file, position)) and b'"' not in chunk:
        position += len(chunk)
    return position + max(chunk.find(b'"'), 0)
