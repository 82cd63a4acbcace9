"""The LLVM IR behind a crash in LLVM's own back end."""

from pathlib import Path

from triage import process
from triage.failure.model import Failure
from triage.failure.stacks import own_frames
from triage.model.command import Command
from triage.projects.iree.tools import COMPILER, DUMP_LLVM_IR
from triage.runner import Runner

_LLVM_PASS_MANAGERS = ("llvm::legacy::PassManager", "llvm::FPPassManager", "llvm::PassManager")


def llvm_ir(runner: Runner, program: Path, command: Command, failure: Failure) -> Path | None:
    """The file of LLVM IR that the compiler wrote last before it died in LLVM, if it did."""
    in_llvm = any(name.startswith(_LLVM_PASS_MANAGERS) for name in own_frames(failure))
    if command.tool != COMPILER or not in_llvm:
        return None
    folder = process.lasting_scratch()
    runner.compile(program, command.setting(f"{DUMP_LLVM_IR}=."), folder)
    written = [path for path in folder.rglob("*.ll") if path.stat().st_size]
    return max(written, key=lambda path: path.stat().st_mtime_ns, default=None)
