"""Times the naming of one real crash of the installed compiler, beside LLVM's and GNU's tools.

Ours gets the dump alone. The others get offsets, which a pasted dump does not have.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from triage.core.failure.frames import read_frames
from triage.core.failure.symbols import name_frames
from triage.projects.iree import find
from triage.projects.iree.toolchain import COMPILER_LIBRARY
from triage.projects.iree.tools import COMPILER
from triage.system import process

RUNS = 5
PROGRAM = Path(__file__).with_name("tasks") / "convnet_complex_segv" / "best.mlir"
LIBRARY = find.installed().folder / COMPILER_LIBRARY


def name_once(dump: str) -> None:
    """Runs in a new process, so that only the index on disk can be warm."""
    started, cpu = time.perf_counter(), time.process_time()
    frames = name_frames(read_frames(dump), [LIBRARY])
    print(time.perf_counter() - started, time.process_time() - cpu)
    assert all(frame.function for frame in frames if frame.module == LIBRARY.name)


def ours(dump: str, cache: Path, *, cold: bool) -> tuple[float, ...]:
    if cold:
        shutil.rmtree(cache, ignore_errors=True)
    env = {**os.environ, "IREE_TRIAGE_CACHE": str(cache)}
    argv = [sys.executable, __file__, "--once"]
    return tuple(map(float, subprocess.check_output(argv, input=dump, env=env, text=True).split()))


def whole_process(argv: list[str], stdin: str = "") -> tuple[float, ...]:
    started, cpu = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(argv, input=stdin, text=True, check=True, capture_output=True)
    return time.perf_counter() - started, sum(os.times()[2:4]) - cpu


def report(label: str, measure: Callable[[], tuple[float, ...]]) -> None:
    wall, cpu = map(statistics.median, zip(*(measure() for _ in range(RUNS)), strict=True))
    print(f"| {label} | {wall * 1000:.0f} | {cpu * 1000:.0f} |", flush=True)


def main() -> None:
    argv = [*(find.installed().launcher(COMPILER) or ()), str(PROGRAM)]
    env = {"LLVM_DISABLE_SYMBOLIZATION": "1"}
    dump = process.run([*argv, "--iree-hal-target-backends=vmvx"], env=env).stderr
    frames = name_frames(read_frames(dump), [LIBRARY])
    offsets = [hex(frame.offset) for frame in frames if frame.offset is not None]
    print(f"{len(offsets)} frames of {find.installed().description}, median of {RUNS} runs\n")
    print("| Tool | Wall ms | CPU ms |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        report("ours, no index yet", lambda: ours(dump, Path(folder, "cache"), cold=True))
        report("ours, index on disk", lambda: ours(dump, Path(folder, "cache"), cold=False))
    verb = [sys.executable, "-m", "triage", "symbolize", "-"]
    report("`iree-triage symbolize`, start to end", lambda: whole_process(verb, dump))
    for tool in filter(shutil.which, ("llvm-symbolizer", "addr2line")):
        peer = [tool, "-C", "-f", "-e", str(LIBRARY), *offsets]
        report(tool, lambda peer=peer: whole_process(peer))


if __name__ == "__main__":
    name_once(sys.stdin.read()) if sys.argv[1:] == ["--once"] else main()
