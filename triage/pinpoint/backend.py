"""The LLVM IR behind a crash in LLVM's own back end."""

from pathlib import Path

from triage import process
from triage.failure.model import Failure, Kind
from triage.kinds.signature import own_frames
from triage.model.case import Command
from triage.runner import Runner

_LLVM_PASS_MANAGERS = ("llvm::legacy::PassManager", "llvm::FPPassManager", "llvm::PassManager")


def llvm_ir(runner: Runner, program: Path, command: Command, failure: Failure) -> Path | None:
    """The last that was written before the compiler died."""
    in_llvm = any(name.startswith(_LLVM_PASS_MANAGERS) for name in own_frames(failure))
    if failure.kind is Kind.DIAGNOSTIC or not in_llvm:
        return None
    folder = process.lasting_scratch()
    runner.compile(
        program, command.setting("--iree-hal-dump-executable-intermediates-to=."), folder
    )
    written = [path for path in folder.rglob("*.ll") if path.stat().st_size]
    return max(written, key=lambda path: path.stat().st_mtime_ns, default=None)
