"""Everything that is particular to Linux. A port to macOS starts and ends here."""

import contextlib
import platform
import resource
import sys

COMPILER_LIBRARY = "libIREECompiler.so"


def runs_wheel_platform(tag: str) -> bool:
    """Whether native tools from a wheel with this platform tag run here."""
    return "linux" in tag and "musl" not in tag and tag.endswith(platform.machine())


def forbid_core_dump(pid: int) -> None:
    """A reduction crashes the compiler hundreds of times, and each core is hundreds of MB."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))


def description() -> str:
    return f"{platform.system()} {platform.machine()}"
