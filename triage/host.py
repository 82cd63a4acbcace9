"""Everything that is particular to Linux. A port to macOS starts and ends here."""

import contextlib
import os
import platform
import re
import resource
import signal
import struct
import sys
import sysconfig
from functools import cache
from pathlib import Path

COMPILER_LIBRARY = "libIREECompiler.so"
DEBUG_FOLDER = Path("/usr/lib/debug")
"""Where packages install the debug information that was split from their binaries."""

_LOADER_CACHE = Path("/etc/ld.so.cache")


def forbid_core_dump(pid: int) -> None:
    """A reduction crashes the compiler hundreds of times, and each core is hundreds of MB."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))


def abort_busy_thread(pid: int) -> None:
    """The stack that a tool then prints is that of a working thread, not of one that waits."""
    running = []
    for stat in Path(f"/proc/{pid}/task").glob("*/stat"):
        with contextlib.suppress(OSError):
            state, *numbers = stat.read_text().rpartition(") ")[2].split()
            running += [(int(numbers[10]), int(stat.parent.name))] if state == "R" else []
    with contextlib.suppress(OSError):
        os.kill(max(running, default=(0, pid))[1], signal.SIGABRT)


def limiting_memory(size: int) -> list[str]:
    """What to put before a command so that it cannot allocate more than `size` bytes."""
    return ["prlimit", f"--data={size}", "--"]


def description() -> str:
    return f"{platform.system()} {platform.machine()}"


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
