"""The LLVM IR behind a crash in LLVM's own back end, reduced where llvm-reduce is installed.

The installed LLVM is seldom the compiler's own, and need not have the bug. The toolchain's linker
has the very same back end, and runs it on bitcode, so that is what judges the candidates.
"""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from triage.core.case import Command, ToolCase
from triage.core.failure.stacks import own_frames
from triage.core.kinds.table import detect, is_crash, same_bug
from triage.core.outcome import Failure, Stage
from triage.execution.runner import Runner
from triage.projects.iree.targets import target_of
from triage.projects.iree.tools import COMPILER, DUMP_LLVM_IR
from triage.system import process
from triage.system.host.table import HOST

_LLVM_PASS_MANAGERS = ("llvm::legacy::PassManager", "llvm::FPPassManager", "llvm::PassManager")


def llvm_ir(runner: Runner, case: ToolCase, failure: Failure, jobs: int) -> Path | None:
    """The file of LLVM IR that the compiler wrote last before it died in LLVM, if it did."""
    in_llvm = any(name.startswith(_LLVM_PASS_MANAGERS) for name in own_frames(failure))
    if case.command.tool != COMPILER or not in_llvm:
        return None
    folder = process.lasting_scratch()
    runner.compile(case.program, case.command.setting(f"{DUMP_LLVM_IR}=."), folder)
    written = [path for path in folder.rglob("*.ll") if path.stat().st_size]
    whole = max(written, key=lambda path: path.stat().st_mtime_ns, default=None)
    if not whole or not is_crash(failure):
        return whole
    return _reduced(runner, whole.read_text("latin-1"), case.command, failure, jobs) or whole


_LINKER = "iree-lld"
_SECONDS = 30
_MOST_REPAIRS = 40
_PASSES = "functions,function-bodies,basic-blocks,instructions,arguments,global-variables,metadata"
_LEVELS = (("--lto-O0", "--lto-CGO3"), ("--lto-O3",))
# An intrinsic that the installed LLVM knows with another type goes by this prefix meanwhile.
_HIDDEN = "@hidden.llvm."
_TEST = f"""#!/bin/sh
assembler=$1 message=$2 pass=$3; shift 3
for candidate; do :; done
sed 's/{_HIDDEN}/@llvm./g' "$candidate" | "$assembler" --disable-verify -o "$candidate.bc" || exit 1
log=$(xargs -0 sh -c '"$@" "$0.bc" 2>&1' "$candidate" <"$1")
rm -f "$candidate.bc"
case $log in *"$message"*"Stack dump"*"$pass"*) exit 0 ;; *) exit 1 ;; esac
"""


@dataclass(frozen=True)
class _Tools:
    runner: Runner
    reducer: Path
    folder: Path
    failure: Failure

    def assemble(self, text: str, *flags: str) -> str:
        """Writes `llvm.bc`, and gives the complaint, if there is one."""
        (self.folder / "llvm.ll").write_text(text, encoding="latin-1")
        done = self.runner.start(
            [self.reducer.with_name("llvm-as"), "llvm.ll", *flags], cwd=self.folder
        )
        return "" if done.succeeded else done.stderr or "failed"

    def shows(self, text: str, linking: list[str]) -> bool:
        if self.assemble(text.replace(_HIDDEN, "@llvm."), "--disable-verify"):
            return False
        done = self.runner.start([*linking, "llvm.bc"], cwd=self.folder)
        seen = detect(done, Stage.COMPILE, self.runner.toolchain.binaries(_LINKER))
        return same_bug(self.failure, seen) and bool(
            seen and seen.pass_name == self.failure.pass_name
        )


def _reduced(runner: Runner, ir: str, command: Command, failure: Failure, jobs: int) -> Path | None:
    """A smaller file that was seen to crash the same way. Its first lines say how."""
    reducer, linker = _installed(), runner.toolchain.launcher(_LINKER)
    if not (reducer and linker and HOST.has_shell):
        return None
    tools = _Tools(runner.within(_SECONDS), reducer, process.lasting_scratch(), failure)
    if not (text := _readable(ir, tools)):
        return None
    link = ["-flavor", "gnu", "-shared", "-o", "/dev/null", *_for_its_processor(ir, command)]
    ways = ([*link, *level] for level in _LEVELS)
    if not (flags := next((w for w in ways if tools.shows(text, linker + w)), None)):
        return None
    small = _llvm_reduce(tools, text, linker + flags, jobs)
    if not small or not tools.shows(small, linker + flags):
        return None
    replay = f"llvm-as --disable-verify llvm.ll && {_LINKER} {' '.join(flags)} llvm.bc"
    header = f"; Reduced by llvm-reduce. This crashes the same way:\n;   {replay}\n"
    body = re.sub(r"(?m)^(?:; ModuleID|source_filename).*\n", "", small.replace(_HIDDEN, "@llvm."))
    (path := tools.folder / "llvm.ll").write_text(header + body, "latin-1")
    return path


def _installed() -> Path | None:
    """Debian gives each its version as a suffix."""
    names = ("llvm-reduce", *(f"llvm-reduce-{version}" for version in range(40, 14, -1)))
    found = (Path(path).resolve() for path in map(shutil.which, names) if path)
    return next((path for path in found if path.with_name("llvm-as").exists()), None)


def _for_its_processor(text: str, command: Command) -> list[str]:
    target, named = target_of(command), re.search(r" -mcpu=([\w.-]+)", text)
    given = command.value(target.architecture_flag or "") if target else None
    given = given or next(iter(re.findall(r"=(gfx\w+)", " ".join(command.flags))), None)
    return [f"-plugin-opt=mcpu={cpu}"] if (cpu := named[1] if named else given) else []


def _readable(text: str, tools: _Tools) -> str | None:
    """The text without the attributes and flags that are newer than the installed LLVM."""
    for _ in range(_MOST_REPAIRS):
        if not (complaint := tools.assemble(text)):
            return text
        if place := re.search(r"llvm\.ll:(\d+):(\d+): error", complaint):
            rest = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :]
            word = re.match(r"[a-z_]\w*", rest)
            unknown = rf"(?:, {word[0]}: \w+| {word[0]}\b(?:\([^()]*\))?)" if word else "(?!)"
            repaired = re.sub(unknown, "", text)
        else:
            repaired = text
            for name in set(re.findall(r"^ptr @llvm\.([\w.]+)$", complaint, re.MULTILINE)):
                repaired = repaired.replace(f"@llvm.{name}(", f"{_HIDDEN}{name}(")
            declaration = rf"(?m)^declare .*{_HIDDEN}.*"
            repaired = re.sub(declaration, lambda line: line[0].replace(" immarg", ""), repaired)
        if repaired == text:
            return None
        text = repaired
    return None


def _llvm_reduce(tools: _Tools, text: str, linking: list[str], jobs: int) -> str | None:
    """What llvm-reduce has by the time limit. It writes each gain as it makes it."""
    folder, failure = tools.folder, tools.failure
    (folder / "input.ll").write_text(text, encoding="latin-1")
    (folder / "linking").write_text("\0".join(linking))
    (test := folder / "test.sh").write_text(_TEST)
    test.chmod(0o755)
    # The numbers of nodes and values in a message change with every cut.
    words = re.split(r"\bt\d|0x|%\d", failure.message)[0] or "\n"
    assembler = tools.reducer.with_name("llvm-as")
    arguments = (assembler, words, failure.pass_name or "\n", folder / "linking")
    argv = [str(tools.reducer), f"--test={test}", *(f"--test-arg={each}" for each in arguments)]
    settings = [f"--delta-passes={_PASSES}", "--max-pass-iterations=1", f"-j={jobs}"]
    tools.runner.start([*argv, *settings, "-o", "small.ll", "input.ll"], cwd=folder)
    small = folder / "small.ll"
    return small.read_text(encoding="latin-1") if small.exists() else None
