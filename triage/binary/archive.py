"""The members of a static archive, in the GNU, BSD and Microsoft dialects."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from triage.binary.model import UnreadableError

MAGIC, THIN_MAGIC = b"!<arch>\n", b"!<thin>\n"

_HEADER = re.compile(rb"(.{16}).{32}(\d[\d ]{9})`\n", re.DOTALL)
_NAME_END = re.compile(rb"/\n|\0|\Z")
_LONGEST_NAME = 4096


def members(path: Path) -> Iterator[tuple[str, bytes]]:
    """Each member's name and content. A thin archive has no content, so it gives nothing."""
    end, long_names = path.stat().st_size, b""
    with path.open("rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            return
        while line := file.read(60):
            header = _HEADER.fullmatch(line)
            if not header or file.tell() + int(header[2]) > end:
                raise UnreadableError("is truncated or corrupt: a member of the archive is cut off")
            name, content = header[1].rstrip(), file.read(int(header[2]))
            file.read(len(content) % 2)
            if name == b"//":
                long_names = content
            elif name.startswith(b"#1/"):
                length = int(name[3:])
                yield os.fsdecode(content[:length].rstrip(b"\0")), content[length:]
            elif name[1:].isdigit() and name.startswith(b"/"):
                rest = long_names[int(name[1:]) :][:_LONGEST_NAME]
                yield os.fsdecode(_NAME_END.split(rest, 1)[0]), content
            elif not name.startswith(b"/"):
                yield os.fsdecode(name.removesuffix(b"/")), content
