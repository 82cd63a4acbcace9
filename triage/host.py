"""Everything that is particular to Linux. A port to macOS starts and ends here."""

import contextlib
import os
import platform
import re
import resource
import signal
import sys
from pathlib import Path

COMPILER_LIBRARY = "libIREECompiler.so"


def runs_wheel_platform(tag: str) -> bool:
    """Whether native tools from a wheel with this platform tag run here."""
    return "linux" in tag and "musl" not in tag and tag.endswith(platform.machine())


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


def own_libraries(executable: Path) -> tuple[Path, ...]:
    """The shared libraries that an executable brings along, as opposed to the system's."""
    found: list[Path] = []
    pending = [executable.resolve()]
    while pending:
        for library in _libraries_on_search_path(pending.pop()):
            if library not in found:
                found.append(library)
                pending.append(library)
    return tuple(found)


def _libraries_on_search_path(binary: Path) -> list[Path]:
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    needed: list[str] = []
    folders = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    with contextlib.suppress(OSError, ELFError), binary.open("rb") as file:
        for segment in ELFFile(file).iter_segments("PT_DYNAMIC"):
            for tag in segment.iter_tags():  # type: ignore[attr-defined]
                needed += [tag.needed] if hasattr(tag, "needed") else []
                folders += getattr(tag, "runpath", getattr(tag, "rpath", "")).split(":")
    folders = [re.sub(r"\$\{?ORIGIN\}?", lambda _: str(binary.parent), f) for f in folders if f]
    paths = ([Path(folder, name) for folder in folders] for name in needed)
    return [path.resolve() for each in paths if (path := next(filter(Path.is_file, each), None))]


def system_pip_configuration() -> list[Path]:
    folders = (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")
    return [*(Path(folder, "pip/pip.conf") for folder in folders), Path("/etc/pip.conf")]


REPORT_LOAD_ADDRESSES = {"LD_DEBUG": "files"}
"""With this in its environment, a process prints what `load_addresses` reads."""


def load_addresses(stderr: str) -> dict[str, int]:
    """Where the loader put each library, by file name."""
    mapped = re.findall(r"file=(\S+) \[\d+\];  generating link map\n.* base: (0x\w+)", stderr)
    return {Path(name).name: int(base, 16) for name, base in mapped}
