"""A build or a release of IREE: the compiler with its runtime."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from triage.projects.iree import renames
from triage.projects.iree.tools import COMPILER, OPTIMIZER
from triage.projects.toolchain import Toolchain, file_of, has_bytes

COMPILER_LIBRARY = {"win32": "IREECompiler.dll", "darwin": "libIREECompiler.dylib"}.get(
    sys.platform, "libIREECompiler.so"
)
_RUNTIME_TOOL = re.compile(r"iree-(run|benchmark|check|dump)-module")
_OPT_SHIM = Path(__file__).with_name("opt_shim.py")


@dataclass(frozen=True)
class IreeToolchain(Toolchain):
    """It finds tools under their old names, and iree-opt in a wheel that has only its code."""

    runtime_folder: Path | None = None

    def launcher(self, tool: str) -> list[str] | None:
        if library := self._library_in_place_of(tool):
            return [sys.executable, "-I", "-S", str(_OPT_SHIM), str(library)]
        return super().launcher(tool)

    def binaries(self, tool: str) -> tuple[Path, ...]:
        library = self._library_in_place_of(tool)
        return (library,) if library else super().binaries(tool)

    def places(self, tool: str) -> list[Path]:
        folders = filter(None, (self.folder, self.runtime_folder))
        return [file_of(name, folder) for folder in folders for name in renames.tool_names(tool)]

    def banner(self) -> str:
        return super().banner() if self.typed else self.answer(COMPILER, "--version")

    def help_text(self, tool: str) -> str:
        is_runtime = _RUNTIME_TOOL.fullmatch(tool)
        return self.answer(tool, "--help") if is_runtime else super().help_text(tool)

    def _library_in_place_of(self, tool: str) -> Path | None:
        library = self.folder / COMPILER_LIBRARY
        is_missing = tool == OPTIMIZER and not self.executable(tool) and library.is_file()
        return library if is_missing and has_bytes(library, b"ireeOptRunMain\0") else None
