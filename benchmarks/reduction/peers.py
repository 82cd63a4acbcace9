"""Runs the other reducers, which must be on PATH. iree-reduce is called in the wheel's library."""

import contextlib
import os
import shutil
import subprocess
import sys
import time

import psutil

from benchmarks.reduction.tasks import TOOLS, count_ops

_IREE_REDUCE = """import ctypes, sys
words = [word.encode() for word in sys.argv[1:]]
argv = (ctypes.c_char_p * len(words))(*words)
sys.exit(ctypes.CDLL(words[0].decode()).ireeReduceRunMain(len(words), argv))"""
NAMES = ("iree-reduce", "cvise", "shrinkray", "picire")


def _command(peer, test, jobs):
    if peer == "iree-reduce":
        library = TOOLS / "libIREECompiler.so"
        return [sys.executable, "-c", _IREE_REDUCE, library, test, "input.mlir", "-o", "out.mlir"]
    flags = {
        "cvise": f"--not-c -n {jobs} --tidy --skip-key-off {test} input.mlir",
        "shrinkray": f"--parallelism={jobs} --ui=basic --no-history --formatter=none --seed=0 "
        f"--no-python-reducer --input-type=arg {test} input.mlir",
        "picire": f"-i input.mlir --test {test} -a line --complement-first --subset-iterator skip "
        f"--complement-iterator backward --cache content -o out {f'-p -j {jobs}' * (jobs > 1)}",
    }
    return [peer, *flags[peer].split()]


def measure(peer, task, folder, jobs, cap):
    """The result is the smallest candidate that the test accepted."""
    (calls := folder / "calls").mkdir(parents=True)
    shutil.copy(task.folder / "input.mlir", folder)
    started = time.time()
    with (folder / "log").open("w") as log:
        child = psutil.Popen(
            _command(peer, task.write_test(folder / "test.sh"), jobs),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env={**os.environ, "CALLS": str(calls), "TMPDIR": str(folder)},
        )
    finished, cpu_seconds = _wait(child, cap)
    seconds, entries = time.time() - started, sorted(calls.iterdir(), key=lambda p: float(p.name))
    best, ops, history = task.folder / "input.mlir", task.facts["input"]["ops"], []
    for number, entry in enumerate(entries, 1):
        count = count_ops(entry) if entry.stat().st_size else None
        if count and (count, entry.stat().st_size) < (ops, best.stat().st_size):
            best, ops = entry, count
        history.append((float(entry.name) - started, ops, number))
    return {
        "history": history,
        "calls": len(entries),
        "finished": finished,
        "seconds": seconds,
        "cpu_seconds": cpu_seconds,
        "ops": ops,
        "bytes": best.stat().st_size,
    }


def _cpu_seconds(child):
    """Of the process and all that it has started, ended or not."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for each in [child, *child.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                total += sum(each.cpu_times()[:4])
    return total


def _wait(child, cap):
    """Whether it ended within `cap` CPU seconds, which other load does not shorten, and its use."""
    used = 0
    while (used := max(used, _cpu_seconds(child))) < cap:
        with contextlib.suppress(psutil.TimeoutExpired):
            child.wait(1)
            return True, used
    child.suspend()
    for each in [*child.children(recursive=True), child]:
        with contextlib.suppress(psutil.Error):
            each.kill()
    child.wait()
    return False, used
