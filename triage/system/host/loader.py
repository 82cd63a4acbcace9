"""Where glibc's loader looks for libraries on this machine."""

import contextlib
import os
import re
import struct
import sysconfig
from functools import cache
from pathlib import Path

_LOADER_CACHE = Path("/etc/ld.so.cache")


def library_path() -> list[str]:
    """The folders that the environment adds to the loader's search."""
    return re.findall(r"[^:;]+", os.environ.get("LD_LIBRARY_PATH", ""))


def default_library_folders() -> list[Path]:
    """Where the loader looks last."""
    multiarch = sysconfig.get_config_var("MULTIARCH") or ""
    names = dict.fromkeys([Path("lib", multiarch), Path("lib64"), Path("lib")])
    return [root / name for name in names for root in (Path("/"), Path("/usr"))]


@cache
def indexed_libraries() -> dict[str, list[Path]]:
    """By name, what `ldconfig` last found. The loader reads this, and never /etc/ld.so.conf."""
    libraries: dict[str, list[Path]] = {}
    with contextlib.suppress(OSError, ValueError, struct.error):
        content = _LOADER_CACHE.read_bytes()
        # Before glibc 2.32, a table in an older format comes first.
        table = content[content.index(b"glibc-ld.so.cache1.1") :]
        (count,) = struct.unpack_from("=I", table, 20)
        for offsets in struct.iter_unpack("=4xII12x", table[48 : 48 + 24 * count]):
            name, path = (os.fsdecode(table[at : table.index(0, at)]) for at in offsets)
            libraries.setdefault(name, []).append(Path(path))
    return libraries
