"""The members of a static archive, in the GNU, BSD and Microsoft dialects."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from triage.system.binary.model import UnreadableError

MAGIC, THIN_MAGIC = b"!<arch>\n", b"!<thin>\n"

_HEADER = re.compile(rb"(.{16}).{32}(\d[\d ]{9})`\n", re.DOTALL)
_NAME_END = re.compile(rb"/\n|\0|\Z")
_LONGEST_NAME = 4096


def members(path: Path) -> Iterator[tuple[str, bytes]]:
    """Each member's name and content. A thin archive only names files that lie beside it."""
    end, long_names = path.stat().st_size, b""
    with path.open("rb") as file:
        is_thin = file.read(len(MAGIC)) == THIN_MAGIC
        while line := file.read(60):
            if not (header := _HEADER.fullmatch(line)):
                raise UnreadableError("is truncated or corrupt: a member's header is damaged")
            name = header[1].rstrip()
            is_index = name.startswith(b"/") and not name[1:].isdigit()
            size = 0 if is_thin and not is_index else int(header[2])
            if file.tell() + size > end:
                raise UnreadableError("is truncated or corrupt: a member is cut off")
            content = file.read(size + size % 2)[:size]
            if is_index:
                long_names = content if name == b"//" else long_names
                continue
            member, content = _named(name, content, long_names)
            if is_thin and (outside := path.parent / member).is_file():
                content = outside.read_bytes()
            yield member, content


def _named(name: bytes, content: bytes, long_names: bytes) -> tuple[str, bytes]:
    if name.startswith(b"#1/"):
        length = int(name[3:])
        return os.fsdecode(content[:length].rstrip(b"\0")), content[length:]
    if name.startswith(b"/"):
        start = int(name[1:])
        name = _NAME_END.split(long_names[start : start + _LONGEST_NAME], 1)[0]
    return os.fsdecode(name.removesuffix(b"/")), content
