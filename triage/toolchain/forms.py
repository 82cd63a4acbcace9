"""Has the toolchain under test parse and print IR, so that we never guess at its syntax."""

import threading
from pathlib import Path

from triage import process
from triage.model.case import COMPILER, OPTIMIZER, Command, flag_name
from triage.toolchain.model import Toolchain

GENERIC = "--mlir-print-op-generic"
LOCATIONS = "--mlir-print-debuginfo"
WITHOUT_WEIGHTS = (
    "--mlir-elide-elementsattrs-if-larger=16",
    "--mlir-elide-resource-strings-if-larger=64",
)
ENVIRONMENT = {"LLVM_DISABLE_SYMBOLIZATION": "1"}
_NEEDED_TO_PARSE = (
    "--allow-unregistered-dialect",
    "--load-dialect-plugin",
    "--iree-load-plugin",
    "--iree-plugin",
    "--irdl-file",
    "--no-implicit-module",
    "--split-input-file",
)
_LIMITS = process.Limits(seconds=600)


def known(toolchain: Toolchain, tool: str, *flags: str) -> tuple[str, ...]:
    """Those of `flags` that this release of the tool has."""
    return tuple(flag for flag in flags if flag_name(flag) in toolchain.known_flags(tool))


def reprint(
    toolchain: Toolchain,
    command: Command,
    source: Path,
    target: Path,
    *flags: str,
    cancel: threading.Event | None = None,
) -> process.Finished | None:
    """Parses and verifies `source` as `command` would. None if no tool here can do only that."""
    tool = OPTIMIZER if command.tool == COMPILER else command.tool
    if not (launcher := toolchain.launcher(tool)):
        return None
    needed = [flag for flag in command.flags if flag_name(flag) in _NEEDED_TO_PARSE]
    argv = [*launcher, str(source), *needed, *flags, "--mlir-disable-threading"]
    # By way of stdout, since LLVM would make a temporary file beside a named output.
    return process.run(argv, stdout=target, env=ENVIRONMENT, limits=_LIMITS, cancel=cancel)
